use super::search::Search;
use super::*;
use crate::sites::address::Link;
use crate::sites::comments::tools::SiteComments;
use crate::sites::testing::{Mock, Screen, assert_has, capture};
use crate::sites::transcript::Transcript;
use crate::{Kind, Result};

const ID: &str = "GJLlxj_dtq8";
const PLAYER_MARKUP: &str =
    r#"<div id=movie_player></div><script>ytcfg.set({"INNERTUBE_CLIENT_VERSION":"2.1"})</script>"#;

fn watch(tracks: Value, data: Value) -> Screen {
    let captions =
        tracks.is_array().then(|| json!({"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}));
    let player =
        json!({"videoDetails": {"videoId": ID, "title": "Tea", "viewCount": "12"}, "captions": captions});
    Screen::html(format!("{PLAYER_MARKUP}<script>var {PLAYER} = {player};var {DATA} = {data};</script>"))
}

fn tracks(flags: &str) -> Value {
    let address = |query| format!("https://www.youtube.com{}?v={ID}&exp={flags}&{query}", subtitles::TRACK);
    json!([
        {"languageCode": "de", "baseUrl": address("lang=de")},
        {"languageCode": "en", "kind": "asr", "baseUrl": address("lang=en&kind=asr")},
        {"languageCode": "en", "baseUrl": address("lang=en")},
    ])
}

fn timed(screen: Screen, query: &str, body: impl ToString) -> Screen {
    screen.json(&format!("https://www.youtube.com{}?{query}&pot=1", subtitles::TRACK), body)
}

fn saying(text: &str) -> Value {
    json!({"events": [{"tStartMs": 0}, {"tStartMs": 65_000, "segs": [{"utf8": text}]}]})
}

fn transcript(page: &Mock, language: &str) -> Result<Value> {
    page.call::<Transcript>(json!({"url": format!("youtu.be/{ID}?si=1"), "language": language}))
}

#[test]
fn takes_links_as_people_paste_them() {
    for input in [
        ID.into(),
        format!("m.youtube.com/watch?list=a&v={ID}&t=5"),
        format!("See https://youtube.com/shorts/{ID}."),
    ] {
        assert_eq!(Link::parse(&input), Ok(Link::Post(VideoLink { id: ID.into() })), "{input}");
    }
    assert!(Link::<VideoLink>::parse("https://www.youtube.com/@tea_desk_12").is_err());
}

#[test]
fn the_player_is_made_to_ask_for_the_track_and_is_put_back() {
    let others = timed(watch(tracks("xpe"), json!({})), "v=advertisemt&lang=en", saying("Buy"));
    let others = timed(others, &format!("v={ID}&lang=en&kind=asr"), saying("Heard"));
    let page = Mock::showing(others).then_react(timed(
        Screen::default(),
        &format!("v={ID}&lang=en"),
        saying("Written"),
    ));
    assert_has(
        &transcript(&page, "").unwrap(),
        json!({"title": "Tea", "views": 12, "content": "[1:05] Written", "language": "en", "machine_made": false}),
    );
    assert!(page.logged("get").is_empty() && page.logged("call")[1].ends_with(r#""track",{}]]]"#));
}

#[test]
fn a_track_that_needs_no_token_is_fetched_and_the_panel_has_only_the_default() {
    let chapter =
        json!({"chapterRenderer": {"title": {"simpleText": "Water"}, "timeRangeStartMillis": 60_000}});
    let page = Mock::showing(watch(tracks("a"), json!({"playerOverlays": [chapter]}))).then_get(
        200,
        None,
        saying("Tee"),
    );
    assert_has(
        &transcript(&page, "DE").unwrap(),
        json!({"content": "## Water\n\n[1:05] Tee", "chapters": {"length": 1}}),
    );

    let data = json!({"videoDescriptionTranscriptSectionRenderer": {"globalConfiguration": {"params": "p"}}});
    let page = Mock::showing(watch(tracks("xpe"), data)).serving(|request| {
        let body: Value = request.body.as_ref()?.parse().ok()?;
        assert_has(&body, json!({"params": "p", "context": {"client": {"clientVersion": "2.1"}}}));
        Some(json!([{"transcriptSegmentViewModel": {"timestamp": "1:02:03", "simpleText": "Late"}}]))
    });
    assert_eq!(transcript(&page, "en").unwrap()["content"], "[1:02:03] Late");
    assert_eq!(transcript(&page, "de").unwrap_err().kind, Kind::Unreadable);
}

#[test]
fn the_answers_about_subtitles_differ() {
    let refused = |status: &str, reason: &str| {
        Screen::default().state(PLAYER, json!({"playabilityStatus": {"status": status, "reason": reason}}))
    };
    for (screen, language, kind) in [
        (watch(Value::Null, json!({})), "", Kind::NoContent),
        (watch(tracks("xpe"), json!({})), "fr", Kind::InvalidArgument),
        (timed(watch(tracks("xpe"), json!({})), &format!("v={ID}&lang=en"), ""), "", Kind::Unreadable),
        (refused("LOGIN_REQUIRED", "Sign in to confirm your age"), "", Kind::LoginRequired),
        (refused("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot"), "", Kind::Challenge),
        (refused("LOGIN_REQUIRED", "Private video"), "", Kind::Private),
        (refused("ERROR", "Video unavailable"), "", Kind::NotFound),
        (Screen::default().at("https://consent.youtube.com/m"), "", Kind::ConsentRequired),
    ] {
        assert_eq!(transcript(&Mock::showing(screen), language).unwrap_err().kind, kind);
    }
}

#[test]
#[ignore = "reads real captures"]
fn reads_a_real_page_and_real_tracks() {
    let read = |query: &str, file, language| {
        let page = Screen::html(capture("youtube", "watch-page.html"));
        transcript(
            &Mock::showing(timed(page, &format!("v={ID}&{query}"), capture("youtube", file))),
            language,
        )
        .unwrap()
    };
    let result = read("lang=en", "timedtext-uploaded.json", "");
    assert_has(
        &result,
        json!({"author": "Dave2D", "duration_seconds": 316, "views": 1856109, "likes": 43864, "machine_made": false,
               "published_at": "2018-08-02T06:00:08-07:00", "languages": {"length": 9}}),
    );
    assert!(
        result
            .text("content")
            .unwrap()
            .starts_with("[0:00] [There's] a lot of interesting stuff both from the point")
    );
    let heard = read("lang=ja", "timedtext-automatic.json", "Japanese").text("content").unwrap();
    assert!(heard.starts_with("[0:01] [Music] I'm very happy to be here at exponential finance"));
}

#[test]
fn searches_past_the_first_page() {
    let sections = |member: Value| json!([{"itemSectionRenderer": {"contents": [member]}}]);
    let video = |id: &str| {
        sections(json!({"videoRenderer": {"videoId": id, "viewCountText": {"simpleText": "1,862 views"}}}))
    };
    let first = |sections: Value| {
        let results = json!({"primaryContents": {"sectionListRenderer": {"contents": sections}}});
        Mock::showing(
            Screen::default().state(DATA, json!({"contents": {"twoColumnSearchResultsRenderer": results}})),
        )
    };
    let search = |page: Mock| page.call::<Search>(json!({"keyword": "tea"}));
    let later = json!({"onResponseReceivedCommands": [{"appendContinuationItemsAction": {"continuationItems": video("waLptFFtlZY")}}]});
    let page = first(json!([video(ID)[0], {"continuationItemRenderer": {}}]))
        .then_react(Screen::default().json(&format!("https://www.youtube.com{}", search::MORE), later));
    assert_has(
        &search(page).unwrap(),
        json!({"has_more": false, "items": {"length": 2, "1": {"views_count": 1862}}}),
    );
    assert_has(
        &search(first(sections(json!({"backgroundPromoRenderer": {}})))).unwrap(),
        json!({"items": []}),
    );
    assert_eq!(search(first(sections(json!({"newRenderer": {}})))).unwrap_err().kind, Kind::SiteChanged);
}

#[test]
#[ignore = "reads real captures"]
fn reads_real_results_and_real_comments() {
    let page =
        Mock::showing(Screen::default().state(DATA, capture("youtube", "search.json").parse().unwrap()));
    let result = page.call::<Search>(json!({"keyword": "test", "limit": 4})).unwrap();
    assert_eq!(
        result.texts("items", "video_id"),
        ["6GDBMbMU0ew", "waLptFFtlZY", "cguSj5lvNto", "wRyD81oBUSM"]
    );
    assert_has(&result, json!({"has_more": true, "items": {"0": {"duration": "2:16", "views_count": 1862}}}));

    let page = Mock::showing(Screen::html(capture("youtube", "watch-page.html") + PLAYER_MARKUP))
        .then_get(200, None, capture("youtube", "comments.json"))
        .then_get(200, None, capture("youtube", "comment-replies.json"));
    let root = "UgwSOM0QHBLysE3vZE54AaABAg";
    assert_has(
        &page.call::<SiteComments>(json!({"url": ID, "max_comments": 5})).unwrap(),
        json!({"total": 21051, "complete": false, "items": {"length": 5,
            "0": {"comment_id": root, "likes_count": 9800, "reply_count": 327},
            "4": {"root_comment_id": root, "depth": 1, "likes": "75", "published_at": "4 years ago (edited)"}}}),
    );
}

#[test]
fn collects_threads_and_then_the_other_order() {
    let more = |token: &str| json!({"continuationItemRenderer": {"continuationCommand": {"token": token}}});
    let section = json!({"itemSectionRenderer": {"targetId": "comments-section", "contents": [more("top")]}});
    let data = json!({"contents": {"twoColumnWatchNextResults": {"results": [section]}}});
    let page = Mock::showing(watch(Value::Null, data)).serving(move |request| {
        let orders = json!({"sortFilterSubMenuRenderer": {"subMenuItems": [more("top"), more("new")]}});
        let header = json!({"commentsHeaderRenderer": {"countText": {"simpleText": "9 Comments"}, "sortMenu": orders}});
        let (ids, rest) = match request.body.as_ref()?.parse::<Value>().ok()?["continuation"].as_str()? {
            "top" => ("a", vec![header, more("second")]),
            "second" => ("b", vec![]),
            "of a" => ("a.1", vec![]),
            _ => ("b c d e f g h", vec![header]),
        };
        let thread = |id| {
            let replies = (id == "a").then(|| json!({"commentRepliesRenderer": {"contents": [more("of a")]}}));
            json!({"commentThreadRenderer": {"commentViewModel": {"commentViewModel": {"commentKey": id}}, "replies": replies}})
        };
        let entity = |id| json!({"entityKey": id, "payload": {"commentEntityPayload": {"properties": {"commentId": id}}}});
        let items: Value = ids.split(' ').map(thread).chain(rest).collect();
        Some(json!({
            "onResponseReceivedEndpoints": [{"appendContinuationItemsAction": {"targetId": "comments-section", "continuationItems": items}}],
            "frameworkUpdates": {"entityBatchUpdate": {"mutations": ids.split(' ').map(entity).collect::<Value>()}},
        }))
    });
    let result = page.call::<SiteComments>(json!({"url": format!("youtube.com/watch?v={ID}")})).unwrap();
    assert_has(
        &result,
        json!({"complete": true, "fetched": 9, "items": {"1": {"comment_id": "a.1", "parent_comment_id": "a"}}}),
    );
}
