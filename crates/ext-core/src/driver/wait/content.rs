//! Waiting for a page's content, no longer than the page gives reason to.
//!
//! Each round waits for rest and takes a look, and another follows only if that look shows signs
//! that more is coming. A page that stays unfinished while hidden is woken with the debugger.

use super::idle::{Activity, CAP_MS, Idle, MeasureActivity, QUIET_MS};
use super::{Next, Rule};
use crate::Result;
use crate::chrome::clock::{self, Deadline};
use crate::driver::{Glance, Tab};
use crate::page::extract::{Embeds, Style, Wall};
use crate::page::look::{Script, ScrollToEnd, looks};
use crate::page::reading::Signs;

/// A document that is still streaming after this long is taken as it stands.
const PARSE_MS: u32 = 8_000;
/// How long images and frames may hold up a parsed document.
const LOAD_MS: u32 = 2_000;
/// How long an unfinished page may try by itself before the debugger wakes it.
const HIDDEN_MS: u32 = 500;
/// How long a page that is to be operated may take to replace its placeholders.
const FILL_MS: u32 = 4_000;
/// How long a scroll gets to bring more.
const SCROLL_MS: u32 = 600;
/// An endless feed is scrolled this many times.
const MAX_SCROLLS: u32 = 20;
/// Below this a page may be just its frame: a heading, a menu and a footer.
const THIN_BYTES: usize = 1_000;
/// Above this a page is worth returning although some corner of it is still loading.
const RICH_BYTES: usize = 4_000;
/// The figures of a page that never rests gain and lose so many bytes, with nothing new on it.
const JITTER_BYTES: usize = 32;

looks! { in Script::READING;
    struct TwoFrames = twoFrames -> ();
}

/// A page that has been waited for.
pub struct Content {
    pub glance: Glance,
    pub is_scripted: bool,
    pub end: End,
}

#[derive(Debug, Default, PartialEq)]
pub struct End {
    pub is_settled: bool,
    /// Whether scrolling would bring more.
    pub has_more: bool,
}

impl Tab {
    /// Says whether the document finished loading in time.
    pub async fn await_load(&self) -> Result<bool> {
        self.prepare_reading().await?;
        self.until(PARSE_MS, |state| state.parsed).await?;
        self.until(LOAD_MS, |state| state.loaded).await
    }

    /// Reads the document once it has all that it will show by itself or by scrolling. That
    /// includes what its timers add within `timers_ms` of the load.
    pub async fn await_content(&self, style: Style, timers_ms: u32, deadline: Deadline) -> Result<Content> {
        let mut rule = Complete { style, timers_ms, deadline, progress: Progress::default(), last: None };
        let end = self.wait_by(&mut rule, deadline.left_ms()).await?;
        let end = end.filter(|_| !deadline.passed()).unwrap_or_default();
        let (glance, activity) = rule.last.expect("a wait looks at least once");
        Ok(Content { glance, is_scripted: activity.scripted, end })
    }

    /// Gives a hidden page the animation frames that it has asked for. Says whether it was owed any.
    pub async fn await_frames(&self) -> Result<bool> {
        let is_hidden = !self.state(|state| state.attached);
        let is_owed = is_hidden && self.top().look(MeasureActivity { after_load_ms: 0 }).await?.frames > 0;
        Ok(is_owed && self.draw().await?)
    }

    /// Wakes the page, and waits for what that brings. Says whether it could be woken.
    pub async fn draw(&self) -> Result<bool> {
        if !self.wake().await? {
            return Ok(false);
        }
        clock::within(FILL_MS, self.top().look(TwoFrames)).await.transpose()?;
        Idle::new(QUIET_MS * 2, 0).wait(self, FILL_MS).await.map(|_| true)
    }

    /// Says whether the debugger could be had.
    async fn wake(&self) -> Result<bool> {
        match self.attach().await {
            Err(error) if self.state(|state| state.cancelled_by_user || state.closed) => Err(error),
            attached => Ok(attached.is_ok()),
        }
    }

    /// For a page that is to be operated: waits only while it plainly lacks its content, and never
    /// scrolls. Says whether it finished loading.
    pub(super) async fn await_usable(&self, limit_ms: u32) -> Result<bool> {
        let deadline = Deadline::after(limit_ms);
        self.check().await?;
        self.on_final_document(limit_ms, || async {
            let is_loaded = self.await_load().await?;
            let rule = &mut Usable { deadline, activity: Activity::default() };
            self.wait_by(rule, FILL_MS.min(deadline.left_ms())).await?;
            Ok(is_loaded)
        })
        .await
    }
}

struct Usable {
    deadline: Deadline,
    activity: Activity,
}

impl Rule for Usable {
    /// Nothing for a page that has no way to fill itself.
    type Signs = Option<Signs>;
    type Outcome = ();

