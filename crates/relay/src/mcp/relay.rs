//! Runs one tool call, whoever asked for it.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ext_core::read::ReadPage;
use ext_core::tools::catalog;
use ext_core::tools::research::History;
use ext_core::tools::site_read_page::SiteReadPage;
use ext_core::tools::status::Status;
use ext_core::wire::definition::Definition;
use ext_core::wire::schema;
use ext_core::wire::tool::{Paged, Reply, Shelf, Tool, View};
use ext_core::{Error, Result};
use futures_util::future::{BoxFuture, FutureExt};
use serde_json::Value;

use super::call_log;
use super::services::Services;
use crate::bridge::folder::Folder;
use crate::bridge::{Bridge, Link};
use crate::config::Config;
use crate::config::build_info::Build;
use crate::files::{Gate, Place, download};
use crate::store::Store;
use crate::store::comments::Receipts;
use crate::{Progress, lock};

/// How long a call waits for the extension, which may be starting, reloading or waking.
const CONNECT_TIME: Duration = Duration::from_secs(6);
const LAUNCH_TIME: Duration = Duration::from_secs(40);

/// Starts a Chrome of our own unless it runs already. The future resolves only if that fails.
pub type Launcher = Box<dyn Fn() -> BoxFuture<'static, Error> + Send + Sync>;

/// A finished result, in one of the two forms that clients get.
pub enum Answer {
    Record(Value),
    View(View),
}

pub struct Relay {
    pub config: Config,
    pub build: &'static Build,
    /// A bridge that cannot start fails the calls that need it, not the server.
    pub(crate) bridge: Result<Arc<Bridge>>,
    pub(crate) history: Mutex<History>,
    launcher: Option<Launcher>,
    browser_store: Mutex<Store>,
    site_store: Mutex<Store>,
    pub(crate) receipts: Receipts,
}

impl Relay {
    pub fn start(
        config: Config,
        build: &'static Build,
        folders: Vec<Folder>,
        launcher: Option<Launcher>,
    ) -> Self {
        let bridge = Bridge::start(&config, build, folders).inspect_err(|error| tracing::warn!("{error}"));
        Self {
            config,
            build,
            bridge,
            history: Mutex::default(),
            launcher,
            browser_store: Mutex::default(),
            site_store: Mutex::default(),
            receipts: Receipts::default(),
        }
    }

    /// Dropping the future cancels the call.
    pub async fn call(
        &self,
        client: &str,
        tool: &Definition,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Answer> {
        let mut entry = call_log::Entry::begin(&self.config, client, tool.name, &arguments);
        // A panic would otherwise leave the request without a reply.
        let outcome = AssertUnwindSafe(self.run(client, tool, arguments, progress)).catch_unwind().await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(Error::internal("the server panicked; its stderr says where")));
        entry.outcome = outcome.as_ref().map_or_else(|error| error.kind.to_string(), |_| "ok".into());
        outcome
    }

    async fn run(
        &self,
        client: &str,
        tool: &Definition,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Answer> {
        let mut arguments = schema::check(&(tool.arguments)(), arguments)?;
        match tool.name {
            Status::NAME => Ok(Answer::Record(serde_json::to_value(self.status().await)?)),
            ReadPage::NAME => self.read_page(Shelf::Browser, serde_json::from_value(arguments)?),
            SiteReadPage::NAME => self.read_page(Shelf::Site, serde_json::from_value(arguments)?),
            name => {
                let gate = Gate::new(&self.config);
                gate.check(&arguments)?;
                let output_file = self.receipts.prepare(&mut arguments, &gate).await?;
                let services = Services { relay: self, client, progress };
                self.finish(catalog::compose(name, arguments, &services).await?, output_file, progress).await
            }
        }
    }

    pub(crate) async fn in_worker(
        &self,
        client: &str,
        name: &str,
        arguments: Value,
        progress: &Progress,
    ) -> Result<Reply> {
        progress.stage("Waiting for Chrome");
        let link = self.link(CONNECT_TIME).await?;
        progress.stage("Working");
        link.call(client, name, arguments, progress).await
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

    async fn finish(&self, reply: Reply, output_file: Option<Place>, progress: &Progress) -> Result<Answer> {
        match reply {
            Reply::Record(record) => Ok(Answer::Record(record)),
            Reply::View(view) => Ok(Answer::View(view)),
            Reply::Paged(Paged { shelf, about, text, max_chars }) => {
                let snapshot_id = lock(self.store(shelf)).add(about, text, Instant::now());
                self.read_page(shelf, ReadPage { snapshot_id, offset: 0, max_chars })
            }
            Reply::Comments(delivery) => {
                self.receipts.deliver(delivery, output_file).await.map(Answer::Record)
            }
            Reply::Excerpt(paged) => Ok(Answer::View(self.excerpt(paged))),
            Reply::Download(plan) => {
                progress.stage("Downloading");
                let report = |now: download::Progress| progress.bytes(now.bytes, now.total);
                let gate = Gate::new(&self.config);
                let saved = download::run(*plan, &self.config.settings.policy, &gate, &report).await?;
                Ok(Answer::Record(serde_json::to_value(saved)?))
            }
        }
    }

    fn excerpt(&self, Paged { shelf, about, text: whole, max_chars }: Paged<Value>) -> View {
        let mut text: String = whole.chars().take(max_chars).collect();
        let warnings = about["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let warnings: String = warnings.map(|warning| format!("\n\nWarning: {warning}")).collect();
        if text.len() < whole.len() {
            let id = lock(self.store(shelf)).add(about, whole, Instant::now());
            text += &format!(
                "\n(truncated) browser_read_page has the rest: snapshot_id {id}, offset {max_chars}."
            );
        }
        View { text: text + &warnings, ..View::default() }
    }

    fn read_page(&self, shelf: Shelf, page: ReadPage) -> Result<Answer> {
        let slice =
            lock(self.store(shelf)).slice(&page.snapshot_id, page.offset, page.max_chars, Instant::now())?;
        Ok(Answer::Record(serde_json::to_value(slice)?))
    }

    fn store(&self, shelf: Shelf) -> &Mutex<Store> {
        match shelf {
            Shelf::Browser => &self.browser_store,
            Shelf::Site => &self.site_store,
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
