//! The one loop in which calls wait for a page.

mod changed;
mod content;
mod idle;

pub(super) use self::changed::Changed;
pub use self::content::Content;
use self::idle::Idle;
use super::navigation::load_error;
use super::{Tab, Until};
use crate::base::text::one_line;
use crate::chrome::TabState;
use crate::chrome::clock::{self, Deadline};
use crate::page::extract::Style;
use crate::{Error, Kind, Result};

/// What a rule makes of the signs.
#[derive(Debug, PartialEq)]
pub enum Next<T> {
    Done(T),
    /// Look again after this many milliseconds.
    Again(u32),
}

/// One kind of waiting. All that it decides is in [`Self::judge`], which needs no browser.
pub trait Rule {
    type Signs;
    type Outcome;

    async fn signs(&mut self, tab: &Tab) -> Result<Self::Signs>;

    /// `now` is Unix time in milliseconds, as are the times in a tab's state.
    fn judge(&mut self, signs: Self::Signs, now: f64) -> Next<Self::Outcome>;

    /// Resolves when it is worth looking again before the time that [`Self::judge`] gave.
    async fn stirred(&mut self, _tab: &Tab) -> Result<()> {
        std::future::pending().await
    }
}

impl Tab {
    /// Gives nothing if the rule is not done within the limit. It looks once more as the limit passes.
    pub async fn wait_by<R: Rule>(&self, rule: &mut R, limit_ms: u32) -> Result<Option<R::Outcome>> {
        let deadline = Deadline::after(limit_ms);
        loop {
            let signs = rule.signs(self).await?;
            match rule.judge(signs, clock::now()) {
                Next::Done(outcome) => return Ok(Some(outcome)),
                Next::Again(_) if deadline.passed() => return Ok(None),
                Next::Again(0) => {}
                Next::Again(ms) => drop(self.race(ms.min(deadline.left_ms()), rule.stirred(self)).await?),
            }
        }
    }

    /// Runs `work` on the tab's document, and anew on each that replaces it within the limit.
    pub async fn on_final_document<T, F: Future<Output = Result<T>>>(
        &self,
        limit_ms: u32,
        work: impl Fn() -> F,
    ) -> Result<T> {
        let deadline = Deadline::after(limit_ms);
        loop {
            let commits = self.state(|state| state.commits);
            // A navigation that is aborted, as for an empty reply, leaves the document in place.
            let is_replaced = |state: &TabState| state.commits != commits || state.shows_error_page();
            let reading = async { Some(work().await) };
            if let Some(outcome) =
                clock::either(self.when(|state| is_replaced(state).then_some(None)), reading).await
            {
                self.until(deadline.left_ms(), |state| !state.navigating).await?;
                // A call into a document that is being replaced fails before the event says so.
                let grace =
                    if outcome.as_ref().is_err_and(|error| error.kind == Kind::Browser) { 1_000 } else { 0 };
                if !self.state(is_replaced) && (grace == 0 || !self.until(grace, is_replaced).await?) {
                    return outcome;
                }
            }
            self.admit_page().await?;
            load_error(self).map_or(Ok(()), Err)?;
            if deadline.passed() {
                let hint = "Open it with browser_snapshot to see where it goes.";
                return Err(Error::new(Kind::Timeout, "the page keeps reloading or moving on", hint));
            }
        }
    }

    pub(super) async fn wait_until(&self, until: Until, limit_ms: u32) -> Result<bool> {
        let text = async |phrase: &str, shown| {
            Ok(self.wait_by(&mut Text::new(phrase, shown), limit_ms).await?.is_some())
        };
        match until {
            Until::Parsed => {
                self.until(limit_ms, |state| state.failure.is_some() || (state.parsed && !state.navigating))
                    .await
            }
            Until::Loaded => {
                self.until(limit_ms, |state| state.failure.is_some() || (state.loaded && !state.navigating))
                    .await
            }
            Until::Content => self.await_usable(limit_ms).await,
            Until::Idle => {
                let deadline = Deadline::after(limit_ms);
                let rest = || Idle::default().wait(self, deadline.left_ms());
                Ok(self.on_final_document(limit_ms.max(super::page::LOOK_MS), rest).await?.1)
            }
            Until::Changed => {
                let mut rule = self.changed.get();
                let changed = self.wait_by(&mut rule, limit_ms).await?;
                self.changed.set(rule);
                Ok(changed.is_some())
            }
            Until::Text(phrase) => text(&phrase, true).await,
            Until::NoText(phrase) => text(&phrase, false).await,
            Until::Elapsed => self.until(limit_ms, |_| false).await.map(|_| true),
        }
    }
}

struct Text {
    phrase: String,
    shown: bool,
}

impl Text {
    fn new(phrase: &str, shown: bool) -> Self {
        Self { phrase: one_line(&phrase.to_lowercase()), shown }
    }
}

impl Rule for Text {
    type Signs = String;
    type Outcome = ();

    async fn signs(&mut self, tab: &Tab) -> Result<String> {
        Ok(tab.text(Style::Text).await?.body)
    }

    fn judge(&mut self, text: String, _now: f64) -> Next<()> {
        match one_line(&text.to_lowercase()).contains(&self.phrase) == self.shown {
            true => Next::Done(()),
            false => Next::Again(100),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_whatever_its_case_and_spacing() {
        let is_done = |text: &str, shown| {
            Text::new("order\u{a0}Placed ", shown).judge(text.into(), 0.0) == Next::Done(())
        };
        assert!(is_done("Your ORDER\n placed.", true) && !is_done("Order pending", true));
        assert!(is_done("Order pending", false) && !is_done("order placed", false));
    }
}
