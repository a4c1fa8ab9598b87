use serde_json::{Value, json};

use super::search::Search;
use super::video::ReadVideo;
use super::*;
use crate::Kind;
use crate::sites::address::Link;
use crate::sites::fake::{Fake, Screen, assert_has, capture};

const API: &str = "https://api.bilibili.com/x/web-interface";

fn two_parts() -> Screen {
    let video = json!({"bvid": "BV18nxfzPESy", "title": "t", "cid": 1, "pages": [{"cid": 1}, {"cid": 2}]});
    Screen::default().state(VIDEO, video)
}

#[test]
fn takes_links_as_people_paste_them() {
    for (input, clean) in [
        ("BV18nxfzPESy", "BV18nxfzPESy/"),
        ("AV170001", "av170001/"),
        ("m.bilibili.com/video/bv18nxfzPESy?p=2&spm=1", "BV18nxfzPESy/?p=2"),
        ("【标题】 https://b23.tv/BV18nxfzPESy", "BV18nxfzPESy/"),
        ("https://www.bilibili.com/festival/x?bvid=BV18nxfzPESy", "BV18nxfzPESy/"),
    ] {
        let Ok(Link::Post(link)) = Link::<VideoLink>::parse(input) else { panic!("{input}") };
        assert_eq!(link.url().as_str(), format!("https://www.bilibili.com/video/{clean}"));
    }
    for wrong in ["https://bilibili.com.example.com/video/av1", "bilibili.com/video/av1?p=0", "BV1"] {
        assert_eq!(Link::<VideoLink>::parse(wrong).unwrap_err().kind, Kind::InvalidArgument, "{wrong}");
    }
}

#[test]
#[ignore = "reads real captures"]
fn reads_a_served_page_by_its_av_number() {
    let page = Fake::showing(Screen::html(capture("bilibili", "video-page-logged-out.html")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "av115336951107332"})).unwrap(),
        json!({"bvid": "BV18nxfzPESy", "cid": 32914343850_u64, "author": "用户01", "duration_seconds": 353,
            "views": 192417, "likes": 8136, "tags": ["爵士", "AI", "记录", "电子", "智械危机"]}),
    );
    let page = Fake::showing(Screen::html(capture("bilibili", "video-page-missing.html")));
    assert_eq!(page.call::<ReadVideo>(json!({"url": "av1"})).unwrap_err().kind, Kind::NotFound);
}

#[test]
#[ignore = "reads real captures"]
fn falls_back_to_the_view_response() {
    let page =
        Fake::showing(Screen::default().json(&format!("{API}/view"), capture("bilibili", "view.json")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "BV1EPqpYFExo"})).unwrap(),
        json!({"aid": 113616162392498_u64, "cid": 27238662473_u64, "parts": {"length": 1}, "views": 2172077,
            "likes": 45134, "warnings": ["Where these are empty or 0, the site gave no value: category, tags."]}),
    );
}

#[test]
fn picks_the_part_that_the_link_names() {
    let part = |p: u32| {
        Fake::showing(two_parts()).call::<ReadVideo>(json!({"url": format!("b23.tv/BV18nxfzPESy?p={p}")}))
    };
    assert_has(&part(2).unwrap(), json!({"cid": 2, "page": 2}));
    assert_eq!(part(3).unwrap_err().message, "BV18nxfzPESy has no part 3: its last is 2");
}

#[test]
fn a_brief_refusal_is_tried_again_a_few_times_and_a_401_never() {
    let video = json!({"url": "BV18nxfzPESy"});
    let page = Fake::showing(Screen::default().status(412)).then_load(two_parts());
    assert_has(&page.call::<ReadVideo>(video.clone()).unwrap(), json!({"cid": 1}));
    for (status, kind, loads) in [(412, Kind::RateLimited, 3), (401, Kind::LoginRequired, 1)] {
        let page = Fake::showing(Screen::default().status(status));
        assert_eq!(
            (page.call::<ReadVideo>(video.clone()).unwrap_err().kind, page.logged("open").len()),
            (kind, loads)
        );
    }
}

#[test]
#[ignore = "reads real captures"]
fn reads_results_from_the_state_or_the_response() {
    let body: Value = serde_json::from_str(&capture("bilibili", "search-type.json")).unwrap();
    let stated = Screen::default().state(RESULTS, body["data"].clone());
    for screen in [stated, Screen::default().json(&format!("{API}/wbi/search/type"), &body)] {
        assert_has(
            &Fake::showing(screen).call::<Search>(json!({"keyword": "火影"})).unwrap(),
            json!({"total": 1000, "total_pages": 24, "has_more": true, "items": {"length": 42, "0": {
                "bvid": "BV19wFGzzEPZ", "views": 47660, "duration": "14150:36",
                "title": "【火-影-忍-者】全720集 4K超清未删减完整版 reaction"}}}),
        );
    }
}

#[test]
fn reads_cards_and_names_what_they_lack() {
    let html = r#"<div class=bili-video-card><a href="//www.bilibili.com/video/BV18nxfzPESy/"></a>
        <h3 title="Vec<T> &amp; more"></h3><span class=bili-video-card__stats--item>544.9万</span></div>
        <div class=bili-video-card><a href="//cm.bilibili.com/ad"></a></div>"#;
    let result = Fake::showing(Screen::html(html)).call::<Search>(json!({"keyword": "a"})).unwrap();
    assert_has(&result["items"], json!({"length": 1, "0": {"title": "Vec<T> & more", "views": 5449000}}));
    assert!(result["warnings"][0].as_str().unwrap().contains("likes"));

    let none = Screen::default().state(RESULTS, json!({"numResults": 0, "numPages": 0}));
    assert_has(&Fake::showing(none).call::<Search>(json!({"keyword": "a"})).unwrap(), json!({"items": []}));
}
