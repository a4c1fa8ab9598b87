//! `browser_status`, and the reasons why no extension is connected.

use std::time::{Duration, SystemTime};

use ext_core::tools::status::{InstallMode, Report, State};
use ext_core::wire::protocol::Identity;
use ext_core::{Error, Kind};

use super::folder::as_chrome_sees;
use crate::bridge::Bridge;
use crate::config::PORT_COUNT;
use crate::config::build_info::time_of;
use crate::{Relay, shell_word};

const CONNECT_TIME: Duration = Duration::from_millis(1500);
const PING_TIME: Duration = Duration::from_secs(3);

impl Relay {
    pub async fn status(&self) -> Report {
        let bridge = self.bridge.as_ref().ok();
        let contact = self.round_trip().await;
        let (identity, paused) =
            contact.as_ref().map_or((None, false), |(identity, paused)| (Some(identity), *paused));
        let state = bridge.map(|bridge| bridge.state.borrow());
        let profiles: Vec<String> =
            state.iter().flat_map(|state| &state.links).map(|link| link.identity.profile.clone()).collect();
        let last_seen = identity.map(|_| SystemTime::now()).or(state.and_then(|state| state.last_seen));
        let checkout = self.build.checkout();
        let upgrade_command = |action| {
            let program = checkout.and(std::env::current_exe().ok())?;
            Some(format!("{} upgrade {action} --json", shell_word(&program.to_string_lossy())))
        };
        Report {
            state: match (bridge, identity) {
                (None, _) => State::NotStarted,
                (_, None) => State::Disconnected,
                _ => State::Connected,
            },
            connected: identity.is_some(),
            paused,
            bridge_port: bridge.map(|bridge| bridge.listing.port),
            bridge_port_pool: [self.config.first_port, self.config.first_port + (PORT_COUNT - 1)],
            extension_dir: bridge.map(|bridge| bridge.folders[0].0.display().to_string()),
            extension_version: identity.map(|identity| identity.version.clone()),
            extension_build_id: identity.map(|identity| identity.build_id.clone()),
            profile: identity.map(|identity| identity.profile.clone()),
            server_version: Some(self.build.version.into()),
            install_mode: Some(if checkout.is_some() { InstallMode::Source } else { InstallMode::Package }),
            project_root: checkout.map(|root| root.display().to_string()),
            source_commit: checkout.and(self.build.commit).map(String::from),
            upgrade_check_command: upgrade_command("--check"),
            upgrade_apply_command: upgrade_command("--apply"),
            restart_instruction: Some(
                "After an upgrade, restart the MCP client. The extension reloads by itself.".into(),
            ),
            last_seen_at: last_seen.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
            detail: match &contact {
                Ok((identity, paused)) => self.remarks(identity, *paused, profiles.len()),
                Err(error) => format!("Not connected: {error}. {}", error.hint),
            },
            profiles,
        }
    }

    async fn round_trip(&self) -> Result<(Identity, bool), Error> {
        let link = self.link(CONNECT_TIME).await?;
        let paused = tokio::time::timeout(PING_TIME, link.ping()).await.ok().flatten();
        let silent = || {
            Error::new(
                Kind::NotConnected,
                "the extension does not answer",
                "Chrome may be frozen. Restart it.",
            )
        };
        Ok((link.identity.clone(), paused.ok_or_else(silent)?))
    }

    fn remarks(&self, identity: &Identity, paused: bool, profiles: usize) -> String {
        let mut detail = String::from("The extension is connected.");
        if paused {
            detail += " The user has paused it in its toolbar popup.";
        }
        if profiles > 1 {
            detail += " Several Chrome profiles are connected; BROWSER_MCP_PROFILE chooses one, and each popup shows its id.";
        }
        if let Some((theirs, ours)) =
            time_of(&identity.build_id).zip(time_of(self.build.id)).filter(|(a, b)| a != b)
        {
            detail += match theirs < ours {
                true => " It is older than this server; reload it at chrome://extensions.",
                false => " It is newer than this server; restart the MCP client.",
            };
        }
        detail
    }
}

impl Bridge {
    /// Names the step that failed, as far as the relay can tell.
    pub(crate) fn diagnose(&self) -> Error {
        let state = self.state.borrow();
        let folder = as_chrome_sees(&self.folders[0].0, std::env::var("WSL_DISTRO_NAME").ok().as_deref());
        let others: Vec<&str> = state.links.iter().map(|link| link.identity.profile.as_str()).collect();
        let (cause, hint) = if let (Some(chosen), [_, ..]) = (&state.chosen, &others[..]) {
            let hint =
                format!("Open that profile, or set BROWSER_MCP_PROFILE to one of: {}.", others.join(", "));
            (format!("the Chrome profile {chosen} is not connected"), hint)
        } else if state.met_stranger {
            let hint = "Restart the MCP client, so that the server reads the pairing file again.";
            ("the extension's pairing secret differs from this server's".into(), hint.into())
        } else if state.last_seen.is_some() || self.has_served_before() {
            let hint = format!(
                "Start Chrome. If it runs, open chrome://extensions and check that Developer mode and the extension \
                 from {folder} are on: an update disables it when Developer mode is off."
            );
            ("Chrome is closed, or the extension is disabled".into(), hint)
        } else {
            let hint = format!(
                "Open chrome://extensions, turn on Developer mode, choose Load unpacked and pick {folder}. \
                 Or start the server with --launch."
            );
            ("the Chrome extension has never connected".into(), hint)
        };
        Error::new(Kind::NotConnected, cause, hint + " Then check with browser_status.")
    }
}
