//! A question's answers, an author's answers and articles, folders and the hot list.
//!
//! Each stream but the top one is named by its request. So the user leads to their folders, and those to each folder.

use serde_json::Value;
use url::Url;

use super::{ContentLink, SITE, content, initial_state, lasting_refusal, next_cursor};
use crate::Result;
use crate::driver::Request;
use crate::sites::address::{Post, is_digits, is_word, parameter, segments};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::source::{At, Controls, ListSource, Reading, Source, Subject, batch, page};
use crate::sites::convert::{Json, date, strip_tags, url, web_url};
use crate::sites::{Parsed, Response, Seen};

/// The page's own, signed request for more answers. It is watched for when ours is refused.
pub const FEEDS: &str = "/feeds";
const USER: &str = "v4/me?include=url_token";
const HOT: &str = "v3/feed/topstory/hot-lists/total?limit=50";
/// Members such as `content` come only when they are named.
const WITH_TEXT: &str = "limit=20&include=data[*].content,url,voteup_count,comment_count,author";
const HOME: &str = "https://www.zhihu.com/";
const ASKED: Source = Source { request, read, date: date::china_second, ..Source::PLAIN };

pub const SOURCES: &[ListSource] = &[
    ListSource {
        at: At::Link(|link| {
            ContentLink::at(link).filter(|link| link.kind() == "question").map(|link| link.url())
        }),
        source: Source {
            subject: question,
            served: first_answers,
            controls: Some(Controls::SCROLL),
            ..ASKED
        },
    },
    ListSource { at: At::Link(author_or_folder), source: Source { subject: linked, ..ASKED } },
    ListSource {
        at: At::Saved(HOME),
        source: Source { subject: |_, url| starting(USER.into(), url), ..ASKED },
    },
    ListSource { at: At::Hot(HOME), source: Source { subject: |_, url| starting(HOT.into(), url), ..ASKED } },
];

/// A list whose top stream is this request.
fn starting(first: String, url: &Url) -> Result<Parsed<Subject>> {
    Ok(Parsed::Done(Subject::new(&first, url.clone())))
}

fn answers_to(question: &str, order: &str) -> String {
    format!("v4/questions/{question}/answers?{WITH_TEXT}&sort_by={order}")
}

fn written_by(author: &str, kind: &str) -> String {
    format!("v4/members/{author}/{kind}?{WITH_TEXT}")
}

fn folders_of(user: &str) -> String {
    format!("v4/people/{user}/collections?limit=20")
}

fn folder(id: &str) -> String {
    format!("v4/collections/{id}/items?limit=20")
}

fn question(seen: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let id = segments(url)[1];
    let total = initial_state(seen).at("entities.questions")[id].count("answer_count");
    Ok(Parsed::Done(Subject { key: answers_to(id, "default"), total, ..Subject::new(id, url.clone()) }))
}

fn author_or_folder(link: &Url) -> Option<Url> {
    let parts = segments(link);
    let is_list = match parts[..] {
        ["collection", id] => is_digits(id),
        ["people" | "org", name] | ["people" | "org", name, "answers" | "posts" | "collections"] => {
            is_token(name)
        }
        _ => false,
    };
    is_list.then(|| url(&format!("{HOME}{}", parts.join("/"))))
}

fn is_token(name: &str) -> bool {
    name.split('.').all(is_word)
}

fn linked(_: &Seen, url: &Url) -> Result<Parsed<Subject>> {
    let parts = segments(url);
    let first = match (parts[0], parts.get(2).copied()) {
        ("collection", _) => folder(parts[1]),
        (_, Some("collections")) => folders_of(parts[1]),
        (_, Some("posts")) => written_by(parts[1], "articles"),
        _ => written_by(parts[1], "answers"),
    };
    starting(first, url)
}

fn request(list: &Subject, stream: &str, cursor: &str) -> Option<Request> {
    let first = if stream == TOP { &list.key } else { stream };
    // The page's own cursors are no offsets.
    let offset = if is_digits(cursor) { cursor } else { "0" };
    let paging = if [USER, HOT].contains(&first) { String::new() } else { format!("&offset={offset}") };
    Some(Request::get(url(&format!("{HOME}api/{first}{paging}"))))
}

