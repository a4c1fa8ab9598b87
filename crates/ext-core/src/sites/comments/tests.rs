//! The walk and its sessions, on the fake at the default pace.

use serde_json::{Value, json};

use super::tools::{SiteComments, SiteList};
use crate::Kind;
use crate::driver::Request;
use crate::sites::address::parameter;
use crate::sites::convert::Json;
use crate::sites::testing::{Mock, Screen, assert_has, case};

const NOTE: &str = "6900000000000000000000aa";
const ANSWER: &str = "https://www.zhihu.com/question/1/answer/2";

fn note_link() -> String {
    format!("https://www.rednote.com/explore/{NOTE}?xsec_token=t")
}

/// Page `number` of `pages`, with ten comments of `text`.
fn xhs_page(screen: Screen, number: usize, pages: usize, text: &str) -> Screen {
    let comment = |at| json!({"id": format!("{number}.{at}"), "content": text});
    let data = json!({"has_more": number + 1 < pages, "cursor": number + 1, "comments": (0..10).map(comment).collect::<Value>()});
    let cursor = if number > 0 { number.to_string() } else { String::new() };
    screen.json(
        &format!("https://webapi.rednote.com/api/sns/web/v2/comment/page?note_id={NOTE}&cursor={cursor}"),
        json!({"data": data}),
    )
}

fn xhs_note(pages: usize, text: &str) -> Mock {
    let note = Screen::html(format!("{}<div class=note-scroller></div>", case!("rednote-note.html")));
    let first = Mock::showing(xhs_page(note, 0, pages, text));
    (1..pages).fold(first, |page, number| page.then_react(xhs_page(Screen::default(), number, pages, text)))
}

/// Every result of a session, resumed at once each time.
fn session(page: &Mock, mut arguments: Value) -> Vec<Value> {
    let mut results = Vec::new();
    loop {
        let result = page.call::<SiteComments>(arguments.clone()).unwrap();
        (arguments["session_id"], arguments["delivered"]) =
            (result["session_id"].clone(), result["collected_total"].clone());
        results.push(result);
        if arguments["session_id"].is_null() {
            return results;
        }
    }
}

#[test]
fn every_short_call_brings_comments() {
    let page = xhs_note(60, "好");
    let results = session(&page, json!({"url": note_link(), "time_budget_seconds": 5, "max_comments": 5000}));
    let fetched: Vec<_> = results.iter().map(|result| result.count("fetched").unwrap()).collect();
    assert!(
        fetched.len() > 10 && fetched[..fetched.len() - 1].iter().all(|count| *count >= 30),
        "{fetched:?}"
    );
    assert_has(results.last().unwrap(), json!({"collected_total": 600, "complete": true}));
    assert_eq!(page.logged("open").len(), 1);
    assert!(page.clock.get() >= 59 * 1_200, "each page waits for its beat");
}

#[test]
fn a_call_ends_once_its_reply_is_full() {
    let results = session(&xhs_note(20, &"好".repeat(60)), json!({"url": note_link()}));
    assert_eq!(
        results.iter().map(|result| result.count("fetched").unwrap()).collect::<Vec<_>>(),
        [90, 90, 20]
    );
    assert_has(&results[0], json!({"budget_exhausted": true, "complete": false}));
}

#[test]
fn comments_that_were_not_delivered_come_again_even_after_the_end() {
    let page = xhs_note(5, "好");
    let first = page.call::<SiteComments>(json!({"url": note_link()})).unwrap();
    assert_has(&first, json!({"fetched": 50, "complete": true}));
    let id = format!("{:x}-1", 0);
    let rest =
        page.call::<SiteComments>(json!({"url": note_link(), "session_id": id, "delivered": 45})).unwrap();
    assert_has(
        &rest,
        json!({"complete": true, "session_id": null, "items": {"length": 5, "0": {"index": 46}}}),
    );

    let other = json!({"url": ANSWER, "session_id": id});
    assert!(page.call::<SiteComments>(other).unwrap_err().message.contains("another post"));
    page.clock.set(page.clock.get() + 301_000);
    let late = page.call::<SiteComments>(json!({"url": note_link(), "session_id": id}));
    assert_eq!(late.unwrap_err().kind, Kind::UnknownSession);
}

