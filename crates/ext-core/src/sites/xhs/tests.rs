use serde_json::{Value, json};

use super::note::ReadNote;
use super::profile::UserNotes;
use super::search::Search;
use super::*;
use crate::Kind;
use crate::sites::address::Link;
use crate::sites::comments::tools::SiteList;
use crate::sites::convert::url;
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};

const ID: &str = "6455109d00000000270293b5";
const RESULTS: &str = "https://www.xiaohongshu.com/search_result?keyword=tea";
const API: &str = "https://so.xiaohongshu.com/api/sns/web/v2";

fn note(id: &str) -> Value {
    json!({"url": format!("https://www.xiaohongshu.com/explore/{id}?xsec_token=AB-c_=")})
}

fn logged_in(html: &str) -> Screen {
    Screen::html(html).state(LOGGED_IN, json!(true))
}

fn home() -> Mock {
    Mock::showing(logged_in("<input id=search-input>"))
}

fn found(request: Value, ids: std::ops::Range<u32>, has_more: bool) -> Screen {
    let items: Value =
        ids.map(|id| json!({"id": format!("{id:024}"), "xsec_token": "t", "note_card": {}})).collect();
    let body = json!({"code": 0, "data": {"has_more": has_more, "items": items}});
    let mut response = Response::new(url(&format!("{API}/search/notes")), 200, body.to_string());
    response.request_body = request.to_string();
    Screen::default().at(RESULTS).response(response)
}

#[test]
fn takes_links_as_people_paste_them() {
    for input in [
        format!("xiaohongshu.com/explore/{ID}?xsec_token=AB="),
        format!("看看【猫】 https://www.xiaohongshu.com/discovery/item/{ID}?a=b&amp;xsec_token=AB%3D，复制"),
        format!(
            "https://www.rednote.com/user/profile/{ID}/{}?xsec_token=AB=&xsec_source=",
            ID.to_uppercase()
        ),
    ] {
        let Ok(Link::Post(link)) = Link::<NoteLink>::parse(&input) else { panic!("{input}") };
        let host = if input.contains("rednote") { TWIN } else { HOST };
        assert_eq!(
            link.url().as_str(),
            format!("https://{host}/explore/{ID}?xsec_token=AB%3D&xsec_source=pc_search")
        );
    }
    for (input, cause) in [
        (ID.to_owned(), "only with its xsec_token"),
        (format!("https://xiaohongshu.com.example.com/explore/{ID}?xsec_token=A"), "not an address of"),
        (format!("https://notxiaohongshu.com/explore/{ID}?xsec_token=A"), "not an address of"),
        ("https://www.xiaohongshu.com/explore".into(), "names no Xiaohongshu post"),
    ] {
        assert!(Link::<NoteLink>::parse(&input).unwrap_err().message.contains(cause), "{input}");
    }
}

#[test]
#[ignore = "reads real captures"]
fn reads_a_served_video_note_through_a_short_link_in_one_load() {
    let landing = format!("https://www.xiaohongshu.com/discovery/item/{ID}?xsec_token=AB=");
    let page = Mock::showing(Screen::html(capture("xhs", "note-video-logged-in.html")).at(&landing));
    let result = page.call::<ReadNote>(json!({"url": "看看 http://xhslink.com/a/Xy1，复制"})).unwrap();
    assert_has(
        &result,
        json!({"note_type": "video", "author": "用户02", "published_at": "2023-05-05",
            "published_at_ms": 1683296413000_u64, "likes": "2.3万", "likes_count": 23000,
            "collects": "9051", "comments": "359", "warnings": []}),
    );
    assert!(result["video_url"].as_str().unwrap().starts_with("https://sns-video"));
    assert_eq!(page.logged("open").len(), 1);
}

#[test]
#[ignore = "reads real captures"]
fn a_logged_out_page_stops_although_it_holds_the_note() {
    let (html, id) = (capture("xhs", "note-live-photos-logged-out.html"), "6a1d906d000000000803cc69");
    let error = Mock::showing(Screen::html(&html)).call::<ReadNote>(note(id)).unwrap_err();
    assert_eq!((error.kind, error.hint.contains(SITE.home)), (Kind::LoginRequired, true));

    let expected = json!({"title": "谁家小猫这么黏人啊", "author": "用户01", "images": {"length": 5},
        "likes": "377", "collects": "71", "comments": "9", "video_url": null});
    for html in [html.clone(), html.replace("window.__INITIAL_STATE__", "window.renamed")] {
        let page = Mock::showing(logged_in(&html).state(VIEWER, json!({"guest": false})));
        assert_has(&page.call::<ReadNote>(note(id)).unwrap(), expected.clone());
    }
}

