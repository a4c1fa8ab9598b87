//! Waiting until no request is open and the document rests.

use serde::Deserialize;

use super::{Next, Rule};
use crate::Result;
use crate::chrome::clock;
use crate::driver::Tab;
use crate::page::look::{Script, looks};

pub const QUIET_MS: u32 = 100;
/// A request shows only once the site's service worker has passed it on, and gets this long for that.
const WORKER_MS: u32 = 400;
/// How long a page that never rests, such as a ticker or a poller, is given to do so.
pub(super) const CAP_MS: f64 = 3_000.0;
/// What is left of that, at least, when a slow first request has ended.
const AFTER_FIRST_MS: f64 = 1_000.0;
/// An open request older than this is taken for a stream.
const REQUEST_MS: f64 = 6_000.0;
/// How often a wait for a request or a timer looks whether it is still worth it.
const RECHECK_MS: u32 = 250;

looks! { in Script::READING;
    pub(super) struct MeasureActivity { after_load_ms: u32 } = measureActivity -> Activity;
    /// Returns once there have been more changes than `known`.
    struct NextChange { known: u32 } = nextChange -> ();
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Activity {
    pub changes: u32,
    pub quiet_ms: u32,
    pub scripted: bool,
    /// How many timers the page has ever set, and how many animation frames it has asked for.
    pub timers: u32,
    pub frames: u32,
    /// Whether the timers that were due by the moment that we asked about have fired.
    pub is_past: bool,
    /// Whether the document came through a service worker.
    pub has_worker: bool,
}

impl Activity {
    pub fn is_scheduled(self) -> bool {
        self.timers > 0 || self.frames > 0
    }

    /// Returns when the document changes after this, or a request moves.
    pub async fn next(self, tab: &Tab) -> Result<()> {
        let (top, before) = (tab.top(), tab.state(|state| state.last_request_at));
        let requests = tab.when(|state| (state.last_request_at > before).then_some(Ok(())));
        clock::either(top.look(NextChange { known: self.changes }), requests).await
    }
}

#[derive(Default)]
pub struct Idle {
    least_quiet_ms: u32,
    /// The page's timers that are due this long after its load are waited for.
    timers_ms: u32,
    began: Option<f64>,
    first_was_open_at: f64,
    activity: Activity,
    awaited: Awaited,
}

#[derive(Default)]
enum Awaited {
    #[default]
    Rest,
    Requests,
    Timers,
}

#[derive(Default)]
pub struct Stirrings {
    activity: Activity,
    /// When each open request began.
    requests: Vec<f64>,
    last_request_at: f64,
}

impl Idle {
    pub fn new(least_quiet_ms: u32, timers_ms: u32) -> Self {
        Self { least_quiet_ms, timers_ms, ..Self::default() }
    }

    /// Also says whether the page came to rest.
    pub async fn wait(mut self, tab: &Tab, limit_ms: u32) -> Result<(Activity, bool)> {
        let has_rested = tab.wait_by(&mut self, limit_ms).await?;
        Ok((self.activity, has_rested == Some(true)))
    }
}

impl Rule for Idle {
    type Signs = Stirrings;
    type Outcome = bool;

    async fn signs(&mut self, tab: &Tab) -> Result<Stirrings> {
        let activity = tab.top().look(MeasureActivity { after_load_ms: self.timers_ms }).await?;
        Ok(tab.state(|state| Stirrings {
            activity,
            requests: state.requests.values().copied().collect(),
            last_request_at: state.last_request_at,
        }))
    }

    fn judge(
        &mut self,
        Stirrings { activity, requests, last_request_at }: Stirrings,
        now: f64,
    ) -> Next<bool> {
        let began = *self.began.get_or_insert(now);
        let oldest_open = requests.into_iter().filter(|at| now - at <= REQUEST_MS).reduce(f64::min);
        let needed = match last_request_at > 0.0 || activity.is_scheduled() {
            _ if !activity.scripted => 0,
            _ if activity.has_worker && last_request_at == 0.0 => WORKER_MS.max(self.least_quiet_ms),
            true => QUIET_MS.max(self.least_quiet_ms),
            false => self.least_quiet_ms,
        };
        let rested = activity.quiet_ms.min((now - last_request_at) as u32);
        let awaits_timers =
            self.timers_ms > 0 && activity.scripted && activity.timers > 0 && !activity.is_past;
        self.activity = activity;
        // A slow request from the start is worth more than the cap; a poller's later ones are not.
        if oldest_open.is_some_and(|at| at <= began) {
            self.first_was_open_at = now;
        }
        let cap = (began + CAP_MS).max(self.first_was_open_at + AFTER_FIRST_MS);
        let (awaited, ms) = match oldest_open {
            None if rested >= needed && !awaits_timers => return Next::Done(true),
            _ if now >= cap => return Next::Done(false),
            Some(_) => (Awaited::Requests, RECHECK_MS),
            None if rested < needed => (Awaited::Rest, needed - rested),
            None => (Awaited::Timers, RECHECK_MS),
        };
        self.awaited = awaited;
        Next::Again(ms)
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        let fetching_is =
            |wanted| tab.when(move |state| (state.is_fetching(0.0, REQUEST_MS) == wanted).then_some(Ok(())));
        match self.awaited {
            Awaited::Rest => fetching_is(true).await,
            Awaited::Requests => fetching_is(false).await,
            Awaited::Timers => self.activity.next(tab).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The clock starts late, since a time of zero means that there has been no request.
    const START: f64 = 1e6;

    /// Runs the rule on a virtual clock, over a page that is a function of the time since the start.
    fn run(mut idle: Idle, page: impl Fn(u32) -> Stirrings) -> (u32, bool) {
        let mut time = 0;
        loop {
            match idle.judge(page(time), START + f64::from(time)) {
                Next::Done(has_rested) => return (time, has_rested),
                Next::Again(ms) => time += ms,
            }
        }
    }

    fn scripted(quiet_ms: u32, timers: u32) -> Stirrings {
        Stirrings {
            activity: Activity { quiet_ms, timers, scripted: true, ..Activity::default() },
            ..Stirrings::default()
        }
    }

    fn requesting(from: u32, to: u32, time: u32) -> Stirrings {
        let at = |time| START + f64::from(time);
        match time < to {
            true => Stirrings { requests: vec![at(from)], last_request_at: at(from), ..scripted(time, 0) },
            false => Stirrings { last_request_at: at(to), ..scripted(time, 0) },
        }
    }

    #[test]
    fn only_a_page_that_has_stirred_needs_a_rest() {
        assert_eq!(run(Idle::default(), |_| Stirrings::default()), (0, true));
        assert_eq!(run(Idle::new(0, 800), |time| scripted(time, 0)), (0, true));
        assert_eq!(run(Idle::default(), |time| scripted(time, 1)), (QUIET_MS, true));
    }

    #[test]
    fn a_slow_first_request_is_waited_for_and_an_endless_one_is_a_stream() {
        assert_eq!(run(Idle::default(), |time| requesting(0, 5_000, time)), (5_000 + QUIET_MS, true));
        assert_eq!(run(Idle::default(), |time| requesting(0, u32::MAX, time)), (6_000 + RECHECK_MS, true));
    }

    #[test]
    fn a_request_that_a_service_worker_has_yet_to_pass_on_is_waited_for() {
        let page = |time| {
            let mut page = if time < 300 { scripted(time, 0) } else { requesting(300, 2_000, time) };
            page.activity.has_worker = true;
            page
        };
        assert!(matches!(run(Idle::default(), page), (2_000.., true)));
    }

    #[test]
    fn a_ticker_and_a_poller_are_given_up_on() {
        assert_eq!(run(Idle::default(), |_| scripted(0, 1)), (3_000, false));
        assert_eq!(run(Idle::default(), |time| requesting(time, u32::MAX, time)), (3_000, false));
    }

    #[test]
    fn timers_are_waited_for_by_the_pages_own_clock() {
        let throttled = |past_at| {
            move |time| {
                let mut page = scripted(time, 1);
                page.activity.is_past = time >= past_at;
                page
            }
        };
        assert_eq!(run(Idle::new(0, 800), throttled(1_600)), (1_600, true));
        assert!(!run(Idle::new(0, 800), throttled(u32::MAX)).1);
    }
}
