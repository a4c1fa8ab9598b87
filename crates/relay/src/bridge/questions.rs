//! Does for the worker what cannot be done from inside Chrome.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ext_core::Result;
use ext_core::wire::protocol::Question;
use ext_core::wire::tool::Shelf;
use serde_json::{Value, json};

use super::post::Posts;
use crate::config::Config;
use crate::files::{self, Gate, blocking, uploads};
use crate::lock;
use crate::store::{Journal, Store};

const RESOLVE_TIME: Duration = Duration::from_secs(5);

/// One for each relay, whatever becomes of its links.
pub struct Questions {
    config: Config,
    store: Arc<Store>,
    journal: Mutex<Journal>,
    posts: Posts,
}

impl Questions {
    pub fn new(config: Config, store: Arc<Store>) -> Self {
        Self { config, store, journal: Mutex::default(), posts: Posts::default() }
    }

    pub async fn answer(self: Arc<Self>, question: Question) -> Result<Value> {
        let services = &self.config.services;
        match question {
            Question::Resolve(host) => Ok(json!(resolve(&host).await.unwrap_or_default())),
            Question::File(path) => {
                blocking(move || Ok(json!(uploads::describe(&path, &self.config)?))).await
            }
            Question::FilePart { path, offset, bytes } => {
                blocking(move || Ok(uploads::read_part(&path, offset, bytes, &self.config)?.into())).await
            }
            Question::Save(file) => {
                blocking(move || Ok(json!(files::save(&Gate::new(&self.config), file)?))).await
            }
            Question::Measure(path) => blocking(move || Ok(json!(files::measure(path)?))).await,
            Question::Shelve { about, text } => Ok(self.store.add(Shelf::Browser, about, text).into()),
            Question::Keep { names, text } => Ok(lock(&self.journal).keep(&self.store, names, text).into()),
            Question::Recall(entry) => Ok(json!(lock(&self.journal).recall(&self.store, &entry))),
            Question::SearchBackend => Ok(json!(services.backend)),
            Question::NeedModel => {
                super::post::chat_endpoint(services.model_url.as_ref()).map(|_| Value::Null)
            }
            Question::Post(post) => Ok(json!(self.posts.send(post, services).await?)),
        }
    }
}

async fn resolve(host: &str) -> Option<Vec<IpAddr>> {
    let found = tokio::time::timeout(RESOLVE_TIME, tokio::net::lookup_host((host, 0))).await.ok()?.ok()?;
    Some(found.map(|address| address.ip()).collect())
}
