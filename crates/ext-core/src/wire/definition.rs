//! A tool as the relay sees it, and what the user lets tools do.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::schema;
use super::tool::{Effect, Output, Tool};
use crate::{Error, Kind, Result};

/// All of a tool but its code. Schemas are made on demand, to keep start-up short.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    /// The name that `--tools` chooses it by. The catalog fills it in.
    pub toolset: &'static str,
    pub effect: Effect,
    pub runs_scripts: bool,
    /// The full schema of the arguments. Its description is the tool's.
    pub arguments: fn() -> Value,
    pub result: fn() -> Option<Value>,
}

impl Definition {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            toolset: "",
            effect: T::EFFECT,
            runs_scripts: T::RUNS_SCRIPTS,
            arguments: schema::of_arguments::<T>,
            result: T::Output::schema,
        }
    }

    /// The description and the input schema that clients get.
    pub fn published(&self) -> (String, Value) {
        let mut schema = schema::plain(&(self.arguments)());
        let description = schema.as_object_mut().and_then(|fields| fields.shift_remove("description"));
        (description.as_ref().and_then(Value::as_str).unwrap_or_default().into(), schema)
    }
}

/// What the user lets tools do. The worker enforces it, whatever the relay lists.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Permissions {
    pub read_only: bool,
    pub allow_eval: bool,
}

impl Permissions {
    pub fn check(self, tool: &Definition) -> Result<()> {
        let (cause, flag) = if self.read_only && !tool.effect.read_only {
            ("acts or writes, and this server is read-only", "without --read-only")
        } else if tool.runs_scripts && !self.allow_eval {
            ("can read all that the page can, so it is off", "with --allow-eval")
        } else {
            return Ok(());
        };
        let hint = format!(
            "Only the user can change that, by starting the server {flag}, or with `browser-mcp settings`."
        );
        Err(Error::new(Kind::Configuration, format!("{} {cause}", tool.name), hint))
    }
}
