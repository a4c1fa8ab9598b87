//! An author's posts and the user's saved ones, which grow as the page is scrolled, and the hot searches.

use serde_json::Value;
use url::Url;

use super::post::Summary;
use super::{check, search};
use crate::driver::Request;
use crate::sites::address::{is_word, segments};
use crate::sites::comments::collector::{Item, Link, START, TOP};
use crate::sites::comments::source::{At, Controls, ListSource, Reading, Source, Subject, page};
use crate::sites::convert::{Json, date, url};
use crate::sites::{Parsed, Response};

pub const POSTS: &str = "/aweme/post/";
pub const SAVED: &str = "/aweme/listcollection/";
const HOT: &str = "https://www.douyin.com/aweme/v1/web/hot/search/list/";
const SCROLLED: Source =
    Source { controls: Some(Controls::SCROLL), date: date::china_second, ..Source::PLAIN };

pub const SOURCES: &[ListSource] = &[
    ListSource {
        at: At::Link(author),
        source: Source {
            subject: |_, url| Ok(Parsed::Done(Subject::new(segments(url)[1], url.clone()))),
            read: |response, author| {
                let is_other =
                    author.id != "self" && response.asked("sec_user_id").is_some_and(|id| id != author.id);
                if is_other { Reading::Unrelated } else { posts(response, POSTS, "max_cursor") }
            },
            ..SCROLLED
        },
    },
    ListSource {
        at: At::Saved("https://www.douyin.com/user/self?showTab=favorite_collection"),
        source: Source { read: |response, _| posts(response, SAVED, "cursor"), ..SCROLLED },
    },
    ListSource {
        at: At::Hot("https://www.douyin.com/"),
        source: Source {
            request: |_, _, _| Some(Request::get(url(HOT))),
            read: hot,
            date: date::china_second,
            ..Source::PLAIN
        },
    },
];

/// A link to another tab of the profile, such as a folder, is not one to its posts.
fn author(link: &Url) -> Option<Url> {
    let (["user", id] | ["share", "user", id]) = segments(link)[..] else { return None };
    let is_posts = link.query_pairs().all(|(name, value)| name != "showTab" || value == "post");
    (is_word(id) && is_posts).then(|| url(&format!("https://www.douyin.com/user/{id}")))
}

fn posts(response: &Response, path: &str, cursor: &str) -> Reading {
    let data = response.json();
    if !response.url.path().contains(path) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = check(data) {
        return Reading::Stopped(obstacle);
    }
    page(|batch| {
        // A page without posts has null for them.
        data.get("aweme_list").filter(|_| data.integer("status_code") == Some(0))?;
        batch.items = data.list("aweme_list").iter().map(Summary::listed).collect::<Option<_>>()?;
        let from = response.asked(cursor).filter(|from| from != "0").unwrap_or(START.into());
        batch.links.push(Link::new(
            TOP,
            &from,
            data.flag("has_more")?.then(|| data.text(cursor).unwrap_or_default()),
        ));
        Some(())
    })
}

fn hot(response: &Response, _: &Subject) -> Reading {
    let topic = |entry: &Value| {
        let word = entry.text("word")?;
        Some(Item {
            id: entry.text("sentence_id").unwrap_or(word.clone()),
            kind: "search".into(),
            url: search::results_url(&word).into(),
            title: word,
            published_ms: entry.seconds("event_time"),
            views: entry.count("hot_value"),
            ..Item::default()
        })
    };
    if response.url.as_str() != HOT {
        return Reading::Unrelated;
    }
    page(|batch| {
        batch.items =
            response.json().at("data.word_list").as_array()?.iter().map(topic).collect::<Option<_>>()?;
        batch.links.push(Link::whole(TOP));
        batch.items.first().map(drop)
    })
}
