//! Starts a relay for the user's Chrome or for one of our own.

use std::time::Duration;

use ext_core::Result;
use relay::Relay;
use relay::bridge::folder;
use relay::config::Config;

use super::launch;
use crate::BUILD;

/// A running extension finds a new relay well within this time.
const CONNECT_TIME: Duration = Duration::from_millis(1500);

pub fn start(config: Config, launch: bool) -> Result<Relay> {
    if launch {
        return launch::relay(config);
    }
    let folders = folder::choose(&config, &BUILD);
    Ok(Relay::start(config, &BUILD, folders, None))
}

/// For commands: the user's Chrome if its extension is connected, and else one of our own.
pub async fn any_chrome(config: Config, launch: bool) -> Result<Relay> {
    let relay = start(config.clone(), launch)?;
    if launch || relay.is_connected(CONNECT_TIME).await {
        return Ok(relay);
    }
    eprintln!(
        "No extension is connected, so this falls back to --launch: a separate Chrome, without your logins."
    );
    if let Some(folder) = folder::choose(&config, &BUILD).first() {
        eprintln!(
            "To use your own, choose Load unpacked at chrome://extensions and pick {}.",
            folder.0.display()
        );
    }
    drop(relay);
    start(config, true)
}
