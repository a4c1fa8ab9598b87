use serde_json::{Value, json};

use super::post::ReadPost;
use super::search::Search;
use super::*;
use crate::Kind;
use crate::sites::Document;
use crate::sites::Parsed;
use crate::sites::Response;
use crate::sites::address::Link;
use crate::sites::comments::tools::{SiteComments, SiteList};
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};

fn logged_in(html: &str) -> Screen {
    Screen::html(format!("<shreddit-app user-logged-in=true>{html}"))
}

#[test]
fn takes_links_as_people_paste_them() {
    for (input, clean) in [
        ("old.reddit.com/r/rust/comments/1ABC/a_title/k9/?context=3", "/r/rust/comments/1abc/a_title/"),
        ("https://www.reddit.com/user/lin/comments/1abc/comment/k9/", "/user/lin/comments/1abc/"),
        ("https://redd.it/1abc", "/comments/1abc/"),
        ("t3_1abc", "/comments/1abc/"),
    ] {
        let Ok(Link::Post(link)) = Link::<PostLink>::parse(input) else { panic!("{input}") };
        assert_eq!(link.url().as_str(), format!("https://www.reddit.com{clean}"));
    }
    assert!(matches!(Link::<PostLink>::parse("reddit.com/r/rust/s/Ab1"), Ok(Link::Short(_))));
    assert!(Link::<PostLink>::parse("https://reddit.com.example.com/comments/1abc").is_err());
}

#[test]
#[ignore = "reads real captures"]
fn reads_every_kind_of_result() {
    let html = capture("reddit", "search-2025-07.html");
    let error = Mock::showing(Screen::html(&html)).call::<Search>(json!({"keyword": "a"})).unwrap_err();
    assert_eq!(error.kind, Kind::LoginRequired);

    let seen = Seen::new(&SITE, Document { url: url(SITE.home), status: 200, html, state: vec![] }, vec![]);
    let Ok(Parsed::Done(listing)) = search::hits(&seen) else { panic!() };
    let items = json!(listing.items);
    assert_has(
        &items,
        json!({"length": 56, "1": {"post_id": "1m1d59r"}, "2": {"post_id": "1lz70lk", "score": 36, "comments": 12},
            "0": {"post_id": "1m2du0c", "score": 1, "comments": 0, "subreddit": "getagraph",
                "title": "Buy Signal Grupo Financiero Galicia - 17 Jul 2025 @ 13:30 -> USD47.52"},
            "47": {"post_id": "1ktvwis", "subreddit": "earningswizper"}}),
    );
    assert!(["1l2argf", "1ktmz8x"].iter().all(|id| items.to_string().contains(id)));
}

#[test]
fn scrolls_for_more_results_and_knows_when_there_are_none() {
    let card = |id| {
        format!("<div data-testid=search-post-unit><a data-testid=post-title href=/comments/{id}>t</a></div>")
    };
    let first = card("a") + "<faceplate-partial src=/svc/shreddit/search/?cursor=1></faceplate-partial>";
    let page = Mock::showing(logged_in(&first)).then_react(logged_in(&(card("a") + &card("b"))));
    assert_has(&page.call::<Search>(json!({"keyword": "a"})).unwrap()["items"], json!({"length": 2}));

    let saying = |text| {
        let page = Mock::showing(logged_in(&format!("<p data-testid=search-error-message>{text}</p>")));
        page.call::<Search>(json!({"keyword": "a"}))
    };
    assert_has(&saying("We couldn't find any results for error").unwrap(), json!({"items": []}));
    assert_eq!(saying("Something went wrong").unwrap_err().kind, Kind::RateLimited);
}

#[test]
#[ignore = "reads real captures"]
fn reads_a_post_with_its_comment_tree() {
    let page = Mock::showing(Screen::html(capture("reddit", "post-2025-11.html")));
    let result = page.call::<ReadPost>(json!({"url": "1ooeuoq", "max_comments": 100})).unwrap();
    assert_has(
        &result,
        json!({"title": "Which one is AI?", "score": 860, "comment_count": 166, "body": "", "subreddit": "aivideos",
            "comments": {"length": 97, "0": {"comment_id": "nn3jhgn", "score": 93,
                "published_at": "2025-11-04T18:29:23.309Z", "text": "Kef, N sov suli rab duvid!"}}}),
    );
    let comments = result["comments"].as_array().unwrap();
    let by_id = |id: &str| comments.iter().find(|comment| comment["comment_id"] == id).unwrap();
    assert_eq!((&by_id("nn3mz0i")["score"], &by_id("nn4z2bx")["text"]), (&json!(-2), &json!("")));
    let depths = || comments.iter().filter_map(|comment| comment["depth"].as_u64());
    assert_eq!((depths().filter(|depth| *depth == 0).count(), depths().max()), (70, Some(6)));
    assert_eq!(page.call::<ReadPost>(json!({"url": "other"})).unwrap_err().kind, Kind::SiteChanged);
}

