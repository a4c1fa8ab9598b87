//! Waits for what an action caused, and no longer.
//!
//! An action is over when no navigation is pending, the requests and timers that it started have
//! ended, and a frame has been drawn with no change. An action that starts none of these costs one frame.

use futures_util::future::{join, join_all, try_join, try_join_all};
use serde::Deserialize;

use super::{Frame, Next, Rule, Script, Tab};
use crate::chrome::{ABORTED, TabState, clock};
use crate::page::look::looks;
use crate::page::messages;
use crate::{Kind, Result};

const BUSY_CAP_MS: u32 = 10_000;
pub const NAVIGATION_MS: u32 = 25_000;
/// How long Chrome may take to tell of a request or a navigation that the page has begun.
pub const ANNOUNCE_MS: f64 = 1_000.0;
/// Requests that begin later than this belong to a poller.
const CAUSED_MS: f64 = 3_000.0;
/// How long a page gets to show a reply once it has it, and the longest pause within a script's animation.
const RENDER_MS: f64 = 100.0;
/// A page that changes in every frame for this long never rests.
const MOVING_MS: f64 = 2_000.0;
/// Pages put work off by a frame or two, but some ask for frames for ever.
const DRAWING_ROUNDS: u32 = 4;
/// A wheel event takes a few frames to move anything.
const SCROLL_START_MS: f64 = 400.0;

looks! { in Script::ACTING;
    struct BeginWatch = beginWatch -> ();
    struct EffectsSoFar = effectsSoFar -> Option<Seen>;
    struct EndWatch = endWatch -> ();
}

