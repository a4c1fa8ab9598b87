use serde_json::{Value, json};

use super::tools::{ReadPost, Search};
use super::*;
use crate::sites::address::Link;
use crate::sites::comments::tools::{SiteComments, SiteList};
use crate::sites::login::LoginStatus;
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};
use crate::{Kind, Result};

const LOGGED_IN: &str = r#"<a data-testid=AppTabBar_Profile_Link href="/lin"></a>"#;

fn answering(operation: &str, body: impl ToString) -> Screen {
    Screen::html(LOGGED_IN).json(&format!("https://x.com/i/api/graphql/abc{operation}"), body)
}

fn post(screen: Screen, id: &str) -> Result<Value> {
    Mock::showing(screen).call::<ReadPost>(json!({"url": id}))
}

fn search_body(entries: Value) -> Value {
    json!({"data": {"search_by_raw_query": {"search_timeline": {"timeline": {"instructions": [{"entries": entries}]}}}}})
}

#[test]
fn takes_links_as_people_paste_them() {
    for (input, clean) in [
        ("https://mobile.twitter.com/Lin_1/status/20/photo/1?s=20", "Lin_1/status/20"),
        ("x.com/i/web/status/20", "i/status/20"),
        ("2074000000002201483", "i/status/2074000000002201483"),
    ] {
        let Ok(Link::Post(link)) = Link::<PostLink>::parse(input) else { panic!("{input}") };
        assert_eq!(link.url().as_str(), format!("https://x.com/{clean}"));
    }
    assert!(Link::<PostLink>::parse("https://fox.com/a/status/20").is_err());
}

#[test]
#[ignore = "reads real captures"]
fn search_gives_whole_long_posts_in_the_order_shown() {
    let page = Mock::showing(answering(SEARCH, capture("x", "search-timeline-2026-08.json")));
    let result = page.call::<Search>(json!({"keyword": "a", "limit": 20, "sort": "latest"})).unwrap();
    assert_has(
        &result["items"],
        json!({"length": 20, "1": {"post_id": "2074000000002161888"}, "2": {"post_id": "2074000000002146050"},
            "0": {"post_id": "2074000000002201483", "replies": "11", "reposts": "21", "likes": "312", "views_count": 25900}}),
    );
    let items = result["items"].as_array().unwrap();
    assert!(items[0]["text"].as_str().unwrap().chars().count() >= 473);
    assert_eq!(items.iter().filter(|item| item["quoted"].is_object()).count(), 5);
    assert!(page.logged("open")[0].ends_with("f=live"));
}

#[test]
#[ignore = "reads real captures"]
fn reads_details_of_every_age() {
    let detail = |file, id| post(answering(DETAIL, capture("x", file)), id);
    let recent = detail("tweet-detail-2026-08.json", "1649000000001290798");
    assert_has(
        &recent.unwrap(),
        json!({"replies": "93", "reposts": "202", "likes": "426", "views": "979440", "warnings": []}),
    );

    let video = detail("tweet-detail-with-ad-old.json", "1671000000000783982").unwrap();
    assert_has(&video, json!({"likes": "40178", "warnings": []}));
    assert!(video["media_urls"][0].as_str().unwrap().contains("video.twimg.com"), "{video}");
    assert!(detail("tweet-detail-with-ad-old.json", "1667000000000720630").is_err());

    let repost = detail("tweet-detail-repost-quote-old.json", "1658000000000269247").unwrap();
    assert!(repost["repost_of"].as_str().unwrap().ends_with("/1658000000000261328"));
    assert!(!repost["text"].as_str().unwrap().starts_with("RT @"));
}