#[test]
#[ignore = "reads real captures"]
fn reads_live_state_and_the_feed_response() {
    let live: Value = serde_json::from_str(&capture("xhs", "note-live-state.json")).unwrap();
    let screen = Screen::default()
        .state(LOGGED_IN, live["user"]["loggedIn"].clone())
        .state(NOTES, live["note"]["noteDetailMap"].clone());
    let result = Mock::showing(screen).call::<ReadNote>(note("686bae42000000002203ff40")).unwrap();
    assert_has(&result, json!({"likes": "113", "collects": "26", "comments": "62"}));

    let page = Mock::showing(logged_in("").json(&format!("{API}/feed"), capture("xhs", "feed.json")));
    let result = page.call::<ReadNote>(note("66696f98000000000d00f289")).unwrap();
    assert_has(&result, json!({"title": "", "images": {"length": 1}, "likes": "44", "comments": "160"}));
    assert_eq!(page.call::<ReadNote>(note(ID)).unwrap_err().kind, Kind::SiteChanged);
}

#[test]
#[ignore = "reads real captures"]
fn searches_through_the_box_and_reads_the_response() {
    let body = capture("xhs", "search-notes.json");
    let page = home().then_react(Screen::default().at(RESULTS).json(&format!("{API}/search/notes"), body));
    let result = page.call::<Search>(json!({"keyword": " tea\n"})).unwrap();
    assert_has(
        &result,
        json!({"has_more": true, "items": {"length": 20, "1": {"index": 2, "likes_count": 3703},
            "0": {"note_id": "66696f98000000000d00f289", "title": "", "likes": "45", "collects_count": null}}}),
    );
    assert!(result["warnings"][0].as_str().unwrap().contains("collects, comments, cover"));
    assert!(matches!(
        Link::<NoteLink>::parse(result["items"][0]["url"].as_str().unwrap()),
        Ok(Link::Post(_))
    ));
    assert_eq!(
        *page.log.borrow(),
        [
            format!("open {}", SITE.home),
            "Submit(\"tea\") #search-input-in-feeds, #search-input, #search-input-ai".into()
        ]
    );
}

