//! A step whose arguments are complete. Every tool that acts makes these, and they run in one way.

use url::Url;

use super::{Direction, Operator, Show, Space, Spot};
use crate::base::link;
use crate::base::text::shorten;
use crate::driver::actionable::refusal;
use crate::driver::clock::Deadline;
use crate::driver::input::Click;
use crate::driver::keyboard::Stroke;
use crate::driver::{Go, TabId};
use crate::wire::tool::View;
use crate::{Error, Kind, Result};

/// No step begins after this, so that the reply comes before a client gives up.
const BUDGET_MS: u32 = 45_000;
/// How much of the page an error shows, and how long that may take.
const SHOWN_CHARS: usize = 6_000;
const SHOWING_MS: u32 = 5_000;

pub enum Plan {
    Click(Spot, Click),
    Hover(Spot),
    Drag(Spot, Spot),
    /// With no target the text goes to the caret, unless `clear` is asked for.
    Type {
        into: Option<Spot>,
        text: String,
        clear: Option<bool>,
        submit: bool,
    },
    Press {
        key: String,
        on: Option<Spot>,
    },
    Select {
        of: Spot,
        values: Vec<String>,
    },
    SelectText {
        within: Option<Spot>,
        text: String,
    },
    Scroll(Option<Spot>, Direction, u32),
    Upload {
        paths: Vec<String>,
        to: Option<Spot>,
        index: Option<usize>,
    },
    Wait {
        text: String,
        gone: bool,
        ms: u32,
    },
    WaitDownload(u32),
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    Resize {
        width: u32,
        height: u32,
    },
    Open(String),
    /// Back, forward, or the same page again.
    Travel(Go),
    NewTab(String),
    SwitchTab(TabId),
    CloseTab(Option<TabId>),
}

impl Operator<'_> {
    /// Finds what is wrong with a plan whatever the page holds.
    fn check(&self, plan: &Plan) -> Result<()> {
        let address = |link: &str| {
            link::parse(link).and_then(|url: Url| self.call.settings().policy.check(&url).map(drop))
        };
        let spots = match plan {
            Plan::Press { key, .. } if Stroke::parse(key)?.pastes() => {
                return Err(refusal(
                    "pasting would hand the user's clipboard to the page".into(),
                    "Use browser_type.",
                ));
            }
            Plan::Open(link) | Plan::NewTab(link) => return address(link),
            Plan::Click(spot, _) | Plan::Hover(spot) | Plan::Select { of: spot, .. } => [Some(spot), None],
            Plan::Drag(from, to) => [Some(from), Some(to)],
            Plan::Type { into: spot, .. }
            | Plan::Press { on: spot, .. }
            | Plan::SelectText { within: spot, .. }
            | Plan::Scroll(spot, ..)
            | Plan::Upload { to: spot, .. } => [spot.as_ref(), None],
            _ => [None, None],
        };
        // Without a page, the step itself says what to do.
        let has_page = self.state.tabs.last().is_some_and(|id| self.living(*id).is_some());
        spots.into_iter().flatten().filter(|_| has_page).try_for_each(|spot| match spot {
            Spot::Element(id) => self.state.ids.find(id).map(drop),
            Spot::Pixel(point, Space::Screenshot) => self.in_viewport(*point).map(drop),
            _ => Ok(()),
        })
    }

    pub async fn perform(&mut self, plan: Plan) -> Result<()> {
        self.check(&plan)?;
        match plan {
            Plan::Click(spot, click) => self.click(&spot, click).await,
            Plan::Hover(spot) => self.hover(&spot).await,
            Plan::Drag(from, to) => self.drag(&from, &to).await,
            Plan::Type { into, text, clear, submit } => {
                self.type_text(into.as_ref(), &text, clear, submit).await
            }
            Plan::Press { key, on } => self.press_key(&key, on.as_ref()).await,
            Plan::Select { of, values } => self.select(&of, &values).await,
            Plan::SelectText { within, text } => self.select_text(within.as_ref(), &text).await,
            Plan::Scroll(spot, direction, amount) => self.scroll(spot.as_ref(), direction, amount).await,
            Plan::Upload { paths, to, index } => self.upload(&paths, to.as_ref(), index).await,
            Plan::Wait { text, gone, ms } => self.wait_for(&text, gone, ms).await,
            Plan::WaitDownload(ms) => self.await_downloads(ms).await,
            Plan::Dialog { accept, text } => self.answer_dialog(accept, text.as_deref()).await,
            Plan::Resize { width, height } => self.resize(width, height).await,
            Plan::Open(link) => self.open(&link).await,
            Plan::Travel(to) => self.travel(to).await,
            Plan::NewTab(link) => self.open_in_new_tab(&link::parse(&link)?).await,
            Plan::SwitchTab(id) => self.switch_to(id).await,
            Plan::CloseTab(id) => self.close_tab(id).await,
        }
    }

    /// Performs one plan, and shows the page.
    pub async fn run(mut self, plan: Plan, action: &str, show: Show) -> Result<View> {
        match self.perform(plan).await {
            Ok(()) => self.view(action, show).await,
            Err(error) if matches!(error.kind, Kind::NoEffect | Kind::NotFound) => {
                Err(self.with_page(error).await)
            }
            Err(error) => Err(error),
        }
    }

    /// Performs plans until one fails. All are checked before the first one runs.
    pub async fn run_all(mut self, plans: Vec<Result<Plan>>, show: Show) -> Result<View> {
        let (count, budget) = (plans.len(), Deadline::after(BUDGET_MS));
        let failed = |at: usize, error: Error, rest: &str| Error {
            message: format!("step {} of {count}: {error}. {rest}", at + 1),
            ..error
        };
        let checked = |(at, plan): (usize, Result<Plan>)| {
            plan.and_then(|plan| self.check(&plan).map(|()| plan))
                .map_err(|error| failed(at, error, "No step was run."))
        };
        let plans: Vec<Plan> = plans.into_iter().enumerate().map(checked).collect::<Result<_>>()?;
        for (at, plan) in plans.into_iter().enumerate() {
            self.call.stage(format!("Step {} of {count}", at + 1));
            let done = self.notes.len();
            let outcome = match budget.passed() {
                true => Err(Error::new(
                    Kind::Timeout,
                    "the call's time is used up, so it was not run",
                    "Send the remaining steps in a new call.",
                )),
                false => self.perform(plan).await,
            };
            if let Err(error) = outcome {
                let notes: Vec<String> = self.notes.drain(..done).collect();
                let before = if at == 0 {
                    String::new()
                } else {
                    format!(" The {at} before it were done: {}", notes.join(" "))
                };
                return Err(self
                    .with_page(failed(at, error, &format!("No later step was run.{before}")))
                    .await);
            }
        }
        self.view("steps", show).await
    }

    /// Adds the page as it now is to an error, if it can be had.
    async fn with_page(&mut self, error: Error) -> Error {
        // Looking would attach the debugger again, which the user has just cancelled.
        if error.kind == Kind::DebuggerDetached {
            return error;
        }
        self.notes.clear();
        let shown = crate::driver::clock::within(
            SHOWING_MS,
            self.view("error", Show { screenshot: false, ..Show::default() }),
        )
        .await;
        let Some(Ok(view)) = shown else { return error };
        let message =
            format!("{}. {}", error.message.trim_end_matches('.'), shorten(&view.text, SHOWN_CHARS));
        Error { message, ..error }
    }
}
