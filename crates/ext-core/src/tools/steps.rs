//! `browser_steps`: several actions in one call, and the actions that have no tool of their own.

use schemars::JsonSchema;
use serde::Deserialize;

use super::operating::{Naming, Reporting, choices};
use crate::driver::input::{Button, Click};
use crate::driver::{Call, Go, Run, TabId, keyboard};
use crate::operate::{DEFAULT_SCROLL, Direction, Operator, Plan, Space, Spot};
use crate::wire::tool::{Effect, Tool, View};
use crate::{Error, Result};

const DEFAULT_WAIT_MS: u32 = 10_000;

/// Runs steps in order, stops at the first failure, and shows the page once. Steps take the
/// arguments of the single tools, and by `name` they can cross pages.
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
    #[serde(flatten)]
    target: Naming,
    #[schemars(range(min = 0))]
    x: Option<f64>,
    #[schemars(range(min = 0))]
    y: Option<f64>,
    modifiers: Option<Vec<String>>,
    /// The id to drag to; or give to_name, or to_x and to_y.
    to: Option<String>,
    to_name: Option<String>,
    #[schemars(range(min = 0))]
    to_x: Option<f64>,
    #[schemars(range(min = 0))]
    to_y: Option<f64>,
    /// To type, select, wait for, or answer a prompt with.
    #[schemars(length(max = 100_000))]
    text: Option<String>,
    clear: Option<bool>,
    submit: Option<bool>,
    key: Option<String>,
    value: Option<String>,
    values: Option<Vec<String>>,
    direction: Option<Direction>,
    #[schemars(range(min = 1, max = 10_000))]
    amount: Option<u32>,
    #[schemars(range(min = 200, max = 4_000))]
    width: Option<u32>,
    #[schemars(range(min = 200, max = 4_000))]
    height: Option<u32>,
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
    SelectText,
    Scroll,
    WaitFor,
    WaitGone,
    WaitDownload,
    AcceptDialog,
    DismissDialog,
    Resize,
    Open,
    Back,
    Forward,
    Reload,
    NewTab,
    SwitchTab,
    CloseTab,
}

fn need<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("`{name}` is missing"), format!("Add `{name}` to that step.")))
}

impl Step {
    fn plan(self) -> Result<Plan> {
        let Self { action, text, .. } = self;
        let element = self.target.spot()?;
        let spot = Spot::or_point(element.clone(), self.x, self.y, Space::Screenshot)?;
        let modifiers = keyboard::modifiers(&self.modifiers.unwrap_or_default())?;
        let click = |button, double| {
            Spot::needed(spot.clone()).map(|spot| Plan::Click(spot, Click { button, double, modifiers }))
        };
        let phrase = |text: Option<String>| need(text.filter(|text| !text.trim().is_empty()), "text");
        Ok(match action {
            Action::Click => click(Button::Left, false)?,
            Action::DoubleClick => click(Button::Left, true)?,
            Action::RightClick => click(Button::Right, false)?,
            Action::Hover => Plan::Hover(Spot::needed(spot)?),
            Action::Drag => {
                let to = Spot::or_point(
                    Spot::element(self.to, self.to_name, None)?,
                    self.to_x,
                    self.to_y,
                    Space::Screenshot,
                )?;
                Plan::Drag(Spot::needed(spot)?, need(to, "to")?)
            }
            Action::Type | Action::Press | Action::Select | Action::SelectText
                if element.is_none() && spot.is_some() =>
            {
                return Err(Error::invalid("this action takes no point", "Pass element_id or name."));
            }
            Action::Type => Plan::Type {
                into: element,
                text: need(text, "text")?,
                clear: self.clear,
                submit: self.submit.unwrap_or_default(),
            },
            Action::Press => Plan::Press { key: need(self.key, "key")?, on: element },
            Action::Select => {
                Plan::Select { of: Spot::needed(element)?, values: choices(self.value, self.values)? }
            }
            Action::SelectText => Plan::SelectText { within: element, text: phrase(text)? },
            Action::Scroll => {
                Plan::Scroll(spot, self.direction.unwrap_or_default(), self.amount.unwrap_or(DEFAULT_SCROLL))
            }
            Action::WaitFor | Action::WaitGone => {
                let (gone, ms) =
                    (matches!(action, Action::WaitGone), self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS));
                Plan::Wait { text: phrase(text)?, gone, ms }
            }
            Action::WaitDownload => Plan::WaitDownload(self.timeout_ms.unwrap_or(3 * DEFAULT_WAIT_MS)),
            Action::AcceptDialog => Plan::Dialog { accept: true, text },
            Action::DismissDialog => Plan::Dialog { accept: false, text },
            Action::Resize => {
                Plan::Resize { width: need(self.width, "width")?, height: need(self.height, "height")? }
            }
            Action::Open => Plan::Open(need(self.url, "url")?),
            Action::Back => Plan::Travel(Go::Back),
            Action::Forward => Plan::Travel(Go::Forward),
            Action::Reload => Plan::Travel(Go::Reload),
            Action::NewTab => Plan::NewTab(need(self.url, "url")?),
            Action::SwitchTab => Plan::SwitchTab(need(self.tab_id, "tab_id")?),
            Action::CloseTab => Plan::CloseTab(self.tab_id),
        })
    }
}

impl Tool for Steps {
    const NAME: &str = "browser_steps";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Steps {
    async fn run(self, call: &Call) -> Result<View> {
        let plans = self.steps.into_iter().map(Step::plan).collect();
        Operator::new(call).await?.run_all(plans, self.reporting.into()).await
    }

    fn time_limit_ms(&self) -> u32 {
        150_000
    }
}
