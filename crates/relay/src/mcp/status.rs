//! `browser_status`.

use std::time::Duration;

use ext_core::tools::status::{InstallMode, Report, State};
use ext_core::wire::protocol::Identity;
use ext_core::{Error, Kind};
use jiff::Timestamp;

use super::relay::Relay;
use crate::config::PORT_COUNT;
use crate::config::build_info::time_of;
use crate::shell_word;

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
        let last_seen = identity.map(|_| Timestamp::now()).or(state.and_then(|state| state.last_seen));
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
            bridge_port: bridge.map(|bridge| bridge.address.port),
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
            last_seen_at: last_seen.map(|time| format!("{time:.0}")),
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
        if let Err(error) = self.config.current_policy() {
            detail += &format!(" No page is opened until the settings are mended: {error}.");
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
