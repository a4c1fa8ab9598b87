//! The names under which waiting and reading were known.

pub use super::PageText as Settled;
use super::{Call, Page, Tab, Until};
use crate::Result;
use crate::page::extract::Style;

pub const SETTLE_MS: u32 = 20_000;

pub async fn await_page(_: &Call, tab: &Tab) -> Result<bool> {
    tab.wait(Until::Content, SETTLE_MS).await
}

pub async fn glance(_: &Call, tab: &Tab, style: Style) -> Result<Settled> {
    tab.text(style).await
}
