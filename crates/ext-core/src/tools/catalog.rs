//! The one list of tools. The relay publishes it, and the worker dispatches from it.

use serde_json::Value;

use super::{CORE, INTERNAL, fetch, operating, reader, research, sample, site_read_page, status, tabs};
use crate::Result;
use crate::base::secrets::Masking;
use crate::driver::{Call, Handler};
use crate::sites::{self, SITES, comments};
use crate::wire::definition::Definition;
use crate::wire::tool::Reply;

/// The name that `--tools` chooses by, and its tools.
type Toolset = (&'static str, &'static [Handler]);

const CORE_TOOLS: &[Handler] = &[
    Handler::in_relay::<status::Status>(),
    Handler::in_relay::<super::reading::ReadPage>(),
    Handler::in_relay::<site_read_page::SiteReadPage>(),
    Handler::of::<super::reading::Read>(),
    Handler::of::<operating::Snapshot>(),
    Handler::of::<operating::Click>(),
    Handler::of::<operating::Scroll>(),
    Handler::of::<operating::Type>(),
    Handler::of::<operating::Press>(),
    Handler::of::<operating::Select>(),
    Handler::of::<operating::Dialog>(),
    Handler::of::<operating::Tabs>(),
    Handler::of::<operating::Upload>(),
    Handler::of::<super::logs::Logs>(),
    Handler::of::<super::steps::Steps>(),
    Handler::of::<super::save::Save>(),
    Handler::of::<super::ask_user::AskUser>(),
    Handler::of::<sites::login::LoginStatus>(),
    Handler::of::<comments::tools::SiteComments>(),
    Handler::of::<comments::tools::SiteList>(),
    Handler::of::<sites::transcript::Transcript>(),
];

const OTHER_TOOLSETS: &[Toolset] = &[
    (
        "research",
        &[
            Handler::of::<research::Search>(),
            Handler::of::<research::Open>(),
            Handler::of::<research::Find>(),
        ],
    ),
    ("fetch", &[Handler::of::<fetch::Fetch>(), Handler::of::<fetch::agent::Agent>()]),
    (
        "tabs",
        &[
            Handler::of::<tabs::List>(),
            Handler::of::<tabs::Open>(),
            Handler::of::<tabs::Select>(),
            Handler::of::<tabs::Close>(),
            Handler::of::<tabs::dom::Snapshot>(),
            Handler::of::<tabs::dom::Click>(),
            Handler::of::<tabs::dom::Type>(),
            Handler::of::<tabs::dom::PageText>(),
            Handler::of::<tabs::inspect::Eval>(),
            Handler::of::<tabs::inspect::Screenshot>(),
            Handler::of::<tabs::inspect::ConsoleLogs>(),
        ],
    ),
    ("fetch", &[Handler::of::<fetch::action::Act>()]),
    ("reader", &[Handler::of::<reader::ReadActiveTab>(), Handler::of::<reader::OpenAndReadUrl>()]),
    (INTERNAL, &[Handler::of::<sample::Sample>()]),
];

/// The core, then each site, then the other toolsets.
const fn toolset(index: usize) -> Toolset {
    match index {
        0 => (CORE, CORE_TOOLS),
        _ if index <= SITES.len() => (SITES[index - 1].id, SITES[index - 1].tools),
        _ => OTHER_TOOLSETS[index - 1 - SITES.len()],
    }
}

const TOOLSETS: usize = 1 + SITES.len() + OTHER_TOOLSETS.len();

const COUNT: usize = {
    let (mut count, mut index) = (0, 0);
    while index < TOOLSETS {
        count += toolset(index).1.len();
        index += 1;
    }
    count
};

const HANDLERS: &[Handler; COUNT] = &{
    let (mut all, mut filled, mut index) = ([CORE_TOOLS[0]; COUNT], 0, 0);
    while index < TOOLSETS {
        let (name, mut tools) = toolset(index);
        while let [tool, rest @ ..] = tools {
            all[filled] = *tool;
            all[filled].definition.toolset = name;
            (filled, tools) = (filled + 1, rest);
        }
        index += 1;
    }
    all
};

/// Copied out while compiling, so that the relay links none of the tools' code.
pub const TOOLS: &[Definition] = &{
    let (mut all, mut index) = ([HANDLERS[0].definition; COUNT], 0);
    while index < COUNT {
        all[index] = HANDLERS[index].definition;
        index += 1;
    }
    all
};

pub fn find(name: &str) -> Option<&'static Definition> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// Runs a tool in the worker. What it returns passes the secrets gate.
pub async fn dispatch(name: &str, arguments: Value, call: &Call) -> Result<Reply> {
    let is_of_site = find(name).is_some_and(|tool| sites::IDS.contains(&tool.toolset));
    let mut reply = Handler::run(HANDLERS, name, arguments, call).await.map_err(crate::Error::masked)?;
    if let Reply::Download(plan) = &mut reply {
        plan.job.denied.clone_from(&call.settings().policy.denied);
    }
    Ok(reply.masked(if is_of_site { Masking::Link } else { Masking::Page }))
}
