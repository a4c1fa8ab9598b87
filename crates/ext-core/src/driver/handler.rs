//! A tool with its code, in a form that lists can hold.

use futures_util::future::LocalBoxFuture;
use serde_json::Value;

use super::Call;
use crate::chrome::clock;
use crate::wire::definition::Definition;
use crate::wire::tool::{Output, Reply, Tool};
use crate::{Error, Kind, Result};

/// A tool that the extension's worker runs. The relay answers the others itself.
pub trait Run: Tool {
    async fn run(self, call: &Call) -> Result<Self::Output>;

    /// The backstop behind the deadlines of the tool's own waits.
    fn time_limit_ms(&self) -> u32 {
        100_000
    }
}

/// One line of the catalog, or of a site's list of tools.
#[derive(Clone, Copy)]
pub struct Handler {
    pub definition: Definition,
    start: Option<Start>,
}

type Start = for<'a> fn(Value, &'a Call) -> LocalBoxFuture<'a, Result<Reply>>;

impl Handler {
    pub const fn of<T: Run + 'static>() -> Self {
        Self { definition: Definition::of::<T>(), start: Some(|given, call| Box::pin(run::<T>(given, call))) }
    }

    /// A tool that the relay answers itself.
    pub const fn in_relay<T: Tool>() -> Self {
        Self { definition: Definition::of::<T>(), start: None }
    }

    /// Runs the tool of that name, with arguments that the relay has checked.
    pub async fn run(tools: &[Self], name: &str, arguments: Value, call: &Call) -> Result<Reply> {
        let Some(Self { definition, start: Some(start) }) =
            tools.iter().find(|tool| tool.definition.name == name)
        else {
            return Err(outdated(&format!("has no tool {name}")));
        };
        call.settings().permissions.check(definition)?;
        let mut call = call.clone();
        call.may_write = !definition.effect.read_only;
        start(arguments, &call).await
    }
}

async fn run<T: Run>(arguments: Value, call: &Call) -> Result<Reply> {
    let tool: T = serde_json::from_value(arguments)
        .map_err(|cause| outdated(&format!("cannot read the arguments: {cause}")))?;
    let limit = tool.time_limit_ms();
    let overdue = || {
        let message = format!("the call did not finish within {} s", limit / 1000);
        Error::new(Kind::Timeout, message, "Check the page's state before you repeat an action.")
    };
    clock::within(limit, tool.run(call)).await.ok_or_else(overdue)??.into_reply()
}

fn outdated(fault: &str) -> Error {
    Error::new(
        Kind::Configuration,
        format!("the loaded extension is of another build and {fault}"),
        "Rebuild the extension if it was built by hand, then reload it at chrome://extensions.",
    )
}
