//! Reads JSON whose shape may drift.

use serde_json::Value;

use super::parse_count;
use crate::driver::Millis;

/// Looks values up by path, such as `note_card.user.nickname` or `images.0.url`.
///
/// `|` separates alternatives. A name also matches its camelCase spelling, because sites use one
/// spelling in responses and the other in embedded state. Vue's refs are unwrapped on the way.
pub trait Json {
    /// The first alternative that has a value, or null.
    fn at(&self, path: &str) -> &Value;

    /// Text, or an integer's exact digits. A float is refused: it may be an id that was rounded.
    fn text(&self, path: &str) -> Option<String> {
        match self.at(path) {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) if !number.is_f64() => Some(number.to_string()),
            _ => None,
        }
    }

    /// A count given as a number or as text such as `1.2万`.
    fn count(&self, path: &str) -> Option<u64> {
        let value = self.at(path);
        value.as_u64().or_else(|| parse_count(value.as_str()?))
    }

    fn integer(&self, path: &str) -> Option<i64> {
        self.text(path)?.parse().ok()
    }

    /// A time given in Unix seconds.
    fn seconds(&self, path: &str) -> Option<Millis> {
        self.integer(path).filter(|seconds| *seconds > 0)?.checked_mul(1000)
    }

    /// A flag given as a Boolean or as 0 or 1.
    fn flag(&self, path: &str) -> Option<bool> {
        self.at(path).as_bool().or_else(|| Some(self.integer(path)? != 0))
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    /// Every value of this name, at any depth, in document order.
    fn all(&self, name: &str) -> Vec<&Value> {
        match self.at("") {
            Value::Array(entries) => entries.iter().flat_map(|entry| entry.all(name)).collect(),
            Value::Object(members) => members
                .iter()
                .flat_map(|(key, value)| if key == name { vec![value] } else { value.all(name) })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The text at `member` of each entry of a list.
    fn texts(&self, path: &str, member: &str) -> Vec<String> {
        self.list(path).iter().filter_map(|entry| entry.text(member)).collect()
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        let walk =
            |path: &str| path.split('.').filter(|name| !name.is_empty()).try_fold(unwrap_ref(self), member);
        path.split('|').filter_map(walk).find(|value| !is_missing(value)).unwrap_or(&Value::Null)
    }
}

fn member<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let found = match value {
        Value::Array(entries) => entries.get(name.parse::<usize>().ok()?),
        _ => value.get(name).or_else(|| value.get(camel_case(name))),
    };
    found.map(unwrap_ref)
}

fn unwrap_ref(value: &Value) -> &Value {
    if value["__v_isRef"] == true { &value["_value"] } else { value }
}

/// React's server rendering writes a missing value as `$undefined`.
fn is_missing(value: &Value) -> bool {
    value.is_null() || value == "" || value == "$undefined"
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        camel.extend(letters);
    }
    camel
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_values_in_every_spelling() {
        let value = json!({
            "noteCard": {"title": "", "displayTitle": "b", "list": [{"n": "1.2万"}]},
            "loggedIn": {"__v_isRef": true, "_value": false},
        });
        assert_eq!(value.text("note_card.title|note_card.display_title").unwrap(), "b");
        assert_eq!(value.count("note_card.list.0.n"), Some(12_000));
        assert_eq!(value.flag("logged_in"), Some(false));
        assert_eq!(value.count("note_card.likes"), None);
    }

    #[test]
    fn ids_are_exact_or_absent() {
        let value: Value = serde_json::from_str(r#"{"id": 1957384674738435667, "rounded": 1.9e18}"#).unwrap();
        assert_eq!(
            (value.text("id").unwrap().as_str(), value.text("rounded")),
            ("1957384674738435667", None)
        );
    }
}
