//! The one flow: it makes a page load its comments, and hands each response to the collector.
//!
//! It goes down the list a view at a time, since a virtual list draws only the rows near the view,
//! and clicks each expander that it meets. If pages are still missing at the end, it goes down again.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::collector::{Batch, Collector, TOP};
use super::source::{CommentSource, Controls, Drive, Label, Reading, Subject};
use crate::Result;
use crate::driver::input::Point;
use crate::page::dom::Key;
use crate::sites::page::{Action, Millis, Page, Response, Target};
use crate::sites::{Obstacle, Visit};

/// How long the page gets to answer a click, or a scroll to the end of the list.
const PATIENCE: Millis = 5_000;
const POLL: Millis = 250;
/// A step leaves some of the view in sight, so that no row is jumped over.
const STEP: f64 = 0.85;
/// After this many turns of the wheel that move nothing, the list is taken to be at its end.
const DEAD_TURNS: u8 = 5;
const REQUEST_TRIES: u8 = 3;

/// A page whose comment list can be seen and worked.
pub trait List: Page {
    /// Looks at the list once it stands still.
    async fn survey(&self, controls: &Controls) -> Result<Survey>;

    /// Clicks an expander, unless it has changed or is covered.
    async fn press(&self, expander: &Expander) -> Result<bool>;

    /// Turns the wheel over the list, by this many pixels downwards.
    async fn scroll(&self, survey: &Survey, pixels: f64) -> Result<()>;

    /// Waits, briefly, for the page's open requests.
    async fn settle(&self) -> Result<()>;
}

#[derive(Debug, Default, Deserialize)]
pub struct Survey {
    pub has_list: bool,
    /// A point in the visible part of the scroller.
    pub point: Point,
    /// The pixels above, in and below the scroller's view.
    pub above: f64,
    pub view: f64,
    pub below: f64,
    /// In document order.
    pub expanders: Vec<Expander>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Expander {
    pub key: Key,
    pub label: String,
}

/// How far a walk has come. It is kept between calls.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    pub scrolls: u32,
    /// Whether a response may have come while nobody listened. Only a fresh page repeats it.
    pub may_have_missed: bool,
    labels: BTreeSet<String>,
    /// The last response that was not understood.
    pub failure: Option<String>,
    pass: Pass,
}

/// What holds for one load of the page.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Pass {
    /// Fingerprints of the pages that came. A page that comes again is no progress.
    pages: BTreeSet<u64>,
    /// How many had come when we last went back to the top.
    swept_at: Option<usize>,
    /// Expanders that brought nothing on this way down.
    duds: BTreeSet<Expander>,
    /// How long nothing has come at the end of the list.
    waited: Millis,
    has_opened_list: bool,
}

impl Trail {
    /// The page was loaded afresh.
    pub fn restart(&mut self) {
        (self.pass, self.may_have_missed) = (Pass::default(), false);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// Every page came, or the limit was reached.
    Finished,
    OutOfTime,
    /// The site offers no way to the pages that are missing.
    DeadEnd,
}

pub struct Walk<'w, 'p, P> {
    pub visit: Visit<'p, P>,
    pub board: &'static CommentSource,
    pub subject: &'w Subject,
    pub collector: &'w mut Collector,
    pub trail: &'w mut Trail,
    pub deadline: Millis,
}

impl<P: List> Walk<'_, '_, P> {
    pub async fn run(mut self) -> Result<Ending> {
        let (mut rested_at, mut wheel) = (self.progress(), Wheel::default());
        loop {
            self.gather().await?;
            if self.is_finished() {
                return Ok(Ending::Finished);
            } else if self.time_left() <= 0 {
                self.visit.page.settle().await?;
                self.gather().await?;
                return Ok(if self.is_finished() { Ending::Finished } else { Ending::OutOfTime });
            } else if rested_at != self.progress() {
                rested_at = self.progress();
                self.visit.beat().await;
                continue;
            }
            let goes_on = match &self.board.drive {
                Drive::Input(controls) => self.step(controls, &mut wheel).await?,
                Drive::Request(address) => self.request(*address).await?,
            };
            if !goes_on {
                return Ok(Ending::DeadEnd);
            }
        }
    }

    fn is_finished(&self) -> bool {
        self.collector.is_complete() || self.collector.is_limited()
    }

    fn progress(&self) -> usize {
        self.trail.pass.pages.len()
    }

    fn time_left(&self) -> Millis {
        self.deadline - self.visit.page.now()
    }

    /// Reads the responses that have come. All pages count, even if one of them is a challenge.
    async fn gather(&mut self) -> Result<()> {
        self.visit.responses.extend(self.visit.page.responses().await?.into_iter().map(Into::into));
        let mut troubles = Vec::new();
        for response in std::mem::take(&mut self.visit.responses) {
            troubles.extend(self.read(&response).err().map(|obstacle| (response, obstacle)));
        }
        for (response, obstacle) in troubles {
            self.judge(response, obstacle).await?;
        }
        Ok(())
    }

    /// The error is what stood in the way of a page, if the site's parser can tell.
    fn read(&mut self, response: &Response) -> Result<(), Option<Obstacle>> {
        match (self.board.read)(response, self.subject) {
            Reading::Page(batch) => {
                if let Drive::Input(Controls { label: Label::NamedIn(labels), .. }) = self.board.drive {
                    self.trail.labels.extend(labels(response));
                }
                if self.trail.pass.pages.insert(fingerprint(&batch)) {
                    self.trail.pass.waited = 0;
                }
                self.collector.absorb(batch);
                Ok(())
            }
            Reading::Unrelated => Ok(()),
            Reading::Failed => Err(None),
            Reading::Stopped(obstacle) => Err(Some(obstacle)),
        }
    }

