//! Tool schemas: the plain subset that every client loads, and the checking of arguments.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// Keywords that all major clients accept. `type` and the nested schemas are handled apart.
const PLAIN: [&str; 6] = ["description", "enum", "minimum", "maximum", "default", "required"];

/// The full schema of a tool's arguments, with the limits that [`plain`] leaves out.
pub fn of_arguments<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::default())
}

/// The published schema of a result.
pub fn of_result<T: JsonSchema>() -> Value {
    reduce(&generate::<T>(SchemaSettings::default().for_serialize()), Side::Result)
}

/// The published form of a schema from [`of_arguments`].
pub fn plain(schema: &Value) -> Value {
    reduce(schema, Side::Arguments)
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.with(|s| s.inline_subschemas = true).into_generator().root_schema_for::<T>().to_value()
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Arguments,
    Result,
}

/// A schema has few keywords, so a scan is quicker than a hash, and the start waits for this.
fn keyword_of<'s>(schema: &'s Value, keyword: &str) -> &'s Value {
    let mut keywords = schema.as_object().into_iter().flatten();
    keywords.find(|(name, _)| *name == keyword).map_or(&Value::Null, |(_, value)| value)
}

fn reduce(schema: &Value, side: Side) -> Value {
    let mut out = Map::with_capacity(4);
    let nullable = keyword_of(schema, "type").as_array().is_some_and(|types| types.contains(&"null".into()));
    // Clients check results against the schema, so a field that may be null states no type.
    let open = nullable && side == Side::Result;
    if let Some(name) = type_of(schema).filter(|_| !open) {
        out.insert("type".into(), name.into());
    }
    for keyword in PLAIN {
        let value = match (keyword, keyword_of(schema, keyword)) {
            (_, Value::Null) => continue,
            ("description" | "default" | "minimum" | "maximum", _) if side == Side::Result => continue,
            ("enum", _) if open => continue,
            ("enum", Value::Array(names)) => names.iter().filter(|n| !n.is_null()).cloned().collect(),
            // Doc comments wrap at a column, which means nothing to a model.
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            (_, value) => value.clone(),
        };
        out.insert(keyword.into(), value);
    }
    if type_of(schema) == Some("object") {
        let properties = schema["properties"].as_object().into_iter().flatten();
        let reduced = properties.map(|(name, property)| (name.clone(), reduce(property, side)));
        out.insert("properties".into(), Value::Object(reduced.collect()));
    }
    if type_of(schema) == Some("array") {
        out.insert("items".into(), reduce(&schema["items"], side));
    }
    Value::Object(out)
}

fn type_of(schema: &Value) -> Option<&str> {
    match keyword_of(schema, "type") {
        Value::Array(types) => types.iter().filter_map(Value::as_str).find(|name| *name != "null"),
        single => single.as_str(),
    }
}

/// Brings loosely written arguments into the schema's form, or names the field that is wrong.
/// Unknown and null fields are dropped.
pub fn check(schema: &Value, arguments: Value) -> Result<Value> {
    conform(schema, arguments, "")
}

fn conform(schema: &Value, value: Value, path: &str) -> Result<Value> {
    let Some(wanted) = type_of(schema) else { return Ok(value) };
    let wrong = |need: String| {
        let field = if path.is_empty() { "arguments" } else { path };
        Error::invalid(format!("`{field}` must {need}"), format!("Correct `{field}` and call again."))
    };
    let bounded = |size: f64, low: &str, high: &str, verb: &str, unit: &str| match (
        schema[low].as_f64(),
        schema[high].as_f64(),
    ) {
        (Some(min), _) if size < min => Err(wrong(format!("{verb} at least {min}{unit}, not {size}"))),
        (_, Some(max)) if size > max => Err(wrong(format!("{verb} at most {max}{unit}, not {size}"))),
        _ => Ok(()),
    };
    match (wanted, unquote(wanted, value)) {
        ("object", Value::Object(fields)) => conform_fields(schema, fields, path),
        ("array", Value::Array(items)) => {
            bounded(items.len() as f64, "minItems", "maxItems", "hold", " items")?;
            let each = |(index, item)| conform(&schema["items"], item, &format!("{path}[{index}]"));
            items.into_iter().enumerate().map(each).collect()
        }
        ("string", Value::String(text)) => {
            bounded(text.chars().count() as f64, "minLength", "maxLength", "have", " characters")?;
            let Some(choices) = schema["enum"].as_array() else { return Ok(text.into()) };
            let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
            let chosen = choices.iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
            chosen
                .map(|name| (*name).into())
                .ok_or_else(|| wrong(format!("be one of {}", choices.join(", "))))
        }
        ("integer" | "number", Value::Number(number)) => {
            let size = number.as_f64().unwrap_or_default();
            bounded(size, "minimum", "maximum", "be", "")?;
            match wanted == "integer" && number.is_f64() {
                true if size.fract() == 0.0 => Ok((size as i64).into()),
                true => Err(wrong(format!("be a whole number, not {size}"))),
                false => Ok(number.into()),
            }
        }
        ("boolean", Value::Bool(flag)) => Ok(flag.into()),
        _ => Err(wrong(format!("be of type {wanted}"))),
    }
}