#[test]
#[ignore = "reads real captures"]
fn falls_back_to_drawn_posts_and_keeps_quotes_apart() {
    let drawn = |html: String, id| post(Screen::html(html + LOGGED_IN), id).unwrap();
    assert_has(
        &drawn(capture("x", "post-fragment.html").replace("\"like\"", "\"unlike\""), "1981398750557065646"),
        json!({"handle": "@TestUser123", "published_at": "2025-10-23T16:34:09.000Z", "replies": "48",
            "reposts": "152", "likes": "553", "views": "30142"}),
    );
    assert_has(
        &drawn(capture("x", "quote-fragment.html"), "1983130065320780162"),
        json!({"handle": "@TestQuoter", "likes": "25616", "media_urls": []}),
    );
    assert_has(
        &drawn(capture("x", "quote-video-fragment.html"), "1983128852952998358"),
        json!({"author": "Quoting User", "likes": "11313", "text": "How to share Example.com links",
            "quoted": {"handle": "@OriginalPoster"}}),
    );
}

#[test]
fn no_results_is_not_a_form_that_is_not_understood() {
    let search = |entries| {
        Mock::showing(answering(SEARCH, search_body(entries))).call::<Search>(json!({"keyword": "a"}))
    };
    assert_has(&search(json!([{"content": {"cursorType": "Bottom"}}])).unwrap(), json!({"items": []}));
    assert_eq!(search(json!([{"entryId": "post-1", "content": {}}])).unwrap_err().kind, Kind::SiteChanged);
}

#[test]
fn tells_obstacles_apart() {
    let tombstone = |text: &str| {
        let result = json!({"__typename": "TweetTombstone", "tombstone": {"text": {"text": text}}});
        let entry =
            json!({"entryId": "tweet-7", "content": {"itemContent": {"tweet_results": {"result": result}}}});
        answering(DETAIL, search_body(json!([entry])))
    };
    for (screen, kind) in [
        (tombstone("This Post was deleted by the Post author."), Kind::NotFound),
        (tombstone("This account owner limits who can view their Posts."), Kind::Private),
        (answering(DETAIL, json!({"errors": [{"code": 88}]})), Kind::RateLimited),
        (
            answering(DETAIL, json!({"errors": [{"message": "_Missing: No status found with that ID."}]})),
            Kind::NotFound,
        ),
        (Screen::default().at("https://x.com/account/access"), Kind::Challenge),
        (Screen::default().at("https://x.com/i/jf/onboarding/web?mode=login"), Kind::LoginRequired),
    ] {
        assert_eq!(post(screen, "7").unwrap_err().kind, kind);
    }
}

const WATER: &str = "2125529928299446272";

#[test]
fn reads_a_post_of_the_new_client() {
    let page = Screen::html(case!("x-web-post.html"));
    assert_has(
        &post(page.clone(), WATER).unwrap(),
        json!({"handle": "@tea_desk", "likes_count": 1141, "published_at": "2026-11-25T10:00:00.000Z", "warnings": [],
            "text": "Soft water at <80 °C suits green tea & white tea. A longer note follows, and it ends with the table: https://example.com/water",
            "media_urls": ["https://video.twimg.com/amplify_video/1/vid/large.mp4"],
            "quoted": {"handle": "@kettle_news", "text": "Which water suits green tea?"}}),
    );
    let short = post(Screen::html(case!("x-web-post.html").replace("note_tweet", "renamed")), WATER).unwrap();
    assert!(short.text("text").unwrap().ends_with("& white tea. A longer note follows"));
    assert_has(
        &Mock::showing(page).call::<SiteComments>(json!({"url": format!("x.com/i/status/{WATER}")})).unwrap(),
        json!({"complete": true, "items": {"length": 2, "0": {"depth": 0}, "1": {"depth": 1, "parent_comment_id": "2125530179957686272"}}}),
    );
}

#[test]
fn falls_back_to_what_the_new_client_draws() {
    let result = post(Screen::html(case!("x-web-post.html").replace("Result.Ok", "Renamed")), WATER).unwrap();
    assert_has(
        &result,
        json!({"author": "Tea Desk", "likes_count": 1141, "views_count": 83139, "published_at": "2026-11-25T10:00:00.000Z",
            "text": "Soft water at <80 °C suits green tea & white tea. A longer note follows…", "warnings": {"length": 1},
            "quoted": {"url": "https://x.com/kettle_news/status/2125528670008246272"}}),
    );
}