looks! { in Script::MAIN_WORLD;
    struct WatchTimers { step: &'static str } = watchTimers -> Option<Pending>;
}

/// Begun before the input is sent, since a navigation can start before the input returns.
pub struct Watch {
    pub tab: Tab,
    /// The address that the tab showed before.
    pub url: Option<url::Url>,
    frames: Vec<Frame>,
    began: f64,
    commits: u32,
    expects_navigation: bool,
    expects_scroll: bool,
}

#[derive(Default, Deserialize)]
struct Seen {
    changes: u32,
    scrolls: u32,
    leaving: bool,
    links: Vec<super::Link>,
    /// The captures of what the page has announced, or has shown and taken away again.
    messages: Vec<String>,
    moving: bool,
    drawing: bool,
}

/// The page could forge this, which only costs time up to the cap.
#[derive(Default, Deserialize)]
struct Pending {
    requests: u32,
    timers_ms: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct Effects {
    /// Whether anything at all came of the action.
    pub any: bool,
    pub scrolled: bool,
    /// Whether the action left its document, or a dialog blocks it.
    pub interrupted: bool,
    /// The links that would have opened in a new tab.
    pub links: Vec<super::Link>,
    pub messages: Vec<String>,
    pub still_busy: bool,
}

impl Watch {
    /// Watches the documents that the input may reach.
    pub async fn over(tab: &Tab, frames: Vec<Frame>) -> Result<Self> {
        let (commits, url) = tab.update(|state| {
            state.failure.take_if(|(_, code)| code == ABORTED);
            (state.commits, state.url.clone())
        });
        let mut watch = Self {
            tab: tab.clone(),
            url,
            frames: Vec::new(),
            began: clock::now(),
            commits,
            expects_navigation: false,
            expects_scroll: false,
        };
        tab.hold_back_file_choosers(true);
        try_join(tab.begin_action(), watch.look_at(frames)).await?;
        Ok(watch)
    }

    pub async fn look_at(&mut self, frames: Vec<Frame>) -> Result<()> {
        self.frames = frames;
        let begin = self
            .frames
            .iter()
            .map(|frame| try_join(frame.look(BeginWatch), frame.look(WatchTimers { step: "begin" })));
        try_join_all(begin).await.map(drop)
    }

    pub fn expecting_navigation(mut self) -> Self {
        self.expects_navigation = true;
        self
    }

    pub fn expecting_scroll(mut self) -> Self {
        self.expects_scroll = true;
        self
    }

    pub fn has_left(&self, state: &TabState) -> bool {
        state.commits != self.commits || state.shows_error_page()
    }

    pub async fn settle(&self) -> Result<Effects> {
        self.rest(NAVIGATION_MS + BUSY_CAP_MS * 2).await
    }

    /// As [`Self::settle`], for at most `ms`.
    pub async fn rest(&self, ms: u32) -> Result<Effects> {
        let course = Course::new(self.began, clock::now(), self.expects_navigation, self.expects_scroll);
        let mut rule = Settling { watch: self, course };
        let still_busy = self.tab.wait_by(&mut rule, ms).await? != Some(true);
        Ok(Effects { still_busy, messages: messages::read(&rule.course.captures), ..rule.course.effects })
    }

    /// The sum over all watched documents. One that has gone counts as leaving.
    async fn look(&self) -> Result<(Seen, Pending)> {
        let look = |frame: Frame| async move {
            join(frame.look(EffectsSoFar), frame.look(WatchTimers { step: "look" })).await
        };
        let looks = async { Ok(join_all(self.frames.iter().cloned().map(look)).await) };
        let left = self.tab.when(|state| self.has_left(state).then(|| Ok(Vec::new())));
        let (mut all, mut waiting) = (Seen::default(), Pending::default());
        for (seen, pending) in self.tab.expect(BUSY_CAP_MS * 2, clock::either(left, looks)).await? {
            let seen = match seen {
                Err(error) if error.kind != Kind::Browser => return Err(error),
                seen => seen.ok().flatten().unwrap_or(Seen { leaving: true, changes: 1, ..Seen::default() }),
            };
            let pending = pending.ok().flatten().unwrap_or_default();
            (all.changes, all.scrolls) = (all.changes + seen.changes, all.scrolls + seen.scrolls);
            (all.leaving, all.moving, all.drawing) =
                (all.leaving | seen.leaving, all.moving | seen.moving, all.drawing | seen.drawing);
            all.links.extend(seen.links);
            all.messages.extend(seen.messages);
            waiting = Pending {
                requests: waiting.requests.max(pending.requests),
                timers_ms: waiting.timers_ms.max(pending.timers_ms),
            };
        }
        Ok((all, waiting))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        for frame in &self.frames {
            frame.tell(EndWatch);
            frame.tell(WatchTimers { step: "end" });
        }
        self.tab.hold_back_file_choosers(false);
        self.tab.end_action();
    }
}

#[derive(Default)]
struct Signs {
    seen: Seen,
    pending: Pending,
    navigating: bool,
    has_left: bool,
    /// Whether the address has changed, or a navigation has failed.
    moved: bool,
    /// Whether a request that the action caused is open.
    fetching: bool,
    requested_at: f64,
}

struct Settling<'a> {
    watch: &'a Watch,
    course: Course,
}

impl Rule for Settling<'_> {
    type Signs = Signs;
    /// Whether the page came to rest.
    type Outcome = bool;

    async fn signs(&mut self, tab: &Tab) -> Result<Signs> {
        let (watch, caused) = (self.watch, self.watch.began..self.course.sent_at + CAUSED_MS);
        let is_leaving = tab.state(|state| state.navigating || watch.has_left(state));
        let (seen, pending) = if is_leaving {
            (Seen { leaving: true, ..Seen::default() }, Pending::default())
        } else {
            watch.look().await?
        };
        Ok(tab.state(|state| Signs {
            seen,
            pending,
            navigating: state.navigating,
            has_left: watch.has_left(state),
            moved: state.url != watch.url || state.failure.is_some(),
            fetching: state.requests.values().any(|at| caused.contains(at)),
            requested_at: state.last_request_at,
        }))
    }

    fn judge(&mut self, signs: Signs, now: f64) -> Next<bool> {
        self.course.judge(signs, now)
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        let was = self.course.navigating_since.is_some();
        tab.when(|state| (state.navigating != was || (!was && self.watch.has_left(state))).then_some(Ok(())))
            .await
    }
}

/// What has come of an action so far.
struct Course {
    began: f64,
    sent_at: f64,
    expects_navigation: bool,
    expects_scroll: bool,
    navigating_since: Option<f64>,
    ends: f64,
    moving_since: f64,
    changed_at: f64,
    changes: u32,
    rounds: u32,
    captures: Vec<String>,
    effects: Effects,
}

impl Course {
    fn new(began: f64, sent_at: f64, expects_navigation: bool, expects_scroll: bool) -> Self {
        let (navigating_since, changed_at, changes, rounds, captures, effects) = Default::default();
        let (ends, moving_since) = (sent_at + f64::from(BUSY_CAP_MS), sent_at);
        Self {
            began,
            sent_at,
            expects_navigation,
            expects_scroll,
            navigating_since,
            ends,
            moving_since,
            changed_at,
            changes,
            rounds,
            captures,
            effects,
        }
    }

