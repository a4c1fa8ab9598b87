//! Waits for what an action caused, and no longer, and reports it.
//!
//! An action is over when no navigation is pending, the requests and timers that it started have
//! ended, and a frame has been drawn with no change. An action that starts none of these costs one frame.

use futures_util::future::{join, join_all, try_join, try_join_all};
use serde::Deserialize;
use serde_json::json;

use super::{Operator, SCRIPT};
use crate::chrome::TabState;
use crate::chrome::clock::{self, Deadline};
use crate::driver::{Call, Frame, Tab};
use crate::{Error, Kind, Result};

const BUSY_CAP_MS: u32 = 10_000;
const NAVIGATION_MS: u32 = 25_000;
/// How long Chrome may take to tell of a request or a navigation that the page has begun.
const ANNOUNCE_MS: f64 = 1_000.0;
/// Requests that begin later than this belong to a poller.
const CAUSED_MS: f64 = 3_000.0;
/// How long a page gets to show a reply once it has it.
const RENDER_MS: f64 = 100.0;
/// A page that changes in every frame for this long never rests.
const MOVING_MS: f64 = 2_000.0;
/// Pages put work off by a frame or two, but some ask for frames for ever.
const DRAWING_ROUNDS: u32 = 4;
/// A wheel event takes a few frames to move anything.
const SCROLL_START_MS: f64 = 400.0;

/// Begun before the input is sent, since a navigation can start before the input returns.
pub struct Watch {
    tab: Tab,
    frames: Vec<Frame>,
    began: f64,
    commits: u32,
    url: Option<url::Url>,
    expects_navigation: bool,
    expects_scroll: bool,
}

/// What `effectsSoFar` returns.
#[derive(Default, Deserialize)]
struct Seen {
    changes: u32,
    scrolls: u32,
    leaving: bool,
    links: Vec<String>,
    moving: bool,
    drawing: bool,
}

/// What `watchTimers` returns. The page could forge it, which only costs time up to the cap.
#[derive(Default, Deserialize)]
struct Pending {
    requests: u32,
    timers_ms: u32,
}

#[derive(Default)]
pub struct Effects {
    /// Whether anything at all came of the action.
    pub any: bool,
    pub scrolled: bool,
    /// Whether the action left its document, or a dialog blocks it.
    pub interrupted: bool,
    links: Vec<String>,
    still_busy: bool,
}

impl Watch {
    pub async fn new(call: &Call, tab: &Tab) -> Result<Self> {
        let (commits, url) = tab.update(|state| {
            state.failure.take_if(|(_, code)| code == crate::chrome::ABORTED);
            (state.commits, state.url.clone())
        });
        let (tab, began) = (tab.clone(), clock::now());
        let watch = Self {
            tab,
            frames: Vec::new(),
            began,
            commits,
            url,
            expects_navigation: false,
            expects_scroll: false,
        };
        watch.tab.hold_back_file_choosers(true);
        watch.tab.begin_action(call).await?;
        Ok(watch)
    }

    /// Watches the documents that the input may reach.
    pub async fn over(call: &Call, tab: &Tab, frames: Vec<Frame>) -> Result<Self> {
        let mut watch = Self::new(call, tab).await?;
        watch.look_at(frames).await?;
        Ok(watch)
    }

