//! `zhihu_invitations`
//!
//! No known click makes the page list invitations, so they are asked for with a plain GET. It is
//! sent from the home page, because opening the notifications page may mark them as read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ContentLink, SITE, refusal};
use crate::driver::{Browser, Millis, Request};
use crate::sites::address::{Post, parameter};
use crate::sites::convert::{Json, date, strip_tags, url, url_with, web_url};
use crate::sites::listing::{Keyed, Listing};
use crate::sites::{Obstacle, Parsed, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};
use crate::{Error, Result};

const VERBS: [&str; 3] = ["邀请你回答问题", "的提问等你来答", "邀请你回答"];
/// Just after a page has loaded, Zhihu may refuse a request that it takes a moment later.
const WAITS_BEFORE_RETRY: [Millis; 3] = [400, 800, 1_600];

/// Lists one day's invitations for the user to answer Zhihu questions.
#[derive(Deserialize, JsonSchema)]
pub struct Invitations {
    /// YYYY-MM-DD. Default: today in China.
    day: Option<String>,
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1, max = 10))]
    max_pages: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Day {
    day: String,
    complete: bool,
    pages_fetched: usize,
    items: Vec<Invitation>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Invitation {
    invited_at: String,
    verb: String,
    inviters: Vec<String>,
    source: &'static str,
    question: String,
    url: String,
    merge_count: u64,
}

/// An entry of the list, which need not be an invitation.
struct Notification {
    key: String,
    time: Millis,
    invitation: Option<Invitation>,
}

impl Keyed for Notification {
    fn key(&self) -> &str {
        &self.key
    }
}

impl Tool for Invitations {
    const NAME: &'static str = "zhihu_invitations";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Day>;
}

impl SiteTool for Invitations {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let day = self.day.unwrap_or_else(|| date::china_day(browser.now()));
        let start = date::china_midnight(&day).ok_or_else(|| {
            Error::invalid(format!("`day` must be a date, not {day:?}"), "Write it as YYYY-MM-DD.")
        })?;
        let mut visit = Visit::begin(browser, &SITE).await?;
        visit.open(&url(SITE.home)).await?;
        visit.until("login", |_| Ok(Parsed::Done(()))).await?;

        let mut all = Listing::<Notification>::new();
        let (mut offset, mut pages_fetched, mut complete) = (None, 0, false);
        while !complete && pages_fetched < self.max_pages && (pages_fetched == 0 || offset.is_some()) {
            match fetch(&visit, offset.take()).await {
                Ok((listing, next)) => (_, offset) = (all.absorb(listing), next),
                Err(error) => {
                    all.stopped = Some(error);
                    break;
                }
            }
            pages_fetched += 1;
            complete = !all.has_more || all.items.last().is_some_and(|oldest| oldest.time < start);
        }
        all.reaches(0)?;
        let warnings = all.warnings();
        all.items.retain(|entry| (start..start + date::DAY).contains(&entry.time));
        let items = all.items.into_iter().filter_map(|entry| entry.invitation).collect();
        Ok(Record(Day { day: date::china_day(start), complete, pages_fetched, items, warnings }))
    }
}

/// One page of notifications, and the offset of the next.
async fn fetch(
    visit: &Visit<'_, impl Browser>,
    offset: Option<String>,
) -> Result<(Listing<Notification>, Option<String>)> {
    let mut query = vec![("entry_name", "invite"), ("limit", "20")];
    query.extend(offset.as_deref().map(|offset| ("offset", offset)));
    let address = url_with("https://www.zhihu.com/api/v4/notifications/v2/recent", &query);
    visit.beat().await;
    let mut waits = WAITS_BEFORE_RETRY.into_iter();
    let response = loop {
        let response = visit.fetch(&Request::get(address.clone())).await?;
        match (refusal(response.json()).or(Obstacle::of_status(response.status)), waits.next()) {
            (None, _) => break response,
            (Some(Obstacle::Refused(_)), Some(wait)) => visit.browser.sleep(wait).await,
            (Some(obstacle), _) => return Err(visit.stop(obstacle).await),
        }
    };
    let body = response.json();
    let has_more = body.flag("paging.is_end").map(|is_end| !is_end);
    let listing =
        body["data"].as_array().and_then(|all| Listing::of(all, has_more, |entry, _| notification(entry)));
    let Some(listing) = listing else {
        return Err(visit
            .changed(format!("found no notifications in a response with HTTP {}", response.status))
            .await);
    };
    // The link to the next page can name another scheme or host, so only its offset is taken.
    let next = body.text("paging.next").and_then(|next| parameter(&web_url(&address, &next)?, "offset"));
    Ok((listing, next))
}

fn notification(entry: &Value) -> Option<Notification> {
    let (time, content) = (entry.seconds("create_time")?, entry.at("content"));
    let verb = content.text("verb")?.trim().to_owned();
    let link = content.text("target.link").and_then(|link| web_url(&url(SITE.home), &link));
    let link = link.map(|link| ContentLink::at(&link).map_or(link, |question| question.url()));
    let key = entry.text("id").unwrap_or_else(|| format!("{time} {link:?}"));
    if !VERBS.contains(&verb.as_str()) {
        return Some(Notification { key, time, invitation: None });
    }
    let mut inviters = content.texts("actors", "name");
    inviters.extend(content.text("actors.name"));
    let invitation = Invitation {
        invited_at: date::china_minute(time),
        verb,
        source: if inviters.is_empty() { "system" } else { "member" },
        inviters,
        question: content.text("target.text").map(strip_tags).unwrap_or_default(),
        url: link?.into(),
        merge_count: entry.count("merge_count").unwrap_or(1).max(1),
    };
    Some(Notification { key, time, invitation: Some(invitation) })
}