fn conform_fields(schema: &Value, mut given: Map<String, Value>, path: &str) -> Result<Value> {
    let mut fields = Map::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        match given.remove(name).filter(|value| !value.is_null()) {
            Some(value) => drop(fields.insert(name.clone(), conform(property, value, &path)?)),
            None if schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into())) => {
                return Err(Error::invalid(
                    format!("`{path}` is missing"),
                    format!("Call again with `{path}`."),
                ));
            }
            None => {}
        }
    }
    Ok(Value::Object(fields))
}

/// Models quote numbers, flags and lists, and leave the quotes off text that is a number.
fn unquote(wanted: &str, value: Value) -> Value {
    match (wanted, value) {
        ("string", Value::Number(number)) if !number.is_f64() => number.to_string().into(),
        ("string", value) => value,
        ("boolean", Value::String(text)) => {
            text.trim().to_lowercase().parse().map_or(text.into(), Value::Bool)
        }
        (_, Value::String(text)) => serde_json::from_str(&text).unwrap_or(text.into()),
        (_, value) => value,
    }
}

#[cfg(test)]
mod tests {
    use serde::Serialize;
    use serde_json::json;

    use super::*;

    #[derive(Serialize, JsonSchema)]
    struct Sample {
        #[schemars(length(min = 1, max = 3))]
        name: String,
        #[schemars(range(min = 1, max = 9))]
        count: Option<u32>,
        #[schemars(extend("enum" = ["up", "down"]))]
        way: Option<String>,
        on: Option<bool>,
        list: Option<Vec<u8>>,
    }

    fn checked(arguments: Value) -> Result<Value, String> {
        check(&of_arguments::<Sample>(), arguments).map_err(|error| error.message)
    }

    #[test]
    fn accepts_what_is_unambiguous() {
        let loose = json!({"name": 12, "count": "5", "way": " Up", "on": "True", "list": "[1]", "x": 1});
        assert_eq!(
            checked(loose),
            Ok(json!({"name": "12", "count": 5, "way": "up", "on": true, "list": [1]}))
        );
        assert_eq!(
            checked(json!({"name": "一二三", "count": 2.0, "on": null})),
            Ok(json!({"name": "一二三", "count": 2}))
        );
    }

    #[test]
    fn names_the_wrong_field() {
        for (arguments, message) in [
            (json!({}), "`name` is missing"),
            (json!({"name": "abcd"}), "`name` must have at most 3 characters, not 4"),
            (json!({"name": "a", "count": 0}), "`count` must be at least 1, not 0"),
            (json!({"name": "a", "count": 1.5}), "`count` must be a whole number, not 1.5"),
            (json!({"name": "a", "count": "many"}), "`count` must be of type integer"),
            (json!({"name": "a", "way": "left"}), "`way` must be one of up, down"),
            (json!({"name": "a", "list": [1, -1]}), "`list[1]` must be at least 0, not -1"),
        ] {
            assert_eq!(checked(arguments), Err(message.into()));
        }
    }

    #[test]
    fn an_optional_field_has_one_type_as_an_argument_and_none_in_a_result() {
        let published = plain(&of_arguments::<Sample>());
        assert_eq!(published["properties"]["count"], json!({"type": "integer", "minimum": 1, "maximum": 9}));
        assert_eq!(of_result::<Sample>()["properties"]["count"], json!({}));
    }
}
