//! Where search results come from: a search engine in the user's Chrome, Exa or You.com.

use serde_json::{Value, json};
use url::Url;

use crate::tools::compose::{Key, Post, Services};
use crate::{Error, Kind, Result};

const API_MS: u32 = 60_000;

pub struct Hit {
    pub title: String,
    pub url: Url,
    pub summary: String,
}

pub async fn search(services: &impl Services, query: &str, count: usize) -> Result<Vec<Hit>> {
    let backend = services.variable("BROWSER_BACKEND").unwrap_or_else(|| "chrome".into());
    let mut hits = match backend.to_lowercase().as_str() {
        "chrome" => any_engine(services, query, count).await?,
        name @ ("google" | "bing" | "sogou") => engine(services, name, query, count).await?,
        "exa" => {
            let body = json!({"query": query, "numResults": count, "contents": {"summary": true}});
            hits(&api(services, "Exa", "EXA_API_KEY", "https://api.exa.ai/search", body).await?["results"])
        }
        "youcom" => {
            let body = json!({"query": query, "count": count});
            let answer =
                api(services, "You.com", "YDC_API_KEY", "https://ydc-index.io/v1/search", body).await?;
            ["web", "news"].into_iter().flat_map(|section| hits(&answer["results"][section])).collect()
        }
        _ => {
            let hint = "Set BROWSER_BACKEND to chrome, google, bing, sogou, exa or youcom.";
            return Err(Error::new(Kind::Configuration, format!("Invalid tool backend: {backend}"), hint));
        }
    };
    hits.truncate(count);
    Ok(hits)
}

/// Google, or Bing where Google is out of reach. If both fail, Google's cause is the one to mend.
async fn any_engine(services: &impl Services, query: &str, count: usize) -> Result<Vec<Hit>> {
    match engine(services, "google", query, count).await {
        Err(error) if !matches!(error.kind, Kind::NotConnected | Kind::Disconnected | Kind::Paused) => {
            engine(services, "bing", query, count).await.map_err(|_| error)
        }
        outcome => outcome,
    }
}

async fn engine(services: &impl Services, name: &str, query: &str, count: usize) -> Result<Vec<Hit>> {
    let found: Value =
        services.record(&format!("{name}_search"), json!({"keyword": query, "limit": count})).await?;
    Ok(hits(&found["items"]))
}

async fn api(
    services: &impl Services,
    name: &str,
    key_variable: &str,
    url: &str,
    body: Value,
) -> Result<Value> {
    let key = services.variable(key_variable).ok_or_else(|| {
        let hint = format!("Set {key_variable}, or unset BROWSER_BACKEND to search in Chrome with no key.");
        Error::new(Kind::Configuration, format!("{name} API key not provided"), hint)
    })?;
    let url = Url::parse(url).map_err(Error::internal)?;
    services
        .ask(name, key_variable, Post { url, key: Some(Key::Header(key)), body, time_limit_ms: API_MS })
        .await
}

/// Every backend gives a list of objects, of which only the address is sure to be there.
fn hits(list: &Value) -> Vec<Hit> {
    let text = |value: &Value| match value {
        Value::Array(parts) => parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        _ => value.as_str().unwrap_or_default().into(),
    };
    let hit = |item: &Value| {
        let mut summaries =
            ["summary", "snippet", "snippets", "description"].into_iter().map(|name| text(&item[name]));
        let summary = summaries.find(|summary| !summary.is_empty()).unwrap_or_default();
        Some(Hit { title: text(&item["title"]), url: item["url"].as_str()?.parse().ok()?, summary })
    };
    list.as_array().into_iter().flatten().filter_map(hit).collect()
}