#[test]
#[ignore = "reads real captures"]
fn a_response_without_items_falls_back_to_the_cards_and_then_fails() {
    let drifted =
        |screen: Screen| screen.json(&format!("{API}/search/notes"), r#"{"data":{"has_more":true}}"#);
    let error = Mock::showing(drifted(logged_in(""))).call::<Search>(json!({"keyword": "tea"})).unwrap_err();
    assert_eq!((error.kind, error.hint.contains("browser_read")), (Kind::SiteChanged, true));

    let page = Mock::showing(drifted(Screen::html(capture("xhs", "search-page-logged-in.html"))));
    assert_has(
        &page.call::<Search>(json!({"keyword": "美食"})).unwrap()["items"],
        json!({"length": 11, "0": {"note_id": "680b8df2000000000b01e78f", "likes": "1964", "author": "用户01",
            "title": "东莞美食｜松山湖周边美食（12家合集篇）"}}),
    );
}

#[test]
fn lists_also_come_from_the_live_state_and_a_profile_s_cards() {
    let entry = json!({"id": ID, "xsecToken": "t", "noteCard": {"displayTitle": "stated"}});
    let page = Mock::showing(logged_in("").state(SEARCH_FEEDS, json!([entry])));
    assert_eq!(page.call::<Search>(json!({"keyword": "tea"})).unwrap()["items"][0]["title"], "stated");

    let card = format!(
        "<section class=note-item><a class=cover href='/user/profile/{ID}/{ID}?xsec_token=t'></a></section>"
    );
    let result = Mock::showing(logged_in(&card)).call::<UserNotes>(json!({"user_id": ID})).unwrap();
    assert_has(&result, json!({"complete": false, "items": {"length": 1, "0": {"xsec_token": "t"}}}));
}

#[test]
fn sorts_in_the_panel_and_scrolls_to_the_page() {
    let sorted = |page: u32| json!({"page": page, "sort": "time_descending"});
    let panel = "<div class=filter></div><div class=filter-panel><div class=tags>最新</div></div>";
    let page = Mock::showing(logged_in(&format!("<input id=search-input>{panel}")))
        .then_react(found(json!({"sort": "general"}), 500..520, true))
        .then_react(Screen::default())
        .then_react(found(sorted(1), 0..20, true))
        .then_react(found(sorted(2), 19..39, false));
    let result =
        page.call::<Search>(json!({"keyword": "tea", "page": 2, "sort": "time_descending"})).unwrap();
    let first = json!({"index": 21, "note_id": format!("{:024}", 20)});
    assert_has(&result, json!({"has_more": false, "items": {"length": 19, "0": first}}));
    assert_eq!(page.logged("Click"), ["最新"]);
}

#[test]
fn no_results_and_a_page_out_of_reach_differ() {
    let page = home().then_react(found(json!({}), 0..0, false));
    assert_has(
        &page.call::<Search>(json!({"keyword": "tea"})).unwrap(),
        json!({"items": [], "has_more": false}),
    );
    let page = home().then_react(found(json!({}), 0..20, true));
    assert_eq!(page.call::<Search>(json!({"keyword": "tea", "page": 3})).unwrap_err().kind, Kind::NoContent);
}

#[test]
fn tells_obstacles_apart() {
    let at = |path: &str| Screen::default().at(&format!("https://www.xiaohongshu.com{path}"));
    for (screen, kind) in [
        (at("/website-login/captcha?x=1"), Kind::Challenge),
        (at("/website-login/error?error_code=300011"), Kind::Challenge),
        (at("/website-login/error?error_code=300017"), Kind::Challenge),
        (at("/website-login/error?error_code=300013"), Kind::RateLimited),
        (at("/404/sec_x?error_code=300031"), Kind::NotFound),
        (logged_in("<div class=access-wrapper>私密笔记</div>"), Kind::Private),
        (logged_in("").json(&format!("{API}/feed"), json!({"code": -100})), Kind::LoginRequired),
        (Screen::html("<p>Something new</p>"), Kind::LoginUnknown),
    ] {
        let page = Mock::showing(screen);
        assert_eq!(page.call::<ReadNote>(note(ID)).unwrap_err().kind, kind);
        assert_eq!((page.logged("open").len(), page.has_left_tab()), (1, kind == Kind::Challenge));
    }
}

#[test]
fn a_short_link_says_where_it_ended() {
    for (end, kind) in [
        ("https://www.xiaohongshu.com/login?redirectPath=x", Kind::LoginRequired),
        ("https://www.xiaohongshu.com/website-login/captcha", Kind::Challenge),
        (&format!("https://example.com/explore/{ID}?xsec_token=A"), Kind::InvalidArgument),
    ] {
        let page = Mock::showing(Screen::default().at(end));
        assert_eq!(page.call::<ReadNote>(json!({"url": "xhslink.com/a/1"})).unwrap_err().kind, kind);
    }
}

#[test]
#[ignore = "reads real captures"]
fn a_logged_out_profile_is_no_complete_list() {
    let state = capture("xhs", "profile-state-logged-out.json");
    let html = format!("<script>window.__INITIAL_STATE__={state}</script>");
    for screen in [Screen::html(&html), logged_in(&html)] {
        let error = Mock::showing(screen).call::<UserNotes>(json!({"user_id": ID})).unwrap_err();
        assert_eq!(error.kind, Kind::LoginRequired);
    }
}

#[test]
fn lists_the_own_notes_page_by_page() {
    let posted = |id: &str, has_more: bool| {
        let data = json!({"has_more": has_more, "cursor": id, "notes": [{"note_id": id, "xsec_token": "t"}]});
        Screen::default().json(&format!("{API}/user_posted"), json!({"data": data}))
    };
    let sticky = json!([{"id": ID, "xsecToken": "t", "noteCard": {"interactInfo": {"sticky": true}}}]);
    for (max_pages, length, complete) in [(2, 2, false), (5, 3, true)] {
        let screen = logged_in("")
            .state(VIEWER, json!({"userId": ID}))
            .state(PROFILE, json!({"nickname": "Lin", "redId": "7"}))
            .state(PROFILE_NOTES, sticky.clone())
            .state(PROFILE_QUERY, json!({"hasMore": true}));
        let page = Mock::showing(screen)
            .then_react(posted(&"1".repeat(24), true))
            .then_react(posted(&"2".repeat(24), false));
        assert_has(
            &page.call::<UserNotes>(json!({"max_pages": max_pages})).unwrap(),
            json!({"user_id": ID, "nickname": "Lin", "complete": complete, "pages_fetched": length,
                "items": {"length": length, "0": {"is_sticky": true, "published_at": "2023-05-05"}}}),
        );
    }
}

const COLD_BREW: &str = "6900000000000000000000aa";

#[test]
fn a_link_keeps_its_host() {
    let page = Mock::showing(Screen::html(case!("rednote-note.html")));
    let url = format!("https://www.rednote.com/explore/{COLD_BREW}?xsec_token=t");
    assert_has(
        &page.call::<ReadNote>(json!({"url": url})).unwrap(),
        json!({"title": "冷泡茶", "likes_count": 12}),
    );
    assert!(page.logged("open")[0].starts_with(&url));
}

#[test]
fn a_login_on_the_other_host_is_found_once() {
    let page = Mock::showing(Screen::html(case!("xhs-logged-out.html")))
        .then_load(Screen::html(case!("rednote-note.html")));
    for _ in 0..2 {
        assert_eq!(page.call::<ReadNote>(note(COLD_BREW)).unwrap()["title"], "冷泡茶");
    }
    let hosts: Vec<_> = page.logged("open").iter().map(|address| host_of(&url(address))).collect();
    assert_eq!(hosts, [HOST, TWIN, TWIN]);
}

#[test]
fn a_login_is_missing_only_after_both_hosts_say_so() {
    let page = Mock::showing(Screen::default().at("https://www.xiaohongshu.com/login?redirectPath=x"));
    let error = page.call::<ReadNote>(note(ID)).unwrap_err();
    assert_eq!(
        (error.kind, error.hint.contains(TWIN), page.logged("open").len()),
        (Kind::LoginRequired, true, 2)
    );
}

#[test]
fn the_media_of_the_other_host_may_be_saved() {
    let landing = format!("https://www.rednote.com/explore/{COLD_BREW}?xsec_token=t");
    let screen = Screen::html(case!("rednote-note.html")).at(&landing).state("location.host", json!(TWIN));
    let job = &Mock::showing(screen).call::<download::Download>(note(COLD_BREW)).unwrap()["download"]["job"];
    assert_has(job, json!({"referer": "https://www.rednote.com/", "sources": {"length": 1}}));
    assert!(job["hosts"].to_string().contains("rednotecdn.com"));
}

#[test]
fn types_into_the_box_that_is_shown() {
    let results = Screen::default().at("https://www.xiaohongshu.com/search_result_ai?keyword=a");
    let page = Mock::showing(Screen::html(case!("xhs-explore.html")))
        .then_react(results.json(&format!("{API}/search/notes"), case!("xhs-search.json")));
    assert_eq!(page.call::<Search>(json!({"keyword": "冷泡茶"})).unwrap()["items"][0]["title"], "冷泡茶");
    assert_eq!((page.logged("open").len(), page.logged("Submit").len()), (1, 1));
}

#[test]
fn lists_an_author_s_notes_and_the_saved_ones() {
    let later = |path: &str, cursor: &str| {
        let data = json!({"has_more": false, "notes": [{"note_id": COLD_BREW, "xsec_token": "u", "display_title": "后"}]});
        Screen::default().json(&format!("{API}{path}?user_id={ID}&cursor={cursor}"), json!({"data": data}))
    };
    let profile = logged_in("")
        .state(VIEWER, json!({"userId": ID}))
        .state(PROFILE_NOTES, json!([{"id": ID, "xsecToken": "t", "noteCard": {"type": "video"}}]))
        .state(PROFILE_QUERY, json!({"hasMore": true, "cursor": "c"}))
        .state(SAVED_NOTES, json!([]))
        .state(SAVED_QUERY, json!({"hasMore": true}));
    let page = Mock::showing(profile.clone()).then_react(later("/user_posted", "c"));
    let result = page.call::<SiteList>(json!({"url": format!("xiaohongshu.com/user/profile/{ID}")})).unwrap();
    assert_has(
        &result,
        json!({"complete": true, "items": {"length": 2, "0": {"kind": "video"}, "1": {"title": "后"}}}),
    );
    assert!(matches!(Link::<NoteLink>::parse(&result.text("items.1.url").unwrap()), Ok(Link::Post(_))));

    let page = Mock::showing(profile).then_react(later("/note/collect/page", ""));
    let result = page.call::<SiteList>(json!({"platform": "xhs", "list": "saved"})).unwrap();
    assert_has(&result, json!({"complete": true, "items": {"length": 1, "0": {"id": COLD_BREW}}}));
    assert!(page.logged("open")[1].ends_with(&format!("{ID}?tab=fav&subTab=note")));
}

#[test]
fn a_spent_budget_refuses_before_any_load() {
    let page = Mock::showing(Screen::html(case!("rednote-note.html")));
    (0..SITE.budget.hour).for_each(|_| drop(page.call::<ReadNote>(note(COLD_BREW)).unwrap()));
    let error = page.call::<ReadNote>(note(COLD_BREW)).unwrap_err();
    assert!(error.kind == Kind::RateLimited && error.message.contains("refills in"), "{error}");
    assert_eq!(page.logged("open").len(), SITE.budget.hour as usize);
    page.clock.set(3_600_000);
    assert!(page.call::<ReadNote>(note(COLD_BREW)).is_ok());
}
