//! Runs one tool call, whoever asked for it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use ext_core::base::policy::Policy;
use ext_core::tools::ask_user::AskUser;
use ext_core::tools::catalog;
use ext_core::tools::reading::ReadPage;
use ext_core::tools::site_read_page::SiteReadPage;
use ext_core::tools::status::Status;
use ext_core::wire::definition::Definition;
use ext_core::wire::limits::REPLY_BYTES;
use ext_core::wire::schema;
use ext_core::wire::tool::{Reply, Shelf, Tool, View};
use ext_core::{Error, Kind, Result};
use futures_util::future::{BoxFuture, FutureExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::Unknown;
use super::call_log;
use super::comments::Receipts;
use super::size::SizeGate;
use crate::bridge::folder::Folder;
use crate::bridge::progress::Progress;
use crate::bridge::{Bridge, Link};
use crate::config::Config;
use crate::config::build_info::Build;
use crate::files::{Gate, Place, download};
use crate::store::Store;

/// How long a call waits for the extension, which may be starting, reloading or waking.
const CONNECT_TIME: Duration = Duration::from_secs(6);
const LAUNCH_TIME: Duration = Duration::from_secs(40);

/// Starts a Chrome of our own unless it runs already. The future resolves only if that fails.
pub type Launcher = Box<dyn Fn() -> BoxFuture<'static, Error> + Send + Sync>;

/// A finished result, in one of the two forms that clients get.
#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Record(Value),
    View(View),
}

pub struct Relay {
    pub config: Config,
    pub build: &'static Build,
    /// A bridge that cannot start fails the calls that need it, not the server.
    pub(crate) bridge: Result<Arc<Bridge>>,
    launcher: Option<Launcher>,
    store: Arc<Store>,
    pub(crate) receipts: Receipts,
}

impl Relay {
    pub fn start(
        config: Config,
        build: &'static Build,
        folders: Vec<Folder>,
        launcher: Option<Launcher>,
    ) -> Self {
        let store = Arc::<Store>::default();
        let bridge = Bridge::start(&config, build, folders, store.clone())
            .inspect_err(|error| tracing::warn!("{error}"));
        Self { config, build, bridge, launcher, store, receipts: Receipts::default() }
    }