    async fn signs(&mut self, tab: &Tab) -> Result<Option<Signs>> {
        (self.activity, _) = Idle::default().wait(tab, self.deadline.left_ms()).await?;
        match self.activity.is_scheduled() {
            true => Ok(Some(tab.glance(Style::Text, Embeds::new()).await?.signs)),
            false => Ok(None),
        }
    }

    fn judge(&mut self, signs: Option<Signs>, _now: f64) -> Next<()> {
        let lacks_content = signs.is_some_and(|Signs { text_bytes, placeholder, hollow, .. }| {
            text_bytes == 0 || (text_bytes < RICH_BYTES && (placeholder || hollow))
        });
        if lacks_content { Next::Again(FILL_MS) } else { Next::Done(()) }
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        self.activity.next(tab).await
    }
}

struct Complete {
    style: Style,
    timers_ms: u32,
    deadline: Deadline,
    progress: Progress,
    last: Option<(Glance, Activity)>,
}

#[derive(Default)]
struct Round {
    signs: Signs,
    activity: Activity,
    has_rested: bool,
    is_challenge: bool,
    is_awake: bool,
}

#[derive(Default)]
struct Progress {
    first_bytes: Option<usize>,
    /// A page that changes all the time does not earn more patience by it; only new text does.
    most_bytes: usize,
    grew_at: Option<f64>,
    scrolls: u32,
    /// What to do before the next round: scroll at once, and wake the page if it stays still.
    will_scroll: bool,
    will_wake: bool,
}

impl Rule for Complete {
    type Signs = Round;
    type Outcome = End;

    async fn signs(&mut self, tab: &Tab) -> Result<Round> {
        if self.progress.will_wake && tab.wake().await? {
            self.progress.grew_at = None;
        }
        let is_awake = tab.state(|state| state.attached);
        let idle = Idle::new(if is_awake { QUIET_MS * 2 } else { 0 }, self.timers_ms);
        let (activity, has_rested) = idle.wait(tab, self.deadline.left_ms()).await?;
        let glance = tab.glance(self.style, Embeds::new()).await?;
        let (signs, is_challenge) = (glance.signs, matches!(glance.text.wall, Some(Wall::Challenge(_))));
        self.last = Some((glance, activity));
        Ok(Round { signs, activity, has_rested, is_challenge, is_awake })
    }

    fn judge(&mut self, round: Round, now: f64) -> Next<End> {
        self.progress.judge(&round, now)
    }

    async fn stirred(&mut self, tab: &Tab) -> Result<()> {
        if self.progress.will_scroll {
            self.progress.scrolls += u32::from(tab.top().look(ScrollToEnd).await?);
        }
        self.last.as_ref().map(|(_, activity)| *activity).unwrap_or_default().next(tab).await?;
        self.progress.will_wake = false;
        Ok(())
    }
}

impl Progress {
    fn judge(&mut self, round: &Round, now: f64) -> Next<End> {
        let &Round { signs, activity, has_rested, is_challenge, is_awake } = round;
        let bytes = signs.text_bytes;
        let jitter = if has_rested { 0 } else { JITTER_BYTES };
        if bytes > self.most_bytes + jitter {
            (self.most_bytes, self.grew_at) = (bytes, Some(now));
        }
        let grown = bytes > *self.first_bytes.get_or_insert(bytes) + jitter;
        self.will_scroll = is_awake && activity.scripted && !is_challenge && (grown || signs.sentinel);
        self.will_wake = !is_awake && !is_challenge && bytes < RICH_BYTES;
        let patience =
            patience_ms(&signs, activity, grown, is_challenge).max(SCROLL_MS * u32::from(self.will_scroll));
        // The vain wait for rest was time for new text too.
        let since = if has_rested || self.will_scroll { now } else { now - CAP_MS };
        let left = patience.saturating_sub((now - *self.grew_at.get_or_insert(since)) as u32);
        if left > 0 && self.scrolls < MAX_SCROLLS {
            return Next::Again(if self.will_wake { left.min(HIDDEN_MS) } else { left });
        }
        let still_waits = activity.scripted && signs.placeholder && bytes < RICH_BYTES;
        let has_more = self.scrolls >= MAX_SCROLLS || (signs.sentinel && !is_awake);
        Next::Done(End { is_settled: has_rested && !still_waits, has_more })
    }
}