    /// Stops at a challenge or a limit. Another failure is noted, and the page may try again.
    async fn judge(&mut self, response: Rc<Response>, obstacle: Option<Obstacle>) -> Result<()> {
        if let Some(obstacle) = obstacle {
            return Err(self.visit.stop(obstacle).await);
        }
        let (path, status, bytes) = (response.url.path(), response.status, response.body.len());
        self.trail.failure =
            Some(format!("{path} answered HTTP {status} with {bytes} bytes that hold no comments"));
        self.visit.responses.push(response.clone());
        self.check().await?;
        self.visit.responses.retain(|other| !Rc::ptr_eq(other, &response));
        Ok(())
    }

    /// Waits at most `limit` for a new page, and returns how long it waited in vain.
    async fn await_page(&mut self, limit: Millis) -> Result<Option<Millis>> {
        let (page, before) = (self.visit.page, self.progress());
        let (start, limit) = (page.now(), limit.min(self.time_left()));
        loop {
            self.gather().await?;
            let waited = page.now() - start;
            if self.progress() != before {
                return Ok(None);
            } else if waited >= limit {
                return Ok(Some(waited));
            }
            page.changed(POLL.min(limit - waited)).await?;
        }
    }

    async fn request(&mut self, address: fn(&Subject, &str, &str) -> url::Url) -> Result<bool> {
        let Some((stream, cursor)) = self.collector.missing().next() else { return Ok(false) };
        let (url, before) = (address(self.subject, stream, cursor), self.progress());
        for _ in 0..REQUEST_TRIES {
            let response = self.visit.page.get(&url).await?;
            self.visit.responses.push(response.into());
            self.gather().await?;
            if self.progress() != before {
                return Ok(true);
            }
            self.visit.beat().await;
        }
        Ok(false)
    }

    /// Does one thing to the list. The result is false when nothing is left to try.
    async fn step(&mut self, controls: &Controls, wheel: &mut Wheel) -> Result<bool> {
        let page = self.visit.page;
        let survey = page.survey(controls).await?;
        // The survey may show a page that has not been read, with threads that are not yet known.
        let before = self.progress();
        self.gather().await?;
        if self.progress() != before {
            return Ok(true);
        }
        let lacks_replies = self.collector.missing().any(|(stream, _)| stream != TOP);
        let is_wanted = |expander: &&Expander| self.is_wanted(&controls.label, expander);
        if let Some(expander) = survey.expanders.iter().find(is_wanted) {
            self.expand(expander).await?;
        } else if let Some(opener) =
            controls.opener.filter(|_| !survey.has_list && !self.trail.pass.has_opened_list)
            && self.await_page(POLL * 4).await?.is_some()
            && page.act(Target::css(opener), Action::Click).await?
        {
            self.trail.pass.has_opened_list = true;
        } else if survey.below >= 1.0 && wheel.turns(survey.above) {
            self.scroll(&survey, if lacks_replies { survey.view * STEP } else { survey.below }).await?;
        } else {
            *wheel = Wheel::default();
            return self.at_the_end(&survey).await;
        }
        Ok(true)
    }

    fn is_wanted(&self, label: &Label, expander: &Expander) -> bool {
        let fits = match label {
            Label::Any => true,
            Label::HoldsOneOf(words) => words.iter().any(|word| expander.label.contains(word)),
            Label::NamedIn(_) => self.trail.labels.contains(&expander.label),
        };
        fits && !self.trail.pass.duds.contains(expander)
    }

    async fn expand(&mut self, expander: &Expander) -> Result<()> {
        let is_dud = !self.visit.page.press(expander).await?
            || self.await_page(PATIENCE).await?.is_some_and(|waited| waited >= PATIENCE / 2);
        if is_dud {
            self.trail.pass.duds.insert(expander.clone());
            self.check().await?;
        }
        Ok(())
    }

    async fn scroll(&mut self, survey: &Survey, pixels: f64) -> Result<()> {
        self.trail.scrolls += 1;
        self.visit.page.scroll(survey, pixels).await
    }

    async fn at_the_end(&mut self, survey: &Survey) -> Result<bool> {
        // Waiting in pieces lets us see rows that are drawn late.
        if let Some(waited) = self.await_page(POLL).await? {
            self.trail.pass.waited += waited;
        }
        if self.trail.pass.waited < PATIENCE {
            return Ok(true);
        }
        self.check().await?;
        let progress = self.progress();
        if self.trail.may_have_missed {
            self.visit.open(&self.subject.url).await?;
            self.check().await?;
            self.trail.restart();
        } else if self.trail.pass.swept_at.replace(progress) != Some(progress) {
            self.trail.pass.duds.clear();
            self.trail.pass.waited = 0;
            self.scroll(survey, -survey.above).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// When nothing comes, the page may show why.
    async fn check(&mut self) -> Result<()> {
        self.visit.check().await.map(drop)
    }
}

/// Notices a wheel that turns without moving the list.
#[derive(Default)]
struct Wheel {
    position: f64,
    dead_turns: u8,
}

impl Wheel {
    fn turns(&mut self, position: f64) -> bool {
        self.dead_turns = if position == self.position { self.dead_turns + 1 } else { 0 };
        self.position = position;
        self.dead_turns <= DEAD_TURNS
    }
}

fn fingerprint(batch: &Batch) -> u64 {
    let mut hasher = DefaultHasher::new();
    batch.links.iter().for_each(|link| (&link.stream, &link.from).hash(&mut hasher));
    batch.comments.iter().for_each(|comment| comment.id.hash(&mut hasher));
    hasher.finish()
}
