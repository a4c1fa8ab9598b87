//! `xhs_like` and `xhs_collect`

use url::Url;

use super::{NoteLink, SITE, note};
use crate::Result;
use crate::driver::Browser;
use crate::sites::Response;
use crate::sites::address::Post;
use crate::sites::convert::{Json, Markup};
use crate::sites::toggle::{Control, Mark, toggle_tool};
use crate::sites::{Seen, Site, Visit};

toggle_tool! {
    /// Likes a Xiaohongshu note as the user, or takes the like back. Get the user's consent first.
    Like, "xhs_like", Button, Mark::Like
}

toggle_tool! {
    /// Adds a Xiaohongshu note to the user's collection, or removes it. Get the user's consent first.
    Collect, "xhs_collect", Button, Mark::Collect
}

struct Button {
    link: NoteLink,
    mark: Mark,
}

impl Button {
    /// Comments and cards have a `.like-wrapper` of their own.
    fn selector(&self) -> String {
        format!(".interact-container .{}-wrapper:not(.comment-item *, .note-item *)", self.mark)
    }
}

impl Control for Button {
    const SITE: &'static Site = &SITE;

    async fn open<'b, B: Browser>(browser: &'b B, input: &str, mark: Mark) -> Result<(Visit<'b, B>, Self)> {
        let (visit, link, _) = note::open(browser, input).await?;
        Ok((visit, Self { link, mark }))
    }

    fn post(&self) -> (&str, Url) {
        (&self.link.id, self.link.url())
    }

    /// The icon and the page's state. The class `like-active` is no witness: it is always there.
    fn witnesses(&self, seen: &Seen) -> Vec<bool> {
        let button = seen.dom().select(&self.selector());
        if button.length() != 1 || NoteLink::at(&seen.url).is_none_or(|shown| shown.id != self.link.id) {
            return Vec::new();
        }
        let (off, on) = match self.mark {
            Mark::Like => ("like", "liked"),
            Mark::Collect => ("collect", "collected"),
        };
        let icon = match button.value_of("use", "href").as_deref().map(|icon| icon.trim_start_matches('#')) {
            Some(icon) if icon != on && icon != off => return Vec::new(),
            icon => icon.map(|icon| icon == on),
        };
        let state = note::record(seen, &self.link.id).and_then(|note| note.at("interact_info").flag(on));
        icon.into_iter().chain(state).collect()
    }

    fn targets(&self) -> Vec<String> {
        vec![self.selector()]
    }

    fn is_accepted(&self, response: &Response) -> Option<bool> {
        let action = response.url.path().split_once("/note/")?.1;
        let is_refused = response.status >= 400 || response.json().flag("success") == Some(false);
        action.ends_with(&self.mark.to_string()).then_some(!is_refused)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::{LOGGED_IN, NOTES, VIEWER};
    use super::*;
    use crate::Kind;
    use crate::sites::testing::{Mock, Screen, capture};

    const ID: &str = "6a1d906d000000000803cc69";
    const LIKE: &str = "https://edith.xiaohongshu.com/api/sns/web/v1/note/like";

    fn note(icon: &str, liked: bool) -> Screen {
        let button = format!(r##"<span class="like-wrapper"><svg><use xlink:href="#{icon}"/></svg></span>"##);
        Screen::html(format!(
            r#"<p class="interact-container">{button}</p><p class="comment-item">{button}</p>"#
        ))
        .state(LOGGED_IN, json!(true))
        .state(NOTES, json!({ID: {"note": {"noteId": ID, "interactInfo": {"liked": liked}}}}))
    }

    /// Whether the call changed anything, and how many clicks the page has had.
    fn like(page: &Mock, enabled: bool) -> (Result<Value, Kind>, usize) {
        let url = format!("https://www.xiaohongshu.com/explore/{ID}?xsec_token=t");
        let outcome = page.call::<Like>(json!({"url": url, "enabled": enabled}));
        (
            outcome.map(|result| result["changed"].clone()).map_err(|error| error.kind),
            page.logged("Click").len(),
        )
    }

    #[test]
    #[ignore = "reads real captures"]
    fn the_class_like_active_does_not_mean_liked() {
        let html = capture("xhs", "note-live-photos-logged-out.html");
        let page = Mock::showing(Screen::html(html).state(LOGGED_IN, json!(true)).state(VIEWER, json!({})));
        assert_eq!(like(&page, false), (Ok(json!(false)), 0));
    }

    #[test]
    fn an_unknown_state_means_no_click() {
        let elsewhere =
            note("like", false).at("https://www.xiaohongshu.com/explore/6455109d00000000270293b5");
        for screen in [note("heart", false), note("like", true), elsewhere] {
            assert_eq!(like(&Mock::showing(screen), true), (Err(Kind::SiteChanged), 0));
        }
    }

    #[test]
    fn a_click_counts_unless_the_server_refuses_it() {
        for (success, outcome) in [(true, Ok(json!(true))), (false, Err(Kind::NoEffect))] {
            let reaction = note("liked", true).json(LIKE, json!({"success": success}));
            assert_eq!(like(&Mock::showing(note("like", false)).then_react(reaction), true), (outcome, 1));
        }
    }

    #[test]
    fn an_unverified_click_is_not_repeated_even_by_the_next_call() {
        let page = Mock::showing(note("like", false));
        assert_eq!(like(&page, true), (Err(Kind::NoEffect), 1));
        assert_eq!(like(&page, true), (Err(Kind::NoEffect), 1));
        page.clock.set(page.clock.get() + 60_000);
        assert_eq!(like(&page.then_react(note("liked", true)), true), (Ok(json!(true)), 2));
    }
}
