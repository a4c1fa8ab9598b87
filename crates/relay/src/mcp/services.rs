//! What the relay does for tools that are composed of other tools.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::MutexGuard;
use std::time::Duration;

use ext_core::base::policy::host_of;
use ext_core::tools::compose::{self, Key, Post};
use ext_core::tools::research::History;
use ext_core::wire::definition::Permissions;
use ext_core::wire::tool::Reply;
use ext_core::{Error, Kind, Result};
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;

use crate::files::download::{self, names};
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

    fn new_path(&self, field: &str, given: &str) -> Result<PathBuf> {
        let path = names::absolute(field, given)?;
        // A page chooses the content, and shells and agents run what they find in hidden places.
        let below_data = path.strip_prefix(self.relay.config.data_dir.join("downloads")).unwrap_or(&path);
        let is_hidden = below_data.iter().any(|part| part.to_string_lossy().starts_with('.'));
        let is_text = path.extension().is_none_or(|ending| {
            ["txt", "text", "md", "html", "htm", "xml", "json", "csv", "log"]
                .iter()
                .any(|e| ending.eq_ignore_ascii_case(e))
        });
        if is_hidden || !is_text || path.is_dir() {
            let hint =
                "Name a file that ends in .txt, .md or .html, with no part of its path starting with a dot.";
            return Err(Error::new(
                Kind::FileRefused,
                format!("`{field}` cannot be {}", path.display()),
                hint,
            ));
        }
        Ok(path)
    }

    fn save(&self, path: &Path, text: &str) -> Result<String> {
        let saved = save(path, text).map_err(|cause| download::disk_error(path, &cause))?;
        Ok(saved.display().to_string())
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

fn save(wanted: &Path, text: &str) -> std::io::Result<PathBuf> {
    let folder = wanted.parent().unwrap_or(wanted);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    let stem = wanted.file_stem().unwrap_or_default().display();
    let ending = wanted.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
    let (mut path, mut number) = (wanted.to_owned(), 1);
    loop {
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
            Err(failure) => return Err(failure.error),
        }
        number += 1;
        path = folder.join(format!("{stem}_{number}{ending}"));
    }
}
