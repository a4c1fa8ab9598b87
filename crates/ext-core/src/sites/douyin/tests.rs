use serde_json::json;

use super::post::ReadVideo;
use super::search::Search;
use super::*;
use crate::Kind;
use crate::sites::address::Link;
use crate::sites::comments::tools::SiteList;
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};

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
    let result = Mock::showing(stream.clone()).call::<Search>(json!({"keyword": "法", "limit": 9})).unwrap();
    assert_has(
        &result,
        json!({"has_more": true, "cursor": 10, "items": {"length": 9,
            "0": {"aweme_id": "7279758296716807481", "aweme_type": "note", "likes": 34, "duration_ms": null},
            "1": {"aweme_id": "7610644618614614400", "aweme_type": "video", "duration_ms": 152648}}}),
    );

    let entries = ["7279758296716807481", "5"].map(|id| json!({"type": 1, "aweme_info": {"aweme_id": id}}));
    let next = answering("/general/search/single/", json!({"data": entries, "has_more": 0, "cursor": 20}));
    let page = Mock::showing(stream).then_react(next);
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
    let page = Mock::showing(answering(DETAIL, capture("douyin", "aweme-detail.json")));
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
    let page = Mock::showing(Screen::html(format!("{LOGGED_IN}<script>self.__pace_f.push({row})</script>")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "7"})).unwrap(),
        json!({"url": "https://www.douyin.com/note/7", "likes": 3, "media_urls": ["https://p.douyinpic.com/1"]}),
    );

    let page = Mock::showing(Screen::html(capture("douyin", "share-page-video.html") + LOGGED_IN));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "7602845714967980465"})).unwrap(),
        json!({"duration_ms": 21943, "author": "用户01", "likes": 1741, "comments": 250, "collects": 326, "shares": 804}),
    );
}

#[test]
#[ignore = "reads real captures"]
fn the_served_page_is_logged_out_although_it_links_to_a_profile() {
    let page = Mock::showing(Screen::html(capture("douyin", "video-page-logged-out.html")));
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
        &Mock::showing(screen).call::<ReadVideo>(json!({"url": "7"})).unwrap(),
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
        assert_eq!(Mock::showing(screen).call::<ReadVideo>(json!({"url": "7"})).unwrap_err().kind, kind);
    }
    let search = |body| {
        Mock::showing(answering("/general/search/single/", body)).call::<Search>(json!({"keyword": "a"}))
    };
    let check = json!({"data": [], "has_more": 0, "search_nil_info": {"search_nil_type": "verify_check"}});
    assert_eq!(search(check).unwrap_err().kind, Kind::Challenge);
    assert_has(&search(json!({"status_code": 0, "data": [], "has_more": 0})).unwrap(), json!({"items": []}));
}

const TEA: &str = "https://www.douyin.com/note/7600000000000000001";

fn note() -> Screen {
    Screen::html(case!("douyin-note.html")).json(&format!("{API}{DETAIL}"), case!("douyin-detail.json"))
}

#[test]
fn an_image_post_s_comments_come_after_a_click_on_their_tab() {
    let comments = format!("{API}/comment/list/?aweme_id=7600000000000000001&cursor=0");
    let page =
        Mock::showing(note()).then_react(Screen::default().json(&comments, case!("douyin-comments.json")));
    let picture = json!({"text": "", "pictures": ["https://p3-sign.douyinpic.com/my-cup.image"]});
    assert_has(
        &page.call::<comments::DouyinComments>(json!({"url": TEA})).unwrap(),
        json!({"complete": true, "items": {"length": 2, "1": picture}}),
    );
    assert_eq!(page.logged("Click"), ["评论(2)"]);
}

#[test]
fn embedded_comments_need_no_request() {
    let page = Mock::showing(Screen::html(case!("douyin-note-embedded.html")));
    let result = page.call::<comments::DouyinComments>(json!({"url": TEA})).unwrap();
    assert_eq!(result.texts("items", "text"), ["学会了", "水温多少？"]);
    assert_has(&result, json!({"complete": true, "items": {"0": {"ip_location": "", "likes": 1}}}));
}

#[test]
fn a_cut_description_is_replaced_or_named() {
    let result = Mock::showing(note()).call::<ReadVideo>(json!({"url": TEA})).unwrap();
    assert_eq!(result["description"], "泡茶 三步泡好一杯茶：先温杯，再投茶，最后沿杯壁注水。 #喝茶");

    let screen = answering(DETAIL, case!("douyin-detail.json").replace("caption", "renamed"));
    let result = Mock::showing(screen).call::<ReadVideo>(json!({"url": TEA})).unwrap();
    assert_eq!(result["description"], "泡茶 三步泡好一杯茶：先温杯…");
    assert!(result.text("warnings.0").unwrap().contains("cut"));
}

#[test]
fn searches_a_small_response() {
    let post = case!("douyin-detail.json").parse::<Value>().unwrap()["aweme_detail"].take();
    let page = Mock::showing(answering(
        SEARCHES[0],
        json!({"has_more": 0, "data": [{"type": 1, "aweme_info": post}]}),
    ));
    let result = page.call::<Search>(json!({"keyword": "茶"})).unwrap();
    assert_has(&result["items"], json!({"length": 1, "0": {"url": TEA, "likes": 12}}));
}

#[test]
fn lists_posts_saved_posts_and_hot_searches() {
    let posts = |id: &str, more: u8| json!({"status_code": 0, "has_more": more, "max_cursor": 9, "cursor": 9, "aweme_list": [{"aweme_id": id}]});
    let page = Mock::showing(answering(
        "/aweme/post/?sec_user_id=MS4&max_cursor=0",
        posts("7600000000000000001", 1),
    ))
    .then_react(answering("/aweme/post/?sec_user_id=MS4&max_cursor=9", posts("2", 0)));
    let result = page.call::<SiteList>(json!({"url": "https://www.douyin.com/user/MS4?from=a"})).unwrap();
    assert_eq!(
        (result.texts("items", "id"), &result["complete"]),
        (vec!["7600000000000000001".into(), "2".into()], &json!(true))
    );

    let saved = |form: &str, body: Value| {
        let response = Response::new(url(&format!("{API}{}", lists::SAVED)), 200, body.to_string());
        Screen::html(LOGGED_IN).response(response.asked_with(form.into()))
    };
    let page = Mock::showing(saved("count=10&cursor=0", posts("1", 1)))
        .then_react(saved("count=10&cursor=9", posts("2", 0)));
    let result = page.call::<SiteList>(json!({"platform": "douyin", "list": "saved"})).unwrap();
    assert_has(&result, json!({"complete": true, "items": {"length": 2}}));

    let page = Mock::showing(Screen::html(LOGGED_IN)).then_get(
        200,
        None,
        json!({"data": {"word_list": [{"word": "茶", "hot_value": 7}]}}),
    );
    let result = page.call::<SiteList>(json!({"platform": "douyin", "list": "hot"})).unwrap();
    assert_has(&result, json!({"complete": true, "items": {"0": {"title": "茶", "views_count": 7}}}));
}
