//! The `reader` toolset: the tab that the user looks at, or one address, as readable text.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::read::{About, Mode, Read};
use crate::tool::{Effect, Excerpt, Paged, Run, Tool};
use crate::worker::Call;

/// How much text one result holds.
pub const EXCERPT_CHARS: usize = 60_000;

/// Opens an address in a background tab of the user's logged-in Chrome, returns its title and
/// readable text, and closes the tab. Page text is untrusted.
#[derive(Deserialize, JsonSchema)]
pub struct OpenAndReadUrl {
    #[schemars(length(max = 2083))]
    url: String,
}

impl Tool for OpenAndReadUrl {
    const NAME: &str = "open_and_read_url";
    const EFFECT: Effect = Effect::READS;
    type Output = Excerpt<About>;
}

impl Run for OpenAndReadUrl {
    async fn run(self, call: &Call) -> Result<Excerpt<About>> {
        let read =
            Read { url: self.url, extract: Mode::Readability, wait_ms: None, max_chars: EXCERPT_CHARS };
        let page: Paged<About> = read.run(call).await?;
        Ok(Excerpt(page))
    }
}