    pub async fn look_at(&mut self, frames: Vec<Frame>) -> Result<()> {
        self.frames = frames;
        let begin = self.frames.iter().map(|frame| {
            try_join(
                frame.call::<()>(SCRIPT, "beginWatch", json!([])),
                frame.call_main::<serde_json::Value>("watchTimers", json!(["begin"])),
            )
        });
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

    fn has_left(&self, state: &TabState) -> bool {
        state.commits != self.commits || state.shows_error_page()
    }

    async fn settle(&self) -> Result<Effects> {
        let (tab, sent_at) = (&self.tab, clock::now());
        let (mut effects, mut cap) = (Effects::default(), Deadline::after(BUSY_CAP_MS));
        let mut moving_since = sent_at;
        for round in 0.. {
            if tab.state(|state| state.navigating) {
                effects.any = true;
                effects.still_busy = !tab.until(NAVIGATION_MS, |state| !state.navigating).await?;
                cap = Deadline::after(BUSY_CAP_MS);
            }
            effects.interrupted = tab.state(|state| self.has_left(state));
            effects.still_busy |= cap.passed();
            if effects.interrupted || effects.still_busy {
                break;
            }
            let (seen, pending) = self.look().await?;
            let (now, requested_at, fetching, moved) = tab.state(|state| {
                let caused = state.requests.values().any(|at| (self.began..sent_at + CAUSED_MS).contains(at));
                (
                    clock::now(),
                    state.last_request_at,
                    caused,
                    state.url != self.url || state.failure.is_some(),
                )
            });
            let requested = requested_at >= self.began;
            effects.any |= seen.changes > 0 || requested || moved || !seen.links.is_empty();
            (effects.scrolled, effects.links) = (seen.scrolls > 0, seen.links);

            let unannounced =
                ((seen.leaving || self.expects_navigation) && !moved) || (pending.requests > 0 && !requested);
            let rendering = requested
                && now - requested_at < RENDER_MS
                && requested_at < sent_at + CAUSED_MS + f64::from(BUSY_CAP_MS) / 4.0;
            let leaves = |state: &TabState| state.navigating || self.has_left(state);
            if fetching || rendering || pending.timers_ms > 0 || (unannounced && now - sent_at < ANNOUNCE_MS)
            {
                tab.until(if fetching { 50 } else { pending.timers_ms.clamp(20, 250) }, leaves).await?;
                moving_since = clock::now();
                continue;
            }
            let awaits_scroll = self.expects_scroll && !effects.scrolled && now - sent_at < SCROLL_START_MS;
            let draws =
                (seen.moving && now - moving_since < MOVING_MS) || (seen.drawing && round < DRAWING_ROUNDS);
            if !awaits_scroll && !draws && !tab.state(leaves) {
                break;
            }
        }
        Ok(effects)
    }

    /// The sum over all watched documents. One that has gone counts as leaving.
    async fn look(&self) -> Result<(Seen, Pending)> {
        let look = |frame: Frame| async move {
            let seen = frame.call::<Option<Seen>>(SCRIPT, "effectsSoFar", json!([]));
            join(seen, frame.call_main::<Option<Pending>>("watchTimers", json!(["look"]))).await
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
            frame.post(SCRIPT, "endWatch", json!([]));
            frame.post_main("watchTimers", json!(["end"]));
        }
        self.tab.hold_back_file_choosers(false);
        self.tab.end_action();
    }
}

impl Operator<'_> {
    /// Takes the result of sending the input, waits for its effects, and notes `done` and those.
    pub(super) async fn conclude(&mut self, watch: Watch, sent: Result<()>, done: String) -> Result<Effects> {
        let (tab, url_before) = (watch.tab.clone(), watch.url.clone());
        let interrupted = Effects { any: true, interrupted: true, ..Effects::default() };
        let mut effects = match async {
            sent?;
            watch.settle().await
        }
        .await
        {
            Err(error) if error.kind == Kind::DialogOpen => interrupted,
            Err(error) if error.kind == Kind::TabClosed && tab.state(|state| state.is_popup) => {
                self.desk.drop_tab(tab.id());
                self.note(format!("{done} The popup closed, so the previous tab is current again."));
                return Ok(interrupted);
            }
            settled => settled?,
        };
        let has_left = tab.state(|state| watch.has_left(state));
        drop(watch);
        self.note(done);
        if has_left {
            self.await_page(&tab).await.map_err(after_action)?;
        } else if effects.still_busy {
            self.note("The page is still busy.");
        }
        if tab.state(|state| has_left || state.url != url_before) {
            self.note("The page navigated.");
        }
        if tab.state(TabState::asks_for_files) {
            effects.any = true;
            self.note("The page asks for a file: use browser_upload.");
        }
        tab.await_downloads().await;
        for id in self.call.take_downloads() {
            effects.any = true;
            let name = crate::driver::Download::get(id).await.unwrap_or_default().final_url;
            self.note(format!("Chrome began to download {name:.200} into its download folder."));
        }
        effects.any |= self.follow_new_tabs(&tab, &effects.links).await.map_err(after_action)?;
        Ok(effects)
    }

    /// Returns whether there were any.
    async fn follow_new_tabs(&mut self, opener: &Tab, links: &[String]) -> Result<bool> {
        let popups = opener.take_popups(self.call).await?;
        for popup in &popups {
            self.take(popup);
            drop(self.attach(popup).await);
            // A popup that its opener writes into never navigates.
            if popup
                .until(ANNOUNCE_MS as u32, |state| {
                    state.navigating || state.commits > 0 || state.failure.is_some()
                })
                .await?
            {
                popup.until(NAVIGATION_MS, |state| !state.navigating).await?;
                if let Err(error) = self.await_page(popup).await {
                    self.desk.drop_tab(popup.id());
                    popup.close().await;
                    return Err(error);
                }
            }
        }
        if let Some(link) = links.first() {
            match self.open_in_new_tab(&crate::base::link::parse(link)?).await {
                Err(error) if error.kind == Kind::Download => {
                    self.note(format!("Chrome began a download: {error}."))
                }
                opened => opened?,
            }
        }
        if let Some(current) = self.desk.tabs.last().filter(|current| **current != opener.id()) {
            self.note(format!(
                "A new tab {current} opened and is now current; the previous one is {}.",
                opener.id()
            ));
        }
        Ok(!popups.is_empty() || !links.is_empty())
    }
}

/// The agent must not take this for a failure of the action itself, and repeat it.
fn after_action(error: Error) -> Error {
    Error { message: format!("the action was done, but {}", error.message), ..error }
}
