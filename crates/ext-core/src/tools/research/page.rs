//! A page of numbered lines: search results, a web page, or the matches in another page.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::backend::Hit;
use super::lines::{self, Line};
use super::markers::{self, Links};
use crate::tools::load::Loaded;
use crate::{Error, Result};

const VIEW_TOKENS: f32 = 1024.0;
const MAX_MATCHES: usize = 50;
/// The lines that a match is listed with, and those shown above it when it is opened.
const CONTEXT_LINES: usize = 4;

pub struct Page {
    title: String,
    url: String,
    lines: Vec<Line>,
    links: Vec<Target>,
    origin: Origin,
}

#[derive(PartialEq)]
enum Origin {
    Search,
    Find,
    /// The text of the address that was asked for.
    Text(String),
    Source,
}

#[derive(Clone)]
pub enum Target {
    Address(String),
    Line(Arc<Page>, usize),
}

impl Page {
    fn new(title: &str, url: String, text: &str, links: Vec<Target>, origin: Origin) -> Self {
        Self {
            title: format!("{:.500}", markers::one_line(title)),
            url,
            lines: lines::wrap(text),
            links,
            origin,
        }
    }

    pub fn of_search(query: &str, hits: &[Hit]) -> Self {
        let mut links = Links::new(None);
        let mut text = String::from("\nURL: \n# Search Results");
        for (index, hit) in hits.iter().enumerate() {
            let title = Some(markers::one_line(&hit.title)).filter(|title| !title.is_empty());
            let link = links.mark(title.as_deref().unwrap_or("Untitled"), &hit.url);
            text += if index == 0 { "\n\n" } else { "\n" };
            text += format!("  * {link} {}", markers::one_line(&hit.summary)).trim_end();
        }
        Self::new(query, String::new(), &text, links.into_targets(), Origin::Search)
    }

    pub fn of_web(asked: &str, page: Loaded) -> Self {
        let url = url::Url::parse(&page.url).ok();
        let host = url.as_ref().and_then(|url| url.host_str());
        let mut links = Links::new(host);
        let (body, origin) = match page.html {
            Some(html) => (markers::defuse(&html), Origin::Source),
            None if page.is_html => (links.convert(&page.text), Origin::Text(asked.into())),
            None => (markers::defuse(&page.text), Origin::Text(asked.into())),
        };
        let notes: String =
            page.warnings.iter().map(|note| format!("[{}]\n", markers::one_line(note))).collect();
        let text = format!("\nURL: {}\n{notes}{}", page.url, body.trim_end());
        let title = if page.title.trim().is_empty() { host.unwrap_or_default() } else { &page.title };
        Self::new(title, page.url.clone(), &text, links.into_targets(), origin)
    }

    pub fn of_matches(page: &Arc<Self>, pattern: &str) -> Result<Self> {
        if page.origin == Origin::Find {
            let hint = "Pass the cursor of the page that was searched.";
            return Err(Error::invalid("Cannot run `find` on a find results page", hint));
        }
        let pattern = markers::one_line(pattern).to_lowercase();
        if pattern.is_empty() {
            return Err(Error::invalid("`pattern` is blank", "Pass the words to look for."));
        }
        let plain = markers::strip(&page.lines);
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
            links.push(Target::Line(page.clone(), if at > CONTEXT_LINES { at - CONTEXT_LINES } else { at }));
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

    pub fn link(&self, id: usize) -> Result<Target> {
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

    pub fn is_text_of(&self, url: &str) -> bool {
        matches!(&self.origin, Origin::Text(asked) if asked == url || self.url == url)
    }

    pub fn bytes(&self) -> usize {
        self.lines.iter().map(|line| size_of::<Line>() + line.text.len()).sum()
    }

    pub fn view(&self, cursor: usize, first: usize, count: Option<usize>) -> Result<String> {
        let highest = self.lines.len() - 1;
        if first > highest {
            let message =
                format!("Invalid location parameter: `{first}`. Cannot exceed page maximum of {highest}.");
            return Err(Error::invalid(message, "Pass a smaller `loc`."));
        }
        let rest = &self.lines[first..];
        let count = count.unwrap_or_else(|| lines::within_tokens(rest, VIEW_TOKENS)).min(rest.len());
        let numbered =
            rest[..count].iter().zip(first..).map(|(line, number)| format!("\nL{number}: {}", line.text));
        Ok(format!(
            "[{cursor}] {}{}\n**viewing lines [{first} - {}] of {highest}**\n{}",
            self.title,
            self.shown_url(),
            first + count - 1,
            numbered.collect::<String>()
        ))
    }

    fn shown_url(&self) -> String {
        match markers::one_line(&percent_decode_str(&self.url).decode_utf8_lossy()) {
            url if url.is_empty() => url,
            url if url.chars().count() > 1024 => format!(" ({url:.1021}...)"),
            url => format!(" ({url})"),
        }
    }
}
