//! Which collection a call asks for, and the way to its page.

use serde::{Deserialize, Serialize};
use url::Url;

use super::source::{At, Source, Subject};
use crate::base::link;
use crate::driver::Browser;
use crate::sites::address::{parameter, segments, site_of};
use crate::sites::convert::url;
use crate::sites::{Parsed, Site, Visit};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Aim {
    #[serde(with = "by_id")]
    pub site: &'static Site,
    wanted: Wanted,
    /// A canonical address, or a short link.
    start: Url,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

    pub fn is_list(&self) -> bool {
        self.wanted != Wanted::Comments
    }

    /// Whether this names the subject of a session that began with `first`, perhaps by another link.
    pub fn names(&self, first: &Self, subject: &Subject) -> bool {
        let id = subject.id.as_str();
        let has_id =
            segments(&self.start).contains(&id) || parameter(&self.start, "v").is_some_and(|v| v == id);
        let is_there = [&first.start, &subject.url].contains(&&self.start) || (!self.is_list() && has_id);
        is_there && (self.site.id, self.wanted) == (first.site.id, first.wanted)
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

/// A stored site is its id.
mod by_id {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::sites::{Site, named};

    pub fn serialize<S: Serializer>(site: &&Site, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(site.id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<&'static Site, D::Error> {
        named(&String::deserialize(from)?).map_err(D::Error::custom)
    }
}
