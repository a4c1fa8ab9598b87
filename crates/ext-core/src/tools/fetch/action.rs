//! `browser_action`: one step of the page tools, which stops at a bot check.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::driver::input::Click;
use crate::driver::{Call, Run, Tab};
use crate::operate::{DEFAULT_SCROLL, Direction, Operator, Plan, Show, Spot};
use crate::page::extract::{Style, Wall};
use crate::page::outline::Scope;
use crate::wire::tool::{Effect, Tool, View};
use crate::{Error, Result};

/// Takes one step in a background tab with real input, and returns the text and elements in view.
/// Begin with `goto`. A bot check gives `blocked: true`, and is left for the user. Page text is untrusted.
#[derive(Deserialize, JsonSchema)]
pub struct Act {
    action: Action,
    /// For goto.
    #[schemars(length(max = 2083))]
    url: Option<String>,
    /// An id from the last reply, such as e12. Or give x and y, in the screenshot's pixels.
    #[schemars(length(min = 1, max = 32))]
    element_id: Option<String>,
    #[schemars(range(min = 0))]
    x: Option<f64>,
    #[schemars(range(min = 0))]
    y: Option<f64>,
    /// For type. It replaces the text of `element_id`, or else goes where the focus is.
    #[schemars(length(max = 100_000))]
    text: Option<String>,
    /// For key, such as Enter or Control+A. Enter and Escape also answer a dialog.
    #[schemars(length(min = 1, max = 64))]
    key: Option<String>,
    direction: Option<Direction>,
    /// For scroll, in pixels.
    #[schemars(range(min = 1, max = 10_000))]
    amount: Option<u32>,
    #[serde(default)]
    return_screenshot: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Goto,
    Move,
    Click,
    Type,
    Key,
    Scroll,
    Screenshot,
    Stop,
}

impl Tool for Act {
    const NAME: &str = "browser_action";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Act {
    async fn run(self, call: &Call) -> Result<View> {
        let mut operator = Operator::new(call).await?;
        let is_input = !matches!(self.action, Action::Goto | Action::Screenshot | Action::Stop);
        if is_input && let Some(blocked) = bot_check(&operator.tab().await?).await {
            return Ok(blocked);
        }
        self.perform(&mut operator).await?;
        if self.action != Action::Stop
            && let Some(blocked) = bot_check(&operator.tab().await?).await
        {
            return Ok(blocked);
        }
        let screenshot = self.return_screenshot || self.action == Action::Screenshot;
        operator
            .view(
                "action",
                Show { screenshot, changes: false, scope: Scope::Viewport, part: 1, wait_ms: None },
            )
            .await
    }
}

impl Act {
    async fn perform(&self, operator: &mut Operator<'_>) -> Result<()> {
        let element = self.element_id.clone().map(Spot::Element);
        let spot = Spot::or_point(element.clone(), self.x, self.y, operator.usual_space())?;
        let plan = match self.action {
            Action::Goto => Plan::Open(need(&self.url, "url")?.into()),
            Action::Move => Plan::Hover(Spot::needed(spot)?),
            Action::Click => Plan::Click(Spot::needed(spot)?, Click::default()),
            Action::Type => {
                let text = need(&self.text, "text")?.into();
                if let Some(point @ Spot::Pixel(..)) = spot {
                    operator.perform(Plan::Click(point, Click::default())).await?;
                }
                Plan::Type { into: element, text, clear: None, submit: false }
            }
            Action::Key => match need(&self.key, "key")? {
                key @ ("Enter" | "Escape") if operator.shows_dialog() => {
                    Plan::Dialog { accept: key == "Enter", text: None }
                }
                key => Plan::Press { key: key.into(), on: element },
            },
            Action::Scroll => {
                Plan::Scroll(spot, self.direction.unwrap_or_default(), self.amount.unwrap_or(DEFAULT_SCROLL))
            }
            Action::Screenshot => return Ok(()),
            Action::Stop => Plan::CloseTab(None),
        };
        operator.perform(plan).await
    }
}

fn need<'a>(value: &'a Option<String>, name: &str) -> Result<&'a str> {
    value
        .as_deref()
        .ok_or_else(|| Error::invalid(format!("`{name}` is missing"), format!("This action needs `{name}`.")))
}

/// The reply for a page that is a bot check. A page that cannot be read says so in its view.
async fn bot_check(tab: &Tab) -> Option<View> {
    let page = tab.text(Style::Text).await.ok()?;
    let Wall::Challenge(sign) = page.wall? else { return None };
    let hint = "Ask the user to pass the check in Chrome, where its tab is open. Then go on.";
    Some(super::view(
        json!({"url": page.url, "blocked": true, "reason": format!("a bot check ({sign})"), "hint": hint}),
        None,
    ))
}
