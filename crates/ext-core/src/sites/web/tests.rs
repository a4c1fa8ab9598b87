use serde_json::{Value, json};

use super::*;
use crate::Kind;
use crate::sites::bing::Bing;
use crate::sites::google::{self, Google};
use crate::sites::sogou::Sogou;
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};

fn search<E: Engine>(page: &Mock, limit: usize) -> Result<Value> {
    page.call::<Search<E>>(json!({"keyword": "tea & milk", "limit": limit}))
}

fn urls(result: &Value) -> Vec<String> {
    result.texts("items", "url")
}

/// All results of a page that repeats itself when it is turned.
#[track_caller]
fn assert_results<E: Engine>(html: String, count: usize, first: &[&str]) -> Value {
    let result = search::<E>(&Mock::showing(Screen::html(html)), 20).unwrap();
    let urls = urls(&result);
    assert_eq!(urls.len(), count, "{urls:#?}");
    assert_eq!(urls[..first.len()], *first);
    result
}

fn failure<E: Engine>(screen: Screen) -> Kind {
    search::<E>(&Mock::showing(screen), 10).unwrap_err().kind
}

fn google_page(links: &[&str], more: &str) -> Screen {
    let cards: String =
        links.iter().map(|link| format!("<div><a href='{link}'><h3>milk</h3></a></div>")).collect();
    Screen::html(format!("<div id=rso>{cards}</div>{more}"))
}

#[test]
#[ignore = "reads real captures"]
fn google_gives_organic_results_only() {
    let first = [
        "https://www.reddit.com/r/answers/comments/1b6hkf3/why_are_bananas_yellow/",
        "https://pekoproduce.com/blogs/produce-nutrition/green-to-yellow-to-spotty-how-do-bananas-ripen?srsltid=REDACTED",
        "https://www.scienceabc.com/nature/bananas-change-colour-upon-ripening.html",
    ];
    let html = capture("google", "results-2026-02.html");
    let result = assert_results::<Google>(html.clone(), 9, &first);
    assert_eq!(result.text("items.0.title").unwrap(), "Why are bananas yellow? : r/answers");
    assert_eq!(result.text("items.0.display_url").unwrap(), "reddit.com");
    assert!(result.text("items.1.snippet").unwrap().ends_with("slowly transition from ..."));
    let renamed = assert_results::<Google>(html.replace("Ww4FFb", "a").replace("VwiC3b", "b"), 9, &first);
    assert_eq!(renamed["items"][1], result["items"][1]);

    let first = ["https://guenergy.com/products/energy-gel"];
    let result = assert_results::<Google>(capture("google", "results-with-ad-2024-03.html"), 9, &first);
    assert!(!result.to_string().contains("Shop GU Energy Gels"));
}

#[test]
#[ignore = "reads real captures"]
fn google_tells_empty_pages_apart() {
    let result = search::<Google>(&Mock::showing(Screen::html(capture("google", "no-results.html"))), 10);
    assert_eq!(result.unwrap()["items"], json!([]));
    assert_eq!(failure::<Google>(google_page(&["/search?q=more"], "")), Kind::SiteChanged);
    assert_eq!(failure::<Google>(Screen::html(capture("google", "sorry.html"))), Kind::Challenge);
    assert_eq!(failure::<Google>(Screen::html(capture("google", "script-check.html"))), Kind::SiteChanged);
    assert_eq!(
        failure::<Google>(Screen::default().at("https://consent.google.com/m")),
        Kind::ConsentRequired
    );
}

#[test]
fn resolves_wrapped_links_and_pages_on_without_duplicates() {
    let first =
        ["/goto?url=1", "/goto?url=2", "/goto?url=3", "/search?q=more", "https://support.google.com/a"];
    let second = ["/url?q=https://a.example/%23:~:text=b", "https://c.example/", "/goto?url=unneeded"];
    let page = Mock::showing(google_page(&first, "<a id=pnnext href='/search?start=10'></a>"))
        .then_load(google_page(&second, ""))
        .then_get(302, Some("https://a.example/"), "")
        .then_get(200, None, "<meta http-equiv=Refresh content='0;url=https://b.example/?a=1'>")
        .then_get(400, None, "<a href=/>Bad request</a>");
    let result = search::<Google>(&page, 5).unwrap();
    let unresolved = "https://www.google.com/goto?url=3";
    assert_eq!(
        urls(&result),
        ["https://a.example/", "https://b.example/?a=1", unresolved, first[4], second[1]]
    );
    assert!(result.text("warnings.0").unwrap().contains("1 links"));
    assert_eq!(page.logged("open")[0], "https://www.google.com/search?q=tea%20%26%20milk");
}

