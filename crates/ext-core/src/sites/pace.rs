//! Spaces the calls to one site as a person would, and stops them after a challenge.

use serde::{Deserialize, Serialize};

use super::Site;
use crate::driver::{Browser, Held, LeftTab, Millis, Owner, Stored};
use crate::{Error, Kind, Result};

/// A call that would wait longer for its turn is refused, so that the client does not time out.
const LONGEST_QUEUE: Millis = 20_000;
const PAUSE_AFTER_CHALLENGE: Millis = 10 * 60_000;
const PAUSE_AFTER_LIMIT: Millis = 2 * 60_000;

/// What all relays share about one site.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    next_turn: Millis,
    pause: Option<Pause>,
    /// A challenge was seen, so searches go through the site's search box from now on.
    pub was_challenged: bool,
    /// The login was found on the site's second host.
    pub is_on_twin: bool,
}

impl Stored for Ledger {
    const NAME: &'static str = "ledger";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pause {
    until: Millis,
    cause: Error,
    /// The tab with the challenge. Once the user has dealt with it, the pause is over.
    tab: Option<LeftTab>,
}

pub async fn ledger(browser: &impl Browser, site: &Site) -> Result<Held<Ledger>> {
    browser.state_of(Owner::Profile, site.id).await
}

/// Waits until `site` may be called.
pub async fn take_turn(browser: &impl Browser, site: &Site) -> Result<()> {
    refuse_if_paused(browser, site).await?;
    let (mut ledger, now) = (ledger(browser, site).await?, browser.now());
    let wait = (ledger.next_turn - now).max(0);
    // Whatever the pace, one call may wait behind another.
    if wait > LONGEST_QUEUE.max(scaled(browser, site.gap * 5 / 4)) {
        return Err(Error::new(
            Kind::RateLimited,
            format!("too many calls to {} are waiting; they are spaced to protect the account", site.name),
            format!("Call again in {} s, one call at a time.", wait / 1000),
        ));
    }
    // Even spacing marks a program, so the clock's last digits add up to a quarter.
    ledger.next_turn = now + wait + scaled(browser, site.gap + now % (site.gap / 4 + 1));
    drop(ledger);
    browser.sleep(wait).await;
    refuse_if_paused(browser, site).await
}

/// Stops calls to `site` for a while. `tab` shows a challenge, if that is the cause.
pub async fn pause(browser: &impl Browser, site: &Site, cause: &Error, tab: Option<LeftTab>) -> Result<()> {
    let until = browser.now() + if tab.is_some() { PAUSE_AFTER_CHALLENGE } else { PAUSE_AFTER_LIMIT };
    let mut ledger = ledger(browser, site).await?;
    ledger.was_challenged |= tab.is_some();
    ledger.pause = Some(Pause { until, cause: cause.clone(), tab });
    Ok(())
}

pub async fn refuse_if_paused(browser: &impl Browser, site: &Site) -> Result<()> {
    let mut ledger = ledger(browser, site).await?;
    let Some(pause) = ledger.pause.clone() else { return Ok(()) };
    let left = pause.until - browser.now();
    let is_answered = match &pause.tab {
        Some(tab) => !browser.is_untouched(tab).await,
        None => false,
    };
    if left <= 0 || is_answered {
        ledger.pause = None;
        return Ok(());
    }
    let message = format!("calls are paused for {} s more, because {}", left / 1000 + 1, pause.cause);
    Err(Error { message, ..pause.cause })
}

/// A pause at the user's pace.
pub fn scaled(browser: &impl Browser, span: Millis) -> Millis {
    (span as f64 * browser.settings().site_pace.unwrap_or(1.0)) as Millis
}
