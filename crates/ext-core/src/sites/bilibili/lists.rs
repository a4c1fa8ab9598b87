//! An author's videos, which the page must ask for, and folders and the popular videos, which need no signature.
//!
//! Each further stream is named by its request. So the user's id leads to their folders, and those to each folder.

use serde_json::Value;
use url::Url;

use super::{VideoLink, refusal};
use crate::driver::Request;
use crate::sites::address::{Post, is_digits, parameter, segments};
use crate::sites::comments::collector::{Batch, Item, Link, START, TOP};
use crate::sites::comments::source::{At, Controls, Label, ListSource, Reading, Source, Subject, page};
use crate::sites::convert::{Json, date, url};
use crate::sites::{Obstacle, Parsed, Response};

pub const UPLOADS: &str = "/x/space/wbi/arc/search";
const USER: &str = "/x/web-interface/nav";
const FOLDERS: &str = "/x/v3/fav/folder/created/list-all";
const FOLDER: &str = "/x/v3/fav/resource/list";
const POPULAR: &str = "/x/web-interface/popular";
const HOME: &str = "https://www.bilibili.com/";
const ASKED: Source = Source { request, read, date: date::china_second, ..Source::PLAIN };

pub const SOURCES: &[ListSource] = &[
    ListSource {
        at: At::Link(folder),
        source: Source {
            subject: |_, url| {
                let first = parameter(url, "fid").map_or(folders_of(segments(url)[0]), |id| folder_of(&id));
                starting(&first, url)
            },
            ..ASKED
        },
    },
    ListSource {
        at: At::Link(author),
        source: Source {
            subject: |_, url| Ok(Parsed::Done(Subject::new(segments(url)[0], url.clone()))),
            controls: Some(Controls {
                expander: Some("button:not(:disabled), .be-pager-next"),
                label: Label::HoldsOneOf(&["下一页"]),
                ..Controls::SCROLL
            }),
            read: uploads,
            date: date::china_second,
            ..Source::PLAIN
        },
    },
    ListSource { at: At::Saved(HOME), source: Source { subject: |_, url| starting(USER, url), ..ASKED } },
    ListSource {
        at: At::Hot(HOME),
        source: Source { subject: |_, url| starting(&format!("{POPULAR}?ps=20"), url), ..ASKED },
    },
];

/// A list whose top stream is this request.
fn starting(first: &str, url: &Url) -> crate::Result<Parsed<Subject>> {
    Ok(Parsed::Done(Subject::new(first, url.clone())))
}

fn folder_of(id: &str) -> String {
    format!("{FOLDER}?media_id={id}&ps=20")
}

fn folders_of(user: &str) -> String {
    format!("{FOLDERS}?up_mid={user}")
}

fn space(link: &Url) -> Option<(&str, Vec<&str>)> {
    let parts = segments(link);
    let parts =
        if link.domain()? == "space.bilibili.com" { &parts[..] } else { parts.strip_prefix(&["space"])? };
    parts.split_first().filter(|(id, _)| is_digits(id)).map(|(id, rest)| (*id, rest.to_vec()))
}

fn author(link: &Url) -> Option<Url> {
    let (id, rest) = space(link)?;
    matches!(rest[..], [] | ["video"] | ["upload"] | ["upload", "video"])
        .then(|| url(&format!("https://space.bilibili.com/{id}/upload/video")))
}

/// Without `fid`, the link is to all of the account's folders.
fn folder(link: &Url) -> Option<Url> {
    let (id, _) = space(link).filter(|(_, rest)| *rest == ["favlist"])?;
    let query = match parameter(link, "fid") {
        Some(folder) => is_digits(&folder).then(|| format!("?fid={folder}"))?,
        None => String::new(),
    };
    Some(url(&format!("https://space.bilibili.com/{id}/favlist{query}")))
}

fn request(list: &Subject, stream: &str, cursor: &str) -> Option<Request> {
    let mut address =
        url(&format!("https://api.bilibili.com{}", if stream == TOP { &list.key } else { stream }));
    if matches!(address.path(), FOLDER | POPULAR) {
        address.query_pairs_mut().append_pair("pn", if cursor == START { "1" } else { cursor });
    }
    Some(Request::get(address))
}