#[test]
fn a_refusal_on_the_way_keeps_what_was_read() {
    let page = Mock::showing(google_page(&["/goto?url=1", "/goto?url=2"], "")).then_get(
        302,
        Some("/sorry/index"),
        "",
    );
    let result = search::<Google>(&page, 10).unwrap();
    assert_eq!((urls(&result).len(), page.logged("get").len()), (2, 1));
    assert_eq!(search::<Google>(&page, 10).unwrap_err().kind, Kind::RateLimited);
}

#[test]
#[ignore = "reads real captures"]
fn bing_decodes_its_links_and_skips_answer_boxes() {
    let first = ["https://www.w3schools.com/Js/", "https://www.w3schools.com/"];
    let result = assert_results::<Bing>(capture("bing", "results-wrapped-2026-04.html"), 10, &first);
    assert_eq!(result.text("items.1.title").unwrap(), "W3Schools Online Web Tutorials");
    let first = ["https://www.bilibili.com/", "https://www.bilibili.tv/"];
    assert_results::<Bing>(capture("bing", "results-zh-2026-05.html"), 10, &first);
    let first = ["https://en.wikipedia.org/wiki/Kazakhstan"];
    let result = assert_results::<Bing>(capture("bing", "results-rich-2025-01.html"), 10, &first);
    assert!(!result.to_string().contains("factretriever"));
    for file in ["challenge-en.html", "challenge-zh.html"] {
        assert_eq!(failure::<Bing>(Screen::html(capture("bing", file))), Kind::Challenge);
    }
}

