//! One call: it begins or resumes a session, walks until the budget is spent, and reports.

use futures_util::future::LocalBoxFuture;

use super::collector::{Collector, Comment};
use super::report::{Item, Report};
use super::session::{Held, IDLE_MS, Session};
use super::source::{CommentSource, Commented, Opened};
use super::walk::{Ending, Trail, Walk};
use crate::base::link;
use crate::chrome::{clock, host};
use crate::driver::{Call, Tab};
use crate::sites::address::{Link, Post};
use crate::sites::chrome::ChromePage;
use crate::sites::page::Millis;
use crate::sites::{Visit, bilibili, douyin, reddit, x, xhs, zhihu};
use crate::wire::tool::Delivery;
use crate::{Error, Result};

pub const DEFAULT_LIMIT: usize = 500;

pub struct Order {
    pub url: String,
    pub session_id: Option<String>,
    /// Left out, a resumed session keeps its limit.
    pub limit: Option<usize>,
    pub budget: Millis,
    pub delivered: usize,
}

type Opening<'a> = LocalBoxFuture<'a, Result<(Visit<'a, ChromePage<'a>>, Opened)>>;

/// A [`Commented`] as a value, so that the flow is compiled once for all sites.
#[derive(Clone, Copy)]
pub struct Source {
    pub board: &'static CommentSource,
    /// What tells the post that a link names from others.
    identify: fn(&str) -> Result<String>,
    open: for<'a> fn(&'a ChromePage<'a>, &'a str) -> Opening<'a>,
}

impl Source {
    pub fn of<T: Commented + 'static>() -> Self {
        let identify = |input: &str| {
            let url = match Link::<T>::parse(input)? {
                Link::Post(post) => post.url(),
                Link::Short(url) => url,
            };
            Ok(url[..url::Position::AfterPath].to_owned())
        };
        Self { board: T::SOURCE, identify, open: |page, input| Box::pin(T::open(page, input)) }
    }

    pub fn for_link(input: &str) -> Result<Self> {
        let sources = [
            Self::of::<bilibili::VideoLink>(),
            Self::of::<zhihu::ContentLink>(),
            Self::of::<reddit::PostLink>(),
            Self::of::<x::PostLink>(),
            Self::of::<xhs::NoteLink>(),
            Self::of::<douyin::PostLink>(),
        ];
        let url = bilibili::VideoLink::from_id(input.trim())
            .map_or_else(|| link::parse(input), |id| Ok(id.url()))?;
        sources.into_iter().find(|source| source.board.site.has(&url)).ok_or_else(|| {
            Error::invalid(
                format!("comments cannot be collected from {}", url.host_str().unwrap_or_default()),
                "Pass a full link to a post on Bilibili, Zhihu, Reddit or X, or use browser_read.",
            )
        })
    }
}

pub async fn collect<Id, Likes: From<String>>(
    call: &Call,
    source: Source,
    order: Order,
    name: impl FnOnce(String) -> Id,
) -> Result<Delivery<Report<Id, Likes>>> {
    let (held, ending) = work(call, source, order).await?;
    let Session { id, subject, collector, trail, is_over, .. } = &held.session;
    let items: Vec<_> =
        collector.undelivered().iter().map(|entry| Item::new(entry, source.board.date)).collect();
    let report = Report {
        post: name(subject.id.clone()),
        url: subject.url.to_string(),
        total: collector.total,
        fetched: items.len(),
        collected_total: collector.count(),
        complete: collector.is_complete(),
        limit_reached: collector.is_limited(),
        budget_exhausted: ending == Ok(Ending::OutOfTime),
        session_id: (!is_over).then(|| id.clone()),
        pages_fetched: collector.pages,
        scrolls: trail.scrolls,
        stopped_by: ending.as_ref().err().map(|error| error.kind.to_string()),
        output_file: None,
        warnings: warnings(&held.session, &ending),
        items,
    };
    Ok(Delivery { session: id.clone(), report })
}