#[test]
#[ignore = "reads real captures"]
fn reads_the_old_layout() {
    let read = |html: String| -> Value {
        Mock::showing(Screen::html(html)).call::<ReadPost>(json!({"url": "1jsdisb"})).unwrap()
    };
    let html = capture("reddit", "old-post-2025-04.html");
    assert_has(
        &read(html.clone()),
        json!({"title": "LLama 4 Reasoning is coming", "score": 24, "published_at": "2025-04-05T20:59:07.000Z", "comments": []}),
    );
    let comment = |id: &str, inner: &str| {
        format!(
            "<div class='thing comment' data-fullname=t1_{id}><div class=usertext-body><div class=md>{id}</div></div>{inner}</div>"
        )
    };
    let tree = format!("{html}<div class=commentarea>{}</div>", comment("a", &comment("b", "")));
    assert_has(
        &read(tree)["comments"],
        json!({"0": {"text": "a", "depth": 0}, "1": {"text": "b", "depth": 1}}),
    );
}

#[test]
fn searches_in_the_old_layout() {
    let html = "<body class=loggedin><div class=search-result-link data-fullname=t3_a>
        <a class=search-title href=/r/tea/comments/a/t/>t</a><span class=search-score>1,204 points</span></div>";
    let result = Mock::showing(Screen::html(html)).call::<Search>(json!({"keyword": "a"})).unwrap();
    assert_has(&result["items"], json!({"length": 1, "0": {"post_id": "a", "score": 1204}}));
}

#[test]
fn tells_obstacles_apart() {
    for (screen, kind) in [
        (Screen::html("<h1>Prove your humanity</h1>"), Kind::Challenge),
        (Screen::html("You've been blocked by network security.").status(403), Kind::RateLimited),
        (logged_in("This community is private"), Kind::Private),
        (logged_in("").status(404), Kind::NotFound),
    ] {
        assert_eq!(Mock::showing(screen).call::<ReadPost>(json!({"url": "1abc"})).unwrap_err().kind, kind);
    }
}

const KETTLE: &str = "https://www.reddit.com/r/tea/comments/1tea001/";

#[test]
fn reads_a_small_post() {
    let result = Mock::showing(Screen::html(case!("reddit-collapsed.html")))
        .call::<ReadPost>(json!({"url": KETTLE}))
        .unwrap();
    assert_has(
        &result,
        json!({"title": "Which kettle?", "comments": {"1": {"score": -6, "text": "Use a microwave."}}}),
    );
}

#[test]
fn a_deep_thread_is_followed_to_its_own_page() {
    let deep = || Mock::showing(Screen::html(case!("reddit-deep.html")));
    let page =
        deep().then_load(Screen::html([case!("reddit-deep.html"), case!("reddit-more.html")].concat()));
    assert_has(
        &page.call::<SiteComments>(json!({"url": KETTLE})).unwrap(),
        json!({"complete": true, "items": {"length": 2, "1": {"text": "Please do not.", "depth": 1, "root_comment_id": "b"}}}),
    );
    assert_eq!(page.logged("open")[1], format!("{KETTLE}comment/b/?force-legacy-sct=1"));

    let result =
        deep().then_load(logged_in("").status(404)).call::<SiteComments>(json!({"url": KETTLE})).unwrap();
    assert_has(&result, json!({"complete": false, "fetched": 1}));
}

#[test]
fn a_collapsed_comment_is_opened_for_its_replies() {
    let html = case!("reddit-collapsed.html");
    let more = Response::new(
        url("https://www.reddit.com/svc/shreddit/more-comments/tea/t3_1tea001"),
        200,
        case!("reddit-more.html").into(),
    );
    let page = Mock::showing(Screen::html(html))
        .then_react(Screen::html(html.replace("<details>", "<details open>")))
        .then_react(Screen::default().response(more.asked_with("cursor=gap1".into())));
    assert_has(
        &page.call::<SiteComments>(json!({"url": KETTLE})).unwrap(),
        json!({"complete": true, "fetched": 3}),
    );
}

#[test]
fn lists_an_author_s_posts() {
    let more = "/svc/shreddit/profiles/profile_posts-more-posts/new/?after=c%3D&name=lin";
    let post = |id| {
        format!(
            "<shreddit-post id=t3_{id} post-title={id} score=-1><p slot=text-body>Text</p></shreddit-post>"
        )
    };
    let feed = format!(
        "<shreddit-feed>{}<faceplate-partial slot=load-after src='{more}'></faceplate-partial></shreddit-feed>",
        post("a")
    );
    let page = Mock::showing(logged_in(&feed))
        .then_react(Screen::default().json(&format!("https://www.reddit.com{more}"), post("b")));
    assert_has(
        &page.call::<SiteList>(json!({"url": "reddit.com/u/lin"})).unwrap(),
        json!({"complete": true, "items": {"length": 2, "1": {"url": "https://www.reddit.com/comments/b/", "text": "Text", "likes_count": -1}}}),
    );
    assert_eq!(page.logged("open"), ["https://www.reddit.com/user/lin/submitted/"]);
}
