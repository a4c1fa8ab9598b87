//! Web search. Each engine says how its pages look, and one flow serves them all.

mod relevance;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::convert::{Json, Markup, embedded, keyword, web_url};
use super::listing::{Keyed, Listing, Numbered, numbered};
use super::{Obstacle, Parsed, SearchBox, Seen, Site, SiteTool, Visit, number, pace};
use crate::base::text::shorten;
use crate::driver::{Browser, Millis};
use crate::driver::{Call, Handler, Request};
use crate::sites::Response;
use crate::wire::tool::{Effect, Record, Reply, Tool};
use crate::{Error, Result};

const LONGEST_SNIPPET: usize = 500;
/// A burst of requests for wrapped links can mark the user as a bot.
const BETWEEN_LINKS: Millis = 120;
/// A wrapped link can lead to another one.
const WRAPPINGS: usize = 3;

pub trait Engine {
    const TOOL: &'static str;
    const DESCRIPTION: &'static str;
    const SITE: &'static Site;
    const FORM: SearchBox;
    /// The link to the next page of results.
    const NEXT: &'static str;

    fn results_url(keyword: &str) -> Url;

    /// The organic results on the page, without advertisements.
    fn hits(seen: &Seen) -> Vec<Hit>;

    fn says_no_results(seen: &Seen) -> bool;

    /// Whether only a request tells where this link of the engine leads.
    fn is_wrapped(_url: &Url) -> bool {
        false
    }

    /// Whether this address of the engine is one of its own searches or advertisements.
    fn is_navigation(url: &Url) -> bool;
}

#[derive(Deserialize, JsonSchema)]
#[schemars(bound = "E: Engine", rename = "Search", description = E::DESCRIPTION)]
pub struct Search<E> {
    #[schemars(length(min = 1, max = 500))]
    keyword: String,
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
    #[serde(skip)]
    engine: PhantomData<E>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Results {
    #[schemars(extend("enum" = super::ids(|site| site.is_engine)))]
    pub engine: String,
    keyword: String,
    pub items: Vec<Numbered<Hit>>,
    /// Whether the engine seems to have answered another query.
    pub off_topic: bool,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    pub title: String,
    #[schemars(with = "String")]
    pub url: Url,
    pub display_url: String,
    pub snippet: String,
}

impl Hit {
    /// `cite` is the address as the page shows it, which names the host of a wrapped link.
    pub fn new(title: String, url: Url, cite: Option<String>, snippet: Option<String>) -> Self {
        let cite = cite.unwrap_or_default();
        let host = cite.split([' ', '/']).find(|word| word.contains('.')).unwrap_or_default();
        let snippet = shorten(&snippet.unwrap_or_default(), LONGEST_SNIPPET);
        Self { title, url, display_url: host.trim_start_matches("www.").into(), snippet }
    }

    fn leading_to(self, mut url: Url) -> Self {
        if let Some((own, _highlight)) =
            url.clone().fragment().and_then(|fragment| fragment.split_once(":~:"))
        {
            url.set_fragment(Some(own).filter(|own| !own.is_empty()));
        }
        Self {
            display_url: url.host_str().unwrap_or_default().trim_start_matches("www.").into(),
            url,
            ..self
        }
    }
}

impl Keyed for Hit {
    fn key(&self) -> &str {
        self.url.as_str()
    }
}

impl<E: Engine> Tool for Search<E> {
    const NAME: &'static str = E::TOOL;
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Results>;
}

impl<E: Engine> SiteTool for Search<E> {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let keyword = keyword(&self.keyword)?;
        let mut visit = Visit::begin(browser, E::SITE).await?;
        visit.search(&E::FORM, &keyword, &E::results_url(&keyword)).await?;
        let mut listing = Listing::new();
        let mut off_topic = false;
        listing.stopped = self.turn_pages(&mut visit, &mut listing, &mut off_topic).await.err();
        listing.reaches(0)?;

        let mut warnings = listing.warnings();
        let name = E::SITE.name;
        if off_topic {
            warnings.push(format!(
                "{name} seems to have answered another query: its results lack the query's words, or have only \
                 the first. Search again, or use another engine."
            ));
        }
        let wrapped = listing.items.iter().filter(|hit| is_wrapped::<E>(&hit.url)).count();
        if wrapped > 0 {
            warnings.push(format!(
                "{name} did not tell the targets of {wrapped} links. They open in browser_read."
            ));
        }
        let items = numbered(listing.items, 0);
        Ok(Record(Results { engine: E::SITE.id.into(), keyword, items, off_topic, warnings }))
    }
}

/// Searches with the engine of that id, for a tool that builds on it.
pub async fn search(call: &Call, engine: &str, keyword: &str, limit: usize) -> Result<Results> {
    let (tools, arguments) = (super::named(engine)?.tools, json!({"keyword": keyword, "limit": limit}));
    match Handler::run(tools, &format!("{engine}_search"), arguments, call).await? {
        Reply::Record(results) => Ok(serde_json::from_value(results)?),
        _ => Err(Error::internal("a search gave no record")),
    }
}

