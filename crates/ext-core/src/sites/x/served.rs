//! The new client's first responses. They lie in scripts of the document, and are never requested.

use super::{BOOKMARKS, BY_AUTHOR, DETAIL, ONE_POST, SEARCH};
use crate::sites::Response;
use crate::sites::convert::{embedded, url_with};

/// The operation of each root under `data`. How a record names its operation differs between builds.
const ROOTS: [(&str, &str); 5] = [
    ("tweet_result_by_rest_id", ONE_POST),
    ("threaded_conversation", DETAIL),
    ("search_by_raw_query", SEARCH),
    ("user_result_by_screen_name", BY_AUTHOR[1]),
    ("bookmark", BOOKMARKS[0]),
];

/// Each record as the response that the old client would have had. A record is
/// `key:"<query id><variables>",result:…{kind:"Result.Ok",value:"<JSON>"}`.
pub fn responses(document: &Response) -> Vec<Response> {
    const START: &str = r#""Result.Ok",value:"#;
    let response = |(at, _): (usize, &str)| {
        let body = embedded::string(&document.body[at + START.len()..])?;
        let script = document.body[..at].rsplit("<script").next()?;
        let key = script.rsplit_once("key:").and_then(|(_, key)| embedded::string(key)).unwrap_or_default();
        let variables = key.find('{').map_or("{}", |start| &key[start..]);
        let mut response = Response::new(document.url.clone(), 200, body);
        let roots = response.json()["data"].as_object()?;
        let has = |part: &str| roots.keys().any(|root| root.contains(part));
        let is_bookmarks = matches!(document.url.path(), "/i/history" | "/i/bookmarks")
            && response.body.contains("tweet_results");
        let operation = ROOTS.iter().find(|(root, _)| has(root)).map(|(_, operation)| *operation);
        let operation = operation.or(is_bookmarks.then_some(BOOKMARKS[0]))?;
        response.url = url_with(&format!("https://x.com/served{operation}"), &[("variables", variables)]);
        Some(response)
    };
    document.body.match_indices(START).filter_map(response).collect()
}
