//! Turns a captured document into text for a reader.

mod cells;
mod content;
mod copies;
mod markdown;
mod measured;
pub mod pdf;
mod plain;
#[cfg(feature = "worker")]
pub mod rows;
pub mod rows_in_view;
mod signs;
mod ticks;
mod unread;
mod wall;
mod writer;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[cfg(not(target_arch = "wasm32"))]
pub use self::content::training;
use self::markdown::Dialect;
use self::measured::Measured;
pub use self::signs::{Landmark, cite};
use super::dom::{Dom, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// The main content, as Markdown.
    Article,
    /// All that can be seen, as plain text.
    Text,
    /// All that can be seen, as text whose links and images [`cite`] fills in.
    Cited,
}

/// Finished text that stands in for an element's subtree: a frame's, or a virtual list's rows.
pub type Embeds = HashMap<Key, String>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    pub title: String,
    pub body: String,
    /// Set when the page is an obstacle and not the content that was asked for.
    pub wall: Option<Wall>,
    pub warnings: Vec<String>,
    /// The headings and anchors of `body`, in order.
    pub landmarks: Vec<Landmark>,
}

impl Extracted {
    /// The body as one of [`Embeds`], with its landmarks.
    pub fn into_embed(self) -> String {
        signs::put_landmarks(&self.body, &self.landmarks)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wall {
    /// A CAPTCHA or a bot check, with the sign that gave it away.
    Challenge(String),
    /// Little more than a sign-in form.
    Login,
}

pub fn extract(dom: &Dom, style: Style, embeds: &Embeds) -> Extracted {
    let mut page = Measured::new(dom, embeds);
    let wall = wall::recognise(&page);
    let title = page.title();
    let mut warnings = Vec::new();
    let root = if style == Style::Article { content::select(&mut page, &title, &mut warnings) } else { 0 };
    warnings.extend(unread::warnings(&page, root));
    let body = match style {
        Style::Text => plain::render_with_landmarks(&page),
        Style::Cited => markdown::render(&page, 0, Dialect::Cited),
        Style::Article => markdown::render(&page, root, Dialect::Full),
    };
    let (body, landmarks) = signs::take_landmarks(&body);
    Extracted { title, body, wall, warnings, landmarks }
}

/// Markdown for the first element of HTML that no tab shows, such as a post in a site's data. It has
/// no emphasis. An element with `data-tex` is that formula.
#[cfg(feature = "worker")]
pub fn markdown_of_html(root: &dom_query::Selection, base: &url::Url) -> String {
    let Some(dom) = root.nodes().first().map(|root| Dom::from_html(root, base)) else { return String::new() };
    let embeds = Embeds::new();
    let mut page = Measured::new(&dom, &embeds);
    page.remove(0, |_, id| matches!(dom[id].tag(), "button" | "svg"));
    signs::take_landmarks(&markdown::render(&page, 0, Dialect::Post)).0
}
