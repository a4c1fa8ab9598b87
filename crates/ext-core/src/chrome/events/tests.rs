//! Sequences of events as Chromium 156 sends them.

use super::*;

const PAGE: &str = "https://a.example/page";

/// Each line is an event's name and what its details add to the top frame's at [`PAGE`].
fn after(events: &[(&str, Value)]) -> TabState {
    let mut state = TabState::default();
    for (at, (name, more)) in events.iter().enumerate() {
        let mut details = json!({"url": PAGE, "type": "main_frame", "requestId": "1"});
        more.as_object().into_iter().flatten().for_each(|(key, value)| details[key] = value.clone());
        match name.split_once('.').unwrap() {
            ("request", step) => state.on_request(step, read(details), at as f64),
            (_, step) => drop(on_navigation(&mut state, step, read(details), at as f64)),
        }
    }
    state
}

fn by_worker(mut details: Value) -> Value {
    (details["tabId"], details["type"]) = (json!(-1), json!("xmlhttprequest"));
    details
}

fn arrival(through: fn(Value) -> Value, status: u16) -> Vec<(&'static str, Value)> {
    vec![
        ("navigation.began", json!({})),
        ("request.began", through(json!({}))),
        ("request.answered", through(json!({"statusCode": status}))),
        ("navigation.committed", json!({})),
    ]
}

const DIRECTLY: fn(Value) -> Value = |details| details;

#[test]
fn a_response_through_a_worker_counts_only_until_the_document_says_otherwise() {
    for (through, doubtful) in [(DIRECTLY, false), (by_worker, true)] {
        let state = after(&arrival(through, 404));
        assert_eq!((state.response.unwrap().status, state.is_response_doubtful), (404, doubtful));
        assert_eq!(state.policies.contains_key(&TOP_FRAME), !doubtful);
    }
}

#[test]
fn a_document_with_no_request_does_not_inherit_a_status() {
    let other = json!({"url": "https://a.example/other"});
    let next = [("navigation.began", other.clone()), ("navigation.committed", other)];
    let state = after(&[arrival(DIRECTLY, 200), next.into()].concat());
    assert!(state.response.is_none() && state.is_response_doubtful);
}

#[test]
fn a_worker_s_requests_are_those_of_the_tabs_on_its_origin() {
    let fetch = |id: &str, origin: &str| {
        by_worker(json!({"requestId": id, "initiator": origin, "url": "https://api.example/"}))
    };
    let mut events = arrival(by_worker, 200);
    events.extend([
        ("request.began", fetch("2", "https://a.example")),
        ("request.began", fetch("3", "https://b.example")),
    ]);
    assert_eq!(after(&events).requests.keys().collect::<Vec<_>>(), ["worker 2"]);
    events.push(("request.ended", fetch("2", "https://a.example")));
    assert!(after(&events).requests.is_empty());
}

#[test]
fn a_lost_connection_breaks_the_document_and_a_replacement_does_not() {
    let cut = "net::ERR_CONTENT_LENGTH_MISMATCH";
    for (through, of_request, of_navigation, broken) in
        [(DIRECTLY, cut, cut, true), (by_worker, cut, ABORTED, true), (DIRECTLY, ABORTED, ABORTED, false)]
    {
        let end = [
            ("request.ended", through(json!({"error": of_request}))),
            ("navigation.failed", json!({"error": of_navigation})),
        ];
        let state = after(&[arrival(through, 200), end.into()].concat());
        assert_eq!((state.shows_error_page(), state.failure), (broken, None));
    }
}

#[test]
fn a_redirect_that_a_rule_stops_fails_under_its_target() {
    let state = after(&[
        ("navigation.began", json!({})),
        ("request.began", json!({})),
        ("request.answered", json!({"statusCode": 302, "headers": [["Location", "//bank.example/"]]})),
        ("navigation.failed", json!({"error": "net::ERR_BLOCKED_BY_CLIENT"})),
    ]);
    assert_eq!(state.failure.unwrap().0, "https://bank.example/");
    assert_eq!(state.hops[&TOP_FRAME].last().unwrap().as_str(), "https://bank.example/");
}

#[test]
fn an_aborted_navigation_may_be_a_download_unless_it_had_no_content() {
    for (status, expected) in [(200, 1), (204, 0)] {
        let mut events = arrival(DIRECTLY, status);
        events[3] = ("navigation.failed", json!({"error": ABORTED}));
        assert_eq!(after(&events).downloads.expected.len(), expected);
    }
}

#[test]
fn the_debugger_s_request_is_open_until_its_headers_come() {
    let mut state = TabState::default();
    let sent = json!({"requestId": "7", "type": "Fetch", "request": {"url": PAGE, "method": "GET"}});
    state.on_network("requestWillBeSent", &sent, 1.0);
    assert_eq!(state.requests.len(), 1);
    state.on_network("responseReceived", &json!({"requestId": "7", "response": {"status": 200}}), 2.0);
    assert_eq!((state.requests.len(), state.last_request_at), (0, 2.0));
}

#[test]
fn a_frames_session_ends_with_that_of_any_frame_around_it() {
    let (mut state, session) = (TabState::default(), |name: &str| Some(name.to_owned()));
    let nested = [("a", None), ("b", session("a")), ("c", session("b")), ("d", None)];
    state.nodes.children = nested.map(|(own, parent)| (session(own), parent)).into();
    state.nodes.end_session(session("a"));
    assert_eq!(state.nodes.children, [(session("d"), None)]);
}
