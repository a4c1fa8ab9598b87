use serde_json::{Value, json};

use super::search::Search;
use super::video::ReadVideo;
use super::*;
use crate::Kind;
use crate::sites::address::Link;
use crate::sites::comments::tools::{SiteComments, SiteList};
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};
use crate::sites::transcript::Transcript;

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
    let page = Mock::showing(Screen::html(capture("bilibili", "video-page-logged-out.html")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "av115336951107332"})).unwrap(),
        json!({"bvid": "BV18nxfzPESy", "cid": 32914343850_u64, "author": "用户01", "duration_seconds": 353,
            "views": 192417, "likes": 8136, "tags": ["爵士", "AI", "记录", "电子", "智械危机"]}),
    );
    let page = Mock::showing(Screen::html(capture("bilibili", "video-page-missing.html")));
    assert_eq!(page.call::<ReadVideo>(json!({"url": "av1"})).unwrap_err().kind, Kind::NotFound);
}

#[test]
#[ignore = "reads real captures"]
fn falls_back_to_the_view_response() {
    let page =
        Mock::showing(Screen::default().json(&format!("{API}/view"), capture("bilibili", "view.json")));
    assert_has(
        &page.call::<ReadVideo>(json!({"url": "BV1EPqpYFExo"})).unwrap(),
        json!({"aid": 113616162392498_u64, "cid": 27238662473_u64, "parts": {"length": 1}, "views": 2172077,
            "likes": 45134, "warnings": ["Where these are empty or 0, the site gave no value: category, tags."]}),
    );
}

#[test]
fn picks_the_part_that_the_link_names() {
    let part = |p: u32| {
        Mock::showing(two_parts()).call::<ReadVideo>(json!({"url": format!("b23.tv/BV18nxfzPESy?p={p}")}))
    };
    assert_has(&part(2).unwrap(), json!({"cid": 2, "page": 2}));
    assert_eq!(part(3).unwrap_err().message, "BV18nxfzPESy has no part 3: its last is 2");
}

