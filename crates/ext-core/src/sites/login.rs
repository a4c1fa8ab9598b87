//! `site_login_status`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::convert::url;
use super::{Login, Parsed, Seen, Site, SiteTool, Visit};
use crate::driver::Browser;

use crate::wire::tool::{Effect, Record, Tool};
use crate::{Error, Kind, Result};

/// Checks whether Chrome is logged in to a site. The site's other tools check this by themselves.
#[derive(Deserialize, JsonSchema)]
pub struct LoginStatus {
    #[schemars(extend("enum" = platforms()))]
    platform: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    #[schemars(extend("enum" = platforms()))]
    platform: String,
    state: State,
    logged_in: bool,
    login_url: &'static str,
    account_label: String,
    detail: String,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    LoggedIn,
    LoggedOut,
    Unknown,
}

fn platforms() -> Vec<&'static str> {
    super::ids(|site| site.needs_login)
}

impl Tool for LoginStatus {
    const NAME: &'static str = "site_login_status";
    const EFFECT: Effect = Effect::READS;
    type Output = Record<Status>;
}

impl SiteTool for LoginStatus {
    async fn read(self, browser: &impl Browser) -> Result<Self::Output> {
        let site = super::named(&self.platform)?;
        let (state, account_label, detail) = match account(browser, site).await {
            Ok(label) => (State::LoggedIn, label, format!("Chrome is logged in to {}.", site.name)),
            Err(Error { kind, message, hint }) => {
                let state = match kind {
                    Kind::LoginRequired => State::LoggedOut,
                    Kind::LoginUnknown | Kind::SiteChanged | Kind::Challenge | Kind::RateLimited => {
                        State::Unknown
                    }
                    _ => return Err(Error { kind, message, hint }),
                };
                (state, None, format!("{}. {hint}", message.lines().next().unwrap_or_default()))
            }
        };
        Ok(Record(Status {
            platform: self.platform,
            logged_in: state == State::LoggedIn,
            state,
            login_url: site.login_url(),
            account_label: account_label.unwrap_or_default(),
            detail,
        }))
    }
}

/// The account's name, if the home page passes the gate and shows one.
async fn account(browser: &impl Browser, site: &'static Site) -> Result<Option<String>> {
    let mut visit = Visit::begin(browser, site).await?;
    visit.open(&url(site.home)).await?;
    let label = |seen: &Seen| match site.login(seen) {
        Login::In(label) => Ok(Parsed::Done(label)),
        Login::Out | Login::Unknown => Ok(Parsed::Pending),
    };
    visit.until("sign of the login", label).await
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::sites::testing::{Mock, Screen, assert_has};

    #[test]
    fn each_call_looks_afresh() {
        let page = Mock::showing(Screen::html("<a data-testid=AppTabBar_Profile_Link href=/lin></a>"))
            .then_load(Screen::html("<a data-testid=loginButton></a>"))
            .then_load(Screen::html("<p>Something new</p>"));
        for (state, label) in [("logged_in", "@lin"), ("logged_out", ""), ("unknown", "")] {
            assert_has(
                &page.call::<LoginStatus>(json!({"platform": "X"})).unwrap(),
                json!({"state": state, "account_label": label, "login_url": "https://x.com/i/flow/login"}),
            );
        }
    }
}
