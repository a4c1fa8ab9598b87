//! Which tools a server offers, and the toolsets that stand in for other browser servers.

pub mod ask_user;
pub mod catalog;
pub mod fetch;
mod logs;
pub mod operating;
pub mod reader;
pub mod reading;
pub mod research;
pub mod sample;
mod save;
mod service;
pub mod site_read_page;
pub mod status;
mod steps;
pub mod tabs;

use crate::tools::catalog::TOOLS;
use crate::tools::reading::ReadPage;
use crate::tools::status::Status;
use crate::wire::definition::{Definition, Permissions};
use crate::wire::tool::Tool;

pub const CORE: &str = "core";
/// Steps that other tools are made of. No client is offered them.
pub const INTERNAL: &str = "internal";
/// The toolsets that are offered only on request.
const OPTIONAL: [&str; 4] = ["research", "tabs", "fetch", "reader"];
/// Toolsets whose long results go on in `browser_read_page`. Those of `research` go on in `open`.
const PAGED: [&str; 4] = [CORE, "tabs", "fetch", "reader"];

/// The toolsets that the user chose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(Vec<&'static str>);

impl Default for Selection {
    fn default() -> Self {
        Self(sites().chain([CORE]).collect())
    }
}

fn sites() -> impl Iterator<Item = &'static str> {
    crate::sites::IDS.iter().copied()
}

fn names() -> impl Iterator<Item = &'static str> {
    [CORE].into_iter().chain(OPTIONAL).chain(sites())
}

impl Selection {
    /// Reads a comma-separated list of toolsets.
    pub fn parse(list: &str) -> Option<Self> {
        let mut chosen = Vec::new();
        for word in list.to_lowercase().split([',', ' ']).filter(|word| !word.is_empty()) {
            match word {
                "all" => chosen.extend(names()),
                "sites" => chosen.extend(sites()),
                _ => chosen.push(names().find(|name| *name == word)?),
            }
        }
        (!chosen.is_empty()).then_some(Self(chosen))
    }

    /// What [`Self::parse`] takes, for messages.
    pub fn expected() -> String {
        format!("a comma-separated list from: all, sites, {}", names().collect::<Vec<_>>().join(", "))
    }

    /// What the server's instructions say about these toolsets.
    pub fn instructions(&self) -> Option<&'static str> {
        self.0.contains(&"research").then_some(research::INSTRUCTIONS)
    }

    pub fn has(&self, tool: &Definition) -> bool {
        let chosen = |toolset| self.0.contains(&toolset);
        match tool.name {
            Status::NAME => true,
            ReadPage::NAME => PAGED.into_iter().any(chosen),
            name if name.starts_with("site_") => sites().any(chosen),
            _ => chosen(tool.toolset),
        }
    }

    /// The tools to publish, in the catalog's order.
    pub fn tools(&self, permissions: Permissions) -> impl Iterator<Item = &'static Definition> {
        TOOLS.iter().filter(move |tool| self.has(tool) && permissions.check(tool).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(list: &str) -> Vec<&'static str> {
        Selection::parse(list).unwrap().tools(Permissions::default()).map(|tool| tool.name).collect()
    }

    #[test]
    fn a_site_alone_brings_the_status_and_the_tools_that_sites_share() {
        assert_eq!(
            offered(" X, "),
            [
                "browser_status",
                "site_read_page",
                "site_login_status",
                "site_comments",
                "site_list",
                "site_transcript",
                "x_search",
                "x_post"
            ]
        );
    }

    #[test]
    fn the_lists_stay_small() {
        let bytes = |list: &str| {
            let entry = |tool: &Definition| {
                let (description, schema) = tool.published();
                serde_json::json!({"name": tool.name, "description": description, "inputSchema": schema})
            };
            let selection = Selection::parse(list).unwrap();
            selection
                .tools(Permissions::default())
                .map(entry)
                .collect::<serde_json::Value>()
                .to_string()
                .len()
        };
        assert!(bytes("core") < 9_000, "{}", bytes("core"));
        assert!(bytes("core,sites") < 22_000, "{}", bytes("core,sites"));
    }

    #[test]
    fn core_is_the_browser_tools_and_a_misspelt_list_is_refused() {
        assert!(offered("core").iter().all(|name| name.starts_with("browser_")));
        assert!(offered("core").contains(&"browser_read"));
        assert_eq!((Selection::parse("core,taps"), Selection::parse(",")), (None, None));
    }
}
