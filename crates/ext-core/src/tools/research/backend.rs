//! Where search results come from: a search engine in the user's Chrome, Exa or You.com.

use serde_json::{Value, json};
use url::Url;

use crate::driver::Call;
use crate::driver::clock::Deadline;
use crate::sites::web;
use crate::tools::service::{self, Answer};
use crate::wire::protocol::Question;
use crate::wire::service::Service;
use crate::{Error, Kind, Result};

/// Both leave time for a reply before a client gives up.
const API_MS: u32 = 50_000;
const LAST_ENGINE_STARTS_MS: u32 = 40_000;

pub struct Hit {
    pub title: String,
    pub url: Url,
    pub summary: String,
}

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub warnings: Vec<String>,
}

pub async fn search(call: &Call, query: &str, count: usize) -> Result<Found> {
    let mut hits = match call.ask::<String>(Question::SearchBackend).await?.as_str() {
        "exa" => {
            let body = json!({"query": query, "numResults": count, "contents": {"summary": true}});
            hits(&api(call, Service::Exa, body).await?)
        }
        "youcom" => {
            let results = api(call, Service::YouCom, json!({"query": query, "count": count})).await?;
            ["web", "news"].into_iter().flat_map(|section| hits(&results[section])).collect()
        }
        "chrome" => return any_engine(call, query, count).await.map(Found::from),
        engine => return web::search(call, engine, query, count).await.map(Found::from),
    };
    hits.truncate(count);
    Ok(Found { hits, ..Found::default() })
}

/// The first engine that answers this query. If all fail, Google's cause is the one to mend.
async fn any_engine(call: &Call, query: &str, count: usize) -> Result<web::Results> {
    let deadline = Deadline::after(LAST_ENGINE_STARTS_MS);
    let mut best = web::search(call, "google", query, count).await;
    for engine in ["bing", "sogou"] {
        // Sogou indexes little but Chinese, so it stands in only for an answer to another query.
        let is_due = best.as_ref().map_or(engine == "bing", |results| results.off_topic);
        if is_due && !deadline.passed() {
            let next = web::search(call, engine, query, count).await;
            if next.as_ref().is_ok_and(|results| best.is_err() || !results.off_topic) {
                best = next;
            }
        }
    }
    best
}

impl From<web::Results> for Found {
    fn from(results: web::Results) -> Self {
        let hit = |web::Hit { title, url, snippet, .. }| Hit { title, url, summary: snippet };
        Self {
            hits: results.items.into_iter().map(|row| hit(row.item)).collect(),
            warnings: results.warnings,
        }
    }
}

/// The `results` of an API's answer.
async fn api(call: &Call, service: Service, body: Value) -> Result<Value> {
    let failure = |kind, what| Error::new(kind, format!("{} {what}", service.name()), "Call again later.");
    match service::ask(call, service, Some(body), Deadline::after(API_MS)).await? {
        // You.com may leave out any field, but a search that ran has at least its metadata.
        Answer::Json(answer) if answer["results"].is_null() && answer["metadata"].is_null() => {
            Err(failure(Kind::Unreadable, "answered with no list of results"))
        }
        Answer::Json(mut answer) => Ok(answer["results"].take()),
        Answer::Rejected(error) => Err(error),
        Answer::Late => Err(failure(Kind::Timeout, "did not answer in time")),
    }
}

/// Each API gives a list of objects, of which only the address is sure to be there.
fn hits(list: &Value) -> Vec<Hit> {
    let text = |value: &Value| match value {
        Value::Array(parts) => parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        _ => value.as_str().unwrap_or_default().into(),
    };
    let hit = |item: &Value| {
        let mut summaries = ["summary", "snippets", "description"].into_iter().map(|name| text(&item[name]));
        let summary = summaries.find(|summary| !summary.is_empty()).unwrap_or_default();
        Some(Hit { title: text(&item["title"]), url: item["url"].as_str()?.parse().ok()?, summary })
    };
    list.as_array().into_iter().flatten().filter_map(hit).collect()
}
