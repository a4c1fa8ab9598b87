//! The one flow: it brings about the pages that are missing, and hands each response to the collector.
//!
//! It asks for them where the site answers plain requests. Otherwise it goes down the list a view at a time, since a virtual list draws only the rows near the view,
//! and clicks each expander that it meets. If pages are still missing at the end, it goes down again.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::collector::{Batch, Collector, TOP, is_page};
use super::source::{Controls, Label, Reading, Source, Subject};
use crate::driver::{Browser, Input, Locator, Millis, Request};
use crate::driver::{Page, Until};
use crate::page::dom::Key;
use crate::page::look::{Script, looks};
use crate::sites::Response;
use crate::sites::convert::url;
use crate::sites::listing::TO_THE_END;
use crate::sites::{Obstacle, Parsed, Seen, Visit};
use crate::{Kind, Result};

/// How long the page gets to answer a click, or a scroll to the end of the list.
const PATIENCE: Millis = 5_000;
/// How long the end of a call waits for open requests.
const SETTLE_MS: u32 = 1_500;
const POLL: Millis = 250;
/// A step leaves some of the view in sight, so that no row is jumped over.
const STEP: f64 = 0.85;
/// After this many turns of the wheel that move nothing, the list is taken to be at its end.
const DEAD_TURNS: u8 = 5;
const REQUEST_TRIES: u8 = 3;
/// After this many streams whose pages could not be had, no further one is asked for.
const MOST_REFUSED: usize = 3;
/// Threads that are unfolded with no new page between them.
const MOST_UNFOLDS: u8 = 20;

