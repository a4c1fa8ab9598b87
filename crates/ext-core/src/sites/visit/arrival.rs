//! The ways to a site's page: a link, a short link, and the site's search box.

use url::Url;

use super::{Parsed, QUIET, Visit};
use crate::driver::{Browser, Input, Locator};
use crate::sites::address::{Links, Post, post_at};
use crate::sites::convert::{Markup, url};
use crate::sites::{Login, Obstacle, Seen, budget, pace};
use crate::{Error, Kind, Result};

/// The site's own search form.
pub struct SearchBox {
    pub selector: &'static str,
    /// The site is known to challenge visitors who arrive at a results address from nowhere.
    pub always: bool,
}

impl<'b, B: Browser> Visit<'b, B> {
    /// Opens the post that `input` names, in the site's turn. Follow it with [`Self::until`].
    pub async fn to_post<T: Post>(browser: &'b B, input: &str) -> Result<(Self, T)> {
        let links = Links::of::<T>();
        let start = (links.parse)(input)?;
        let mut visit = Self::begin(browser, T::SITE).await?;
        let post = post_at(&visit.reach(&start, &links.canonical).await?)?;
        Ok((visit, post))
    }

    /// Opens a canonical address or a short link, and gives the canonical address of where that led.
    pub async fn reach(&mut self, start: &Url, canonical: &dyn Fn(&Url) -> Option<Url>) -> Result<Url> {
        self.open(start).await?;
        if let Some(address) = canonical(start) {
            return Ok(address);
        }
        let site = self.site;
        let wall = |seen: &Seen| {
            (site.has(&seen.url) && site.login(seen) == Login::Out).then_some(Obstacle::LoggedOut)
        };
        let has_arrived =
            |seen: &Seen| canonical(&seen.url).is_some() || wall(seen).or((site.obstacle)(seen)).is_some();
        self.soon(QUIET, has_arrived).await?;
        let seen = self.look().await?;
        let Some(address) = canonical(&seen.url) else {
            return Err(match wall(&seen).or(self.obstacle(&seen)) {
                Some(obstacle) => self.stop(obstacle).await,
                None => Error::invalid(
                    format!(
                        "the short link leads to nothing that this tool reads on {}: {}",
                        site.name,
                        seen.summary()
                    ),
                    "It may have expired. Pass the full link, or use browser_read.",
                ),
            });
        };
        if seen.url.host() == address.host() {
            self.opened = Some(seen.url);
        } else {
            self.open(&address).await?;
        }
        Ok(address)
    }

    /// Opens the results for `keyword`: by typing it where that is safer, else at `results`.
    pub async fn search(&mut self, form: &SearchBox, keyword: &str, results: &Url) -> Result<()> {
        let by_form = form.always || pace::ledger(self.browser, self.site).await?.was_challenged;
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
        budget::spend(self.browser, self.site).await?;
        Ok(self.act(Locator::css(form.selector), Input::Submit(keyword)).await?
            && self.soon(QUIET / 2, |seen| seen.url.path().starts_with(results.path())).await?)
    }
}
