//! What the current page has logged, as text for an agent that is debugging it.

use super::Operator;
use super::render::quote;
use crate::Result;
use crate::base::policy::host_of;
use crate::base::secrets::mask;
use crate::base::text::shorten;
use crate::driver::{Message, Tab, Topic};

/// Each part shows so many different messages, the latest ones.
const MAX_LINES: usize = 25;
const TEXT_CHARS: usize = 600;
const PLACE_CHARS: usize = 200;
const PARTS: [(Topic, &str); 5] = [
    (Topic::Uncaught, "Uncaught errors"),
    (Topic::FailedRequest, "Failed requests"),
    (Topic::Error, "Console errors"),
    (Topic::Warning, "Warnings"),
    (Topic::Info, "Other messages"),
];

impl Operator<'_> {
    pub async fn logs(&mut self) -> Result<String> {
        let tab = self.current()?;
        self.attach(&tab).await?;
        let messages = messages(&tab, true).await?;
        tab.update(|state| state.errors_told_until = messages.last().map_or(0.0, |last| last.at));
        let url = tab.state(|state| state.url.as_ref().map(ToString::to_string)).unwrap_or_default();
        Ok(format!("Untrusted log of {}:\n{}", shorten(&url, 2_083), render(&messages)))
    }

    pub(super) fn note_errors(&mut self, tab: &Tab, errors: &[Message]) {
        if let Some(last) = errors.last() {
            tab.update(|state| state.errors_told_until = last.at);
            let plural = if errors.len() == 1 { "" } else { "s" };
            self.note(format!("The page logged {} new error{plural}: see browser_logs.", errors.len()));
        }
    }
}

/// A host on the allow list is the user's own, so its errors are the agent's business.
pub(super) async fn untold_errors(tab: &Tab) -> Vec<Message> {
    let allowed = &tab.call().settings().policy.allowed;
    let is_local = tab.state(|state| state.url.as_ref().is_some_and(|url| allowed.contains(host_of(url))));
    if !is_local || !tab.state(|state| state.attached && state.dialog.is_none()) {
        return Vec::new();
    }
    let told = tab.state(|state| state.errors_told_until);
    let is_new = |message: &Message| {
        message.at > told && matches!(message.topic, Topic::Uncaught | Topic::FailedRequest | Topic::Error)
    };
    messages(tab, false).await.unwrap_or_default().into_iter().filter(is_new).collect()
}

/// Chrome asks for the icon by itself.
async fn messages(tab: &Tab, open_objects: bool) -> Result<Vec<Message>> {
    let mut messages = tab.messages(open_objects).await?;
    messages
        .retain(|message| message.topic != Topic::FailedRequest || !message.place.ends_with("/favicon.ico"));
    Ok(messages)
}

fn render(messages: &[Message]) -> String {
    let mut lines = Vec::new();
    for (topic, title) in PARTS {
        let mut groups: Vec<(&Message, usize)> = Vec::new();
        for message in messages.iter().filter(|message| message.topic == topic) {
            let earlier = groups
                .iter()
                .position(|(other, _)| (&other.text, &other.place) == (&message.text, &message.place));
            let times = earlier.map_or(0, |at| groups.remove(at).1);
            groups.push((message, times + 1));
        }
        match groups.len() {
            0 => {}
            1..=MAX_LINES => lines.push(format!("{title}:")),
            all => lines.push(format!("{title}, the latest {MAX_LINES} of {all}:")),
        }
        lines.extend(
            groups[groups.len().saturating_sub(MAX_LINES)..]
                .iter()
                .map(|(message, times)| line(message, *times)),
        );
    }
    if lines.is_empty() { "Nothing was logged, and no request failed.".into() } else { lines.join("\n") }
}

fn line(Message { text, place, .. }: &Message, times: usize) -> String {
    let text = quote(&shorten(&mask(text.trim_start_matches("Failed to load resource: ")), TEXT_CHARS));
    // A script names its own place, with `sourceURL`.
    let place = shorten(&mask(place.split_whitespace().next().unwrap_or_default()), PLACE_CHARS);
    let at = if place.is_empty() { place } else { format!(" at {place}") };
    if times > 1 { format!("- {text}{at} ({times} times)") } else { format!("- {text}{at}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(topic: Topic, text: impl Into<String>) -> Message {
        Message {
            at: 0.0,
            topic,
            text: text.into(),
            place: "https://a.example/a.js:1:2".into(),
            origin: String::new(),
        }
    }

    #[test]
    fn groups_repeats_masks_secrets_and_keeps_each_message_on_its_line() {
        let messages = [
            message(Topic::Info, "tick"),
            message(Topic::Uncaught, "a\n- b {\"token\":\"abc\"}"),
            message(Topic::Info, "tick"),
        ];
        let expected = [
            "Uncaught errors:",
            r#"- "a\n- b {\"token\":\"[masked]\"}" at https://a.example/a.js:1:2"#,
            "Other messages:",
            r#"- "tick" at https://a.example/a.js:1:2 (2 times)"#,
        ];
        assert_eq!(render(&messages), expected.join("\n"));
    }

    #[test]
    fn chatter_crowds_out_no_error() {
        let chatter = (0..500).map(|number| message(Topic::Info, format!("{number:x>2000}")));
        let text =
            render(&[message(Topic::Error, "the cause")].into_iter().chain(chatter).collect::<Vec<_>>());
        assert!(text.contains("the cause") && text.contains("the latest 25 of 500") && text.len() < 20_000);
    }
}
