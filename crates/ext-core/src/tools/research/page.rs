//! A page of numbered lines: search results, a web page, or the matches in another page.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::backend::Found;
use super::lines;
use super::markers::{self, Links};
use crate::base::secrets::{Masking, fit_to_show};
use crate::base::text::{self, cut};
use crate::read::whole::Whole;
use crate::wire::limits::REPLY_BYTES;
use crate::{Error, Result};

const VIEW_TOKENS: f32 = 1024.0;
/// A window ends early rather than be cut. The rest of a reply is its title and address.
const WINDOW_BYTES: usize = REPLY_BYTES - 7000;
const MAX_MATCHES: usize = 50;
/// The lines that a match is listed with, and those shown above it when it is opened.
const CONTEXT_LINES: usize = 4;

#[derive(Serialize, Deserialize)]
pub struct NumberedText {
    title: String,
    url: String,
    text: String,
    links: Vec<LinkTarget>,
    origin: Origin,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Origin {
    Search,
    Find,
    /// The text of the address that was asked for.
    Text(String),
    Source,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum LinkTarget {
    Address(String),
    Line { cursor: usize, line: usize },
}

fn one_line(text: &str) -> String {
    text::one_line(&markers::defuse(text))
}

fn notes(warnings: &[String]) -> String {
    warnings.iter().map(|note| format!("[{}]\n", one_line(note))).collect()
}

impl NumberedText {
    /// The text is masked here, since the gate on replies would not know an address that spans two lines.
    fn new(title: &str, url: String, text: &str, links: Vec<LinkTarget>, origin: Origin) -> Self {
        let (title, text) = (cut(&one_line(title), 500).into(), fit_to_show(text, Masking::Link));
        Self { title, url, text, links, origin }
    }

    pub fn of_search(query: &str, found: &Found) -> Self {
        let mut links = Links::new(None);
        let mut text = format!("\nURL: \n{}# Search Results", notes(&found.warnings));
        for (index, hit) in found.hits.iter().enumerate() {
            let title = Some(one_line(&hit.title)).filter(|title| !title.is_empty());
            let link = links.mark(title.as_deref().unwrap_or("Untitled"), &hit.url);
            text += if index == 0 { "\n\n" } else { "\n" };
            text += format!("  * {link} {}", one_line(&hit.summary)).trim_end();
        }
        Self::new(query, String::new(), &text, links.into_targets(), Origin::Search)
    }

    pub fn of_web(asked: &str, page: Whole) -> Self {
        let url = url::Url::parse(&page.url).ok();
        let host = url.as_ref().and_then(|url| url.host_str());
        let mut links = Links::new(host);
        let (body, origin) = match page.html {
            Some(html) => (markers::defuse(&html), Origin::Source),
            None if page.is_html => (links.number(&page.text), Origin::Text(asked.into())),
            None => (markers::defuse(&page.text), Origin::Text(asked.into())),
        };
        let (shown, body) =
            (fit_to_show(&page.url, Masking::Page), fit_to_show(body.trim_end(), Masking::Link));
        let text = format!("\nURL: {shown}\n{}{body}", notes(&page.warnings));
        let title = if page.title.trim().is_empty() { host.unwrap_or_default() } else { &page.title };
        Self::new(title, page.url.clone(), &text, links.into_targets(), origin)
    }

    /// `cursor` is that of `page`.
    pub fn of_matches(page: &Self, cursor: usize, pattern: &str) -> Result<Self> {
        if page.origin == Origin::Find {
            let hint = "Pass the cursor of the page that was searched.";
            return Err(Error::invalid("Cannot run `find` on a find results page", hint));
        }
        let pattern = one_line(pattern).to_lowercase();
        if pattern.is_empty() {
            return Err(Error::invalid("`pattern` is blank", "Pass the words to look for."));
        }
        let plain = markers::strip(&lines::wrap(&page.text));
        let (mut blocks, mut links, mut listed_to) = (Vec::new(), Vec::new(), 0);
        for at in lines::find(&plain, &pattern) {
            if at < listed_to {
                continue;
            }
            if blocks.len() == MAX_MATCHES {
                blocks.push(format!("[More matches follow from L{at} on.]"));
                break;
            }
            listed_to = plain.len().min(at + CONTEXT_LINES);
            let context: Vec<&str> = plain[at..listed_to].iter().map(|line| line.text.as_str()).collect();
            blocks.push(format!("# 【{}†match at L{at}】\n{}", links.len(), context.join("\n")));
            let line = if at > CONTEXT_LINES { at - CONTEXT_LINES } else { at };
            links.push(LinkTarget::Line { cursor, line });
        }
        if blocks.is_empty() {
            blocks.push(format!("No `find` results for pattern: `{pattern}`"));
        }
        let title = format!("Find results for text: `{pattern}` in `{}`", page.title);
        Ok(Self::new(
            &title,
            format!("{}/find?pattern={pattern}", page.url),
            &blocks.join("\n\n"),
            links,
            Origin::Find,
        ))
    }

    pub fn link(&self, id: usize) -> Result<LinkTarget> {
        self.links.get(id).cloned().ok_or_else(|| {
            Error::invalid(
                format!("Invalid link id `{id}`."),
                "Use a number from a 【n†…】 of the page at that cursor.",
            )
        })
    }

    /// The address at which the page's HTML can be had.
    pub fn source(&self) -> Result<&str> {
        match self.origin {
            Origin::Text(_) | Origin::Source => Ok(&self.url),
            _ => Err(Error::invalid(
                "A list of results has no source.",
                "Open one of its links with view_source.",
            )),
        }
    }

    /// The addresses whose text this is.
    pub fn addresses(&self) -> Vec<String> {
        match &self.origin {
            Origin::Text(asked) => vec![asked.clone(), self.url.clone()],
            _ => Vec::new(),
        }
    }

    /// A window of lines, without the cursor that precedes it.
    pub fn view(&self, first: usize, count: Option<usize>) -> Result<String> {
        let all = lines::wrap(&self.text);
        let highest = all.len() - 1;
        if first > highest {
            let message =
                format!("Invalid location parameter: `{first}`. Cannot exceed page maximum of {highest}.");
            return Err(Error::invalid(message, "Pass a smaller `loc`."));
        }
        let rest = &all[first..];
        let count = count.unwrap_or_else(|| lines::within_tokens(rest, VIEW_TOKENS));
        let mut bytes = 0;
        let numbered: Vec<String> = (rest.iter().take(count).zip(first..))
            .map(|(line, number)| format!("\nL{number}: {}", line.text))
            .take_while(|line| {
                bytes += line.len();
                bytes <= WINDOW_BYTES
            })
            .collect();
        Ok(format!(
            "{}{}\n**viewing lines [{first} - {}] of {highest}**\n{}",
            self.title,
            self.shown_url(),
            first + numbered.len() - 1,
            numbered.concat()
        ))
    }

    fn shown_url(&self) -> String {
        match one_line(&percent_decode_str(&fit_to_show(&self.url, Masking::Page)).decode_utf8_lossy()) {
            url if url.is_empty() => url,
            url if cut(&url, 1024).len() < url.len() => format!(" ({}...)", cut(&url, 1021)),
            url => format!(" ({url})"),
        }
    }
}
