//! Turns a captured document into text for a reader.

mod content;
mod markdown;
mod page;
pub mod pdf;
mod plain;
mod wall;
mod writer;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use self::page::Page;
use super::dom::{Dom, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// The main content, as Markdown.
    Article,
    /// All that can be seen, as plain text.
    Text,
    /// All that can be seen, as Markdown without emphasis and with [`IMAGE_SIGN`] for an image's `!`.
    Document,
}

/// Unlike `!`, it cannot be the end of a sentence that happens to stand before a link.
pub const IMAGE_SIGN: char = '\u{fffc}';

/// Finished text that stands in for an element's subtree: a frame's, or a virtual list's rows.
pub type Embeds = HashMap<Key, String>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    pub title: String,
    pub body: String,
    /// Set when the page is an obstacle and not the content that was asked for.
    pub wall: Option<Wall>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wall {
    /// A CAPTCHA or a bot check, with the sign that gave it away.
    Challenge(String),
    /// Little more than a sign-in form.
    Login,
}

pub fn extract(dom: &Dom, style: Style, embeds: &Embeds) -> Extracted {
    let mut page = Page::new(dom, embeds);
    let wall = wall::recognise(&page);
    let title = page.title();
    let mut warnings = Vec::new();
    let body = match style {
        Style::Text => plain::render(&page, 0),
        Style::Document => {
            page.bare = true;
            markdown::render(&page, 0)
        }
        Style::Article => {
            let root = content::select(&mut page, &title, &mut warnings);
            markdown::render(&page, root)
        }
    };
    Extracted { title, body, wall, warnings }
}
