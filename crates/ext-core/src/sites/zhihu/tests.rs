use serde_json::json;

use super::content::{ReadContent, markdown};
use super::invitations::Invitations;
use super::search::Search;
use super::*;
use crate::Kind;
use crate::sites::Response;
use crate::sites::comments::tools::SiteList;
use crate::sites::testing::{Mock, Screen, assert_has, capture, case};

const LOGGED_IN: &str = "<div class=AppHeader-profileEntry></div>";
const API: &str = "https://www.zhihu.com/api/v4/search_v3";

fn read(html: &str, link: &str) -> (Value, String) {
    let result = Mock::showing(Screen::html(html)).call::<ReadContent>(json!({"url": link})).unwrap();
    let text = result["content"].as_str().unwrap().to_owned();
    (result, text)
}

fn without_state(html: &str) -> String {
    html.replace("js-initialData", "renamed") + LOGGED_IN
}

#[test]
#[ignore = "reads real captures"]
fn reads_an_answer_from_its_state_or_its_markup() {
    let html = capture("zhihu", "answer-logged-in.html");
    let (result, text) = read(&html, "zhihu.com/answer/1957384674738435667?utm_psn=1");
    let canonical = "https://www.zhihu.com/question/35977425/answer/1957384674738435667";
    assert_has(
        &result,
        json!({"kind": "answer", "url": canonical, "title": "有独立开发完成一个量化系统开发的人吗？"}),
    );
    assert!(text.contains("By 用户02 · 2025-10-03T10:01+08:00 · 1469 votes · 75 comments\n"), "{text}");

    let (shown, shown_text) = read(&without_state(&html), canonical);
    assert_eq!(shown["title"], result["title"]);
    assert!(shown_text.contains("By 用户02") && shown_text.len() > text.len() / 2, "{shown_text}");
}

#[test]
#[ignore = "reads real captures"]
fn an_article_has_each_image_once() {
    let html = capture("zhihu", "article-logged-in.html");
    let (result, text) = read(&html, "https://zhuanlan.zhihu.com/p/52090691");
    assert_eq!(result["title"], "【搞机作战室】Win10双系统安装教程");
    assert!(text.contains("By 用户01 · 2018-12-11T11:34+08:00 · 95 votes · 17 comments"), "{text}");
    assert_eq!(text.matches("![").count(), 25);
    assert_eq!(read(&without_state(&html), "zhuanlan.zhihu.com/p/52090691").1.matches("![").count(), 25);
}

