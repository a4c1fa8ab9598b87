//! The page tools. Each makes one [`Plan`], and returns the new view.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::shorten;
use crate::driver::{Call, Run, TabId, TabInfo, input, keyboard};
use crate::operate::{DEFAULT_SCROLL, Direction, Operator, Plan, Show, Space, Spot, render};
use crate::page::outline::Scope;
use crate::wire::tool::{Effect, Record, Tool, View};
use crate::{Error, Result};

// The arguments that all page tools share. Only browser_snapshot's description explains them, since
// every word here would be sent nine times. `WAIT_MS` is the default that the contract publishes.
#[derive(Deserialize, JsonSchema)]
pub struct Reporting<const WAIT_MS: u32> {
    #[schemars(range(min = 0, max = 30_000), extend("default" = WAIT_MS))]
    wait_ms: Option<u32>,
    #[serde(default = "yes")]
    screenshot: bool,
    changes: Option<bool>,
}

impl<const WAIT_MS: u32> From<Reporting<WAIT_MS>> for Show {
    fn from(Reporting { wait_ms, screenshot, changes }: Reporting<WAIT_MS>) -> Self {
        Self { screenshot, changes: changes.unwrap_or_default(), scope: Scope::Viewport, part: 1, wait_ms }
    }
}

// How all page tools name an element.
#[derive(Deserialize, JsonSchema)]
pub struct Naming {
    #[schemars(length(min = 1, max = 32))]
    element_id: Option<String>,
    name: Option<String>,
    role: Option<String>,
}

impl Naming {
    pub(super) fn spot(self) -> Result<Option<Spot>> {
        Spot::element(self.element_id, self.name, self.role)
    }
}

/// The options that `value` or `values` name.
pub(super) fn choices(value: Option<String>, values: Option<Vec<String>>) -> Result<Vec<String>> {
    match (value, values) {
        (Some(one), None) => Ok(vec![one]),
        (None, Some(all)) => Ok(all),
        _ => Err(Error::invalid("the choice is not clear", "Pass either `value` or `values`.")),
    }
}

fn yes() -> bool {
    true
}

fn default_amount() -> u32 {
    DEFAULT_SCROLL
}

/// Opens `url` in a background tab, or shows the current page (at first, the user's tab): screenshot,
/// text in view, elements with lasting ids. Every page tool replies so once the page settles; `wait_ms`
/// waits longer, `changes` lists only changes. Actions take `element_id`, or `name` and optional
/// `role`.
#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    #[schemars(length(max = 2083))]
    url: Option<String>,
    /// List the whole page's matches.
    #[schemars(length(min = 1, max = 200))]
    find: Option<String>,
    /// List the whole page, in parts from 1.
    #[schemars(range(min = 1))]
    part: Option<usize>,
    /// Give this field's whole value.
    element_id: Option<String>,
    /// Go to the user's active tab.
    user_tab: Option<bool>,
    #[serde(flatten)]
    reporting: Reporting<500>,
}

impl Tool for Snapshot {
    const NAME: &str = "browser_snapshot";
    const EFFECT: Effect = Effect::READS;
    type Output = View;
}

impl Run for Snapshot {
    async fn run(self, call: &Call) -> Result<View> {
        let mut operator = Operator::new(call).await?;
        match (&self.url, self.user_tab) {
            (Some(_), Some(true)) => {
                return Err(Error::invalid("url and user_tab name two pages", "Pass only one of them."));
            }
            (Some(url), _) => operator.open(url).await?,
            (None, Some(true)) => operator.adopt_user_tab().await?,
            (None, _) => operator.resume().await?,
        }
        if let Some(id) = &self.element_id {
            return operator.whole_value(id, self.part.unwrap_or(1)).await;
        }
        let whole = if self.part.is_some() { Scope::Page } else { Scope::Viewport };
        let scope = self.find.map_or(whole, |phrase| Scope::Find(render::fold(&phrase)));
        operator.view("snapshot", Show { scope, part: self.part.unwrap_or(1), ..self.reporting.into() }).await
    }
}

/// Clicks an element, or the point x, y.
#[derive(Deserialize, JsonSchema)]
pub struct Click {
    #[serde(flatten)]
    target: Naming,
    #[schemars(range(min = 0))]
    x: Option<f64>,
    #[schemars(range(min = 0))]
    y: Option<f64>,
    #[serde(default)]
    #[schemars(extend("default" = "screenshot"))]
    coordinate_space: Space,
    /// Keys to hold, such as Control or Shift.
    modifiers: Option<Vec<String>>,
    #[serde(flatten)]
    reporting: Reporting<500>,
}

impl Tool for Click {
    const NAME: &str = "browser_click";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Click {
    async fn run(self, call: &Call) -> Result<View> {
        let spot = Spot::needed(Spot::or_point(self.target.spot()?, self.x, self.y, self.coordinate_space)?)?;
        let modifiers = keyboard::modifiers(&self.modifiers.unwrap_or_default())?;
        let plan = Plan::Click(spot, input::Click { modifiers, ..input::Click::default() });
        Operator::new(call).await?.run(plan, "click", self.reporting.into()).await
    }
}

/// Turns the wheel over the page, a `pane` element or the screenshot point x, y. Any other
/// element is scrolled to the middle.
#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    #[serde(default)]
    #[schemars(extend("default" = "down"))]
    direction: Direction,
    #[serde(default = "default_amount")]
    #[schemars(range(min = 1, max = 10_000))]
    amount: u32,
    #[serde(flatten)]
    target: Naming,
    #[schemars(range(min = 0))]
    x: Option<f64>,
    #[schemars(range(min = 0))]
    y: Option<f64>,
    #[serde(flatten)]
    reporting: Reporting<300>,
}

