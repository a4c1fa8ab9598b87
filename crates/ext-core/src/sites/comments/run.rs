//! One call: it begins or resumes a session, walks until its time or its room is spent, and reports.

use super::aim::Aim;
use super::collector::{Collector, Entry};
use super::report::{Report, Shown};
use super::session::{self, IDLE_MS, Kept, Session};
use super::walk::{Ending, Trail, Walk};
use crate::driver::{Browser, Held, Millis, Page};
use crate::sites::{Site, Visit};
use crate::wire::limits::REPLY_BYTES;
use crate::wire::tool::Delivery;
use crate::{Error, Result};

pub const DEFAULT_LIMIT: usize = 500;
/// What one call brings to a file. It is stored until the next call confirms it.
const FILE_BYTES: usize = 1_000_000;
/// The site's turn and the page's load count as the call's time, but always leave it this much.
const LEAST_WALK: Millis = 5_000;

pub struct Order {
    pub aim: Aim,
    pub session_id: Option<String>,
    /// Left out, a resumed session keeps its limit.
    pub limit: Option<usize>,
    pub budget: Millis,
    pub delivered: usize,
    pub to_file: bool,
}

/// `name` gets the site and the subject's id.
pub async fn collect<About, S: Shown>(
    browser: &impl Browser,
    order: Order,
    name: impl FnOnce(&'static Site, String) -> About,
) -> Result<Delivery<Report<About, S>>> {
    let (mut held, mut ending) = work(browser, &order).await?;
    let is_stored = order.session_id.is_some() || needs_storing(&held);
    let unstored = if is_stored { held.save().await.err() } else { None };
    let session = held.0.as_ref().ok_or_else(|| Error::internal("the session is gone"))?;
    let Session { id, address, subject, collector, trail, is_over, .. } = session;
    let goes_on = !is_over && unstored.is_none();
    if let Some(error) = unstored.filter(|_| !is_over) {
        ending = Err(error);
    }
    // An error ends the call early, but fails it only if there is nothing to return.
    if collector.undelivered().is_empty() {
        ending.clone()?;
    }
    let date = order.aim.source(address)?.date;
    let shown = |entry: &Entry| {
        let time = entry.item.published_ms.map(date).or(entry.item.age.clone());
        S::new(entry.clone(), time.unwrap_or_default())
    };
    let lacking = S::EXPECTED
        .iter()
        .filter(|(_, lacks)| collector.undelivered().iter().any(|entry| lacks(&entry.item)));
    let gaps =
        lacking.map(|(field, _)| format!("The site gave no `{field}` for some comments, so it is empty."));
    let report = Report {
        about: name(order.aim.site, subject.id.clone()),
        url: subject.url.to_string(),
        total: collector.total,
        fetched: collector.undelivered().len(),
        collected_total: collector.count(),
        complete: collector.is_complete(),
        limit_reached: collector.is_limited(),
        budget_exhausted: matches!(ending, Ok(Ending::OutOfTime | Ending::Full)),
        session_id: goes_on.then(|| id.clone()),
        pages_fetched: collector.pages,
        scrolls: trail.scrolls,
        stopped_by: ending.as_ref().err().map(|error| error.kind.to_string()),
        output_file: None,
        warnings: warning(session, &ending).into_iter().chain(gaps).collect(),
        items: collector.undelivered().iter().map(shown).collect(),
    };
    let delivery = Delivery { session: id.clone(), report };
    if !is_stored {
        held.remove();
    }
    Ok(delivery)
}

/// A finished session is kept only if the relay may have to leave some of it for another reply.
fn needs_storing(kept: &Kept) -> bool {
    kept.0
        .as_ref()
        .is_some_and(|session| !session.is_over || session.collector.undelivered_bytes() * 6 > REPLY_BYTES)
}

async fn work<B: Browser>(browser: &B, order: &Order) -> Result<(Held<Kept>, Result<Ending>)> {
    let (aim, deadline) = (&order.aim, browser.now() + order.budget);
    let Some(id) = &order.session_id else {
        let (visit, address, subject) = aim.open(browser).await?;
        let mut collector = Collector::new(order.limit.unwrap_or(DEFAULT_LIMIT));
        collector.total = subject.total;
        let (id, asked) = (session::new_id(browser).await?, aim.clone());
        let (tab, trail, is_over, rested_at) = (None, Trail::default(), false, None);
        let mut session = Session { id, asked, address, subject, tab, collector, trail, is_over, rested_at };
        let ending = walk(visit, &mut session, order, deadline).await?;
        let mut held = session::hold(browser, &session.id).await?;
        held.0 = Some(session);
        return Ok((held, ending));
    };
    let mut held = session::hold(browser, id).await?;
    let session = held.resume(id, browser.now())?;
    if !aim.names(&session.asked, &session.subject) {
        let message = format!("this session collects from another post or list, at {}", session.subject.url);
        return Err(Error::invalid(message, "Name what its first call named, or leave `session_id` out."));
    }
    session.collector.confirm(order.delivered);
    session.collector.limit = order.limit.unwrap_or(session.collector.limit);
    if session.is_over {
        session.rested_at = Some(browser.now());
        return Ok((held, Ok(Ending::Finished)));
    }
    let kept = session.tab.and_then(|tab| browser.kept(tab));
    // The last call may have taken responses that it had no time to read.
    let was_cut_off = session.rested_at.is_none();
    let visit = match kept {
        Some(page) => {
            page.keep(IDLE_MS);
            session.trail.may_have_missed |= was_cut_off || !page.is_attached();
            Visit::resume(browser, aim.site, page).await
        }
        None => {
            session.tab = None;
            aim.open(browser).await.map(|(visit, ..)| visit)
        }
    };
    let ending = match visit {
        Ok(visit) => walk(visit, session, order, deadline).await?,
        // What an earlier call has gathered can be delivered all the same.
        Err(error) => Err(error),
    };
    session.rested_at = Some(browser.now());
    Ok((held, ending))
}

/// Fails only if nothing at all was understood. Any other error is how the walk ended.
async fn walk(
    visit: Visit<'_, impl Browser>,
    session: &mut Session,
    order: &Order,
    deadline: Millis,
) -> Result<Result<Ending>> {
    let source = order.aim.source(&session.address)?;
    let Session { subject, collector, trail, tab, is_over, rested_at, .. } = session;
    let deadline = deadline.max(visit.now() + LEAST_WALK);
    let room = if order.to_file { FILE_BYTES } else { REPLY_BYTES };
    *rested_at = None;
    let mut walk = Walk { visit, source, subject, collector, trail, deadline, room };
    let ending = walk.run(tab.is_none()).await;
    let (visit, page) = (&walk.visit, walk.visit.page()?);
    if ending == Ok(Ending::DeadEnd) && walk.collector.count() == 0 {
        let sign = walk.trail.failure.as_deref().unwrap_or("the page asked for none");
        return Err(visit.changed(format!("found nothing to collect; {sign}")).await);
    }
    // After an error the page is in no known state, so the next call opens it afresh.
    *tab = matches!(ending, Ok(Ending::OutOfTime | Ending::Full)).then(|| page.tab_id());
    match tab {
        Some(_) => page.keep(IDLE_MS),
        None => page.close().await,
    }
    (*is_over, *rested_at) = (matches!(ending, Ok(Ending::Finished | Ending::DeadEnd)), Some(visit.now()));
    Ok(ending)
}

fn warning(Session { collector, trail, is_over, .. }: &Session, ending: &Result<Ending>) -> Option<String> {
    let (count, total) = (collector.count() as u64, collector.total.unwrap_or_default());
    if let Err(error) = ending {
        Some(format!("Collecting stopped early: {error}. {}", error.hint))
    } else if !is_over || collector.is_limited() {
        None
    } else if collector.is_read_to_the_end() && collector.hidden_threads() > 0 {
        Some(format!(
            "{} comments have more replies than the post's page shows, as their `reply_count` tells. Each one's own \
             link gives them: put its `comment_id` in place of the post's id.",
            collector.hidden_threads()
        ))
    } else if collector.is_read_to_the_end() {
        (count < total).then(|| format!("The site counts {total}, but lists only {count} to this account."))
    } else {
        let cause = trail.failure.as_deref().unwrap_or("the page offers no way to load them");
        Some(format!("{} lists or threads lack pages: {cause}.", collector.missing().count()))
    }
}
