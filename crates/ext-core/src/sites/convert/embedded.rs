//! Reads the state that a served page carries in its scripts.

use dom_query::Document;
use serde_json::Value;

/// The value that a script assigns to `window.<name>` or `var <name>`, or null.
pub fn global(html: &Document, name: &str) -> Value {
    let targets = [format!("window.{name}"), format!("var {name}")];
    let assigned = |script: &str| {
        let mut uses = targets.iter().flat_map(|target| script.split(target).skip(1));
        uses.find_map(|rest| literal(rest.trim_start().strip_prefix('=')?))
    };
    html.select("script").iter().find_map(|script| assigned(&script.text())).unwrap_or_default()
}

/// The JavaScript literal that starts `source`: JSON, but for `undefined` and `new Map(…)`.
pub fn literal(source: &str) -> Option<Value> {
    let mut json = String::with_capacity(source.len());
    let mut rest = source;
    // What stands in the parentheses of a constructor is left out.
    let mut depth = 0_usize;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            'a'..='z' | 'A'..='Z' => rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        match token {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            "undefined" | "NaN" | "new" => json.push_str("null"),
            "Map" | "Set" | "Date" => {}
            _ => json.push_str(token),
        }
    }
    serde_json::Deserializer::from_str(&json).into_iter().next()?.ok()
}

/// The text of the quoted string that starts `source`. It has JSON's escapes, and `\x3C`.
pub fn string(source: &str) -> Option<String> {
    let quoted = source.get(..string_length(source))?;
    let parts: Vec<_> = quoted.split(r"\\").map(|part| part.replace(r"\x", r"\u00")).collect();
    serde_json::from_str(&parts.join(r"\\")).ok()
}

/// The length of the quoted string that starts `source`.
fn string_length(source: &str) -> usize {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    source.bytes().skip(1).position(closes).map_or(source.len(), |at| at + 2)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_escaped_backslash_starts_no_escape() {
        assert_eq!(string(r#""\x3Ca \\x3C \"b\"", next"#).unwrap(), r#"<a \x3C "b""#);
    }

    #[test]
    fn changes_tokens_only_outside_strings() {
        let html = r#"<script>if (window.S) {} window.S = {"a":undefined,"b":new Map([["k",")"]]),
            "c":"undefined \" new Map(\\","d":1e3};(function(){})()</script>"#;
        let expected = json!({"a": null, "b": null, "c": "undefined \" new Map(\\", "d": 1000.0});
        assert_eq!(global(&Document::from(html), "S"), expected);
    }
}