/// How long to wait for new text, given what the page looks like.
fn patience_ms(signs: &Signs, activity: Activity, grown: bool, is_challenge: bool) -> u32 {
    let (thin, rich) = (signs.text_bytes < THIN_BYTES, signs.text_bytes >= RICH_BYTES);
    match signs {
        _ if !activity.scripted => 0,
        // Some checks let a real browser through by themselves.
        _ if is_challenge && activity.is_scheduled() => 4_000,
        _ if is_challenge => 0,
        Signs { text_bytes: 0, .. } => 6_000,
        Signs { placeholder: true, .. } if !rich => {
            if grown && !thin {
                2_000
            } else {
                6_000
            }
        }
        Signs { placeholder: true, .. } | Signs { hollow: true, .. } if activity.is_scheduled() => 3_000,
        _ if thin && activity.is_scheduled() && !grown => 3_000,
        // Nothing is scheduled, so only an observer can fill the page, and only once it is awake.
        Signs { sentinel: true, .. } | Signs { hollow: true, .. } if !rich => HIDDEN_MS + 100,
        Signs { vacancy: true, .. } if thin && !grown => HIDDEN_MS + 100,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STILL: Activity = Activity {
        changes: 0,
        quiet_ms: 0,
        scripted: true,
        timers: 0,
        frames: 0,
        is_past: false,
        has_worker: false,
    };
    const TIMED: Activity = Activity { timers: 1, ..STILL };
    const SETTLED: End = End { is_settled: true, has_more: false };

    fn page(text_bytes: usize, activity: Activity) -> Round {
        Round {
            signs: Signs { text_bytes, ..Signs::default() },
            activity,
            has_rested: true,
            ..Round::default()
        }
    }

    fn loading(mut round: Round) -> Round {
        round.signs.placeholder = true;
        round
    }

    /// Runs the rule on a virtual clock, over a page that is a function of the time and the scrolls.
    fn run(page: impl Fn(u32, u32) -> Round) -> (u32, bool, End) {
        let (mut progress, mut now, mut is_awake) = (Progress::default(), 0, false);
        loop {
            match progress.judge(&Round { is_awake, ..page(now, progress.scrolls) }, now.into()) {
                Next::Done(end) => return (now, is_awake, end),
                Next::Again(ms) => now += ms,
            }
            progress.scrolls += u32::from(progress.will_scroll);
            if progress.will_wake {
                (is_awake, progress.grew_at) = (true, None);
            }
        }
    }

    #[test]
    fn a_finished_page_costs_no_time_and_is_not_woken() {
        assert_eq!(run(|_, _| page(10, Activity::default())), (0, false, SETTLED));
        assert_eq!(run(|_, _| page(10, STILL)), (0, false, SETTLED));
        assert_eq!(run(|_, _| page(5_000, TIMED)), (0, false, SETTLED));
    }

    #[test]
    fn a_placeholder_is_waited_for_and_named_if_it_stays() {
        let filled = |now, _| if now < 400 { loading(page(10, TIMED)) } else { page(5_000, TIMED) };
        assert_eq!(run(filled).2, SETTLED);
        assert_eq!(run(|_, _| loading(page(10, TIMED))), (HIDDEN_MS + 6_000, true, End::default()));
    }

    #[test]
    fn a_bot_check_gets_time_to_pass_by_itself_but_is_never_woken() {
        assert_eq!(run(|_, _| Round { is_challenge: true, ..page(10, TIMED) }), (4_000, false, SETTLED));
    }

    #[test]
    fn a_feed_is_scrolled_to_its_end_or_said_to_have_more() {
        let feed = |length: u32| {
            move |_, scrolls: u32| {
                let mut round = page(100 + 500 * scrolls.min(length) as usize, STILL);
                round.signs.sentinel = true;
                round
            }
        };
        assert_eq!(run(feed(3)).2, SETTLED);
        assert_eq!(run(feed(u32::MAX)).2, End { is_settled: true, has_more: true });
    }

    #[test]
    fn a_ticker_s_jitter_earns_no_patience_and_its_new_text_does() {
        let rounds = |lengths: [usize; 3]| {
            let mut progress = Progress::default();
            progress.judge(&page(lengths[0], TIMED), 0.0);
            progress.grew_at = None;
            let restless = |bytes| Round { has_rested: false, is_awake: true, ..page(bytes, TIMED) };
            [(lengths[1], 3_500.0), (lengths[2], 6_500.0)]
                .map(|(bytes, now)| matches!(progress.judge(&restless(bytes), now), Next::Done(_)))
        };
        assert_eq!(rounds([380, 391, 402]), [true, true]);
        assert_eq!(rounds([380, 480, 489]), [false, true]);
    }

    #[test]
    fn a_page_is_usable_unless_it_plainly_lacks_its_content() {
        let judge = |signs| Usable { deadline: Deadline::at(0.0), activity: TIMED }.judge(signs, 0.0);
        assert_eq!(judge(None), Next::Done(()));
        assert_eq!(judge(Some(page(10, TIMED).signs)), Next::Done(()));
        assert_eq!(judge(Some(loading(page(5_000, TIMED)).signs)), Next::Done(()));
        assert_eq!(judge(Some(loading(page(10, TIMED)).signs)), Next::Again(FILL_MS));
        assert_eq!(judge(Some(page(0, TIMED).signs)), Next::Again(FILL_MS));
    }
}
