//! `browser_steps`: several actions in one call, and the actions that have no tool of their own.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Direction, Operator, Space, Spot};
use crate::base::link;
use crate::chrome::clock::Deadline;
use crate::driver::input::Button;
use crate::driver::{Call, TabId};
use crate::tools::operating::{Reporting, default_amount};
use crate::wire::tool::{Effect, Run, Tool, View};
use crate::{Error, Kind, Result};

/// No step begins after this, so that the reply comes before a client gives up.
const BUDGET_MS: u32 = 45_000;
const DEFAULT_WAIT_MS: u32 = 10_000;

/// Runs steps in order, stops at the first failure, and shows the page once. Steps take the
/// arguments of the single tools.
#[derive(Deserialize, JsonSchema)]
pub struct Steps {
    #[schemars(length(min = 1, max = 50))]
    steps: Vec<Step>,
    #[serde(flatten)]
    reporting: Reporting<0>,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    action: Action,
    #[schemars(length(min = 1, max = 32))]
    element_id: Option<String>,
    #[schemars(range(min = 0))]
    x: Option<f64>,
    #[schemars(range(min = 0))]
    y: Option<f64>,
    /// The element to drag to; or give to_x and to_y.
    to: Option<String>,
    #[schemars(range(min = 0))]
    to_x: Option<f64>,
    #[schemars(range(min = 0))]
    to_y: Option<f64>,
    /// To type, to wait for, or to answer a prompt with.
    #[schemars(length(max = 100_000))]
    text: Option<String>,
    clear: Option<bool>,
    submit: Option<bool>,
    key: Option<String>,
    value: Option<String>,
    direction: Option<Direction>,
    #[schemars(range(min = 1, max = 10_000))]
    amount: Option<u32>,
    #[schemars(length(max = 2083))]
    url: Option<String>,
    tab_id: Option<TabId>,
    #[schemars(range(min = 0, max = 30_000))]
    timeout_ms: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Click,
    DoubleClick,
    RightClick,
    Hover,
    Drag,
    Type,
    Press,
    Select,
    Scroll,
    WaitFor,
    WaitGone,
    AcceptDialog,
    DismissDialog,
    Open,
    Back,
    Forward,
    Reload,
    NewTab,
    SwitchTab,
    CloseTab,
}

/// A step whose arguments are complete. All are checked before the first one runs.
enum Plan {
    Click(Spot, Button, u8),
    Hover(Spot),
    Drag(Spot, Spot),
    Type { id: String, text: String, clear: bool, submit: bool },
    Press { key: String, id: Option<String> },
    Select { id: String, value: String },
    Scroll(Option<Spot>, Direction, u32),
    Wait { text: String, gone: bool, ms: u32 },
    Dialog { accept: bool, text: Option<String> },
    Open(String),
    Travel(i64),
    Reload,
    NewTab(url::Url),
    SwitchTab(TabId),
    CloseTab(Option<TabId>),
}