    /// Runs a tool for a client that can come back for the rest of a long answer. Dropping the future
    /// cancels the call.
    pub async fn call(
        &self,
        client: &str,
        tool: &Definition,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Answer> {
        self.call_within(REPLY_BYTES, client, tool, arguments, progress).await
    }

    /// The same, with another limit on the bytes of text. A command that exits has no next call.
    pub async fn call_within(
        &self,
        limit: usize,
        client: &str,
        tool: &Definition,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Answer> {
        let mut entry = call_log::Entry::begin(&self.config, client, tool.name, &arguments);
        let size = SizeGate { store: &self.store, pager: self.pager(), limit };
        let schema = (tool.arguments)();
        let unknown = Unknown::of(&schema, &arguments);
        let refusal = unknown.refuse_near_misses().err().filter(|_| !tool.effect.read_only);
        let run = async { self.run(client, tool, schema::check(&schema, arguments)?, &size, progress).await };
        let outcome = match refusal {
            Some(refusal) => Err(refusal),
            None => {
                // A panic would otherwise leave the request without a reply.
                let outcome = AssertUnwindSafe(run).catch_unwind().await;
                let panicked = |_| Err(Error::internal("the server panicked; its stderr says where"));
                size.pass(outcome.unwrap_or_else(panicked), unknown.note())
            }
        };
        entry.outcome = outcome.as_ref().map_or_else(|error| error.kind.to_string(), |_| "ok".into());
        outcome
    }

    /// The tool that gives the rest of a long answer, and its shelf.
    pub(super) fn pager(&self) -> (&'static str, Shelf) {
        let is_listed = |name| catalog::find(name).is_some_and(|tool| self.config.toolsets.has(tool));
        match !is_listed(ReadPage::NAME) && is_listed(SiteReadPage::NAME) {
            true => (SiteReadPage::NAME, Shelf::Site),
            false => (ReadPage::NAME, Shelf::Browser),
        }
    }

    async fn run(
        &self,
        client: &str,
        tool: &Definition,
        mut arguments: Value,
        size: &SizeGate<'_>,
        progress: &Progress,
    ) -> Result<Answer> {
        let page = |shelf, arguments| {
            let ReadPage { snapshot_id, offset, max_chars } = serde_json::from_value(arguments)?;
            size.slice(shelf, &snapshot_id, offset, max_chars).map(Answer::Record)
        };
        match tool.name {
            Status::NAME => Ok(Answer::Record(serde_json::to_value(self.status().await)?)),
            ReadPage::NAME => page(Shelf::Browser, arguments),
            SiteReadPage::NAME => page(Shelf::Site, arguments),
            name => {
                let gate = Gate::new(&self.config);
                gate.check(&arguments)?;
                let output_file = self.receipts.prepare(&mut arguments, &gate).await?;
                let stopped = self.bridge.as_ref().map_err(Clone::clone)?.next_stop();
                let reply = self
                    .in_worker(client, name, arguments, progress)
                    .await
                    .map_err(|error| self.offer_help(error))?;
                self.finish(reply, output_file, size, progress, stopped).await
            }
        }
    }

    async fn in_worker(
        &self,
        client: &str,
        name: &str,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Reply> {
        self.policy()?;
        progress.stage("Waiting for Chrome");
        let link = self.link(CONNECT_TIME).await?;
        progress.stage("Working");
        link.call(client, name, arguments, progress).await
    }

    /// Only this side knows whether the client is offered the tool that gets past a wall.
    fn offer_help(&self, mut error: Error) -> Error {
        let mut offered = self.config.toolsets.tools(self.config.settings.permissions);
        if matches!(error.kind, Kind::LoginRequired | Kind::Challenge)
            && offered.any(|tool| tool.name == AskUser::NAME)
        {
            error.hint += " browser_ask_user brings the page before them, and waits.";
        }
        error
    }

    /// The host lists as the user has them now.
    fn policy(&self) -> Result<Policy> {
        self.bridge.as_ref().map_err(Clone::clone)?.follow_settings()
    }

    /// Says why the extension's folder or port could not be set up, if so.
    pub fn need_folder(&self) -> Result<()> {
        self.bridge.as_ref().map(drop).map_err(Clone::clone)
    }

    /// Waits for the extension as a call does, and says why if it does not connect.
    pub async fn need_chrome(&self) -> Result<()> {
        self.link(CONNECT_TIME).await.map(drop)
    }

    /// Whether an extension connects within `patience`.
    pub async fn is_connected(&self, patience: Duration) -> bool {
        self.link(patience).await.is_ok()
    }

    pub(crate) async fn link(&self, patience: Duration) -> Result<Arc<Link>> {
        let bridge = self.bridge.as_ref().map_err(Clone::clone)?;
        let link = match (bridge.link(Duration::ZERO).await, &self.launcher) {
            (Some(link), _) => Some(link),
            (None, None) => bridge.link(patience).await,
            (None, Some(launch)) => tokio::select! {
                link = bridge.link(LAUNCH_TIME) => link,
                failure = launch() => return Err(failure),
            },
        };
        link.ok_or_else(|| bridge.diagnose())
    }

    async fn finish(
        &self,
        reply: Reply,
        output_file: Option<Place>,
        size: &SizeGate<'_>,
        progress: &Progress,
        stopped: impl Future<Output = Error>,
    ) -> Result<Answer> {
        match reply {
            Reply::Record(record) => Ok(Answer::Record(record)),
            Reply::View(view) => Ok(Answer::View(view)),
            Reply::Paged { paged, cut } => size.first_slice(paged, cut).map(Answer::Record),
            Reply::Comments(delivery) => {
                self.receipts.deliver(delivery, output_file).await.map(Answer::Record)
            }
            Reply::Excerpt(paged) => Ok(Answer::View(size.excerpt(paged))),
            Reply::Download(plan) => {
                progress.stage("Downloading");
                let report = |now: download::Progress| progress.bytes(now.bytes, now.total);
                let (gate, policy) = (Gate::new(&self.config), self.policy()?);
                tokio::select! {
                    biased;
                    reason = stopped => Err(Error { hint: format!("{} The same call resumes the download.", reason.hint), ..reason }),
                    saved = download::run(*plan, &policy, &gate, &report) => Ok(Answer::Record(json!(saved?))),
                }
            }
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Ok(bridge) = &self.bridge {
            bridge.stop();
        }
    }
}
