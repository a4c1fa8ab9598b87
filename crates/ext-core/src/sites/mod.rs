//! Adapters that search and read particular sites. `docs/adding-a-site.md` shows how one is made.

pub mod address;
pub mod budget;

pub mod comments;
pub mod convert;
pub mod download;

pub mod listing;
pub mod login;
pub mod pace;
mod response;
pub mod scrub;
mod seen;
mod site;
#[cfg(test)]
pub mod testing;
pub mod toggle;
pub mod transcript;
mod visit;

pub mod web;

pub use response::Response;
pub use seen::{Document, Seen};
pub use site::{Facts, Gate, Login, Obstacle, Site};
use url::Url;
pub use visit::{Parsed, SearchBox, Visit};

use crate::{Error, Result};

use crate::driver::{Browser, Call, Run};
use crate::wire::tool::Tool;

/// Declares each site's folder, and lists the `SITE` in it.
macro_rules! sites {
    ($($folder:ident,)*) => {
        $(pub mod $folder;)*
        pub const SITES: &[&Site] = &[$(&$folder::SITE),*];
        /// The relay reads these, since [`SITES`] would link every site's parsers into it.
        pub const FACTS: &[Facts] = &[$(Facts::of(&$folder::SITE)),*];
        pub const IDS: &[&str] = &[$($folder::SITE.id),*];
    };
}

sites! {
    zhihu,
    bilibili,
    xhs,
    douyin,
    x,
    reddit,
    google,
    bing,
    sogou,
    youtube,
}

/// The ids of the sites that pass `test`, for a schema's `enum`.
pub fn ids(test: fn(&Facts) -> bool) -> Vec<&'static str> {
    FACTS.iter().filter(|site| test(site)).map(|site| site.id).collect()
}

/// The names of the sites that pass `test`, for a description.
pub fn names(test: fn(&Facts) -> bool) -> String {
    one_of(&FACTS.iter().filter(|site| test(site)).map(|site| site.name).collect::<Vec<_>>())
}

fn one_of(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// The site that an argument names, once its schema has passed it.
pub fn named(id: &str) -> Result<&'static Site> {
    SITES.iter().copied().find(|site| site.id == id).ok_or_else(|| Error::internal(format!("no site {id}")))
}

/// A tool whose whole work is a flow over a page.
pub trait SiteTool: Tool {
    /// The backstop behind the flow's own deadlines.
    const TIME_LIMIT_MS: u32 = 100_000;

    async fn read(self, browser: &impl Browser) -> Result<Self::Output>;
}

impl<T: SiteTool> Run for T {
    async fn run(self, call: &Call) -> Result<T::Output> {
        self.read(call).await
    }

    fn time_limit_ms(&self) -> u32 {
        T::TIME_LIMIT_MS
    }
}

/// The tool that reads `url` better than `browser_read` does.
pub fn tool_for(url: &Url) -> Option<&'static str> {
    SITES.iter().filter(|site| site.has(url)).find_map(|site| (site.tool_for)(url))
}

/// A default for an argument: `#[serde(default = "number::<10>")]`.
pub const fn number<const N: usize>() -> usize {
    N
}