/// An error ends the call early, but fails it only if there is no comment to return.
async fn work(call: &Call, source: Source, order: Order) -> Result<(Held, Result<Ending>)> {
    let (asked, deadline) = ((source.identify)(&order.url)?, clock::now() as Millis + order.budget);
    let resumed = match &order.session_id {
        Some(id) => Some(resume(call, source, id, &asked, &order).await?),
        None => None,
    };
    let site = source.board.site;
    let kept = resumed.as_ref().and_then(|held| Tab::kept(call, held.session.tab?));
    let kept = kept.filter(|tab| !tab.state(|state| state.closed || state.cancelled_by_user));
    let page;
    let (mut held, visit) = match (resumed, kept) {
        (Some(held), _) if held.session.is_over => return conclude(held, Ok(Ending::Finished)).await,
        (Some(mut held), Some(tab)) => {
            tab.keep(IDLE_MS);
            held.session.trail.may_have_missed |= !tab.state(|state| state.attached);
            page = ChromePage::in_tab(call, tab, site).await?;
            (held, Visit::begin(&page, site).await?)
        }
        (resumed, _) => {
            page = ChromePage::new(call);
            let (visit, opened) = (source.open)(&page, &order.url).await?;
            let mut held = resumed.unwrap_or_else(|| Held::new(call, begin(asked, &opened, &order)));
            held.session.start_over(opened);
            (held, visit)
        }
    };

    call.stage("Collecting comments");
    let Session { subject, collector, trail, .. } = &mut held.session;
    let ending = Walk { visit, board: source.board, subject, collector, trail, deadline }.run().await;
    if ending == Ok(Ending::DeadEnd) && collector.pages == 0 {
        let sign = trail.failure.as_deref().unwrap_or("the page asked for none");
        return Err(site.changed(format!("found no comments; {sign}")));
    }
    // After an error the page is in no known state, so the next call opens it afresh.
    held.session.tab = None;
    if let Some(tab) = Tab::kept(call, page.tab()?.id()) {
        if ending == Ok(Ending::OutOfTime) {
            tab.keep(IDLE_MS);
            held.session.tab = Some(tab.id());
        } else {
            tab.close().await;
        }
    }
    conclude(held, ending).await
}

fn begin(asked: String, opened: &Opened, order: &Order) -> Session {
    Session {
        id: host::random_id(),
        asked,
        subject: opened.subject.clone(),
        tab: None,
        collector: Collector::new(order.limit.unwrap_or(DEFAULT_LIMIT)),
        trail: Trail::default(),
        is_over: false,
    }
}

async fn resume(call: &Call, source: Source, id: &str, asked: &str, order: &Order) -> Result<Held> {
    let mut held = Held::resume(call, id).await?;
    let Session { asked: first, subject, collector, .. } = &mut held.session;
    if asked != first && (source.identify)(subject.url.as_str()).as_deref() != Ok(asked) {
        let hint = format!("Pass `url` {}, or leave `session_id` out.", subject.url);
        return Err(Error::invalid("this session collects the comments of another post", hint));
    }
    collector.confirm(order.delivered);
    collector.limit = order.limit.unwrap_or(collector.limit);
    Ok(held)
}

/// Stores the session if the client knows it or is about to.
async fn conclude(mut held: Held, mut ending: Result<Ending>) -> Result<(Held, Result<Ending>)> {
    let has_news = !held.session.collector.undelivered().is_empty();
    held.session.is_over = matches!(ending, Ok(Ending::Finished | Ending::DeadEnd));
    let goes_on = !held.session.is_over && (has_news || ending.is_ok());
    if (goes_on || held.is_resumed())
        && let Err(error) = held.store().await
        && goes_on
    {
        (ending, held.session.is_over) = (Err(error), true);
    }
    match ending {
        Err(error) if !has_news => Err(error),
        ending => Ok((held, ending)),
    }
}

fn warnings(Session { collector, trail, is_over, .. }: &Session, ending: &Result<Ending>) -> Vec<String> {
    let mut warnings = Vec::new();
    let (count, total) = (collector.count() as u64, collector.total.unwrap_or_default());
    if let Err(error) = ending {
        warnings.push(format!("Collecting stopped early: {error}. {}", error.hint));
    } else if collector.is_complete() && count < total {
        warnings.push(format!("The site counts {total} comments, but lists only {count} to this account."));
    } else if *is_over && !collector.is_complete() && !collector.is_limited() {
        let cause = trail.failure.as_deref().unwrap_or("the page offers no way to load them");
        warnings.push(format!("{} lists of comments lack pages: {cause}.", collector.missing().count()));
    }
    let lacks = |is_missing: fn(&Comment) -> bool| {
        collector.undelivered().iter().any(|entry| is_missing(&entry.comment))
    };
    let fields = [
        ("author", lacks(|comment| comment.author.is_empty())),
        ("published_at", lacks(|comment| comment.published_ms.is_none())),
        ("likes", lacks(|comment| comment.likes.is_none())),
    ];
    let missing = fields.iter().filter(|(_, is_missing)| *is_missing);
    warnings.extend(
        missing.map(|(field, _)| format!("The site gave no `{field}` for some comments, so it is empty.")),
    );
    warnings
}
