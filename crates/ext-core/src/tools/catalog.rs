//! The one list of tools. The relay publishes it, and the worker dispatches from it.

use serde_json::Value;

use super::compose::{Compose, Services};
use super::{CORE, INTERNAL, fetch, load, reader, research, tabs};
use super::{operating, sample, site_read_page, status};
use crate::chrome::clock;
use crate::driver::Call;
use crate::sites::comments;
use crate::sites::{self, bilibili, douyin, reddit, web, x, xhs, zhihu};
use crate::wire::schema;
use crate::wire::tool::{Effect, Output, Reply, Run, Tool};
use crate::{Error, Kind, Result, operate, read};

macro_rules! catalog {
    (
        relay: [$($local:ty),* $(,)?],
        worker: [$($remote:ty),* $(,)?],
        sites: [$($site:path => [$($of_site:ty),* $(,)?]),* $(,)?],
        toolsets: [$($toolset:expr => [$($of_toolset:ty),* $(,)?]),* $(,)?],
        composed: [$($home:expr => [$($composed:ty),* $(,)?]),* $(,)?] $(,)?
    ) => {
        pub static SITES: &[&sites::Site] = &[$(&$site),*];
        /// The relay reads these two, since [`SITES`] would link every site's parsers into it.
        pub const SITE_IDS: &[&str] = &[$($site.id),*];
        pub const NEEDS_LOGIN: &[bool] = &[$($site.gate.is_some()),*];
        pub const TOOLS: &[Definition] = &[
            $(Definition::of::<$local>(CORE),)*
            $(Definition::of::<$remote>(CORE),)*
            $($(Definition::of::<$of_site>($site.id),)*)*
            $($(Definition::of::<$composed>($home),)*)*
            $($(Definition::of::<$of_toolset>($toolset),)*)*
        ];
        catalog!(dispatch: $($remote,)* $($($of_site,)*)* $($($of_toolset,)*)*);

        /// Runs a tool in the relay. One that is not composed of others goes to the worker whole.
        pub async fn compose(name: &str, arguments: Value, services: &impl Services) -> Result<Reply> {
            match name {
                $($(<$composed>::NAME => {
                    services.permissions().check(&Definition::of::<$composed>($home))?;
                    serde_json::from_value::<$composed>(arguments)?.run(services).await?.into_reply()
                })*)*
                _ => services.tool(name, arguments).await,
            }
        }
    };
    (dispatch: $($remote:ty,)*) => {
        /// Runs a tool in the worker, with arguments that the relay has checked.
        pub async fn dispatch(name: &str, arguments: Value, call: &Call) -> Result<Reply> {
            match name {
                $(<$remote>::NAME => Box::pin(run::<$remote>(arguments, call)).await,)*
                _ => Err(outdated(&format!("has no tool {name}"))),
            }
        }
    };
}

catalog! {
    relay: [
        status::Status,
        read::ReadPage,
        site_read_page::SiteReadPage,
    ],
    worker: [
        read::Read,
        operating::Snapshot,
        operating::Click,
        operating::Scroll,
        operating::Type,
        operating::Press,
        operating::Select,
        operating::Dialog,
        operating::Tabs,
        operating::Upload,
        operate::steps::Steps,
        sites::login::LoginStatus,
        comments::tools::SiteComments,
    ],
    sites: [
        zhihu::SITE => [zhihu::search::Search, zhihu::content::ReadContent, zhihu::invitations::Invitations],
        bilibili::SITE => [
            bilibili::search::Search,
            bilibili::video::ReadVideo,
            bilibili::download::DownloadVideo,
            bilibili::download::DownloadAudio,
        ],
        xhs::SITE => [
            xhs::search::Search,
            xhs::note::ReadNote,
            xhs::profile::UserNotes,
            xhs::toggle::Like,
            xhs::toggle::Collect,
            xhs::download::Download,
            comments::tools::XhsComments,
        ],
        douyin::SITE => [
            douyin::search::Search,
            douyin::post::ReadVideo,
            douyin::toggle::Like,
            douyin::toggle::Collect,
            douyin::download::Download,
            comments::tools::DouyinComments,
        ],
        x::SITE => [x::tools::Search, x::tools::ReadPost],
        reddit::SITE => [reddit::search::Search, reddit::post::ReadPost],
        web::google::SITE => [web::Search<web::google::Google>],
        web::bing::SITE => [web::Search<web::bing::Bing>],
        web::sogou::SITE => [web::Search<web::sogou::Sogou>],
    ],
    toolsets: [
        "tabs" => [
            tabs::List,
            tabs::Open,
            tabs::Select,
            tabs::Close,
            tabs::dom::Snapshot,
            tabs::dom::Click,
            tabs::dom::Type,
            tabs::dom::PageText,
            tabs::inspect::Eval,
            tabs::inspect::Screenshot,
            tabs::inspect::ConsoleLogs,
        ],
        "fetch" => [fetch::action::Act],
        "reader" => [reader::ReadActiveTab, reader::OpenAndReadUrl],
        INTERNAL => [load::Load, sample::Sample],
    ],
    composed: [
        "research" => [research::Search, research::Open, research::Find],
        "fetch" => [fetch::Fetch, fetch::agent::Agent],
    ],
}

/// A tool as the relay sees it. Schemas are made on demand, to keep start-up short.
pub struct Definition {
    pub name: &'static str,
    /// The name that `--tools` chooses it by.
    pub toolset: &'static str,
    pub effect: Effect,
    /// The full schema of the arguments. Its description is the tool's.
    pub arguments: fn() -> Value,
    pub result: fn() -> Option<Value>,
}

impl Definition {
    const fn of<T: Tool>(toolset: &'static str) -> Self {
        Self {
            name: T::NAME,
            toolset,
            effect: T::EFFECT,
            arguments: schema::of_arguments::<T>,
            result: T::Output::schema,
        }
    }

    /// The description and the input schema that clients get.
    pub fn published(&self) -> (String, Value) {
        let mut schema = schema::plain(&(self.arguments)());
        let description = schema.as_object_mut().and_then(|fields| fields.shift_remove("description"));
        (description.as_ref().and_then(Value::as_str).unwrap_or_default().into(), schema)
    }
}

pub fn find(name: &str) -> Option<&'static Definition> {
    TOOLS.iter().find(|tool| tool.name == name)
}

async fn run<T: Run>(arguments: Value, call: &Call) -> Result<Reply> {
    call.settings().permissions.check(&Definition::of::<T>(CORE))?;
    let tool: T = serde_json::from_value(arguments)
        .map_err(|cause| outdated(&format!("cannot read the arguments: {cause}")))?;
    let limit = tool.time_limit_ms();
    let overdue = || {
        let message = format!("the call did not finish within {} s", limit / 1000);
        Error::new(Kind::Timeout, message, "Check the page's state before you repeat an action.")
    };
    clock::within(limit, tool.run(call)).await.ok_or_else(overdue)??.into_reply()
}

fn outdated(fault: &str) -> Error {
    Error::new(
        Kind::Configuration,
        format!("the loaded extension is of another build and {fault}"),
        "Rebuild the extension if it was built by hand, then reload it at chrome://extensions.",
    )
}