looks! { in Script::LISTS;
    /// Looks at the list once it stands still. Videos are paused, since a page moves on to the next post when one ends.
    pub struct SurveyList { list: Option<&'static str>, parts: Option<&'static str>, hosts: Option<&'static str> }
        = surveyList -> Survey;
}

#[derive(Debug, Default, Deserialize)]
pub struct Survey {
    pub has_list: bool,
    /// The pane that scrolls, unless that is the page.
    pub pane: Option<Key>,
    /// The pixels above, in and below the scroller's view.
    pub above: f64,
    pub view: f64,
    pub below: f64,
    /// In document order.
    #[serde(rename = "parts")]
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
    /// The streams for which a request or a load brought nothing.
    refused: BTreeSet<String>,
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
    unfolds: u8,
    /// Whether scrolling and clicking have been tried to the end.
    is_spent: bool,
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
    /// The reply has no room for more.
    Full,
    /// The site offers no way to the pages that are missing.
    DeadEnd,
}

pub struct Walk<'w, 'b, B: Browser> {
    pub visit: Visit<'b, B>,
    pub source: &'static Source,
    pub subject: &'w Subject,
    pub collector: &'w mut Collector,
    pub trail: &'w mut Trail,
    pub deadline: Millis,
    /// The bytes that the undelivered items may take.
    pub room: usize,
}

impl<B: Browser> Walk<'_, '_, B> {
    /// `is_fresh` says that the page has just been opened. In a kept one, the last call may have
    /// ended a moment ago, so a pause comes first.
    pub async fn run(&mut self, is_fresh: bool) -> Result<Ending> {
        if is_fresh {
            self.trail.restart();
            self.read_served().await?;
        }
        let (mut rested_at, mut wheel) = (is_fresh.then(|| self.progress()), Wheel::default());
        loop {
            self.gather().await?;
            if self.is_finished() {
                return Ok(Ending::Finished);
            } else if self.time_left() <= 0 || self.collector.undelivered_bytes() >= self.room {
                let cause = if self.time_left() <= 0 { Ending::OutOfTime } else { Ending::Full };
                self.visit.page()?.wait(Until::Idle, SETTLE_MS).await?;
                self.gather().await?;
                return Ok(if self.is_finished() { Ending::Finished } else { cause });
            } else if rested_at != Some(self.progress()) {
                rested_at = Some(self.progress());
                self.visit.beat().await;
            } else if !self.advance(&mut wheel).await? {
                return Ok(Ending::DeadEnd);
            }
        }
    }

    /// Takes the gentlest way to a missing page. The result is false when none is left.
    async fn advance(&mut self, wheel: &mut Wheel) -> Result<bool> {
        let refused = &self.trail.refused;
        let untried = || {
            self.collector
                .missing()
                .filter(|(stream, _)| refused.len() < MOST_REFUSED && !refused.contains(*stream))
        };
        let request = untried().find_map(|(stream, cursor)| {
            Some((stream.to_owned(), (self.source.request)(self.subject, stream, cursor)?))
        });
        let own_page = untried().find(|(stream, _)| is_page(stream)).map(|(stream, _)| stream.to_owned());
        let lacks_here =
            !self.trail.pass.is_spent && self.collector.missing().any(|(stream, _)| !is_page(stream));
        if let Some((stream, request)) = request {
            if !self.request(&request).await? {
                self.trail.refused.insert(stream);
            }
        } else if let Some(controls) = self.source.controls.as_ref().filter(|_| lacks_here) {
            self.trail.pass.is_spent = !self.step(controls, wheel).await?;
        } else if let Some(stream) = own_page {
            self.load(stream).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn is_finished(&mut self) -> bool {
        self.collector.try_other_order();
        self.collector.is_read_to_the_end() || self.collector.is_limited()
    }

    /// Reads what the document holds.
    async fn read_served(&mut self) -> Result<()> {
        let seen = self.visit.check().await?;
        (self.source.served)(&seen, self.subject).into_iter().for_each(|batch| self.absorb(batch));
        Ok(())
    }

    /// Goes on in the web page that is a stream's name.
    async fn load(&mut self, stream: String) -> Result<()> {
        let (served, subject) = (self.source.served, self.subject);
        self.visit.open(&url(&stream)).await?;
        self.trail.restart();
        match self.visit.until("comments", |seen: &Seen| Ok(Parsed::best(served(seen, subject)))).await {
            Ok(mut batch) => {
                batch
                    .links
                    .iter_mut()
                    .filter(|link| link.stream == TOP)
                    .for_each(|link| link.stream.clone_from(&stream));
                self.absorb(batch);
            }
            Err(error) if matches!(error.kind, Kind::SiteChanged | Kind::NotFound | Kind::Private) => {
                self.trail.failure = Some(format!("{stream} shows none"));
                self.trail.refused.insert(stream);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn absorb(&mut self, batch: Batch) {
        if self.trail.pass.pages.insert(fingerprint(&batch)) {
            (self.trail.pass.waited, self.trail.pass.unfolds) = (0, 0);
        }
        self.collector.absorb(batch);
    }

    fn progress(&self) -> usize {
        self.trail.pass.pages.len()
    }

    fn time_left(&self) -> Millis {
        self.deadline - self.visit.now()
    }

    /// Reads the responses that have come. All pages count, even if one of them is a challenge.
    async fn gather(&mut self) -> Result<()> {
        self.visit.listen().await?;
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
        match (self.source.read)(response, self.subject) {
            Reading::Page(batch) => {
                if let Some(Controls { label: Label::NamedIn(labels), .. }) = self.source.controls {
                    self.trail.labels.extend(labels(response));
                }
                self.absorb(batch);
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
            Some(format!("{path} answered HTTP {status} with {bytes} bytes that are not understood"));
        self.visit.responses.push(response.clone());
        self.check().await?;
        self.visit.responses.retain(|other| !Rc::ptr_eq(other, &response));
        Ok(())
    }

    /// Waits at most `limit` for a new page, and returns how long it waited in vain.
    async fn await_page(&mut self, limit: Millis) -> Result<Option<Millis>> {
        let (before, start, limit) = (self.progress(), self.visit.now(), limit.min(self.time_left()));
        loop {
            self.gather().await?;
            let waited = self.visit.now() - start;
            if self.progress() != before {
                return Ok(None);
            } else if waited >= limit {
                return Ok(Some(waited));
            }
            self.visit.rest(POLL.min(limit - waited)).await?;
        }
    }

    /// Whether the request brought a new page.
    async fn request(&mut self, request: &Request) -> Result<bool> {
        let before = self.progress();
        for _ in 0..REQUEST_TRIES {
            match self.visit.fetch(request).await {
                Ok(response) => self.visit.responses.push(response.into()),
                Err(error) if error.kind == Kind::Network => self.trail.failure = Some(error.message),
                Err(error) => return Err(error),
            }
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
        let Controls { list, expander: parts, hosts, .. } = *controls;
        let survey = self.visit.page()?.look(SurveyList { list, parts, hosts }).await?;
        // The survey may show a page that has not been read, with threads that are not yet known.
        let before = self.progress();
        self.gather().await?;
        if self.progress() != before {
            return Ok(true);
        }
        let lacks_replies = self.collector.missing().any(|(stream, _)| stream != TOP && !is_page(stream));
        let is_wanted = |expander: &&Expander| self.is_wanted(&controls.label, expander);
        if let Some(expander) = survey.expanders.iter().find(is_wanted) {
            self.expand(expander).await?;
        } else if lacks_replies && self.unfold(controls).await? {
            self.visit.beat().await;
        } else if !survey.has_list && self.open_list(controls).await? {
            self.trail.pass.has_opened_list = true;
        } else if survey.below >= 1.0 && wheel.turns(survey.above) {
            self.scroll(&survey, if lacks_replies { survey.view * STEP } else { survey.below }).await?;
        } else {
            *wheel = Wheel::default();
            // What scrolls under the middle of the view need not be what was surveyed.
            if controls.list.is_none() {
                self.scroll(&survey, TO_THE_END).await?;
            }
            return self.at_the_end(&survey).await;
        }
        Ok(true)
    }

    async fn unfold(&mut self, controls: &Controls) -> Result<bool> {
        let Some(unfolder) = controls.unfolder.filter(|_| self.trail.pass.unfolds < MOST_UNFOLDS) else {
            return Ok(false);
        };
        let is_clicked = self.visit.act(Locator::css(unfolder), Input::Click).await?;
        self.trail.pass.unfolds += u8::from(is_clicked);
        Ok(is_clicked)
    }

    /// Clicks the opener, unless the page brings the list by itself.
    async fn open_list(&mut self, controls: &Controls) -> Result<bool> {
        let Some(opener) = controls.opener.filter(|_| !self.trail.pass.has_opened_list) else {
            return Ok(false);
        };
        if self.await_page(POLL * 4).await?.is_none() {
            return Ok(false);
        }
        let Some((selector, text)) = opener(&self.visit.check().await?) else { return Ok(false) };
        self.visit
            .act(Locator::Css { selector: &selector, text: text.as_deref(), nth: 0 }, Input::Click)
            .await
    }

    fn is_wanted(&self, label: &Label, expander: &Expander) -> bool {
        let fits = match label {
            Label::Any => true,
            Label::HoldsOneOf(words) => words.iter().any(|word| expander.label.contains(word)),
            Label::NamedIn(_) => self
                .trail
                .labels
                .iter()
                .any(|label| label.split_whitespace().collect::<String>() == expander.label),
        };
        fits && !self.trail.pass.duds.contains(expander)
    }

    async fn expand(&mut self, expander: &Expander) -> Result<()> {
        let on = Locator::Key { key: expander.key, text: Some(&expander.label) };
        let is_dud = !self.visit.act(on, Input::Click).await?
            || self.await_page(PATIENCE).await?.is_some_and(|waited| waited >= PATIENCE / 2);
        if is_dud {
            self.trail.pass.duds.insert(expander.clone());
            self.check().await?;
        }
        Ok(())
    }

    async fn scroll(&mut self, survey: &Survey, pixels: f64) -> Result<()> {
        self.trail.scrolls += 1;
        let over = survey.pane.map_or(Locator::Focus, |key| Locator::Key { key, text: None });
        self.visit.act(over, Input::Wheel(pixels)).await.map(drop)
    }

    async fn at_the_end(&mut self, survey: &Survey) -> Result<bool> {
        // Waiting in pieces lets us see rows that are drawn late.
        if let Some(waited) = self.await_page(POLL).await? {
            self.trail.pass.waited += waited;
        }
        if self.trail.pass.waited < PATIENCE {
            return Ok(true);
        }
        self.read_served().await?;
        let progress = self.progress();
        if self.trail.may_have_missed {
            self.visit.open(self.subject.page.as_ref().unwrap_or(&self.subject.url)).await?;
            self.trail.restart();
            self.read_served().await?;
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
    batch.items.iter().for_each(|item| item.id.hash(&mut hasher));
    hasher.finish()
}
