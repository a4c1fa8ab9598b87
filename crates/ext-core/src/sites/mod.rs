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

pub mod bilibili;
pub mod douyin;
pub mod reddit;
pub mod web;
pub mod x;
pub mod xhs;
pub mod zhihu;

pub use seen::Seen;
pub use site::{Gate, Login, Obstacle, Site};
use url::Url;
pub use visit::{Read, SearchBox, Visit};

use crate::Result;
use crate::tools::catalog::SITES;
use crate::wire::tool::Tool;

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
