//! Google.

use dom_query::Selection;
use url::Url;

use crate::driver::Handler;
use crate::sites::address::parameter;
use crate::sites::convert::{Markup, parse_count, url_with, web_url};
use crate::sites::web::{Engine, Hit, Search, stated_url};
use crate::sites::{Obstacle, SearchBox, Seen, Site};

pub static SITE: Site = Site {
    id: "google",
    name: "Google",
    home: "https://www.google.com/",
    sample: "https://www.google.com/search?q=tea",
    owns,
    gap: 3_000,
    obstacle,
    tool_for: |url| (url.path() == "/search").then_some("google_search"),
    tools: &[Handler::of::<Search<Google>>()],
    is_engine: true,
    ..Site::PLAIN
};

const RESULT_LINKS: &str = "#rso a:has(h3)";
/// Advertisements, "People also ask" and carousels, whose links look like those of results.
const OTHER_BLOCKS: &str = "[data-text-ad], #tads, #bottomads, #botstuff, .related-question-pair, [data-news-cluster-id], .sHEJob, .eejeod";

pub struct Google;

impl Engine for Google {
    const TOOL: &'static str = "google_search";
    const DESCRIPTION: &'static str = "Searches the web with Google.";
    const SITE: &'static Site = &SITE;
    const FORM: SearchBox = SearchBox { selector: "textarea[name=q], input[name=q]", always: false };
    const NEXT: &'static str = "a#pnnext";

    fn results_url(keyword: &str) -> Url {
        url_with("https://www.google.com/search", &[("q", keyword)])
    }

    fn hits(seen: &Seen) -> Vec<Hit> {
        let is_organic =
            |link: &Selection| !link.is("[data-pcu], [data-rw]") && link.closest(OTHER_BLOCKS).is_none();
        seen.dom()
            .select(RESULT_LINKS)
            .iter()
            .filter(is_organic)
            .filter_map(|link| hit(&link, &seen.url))
            .collect()
    }

    fn says_no_results(seen: &Seen) -> bool {
        let dom = seen.dom();
        let estimate = dom.text_of("#result-stats");
        let estimate =
            estimate.and_then(|text| parse_count(text.trim_start_matches(|c: char| !c.is_ascii_digit())));
        let says = |area: Selection| {
            ["did not match any documents", "找不到和您查询"].iter().any(|p| area.text().contains(p))
        };
        estimate == Some(0) || dom.select("#topstuff, #botstuff").iter().any(says)
    }

    fn is_wrapped(url: &Url) -> bool {
        // A link of the second form is left only if its target is a token too.
        matches!(url.path(), "/goto" | "/url")
    }

    fn is_navigation(url: &Url) -> bool {
        matches!(url.path(), "/search" | "/aclk" | "/imgres")
    }
}

/// The search hosts of all countries. Other hosts, such as `support.google.com`, can be results.
fn owns(host: &str) -> bool {
    let name =
        ["www.", "consent.", "ipv4."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
    match name.split('.').collect::<Vec<_>>()[..] {
        ["google", "com"] => true,
        ["google", country] | ["google", "co" | "com", country] => country.len() == 2,
        _ => false,
    }
}

fn hit(link: &Selection, page: &Url) -> Option<Hit> {
    let mut url = web_url(page, &link.value("href")?)?;
    if SITE.has(&url) && url.path() == "/url" {
        let stated = ["url", "q"].iter().find_map(|name| stated_url(page, &parameter(&url, name)?));
        url = stated.unwrap_or(url);
    }
    // Class names change, so the card is the largest block that holds no other result.
    let alone = |block: &Selection| block.select("a:has(h3)").length() == 1 && !block.is("#rso");
    let card = link.closest(".Ww4FFb").or_else(|| link.ancestors(None).iter().take_while(alone).last());
    let snippet = card.and_then(|card| {
        card.select("a.vzmbzf").remove(); // "Read more"
        card.text_of(".VwiC3b, .ITZIwc").or_else(|| card.text_of(r#"[data-sncf="1"], [style*="line-clamp"]"#))
    });
    Some(Hit::new(link.text_of("h3")?, url, link.text_of("cite"), snippet))
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    let dom = seen.dom();
    if seen.url.path().starts_with("/sorry/") || dom.has("form#captcha-form") {
        return Some(Obstacle::Challenge("unusual traffic".into()));
    }
    // The dialog lies over the results, which can be read all the same.
    let is_covered = dom.has("#xe7COe") && !dom.has("#search, #botstuff");
    (is_covered || seen.url.domain().is_some_and(|host| host.starts_with("consent.")))
        .then_some(Obstacle::Consent)
}