fn read(response: &Response, list: &Subject) -> Reading {
    let (body, parts) = (response.json(), segments(&response.url));
    let is_feed = parts.ends_with(&["questions", &list.id, "feeds"]);
    if !is_feed && (response.url.path().ends_with(FEEDS) || parts.contains(&"search_v3")) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = lasting_refusal(body) {
        return Reading::Stopped(obstacle);
    }
    let asked = response.url.as_str().trim_start_matches(HOME).trim_start_matches("api/");
    let asked = asked.split("&offset=").next().unwrap_or_default();
    let stream = if is_feed || asked == list.key { TOP } else { asked };
    page(|batch| {
        let (cursor, entries) = (if is_feed { "cursor" } else { "offset" }, body["data"].as_array());
        match parts[..] {
            [.., "me"] => batch
                .links
                .push(Link::unread(&folders_of(&body.text("url_token").filter(|name| is_token(name))?))),
            [.., "collections"] => {
                let unread = |entry: &Value| {
                    Some(Link::unread(&folder(&entry.text("id").filter(|id| is_digits(id))?)))
                };
                batch.links = entries?.iter().map(unread).collect::<Option<_>>()?;
            }
            _ => {
                // Advertisements stand among a question's answers.
                let wanted = entries?.iter().filter(|entry| !is_feed || entry.at("target_type") == "answer");
                let kind = if asked == HOT {
                    "question"
                } else if parts.ends_with(&["articles"]) {
                    "article"
                } else {
                    "answer"
                };
                batch.items = wanted.map(|entry| piece(entry, kind, list)).collect::<Option<_>>()?;
            }
        }
        // A link to the author alone is to their articles too.
        if let ["people" | "org", author] = segments(&list.url)[..] {
            batch.links.push(Link::unread(&written_by(author, "articles")));
        }
        batch.other_order = is_digits(&list.id).then(|| Link::unread(&answers_to(&list.id, "created")));
        let next = if [USER, HOT].contains(&asked) { None } else { next_cursor(response, cursor)? };
        batch.links.push(Link::new(
            stream,
            &response.asked(cursor).filter(|from| from != "0").unwrap_or_default(),
            next,
        ));
        Some(())
    })
}

/// The answers that the document holds. Its link to the next ones leads into the page's own requests.
fn first_answers(seen: &Seen, question: &Subject) -> Option<Batch> {
    let state = initial_state(seen);
    let listed = &state.at("question.answers")[&question.id];
    let next = listed.text("next").and_then(|next| parameter(&web_url(&url(SITE.home), &next)?, "cursor"));
    let answer = |id: &String| piece(&state.at("entities.answers")[id], "answer", question);
    batch(|batch| {
        let ids = listed.at("ids").as_array()?.iter().filter_map(|entry| entry.text("target"));
        batch.items = ids.filter_map(|id| answer(&id)).collect();
        let is_all = question.total.is_some_and(|total| batch.items.len() as u64 >= total);
        batch
            .links
            .extend((is_all || next.is_some()).then(|| Link::new(TOP, START, next.filter(|_| !is_all))));
        Some(())
    })
}

/// An answer, an article, a question or a pin. Some lists wrap it.
fn piece(entry: &Value, usual_kind: &str, list: &Subject) -> Option<Item> {
    let object = [entry.at("target"), entry.at("content")]
        .into_iter()
        .find(|inner| inner.is_object())
        .unwrap_or(entry);
    let (id, kind) =
        (object.text("id").filter(|id| is_digits(id))?, object.text("type").unwrap_or(usual_kind.into()));
    let question = object.text("question.id").or(Some(list.id.clone())).filter(|id| is_digits(id));
    let address = match kind.as_str() {
        "answer" => ContentLink::Answer { question, id: id.clone() }.url(),
        "article" => ContentLink::Article(id.clone()).url(),
        "question" => ContentLink::Question(id.clone()).url(),
        other => web_url(&url(HOME), &format!("{}/{id}", Some(other).filter(|kind| is_word(kind))?))?,
    };
    // A pin's content is a list of parts.
    let html = object.text("content|excerpt").unwrap_or_else(|| object.texts("content", "content").concat());
    let is_cut = object.flag("content_need_truncated") == Some(true);
    Some(Item {
        id,
        kind,
        url: address.into(),
        title: object.text("title|question.title").map(strip_tags).unwrap_or_default(),
        author: object.text("author.name").unwrap_or_default(),
        text: content::markdown(html) + if is_cut { content::TRUNCATED } else { "" },
        published_ms: object.seconds("created_time|created"),
        likes: object.text("voteup_count|like_count"),
        reply_count: object.count("comment_count"),
        ..Item::default()
    })
}
