//! Bing.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use dom_query::Selection;
use url::Url;

use crate::driver::Handler;
use crate::sites::address::{is_under, parameter, segments};
use crate::sites::convert::{Markup, url_with, web_url};
use crate::sites::web::{Engine, Hit, Search};
use crate::sites::{Obstacle, SearchBox, Seen, Site};

pub static SITE: Site = Site {
    id: "bing",
    name: "Bing",
    home: "https://www.bing.com/",
    sample: "https://www.bing.com/search?q=tea",
    owns: |host| is_under(host, &["bing.com"]),
    gap: 2_000,
    obstacle,
    tool_for: |url| (url.path() == "/search").then_some("bing_search"),
    tools: &[Handler::of::<Search<Bing>>()],
    is_engine: true,
    ..Site::PLAIN
};

pub struct Bing;

impl Engine for Bing {
    const TOOL: &'static str = "bing_search";
    const DESCRIPTION: &'static str = "Searches the web with Bing.";
    const SITE: &'static Site = &SITE;
    const FORM: SearchBox = SearchBox { selector: "#sb_form_q", always: false };
    const NEXT: &'static str = "a.sb_pagN";

    /// In mainland China this redirects to `cn.bing.com`.
    fn results_url(keyword: &str) -> Url {
        url_with("https://www.bing.com/search", &[("q", keyword)])
    }

    fn hits(seen: &Seen) -> Vec<Hit> {
        // Answer boxes hold `div.b_algo` elements, which are no results.
        let cards = seen.dom().select("#b_results > li.b_algo:not(.b_ad):not(:has(.ad_fls))");
        cards.iter().filter_map(|card| hit(&card, &seen.url)).collect()
    }

    fn says_no_results(seen: &Seen) -> bool {
        seen.dom().has("#b_results li.b_no")
    }

    /// Only a link that could not be decoded is still in this form.
    fn is_wrapped(url: &Url) -> bool {
        url.path() == "/ck/a"
    }

    fn is_navigation(url: &Url) -> bool {
        let own = ["search", "images", "videos", "news", "maps", "shop", "newtabredir", "aclk", "aclick"];
        segments(url).first().is_some_and(|first| own.contains(first))
    }
}

fn hit(card: &Selection, page: &Url) -> Option<Hit> {
    let link = card.select_single("h2 a, .b_algoheader > a");
    let url = web_url(page, &link.value("href")?)?;
    let url = match decoded(&url) {
        Some(target) => web_url(page, &target)?,
        None => url,
    };
    card.select(".algoSlug_icon").remove(); // a label such as "WEB"
    let title = card.text_of("h2").or(link.line()).or(link.value("aria-label"))?;
    let snippet = card.text_of(r#".b_caption p, p[class*="b_lineclamp"]"#);
    Some(Hit::new(title, url, card.text_of("cite"), snippet))
}

/// A `ck/a` link has its target in `u`, as `a1` and then base64url.
fn decoded(url: &Url) -> Option<String> {
    let encoded = parameter(url, "u").filter(|_| SITE.has(url) && Bing::is_wrapped(url))?;
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(encoded.strip_prefix("a1")?.trim_end_matches('=')).ok()?)
        .ok()
}

/// The challenge has the normal title, and the consent banner leaves the results in place.
fn obstacle(seen: &Seen) -> Option<Obstacle> {
    match seen.dom() {
        dom if dom.has("#b_results > li.b_algo") => None,
        dom if dom.has("div.captcha, #b_captcha") => Some(Obstacle::Challenge("one last step".into())),
        dom if dom.has("#bnp_btn_accept") && !dom.has("#b_results, #sb_form_q") => Some(Obstacle::Consent),
        _ => None,
    }
}
