//! Collects the rows of a page's main table or list, through its pages.

use serde::Deserialize;

use super::choice::{choose, distance, prepare};
use super::gathered::Gathered;
use super::virtual_list::{FindVirtualList, Step, scroll_through};
use crate::driver::clock::Deadline;
use crate::driver::{Go, Input, Locator, Page, Tab, Until};
use crate::page::dom::{Dom, Key};
use crate::page::extract::Style;
use crate::page::extract::rows::{Collection, Pager, Sheet, collections};
use crate::page::look::{Script, ScrollToEnd, looks};
use crate::page::reading::has_blank_cell;
use crate::{Error, Result};

/// The whole walk, so that the reply comes within a client's 60 s.
const WALK_MS: u32 = 45_000;
/// The least time from one page's request to the next.
const PACE_MS: f64 = 700.0;
/// How long a control or a link gets to bring its rows.
const PAGE_MS: u32 = 8_000;
/// How long a list that was scrolled to its end gets to ask for more.
const SCROLL_MS: u32 = 1_500;

looks! { in Script::READING;
    struct RecordRows = recordRows -> Recorded;
}

#[derive(Deserialize)]
struct Recorded {
    capture: String,
    scripted: bool,
}

pub struct Rows {
    pub sheet: Sheet,
    pub warnings: Vec<String>,
}

/// The rows of a loaded tab. Without `max_pages` the page is neither scrolled nor pressed.
pub async fn collect(tab: &Tab, section: Option<&str>, max_pages: Option<u32>) -> Result<Rows> {
    let mut warnings = Vec::new();
    let (mut found, scripted) = look(tab, section, None, &mut warnings).await?;
    if found.iter().all(|list| list.is_menu) && scripted && max_pages.is_some() {
        // The rows may come from a timer, or only once the tab is awake.
        super::settled(tab, Style::Text, None).await?;
        found = look(tab, section, None, &mut warnings).await?.0;
    }
    let list = choose(found, section, &mut warnings)?;
    let deadline = Deadline::after(WALK_MS);
    let mut walk =
        Walk { tab, section, gathered: Gathered::default(), list, scripted, pages: 1, deadline, warnings };
    walk.gathered.add(&walk.list.rows);
    let left = match max_pages {
        Some(max_pages) => walk
            .through(max_pages)
            .await
            .unwrap_or_else(|error| Some(format!("page {} failed: {error}", walk.pages + 1))),
        None if walk.has_next() => Some("pass max_pages to follow the list's pager".into()),
        None => walk
            .virtual_list(false)
            .await?
            .map(|_| "the list draws only the rows in view; pass max_pages to scroll through it".into()),
    };
    let Walk { gathered, list, mut warnings, pages, .. } = walk;
    warnings.extend(left.map(|cause| {
        let next = match &list.pager {
            Some(Pager::Link(url)) => format!(" The next page is {url}"),
            _ => String::new(),
        };
        format!("More rows are left after these {} from {pages} page(s): {cause}.{next}", gathered.rows.len())
    }));
    warnings.extend(list.footer.map(|footer| format!("The table's footer, which is no row: {footer:.500}")));
    warnings.extend(list.warning);
    Ok(Rows { sheet: Sheet::new(&gathered.rows), warnings })
}

/// The collections of all frames, and whether the page runs scripts.
async fn look(
    tab: &Tab,
    section: Option<&str>,
    before: Option<&Collection>,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Collection>, bool)> {
    let top = tab.look(RecordRows).await?;
    let mut documents = vec![Dom::parse(&top.capture)?];
    if has_blank_cell(&documents[0]) && tab.await_frames().await? {
        documents[0] = Dom::parse(&tab.look(RecordRows).await?.capture)?;
    }
    let (frames, left_out) = tab.frames().await?;
    for framed in &frames[1..] {
        documents.push(Dom::parse(&framed.frame.look(RecordRows).await?.capture)?);
    }
    let mut found = Vec::new();
    for (at, dom) in documents.iter().enumerate() {
        warnings.extend(
            dom.truncated.then(|| "The page is larger than one capture holds, so rows are missing.".into()),
        );
        found.extend(collections(dom, before).into_iter().map(|mut list| {
            list.in_frame = at > 0;
            list
        }));
    }
    prepare(&mut found, section);
    warnings.extend(left_out);
    Ok((found, top.scripted))
}

struct Walk<'a> {
    tab: &'a Tab,
    section: Option<&'a str>,
    gathered: Gathered,
    /// The collection as it was last seen.
    list: Collection,
    scripted: bool,
    pages: u32,
    deadline: Deadline,
    warnings: Vec<String>,
}