#[test]
#[ignore = "reads real captures"]
fn a_question_says_what_is_missing_from_it() {
    let (html, link) =
        (capture("zhihu", "question-logged-out.html"), "zhihu.com/question/1920832793790904215");
    let error = Mock::showing(Screen::html(&html)).call::<ReadContent>(json!({"url": link})).unwrap_err();
    assert_eq!(
        (error.kind, error.hint.contains("https://www.zhihu.com/signin")),
        (Kind::LoginRequired, true)
    );

    let (_, text) = read(&html.replace(r#""currentUser":"""#, r#""currentUser":"a1""#), link);
    let parts =
        ["answer/1921610593758065362", "3090 votes", "truncated", "1553 votes", "1375 votes", "3 of 226"];
    assert!(parts.map(|part| text.find(part).expect(part)).is_sorted());
}

#[test]
#[ignore = "reads real captures"]
fn keeps_formulas_footnotes_and_real_links() {
    let wrapped = r#"<a href="https://link.zhihu.com/?target=https%3A//example.com/a">a</a>"#;
    assert_eq!(markdown(wrapped.into()), "[a](https://example.com/a)");
    let text = markdown(capture("zhihu", "answer-body-formulas.html"));
    assert_eq!(["$", "![", "^[", "\n## "].map(|mark| text.matches(mark).count()), [2 * 148, 1, 4, 3]);
    assert!(text.contains("$\\angle M$被称为平近点角"));
}

#[test]
#[ignore = "reads real captures"]
fn reads_search_responses() {
    let search = |body: &str, kind: &str| {
        let page = Mock::showing(Screen::html(LOGGED_IN).json(API, body));
        page.call::<Search>(json!({"keyword": "kotlin", "search_type": kind})).unwrap()
    };
    let (body, question) =
        (capture("zhihu", "search-answer.json"), "https://www.zhihu.com/question/1924054028658116132");
    assert_has(
        &search(&body, "content"),
        json!({"has_more": false, "items": {"length": 1, "0": {"title": "如何评价kotlin？", "voteup": 101,
            "comments": 71, "url": format!("{question}/answer/1936787046304842491")}}}),
    );
    assert_has(&search(&body, "question")["items"][0], json!({"kind": "question", "url": question}));

    let items = &search(&capture("zhihu", "search-people-article.json"), "content")["items"];
    let article =
        json!({"url": "https://zhuanlan.zhihu.com/p/2070450975589110182", "voteup": 1, "comments": 0});
    assert_has(items, json!({"length": 1, "0": article}));
    assert!(!items.to_string().contains("<em>"));
}

#[test]
fn a_refused_search_is_loaded_again_and_paged_to_its_offset() {
    let results = |ids: std::ops::Range<u64>, is_end: bool| {
        let entry = |id| json!({"type": "search_result", "object": {"type": "article", "id": id}});
        Screen::html(LOGGED_IN)
            .json(API, json!({"data": ids.map(entry).collect::<Value>(), "paging": {"is_end": is_end}}))
    };
    let refused = Response::new(url(API), 403, json!({"error": {"code": 10003}}).to_string());
    let page = Mock::showing(Screen::html(LOGGED_IN).response(refused))
        .then_load(results(1..19, false))
        .then_react(results(18..30, true));
    assert_has(
        &page.call::<Search>(json!({"keyword": "a", "offset": 20})).unwrap(),
        json!({"has_more": false, "items": {"length": 9, "0": {"index": 21, "url": "https://zhuanlan.zhihu.com/p/21"}}}),
    );
}

#[test]
fn a_page_with_no_question_is_scrolled_past() {
    let results = |kind: &str, is_end: bool| {
        let entry = json!({"type": "search_result", "object": {"type": kind, "id": "1"}});
        Screen::html(LOGGED_IN).json(API, json!({"data": [entry], "paging": {"is_end": is_end}}))
    };
    let page = Mock::showing(results("article", false)).then_react(results("question", true));
    let result = page.call::<Search>(json!({"keyword": "a", "search_type": "question"})).unwrap();
    assert_has(&result["items"], json!({"length": 1, "0": {"kind": "question"}}));
}

#[test]
fn a_response_that_is_not_understood_falls_back_to_the_cards() {
    let card = "<div class=SearchResult-Card><h2><a href=/question/1/answer/2>a <em>b</em></a></h2></div>";
    let page = Mock::showing(Screen::html(format!("{LOGGED_IN}{card}")).json(API, json!({"results": []})));
    let hit = json!({"title": "a b", "url": "https://www.zhihu.com/question/1/answer/2"});
    assert_has(
        &page.call::<Search>(json!({"keyword": "a"})).unwrap()["items"],
        json!({"length": 1, "0": hit}),
    );
}

#[test]
#[ignore = "reads real captures"]
fn lists_the_invitations_of_one_day_in_china() {
    let body = capture("zhihu", "notifications-recent.json");
    let home = || Mock::showing(Screen::html(LOGGED_IN));
    let page = home().then_get(403, None, json!({"error": {"code": 10003}})).then_get(200, None, &body);
    page.clock.set(1_765_159_464_000);
    assert_has(
        &page.call::<Invitations>(json!({})).unwrap(),
        json!({"day": "2025-12-08", "complete": true, "pages_fetched": 1, "items": {"length": 1, "0": {
            "source": "system", "invited_at": "2025-12-08T10:04+08:00",
            "url": "https://www.zhihu.com/question/1979868222825178420"}}}),
    );
    let result = home().then_get(200, None, &body).call::<Invitations>(json!({"day": "2025/12/5"})).unwrap();
    assert_has(&result["items"], json!({"length": 5}));

    let page = home().then_get(200, None, &body).then_get(
        200,
        None,
        json!({"data": [], "paging": {"is_end": true}}),
    );
    let result = page.call::<Invitations>(json!({"day": "2025-12-03"})).unwrap();
    assert_has(&result, json!({"complete": true, "pages_fetched": 2, "items": {"length": 3}}));
    assert!(page.logged("get")[1].ends_with("&offset=1764769877"));
}

#[test]
fn tells_obstacles_apart() {
    for (screen, kind) in [
        (Screen::default().at("https://www.zhihu.com/account/unhuman?type=unhuman"), Kind::Challenge),
        (Screen::html(r#"<pre>{"error":{"code":40362}}</pre>"#), Kind::RateLimited),
        (Screen::html("<p>你似乎来到了没有知识存在的荒原</p>"), Kind::NotFound),
        (Screen::html(LOGGED_IN), Kind::SiteChanged),
    ] {
        assert_eq!(
            Mock::showing(screen).call::<ReadContent>(json!({"url": "zhihu.com/p/1"})).unwrap_err().kind,
            kind
        );
    }
    let page = Mock::showing(Screen::html(LOGGED_IN)).then_get(401, None, "");
    assert_eq!(page.call::<Invitations>(json!({})).unwrap_err().kind, Kind::LoginRequired);
    assert_eq!(
        page.call::<Invitations>(json!({"day": "12/08/2025"})).unwrap_err().kind,
        Kind::InvalidArgument
    );
}

fn answer(id: u64) -> Value {
    json!({"id": id, "content": format!("<p>答 {id}</p>"), "author": {"name": "茶山"}, "voteup_count": 3})
}

#[test]
fn reads_a_small_answer_and_a_small_list_of_invitations() {
    let (result, text) = read(case!("zhihu-answer.html"), "zhihu.com/answer/2");
    assert_eq!(
        (&result["title"], text.ends_with("230 comments\n\n用软水。")),
        (&json!("泡茶用什么水？"), true)
    );

    let content =
        json!({"verb": " 邀请你回答", "target": {"text": "问", "link": "https://www.zhihu.com/question/1"}});
    let body =
        json!({"data": [{"create_time": 1_765_159_464, "content": content}], "paging": {"is_end": true}});
    let result = Mock::showing(Screen::html(LOGGED_IN))
        .then_get(200, None, body)
        .call::<Invitations>(json!({"day": "2025-12-08"}));
    assert_has(&result.unwrap()["items"], json!({"length": 1, "0": {"question": "问", "source": "system"}}));

    let body = r#"<p>a<img eeimg=1 alt="x_1" src=/e><sup data-text=note data-url=u>[1]</sup></p><img src="data:," data-actualsrc=/p>"#;
    assert_eq!(markdown(body.into()), "a$x_1$^[note u]\n\n![](https://www.zhihu.com/p)");
}

#[test]
fn a_question_s_answers_come_by_request_or_else_from_the_page() {
    let listed = json!({"ids": [{"target": 11}], "next": "/api/v4/questions/1/feeds?cursor=c1"});
    let state = json!({"initialState": {"currentUser": "me", "question": {"answers": {"1": listed}},
        "entities": {"questions": {"1": {"answerCount": 2}}, "answers": {"11": answer(11)}}}});
    let question = || Mock::showing(Screen::html(format!("<script id=js-initialData>{state}</script>")));
    let (big, last) = (1_957_384_674_738_435_667, json!({"is_end": true}));
    let feed = json!({"data": [{"target_type": "advert"}, {"target_type": "answer", "target": answer(big)}], "paging": last});
    for page in [
        question().then_get(200, None, json!({"data": [answer(11), answer(big)], "paging": last})),
        question().then_react(
            Screen::default().json("https://www.zhihu.com/api/v4/questions/1/feeds?cursor=c1", feed),
        ),
    ] {
        let second = json!({"id": "1957384674738435667", "text": "答 1957384674738435667", "likes_count": 3,
            "url": "https://www.zhihu.com/question/1/answer/1957384674738435667"});
        let result = page.call::<SiteList>(json!({"url": "zhihu.com/question/1"})).unwrap();
        assert_has(&result, json!({"complete": true, "total": 2, "items": {"length": 2, "1": second}}));
    }
}

#[test]
#[ignore = "reads real captures"]
fn a_real_question_has_its_first_answers_in_order() {
    let html =
        capture("zhihu", "question-logged-out.html").replace(r#""currentUser":"""#, r#""currentUser":"a1""#);
    let result = Mock::showing(Screen::html(html))
        .call::<SiteList>(json!({"url": "zhihu.com/question/1920832793790904215"}))
        .unwrap();
    assert_eq!(result.texts("items", "likes"), ["3090", "1553", "1375"]);
    assert_has(&result, json!({"complete": false, "total": 226}));
}

#[test]
fn lists_authors_folders_and_hot_questions() {
    let urls = |arguments: Value| {
        let page = Mock::showing(Screen::html(LOGGED_IN)).serving(|request| {
            let data = match segments(&request.url)[2..] {
                ["me"] => return Some(json!({"url_token": "lin"})),
                ["people", "lin", "collections"] => json!([{"id": 5}]),
                ["collections", "5", "items"] => {
                    json!([{"content": {"type": "pin", "id": "8", "content": [{"content": "想"}]}}])
                }
                ["members", "lin", "answers"] => json!([{"id": 2, "question": {"id": 1}}]),
                ["members", "lin", "articles"] => json!([{"id": 3}]),
                _ => {
                    return Some(
                        json!({"data": [{"target": {"id": 1_957_384_674_738_435_667_u64, "title": "热"}}]}),
                    );
                }
            };
            Some(json!({"data": data, "paging": {"is_end": true}}))
        });
        let result = page.call::<SiteList>(arguments).unwrap();
        assert_eq!(result["complete"], true);
        result.texts("items", "url")
    };
    let (answer, article) = ("https://www.zhihu.com/question/1/answer/2", "https://zhuanlan.zhihu.com/p/3");
    assert_eq!(urls(json!({"url": "zhihu.com/people/lin"})), [answer, article]);
    assert_eq!(urls(json!({"url": "zhihu.com/people/lin/posts"})), [article]);
    assert_eq!(urls(json!({"url": "zhihu.com/collection/5"})), ["https://www.zhihu.com/pin/8"]);
    assert_eq!(urls(json!({"platform": "zhihu", "list": "saved"})), ["https://www.zhihu.com/pin/8"]);
    assert_eq!(
        urls(json!({"platform": "zhihu", "list": "hot"})),
        ["https://www.zhihu.com/question/1957384674738435667"]
    );
}
