//! An author's notes, and the user's saved ones. Both lie on a profile, and grow as it is scrolled.

use serde_json::Value;
use url::Url;

use super::cards::Card;
use super::profile::{self, Profile};
use super::{PROFILE_NOTES, PROFILE_QUERY, SAVED_NOTES, SAVED_QUERY};
use crate::Result;
use crate::sites::address::{Links, Post, post_at};
use crate::sites::comments::collector::{Batch, Link, START, TOP};
use crate::sites::comments::source::{At, Controls, ListSource, Reading, Source, Subject, batch};
use crate::sites::convert::{Json, date};
use crate::sites::{Parsed, Response, Seen};

const ON_PROFILE: Source =
    Source { controls: Some(Controls::SCROLL), date: date::china_day, ..Source::PLAIN };

pub const SOURCES: &[ListSource] = &[
    ListSource {
        at: At::Link(Links::of::<Profile>().canonical),
        source: Source {
            subject: author,
            served: |seen, _| stated(seen.state(PROFILE_NOTES), seen.state(PROFILE_QUERY)),
            read: |response, author| read(response, author, "/user_posted"),
            ..ON_PROFILE
        },
    },
    ListSource {
        at: At::Saved("https://www.xiaohongshu.com/explore"),
        source: Source {
            subject: |seen, _| Ok(Parsed::best(profile::viewer(seen).map(saved))),
            // The state has an empty list for a tab that was never loaded.
            served: |seen, _| {
                stated(seen.state(SAVED_NOTES), seen.state(SAVED_QUERY)).filter(|page| !page.items.is_empty())
            },
            read: |response, user| read(response, user, "/note/collect/page"),
            ..ON_PROFILE
        },
    },
];

fn author(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    profile::stated(seen)?;
    Ok(Parsed::Done(Subject::new(&post_at::<Profile>(url)?.id, url.clone())))
}

fn saved(user: Profile) -> Subject {
    let mut url = user.url();
    url.set_query(Some("tab=fav&subTab=note"));
    Subject { page: Some(url.clone()), ..Subject::new(&user.id, url) }
}

/// The live state grows by each response, so it holds all notes up to its cursor.
fn stated(notes: &Value, query: &Value) -> Option<Batch> {
    notes_page(notes.as_array()?, START, query)
}

fn read(response: &Response, user: &Subject, path: &str) -> Reading {
    if !response.url.path().ends_with(path) || response.asked("user_id").is_some_and(|id| id != user.key) {
        return Reading::Unrelated;
    }
    let (data, cursor) = (response.json().at("data"), response.asked("cursor").unwrap_or_default());
    data.at("notes")
        .as_array()
        .and_then(|notes| notes_page(notes, &cursor, data))
        .map_or(Reading::Failed, Reading::Page)
}

fn notes_page(notes: &[Value], from: &str, paging: &Value) -> Option<Batch> {
    batch(|batch| {
        batch.items = notes.iter().map(Card::listed).collect::<Option<_>>()?;
        let next = paging.flag("has_more")?.then(|| paging.text("cursor").unwrap_or_default());
        // The last page can repeat its cursor.
        batch.links.push(Link::new(TOP, from, next.filter(|next| from == START || next != from)));
        Some(())
    })
}