#[test]
fn a_page_that_never_comes_leaves_the_collection_incomplete() {
    let note = xhs_page(Screen::html(case!("rednote-note.html")), 0, 3, "好");
    let page = Mock::showing(note).then_react(xhs_page(Screen::default(), 2, 3, "好"));
    let result = page.call::<SiteComments>(json!({"url": note_link()})).unwrap();
    assert_has(&result, json!({"collected_total": 20, "complete": false, "session_id": null}));
    assert!(result.text("warnings.0").unwrap().contains("lack pages"));
}

/// Zhihu's API, which has `by_score` and `by_time` comments in its two orders.
fn zhihu(by_score: usize, by_time: usize) -> Mock {
    Mock::showing(Screen::html(case!("zhihu-answer.html"))).serving(move |Request { url, .. }| {
        let count = if parameter(url, "order_by")? == "ts" { by_time } else { by_score };
        let from = parameter(url, "offset").map_or(0, |offset| offset.parse().unwrap());
        let comments: Value = (from..count.min(from + 20)).map(|id| json!({"id": id + 1, "content": "好"})).collect();
        Some(json!({"data": comments, "paging": {"is_end": from + 20 >= count, "next": format!("?offset={}", from + 20)}}))
    })
}

#[test]
fn the_other_order_is_tried_when_the_first_ends_short() {
    for (by_score, by_time, collected, complete, requests) in [
        (200, 230, 230, true, 22),
        (230, 0, 230, true, 12),
        (200, 200, 200, false, 20),
        (220, 228, 228, true, 23),
    ] {
        let page = zhihu(by_score, by_time);
        let last = session(&page, json!({"url": ANSWER})).pop().unwrap();
        assert_has(&last, json!({"collected_total": collected, "complete": complete}));
        assert_eq!(page.logged("get").len(), requests);
        assert_eq!(last.text("warnings.0").unwrap().contains("counts 230"), collected < 230);
    }
}

#[test]
fn a_page_that_is_not_understood_comes_with_its_start() {
    let page = Mock::showing(Screen::html(format!("{}<p>用软水。</p>", case!("zhihu-answer.html"))));
    let error = page.call::<SiteComments>(json!({"url": ANSWER})).unwrap_err();
    assert_eq!((error.kind, page.logged("get").len()), (Kind::SiteChanged, 3));
    assert!(error.message.contains("HTTP 403") && error.message.ends_with("用软水。"), "{error}");
}

#[test]
fn a_list_must_be_named_in_one_way() {
    let page = Mock::showing(Screen::default());
    for (arguments, cause) in [
        (json!({}), "do not name one list"),
        (json!({"platform": "x"}), "do not name one list"),
        (json!({"url": "x.com/lin", "list": "hot"}), "do not name one list"),
        (json!({"platform": "xhs", "list": "hot"}), "no hot list on Xiaohongshu"),
        (json!({"url": ANSWER}), "names no list"),
        (json!({"url": "https://zhihu.com.example.com/question/1"}), "does not read"),
    ] {
        let error = page.call::<SiteList>(arguments).unwrap_err();
        assert!(error.kind == Kind::InvalidArgument && error.message.contains(cause), "{error}");
    }
    assert_eq!(page.logged("open"), [""; 0]);
}

#[test]
fn a_list_goes_on_by_its_session_alone_and_a_refused_folder_costs_only_itself() {
    let page = Mock::showing(Screen::html(case!("zhihu-answer.html"))).serving(|Request { url, .. }| {
        let from: usize = parameter(url, "offset").map_or(0, |offset| offset.parse().unwrap());
        let answer = |id| json!({"content": {"type": "answer", "id": id, "content": "茶".repeat(800)}});
        let (data, is_end): (Value, _) = match url.path().rsplit_once("/v4/")?.1 {
            "people/lin/collections" => (json!([{"id": 1}, {"id": 2}]), true),
            "collections/1/items" => ((from..from + 20).map(answer).collect(), from > 0),
            _ => return None,
        };
        Some(json!({"data": data, "paging": {"is_end": is_end, "next": "?offset=20"}}))
    });
    let first = page.call::<SiteList>(json!({"url": "zhihu.com/people/lin/collections"})).unwrap();
    let rest = page.call::<SiteList>(json!({"session_id": first["session_id"], "delivered": 20})).unwrap();
    assert_has(
        &rest,
        json!({"platform": "zhihu", "complete": false, "items": {"length": 20, "0": {"id": "20"}}}),
    );
    let last = page.call::<SiteList>(json!({"session_id": rest["session_id"], "delivered": 40})).unwrap();
    assert_has(&last, json!({"session_id": null, "complete": false, "warnings": {"length": 1}}));
}