#[test]
fn searches_and_tells_the_login_in_the_new_client() {
    let html = case!("x-web-search.html");
    assert_has(
        &Mock::showing(Screen::html(html)).call::<Search>(json!({"keyword": "tea"})).unwrap(),
        json!({"warnings": [], "items": {"length": 2, "1": {"links": ["https://example.com/list"]}}}),
    );
    for (entry, state) in [("-logged-in", "logged_in"), ("", "logged_in"), ("-logged-out", "logged_out")] {
        let page = Mock::showing(Screen::html(html.replace("-logged-in", entry)));
        assert_eq!(page.call::<LoginStatus>(json!({"platform": "x"})).unwrap()["state"], state);
    }
}

#[test]
fn reads_articles_polls_and_cards() {
    let article = post(answering(DETAIL, case!("x-article.json")), "2074000000000000001").unwrap();
    let body = "# How to store tea\n\nTea has four enemies.\n\n### Light and air\n\n- Use an opaque tin.\n\n\
        ![](https://pbs.twimg.com/media/tin.jpg)\n\nGreen tea keeps for one year.";
    assert!(article.text("text").unwrap().starts_with(body), "{article}");
    assert_eq!(article["media_urls"], json!(["https://pbs.twimg.com/media/tin.jpg"]));

    let poll = post(answering(DETAIL, case!("x-poll.json")), "2074000000000000002").unwrap();
    assert_eq!(
        poll["poll"]["choices"],
        json!([{"label": "Assam", "votes": 812}, {"label": "Sencha", "votes": 364}])
    );
    let card = post(answering(DETAIL, case!("x-card.json")), "2074000000000000003").unwrap();
    assert_has(
        &card,
        json!({"links": ["https://example.com/a/1"], "card": {"title": "Frost cuts the spring harvest"}}),
    );
}

#[test]
fn lists_an_author_s_posts_and_the_bookmarks() {
    let entry = |id: &str| {
        let result = json!({"rest_id": id, "details": {"full_text": "Tea"}});
        json!({"entry_id": format!("tweet-{id}"), "content": {"content": {"tweet_results": {"result": result}}}})
    };
    let cursor = json!({"entry_id": "cursor-bottom-1", "content": {"cursor_type": "Bottom", "value": "c"}});
    let body =
        |entries| json!({"data": {"any": {"instructions": [{"entry": entry("1")}, {"entries": entries}]}}});
    for (arguments, operation) in [
        (json!({"url": "twitter.com/lin"}), BY_AUTHOR[1]),
        (json!({"platform": "x", "list": "saved"}), BOOKMARKS[0]),
    ] {
        let page = Mock::showing(answering(operation, body(json!([entry("2"), cursor])))).then_react(
            answering(&format!(r#"{operation}?variables={{"cursor":"c"}}"#), body(json!([cursor]))),
        );
        let result = page.call::<SiteList>(arguments).unwrap();
        assert_has(
            &result,
            json!({"complete": true, "pages_fetched": 2, "items": {"length": 2, "1": {"id": "2", "text": "Tea"}}}),
        );
    }
}

#[test]
fn replies_that_only_their_own_page_shows_leave_the_collection_incomplete() {
    let html = case!("x-web-post.html")
        .replace(r#"1143,\"quote_count\":0,\"reply_count\":0"#, r#"1143,\"reply_count\":4"#);
    let result = Mock::showing(Screen::html(html))
        .call::<SiteComments>(json!({"url": format!("x.com/i/status/{WATER}")}))
        .unwrap();
    assert_has(&result, json!({"complete": false, "fetched": 2, "session_id": null}));
    assert!(result.text("warnings.0").unwrap().starts_with("1 comments have more replies"));
}