    fn judge(
        &mut self,
        Signs { seen, pending, navigating, has_left, moved, fetching, requested_at }: Signs,
        now: f64,
    ) -> Next<bool> {
        let (age, requested) = (now - self.sent_at, requested_at >= self.began);
        self.effects.any |= seen.changes > 0 || requested || moved || navigating || !seen.links.is_empty();
        self.effects.scrolled |= seen.scrolls > 0;
        self.effects.interrupted = has_left;
        if !seen.links.is_empty() {
            self.effects.links = seen.links;
        }
        if !seen.messages.is_empty() {
            self.captures = seen.messages;
        }
        if navigating {
            let left = *self.navigating_since.get_or_insert(now) + f64::from(NAVIGATION_MS) - now;
            return if left > 0.0 { Next::Again(left.ceil() as u32) } else { Next::Done(false) };
        } else if has_left {
            return Next::Done(true);
        } else if self.navigating_since.take().is_some() {
            self.ends = now + f64::from(BUSY_CAP_MS);
            return Next::Again(0);
        } else if now >= self.ends {
            return Next::Done(false);
        }
        // The first changes are the answer itself. Later ones may be the steps of an animation.
        if std::mem::replace(&mut self.changes, seen.changes) < seen.changes && self.rounds > 0 {
            self.changed_at = now;
        }
        self.rounds += 1;
        let unannounced =
            ((seen.leaving || self.expects_navigation) && !moved) || (pending.requests > 0 && !requested);
        let rendering = requested
            && now - requested_at < RENDER_MS
            && requested_at < self.sent_at + CAUSED_MS + f64::from(BUSY_CAP_MS) / 4.0;
        if fetching || rendering || pending.timers_ms > 0 || (unannounced && age < ANNOUNCE_MS) {
            self.moving_since = now;
            return Next::Again(if fetching { 50 } else { pending.timers_ms.clamp(20, 250) });
        }
        let awaits_scroll = self.expects_scroll && !self.effects.scrolled && age < SCROLL_START_MS;
        let moves = seen.moving || (seen.drawing && now - self.changed_at < RENDER_MS);
        let draws =
            (moves && now - self.moving_since < MOVING_MS) || (seen.drawing && self.rounds <= DRAWING_ROUNDS);
        if awaits_scroll || draws { Next::Again(0) } else { Next::Done(true) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: f64 = 1_000.0;

    /// How many milliseconds the wait takes with a frame every 16, and whether the page came to rest.
    fn waited(signs_at: impl Fn(f64, &mut Signs)) -> (f64, bool) {
        let (mut course, mut age) = (Course::new(START, START, false, false), 16.0);
        loop {
            let mut signs = Signs::default();
            signs_at(age, &mut signs);
            match course.judge(signs, START + age) {
                Next::Done(rested) => return (age, rested),
                Next::Again(ms) => age += f64::from(ms.clamp(16, 250)),
            }
        }
    }

    #[test]
    fn an_action_that_starts_nothing_costs_one_frame() {
        assert_eq!(waited(|_, signs| signs.seen.changes = 3), (16.0, true));
    }

    #[test]
    fn a_request_is_waited_for_and_then_its_drawing() {
        let (age, rested) = waited(|age, signs| {
            (signs.fetching, signs.requested_at) =
                (age < 700.0, if age < 700.0 { START } else { START + 700.0 })
        });
        assert!(rested && (800.0..850.0).contains(&age), "{age}");
    }

    #[test]
    fn an_animation_that_skips_frames_is_waited_out() {
        let (age, _) = waited(|age, signs| {
            (signs.seen.drawing, signs.seen.changes) = (true, (age.min(600.0) / 50.0) as u32)
        });
        assert!((600.0..750.0).contains(&age), "{age}");
    }

    #[test]
    fn nothing_is_waited_for_without_end() {
        assert_eq!(waited(|_, signs| signs.seen.drawing = true), (80.0, true));
        assert_eq!(waited(|_, signs| signs.seen.moving = true), (2_000.0, true));
        assert_eq!(waited(|_, signs| signs.fetching = true), (10_016.0, false));
        assert_eq!(waited(|_, signs| signs.navigating = true), (25_016.0, false));
    }
}
