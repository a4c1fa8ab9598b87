//! What the collector's flow needs to know about one site's comments.

use serde::{Deserialize, Serialize};
use url::Url;

use super::collector::{Batch, Comment, Link};
use crate::Result;
use crate::sites::page::{Millis, Page, Response};
use crate::sites::{Obstacle, Site, Visit};

/// A kind of post that has comments.
pub trait Commented: crate::sites::address::Post {
    const SOURCE: &'static CommentSource;

    /// Opens the post behind the site's login gate.
    async fn open<'p, P: Page>(page: &'p P, input: &str) -> Result<(Visit<'p, P>, Opened)>;
}

pub struct Opened {
    pub subject: Subject,
    /// The count that the post itself states.
    pub total: Option<u64>,
    /// The comments that came with the document.
    pub embedded: Option<Batch>,
}

/// The post whose comments are collected.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub id: String,
    /// What the site's comment requests call it.
    pub key: String,
    pub url: Url,
}

impl Subject {
    pub fn new(id: &str, url: Url) -> Self {
        Self { id: id.into(), key: id.into(), url }
    }
}

pub struct CommentSource {
    pub site: &'static Site,
    pub drive: Drive,
    /// What a response says about the subject's comments.
    pub read: fn(&Response, &Subject) -> Reading,
    /// Writes a time as the site's other tools do.
    pub date: fn(Millis) -> String,
}

/// How the next page is brought about.
pub enum Drive {
    /// By scrolling and clicking, because only the page can sign its requests.
    Input(Controls),
    /// By a plain request from the page, for a stream and a cursor.
    Request(fn(&Subject, &str, &str) -> Url),
}

/// Selectors of the parts of a comment list.
#[derive(Serialize)]
pub struct Controls {
    /// The list. It scrolls in its nearest scrollable ancestor-or-self.
    pub list: &'static str,
    /// What shows the list where it is closed at first.
    pub opener: Option<&'static str>,
    /// What loads more replies.
    pub expander: &'static str,
    /// The elements in whose shadow trees the expanders lie.
    pub hosts: Option<&'static str>,
    #[serde(skip)]
    pub label: Label,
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
    /// It should have held comments, and is not understood.
    Failed,
    Stopped(Obstacle),
}

/// Builds the [`Reading`] of a response that is about the subject. Any `None` fails the page, since
/// a comment that was skipped would be lost without a word.
pub fn page(build: impl FnOnce(&mut Batch) -> Option<()>) -> Reading {
    let mut batch = Batch::default();
    build(&mut batch).map_or(Reading::Failed, |()| Reading::Page(batch))
}

impl Batch {
    /// Adds a top-level comment with the replies that came with it. If it has more, its thread is opened.
    pub fn thread(&mut self, root: Comment, replies: Vec<Comment>) {
        if root.reply_count > replies.len() as u64 {
            self.links.push(Link::unread(&root.id));
        }
        self.comments.push(root);
        self.comments.extend(replies);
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
