//! One client's pages, by cursor. A cursor shows the same lines for ever, so citations hold.
//!
//! The pages lie in the relay's journal, which outlasts the worker and Chrome. A cursor is an entry's number.

use serde::{Deserialize, Serialize};

use super::Lines;
use super::page::NumberedText;
use crate::driver::Call;
use crate::wire::protocol::Question;
use crate::wire::service::{Entry, Recalled};
use crate::{Error, Kind, Result};

#[derive(Serialize, Deserialize)]
enum Kept<T> {
    Page(T),
    /// Scrolling gives one page many cursors, and it is kept once.
    SameAs(usize),
}

/// A page, and the cursor that it is kept at, once it has one.
pub struct Visited {
    pub page: NumberedText,
    pub cursor: Option<usize>,
}

impl Visited {
    pub fn new(page: NumberedText) -> Self {
        Self { page, cursor: None }
    }

    /// A negative cursor counts from the end.
    pub async fn at(call: &Call, cursor: i64) -> Result<Self> {
        let mut wanted = cursor;
        loop {
            let Recalled { count, number, text } =
                call.ask(Question::Recall(Entry::Numbered(wanted))).await?;
            let Some(text) = text else { return Err(missing(cursor, count, number.is_some())) };
            match serde_json::from_str(&text)? {
                Kept::Page(page) => return Ok(Self { page, cursor: number }),
                Kept::SameAs(first) => wanted = first as i64,
            }
        }
    }

    /// The text of an address, if it was fetched before.
    pub async fn fetched(call: &Call, url: &str) -> Result<Option<Self>> {
        let Recalled { number, text, .. } = call.ask(Question::Recall(Entry::Named(url.into()))).await?;
        Ok(match text.as_deref().map(serde_json::from_str).transpose()? {
            Some(Kept::Page(page)) => Some(Self { page, cursor: number }),
            _ => None,
        })
    }

    /// Gives the page the next cursor, unless the view fails.
    pub async fn show(self, call: &Call, first: usize, count: Option<usize>) -> Result<Lines> {
        let view = self.page.view(first, count)?;
        let (kept, names) = match self.cursor {
            Some(first) => (Kept::SameAs(first), Vec::new()),
            None => (Kept::Page(&self.page), self.page.addresses()),
        };
        let cursor: usize = call.ask(Question::Keep { names, text: serde_json::to_string(&kept)? }).await?;
        Ok(Lines(format!("[{cursor}] {view}")))
    }
}

fn missing(cursor: i64, count: usize, existed: bool) -> Error {
    match count.checked_sub(1) {
        None => Error::new(Kind::NoPage, "No pages to access!", "Begin with `search`, or `open` an address."),
        Some(_) if existed => {
            let message = format!("The page at cursor `{cursor}` has made room for later ones.");
            Error::new(Kind::UnknownSnapshot, message, "Open its address again.")
        }
        Some(last) => Error::invalid(
            format!("Cursor `{cursor}` is out of range. Available cursor indices: [0 - {last}]."),
            "Use the bracketed number at the start of a result.",
        ),
    }
}