fn read(response: &Response, list: &Subject) -> Reading {
    let (path, data) = (response.url.path(), response.json().at("data"));
    let asked = response.url[url::Position::BeforePath..].split("&pn=").next().unwrap_or_default();
    let stream = if asked == list.key { TOP } else { asked };
    match refusal(response) {
        _ if !matches!(path, USER | FOLDERS | FOLDER | POPULAR) => return Reading::Unrelated,
        _ if path == USER && data.flag("is_login") == Some(false) => {
            return Reading::Stopped(Obstacle::LoggedOut);
        }
        _ if response.json().integer("code") == Some(-403) && stream == TOP => {
            return Reading::Stopped(Obstacle::Private("code -403".into()));
        }
        Some(stop @ (Obstacle::Challenge(_) | Obstacle::RateLimited(_))) => return Reading::Stopped(stop),
        _ => {}
    }
    let number = |entry: &Value, name| entry.text(name).filter(|id| is_digits(id));
    page(|batch| {
        (response.json().integer("code") == Some(0)).then_some(())?;
        let mut has_more = false;
        match path {
            USER => batch.links.push(Link::unread(&folders_of(&number(data, "mid")?))),
            FOLDERS => {
                let unread = |folder| Some(Link::unread(&folder_of(&number(folder, "id")?)));
                batch.links = data.list("list").iter().map(unread).collect::<Option<_>>()?;
            }
            _ => {
                let entries = data.get("medias").or(data.get("list"))?.list("");
                // A folder can also hold sound tracks and shows, which have no BV id.
                let videos = entries.iter().filter(|entry| entry.count("type").is_none_or(|kind| kind == 2));
                batch.items = videos.map(video).collect::<Option<_>>()?;
                batch.total = data.count("info.media_count").filter(|_| stream == TOP);
                let said = data.flag("has_more").or(data.flag("no_more").map(|is_last| !is_last));
                has_more = said.unwrap_or(!entries.is_empty());
            }
        }
        turn(batch, stream, response, has_more)
    })
}

fn uploads(response: &Response, author: &Subject) -> Reading {
    if response.url.path() != UPLOADS || response.asked("mid").is_none_or(|id| id != author.id) {
        return Reading::Unrelated;
    } else if let Some(obstacle) = refusal(response) {
        return Reading::Stopped(obstacle);
    }
    let data = response.json().at("data");
    page(|batch| {
        batch.items = data.at("list.vlist").as_array()?.iter().map(video).collect::<Option<_>>()?;
        batch.total = data.count("page.count");
        let asked = |name| data.at("page").count(name).or_else(|| response.asked(name)?.parse().ok());
        turn(batch, TOP, response, asked("pn")?.saturating_mul(asked("ps")?) < batch.total?)
    })
}

/// Adds the page's place in its stream, by its number.
fn turn(batch: &mut Batch, stream: &str, response: &Response, has_more: bool) -> Option<()> {
    let number: u32 = response.asked("pn").map_or(Some(1), |number| number.parse().ok())?;
    let from = if number > 1 { number.to_string() } else { START.into() };
    batch.links.push(Link::new(stream, &from, has_more.then(|| number.saturating_add(1).to_string())));
    Some(())
}

/// Each list has its own names for the same things.
fn video(entry: &Value) -> Option<Item> {
    let link = VideoLink::from_id(&entry.text("bvid|bv_id")?)?;
    let text = |path| entry.text(path).unwrap_or_default();
    Some(Item {
        kind: "video".into(),
        url: link.url().into(),
        id: link.id,
        title: text("title"),
        author: text("author|upper.name|owner.name"),
        text: text("description|intro|desc"),
        published_ms: entry.seconds("created|pubtime|pubdate"),
        likes: entry.text("stat.like"),
        reply_count: entry.count("comment|stat.reply"),
        views: entry.count("play|cnt_info.play|stat.view"),
        ..Item::default()
    })
}
