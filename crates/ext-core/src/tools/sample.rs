//! The step under `check-sites --save`: a site's results page, with nothing personal left in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::link;
use crate::driver::{Call, Run};
use crate::read::{self, Mode};
use crate::sites::{self, scrub};
use crate::wire::tool::{Effect, Record, Tool};

/// Gives the structure of the results page, and after it the shapes of the page's JSON responses.
#[derive(Deserialize, JsonSchema)]
pub struct Sample {
    site: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    html: String,
}

impl Tool for Sample {
    const NAME: &str = "sample_site";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Report>;
}

impl Run for Sample {
    async fn run(self, call: &Call) -> Result<Record<Report>> {
        let site = sites::named(&self.site)?;
        let url = link::parse(site.sample)?;
        let read = |mode| read::address(call, url.clone(), mode);
        let page = read(Mode::Raw).await?.0;
        // The title and the address stand before the markup.
        let mut html = scrub::html(page.split_once("\n\n").map_or(&page, |(_, html)| html));
        if !site.requests.is_empty() {
            html += &format!("\n<plaintext>\n{}", scrub::json_lines(&read(Mode::Xhr).await?.0));
        }
        Ok(Record(Report { html }))
    }
}
