use serde_json::json;

use super::post::ReadVideo;
use super::search::Search;
use super::*;
use crate::Kind;
use crate::sites::address::Link;
use crate::sites::fake::{Fake, Screen, assert_has, capture};

const API: &str = "https://www.douyin.com/aweme/v1/web";
const LOGGED_IN: &str = r#"<script id=RENDER_DATA>%7B"app":%7B"user":%7B"isLogin":true}}}</script>"#;

fn answering(path: &str, body: impl ToString) -> Screen {
    Screen::html(LOGGED_IN).json(&format!("{API}{path}"), body)
}

#[test]
fn takes_links_as_people_paste_them() {
    let id = "7581293824027435899";
    for input in [
        id.to_owned(),
        format!("douyin.com/video/{id}/"),
        format!("https://www.douyin.com/user/abc?modal_id={id}"),
        format!("https://www.iesdouyin.com/share/video/{id}/?region=CN"),
    ] {
        assert_eq!(
            Link::parse(&input),
            Ok(Link::Post(PostLink { id: id.into(), is_note: false })),
            "{input}"
        );
    }
    let shared = "8.23 复制打开抖音，看看【猫】 https://v.douyin.com/a_B-1/ 12/08 Q@K.Wm JVl:/";
    assert_eq!(Link::<PostLink>::parse(shared), Ok(Link::Short(url("https://v.douyin.com/a_B-1/"))));
    assert!(Link::<PostLink>::parse("https://www.douyin.com@example.com/video/1").is_err());
}

#[test]
#[ignore = "reads real captures"]
fn reads_the_search_stream_and_scrolls_for_more() {
    let stream = answering("/general/search/stream/", capture("douyin", "search-stream.bin"));
    let result = Fake::showing(stream.clone()).call::<Search>(json!({"keyword": "法", "limit": 9})).unwrap();
    assert_has(
        &result,
        json!({"has_more": true, "cursor": 10, "items": {"length": 9,
            "0": {"aweme_id": "7279758296716807481", "aweme_type": "note", "likes": 34, "duration_ms": null},
            "1": {"aweme_id": "7610644618614614400", "aweme_type": "video", "duration_ms": 152648}}}),
    );

    let entries = ["7279758296716807481", "5"].map(|id| json!({"type": 1, "aweme_info": {"aweme_id": id}}));
    let next = answering("/general/search/single/", json!({"data": entries, "has_more": 0, "cursor": 20}));
    let page = Fake::showing(stream).then_react(next);
    let result = page.call::<Search>(json!({"keyword": "a/b?"})).unwrap();
    assert_has(&result, json!({"has_more": false, "cursor": 20, "items": {"length": 10}}));
    assert_eq!(page.logged("open"), ["https://www.douyin.com/search/a%2Fb%3F?type=general"]);
}

#[test]
fn joins_an_object_that_is_split_over_chunks() {
    let body = "6\r\n{\"a\":1\r\n2\r\n23\r\n3\r\n}{}\r\n0\r\n\r\n";
    assert_eq!(values(&Response::new(url(API), 200, body.into())), [json!({"a": 123}), json!({})]);
}

#[test]
#[ignore = "reads real captures"]
fn reads_the_detail_response_of_the_post_asked_for() {
    let page = Fake::showing(answering(DETAIL, capture("douyin", "aweme-detail.json")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "7581293824027435899"})).unwrap(),
        json!({"author": "用户01", "duration_ms": 30800, "published_at": "2025-12-08T09:32:08+08:00", "likes": 974,
            "comments": 19, "collects": 593, "shares": 719, "media_urls": {"length": 3}, "warnings": []}),
    );
    assert_eq!(
        page.call::<ReadVideo>(json!({"url": "7581293824027435900"})).unwrap_err().kind,
        Kind::SiteChanged
    );
}

#[test]
#[ignore = "reads real captures"]
fn reads_embedded_posts() {
    let post = json!({"awemeId": "7", "authorInfo": {"nickname": "Lin"}, "stats": {"diggCount": 3},
        "images": [{"urlList": ["//p.douyinpic.com/1"]}], "video": {"playAddr": [{"src": "//music"}]}});
    let row = json!([1, format!("1:I{{}}\n2:{}\n", json!(["$", {"aweme": {"detail": post}}]))]);
    let page = Fake::showing(Screen::html(format!("{LOGGED_IN}<script>self.__pace_f.push({row})</script>")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "7"})).unwrap(),
        json!({"url": "https://www.douyin.com/note/7", "likes": 3, "media_urls": ["https://p.douyinpic.com/1"]}),
    );

    let page = Fake::showing(Screen::html(capture("douyin", "share-page-video.html") + LOGGED_IN));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "7602845714967980465"})).unwrap(),
        json!({"duration_ms": 21943, "author": "用户01", "likes": 1741, "comments": 250, "collects": 326, "shares": 804}),
    );
}

#[test]
#[ignore = "reads real captures"]
fn the_served_page_is_logged_out_although_it_links_to_a_profile() {
    let page = Fake::showing(Screen::html(capture("douyin", "video-page-logged-out.html")));
    assert_eq!(
        page.call::<ReadVideo>(json!({"url": "7654053716367414867"})).unwrap_err().kind,
        Kind::LoginRequired
    );
}

#[test]
#[ignore = "reads real captures"]
fn the_login_is_also_read_from_the_server_stream() {
    let html = capture("douyin", "video-page-logged-out.html").replace("RENDER_DATA", "renamed");
    let screen = Screen::html(html.replace("isLogin%22%3Afalse", "isLogin%22%3Atrue"))
        .json(&format!("{API}{DETAIL}"), json!({"aweme_detail": {"aweme_id": "7"}}));
    assert_has(
        &Fake::showing(screen).call::<ReadVideo>(json!({"url": "7"})).unwrap(),
        json!({"aweme_id": "7"}),
    );
}

#[test]
fn tells_obstacles_apart() {
    let filtered = |reason: &str| answering(DETAIL, json!({"filter_detail": {"filter_reason": reason}}));
    for (screen, kind) in [
        (Screen::html("<title>验证码中间页</title>"), Kind::Challenge),
        (filtered("status_deleted"), Kind::NotFound),
        (filtered("status_self_see"), Kind::Private),
        (answering(DETAIL, ""), Kind::RateLimited),
        (answering(DETAIL, json!({"status_code": 2483})), Kind::LoginRequired),
    ] {
        assert_eq!(Fake::showing(screen).call::<ReadVideo>(json!({"url": "7"})).unwrap_err().kind, kind);
    }
    let search = |body| {
        Fake::showing(answering("/general/search/single/", body)).call::<Search>(json!({"keyword": "a"}))
    };
    let check = json!({"data": [], "has_more": 0, "search_nil_info": {"search_nil_type": "verify_check"}});
    assert_eq!(search(check).unwrap_err().kind, Kind::Challenge);
    assert_has(&search(json!({"status_code": 0, "data": [], "has_more": 0})).unwrap(), json!({"items": []}));
}
