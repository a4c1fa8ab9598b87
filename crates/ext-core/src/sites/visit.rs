//! One call's stay on a site: its turn, the login gate, obstacles, and waiting for the data.

use std::mem::discriminant;
use std::rc::Rc;

use url::Url;

use super::address::{Link, Post};
use super::convert::{Markup, url};
use super::page::{Action, Millis, Page, Response, Target};
use super::{Login, Obstacle, Seen, Site, pace};
use crate::{Error, Kind, Result};

/// Clients give up after a minute, so no further page is begun after this.
const CALL_BUDGET: Millis = 40_000;
const LONGEST_WAIT: Millis = 20_000;
/// A page that has not changed for this long has nothing more to show.
const QUIET: Millis = 8_000;
/// How long a doubtful sign must last. A starting page can look logged out, or draw a list just
/// before its response has been read.
const SECOND_LOOK: Millis = 1_500;
const RELOADS: u32 = 2;

/// What a parser made of one look.
#[derive(Debug, PartialEq)]
pub enum Parsed<T> {
    Done(T),
    /// From a poorer source. It is used if the better one does not appear.
    Fallback(T),
    Pending,
}

impl<T> Parsed<T> {
    pub fn of(best: Option<T>, fallback: impl FnOnce() -> Option<T>) -> Self {
        best.map(Self::Done).or_else(|| fallback().map(Self::Fallback)).unwrap_or(Self::Pending)
    }

    pub fn best(best: Option<T>) -> Self {
        Self::of(best, || None)
    }
}

enum Finding<T> {
    Data(T),
    Fallback(T),
    Obstacle(Obstacle),
    UnknownLogin,
    Nothing,
}

/// The site's own search form.
pub struct SearchBox {
    pub selector: &'static str,
    /// The site is known to challenge visitors who arrive at a results address from nowhere.
    pub always: bool,
}

pub struct Visit<'p, P> {
    pub page: &'p P,
    pub site: &'static Site,
    /// What was recorded since the page was opened. A long-running flow takes them out as it goes.
    pub responses: Vec<Rc<Response>>,
    deadline: Millis,
    /// The address to load again after a brief refusal.
    opened: Option<Url>,
    passed_gate: bool,
}

impl<'p, P: Page> Visit<'p, P> {
    /// Waits for the site's turn.
    pub async fn begin(page: &'p P, site: &'static Site) -> Result<Self> {
        let visit = Self { passed_gate: site.gate.is_none(), ..Self::resume(page, site) };
        pace::take_turn(page, site).await?;
        Ok(visit)
    }

    /// Goes on in a page that an earlier visit has opened.
    pub fn resume(page: &'p P, site: &'static Site) -> Self {
        let deadline = page.now() + CALL_BUDGET;
        Self { page, site, responses: Vec::new(), deadline, opened: None, passed_gate: true }
    }

    /// Opens the post that `input` names, in the site's turn. Follow it with [`Self::until`].
    pub async fn to_post<T: Post>(page: &'p P, input: &str) -> Result<(Self, T)> {
        let link = Link::<T>::parse(input)?;
        let mut visit = Self::begin(page, T::SITE).await?;
        let post = match link {
            Link::Post(post) => visit.open(&post.url()).await.map(|()| post)?,
            Link::Short(short) => visit.follow(&short).await?,
        };
        Ok((visit, post))
    }

    async fn follow<T: Post>(&mut self, short: &Url) -> Result<T> {
        self.open(short).await?;
        let site = self.site;
        let wall = |seen: &Seen| {
            (site.has(&seen.url) && site.login(seen) == Login::Out).then_some(Obstacle::LoggedOut)
        };
        let has_arrived =
            |seen: &Seen| T::at(&seen.url).is_some() || wall(seen).or((site.obstacle)(seen)).is_some();
        self.soon(QUIET, has_arrived).await?;
        let seen = self.look().await?;
        let Some(post) = T::at(&seen.url) else {
            return Err(match wall(&seen).or(self.obstacle(&seen)) {
                Some(obstacle) => self.stop(obstacle).await,
                None => Error::invalid(
                    format!("the short link leads to no {} post: {}", self.site.name, seen.summary()),
                    "It may have expired. Pass the post's full link, or use browser_read.",
                ),
            });
        };
        if seen.url.host() != post.url().host() {
            self.open(&post.url()).await?;
        }
        Ok(post)
    }

