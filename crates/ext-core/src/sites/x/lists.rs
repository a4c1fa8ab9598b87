//! An author's posts and the user's bookmarks, which grow as the page is scrolled.

use url::Url;

use super::tweet::Tweet;
use super::{BOOKMARKS, BY_AUTHOR, refusal, timeline};
use crate::sites::Response;
use crate::sites::address::{is_word, segments};
use crate::sites::comments::collector::{Item, Link, TOP};
use crate::sites::comments::source::{At, Controls, ListSource, Reading, Source, page};
use crate::sites::convert::{Json, url};
use crate::sites::listing::Gaps;

const SCROLLED: Source = Source { controls: Some(Controls::SCROLL), ..Source::PLAIN };

pub const SOURCES: &[ListSource] = &[
    ListSource {
        at: At::Link(author),
        source: Source { read: |response, _| read(response, BY_AUTHOR), ..SCROLLED },
    },
    ListSource {
        at: At::Saved("https://x.com/i/history"),
        source: Source { read: |response, _| read(response, BOOKMARKS), ..SCROLLED },
    },
];

fn author(link: &Url) -> Option<Url> {
    const OWN_PAGES: [&str; 8] =
        ["home", "explore", "search", "notifications", "messages", "settings", "login", "i"];
    let [handle] = segments(link)[..] else { return None };
    let handle = handle.trim_start_matches('@');
    let is_handle = is_word(handle) && !OWN_PAGES.contains(&handle) && link.domain() != Some("t.co");
    is_handle.then(|| url(&format!("https://x.com/{handle}")))
}

fn read(response: &Response, operations: [&str; 2]) -> Reading {
    if !operations.iter().any(|operation| response.url.path().ends_with(operation)) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = refusal(response) {
        return Reading::Stopped(obstacle);
    }
    page(|batch| {
        let instructions = timeline::instructions(response.json())?;
        let slots = timeline::slots(instructions);
        // A deleted or withheld post has no id.
        let posts = slots.iter().map(|slot| slot.post()).filter(|post| post.get("rest_id").is_some());
        batch.items = posts
            .map(|post| Tweet::from_json(post, &mut Gaps::default()).map(Item::from))
            .collect::<Option<_>>()?;
        let from = timeline::variables(response).text("cursor").unwrap_or_default();
        // A profile repeats its pinned post on every page.
        let listed = instructions.iter().flat_map(|step| step.list("entries"));
        let is_last = listed
            .into_iter()
            .all(|entry| entry.text("entry_id").is_some_and(|id| id.starts_with("cursor-")));
        let is_understood = is_last || slots.iter().any(|slot| slot.is_for_post());
        batch.links.push(Link::new(
            TOP,
            &from,
            timeline::next_cursor(instructions, &slots).filter(|_| !is_last),
        ));
        is_understood.then_some(())
    })
}