impl Walk<'_> {
    fn has_next(&self) -> bool {
        matches!(self.list.pager, Some(Pager::Link(_) | Pager::Control(_)))
    }

    /// Says why rows are left, if any are.
    async fn through(&mut self, max_pages: u32) -> Result<Option<String>> {
        let pace = (PACE_MS * self.tab.call().settings().site_pace.unwrap_or(1.0)) as u32;
        let mut turn = Deadline::after(pace);
        // It is going to be scrolled, and a virtual list makes room for its rows only once it is drawn.
        if self.scripted && self.list.pager.is_none() {
            self.tab.draw().await?;
        }
        loop {
            if !self.sweep().await? {
                return Ok(Some("the time for one call is spent".into()));
            }
            let stop = match self.pages >= max_pages {
                true => Some("raise max_pages".to_owned()),
                false => self.deadline.passed().then(|| "the time for one call is spent".into()),
            };
            if self.has_next() && stop.is_some() {
                return Ok(stop);
            }
            if !self.has_next() && (self.list.pager.is_some() || !self.scripted) {
                return Ok(None);
            }
            // Only scrolling shows whether an endless list goes on, so that is tried after the last page too.
            if stop.is_none() {
                self.tab.wait(Until::Elapsed, turn.left_ms()).await?;
                turn = Deadline::after(pace);
            }
            self.tab.call().stage(format!("Reading page {}", self.pages + 1));
            match self.turn_page().await? {
                Some(_) if stop.is_some() => return Ok(stop),
                Some(list) => self.take(list),
                None => return Ok(self.has_next().then(|| self.why_nothing_came())),
            }
            self.pages += 1;
        }
    }

    /// The next page may have other rows under the same names, but scrolling and "load more" keep theirs.
    fn is_continued_by(&self, list: &Collection) -> bool {
        match self.list.pager {
            Some(Pager::Link(_)) => false,
            Some(Pager::Control(_)) => list.rows.len() > self.list.rows.len(),
            _ => true,
        }
    }

    fn has_come_round(&self, list: &Collection) -> bool {
        let first = self.gathered.rows.first();
        matches!(self.list.pager, Some(Pager::Control(_)))
            && list.rows.first() == first
            && self.list.rows.first() != first
    }

    fn take(&mut self, list: Collection) {
        self.gathered.add(&list.rows);
        self.list = list;
    }

    fn why_nothing_came(&self) -> String {
        match self.tab.response().map(|response| response.status) {
            Some(status @ 400..) => format!("the next page answered HTTP {status}"),
            _ => "the list's pager brought no new rows".into(),
        }
    }

    /// Asks for the next rows once, and waits for them.
    async fn turn_page(&mut self) -> Result<Option<Collection>> {
        let patience = Deadline::after(if self.has_next() { PAGE_MS } else { SCROLL_MS });
        match self.list.pager.clone() {
            Some(Pager::Link(url)) => {
                self.tab.go(Go::Url(url)).await?;
                self.tab.wait(Until::Content, PAGE_MS).await?;
            }
            Some(Pager::Control(_)) if self.list.in_frame => {
                return Err(Error::invalid("its control lies in a frame", "Read the frame's own address."));
            }
            Some(Pager::Control(key)) => self.tab.act(Locator::Key { key, text: None }, Input::Click).await?,
            _ => {
                // A hidden tab gets no scroll or intersection events.
                self.tab.attach().await?;
                self.tab.look(ScrollToEnd).await?;
            }
        }
        loop {
            self.tab.wait(Until::Idle, PAGE_MS).await?;
            let list = self.look_again().await?;
            if let Some(list) = list.as_ref().filter(|it| self.is_continued_by(it)) {
                self.gathered.refresh(&self.list.rows, &list.rows);
            }
            match list {
                Some(list) if !self.gathered.has_all(&list.rows) => return Ok(Some(list)),
                // Some pagers go round from the last page to the first.
                Some(list) if self.has_come_round(&list) => self.list.pager = Some(Pager::End),
                // "Load more" goes away when there was no more.
                Some(list) if patience.passed() && matches!(list.pager, None | Some(Pager::End)) => {
                    self.list = list
                }
                _ if patience.passed() => {}
                _ => {
                    self.tab.wait(Until::Changed, patience.left_ms()).await?;
                    continue;
                }
            }
            return Ok(None);
        }
    }

    async fn look_again(&mut self) -> Result<Option<Collection>> {
        let (mut found, _) = look(self.tab, self.section, Some(&self.list), &mut self.warnings).await?;
        found.retain(|list| list.is_like(&self.list) && distance(list, self.section).is_some());
        Ok(found.into_iter().max_by_key(|list| (list.labels.first() == self.list.labels.first(), list.score)))
    }

    /// A list that draws only the rows in view.
    async fn virtual_list(&self, or_little: bool) -> Result<Option<Key>> {
        if self.scripted { self.tab.look(FindVirtualList { or_little }).await } else { Ok(None) }
    }

    /// Scrolls through a virtual list. Says whether its end was reached.
    async fn sweep(&mut self) -> Result<bool> {
        let Some(list) = self.virtual_list(true).await? else {
            return Ok(true);
        };
        self.tab.attach().await?;
        let (top, deadline) = (self.tab.top(), self.deadline);
        // What was in view before may be the list's middle.
        let mut is_first = self.pages == 1;
        let gather = async |_: &Step| {
            self.tab.wait(Until::Idle, SCROLL_MS).await?;
            if let Some(list) = self.look_again().await? {
                if std::mem::take(&mut is_first) {
                    self.gathered = Gathered::default();
                }
                self.gathered.refresh(&self.list.rows, &list.rows);
                self.take(list);
            }
            Ok(())
        };
        scroll_through(&top, list, deadline, gather).await
    }
}
