//! `site_read_page`, which the relay answers from its store.

use schemars::JsonSchema;
use serde::Deserialize;

use super::reading::ReadPage;
use crate::sites::zhihu::content::About;
use crate::wire::tool::{Effect, Paged, Tool};

/// Returns the next part of a site tool's text.
#[derive(Deserialize, JsonSchema)]
pub struct SiteReadPage {
    #[serde(flatten)]
    pub part: ReadPage,
}

impl Tool for SiteReadPage {
    const NAME: &'static str = "site_read_page";
    const EFFECT: Effect = Effect::READS_LOCALLY;
    type Output = Paged<About>;
}
