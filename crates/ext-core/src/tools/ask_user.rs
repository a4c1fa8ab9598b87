//! `browser_ask_user`: what only a person can or should do.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::text::{one_line, visible};
use crate::driver::clock::Deadline;
use crate::driver::{Call, Run, TabId};
use crate::operate::{Operator, Plan};
use crate::wire::tool::{Effect, Tool, View};
use crate::{Error, Result};

/// It leaves time to show the page before a client gives up.
const WAIT_MS: u32 = 45_000;

/// Hands the tab to the user for a login, CAPTCHA, code or payment. Repeat while still waiting.
#[derive(Deserialize, JsonSchema)]
pub struct AskUser {
    #[schemars(length(min = 1, max = 500))]
    message: String,
    #[schemars(length(max = 2083))]
    url: Option<String>,
    tab_id: Option<TabId>,
    #[schemars(length(max = 200))]
    until_text: Option<String>,
}

impl Tool for AskUser {
    const NAME: &str = "browser_ask_user";
    const EFFECT: Effect = Effect::WRITES;
    type Output = View;
}

impl Run for AskUser {
    async fn run(self, call: &Call) -> Result<View> {
        let (deadline, message) = (Deadline::after(WAIT_MS), one_line(&visible(&self.message)));
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let plan = match (given(self.url), self.tab_id) {
            _ if message.is_empty() => {
                return Err(Error::invalid("`message` is blank", "Say what the user should do."));
            }
            (Some(_), Some(_)) => {
                return Err(Error::invalid("both `url` and `tab_id` are given", "Give one of them."));
            }
            (url, id) => url.map(Plan::Open).or(id.map(Plan::SwitchTab)),
        };
        Operator::new(call).await?.ask_user(plan, &message, given(self.until_text).as_deref(), deadline).await
    }
}
