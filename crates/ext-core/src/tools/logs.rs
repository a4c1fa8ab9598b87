//! `browser_logs`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::driver::{Call, Run};
use crate::operate::Operator;
use crate::wire::tool::{Effect, Tool, View};

/// The current page's console messages, uncaught errors and failed requests.
#[derive(Deserialize, JsonSchema)]
pub struct Logs {}

impl Tool for Logs {
    const NAME: &str = "browser_logs";
    const EFFECT: Effect = Effect::READS;
    type Output = View;
}

impl Run for Logs {
    async fn run(self, call: &Call) -> Result<View> {
        Ok(View { text: Operator::new(call).await?.logs().await?, ..View::default() })
    }
}
