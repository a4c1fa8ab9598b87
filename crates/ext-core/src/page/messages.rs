//! What a page said while an action ran: its announcements, and what it showed only for a while.

use super::dom::Dom;
use super::extract::{Embeds, Style};
use super::reading;
use crate::base::text::{one_line, shorten};

const MAX_CHARS: usize = 300;

/// The texts of these captures. One that only says that work is going on is left out.
pub fn read(captures: &[String]) -> Vec<String> {
    let text = |dom: Dom| one_line(&reading::read(&dom, Style::Text, &Embeds::new()).extracted.body);
    let says_something = |text: &String| {
        let is_progress =
            text.ends_with('…') || text.ends_with("...") || text.eq_ignore_ascii_case("loading");
        !is_progress && text.contains(char::is_alphabetic)
    };
    let texts = captures.iter().filter_map(|capture| Dom::parse(capture).ok()).map(text);
    texts.filter(says_something).map(|text| shorten(&text, MAX_CHARS)).collect()
}
