//! Turns a captured document into text for a reader.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::dom::{Dom, Key, flag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// The main content, as Markdown.
    Article,
    /// All that can be seen, as plain text.
    Text,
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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wall {
    /// A CAPTCHA or a bot check, with the sign that gave it away.
    Challenge(String),
    /// Little more than a sign-in form.
    Login,
}

pub fn extract(dom: &Dom, _style: Style, embeds: &Embeds) -> Extracted {
    let mut body = String::new();
    for node in &dom.nodes {
        match node.text() {
            Some(text) if !dom[node.parent].has(flag::UNSEEN) => body.push_str(text),
            None if node.has(flag::BLOCK) => body.push('\n'),
            _ => {}
        }
        body.extend(embeds.get(&node.key).map(String::as_str));
    }
    Extracted { title: dom.title.clone(), body, ..Extracted::default() }
}
