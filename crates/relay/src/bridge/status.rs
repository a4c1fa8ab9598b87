//! The reasons why no extension is connected.

use ext_core::{Error, Kind};

use super::Bridge;
use super::folder::as_chrome_sees;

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
                 from {folder} are on: an update disables it when Developer mode is off. If both are on, reload it there."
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
