use serde_json::{Value, json};

use super::tools::{ReadPost, Search};
use super::*;
use crate::sites::address::Link;
use crate::sites::fake::{Fake, Screen, assert_has, capture};
use crate::{Kind, Result};

const LOGGED_IN: &str = r#"<a data-testid=AppTabBar_Profile_Link href="/lin"></a>"#;

fn answering(operation: &str, body: impl ToString) -> Screen {
    Screen::html(LOGGED_IN).json(&format!("https://x.com/i/api/graphql/abc{operation}"), body)
}

fn post(screen: Screen, id: &str) -> Result<Value> {
    Fake::showing(screen).call::<ReadPost>(json!({"url": id}))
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
    let page = Fake::showing(answering(SEARCH, capture("x", "search-timeline-2026-08.json")));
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
        Fake::showing(answering(SEARCH, search_body(entries))).call::<Search>(json!({"keyword": "a"}))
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
