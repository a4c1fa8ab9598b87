//! Sogou.

use dom_query::Selection;
use url::Url;

use crate::base::text::shorten;
use crate::driver::Handler;
use crate::sites::address::is_under;
use crate::sites::convert::{Markup, url_with, web_url};
use crate::sites::web::{Engine, Hit, Search};
use crate::sites::{Obstacle, SearchBox, Seen, Site};

pub static SITE: Site = Site {
    id: "sogou",
    name: "Sogou",
    home: "https://www.sogou.com/",
    sample: "https://www.sogou.com/web?query=tea",
    owns: |host| is_under(host, &["sogou.com"]) || host == "open-sogou",
    gap: 3_000,
    obstacle,
    tool_for: |url| (url.path() == "/web").then_some("sogou_search"),
    tools: &[Handler::of::<Search<Sogou>>()],
    is_engine: true,
    ..Site::PLAIN
};

const CARDS: &str = ".results .vrwrap, .results .rb";

pub struct Sogou;

impl Engine for Sogou {
    const TOOL: &'static str = "sogou_search";
    const DESCRIPTION: &'static str = "Searches the Chinese web, with WeChat articles, through Sogou.";
    const SITE: &'static Site = &SITE;
    const FORM: SearchBox = SearchBox { selector: "input[name=query]", always: false };
    const NEXT: &'static str = "a#sogou_next";

    fn results_url(keyword: &str) -> Url {
        url_with("https://www.sogou.com/web", &[("query", keyword)])
    }

    fn hits(seen: &Seen) -> Vec<Hit> {
        let cards = seen.dom().select(CARDS).iter();
        cards.filter(|card| !is_advertisement(card)).flat_map(|card| hits_of(&card, &seen.url)).collect()
    }

    fn says_no_results(seen: &Seen) -> bool {
        !seen.dom().select(CARDS).has("h3") && seen.notice(&["没有找到", "未找到"]).is_some()
    }

    fn is_wrapped(url: &Url) -> bool {
        url.path() == "/link"
    }

    /// Its other searches only repeat the query. `baike.sogou.com` has real articles.
    fn is_navigation(url: &Url) -> bool {
        match url.domain().unwrap_or_default() {
            "sogou.com" | "www.sogou.com" => matches!(url.path(), "/" | "/web" | "/sogou" | "/bill_cpc"),
            "pic.sogou.com" => url.path().starts_with("/pics"),
            "v.sogou.com" => url.path() == "/v",
            "gouwu.sogou.com" => url.path().starts_with("/shop"),
            host => host == "open-sogou",
        }
    }
}

fn is_advertisement(card: &Selection) -> bool {
    // In a search for the word itself, it also stands alone in a title, a snippet or a highlight.
    let is_label = |part: Selection| {
        part.immediate_text().trim() == "广告" && !part.is("em, h3") && part.closest("h3").is_none()
    };
    card.closest(".sponsored, .biz_sponsor").is_some()
        || card.has(r#"h3.biz_title, [posid^="ad" i]"#)
        || card.select("*").iter().any(is_label)
}

/// A news cluster is one card with several results, under a heading that only repeats the search.
fn hits_of(card: &Selection, page: &Url) -> Vec<Hit> {
    let article = |part: Selection| {
        let link = web_url(page, &part.value_of("h4 a", "href")?)?;
        Some(Hit::new(part.text_of("h4")?, link, None, part.text_of(".star-wiki")))
    };
    match hit(card, page) {
        Some(own) if !(SITE.has(&own.url) && Sogou::is_navigation(&own.url)) => vec![own],
        _ => card.select(".text-layout").iter().filter_map(article).collect(),
    }
}

fn hit(card: &Selection, page: &Url) -> Option<Hit> {
    // The encyclopedia card has its link around the heading.
    let heading = card.select_single("h3");
    let href = heading.value_of("a", "href").or_else(|| heading.closest("a")?.value("href"))?;
    let link = web_url(page, &href)?;
    // A direct link wins: beside one, `data-url` can be a counter's address.
    let stated = card.value_of(".r-sech[data-url]", "data-url").or(card.value_of("[data-url]", "data-url"));
    let stated = stated.filter(|target| target.starts_with("http")).and_then(|target| web_url(page, &target));
    let url = stated.filter(|_| SITE.has(&link) && Sogou::is_wrapped(&link)).unwrap_or(link);
    let snippet = card.text_of(r#"[id^="cacheresult_summary_"], .space-txt, .star-wiki, .ft, .str_info"#);
    let cite = card.text_of(".citeLinkClass span:nth-of-type(2), .citeurl, cite");
    // A heading can be empty, and then the card's first words stand in.
    let title = heading.line().or_else(|| Some(shorten(&card.line()?, 40)))?;
    Some(Hit::new(title, url, cite, snippet))
}

fn obstacle(seen: &Seen) -> Option<Obstacle> {
    let is_check_page = ["/antispider", "/captcha"].iter().any(|path| seen.url.path().starts_with(path));
    // A snippet can hold the same words.
    let asks = || !seen.dom().has(CARDS) && seen.notice(&["请输入验证码", "访问过于频繁"]).is_some();
    (is_check_page || seen.dom().has("#seccodeImage") || asks()).then(|| Obstacle::Challenge("验证码".into()))
}