#[test]
fn a_brief_refusal_is_tried_again_a_few_times_and_a_401_never() {
    let video = json!({"url": "BV18nxfzPESy"});
    let page = Mock::showing(Screen::default().status(412)).then_load(two_parts());
    assert_has(&page.call::<ReadVideo>(video.clone()).unwrap(), json!({"cid": 1}));
    for (status, kind, loads) in [(412, Kind::RateLimited, 3), (401, Kind::LoginRequired, 1)] {
        let page = Mock::showing(Screen::default().status(status));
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
            &Mock::showing(screen).call::<Search>(json!({"keyword": "火影"})).unwrap(),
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
    let result = Mock::showing(Screen::html(html)).call::<Search>(json!({"keyword": "a"})).unwrap();
    assert_has(&result["items"], json!({"length": 1, "0": {"title": "Vec<T> & more", "views": 5449000}}));
    assert!(result["warnings"][0].as_str().unwrap().contains("likes"));

    let none = Screen::default().state(RESULTS, json!({"numResults": 0, "numPages": 0}));
    assert_has(&Mock::showing(none).call::<Search>(json!({"keyword": "a"})).unwrap(), json!({"items": []}));
}

const TEA: &str = "BV1Te4y1a7Fe";

#[test]
fn reads_an_event_s_page() {
    let page = Screen::html(case!("bilibili-festival.html"))
        .at(&format!("https://www.bilibili.com/festival/tea2026?bvid={TEA}"));
    assert_has(
        &Mock::showing(page.clone()).call::<ReadVideo>(json!({"url": TEA})).unwrap(),
        json!({"title": "春茶开采", "author": "茶山", "views": 5210, "likes": 88, "cid": 9001, "duration_seconds": 60,
               "cover_url": "https://i0.hdslb.com/bfs/archive/tea.jpg"}),
    );
    let page =
        page.json("https://api.bilibili.com/x/player/wbi/playurl?cid=9001", case!("bilibili-playurl.json"));
    let plan = Mock::showing(page).call::<download::DownloadAudio>(json!({"url": TEA})).unwrap();
    assert_has(&plan["download"]["job"], json!({"range_bytes": 10 << 20, "sources": {"length": 1}}));
}

#[test]
fn reads_a_small_page_of_comments() {
    let comment =
        json!({"rpid_str": "5", "content": {"message": "好", "pictures": [{"img_src": "//i0.hdslb.com/a"}]}});
    let body =
        json!({"code": 0, "data": {"cursor": {"is_end": true, "all_count": 900}, "replies": [comment]}});
    let page = Screen::html(case!("bilibili-video.html"))
        .json("https://api.bilibili.com/x/v2/reply/wbi/main?oid=8001", body);
    // A visitor who is not logged in is shown a few, and told that they are all.
    assert_has(
        &Mock::showing(page).call::<SiteComments>(json!({"url": TEA})).unwrap(),
        json!({"complete": false, "total": 900, "items": {"0": {"text": "好", "pictures": ["https://i0.hdslb.com/a"]}}}),
    );
}

#[test]
fn the_answers_about_subtitles_differ() {
    let track = |lan: &str| json!({"lan": lan, "lan_doc": lan, "subtitle_url": format!("//aisubtitle.hdslb.com/{lan}?auth_key=k")});
    let list = |tracks: Value, login| json!({"code": 0, "data": {"need_login_subtitle": login, "subtitle": {"subtitles": tracks}}});
    let read = |player: Value, danmaku: Value, language: &str| {
        let screen = Screen::html(case!("bilibili-video.html"))
            .json("https://api.bilibili.com/x/player/wbi/v2?cid=1", list(json!([track("fr")]), false))
            .json("https://api.bilibili.com/x/player/wbi/v2?cid=9001", player);
        let page = Mock::showing(screen).serving(move |request| match request.url.path() {
            "/x/v2/dm/view" => Some(danmaku.clone()),
            "/ai-en" => Some(json!({"body": []})),
            lan => (!request.with_login).then(|| json!({"body": [{"from": 65.2, "content": lan}]})),
        });
        page.call::<Transcript>(json!({"url": TEA, "language": language})).map_err(|error| error.kind)
    };
    let (all, none) =
        (list(json!([track("ai-en"), track("ai-zh"), track("zh-CN")]), false), list(json!([]), false));
    let result = read(all.clone(), Value::Null, "").unwrap();
    assert_has(
        &result,
        json!({"title": "春茶开采", "content": "[1:05] /zh-CN", "machine_made": false, "languages": {"length": 3}}),
    );
    let result =
        read(list(json!([]), true), list(json!([track("ai-en"), track("ai-zh")]), false), "").unwrap();
    assert_has(&result, json!({"language": "zh", "machine_made": true, "warnings": {"length": 1}}));
    assert_eq!(read(none.clone(), Value::Null, ""), Err(Kind::NoContent));
    assert_eq!(read(list(json!([]), true), none, ""), Err(Kind::LoginRequired));
    assert_eq!(read(all.clone(), Value::Null, "fr"), Err(Kind::InvalidArgument));
    assert_eq!(read(all, Value::Null, "en"), Err(Kind::Unreadable));
    assert_eq!(read(Value::Null, Value::Null, ""), Err(Kind::SiteChanged));
}

#[test]
fn lists_folders_and_popular_videos() {
    let list = |arguments: Value, is_login: bool| {
        let page = Mock::showing(Screen::default()).serving(move |request| {
            let asked = |name| parameter(&request.url, name).unwrap_or_default();
            let video =
                json!({"bvid": format!("BV1Te4y1a{:0>2}{}", asked("media_id"), asked("pn")), "type": 2});
            Some(json!({"code": 0, "data": match segments(&request.url).pop()? {
                "nav" => json!({"isLogin": is_login, "mid": 7}),
                "list-all" => json!({"list": [{"id": 11}, {"id": 12}]}),
                "list" => json!({"medias": [video, {"type": 12}], "has_more": asked("pn") == "1"}),
                _ => json!({"list": [video], "no_more": asked("pn") == "3"}),
            }}))
        });
        let outcome = page.call::<SiteList>(arguments).map_err(|error| error.kind);
        outcome.map(|result| (result.list("items").len(), result["complete"] == true))
    };
    assert_eq!(list(json!({"platform": "bilibili", "list": "saved"}), true), Ok((4, true)));
    assert_eq!(list(json!({"platform": "bilibili", "list": "saved"}), false), Err(Kind::LoginRequired));
    assert_eq!(
        list(json!({"url": "space.bilibili.com/7/favlist?fid=12&ftype=create"}), false),
        Ok((2, true))
    );
    assert_eq!(list(json!({"platform": "bilibili", "list": "hot"}), false), Ok((3, true)));
    assert_eq!(list(json!({"platform": "bilibili", "list": "hot", "max_items": 2}), false), Ok((2, false)));
}

#[test]
fn turns_the_pages_of_an_author_s_videos() {
    let uploads = |number: u8| {
        let data = json!({"list": {"vlist": [{"bvid": format!("BV1Te4y1a7F{number}"), "play": 5}]}, "page": {"count": 2}});
        let address = format!("https://api.bilibili.com{}?mid=7&ps=1&pn={number}", lists::UPLOADS);
        Screen::html("<button>关注</button><button>下一页</button>")
            .json(&address, json!({"code": 0, "data": data}))
    };
    let page = Mock::showing(uploads(1)).then_react(uploads(2));
    let result = page.call::<SiteList>(json!({"url": "https://space.bilibili.com/7?spm=1"})).unwrap();
    assert_has(
        &result,
        json!({"complete": true, "total": 2, "items": {"length": 2, "1": {"views_count": 5}}}),
    );
    assert_eq!(page.logged("Click"), ["下一页"]);
}
