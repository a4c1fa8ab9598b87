//! The `xhr` mode: the replies to the page's own requests, with credentials masked.

use crate::Result;
use crate::base::secrets::mask;
use crate::base::text::cut;
use crate::driver::{Exchange, Initiator, Page, Tab};

const MAX_BODY_CHARS: usize = 1_000_000;
const MAX_TOTAL_CHARS: usize = 2_500_000;

pub async fn report(tab: &Tab, warnings: &mut Vec<String>) -> Result<String> {
    let (mut entries, mut room) = (Vec::new(), MAX_TOTAL_CHARS);
    tab.end_answered();
    for exchange in tab.log().await? {
        let initiator = match exchange.initiator {
            Initiator::Document => continue,
            Initiator::Xhr => "XHR",
            Initiator::Fetch => "Fetch",
        };
        let text = match tab.body_or_refusal(&exchange).await {
            Ok(bytes) => bytes.and_then(|bytes| String::from_utf8(bytes).ok()),
            Err(refusal) => {
                warnings.push(format!("A response was left out: {refusal}."));
                continue;
            }
        };
        let whole = text.map_or_else(|| "(body unavailable)".into(), |text| mask(&text));
        let body = cut(&whole, room.min(MAX_BODY_CHARS));
        if body.len() < whole.len() {
            warnings.push(format!(
                "Bodies were cut at {MAX_BODY_CHARS} characters each or {MAX_TOTAL_CHARS} in all."
            ));
        }
        room -= body.chars().count();
        let (number, Exchange { method, url, status, media_type, .. }) = (entries.len() + 1, exchange);
        entries.push(format!(
            "\n\n[{number}] {initiator} {method} {} ({status}, {media_type})\n{body}",
            mask(url.as_str())
        ));
    }
    warnings.dedup();
    Ok(format!("Captured {} fetch/XHR responses:{}", entries.len(), entries.concat()))
}