impl Tool for Scroll {
    const NAME: &str = "browser_scroll";
    const EFFECT: Effect = Effect::READS.idempotent(false);
    type Output = View;
}

impl Run for Scroll {
    async fn run(self, call: &Call) -> Result<View> {
        let spot = Spot::or_point(self.target.spot()?, self.x, self.y, Space::Screenshot)?;
        let plan = Plan::Scroll(spot, self.direction, self.amount);
        Operator::new(call).await?.run(plan, "scroll", self.reporting.into()).await
    }
}

/// Replaces a field's or editor's text, or appends. With no target it types at the caret. `submit`
/// presses Enter.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    #[serde(flatten)]
    target: Naming,
    #[schemars(length(max = 100_000))]
    text: String,
    #[schemars(extend("default" = true))]
    clear: Option<bool>,
    #[serde(default)]
    submit: bool,
    #[serde(flatten)]
    reporting: Reporting<300>,
}

impl Tool for Type {
    const NAME: &str = "browser_type";
    const EFFECT: Effect = Effect::WRITES;
    type Output = View;
}

impl Run for Type {
    async fn run(self, call: &Call) -> Result<View> {
        let plan =
            Plan::Type { into: self.target.spot()?, text: self.text, clear: self.clear, submit: self.submit };
        Operator::new(call).await?.run(plan, "type", self.reporting.into()).await
    }
}

/// Presses a key such as Enter, ArrowDown or Control+A, in the element if given.
#[derive(Deserialize, JsonSchema)]
pub struct Press {
    #[schemars(length(min = 1, max = 64))]
    key: String,
    #[serde(flatten)]
    target: Naming,
    #[serde(flatten)]
    reporting: Reporting<300>,
}

impl Tool for Press {
    const NAME: &str = "browser_press";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Press {
    async fn run(self, call: &Call) -> Result<View> {
        let plan = Plan::Press { key: self.key, on: self.target.spot()? };
        Operator::new(call).await?.run(plan, "press", self.reporting.into()).await
    }
}

/// Chooses an option of a native select by its label or value.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    #[serde(flatten)]
    target: Naming,
    #[schemars(length(min = 1, max = 10_000))]
    value: Option<String>,
    /// All that a multiple select should hold.
    values: Option<Vec<String>>,
    #[serde(flatten)]
    reporting: Reporting<300>,
}

impl Tool for Select {
    const NAME: &str = "browser_select";
    const EFFECT: Effect = Effect::WRITES.idempotent(true);
    type Output = View;
}

impl Run for Select {
    async fn run(self, call: &Call) -> Result<View> {
        let plan = Plan::Select {
            of: Spot::needed(self.target.spot()?)?,
            values: choices(self.value, self.values)?,
        };
        Operator::new(call).await?.run(plan, "select", self.reporting.into()).await
    }
}

/// Answers the open alert, confirm, prompt or leave-page dialog.
#[derive(Deserialize, JsonSchema)]
pub struct Dialog {
    action: Verdict,
    #[schemars(length(max = 100_000))]
    prompt_text: Option<String>,
    #[serde(flatten)]
    reporting: Reporting<500>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Accept,
    Dismiss,
}

impl Tool for Dialog {
    const NAME: &str = "browser_dialog";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = View;
}

impl Run for Dialog {
    async fn run(self, call: &Call) -> Result<View> {
        let plan = Plan::Dialog { accept: self.action == Verdict::Accept, text: self.prompt_text };
        Operator::new(call).await?.run(plan, "dialog", self.reporting.into()).await
    }
}

/// Gives files from allowed folders to the file input (`index` picks one) or the upload button
/// `element_id`.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    #[schemars(length(min = 1, max = 10))]
    paths: Vec<String>,
    #[serde(flatten)]
    target: Naming,
    #[schemars(range(min = 0, max = 100))]
    index: Option<usize>,
    #[serde(flatten)]
    reporting: Reporting<800>,
}

impl Tool for Upload {
    const NAME: &str = "browser_upload";
    const EFFECT: Effect = Effect::WRITES.idempotent(true);
    type Output = View;
}

impl Run for Upload {
    async fn run(self, call: &Call) -> Result<View> {
        let plan = Plan::Upload { paths: self.paths, to: self.target.spot()?, index: self.index };
        Operator::new(call).await?.run(plan, "upload", self.reporting.into()).await
    }
}

/// Lists the open web pages. `current` marks the one that page tools act on.
#[derive(Deserialize, JsonSchema)]
pub struct Tabs {}

#[derive(Serialize, JsonSchema)]
pub struct TabList {
    tabs: Vec<ListedTab>,
}

#[derive(Serialize, JsonSchema)]
struct ListedTab {
    tab_id: TabId,
    window_id: i32,
    url: String,
    title: String,
    active: bool,
    current: bool,
}

impl Tool for Tabs {
    const NAME: &str = "browser_tabs";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<TabList>;
}

impl Run for Tabs {
    async fn run(self, call: &Call) -> Result<Record<TabList>> {
        let current = Operator::new(call).await?.state.tabs.last().copied();
        let listed = |TabInfo { id, window_id, url, title, active, .. }| {
            let title = shorten(&title, 200);
            ListedTab { tab_id: id, window_id, url, title, active, current: current == Some(id) }
        };
        Ok(Record(TabList { tabs: TabInfo::list(call).await?.into_iter().map(listed).collect() }))
    }
}