impl Step {
    fn plan(self) -> Result<Plan> {
        fn need<T>(value: Option<T>, name: &str) -> Result<T> {
            value.ok_or_else(|| {
                Error::invalid(format!("`{name}` is missing"), format!("Add `{name}` to that step."))
            })
        }
        let Self { action, element_id: id, x, y, text, .. } = self;
        let spot = |id| Spot::required(id, x, y, Space::Screenshot);
        Ok(match action {
            Action::Click => Plan::Click(spot(id)?, Button::Left, 1),
            Action::DoubleClick => Plan::Click(spot(id)?, Button::Left, 2),
            Action::RightClick => Plan::Click(spot(id)?, Button::Right, 1),
            Action::Hover => Plan::Hover(spot(id)?),
            Action::Drag => {
                Plan::Drag(spot(id)?, Spot::required(self.to, self.to_x, self.to_y, Space::Screenshot)?)
            }
            Action::Type => {
                let (clear, submit) = (self.clear.unwrap_or(true), self.submit.unwrap_or_default());
                Plan::Type { id: need(id, "element_id")?, text: need(text, "text")?, clear, submit }
            }
            Action::Press => Plan::Press { key: need(self.key, "key")?, id },
            Action::Select => Plan::Select { id: need(id, "element_id")?, value: need(self.value, "value")? },
            Action::Scroll => {
                let amount = self.amount.unwrap_or_else(default_amount);
                Plan::Scroll(
                    Spot::optional(id, x, y, Space::Screenshot)?,
                    self.direction.unwrap_or_default(),
                    amount,
                )
            }
            Action::WaitFor | Action::WaitGone => {
                let (gone, ms) =
                    (matches!(action, Action::WaitGone), self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS));
                Plan::Wait { text: need(text.filter(|text| !text.trim().is_empty()), "text")?, gone, ms }
            }
            Action::AcceptDialog => Plan::Dialog { accept: true, text },
            Action::DismissDialog => Plan::Dialog { accept: false, text },
            Action::Open => Plan::Open(need(self.url, "url")?),
            Action::Back => Plan::Travel(-1),
            Action::Forward => Plan::Travel(1),
            Action::Reload => Plan::Reload,
            Action::NewTab => Plan::NewTab(link::parse(&need(self.url, "url")?)?),
            Action::SwitchTab => Plan::SwitchTab(need(self.tab_id, "tab_id")?),
            Action::CloseTab => Plan::CloseTab(self.tab_id),
        })
    }
}

impl Operator<'_> {
    async fn perform(&mut self, plan: Plan) -> Result<()> {
        match plan {
            Plan::Click(spot, button, times) => self.click(&spot, button, times).await,
            Plan::Hover(spot) => self.hover(&spot).await,
            Plan::Drag(from, to) => self.drag(&from, &to).await,
            Plan::Type { id, text, clear, submit } => self.type_text(&id, &text, clear, submit).await,
            Plan::Press { key, id } => self.press_key(&key, id.as_deref()).await,
            Plan::Select { id, value } => self.select(&id, &[value]).await,
            Plan::Scroll(spot, direction, amount) => self.scroll(spot.as_ref(), direction, amount).await,
            Plan::Wait { text, gone, ms } => self.wait_for(&text, gone, ms).await,
            Plan::Dialog { accept, text } => self.answer_dialog(accept, text.as_deref()).await,
            Plan::Open(url) => self.open(&url).await,
            Plan::Travel(by) => self.travel(by).await,
            Plan::Reload => self.reload().await,
            Plan::NewTab(url) => self.open_in_new_tab(&url).await,
            Plan::SwitchTab(id) => self.switch_to(id).await,
            Plan::CloseTab(id) => self.close_tab(id).await,
        }
    }
}

impl Tool for Steps {
    const NAME: &str = "browser_steps";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Steps {
    async fn run(self, call: &Call) -> Result<View> {
        let count = self.steps.len();
        let failed = |at: usize, error: Error, rest: &str| Error {
            message: format!("step {} of {count}: {error}. {rest}", at + 1),
            ..error
        };
        let plan =
            |(at, step): (usize, Step)| step.plan().map_err(|error| failed(at, error, "No step was run."));
        let plans: Vec<Plan> = self.steps.into_iter().enumerate().map(plan).collect::<Result<_>>()?;
        let (mut operator, budget) = (Operator::new(call).await?, Deadline::after(BUDGET_MS));
        for (at, plan) in plans.into_iter().enumerate() {
            call.stage(format!("Step {} of {count}", at + 1));
            let outcome = match budget.passed() {
                true => Err(Error::new(
                    Kind::Timeout,
                    "the call's time is used up, so it was not run",
                    "Send the remaining steps in a new call.",
                )),
                false => operator.perform(plan).await,
            };
            if let Err(error) = outcome {
                let before = if at == 0 {
                    String::new()
                } else {
                    format!(" The {at} before it were done: {}", operator.notes.join(" "))
                };
                return Err(failed(at, error, &format!("No later step was run.{before}")));
            }
        }
        operator.view("steps", self.reporting.into()).await
    }

    fn time_limit_ms(&self) -> u32 {
        150_000
    }
}
