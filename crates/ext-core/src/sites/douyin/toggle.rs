//! `douyin_like` and `douyin_collect`

use std::cell::Cell;

use url::Url;

use super::{PostLink, SITE, post};
use crate::Result;
use crate::driver::Browser;
use crate::sites::Response;
use crate::sites::address::Post;
use crate::sites::convert::{Json, Markup};
use crate::sites::toggle::{Control, Mark, toggle_tool};
use crate::sites::{Seen, Site, Visit};

toggle_tool! {
    /// Likes a Douyin post as the user, or takes the like back. Get the user's consent first.
    Like, "douyin_like", Button, Mark::Like
}

toggle_tool! {
    /// Adds a Douyin post to the user's collection, or removes it. Get the user's consent first.
    Collect, "douyin_collect", Button, Mark::Collect
}

const SHARE: &str = r#"[data-e2e="video-share-icon-container"]"#;

/// The site's names for one kind of control.
struct Names {
    control: &'static str,
    on: &'static str,
    off: &'static [&'static str],
    /// The member of the post's record that holds the state.
    member: &'static str,
    /// The button's place in the bar below the player, from 1.
    place: usize,
    request: &'static str,
}

const LIKE: Names = Names {
    control: "video-player-digg",
    on: "video-player-is-digged",
    off: &["video-player-no-digged"],
    member: "user_digged",
    place: 1,
    request: "/commit/item/digg/",
};

const COLLECT: Names = Names {
    control: "video-player-collect",
    on: "video-player-is-collected",
    off: &["video-player-no-collect", "video-player-no-collected"],
    member: "collect_stat",
    place: 3,
    request: "/aweme/collect/",
};

struct Button {
    link: PostLink,
    names: &'static Names,
    /// The post's record says that the mark is set. A control that disagrees has not caught up yet.
    awaits_on: Cell<bool>,
}

impl Button {
    /// Feeds and overlays hold other videos' players too.
    fn other_player(&self) -> String {
        format!(r#"[data-e2e-vid]:not([data-e2e-vid="{}"])"#, self.link.id)
    }

    fn selector(&self) -> String {
        format!(r#"[data-e2e="{}"]:not({} *)"#, self.names.control, self.other_player())
    }
}

impl Control for Button {
    const SITE: &'static Site = &SITE;

    async fn open<'b, B: Browser>(browser: &'b B, input: &str, mark: Mark) -> Result<(Visit<'b, B>, Self)> {
        let (visit, link, post) = post::open(browser, input).await?;
        let names = if mark == Mark::Like { &LIKE } else { &COLLECT };
        Ok((visit, Self { link, names, awaits_on: (post.flag(names.member) == Some(true)).into() }))
    }

    fn post(&self) -> (&str, Url) {
        (&self.link.id, self.link.url())
    }

    fn witnesses(&self, seen: &Seen) -> Vec<bool> {
        let control = seen.dom().select(&self.selector());
        let has_moved_on = PostLink::at(&seen.url).is_none_or(|shown| shown.id != self.link.id)
            || seen.dom().has(&format!(r#"[data-e2e="feed-active-video"]{}"#, self.other_player()));
        let state = control.value("data-e2e-state").filter(|_| control.length() == 1 && !has_moved_on);
        match state.as_deref() {
            Some(state) if state == self.names.on => {
                self.awaits_on.set(false);
                vec![true]
            }
            Some(state) if self.names.off.contains(&state) && !self.awaits_on.get() => vec![false],
            _ => Vec::new(),
        }
    }

    /// On a post's own page the control that has the state can be hidden, and a plain bar stands for it.
    fn targets(&self) -> Vec<String> {
        let button = format!(":has(> {SHARE}) > :nth-child({}):not({SHARE})", self.names.place);
        vec![self.selector(), format!(r#"[data-e2e="detail-video-info"] {button}"#)]
    }

    fn is_accepted(&self, response: &Response) -> Option<bool> {
        let is_accepted = response.status < 400 && response.json().integer("status_code") == Some(0);
        response.url.path().contains(self.names.request).then_some(is_accepted)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Kind;
    use crate::sites::testing::{Mock, Screen};

    fn player(id: u8, state: &str) -> String {
        format!(
            r#"<div data-e2e-vid={id}><i data-e2e=video-player-digg data-e2e-state="video-player-{state}"></i></div>"#
        )
    }

    #[test]
    fn clicks_only_the_known_control_of_the_post_itself() {
        const LOGGED_IN: &str = r#"<script id=RENDER_DATA>{"app":{"user":{"isLogin":true}}}</script>"#;
        let next_is_active = player(1, "no-digged") + "<p data-e2e=feed-active-video data-e2e-vid=2>";
        for (html, digged, changed) in [
            (player(2, "is-digged") + &player(1, "no-digged"), 0, Ok(true)),
            (player(2, "no-digged") + &player(1, "is-digged"), 1, Ok(false)),
            (player(2, "no-digged"), 0, Err(Kind::SiteChanged)),
            (player(1, "half-digged"), 0, Err(Kind::SiteChanged)),
            (player(1, "no-digged"), 1, Err(Kind::SiteChanged)),
            (next_is_active, 0, Err(Kind::SiteChanged)),
        ] {
            let detail = json!({"aweme_detail": {"aweme_id": "1", "user_digged": digged}});
            let screen = Screen::html(format!("{LOGGED_IN}{html}"))
                .json("https://www.douyin.com/aweme/detail/", detail);
            let page = Mock::showing(screen).then_react(Screen::html(player(1, "is-digged")));
            let outcome = page.call::<Like>(json!({"url": "1"}));
            assert_eq!(
                outcome.map(|result| result["changed"] == true).map_err(|error| error.kind),
                changed,
                "{html}"
            );
            assert_eq!(page.logged("Click").len(), usize::from(changed == Ok(true)), "{html}");
        }
    }
}