    pub async fn open(&mut self, url: &Url) -> Result<()> {
        self.page.responses().await?;
        self.responses.clear();
        self.opened = Some(url.clone());
        self.page.open(self.site, url).await
    }

    /// Opens the results for `keyword`: by typing it where that is safer, else at `results`.
    pub async fn search(&mut self, form: &SearchBox, keyword: &str, results: &Url) -> Result<()> {
        let by_form = form.always || self.page.ledger(self.site, |ledger| ledger.was_challenged).await?;
        if by_form && self.submit(form, keyword, results).await? {
            self.opened = None;
            return Ok(());
        }
        self.open(results).await
    }

    async fn submit(&mut self, form: &SearchBox, keyword: &str, results: &Url) -> Result<bool> {
        self.open(&url(self.site.home)).await?;
        let find_box = |seen: &Seen| Ok(Parsed::of(seen.dom().has(form.selector).then_some(()), || Some(())));
        match self.until("search box", find_box).await {
            Err(error) if matches!(error.kind, Kind::NotFound | Kind::LoginUnknown) => return Ok(false),
            outcome => outcome?,
        }
        self.beat().await;
        Ok(self.page.act(Target::css(form.selector), Action::Submit(keyword)).await?
            && self.soon(QUIET / 2, |seen| seen.url.path().starts_with(results.path())).await?)
    }

    pub async fn beat(&self) {
        pace::beat(self.page, self.site).await;
    }

    pub fn has_time(&self) -> bool {
        self.page.now() < self.deadline
    }

    pub async fn look(&mut self) -> Result<Seen> {
        // The document comes first: whatever it shows has then been recorded too.
        let document = self.page.document(self.site.state).await?;
        self.responses.extend(self.page.responses().await?.into_iter().map(Rc::new));
        Ok(Seen::new(self.site, document, self.responses.clone()))
    }

    /// Looks, and stops at a challenge, a rate limit or the end of the login.
    pub async fn check(&mut self) -> Result<Seen> {
        let seen = self.look().await?;
        match self.obstacle(&seen) {
            Some(stop @ (Obstacle::Challenge(_) | Obstacle::RateLimited(_) | Obstacle::LoggedOut)) => {
                Err(self.stop(stop).await)
            }
            _ => Ok(seen),
        }
    }

    /// Whether `test` passes within `limit`.
    pub async fn soon(&mut self, limit: Millis, mut test: impl FnMut(&Seen) -> bool) -> Result<bool> {
        let end = self.page.now() + limit;
        loop {
            let left = end - self.page.now();
            let passed = test(&self.check().await?);
            if passed || left <= 0 {
                return Ok(passed);
            }
            self.page.changed(left).await?;
        }
    }

