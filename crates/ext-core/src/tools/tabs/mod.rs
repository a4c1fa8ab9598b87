//! The `tabs` toolset: the user's own tabs, with no debugger banner wherever Chrome allows that.
//!
//! This file lists, opens, selects and closes them. A tab is held for one call only.

pub mod dom;
pub mod inspect;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::link;
use crate::base::text::shorten;
use crate::driver::{Browser, Call, Page, Purpose, Run, Tab, TabId, TabInfo, Until};
use crate::operate::Operator;
use crate::wire::tool::{Effect, Record, Tool};
use crate::{Error, Kind, Result};

const LOAD_MS: u32 = 20_000;

/// A tab that this client may know of. One on a denied site is as absent as a closed one.
async fn listed(call: &Call, id: TabId) -> Result<TabInfo> {
    let found = TabInfo::list(call).await?.into_iter().find(|info| info.id == id);
    found.ok_or_else(|| Error::invalid(format!("there is no tab {id}"), "Use an id from tabs_list."))
}

/// Does some work in a tab, in its turn among the relay's page calls.
pub async fn in_tab<T>(
    call: &Call,
    info: impl Future<Output = Result<TabInfo>>,
    work: impl AsyncFnOnce(&mut Operator, &Tab) -> Result<T>,
) -> Result<T> {
    let (mut operator, info) = (Operator::new(call).await?, info.await?);
    if info.discarded {
        let message = "Chrome has unloaded that tab to save memory";
        return Err(Error::new(Kind::NoPage, message, "tab_select loads it again."));
    }
    let was_held = call.kept(info.id).is_some();
    let tab = call.borrow(info.id).await?;
    let outcome = work(&mut operator, &tab).await;
    // It is let go of before the next call gets its turn.
    if !was_held {
        tab.close().await;
    }
    outcome
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    id: TabId,
    title: String,
    url: String,
    active: bool,
}

impl From<TabInfo> for Listed {
    fn from(TabInfo { id, title, url, active, .. }: TabInfo) -> Self {
        Self { id, title: shorten(&title, 200), url, active }
    }
}

/// Lists the user's open web pages. The other tab tools take an `id` from here as `tab`.
#[derive(Deserialize, JsonSchema)]
pub struct List {}

#[derive(Serialize, JsonSchema)]
pub struct TabList {
    tabs: Vec<Listed>,
}

impl Tool for List {
    const NAME: &str = "tabs_list";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<TabList>;
}

impl Run for List {
    async fn run(self, call: &Call) -> Result<Record<TabList>> {
        Ok(Record(TabList { tabs: TabInfo::list(call).await?.into_iter().map(Listed::from).collect() }))
    }
}

/// Opens an address in a new tab of the user's, and waits for it to load. The tab stays open.
#[derive(Deserialize, JsonSchema)]
pub struct Open {
    #[schemars(length(max = 2083))]
    url: String,
    /// Bring it to the front.
    #[serde(default)]
    active: bool,
}

impl Tool for Open {
    const NAME: &str = "tab_open";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Record<Listed>;
}

impl Run for Open {
    async fn run(self, call: &Call) -> Result<Record<Listed>> {
        let tab = call.open(&link::parse(&self.url)?, Purpose::User).await?;
        tab.wait(Until::Loaded, LOAD_MS).await?;
        tab.check().await?;
        let info = listed(call, tab.hand_over().await?.id).await?;
        if self.active {
            info.select().await?;
        }
        Ok(Record(TabInfo { active: self.active, ..info }.into()))
    }
}

/// Brings a tab and its window to the front.
#[derive(Deserialize, JsonSchema)]
pub struct Select {
    tab: TabId,
}

impl Tool for Select {
    const NAME: &str = "tab_select";
    const EFFECT: Effect = Effect::WRITES.idempotent(true);
    type Output = Record<Listed>;
}

impl Run for Select {
    async fn run(self, call: &Call) -> Result<Record<Listed>> {
        let info = listed(call, self.tab).await?;
        info.select().await?;
        Ok(Record(TabInfo { active: true, ..info }.into()))
    }
}

/// Closes a tab of the user's, with whatever is unsaved in it.
#[derive(Deserialize, JsonSchema)]
pub struct Close {
    tab: TabId,
}

impl Tool for Close {
    const NAME: &str = "tab_close";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = Record<Listed>;
}

impl Run for Close {
    async fn run(self, call: &Call) -> Result<Record<Listed>> {
        let mut operator = Operator::new(call).await?;
        let info = listed(call, self.tab).await?;
        if operator.close_any(&info).await {
            return Ok(Record(info.into()));
        }
        Err(Error::new(
            Kind::DialogOpen,
            "the page asks the user whether to leave it",
            "Let the user answer.",
        ))
    }
}
