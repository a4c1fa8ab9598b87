//! Posts to the services that the user has configured. Their keys are added here, and never reach Chrome.

use std::sync::Mutex;
use std::time::Duration;

use ext_core::base::policy::host_of;
use ext_core::wire::service::{Post, Posted, Service};
use ext_core::{Error, Kind, Result};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde_json::Value;
use tokio::task::JoinSet;
use url::Url;

use crate::config::Services;
use crate::files::download::{install_tls, root_cause};
use crate::lock;

const MAX_ANSWER_BYTES: usize = 16 << 20;
/// A local model on a CPU is slow.
const TIME_LIMIT: Duration = Duration::from_secs(180);
/// A shorter key is a placeholder for a local server, and may well be a word of the answer.
const SHORTEST_REAL_KEY: usize = 12;

/// Holds a request that the model had not answered when its call had to reply.
#[derive(Default)]
pub struct Posts(Mutex<JoinSet<Result<Posted>>>);

impl Posts {
    /// Dropping the future ends the request.
    pub async fn send(
        &self,
        Post { service, body, patience_ms }: Post,
        settings: &Services,
    ) -> Result<Option<Posted>> {
        let is_model = service == Service::Model;
        let mut request = if is_model { std::mem::take(&mut *lock(&self.0)) } else { JoinSet::new() };
        if let Some(mut body) = body {
            let (url, key) = address(service, settings)?;
            if is_model {
                body["model"] = settings.model.as_deref().unwrap_or("default").into();
            }
            request = JoinSet::new();
            request.spawn(post(service, url, key, body));
        }
        match tokio::time::timeout(Duration::from_millis(patience_ms.into()), request.join_next()).await {
            Ok(Some(answer)) => answer.map_err(Error::internal)?.map(Some),
            Ok(None) => Err(Error::new(Kind::UnknownSession, "no request is under way", "Call again.")),
            Err(_) => {
                if is_model {
                    *lock(&self.0) = request;
                }
                Ok(None)
            }
        }
    }
}

fn address(service: Service, settings: &Services) -> Result<(Url, Option<String>)> {
    let (url, key) = match service {
        Service::Exa => ("https://api.exa.ai/search", &settings.exa_key),
        Service::YouCom => ("https://ydc-index.io/v1/search", &settings.youcom_key),
        Service::Model => {
            return Ok((chat_endpoint(settings.model_url.as_ref())?, settings.model_key.clone()));
        }
    };
    let key = key.clone().ok_or_else(|| {
        let variable = service.key_variable();
        let hint = format!("Set {variable}, or unset BROWSER_BACKEND to search in Chrome with no key.");
        Error::new(Kind::Configuration, format!("{} API key not provided", service.name()), hint)
    })?;
    Ok((Url::parse(url).map_err(Error::internal)?, Some(key)))
}

/// People give the base or the whole endpoint, and Azure wants a query on it.
pub fn chat_endpoint(given: Option<&Url>) -> Result<Url> {
    const PATH: &str = "/chat/completions";
    let mut url = given.cloned().ok_or_else(|| {
        let hint = "Ask the user to set it to an OpenAI-compatible address, such as http://127.0.0.1:8080/v1, \
                    and BROWSER_MCP_MODEL to a vision model there.";
        Error::new(Kind::Configuration, "BROWSER_MCP_MODEL_URL is not set", hint)
    })?;
    url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/').trim_end_matches(PATH)));
    Ok(url)
}

async fn post(service: Service, url: Url, key: Option<String>, body: Value) -> Result<Posted> {
    let host = host_of(&url).to_owned();
    let mut answer = exchange(service, url, key.as_deref(), &body).await.map_err(|cause| {
        let kind = if cause.is_timeout() { Kind::Timeout } else { Kind::Network };
        let message = format!("{host} gave no answer: {}", root_cause(&cause));
        Error::new(kind, message, "Check that the service runs, and the proxy variables.")
    })?;
    // Some services quote the key that they refuse.
    if let Some(key) = key.filter(|key| answer.status != 200 || key.len() >= SHORTEST_REAL_KEY) {
        answer.body = answer.body.replace(&key, "[masked]");
    }
    Ok(answer)
}

async fn exchange(service: Service, url: Url, key: Option<&str>, body: &Value) -> reqwest::Result<Posted> {
    install_tls();
    // A redirect would carry the key to another host.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let is_local = matches!(host_of(&url), "localhost" | "127.0.0.1" | "[::1]");
    let request = (if is_local { client.no_proxy() } else { client }).build()?.post(url);
    let request = match key {
        Some(key) if service == Service::Model => request.bearer_auth(key),
        Some(key) => request.header("x-api-key", key),
        None => request,
    };
    let request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
    let mut response = request.timeout(TIME_LIMIT).send().await?;
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| Some(value.to_str().ok()?.into()));
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await?.filter(|_| body.len() < MAX_ANSWER_BYTES) {
        body.extend(chunk);
    }
    Ok(Posted {
        status: response.status().as_u16(),
        retry_after,
        body: String::from_utf8_lossy(&body).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_is_completed_once_and_the_query_stays_last() {
        for (given, endpoint) in [
            ("http://a.test", "http://a.test/chat/completions"),
            ("http://a.test/v1/", "http://a.test/v1/chat/completions"),
            ("http://a.test/v1/chat/completions/", "http://a.test/v1/chat/completions"),
            (
                "https://a.test/gpt?api-version=2024-10-21",
                "https://a.test/gpt/chat/completions?api-version=2024-10-21",
            ),
            ("https://a.test/chat/completions?v=1", "https://a.test/chat/completions?v=1"),
        ] {
            assert_eq!(chat_endpoint(Some(&given.parse().unwrap())).unwrap().as_str(), endpoint);
        }
    }
}