#[test]
#[ignore = "reads real captures"]
fn sogou_reads_each_layout() {
    let first = [
        "http://baike.sogou.com/v4853409.htm?fromTitle=%E5%91%A8%E6%9D%B0%E4%BC%A6",
        "http://www.kugou.com/yy/singer/home/3520.html?from_sogou",
        "https://www.bilibili.com/video/BV1aP411A72v/",
    ];
    // The capture gives all articles of its news cluster one address.
    assert_results::<Sogou>(capture("sogou", "results-2023-11.html"), 10, &first);
    let first = ["http://baike.sogou.com/v343216.htm?fromTitle=%E9%92%A2%E7%AE%A1", "http://www.pipew.com/"];
    let result = assert_results::<Sogou>(capture("sogou", "results-2023-02.html"), 12, &first);
    assert!(result.to_string().contains("/s?src=11"));

    let forwarding = |n| format!(r#"<script>window.location.replace("https://example.com/{n}")</script>"#);
    let page = Mock::showing(Screen::html(capture("sogou", "results-with-ads-2021.html")));
    let page = (0..9).fold(page, |page, n| page.then_get(200, None, forwarding(n)));
    let result = search::<Sogou>(&page, 10).unwrap();
    assert_eq!(urls(&result).iter().filter(|url| url.starts_with("https://example.com/")).count(), 9);
    assert_eq!((urls(&result).len(), result.text("items.0.title").unwrap().as_str()), (10, "白酒"));
}

#[test]
fn sogou_tells_the_word_for_advertising_from_the_label() {
    let card =
        |n, extra| format!("<div class=vrwrap><h3><a href=//example.com/{n}>广告</a></h3>{extra}</div>");
    let html = format!(
        "<div class=results>{}{}</div>",
        card(1, "<p><em>广告</em>法</p>"),
        card(2, "<span>广告</span>")
    );
    assert_results::<Sogou>(html, 1, &["https://example.com/1"]);
    assert_eq!(
        failure::<Sogou>(Screen::default().at("http://www.sogou.com/antispider/?a=1")),
        Kind::Challenge
    );
}

#[test]
fn calls_are_spaced_and_a_long_queue_is_refused() {
    let page = Mock::showing(google_page(&["https://a.example/"], ""));
    search::<Google>(&page, 1).unwrap();
    assert_eq!(page.clock.get(), 0);
    search::<Google>(&page, 1).unwrap();
    assert_eq!(page.clock.get(), google::SITE.gap);

    // Calls that all arrive in the same moment.
    let at_once = (0..9).map(|_| {
        page.clock.set(0);
        search::<Google>(&page, 1).map(|_| page.clock.get()).map_err(|error| error.kind)
    });
    let turns: Vec<_> = at_once.collect();
    assert_eq!((turns[0], turns[4], turns[5]), (Ok(6_000), Ok(18_000), Err(Kind::RateLimited)));
}

#[test]
fn a_challenge_pauses_the_site_and_later_searches_use_the_box() {
    let page = Mock::showing(Screen::default().at("https://www.google.com/sorry/index"))
        .then_load(Screen::html("<textarea name=q></textarea>"))
        .then_react(google_page(&["https://a.example/"], "").at("https://www.google.com/search?q=a"));
    assert_eq!(search::<Google>(&page, 1).unwrap_err().kind, Kind::Challenge);
    let paused = search::<Google>(&page, 1).unwrap_err();
    assert_eq!(
        (paused.kind, paused.message.contains("paused"), page.logged("open").len()),
        (Kind::Challenge, true, 1)
    );

    page.log.borrow_mut().retain(|entry| entry != "hand over");
    assert_eq!(urls(&search::<Google>(&page, 1).unwrap()), ["https://a.example/"]);
    assert_eq!(page.logged("open")[1], google::SITE.home);
}

#[test]
fn a_token_on_google_s_old_path_is_followed_and_never_taken_for_an_address() {
    let opaque = || Mock::showing(Screen::html(case!("google-opaque.html")));
    let result = search::<Google>(&opaque().then_get(302, Some("https://one.example/brew"), ""), 10).unwrap();
    assert_eq!(urls(&result), ["https://one.example/brew", "https://two.example/sencha"]);

    for (status, body) in [(400, ""), (200, "<a href='/'>Home</a> <a href='CAESnext'>On</a>")] {
        let result = search::<Google>(&opaque().then_get(status, None, body), 10).unwrap();
        assert_eq!(urls(&result)[0], "https://www.google.com/url?sa=t&url=CAESfirst&uoh=2");
        assert!(result.text("warnings.0").unwrap().contains("did not tell"));
    }
}

#[test]
fn a_video_result_has_its_snippet() {
    let result = search::<Google>(&Mock::showing(Screen::html(case!("google-video.html"))), 10).unwrap();
    assert_eq!(result["items"][0]["snippet"], "Pour at seventy degrees and wait a minute.");
}

#[test]
fn results_for_another_query_come_with_a_warning() {
    let query = "best water temperature for sencha";
    for (html, keyword, is_off) in [
        (case!("bing-unrelated.html"), query, true),
        (case!("bing-first-word.html"), query, true),
        (case!("bing-first-word.html"), "best meaning", false),
        (case!("bing-unrelated.html"), "video help centre", false),
    ] {
        let page = Mock::showing(Screen::html(html));
        assert_has(
            &page.call::<Search<Bing>>(json!({"keyword": keyword, "limit": 2})).unwrap(),
            json!({"off_topic": is_off, "items": {"length": 2}, "warnings": {"length": u8::from(is_off)}}),
        );
    }
}

#[test]
#[ignore = "reads real captures"]
fn real_pages_are_on_the_topic_of_their_own_queries() {
    fn is_off<E: Engine>(html: String, keyword: &str) -> bool {
        let page = Mock::showing(Screen::html(html));
        page.call::<Search<E>>(json!({"keyword": keyword})).unwrap()["off_topic"] == true
    }
    assert!(!is_off::<Google>(capture("google", "results-2026-02.html"), "why are bananas yellow"));
    assert!(!is_off::<Bing>(capture("bing", "results-rich-2025-01.html"), "tell me about Kazakhstan"));
    assert!(!is_off::<Google>(capture("google", "results-with-ad-2024-03.html"), "gu gels"));
    assert!(!is_off::<Bing>(capture("bing", "results-wrapped-2026-04.html"), "javascript tutorial"));
    assert!(!is_off::<Sogou>(capture("sogou", "results-2023-11.html"), "周杰伦"));
    assert!(is_off::<Bing>(capture("bing", "results-rich-2025-01.html"), "kazakhstan sencha imports"));
}

#[test]
fn a_news_cluster_gives_its_articles() {
    let first = ["https://news.example/1", "https://news.example/2", "https://tea.example/spring"];
    let result = assert_results::<Sogou>(case!("sogou-cluster.html").into(), 3, &first);
    assert_has(&result["items"][0], json!({"title": "春茶提前十天开采", "snippet": "今年气温偏高。"}));
}
