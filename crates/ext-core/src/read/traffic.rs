//! The `xhr` mode: the replies to the page's own requests, with credentials masked.

use url::Url;

use crate::base::secrets::mask;
use crate::driver::{Call, Tab};

const MAX_BODY_CHARS: usize = 1_000_000;
const MAX_TOTAL_CHARS: usize = 2_500_000;

pub async fn report(call: &Call, tab: &Tab, warnings: &mut Vec<String>) -> String {
    let (mut entries, mut room) = (Vec::new(), MAX_TOTAL_CHARS);
    for reply in tab.take_replies().into_iter().filter(|reply| reply.status != 0) {
        let Ok(url) = Url::parse(&reply.url) else { continue };
        if let Err(refusal) = tab.admit(call, &url).await {
            warnings.push(format!("A response was left out: {refusal}."));
            continue;
        }
        let number = entries.len() + 1;
        let text = tab.body_of(&reply).await.and_then(|bytes| String::from_utf8(bytes).ok());
        let mut body = text.map_or_else(|| "(body unavailable)".into(), |text| mask(&text));
        let limit = room.min(MAX_BODY_CHARS);
        if let Some((cut, _)) = body.char_indices().nth(limit) {
            body.truncate(cut);
            warnings.push(format!(
                "Bodies were cut at {MAX_BODY_CHARS} characters each or {MAX_TOTAL_CHARS} in all."
            ));
        }
        room -= body.chars().count();
        let (initiator, method, url) = (&reply.initiator, &reply.method, mask(&reply.url));
        entries.push(format!(
            "\n\n[{number}] {initiator} {method} {url} ({}, {})\n{body}",
            reply.status, reply.media_type
        ));
    }
    warnings.dedup();
    format!("Captured {} fetch/XHR responses:{}", entries.len(), entries.concat())
}
