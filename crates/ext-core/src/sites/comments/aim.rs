//! Which collection a call asks for, and the way to its page.

use url::Url;

use super::source::{At, Source, Subject};
use crate::base::link;
use crate::driver::Browser;
use crate::sites::address::{parameter, segments, site_of};
use crate::sites::convert::url;
use crate::sites::{Parsed, Site, Visit};
use crate::{Error, Result};

pub struct Aim {
    pub site: &'static Site,
    wanted: Wanted,
    /// A canonical address, or a short link.
    start: Url,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Comments,
    Saved,
    Hot,
    Linked,
}

impl Aim {
    /// The comments under a post of `site`, or of whichever site the link is of.
    pub fn comments(site: Option<&'static Site>, input: &str) -> Result<Self> {
        let parse = |site: &Site| site.comments.as_ref().map(|comments| (comments.links.parse)(input));
        let by_link =
            || site_of(input, |site| site.comments.is_some(), |site| matches!(parse(site), Some(Ok(_))));
        let site = site.map_or_else(by_link, Ok)?;
        let start = parse(site).ok_or_else(|| Error::internal("the site has no comments"))??;
        Ok(Self { site, wanted: Wanted::Comments, start })
    }

    pub fn linked_list(input: &str) -> Result<Self> {
        let site = site_of(input, |site| !site.lists.is_empty(), |_| false)?;
        let mut aim = Self { site, wanted: Wanted::Linked, start: link::parse(input)? };
        match aim.source_at(&aim.start) {
            Some((_, canonical)) => aim.start = canonical,
            None if (site.is_short)(&aim.start) => {}
            None => {
                let message =
                    format!("{} names no list that this tool reads on {}", aim.start.path(), site.name);
                return Err(Error::invalid(
                    message,
                    "Pass the link of an author, a folder or a Zhihu question.",
                ));
            }
        }
        Ok(aim)
    }

    pub fn named_list(site: &'static Site, wanted: Wanted) -> Result<Self> {
        let aim = Self { site, wanted, start: url(site.home) };
        let (_, start) = aim.source_at(&aim.start).ok_or_else(|| {
            let message =
                format!("this tool knows no {} list on {}", format!("{wanted:?}").to_lowercase(), site.name);
            Error::invalid(message, "Read the site's page with browser_read, or search it.")
        })?;
        Ok(Self { start, ..aim })
    }

    /// The source that reads the page at `address`, and that page's canonical address.
    pub fn source_at(&self, address: &Url) -> Option<(&'static Source, Url)> {
        if self.wanted == Wanted::Comments {
            let comments = self.site.comments.as_ref()?;
            return Some((&comments.source, (comments.links.canonical)(address)?));
        }
        self.site.lists.iter().find_map(|list| match (&list.at, self.wanted) {
            (At::Saved(page), Wanted::Saved) | (At::Hot(page), Wanted::Hot) => {
                Some((&list.source, url(page)))
            }
            (At::Link(canonical), Wanted::Linked) if self.site.has(address) => {
                Some((&list.source, canonical(address)?))
            }
            _ => None,
        })
    }

    /// Tells this collection from all others, except for its subject.
    pub fn kind(&self) -> String {
        format!("{} {:?}", self.site.id, self.wanted)
    }

    pub fn start(&self) -> &Url {
        &self.start
    }

    /// Whether this names the subject of a session that began at `first`, perhaps by another link.
    pub fn names(&self, first: &Url, subject: &Subject) -> bool {
        let id = subject.id.as_str();
        let has_id =
            segments(&self.start).contains(&id) || parameter(&self.start, "v").is_some_and(|v| v == id);
        [first, &subject.url].contains(&&self.start) || (self.wanted == Wanted::Comments && has_id)
    }

    /// Opens the page in the site's turn. The address in the result is the one that chose the source.
    pub async fn open<'b, B: Browser>(&self, browser: &'b B) -> Result<(Visit<'b, B>, Url, Subject)> {
        let mut visit = Visit::begin(browser, self.site).await?;
        let address = visit.reach(&self.start, &|address| Some(self.source_at(address)?.1)).await?;
        let source = self.source(&address)?;
        let wanted = if self.wanted == Wanted::Comments { "post" } else { "list" };
        let subject = visit.until(wanted, |seen| (source.subject)(seen, &address)).await?;
        if let Some(next) = &subject.page {
            visit.beat().await;
            visit.open(next).await?;
            visit.until("page", |_| Ok(Parsed::Done(()))).await?;
        }
        Ok((visit, address, subject))
    }

    pub fn source(&self, address: &Url) -> Result<&'static Source> {
        self.source_at(address)
            .map(|(source, _)| source)
            .ok_or_else(|| Error::internal("no source reads the page"))
    }
}
