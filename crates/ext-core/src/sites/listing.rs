//! Lists of results: each item once, page after page, with a note of what is missing.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Parsed, Seen, Visit};
use crate::driver::{Browser, Input, Locator, Millis};
use crate::{Error, Kind, Result};

/// Far enough to reach the end of any list.
pub const TO_THE_END: f64 = 100_000.0;
/// About a screen. A list that is read from the screen may drop the rows that have left it.
const ONE_SCREEN: f64 = 900.0;
const WAIT_PER_SCROLL: Millis = 1_500;
const IDLE_SCROLLS: u32 = 5;

/// The fields for which the site gave no value. They take their empty form in the result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    fields: BTreeSet<&'static str>,
    notes: BTreeSet<&'static str>,
}

impl Gaps {
    pub fn or_empty<T: Default>(&mut self, field: &'static str, value: Option<T>) -> T {
        value.unwrap_or_else(|| {
            self.fields.insert(field);
            T::default()
        })
    }

    /// A warning of the parser's own.
    pub fn note(&mut self, warning: &'static str) {
        self.notes.insert(warning);
    }

    pub fn extend(&mut self, other: Self) {
        self.fields.extend(other.fields);
        self.notes.extend(other.notes);
    }

    pub fn warnings(&self) -> Vec<String> {
        let fields = self.fields.iter().copied().collect::<Vec<_>>().join(", ");
        let empty = format!("Where these are empty or 0, the site gave no value: {fields}.");
        let notes = self.notes.iter().map(|note| note.to_string());
        notes.chain((!fields.is_empty()).then_some(empty)).collect()
    }
}

pub trait Keyed {
    /// What two copies of one item have in common.
    fn key(&self) -> &str;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Numbered<T> {
    pub index: usize,
    #[serde(flatten)]
    pub item: T,
}

/// Numbers `items`, of which `skipped` came before.
pub fn numbered<T>(items: impl IntoIterator<Item = T>, skipped: usize) -> Vec<Numbered<T>> {
    items.into_iter().zip(skipped + 1..).map(|(item, index)| Numbered { index, item }).collect()
}

#[derive(Debug)]
pub struct Listing<T> {
    pub items: Vec<T>,
    /// False only when the site has said that the list ends.
    pub has_more: bool,
    /// How many items there were at the end of each page.
    pub page_ends: Vec<usize>,
    pub gaps: Gaps,
    /// Why paging stopped early.
    pub stopped: Option<Error>,
    keys: HashSet<String>,
}

impl<T: Keyed> Listing<T> {
    pub fn new() -> Self {
        let (items, page_ends, gaps, keys) = Default::default();
        Self { items, has_more: true, page_ends, gaps, stopped: None, keys }
    }

    /// The list for which the site says "no results".
    pub fn empty() -> Self {
        Self { has_more: false, page_ends: vec![0], ..Self::new() }
    }

    /// Adds one page. A page with no usable entry counts only if it is empty and ends the list:
    /// anything else is a form that is not understood.
    pub fn add_page<E>(
        &mut self,
        entries: impl IntoIterator<Item = E>,
        has_more: Option<bool>,
        parse: impl Fn(E, &mut Gaps) -> Option<T>,
    ) {
        let parsed: Vec<_> = entries.into_iter().map(|entry| parse(entry, &mut self.gaps)).collect();
        if parsed.iter().any(Option::is_some) || (parsed.is_empty() && has_more == Some(false)) {
            self.extend(parsed.into_iter().flatten());
            self.end_page(has_more);
        }
    }

    /// Counts a page that was understood, even if it had nothing that is wanted.
    pub fn end_page(&mut self, has_more: Option<bool>) {
        self.has_more = has_more.unwrap_or(true);
        self.page_ends.push(self.items.len());
    }

    /// A list of one page, if that page is understood.
    pub fn of<E>(
        entries: impl IntoIterator<Item = E>,
        has_more: Option<bool>,
        parse: impl Fn(E, &mut Gaps) -> Option<T>,
    ) -> Option<Self> {
        let mut listing = Self::new();
        listing.add_page(entries, has_more, parse);
        listing.understood()
    }

    pub fn understood(self) -> Option<Self> {
        (!self.page_ends.is_empty()).then_some(self)
    }

    /// Adds those of `items` that are new.
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items.into_iter().filter(|item| self.keys.insert(item.key().into())));
    }

    /// Takes in a later reading of the same list, and tells whether it brought anything.
    pub fn absorb(&mut self, later: Self) -> bool {
        let before = (self.items.len(), self.page_ends.len(), self.has_more);
        self.extend(later.items);
        self.gaps.extend(later.gaps);
        (self.has_more, self.page_ends) = (later.has_more, later.page_ends);
        before != (self.items.len(), self.page_ends.len(), self.has_more)
    }

    pub fn warnings(&self) -> Vec<String> {
        let stopped = |error: &Error| format!("The list may be cut short: {error}. {}", error.hint);
        self.stopped.iter().map(stopped).chain(self.gaps.warnings()).collect()
    }

    /// Fails if paging stopped before the first wanted item, since an empty list would mislead.
    pub fn reaches(&self, skipped: usize) -> Result<()> {
        self.stopped.clone().filter(|_| self.items.len() <= skipped).map_or(Ok(()), Err)
    }
}

impl<T: Keyed> Default for Listing<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Browser> Visit<'_, B> {
    /// Reads a list that grows as the page is scrolled, until it ends or there is `enough`.
    pub async fn gather<T: Keyed>(
        &mut self,
        wanted: &str,
        read: impl Fn(&Seen) -> Result<Parsed<Listing<T>>>,
        enough: impl Fn(&Listing<T>) -> bool,
    ) -> Result<Listing<T>> {
        let tell_source = |seen: &Seen| {
            Ok(match read(seen)? {
                Parsed::Done(listing) => Parsed::Done((listing, TO_THE_END)),
                Parsed::Fallback(listing) => Parsed::Fallback((listing, ONE_SCREEN)),
                Parsed::Pending => Parsed::Pending,
            })
        };
        let (mut listing, distance) = self.until(wanted, tell_source).await?;
        while listing.has_more && listing.stopped.is_none() && !enough(&listing) {
            listing.stopped = self.scroll_on(&mut listing, distance, &read).await.err();
        }
        Ok(listing)
    }

    async fn scroll_on<T: Keyed>(
        &mut self,
        listing: &mut Listing<T>,
        distance: f64,
        read: impl Fn(&Seen) -> Result<Parsed<Listing<T>>>,
    ) -> Result<()> {
        self.beat().await;
        for _ in 0..IDLE_SCROLLS {
            self.need_time()?;
            self.act(Locator::Focus, Input::Wheel(distance)).await?;
            let grew = |seen: &Seen| match read(seen) {
                Ok(Parsed::Done(later) | Parsed::Fallback(later)) => listing.absorb(later),
                _ => false,
            };
            if self.soon(WAIT_PER_SCROLL, grew).await? {
                return Ok(());
            }
        }
        Err(Error::new(
            Kind::NoContent,
            format!("{} loaded nothing more after {} items", self.site.name, listing.items.len()),
            "These may be all that there are.",
        ))
    }

    pub fn need_time(&self) -> Result<()> {
        if self.has_time() {
            return Ok(());
        }
        Err(Error::new(
            Kind::Timeout,
            format!("paging through {} at a person's pace takes more than one call's time", self.site.name),
            "Ask for an earlier page, or narrow the search.",
        ))
    }
}
