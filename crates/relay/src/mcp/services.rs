//! What the relay does for tools that are composed of other tools.

use std::sync::MutexGuard;
use std::time::Duration;

use ext_core::base::policy::host_of;
use ext_core::tools::compose::{self, Key, Post};
use ext_core::tools::research::History;
use ext_core::wire::definition::Permissions;
use ext_core::wire::download::{NewFile, Written};
use ext_core::wire::tool::Reply;
use ext_core::{Error, Kind, Result};
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;

use crate::files::{self, Gate, download};
use crate::{Progress, Relay, lock};

const MAX_ANSWER_BYTES: usize = 16 << 20;

pub struct Services<'a> {
    pub relay: &'a Relay,
    pub client: &'a str,
    pub progress: &'a Progress,
}

impl compose::Services for Services<'_> {
    async fn tool(&self, name: &str, arguments: Value) -> Result<Reply> {
        self.relay.in_worker(self.client, name, arguments, self.progress).await
    }

    async fn post(&self, request: Post) -> Result<(u16, String)> {
        let host = host_of(&request.url).to_owned();
        post(request).await.map_err(|cause| {
            let kind = if cause.is_timeout() { Kind::Timeout } else { Kind::Network };
            let message = format!("{host} gave no answer: {}", download::root_cause(&cause));
            Error::new(kind, message, "Check that the service runs, and the proxy variables.")
        })
    }

    fn save(&self, file: NewFile) -> Result<Written> {
        files::save(&Gate::new(&self.relay.config), file)
    }

    fn variable(&self, name: &str) -> Option<String> {
        Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.relay.history)
    }

    fn permissions(&self) -> Permissions {
        self.relay.config.settings.permissions
    }

    fn stage(&self, stage: String) {
        self.progress.stage(stage);
    }
}

async fn post(Post { url, key, body, time_limit_ms }: Post) -> reqwest::Result<(u16, String)> {
    download::install_tls();
    // A redirect would carry the key to another host.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let is_local = matches!(host_of(&url), "localhost" | "127.0.0.1" | "[::1]");
    let request = (if is_local { client.no_proxy() } else { client }).build()?.post(url);
    let request = match key {
        Some(Key::Bearer(key)) => request.bearer_auth(key),
        Some(Key::Header(key)) => request.header("x-api-key", key),
        None => request,
    };
    let request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
    let mut response = request.timeout(Duration::from_millis(time_limit_ms.into())).send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await?.filter(|_| body.len() < MAX_ANSWER_BYTES) {
        body.extend(chunk);
    }
    Ok((response.status().as_u16(), String::from_utf8_lossy(&body).into()))
}
