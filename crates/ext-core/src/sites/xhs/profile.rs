//! `xhs_user_notes`

use dom_query::Selection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::cards::{self, Card};
use super::{HOST, OWN_PROFILE_LINK, PROFILE, PROFILE_NOTES, PROFILE_QUERY, SITE, VIEWER, host_of, is_id};
use crate::Result;
use crate::driver::{Browser, Millis};
use crate::sites::address::{Post, parameter, segments};
use crate::sites::convert::{Json, Markup, date, url, url_with};
use crate::sites::listing::{Gaps, Keyed, Listing, Numbered, numbered};
use crate::sites::{Obstacle, Parsed, Seen, Site, SiteTool, Visit, number};
use crate::wire::tool::{Effect, Record, Tool};

const PAGE_SIZE: usize = 30;

/// Lists the notes of a Xiaohongshu account, 30 a page.
#[derive(Deserialize, JsonSchema)]
pub struct UserNotes {
    /// An id or a profile link. Default: the logged-in account.
    #[schemars(length(min = 1, max = 2083))]
    user_id: Option<String>,
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1, max = 10))]
    max_pages: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Notes {
    user_id: String,
    nickname: String,
    red_id: String,
    complete: bool,
    pages_fetched: usize,
    has_more: bool,
    cursor: String,
    items: Vec<Numbered<Posted>>,
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Posted {
    #[serde(flatten)]
    card: Card,
    published_at: String,
    published_at_ms: Option<Millis>,
    is_sticky: bool,
}

impl Keyed for Posted {
    fn key(&self) -> &str {
        &self.card.note_id
    }
}

pub struct Profile {
    pub id: String,
    token: Option<String>,
    host: &'static str,
}

impl Post for Profile {
    const SITE: &'static Site = &SITE;
    const EXAMPLE: &'static str = "https://www.xiaohongshu.com/user/profile/<id>, or the id of 24 hex digits";

    fn from_url(url: &Url) -> Option<Self> {
        let ["user", "profile", id] = segments(url)[..] else { return None };
        Some(Self { token: parameter(url, "xsec_token"), host: host_of(url), ..Self::from_id(id)? })
    }

    fn from_id(id: &str) -> Option<Self> {
        is_id(id).then(|| Self { id: id.to_lowercase(), token: None, host: HOST })
    }

    fn url(&self) -> Url {
        let base = format!("https://{}/user/profile/{}", self.host, self.id);
        match &self.token {
            Some(token) => url_with(&base, &[("xsec_token", token), ("xsec_source", "pc_note")]),
            None => url(&base),
        }
    }
}

impl Tool for UserNotes {
    const NAME: &'static str = "xhs_user_notes";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Notes>;
}

impl SiteTool for UserNotes {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let (mut visit, profile) = match &self.user_id {
            Some(input) => Visit::to_post::<Profile>(browser, input).await?,
            None => open_own_profile(browser).await?,
        };
        let enough = |listing: &Listing<Posted>| pages_of(listing) >= self.max_pages;
        let mut listing = visit.gather("list of notes", notes, enough).await?;
        let seen = visit.look().await?;

        let pages_fetched = pages_of(&listing).min(self.max_pages);
        let is_cut = listing.page_ends.len() > self.max_pages;
        if is_cut {
            listing.items.truncate(listing.page_ends[self.max_pages - 1]);
        }
        let has_more = listing.has_more || is_cut;
        let owner = seen.state(PROFILE);
        let nickname = owner.text("nickname").or_else(|| seen.dom().text_of(".user-name"));
        let last_response = seen.responses_to("/user_posted").take(pages_fetched - 1).last();
        let cursor = last_response.map_or(seen.state(PROFILE_QUERY), |last| last.json().at("data"));
        Ok(Record(Notes {
            user_id: profile.id,
            nickname: listing.gaps.or_empty("nickname", nickname),
            red_id: listing.gaps.or_empty("red_id", owner.text("red_id")),
            complete: !has_more,
            pages_fetched,
            has_more,
            cursor: cursor.text("cursor").unwrap_or_default(),
            warnings: listing.warnings(),
            items: numbered(listing.items, 0),
        }))
    }
}

async fn open_own_profile<B: Browser>(browser: &B) -> Result<(Visit<'_, B>, Profile)> {
    let mut visit = Visit::begin(browser, &SITE).await?;
    visit.open(&url(SITE.home)).await?;
    let profile = visit.until("id of the logged-in account", |seen| Ok(Parsed::best(viewer(seen)))).await?;
    visit.beat().await;
    visit.open(&profile.url()).await?;
    Ok((visit, profile))
}

/// The profile of the logged-in account.
pub fn viewer(seen: &Seen) -> Option<Profile> {
    let linked = || Profile::at(&seen.url.join(&seen.dom().value_of(OWN_PROFILE_LINK, "href")?).ok()?);
    seen.state(VIEWER).text("user_id").and_then(|id| Profile::from_id(&id)).or_else(linked)
}

/// The notes in a profile's state. The site blanks their ids for visitors whom it does not take as logged in.
pub fn stated(seen: &Seen) -> Result<&[Value]> {
    match seen.state(PROFILE_NOTES).list("") {
        notes @ [_, ..] if notes.iter().all(|entry| entry["id"] == "") => {
            Err(SITE.error(&Obstacle::LoggedOut))
        }
        notes => Ok(notes),
    }
}

/// A rendered list does not show where the site's pages end, so its length tells.
fn pages_of(listing: &Listing<Posted>) -> usize {
    listing.page_ends.len().max(listing.items.len() / PAGE_SIZE)
}

fn notes(seen: &Seen) -> Result<Parsed<Listing<Posted>>> {
    let stated = stated(seen)?;
    let pages: Vec<_> =
        seen.responses_to("/user_posted").map(|response| response.json().at("data")).collect();
    // The live state also grows by each response, whose notes belong to a later page.
    let later: Vec<_> = pages.iter().flat_map(|data| data.texts("notes", "note_id")).collect();
    let first = stated.iter().take_while(|entry| entry.text("id").is_none_or(|id| !later.contains(&id)));

    let mut listing = Listing::new();
    listing.add_page(first, seen.state(PROFILE_QUERY).flag("has_more"), Posted::from_json);
    let mut last_cursor = None;
    for data in pages {
        let cursor = data.text("cursor");
        let is_repeated = cursor.is_some() && cursor == last_cursor;
        let has_more = data.flag("has_more").map(|has_more| has_more && !is_repeated);
        listing.add_page(data.list("notes"), has_more, Posted::from_json);
        last_cursor = cursor;
    }
    let rendered = || Listing::of(seen.dom().select(cards::RENDERED).iter(), None, Posted::from_html);
    Ok(Parsed::of(listing.understood(), rendered))
}

impl Posted {
    fn from_json(entry: &Value, gaps: &mut Gaps) -> Option<Self> {
        let note = cards::inner(entry);
        let is_sticky = note.flag("interact_info.sticky").unwrap_or(false);
        Some(Self::new(Card::from_json(entry, "pc_user", gaps)?, note.integer("time"), is_sticky))
    }

    fn from_html(card: Selection, gaps: &mut Gaps) -> Option<Self> {
        Some(Self::new(Card::from_html(&card, gaps)?, None, card.has(".top-wrapper")))
    }

    fn new(card: Card, time: Option<Millis>, is_sticky: bool) -> Self {
        let time = time.or_else(|| card.made_at());
        Self {
            card,
            published_at: time.map(date::china_day).unwrap_or_default(),
            published_at_ms: time,
            is_sticky,
        }
    }
}
