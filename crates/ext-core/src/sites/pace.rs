//! Spaces the calls to one site as a person would, and stops them after a challenge.

use serde::{Deserialize, Serialize};

use super::Site;
use super::page::{Millis, Page};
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
    /// Clicks whose effect was not seen, each with the time until which it may still come.
    pub unverified: std::collections::BTreeMap<String, Millis>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pause {
    until: Millis,
    cause: Error,
    /// The tab with the challenge. Once the user has dealt with it, the pause is over.
    tab: Option<LeftTab>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftTab {
    pub id: i32,
    pub url: String,
}

/// Waits until `site` may be called.
pub async fn take_turn(page: &impl Page, site: &Site) -> Result<()> {
    refuse_if_paused(page, site).await?;
    let now = page.now();
    // Even spacing marks a program, so the clock's last digits add up to a quarter.
    let gap = scaled(page, site.gap + now % (site.gap / 4 + 1));
    // Whatever the pace, one call may wait behind another.
    let longest = LONGEST_QUEUE.max(scaled(page, site.gap * 5 / 4));
    let reserve = |ledger: &mut Ledger| {
        let wait = (ledger.next_turn - now).max(0);
        if wait <= longest {
            ledger.next_turn = now + wait + gap;
        }
        wait
    };
    match page.ledger(site, reserve).await? {
        0 => Ok(()),
        wait if wait > longest => Err(Error::new(
            Kind::RateLimited,
            format!("too many calls to {} are waiting; they are spaced to protect the account", site.name),
            format!("Call again in {} s, one call at a time.", wait / 1000),
        )),
        wait => {
            page.sleep(wait).await;
            refuse_if_paused(page, site).await
        }
    }
}

/// The short pause before a scroll, a click or the next page within one call.
pub async fn beat(page: &impl Page, site: &Site) {
    page.sleep(scaled(page, site.gap / 5)).await;
}

/// Stops calls to `site` for a while. `tab` shows a challenge, if that is the cause.
pub async fn pause(page: &impl Page, site: &Site, cause: &Error, tab: Option<LeftTab>) -> Result<()> {
    let until = page.now() + if tab.is_some() { PAUSE_AFTER_CHALLENGE } else { PAUSE_AFTER_LIMIT };
    let record = |ledger: &mut Ledger| {
        ledger.was_challenged |= tab.is_some();
        ledger.pause = Some(Pause { until, cause: cause.clone(), tab });
    };
    page.ledger(site, record).await
}

async fn refuse_if_paused(page: &impl Page, site: &Site) -> Result<()> {
    let Some(pause) = page.ledger(site, |ledger| ledger.pause.clone()).await? else { return Ok(()) };
    let left = pause.until - page.now();
    let is_answered = match &pause.tab {
        Some(tab) => !page.is_untouched(tab).await,
        None => false,
    };
    if left <= 0 || is_answered {
        return page.ledger(site, |ledger| ledger.pause = None).await;
    }
    let message = format!("calls are paused for {} s more, because {}", left / 1000 + 1, pause.cause);
    Err(Error { message, ..pause.cause })
}

fn scaled(page: &impl Page, span: Millis) -> Millis {
    (span as f64 * page.pace()) as Millis
}