impl<E: Engine> Search<E> {
    async fn turn_pages(
        &self,
        visit: &mut Visit<'_, impl Browser>,
        listing: &mut Listing<Hit>,
        off_topic: &mut bool,
    ) -> Result<()> {
        loop {
            let (hits, next) =
                visit.until("search results", |seen| Ok(Parsed::best(results::<E>(seen)))).await?;
            let before = listing.items.len();
            *off_topic |= before == 0 && relevance::is_off_topic(&self.keyword, &hits);
            let mut refusal = None;
            for hit in hits {
                let target = match refusal {
                    Some(_) => Ok(None),
                    None => unwrap::<E>(visit, hit.url.clone()).await,
                };
                match target.map_err(|obstacle| refusal = Some(obstacle)).ok().flatten() {
                    Some(url) if is_navigation::<E>(&url) => {}
                    Some(url) => listing.extend([hit.leading_to(url)]),
                    None => listing.extend([hit]),
                }
                if listing.items.len() == self.limit {
                    break;
                }
            }
            if let Some(obstacle) = refusal {
                return Err(visit.stop(obstacle).await);
            }
            let wants_more = (before + 1..self.limit).contains(&listing.items.len());
            let Some(next) = next.filter(|_| wants_more) else { return Ok(()) };
            visit.need_time()?;
            visit.beat().await;
            visit.open(&next).await?;
        }
    }
}

/// The results of one page, and the address of the next.
fn results<E: Engine>(seen: &Seen) -> Option<(Vec<Hit>, Option<Url>)> {
    let next = seen.dom().value_of(E::NEXT, "href").and_then(|href| web_url(&seen.url, &href));
    let mut hits = E::hits(seen);
    hits.retain(|hit| !is_navigation::<E>(&hit.url));
    (!hits.is_empty() || E::says_no_results(seen)).then(|| (hits, next.filter(|next| E::SITE.has(next))))
}

fn is_navigation<E: Engine>(url: &Url) -> bool {
    E::SITE.has(url) && E::is_navigation(url)
}

fn is_wrapped<E: Engine>(url: &Url) -> bool {
    E::SITE.has(url) && E::is_wrapped(url)
}

/// Where a link leads, if the engine tells. The target itself is never loaded.
async fn unwrap<E: Engine>(visit: &Visit<'_, impl Browser>, mut url: Url) -> Result<Option<Url>, Obstacle> {
    for _ in 0..WRAPPINGS {
        if !is_wrapped::<E>(&url) || !visit.has_time() {
            break;
        }
        visit.browser.sleep(pace::scaled(visit.browser, BETWEEN_LINKS)).await;
        let Ok(response) = visit.fetch(&Request::get(url.clone())).await else { break };
        let target = named_target(&response).and_then(|target| stated_url(&url, &target));
        let is_check = |url: &Url| {
            E::SITE.has(url) && ["/sorry/", "/antispider"].iter().any(|p| url.path().starts_with(p))
        };
        if response.status == 429 || target.as_ref().is_some_and(is_check) {
            return Err(Obstacle::RateLimited("it refused to resolve its links".into()));
        }
        let Some(target) = target else { break };
        url = target;
    }
    Ok(Some(url).filter(|url| !is_wrapped::<E>(url)))
}

/// An address that an engine states: a whole one, or a path of its own. Anything else is a token.
pub fn stated_url(page: &Url, target: &str) -> Option<Url> {
    web_url(page, target).filter(|_| target.starts_with('/') || Url::parse(target).is_ok())
}

/// The target of a redirect, or of a tiny page that forwards by script, by refresh or by its link.
fn named_target(response: &Response) -> Option<String> {
    const LONGEST_FORWARDING_PAGE: usize = 20_000;
    if response.location.is_some() || response.status != 200 || response.body.len() > LONGEST_FORWARDING_PAGE
    {
        return response.location.clone().map(String::from);
    }
    let html = dom_query::Document::from(response.body.as_str());
    let root = html.select("html");
    let scripted = || embedded::literal(response.body.split_once("location.replace(")?.1)?.text("");
    let refreshed = || {
        let content = root.value_of("meta[http-equiv=refresh i]", "content")?;
        Some(content.split_once('=')?.1.trim_matches(['\'', '"']).to_owned())
    };
    // A notice has links of the engine's own beside the target's, or in place of it.
    let mut links = root.select("a").iter().filter_map(|link| link.value("href"));
    let leaves = |link: &String| {
        Url::parse(link).is_ok_and(|url| url.host() != response.url.host())
            || link.contains(&format!("{}?", response.url.path()))
    };
    let linked = || links.find(leaves).filter(|first| links.filter(leaves).all(|other| other == *first));
    scripted().or_else(refreshed).or_else(linked)
}
