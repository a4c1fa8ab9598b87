//! The one loop in which calls wait for a page.

use super::{Tab, Until, settle};
use crate::Result;
use crate::base::text::one_line;
use crate::chrome::clock::{self, Deadline};
use crate::page::extract::Style;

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

    pub(super) async fn wait_until(&self, until: Until, limit_ms: u32) -> Result<bool> {
        let text = async |phrase: &str, shown| {
            let rule = &mut Text { phrase: one_line(&phrase.to_lowercase()), shown };
            Ok(self.wait_by(rule, limit_ms).await?.is_some())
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
            Until::Content => settle::await_page(self.call(), self).await,
            Until::Idle => Ok(settle::quiet(self, Deadline::after(limit_ms), 0).await?.1),
            Until::Changed => {
                let (pulse, _) = settle::quiet(self, Deadline::after(0), 0).await?;
                settle::stirs(self, pulse, limit_ms).await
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

impl Rule for Text {
    type Signs = String;
    type Outcome = ();

    async fn signs(&mut self, tab: &Tab) -> Result<String> {
        let glance = || settle::glance(tab.call(), tab, Style::Text);
        Ok(settle::on_final_document(tab.call(), tab, Deadline::after(settle::SETTLE_MS), glance).await?.body)
    }

    fn judge(&mut self, text: String, _now: f64) -> Next<()> {
        match one_line(&text.to_lowercase()).contains(&self.phrase) == self.shown {
            true => Next::Done(()),
            false => Next::Again(100),
        }
    }
}
