//! Waits for a page's data, and tells from each look whether it is still worth waiting.

use std::mem::discriminant;

use super::{QUIET, Visit};
use crate::driver::{Browser, Millis};
use crate::sites::{Login, Obstacle, Seen, pace};
use crate::{Error, Kind, Result};

const LONGEST_WAIT: Millis = 20_000;
/// How long a doubtful sign must last. A starting page can look logged out, or draw a list just
/// before its response has been read.
const SECOND_LOOK: Millis = 1_500;
const RELOADS: u32 = 2;

/// What a parser made of one look.
#[derive(Debug, PartialEq)]
pub enum Parsed<T> {
    Done(T),
    /// From a poorer source. It is used if the better one does not appear.
    Fallback(T),
    Pending,
}

impl<T> Parsed<T> {
    pub fn of(best: Option<T>, fallback: impl FnOnce() -> Option<T>) -> Self {
        best.map(Self::Done).or_else(|| fallback().map(Self::Fallback)).unwrap_or(Self::Pending)
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Parsed<U> {
        match self {
            Self::Done(data) => Parsed::Done(change(data)),
            Self::Fallback(data) => Parsed::Fallback(change(data)),
            Self::Pending => Parsed::Pending,
        }
    }

    pub fn best(best: Option<T>) -> Self {
        Self::of(best, || None)
    }
}

enum Finding<T> {
    Data(T),
    Fallback(T),
    Obstacle(Obstacle),
    UnknownLogin,
    Nothing,
}

impl<B: Browser> Visit<'_, B> {
    /// Waits until `read` finds what is `wanted`. It sees only pages of the site that have passed
    /// the login gate.
    pub async fn until<T>(&mut self, wanted: &str, read: impl Fn(&Seen) -> Result<Parsed<T>>) -> Result<T> {
        let outcome = self.wait_for(wanted, &read).await;
        let is_shut_out =
            !self.passed_gate && outcome.as_ref().is_err_and(|error| error.kind == Kind::LoginRequired);
        let twin = self.opened.as_ref().and_then(|page| self.site.twin_of(page));
        let Some(twin) = twin.filter(|_| is_shut_out) else { return outcome };
        // An account is logged in on one of the site's two hosts only.
        let is_on_twin = twin.host_str() == self.site.twin;
        let second = match self.load(twin).await {
            Ok(()) => self.wait_for(wanted, &read).await,
            Err(_) => return outcome,
        };
        if self.passed_gate {
            pace::ledger(self.browser, self.site).await?.is_on_twin = is_on_twin;
        }
        let is_stopped = second.as_ref().is_err_and(|error| error.kind == Kind::Challenge);
        if self.passed_gate || is_stopped { second } else { outcome }
    }

    async fn wait_for<T>(&mut self, wanted: &str, read: &dyn Fn(&Seen) -> Result<Parsed<T>>) -> Result<T> {
        let started = self.now();
        let mut same_finding = Streak::default();
        let mut same_page = Streak::default();
        let mut reloads = 0;
        loop {
            let now = self.now();
            let seen = self.look().await?;
            let finding = self.judge(&seen, read)?;
            let is_late = now - started >= LONGEST_WAIT || now >= self.deadline + QUIET;
            let is_sure = same_finding.length(discriminant(&finding), now) >= SECOND_LOOK || is_late;
            let is_over = same_page.length(seen.fingerprint(), now) >= QUIET || is_late;
            match finding {
                Finding::Data(data) => return Ok(data),
                Finding::Fallback(data) if is_sure => return Ok(data),
                Finding::Obstacle(Obstacle::Refused(_)) if is_sure && !is_late && reloads < RELOADS => {
                    reloads += 1;
                    same_finding = Streak::default();
                    self.load(self.opened.clone().unwrap_or(seen.url)).await?;
                }
                Finding::Obstacle(Obstacle::Refused(_) | Obstacle::LoggedOut) if !is_sure => {}
                Finding::Obstacle(obstacle) => return Err(self.stop(obstacle).await),
                Finding::UnknownLogin if is_over => {
                    return Err(self.with_page(self.unknown_login(&seen)).await);
                }
                Finding::Nothing if is_over => {
                    return Err(self.changed(format!("found no {wanted}; {}", seen.summary())).await);
                }
                _ => {}
            }
            self.rest(SECOND_LOOK / 3).await?;
        }
    }

    fn judge<T>(&mut self, seen: &Seen, read: impl Fn(&Seen) -> Result<Parsed<T>>) -> Result<Finding<T>> {
        if !self.site.has(&seen.url) {
            return Ok(Finding::Nothing);
        }
        let login = self.site.login(seen);
        self.passed_gate |= matches!(login, Login::In(_));
        let refusal = match self.obstacle(seen) {
            Some(stop @ (Obstacle::Challenge(_) | Obstacle::RateLimited(_))) => {
                return Ok(Finding::Obstacle(stop));
            }
            _ if login == Login::Out => return Ok(Finding::Obstacle(Obstacle::LoggedOut)),
            Some(refusal @ Obstacle::Refused(_)) => Some(Finding::Obstacle(refusal)),
            Some(obstacle) => return Ok(Finding::Obstacle(obstacle)),
            None => None,
        };
        if !self.passed_gate {
            return Ok(refusal.unwrap_or(Finding::UnknownLogin));
        }
        Ok(match read(seen)? {
            Parsed::Done(data) => Finding::Data(data),
            Parsed::Fallback(data) => Finding::Fallback(data),
            Parsed::Pending => refusal.unwrap_or(Finding::Nothing),
        })
    }

    fn unknown_login(&self, seen: &Seen) -> Error {
        Error::new(
            Kind::LoginUnknown,
            format!("cannot tell whether Chrome is logged in to {}: {}", self.site.name, seen.summary()),
            format!(
                "Ask the user to check {} in Chrome. If they are logged in, the site has changed: use \
                 browser_read.",
                self.site.login_url()
            ),
        )
    }
}

/// Measures how long a value has stayed the same.
struct Streak<T>(Option<(T, Millis)>);

impl<T> Default for Streak<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Streak<T> {
    fn length(&mut self, value: T, now: Millis) -> Millis {
        let since = self.0.take().filter(|(last, _)| *last == value).map_or(now, |(_, since)| since);
        self.0 = Some((value, since));
        now - since
    }
}
