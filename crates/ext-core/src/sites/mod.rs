//! Adapters that search and read particular sites. `docs/adding-a-site.md` shows how one is made.

pub mod address;
pub mod chrome;
pub mod comments;
pub mod convert;
pub mod download;
#[cfg(test)]
pub mod fake;
pub mod listing;
pub mod login;
pub mod pace;
pub mod page;
pub mod scrub;
mod seen;
mod site;
pub mod toggle;
mod visit;

pub mod web;

pub use seen::Seen;
pub use site::{Facts, Gate, Login, Obstacle, Site};
use url::Url;
pub use visit::{Parsed, SearchBox, Visit};

use crate::{Error, Result};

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
}

/// The ids of the sites that pass `test`, for a schema's `enum`.
pub fn ids(test: fn(&Facts) -> bool) -> Vec<&'static str> {
    FACTS.iter().filter(|site| test(site)).map(|site| site.id).collect()
}

/// The site that an argument names, once its schema has passed it.
pub fn named(id: &str) -> Result<&'static Site> {
    SITES.iter().copied().find(|site| site.id == id).ok_or_else(|| Error::internal(format!("no site {id}")))
}

/// A tool whose whole work is a flow over a page.
pub trait SiteTool: Tool {
    async fn read(self, page: &impl page::Page) -> Result<Self::Output>;
}

/// The tool that reads `url` better than `browser_read` does.
pub fn tool_for(url: &Url) -> Option<&'static str> {
    SITES.iter().filter(|site| site.has(url)).find_map(|site| (site.tool_for)(url))
}

/// A default for an argument: `#[serde(default = "number::<10>")]`.
pub const fn number<const N: usize>() -> usize {
    N
}
