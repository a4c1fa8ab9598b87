//! Reduces a page to its structure, so that it can be attached to a bug report.
//!
//! Nobody can list all that is personal on a page. So only what adapters select by is kept: the
//! names of elements, attributes and JSON members, and a few attributes' values.

use dom_query::{Document, Selection};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::convert::embedded;

const STRUCTURAL: [&str; 9] =
    ["class", "id", "role", "slot", "type", "itemprop", "data-testid", "data-e2e", "data-e2e-state"];
/// Members whose small numbers say what went wrong, and nothing about a person.
const CODES: [&str; 5] = ["code", "trueCode", "status", "status_code", "type"];
/// X ends this test id with an account's handle.
const AVATAR: &str = "UserAvatar-Container-";

pub fn html(html: &str) -> String {
    let document = Document::from(html);
    document.select("style, svg, template, noscript, iframe").remove();
    for node in document.root().descendants() {
        let is_in_script = node.parent().is_some_and(|parent| parent.has_name("script"));
        if node.is_comment() {
            node.remove_from_parent();
        } else if node.is_text() {
            node.set_text(if is_in_script { script(&node.text()) } else { masked(&node.text()) });
        } else if node.is_element() {
            attributes(&Selection::from(node));
        }
    }
    document.html().into()
}

/// The shapes of the JSON values among the lines of `text`.
pub fn json_lines(text: &str) -> String {
    let values = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    values.filter(Value::is_object).map(|value| format!("{}\n", shape(&value, ""))).collect()
}

fn attributes(element: &Selection) {
    for attribute in element.attrs() {
        let (name, value) = (&*attribute.name.local, &*attribute.value);
        let value = match value.split_once(AVATAR) {
            Some(_) => AVATAR.into(),
            None if STRUCTURAL.contains(&name) => {
                value.split(' ').map(without_ids).collect::<Vec<_>>().join(" ")
            }
            None => masked(value),
        };
        element.set_attr(name, &value);
    }
}

fn without_ids(name: &str) -> String {
    if name.matches(|c: char| c.is_ascii_digit()).count() > 3 { masked(name) } else { name.into() }
}

/// The shape of the state that a script holds. Code is dropped.
fn script(source: &str) -> String {
    let source = percent_decode_str(source.trim()).decode_utf8_lossy();
    let (target, literal) = match source.split_once('=') {
        Some((target, literal))
            if target.strip_prefix("window.").is_some_and(|name| is_name(name.trim())) =>
        {
            (format!("{target}="), literal)
        }
        _ => (String::new(), &*source),
    };
    embedded::literal(literal).map(|state| format!("{target}{}", shape(&state, ""))).unwrap_or_default()
}

fn shape(value: &Value, member: &str) -> Value {
    match value {
        Value::String(text) => masked(&text.chars().take(40).collect::<String>()).into(),
        Value::Number(number) if CODES.contains(&member) && number.to_string().len() <= 7 => value.clone(),
        Value::Number(_) => 0.into(),
        Value::Array(entries) => entries.iter().map(|entry| shape(entry, "")).collect(),
        Value::Object(members) => {
            // A map's keys can be ids or account names.
            let key =
                |name: &str| if is_name(name) && member != "users" { name.into() } else { masked(name) };
            members.iter().map(|(name, value)| (key(name), shape(value, name))).collect()
        }
        Value::Null | Value::Bool(_) => value.clone(),
    }
}

fn is_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && without_ids(text) == text
}

fn masked(text: &str) -> String {
    let mask = |c: char| match c {
        '0'..='9' => '0',
        _ if c.is_whitespace() || c.is_ascii_punctuation() => c,
        _ => 'x',
    };
    text.chars().map(mask).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::testing::capture;

    #[test]
    fn keeps_the_structure_and_nothing_personal() {
        let page = r#"<title>Lin</title><!-- Lin --><a class="name u-77001" href="/Lin?t=77" title=Lin>Lin 77</a>
            <p data-testid=UserAvatar-Container-Lin></p><template>Lin</template><script>greet("Lin")</script>
            <script>window.S={"users":{"Lin":{"nick":"Lin","uid":77}},"77001":undefined,"code":-100}</script>
            <script id=DATA>%7B%22mail%22%3A%22Lin%22%7D</script>"#;
        let scrubbed = html(page);
        assert!(!scrubbed.contains("Lin") && !scrubbed.contains("77"), "{scrubbed}");
        for kept in
            [r#"class="name x-00000""#, r#"{"nick":"xxx","uid":0}"#, r#""code":-100"#, r#"{"mail":"xxx"}"#]
        {
            assert!(scrubbed.contains(kept), "{kept} in {scrubbed}");
        }
        assert_eq!(json_lines("[1] GET /a?user=Lin\n{\"a\":[\"Lin\"]}"), "{\"a\":[\"xxx\"]}\n");
    }

    #[test]
    #[ignore = "reads real captures"]
    fn real_pages_lose_their_names() {
        for (page, name) in [
            (capture("zhihu", "answer-logged-in.html"), "用户"),
            (capture("xhs", "note-video-logged-in.html"), "用户"),
            (capture("reddit", "post-2025-11.html"), "user_0"),
            (capture("x", "quote-fragment.html"), "TestQuoter"),
        ] {
            assert!(page.contains(name) && !html(&page).contains(name), "{name}");
        }
    }
}
