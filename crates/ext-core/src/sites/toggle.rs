//! Likes and collections: read the state, click once only if it differs, and verify.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Seen, Site, Visit};
use crate::driver::{Browser, Input, Locator, Millis};
use crate::driver::{Held, Owner, Stored};
use crate::sites::Response;
use crate::wire::tool::{Effect, Record};
use crate::{Error, Kind, Result};

/// Others see the result, so clients ask first. Repeating a call changes nothing more.
pub const EFFECT: Effect = Effect::COMMITS.idempotent(true);

/// How long a control gets to appear, and then to show the click.
const PATIENCE: Millis = 10_000;
/// Pages show the new state before their server has agreed. This is how long we wait for its word.
const SERVER_WAIT: Millis = 3_000;
/// How long a click whose effect was not seen may still take effect.
const IN_DOUBT: Millis = 60_000;

#[derive(Deserialize, JsonSchema)]
pub struct Wish {
    /// A link or share text.
    #[schemars(length(min = 1, max = 2083))]
    pub url: String,
    /// False takes it back.
    #[serde(default = "yes")]
    enabled: bool,
}

fn yes() -> bool {
    true
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Like,
    Collect,
}

impl std::fmt::Display for Mark {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Toggled {
    platform: &'static str,
    post_id: String,
    action: Mark,
    requested_state: bool,
    active: bool,
    changed: bool,
    url: String,
}

/// The like or collect control of one post.
pub trait Control: Sized {
    const SITE: &'static Site;

    async fn open<'b, B: Browser>(browser: &'b B, input: &str, mark: Mark) -> Result<(Visit<'b, B>, Self)>;

    /// The post's id and address.
    fn post(&self) -> (&str, Url);

    /// What each witness on the page says about the state. There is none unless the control is this post's.
    fn witnesses(&self, seen: &Seen) -> Vec<bool>;

    /// Selectors of the places to click, best first.
    fn targets(&self) -> Vec<String>;

    /// Whether the server accepted the click, if this is its answer to one.
    fn is_accepted(&self, response: &Response) -> Option<bool>;
}

/// Clicks whose effect was not seen, each with the time until which it may still come.
#[derive(Default, Serialize, Deserialize)]
struct Unverified(BTreeMap<String, Millis>);

impl Stored for Unverified {
    const NAME: &'static str = "unverified-clicks";
}

pub async fn set<C: Control>(browser: &impl Browser, mark: Mark, wish: Wish) -> Result<Record<Toggled>> {
    // Two calls that both read the old state would both click, so this is held throughout.
    let mut unverified = browser.state_of::<Unverified>(Owner::Profile, C::SITE.id).await?;
    let (mut visit, control) = C::open(browser, &wish.url, mark).await?;
    let (post_id, url) = control.post();
    let changed = state(&mut visit, &control, mark).await? != wish.enabled;
    if changed {
        let click = format!("{mark} {post_id} {}", wish.enabled);
        note(&mut unverified, &click, visit.now()).await?;
        let is_sent = send(&mut visit, &control).await?;
        if is_sent {
            verify(&mut visit, &control, mark, wish.enabled).await?;
        }
        unverified.0.remove(&click);
        if !is_sent {
            let message = format!("the post's {mark} control is hidden or covered, so nothing was clicked");
            return Err(Error::new(Kind::NotActionable, message, "Look at the post with browser_snapshot."));
        }
    }
    Ok(Record(Toggled {
        platform: C::SITE.id,
        post_id: post_id.into(),
        action: mark,
        requested_state: wish.enabled,
        active: wish.enabled,
        changed,
        url: url.into(),
    }))
}

/// The state on which all witnesses agree.
async fn state<C: Control>(visit: &mut Visit<'_, impl Browser>, control: &C, mark: Mark) -> Result<bool> {
    // A starting page draws its controls before it knows their state.
    visit.beat().await;
    let mut state = None;
    let is_known = |seen: &Seen| {
        let witnesses = control.witnesses(seen);
        state = witnesses.first().copied().filter(|first| witnesses.iter().all(|other| other == first));
        state.is_some()
    };
    visit.soon(PATIENCE, is_known).await?;
    match state {
        Some(state) => Ok(state),
        None => Err(visit
            .changed(format!("the state of the post's {mark} control is unknown, so nothing was clicked"))
            .await),
    }
}

/// Notes a click before it is sent. It stays noted if the call fails, is cancelled or dies.
async fn note(unverified: &mut Held<Unverified>, click: &str, now: Millis) -> Result<()> {
    unverified.0.retain(|_, until| *until > now);
    let Some(until) = unverified.0.get(click) else {
        unverified.0.insert(click.into(), now + IN_DOUBT);
        return unverified.save().await;
    };
    Err(Error::new(
        Kind::NoEffect,
        "an earlier click on this control was not verified and may still take effect, so nothing was clicked",
        format!("Ask the user to look at the post, or call again in {} s.", (until - now) / 1000 + 1),
    ))
}

async fn send(visit: &mut Visit<'_, impl Browser>, control: &impl Control) -> Result<bool> {
    visit.responses.clear();
    for target in control.targets() {
        if visit.act(Locator::css(&target), Input::Click).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn verify(
    visit: &mut Visit<'_, impl Browser>,
    control: &impl Control,
    mark: Mark,
    wanted: bool,
) -> Result<()> {
    let answer =
        |responses: &[Rc<Response>]| responses.iter().find_map(|response| control.is_accepted(response));
    // The witnesses agreed before the click, so one that has changed saw it.
    let shows = |seen: &Seen| control.witnesses(seen).contains(&wanted);
    if visit.soon(PATIENCE, |seen| shows(seen) || answer(&seen.responses) == Some(false)).await? {
        visit.soon(SERVER_WAIT, |seen| answer(&seen.responses).is_some()).await?;
    }
    let seen = visit.check().await?;
    let cause = match answer(&seen.responses) {
        Some(false) => "the site refused it",
        _ if shows(&seen) => return Ok(()),
        _ => "the page does not show the new state",
    };
    Err(Error::new(
        Kind::NoEffect,
        format!("the {mark} control was clicked once, but {cause}"),
        "The click was not repeated. Ask the user to look at the post.",
    ))
}

/// Defines a tool that sets one mark with one site's control.
macro_rules! toggle_tool {
    ($(#[$description:meta])* $tool:ident, $name:literal, $control:ty, $mark:expr) => {
        $(#[$description])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        pub struct $tool($crate::sites::toggle::Wish);

        impl $crate::wire::tool::Tool for $tool {
            const NAME: &'static str = $name;
            const EFFECT: $crate::wire::tool::Effect = $crate::sites::toggle::EFFECT;
            type Output = $crate::wire::tool::Record<$crate::sites::toggle::Toggled>;
        }

        impl $crate::sites::SiteTool for $tool {
            async fn read(self, browser: &impl $crate::driver::Browser) -> $crate::Result<Self::Output> {
                $crate::sites::toggle::set::<$control>(browser, $mark, self.0).await
            }
        }
    };
}
pub(crate) use toggle_tool;