    /// Waits until `read` finds what is `wanted`. It sees only pages of the site that have passed
    /// the login gate.
    pub async fn until<T>(&mut self, wanted: &str, read: impl Fn(&Seen) -> Result<Parsed<T>>) -> Result<T> {
        let started = self.page.now();
        let mut same_finding = Streak::default();
        let mut same_page = Streak::default();
        let mut reloads = 0;
        loop {
            let now = self.page.now();
            let seen = self.look().await?;
            let finding = self.judge(&seen, &read)?;
            let is_late = now - started >= LONGEST_WAIT || now >= self.deadline + QUIET;
            let is_sure = same_finding.length(discriminant(&finding), now) >= SECOND_LOOK || is_late;
            let is_over = same_page.length(seen.fingerprint(), now) >= QUIET || is_late;
            match finding {
                Finding::Data(data) => return Ok(data),
                Finding::Fallback(data) if is_sure => return Ok(data),
                Finding::Obstacle(Obstacle::Refused(_)) if is_sure && !is_late && reloads < RELOADS => {
                    reloads += 1;
                    same_finding = Streak::default();
                    self.open(&self.opened.clone().unwrap_or(seen.url)).await?;
                }
                Finding::Obstacle(Obstacle::Refused(_) | Obstacle::LoggedOut) if !is_sure => {}
                Finding::Obstacle(obstacle) => return Err(self.stop(obstacle).await),
                Finding::UnknownLogin if is_over => return Err(self.unknown_login(&seen)),
                Finding::Nothing if is_over => {
                    return Err(self.site.changed(format!("found no {wanted}; {}", seen.summary())));
                }
                _ => {}
            }
            self.page.changed(SECOND_LOOK / 3).await?;
        }
    }

    fn judge<T>(&mut self, seen: &Seen, read: impl Fn(&Seen) -> Result<Parsed<T>>) -> Result<Finding<T>> {
        if !self.site.has(&seen.url) {
            return Ok(Finding::Nothing);
        }
        let login = self.site.login(seen);
        self.passed_gate |= matches!(login, Login::In(_));
        let refusal = match self.obstacle(seen) {
            Some(stop @ (Obstacle::Challenge(_) | Obstacle::RateLimited(_))) => {
                return Ok(Finding::Obstacle(stop));
            }
            _ if login == Login::Out => return Ok(Finding::Obstacle(Obstacle::LoggedOut)),
            Some(refusal @ Obstacle::Refused(_)) => Some(Finding::Obstacle(refusal)),
            Some(obstacle) => return Ok(Finding::Obstacle(obstacle)),
            None => None,
        };
        if !self.passed_gate {
            return Ok(refusal.unwrap_or(Finding::UnknownLogin));
        }
        Ok(match read(seen)? {
            Parsed::Done(data) => Finding::Data(data),
            Parsed::Fallback(data) => Finding::Fallback(data),
            Parsed::Pending => refusal.unwrap_or(Finding::Nothing),
        })
    }

    /// The site's own signs, and then what HTTP statuses mean everywhere.
    pub fn obstacle(&self, seen: &Seen) -> Option<Obstacle> {
        let of_responses =
            seen.responses.iter().map(|response| response.status).filter(|s| matches!(s, 401 | 429));
        (self.site.obstacle)(seen).or_else(|| of_responses.chain([seen.status]).find_map(Obstacle::of_status))
    }

    /// The error for `obstacle`, after leaving the tab to the user and pausing the site as needed.
    pub async fn stop(&self, obstacle: Obstacle) -> Error {
        let error = self.site.error(&obstacle);
        // If the tab has gone meanwhile, the obstacle is still the thing to report.
        let tab = match obstacle {
            Obstacle::Challenge(_) | Obstacle::Consent => self.page.leave().await.ok(),
            _ => None,
        };
        if matches!(error.kind, Kind::Challenge | Kind::RateLimited) {
            pace::pause(self.page, self.site, &error, tab).await.ok();
        }
        error
    }

    fn unknown_login(&self, seen: &Seen) -> Error {
        Error::new(
            Kind::LoginUnknown,
            format!("cannot tell whether Chrome is logged in to {}: {}", self.site.name, seen.summary()),
            format!(
                "Ask the user to check {} in Chrome. If they are logged in, the site has changed: use \
                 browser_read.",
                self.site.login_url()
            ),
        )
    }
}

/// Measures how long a value has stayed the same.
struct Streak<T>(Option<(T, Millis)>);

impl<T> Default for Streak<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Streak<T> {
    fn length(&mut self, value: T, now: Millis) -> Millis {
        let since = self.0.take().filter(|(last, _)| *last == value).map_or(now, |(_, since)| since);
        self.0 = Some((value, since));
        now - since
    }
}
