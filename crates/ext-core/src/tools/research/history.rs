//! One client's pages, by cursor. A cursor shows the same lines for ever, so citations hold.

use std::collections::HashSet;
use std::sync::Arc;

use super::Lines;
use super::page::Page;
use crate::{Error, Kind, Result};

/// Beyond this, the oldest pages are dropped. Their cursors are not used again.
const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct History {
    pages: Vec<Option<Arc<Page>>>,
}

impl History {
    /// Gives the page the next cursor, unless the view fails.
    pub(super) fn show(&mut self, page: Arc<Page>, first: usize, count: Option<usize>) -> Result<Lines> {
        let view = page.view(self.pages.len(), first, count)?;
        self.pages.push(Some(page));
        self.drop_oldest();
        Ok(Lines(view))
    }

    fn drop_oldest(&mut self) {
        // Scrolling gives one page many cursors, and it counts once.
        let (mut kept, mut bytes) = (HashSet::new(), 0);
        for slot in self.pages.iter_mut().rev() {
            if let Some(page) = slot.as_ref().filter(|_| bytes <= MAX_BYTES)
                && kept.insert(Arc::as_ptr(page))
            {
                bytes += page.bytes();
            }
            slot.take_if(|page| !kept.contains(&Arc::as_ptr(page)));
        }
    }

    /// A negative cursor counts from the end.
    pub(super) fn at(&self, cursor: i64) -> Result<Arc<Page>> {
        let Some(last) = self.pages.len().checked_sub(1) else {
            return Err(Error::new(
                Kind::NoPage,
                "No pages to access!",
                "Begin with `search`, or `open` an address.",
            ));
        };
        let index = usize::try_from(if cursor < 0 { cursor + self.pages.len() as i64 } else { cursor });
        let slot = index.ok().and_then(|index| self.pages.get(index)).ok_or_else(|| {
            let message =
                format!("Cursor `{cursor}` is out of range. Available cursor indices: [0 - {last}].");
            Error::invalid(message, "Use the bracketed number at the start of a result.")
        })?;
        slot.clone().ok_or_else(|| {
            let message = format!(
                "The page at cursor `{cursor}` is gone: the latest {} MiB are kept.",
                MAX_BYTES >> 20
            );
            Error::new(Kind::UnknownSnapshot, message, "Open its address again.")
        })
    }

    pub(super) fn fetched(&self, url: &str) -> Option<Arc<Page>> {
        self.pages.iter().rev().flatten().find(|page| page.is_text_of(url)).cloned()
    }
}
