//! What the collector's flow needs to know about one site's comments, or about one of its lists.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::collector::{Batch, Item, Link};
use crate::Result;
use crate::driver::{Millis, Request};
use crate::sites::Response;
use crate::sites::address::Links;
use crate::sites::convert::date;
use crate::sites::{Obstacle, Parsed, Seen};

pub struct CommentSource {
    /// The posts that have comments.
    pub links: Links,
    pub source: Source,
}

pub struct ListSource {
    pub at: At,
    pub source: Source,
}

/// How a list is asked for, and the page that is opened for it.
pub enum At {
    Saved(&'static str),
    Hot(&'static str),
    /// The canonical address, for a link to a list of this kind.
    Link(fn(&Url) -> Option<Url>),
}

pub struct Source {
    /// What is collected, once the page at this canonical address shows it.
    pub subject: fn(&Seen, &Url) -> Result<Parsed<Subject>>,
    /// The items that came with the document.
    pub served: fn(&Seen, &Subject) -> Option<Batch>,
    /// The plain request for a stream and a cursor, where the site answers one.
    pub request: fn(&Subject, &str, &str) -> Option<Request>,
    /// How the page is made to ask, where only it can sign its requests or where ours are refused.
    pub controls: Option<Controls>,
    pub read: fn(&Response, &Subject) -> Reading,
    /// Writes a time as the site's other tools do.
    pub date: fn(Millis) -> String,
}

impl Source {
    /// What a source leaves out.
    pub const PLAIN: Self = Self {
        subject: |_, url| Ok(Parsed::Done(Subject::new("", url.clone()))),
        served: |_, _| None,
        request: |_, _, _| None,
        controls: None,
        read: |_, _| Reading::Unrelated,
        date: date::utc,
    };
}

/// The post whose comments are collected, or the list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub id: String,
    /// What the site's requests call it.
    pub key: String,
    pub url: Url,
    /// The count that the page states.
    pub total: Option<u64>,
    /// The page to go on in, if it is not the one that was opened.
    pub page: Option<Url>,
    /// What else the requests must repeat of the page.
    pub context: Value,
}

impl Subject {
    pub fn new(id: &str, url: Url) -> Self {
        Self { id: id.into(), key: id.into(), url, total: None, page: None, context: Value::Null }
    }
}

/// Selectors of the parts of a list.
pub struct Controls {
    /// The list, which scrolls in its nearest scrollable ancestor-or-self. Without one, the wheel
    /// is turned in the middle of the view.
    pub list: Option<&'static str>,
    /// Finds what shows the list where it is closed  at first.
    pub opener: Option<fn(&Seen) -> Option<Opener>>,
    /// What shows a folded thread that hides an expander.
    pub unfolder: Option<&'static str>,
    /// What loads more replies, or the next page.
    pub expander: Option<&'static str>,
    /// The elements in whose shadow trees the expanders lie.
    pub hosts: Option<&'static str>,
    pub label: Label,
}

/// A selector, and the text if that is needed.
pub type Opener = (String, Option<String>);

impl Controls {
    /// A list that grows as the page is scrolled.
    pub const SCROLL: Self =
        Self { list: None, opener: None, unfolder: None, expander: None, hosts: None, label: Label::Any };
}

/// Which text makes a match of [`Controls::expander`] safe to click.
pub enum Label {
    Any,
    HoldsOneOf(&'static [&'static str]),
    /// The site's responses name the labels, in the user's language.
    NamedIn(fn(&Response) -> Vec<String>),
}

#[derive(Debug, PartialEq)]
pub enum Reading {
    Page(Batch),
    /// It is about something else, such as another post.
    Unrelated,
    /// It should have held items, and is not understood.
    Failed,
    Stopped(Obstacle),
}

/// Builds a page. Any `None` fails it, since an item that was skipped would be lost without a word.
pub fn batch(build: impl FnOnce(&mut Batch) -> Option<()>) -> Option<Batch> {
    let mut batch = Batch::default();
    build(&mut batch).map(|()| batch)
}

/// The [`Reading`] of a response that is about the subject.
pub fn page(build: impl FnOnce(&mut Batch) -> Option<()>) -> Reading {
    batch(build).map_or(Reading::Failed, Reading::Page)
}

impl Batch {
    /// Adds a top-level comment with the replies that came with it. If it has more, its thread is opened.
    pub fn thread(&mut self, root: Item, replies: Vec<Item>) {
        if root.reply_count > Some(replies.len() as u64) {
            self.links.push(Link::unread(&root.id));
        }
        self.items.push(root);
        self.items.extend(replies);
    }
}

#[cfg(test)]
pub mod testing {
    use super::*;
    use crate::sites::convert::url;

    /// What a site's parser makes of a response while it collects for the post `id`.
    pub fn reading(
        read: fn(&Response, &Subject) -> Reading,
        id: &str,
        address: &str,
        body: impl ToString,
    ) -> Reading {
        read(&Response::new(url(address), 200, body.to_string()), &Subject::new(id, url(address)))
    }

    #[track_caller]
    pub fn batch(reading: Reading) -> Batch {
        let Reading::Page(batch) = reading else { panic!("{reading:?}") };
        batch
    }
}
