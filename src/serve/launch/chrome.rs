//! Starts a Chrome with the extension loaded.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use ext_core::{Error, Kind, Result};
use relay::bridge::folder::write_private;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};

const CLOSE_TIME: Duration = Duration::from_secs(5);

pub struct Chrome {
    process: Child,
    log: PathBuf,
    /// Chrome quits when its debugging pipe closes.
    _pipe: Option<ChildStdin>,
}

pub async fn start(program: &Path, home: &Path) -> Result<Chrome> {
    spawn(program, home).await.map_err(|cause| failed(format!("cannot start {}: {cause}", program.display())))
}

pub fn failed(cause: String) -> Error {
    Error::new(
        Kind::Browser,
        cause,
        "Install Chromium or Chrome, or name a working one in BROWSER_MCP_CHROME.",
    )
}

async fn spawn(program: &Path, home: &Path) -> io::Result<Chrome> {
    let (extension, profile, log) = (home.join("extension"), home.join("profile"), home.join("chrome.log"));
    let preferences = profile.join("Default/Preferences");
    if !preferences.exists() {
        // Without Developer mode, the reload for a new build would leave the extension disabled.
        write_private(&preferences, br#"{"extensions":{"ui":{"developer_mode":true}}}"#)?;
    }
    let by_pipe = ignores_load_flag(program).await;
    let mut command = Command::new(if by_pipe { Path::new("sh") } else { program });
    if by_pipe {
        // Chrome reads commands from descriptor 3 and answers on 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&2 </dev/null"#]).arg(program);
        command.args(["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"]);
    } else {
        command.arg(format!("--load-extension={}", extension.display()));
    }
    command.arg(format!("--user-data-dir={}", profile.display())).args(flags());
    let mut process =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?;
    let mut pipe = process.stdin.take().filter(|_| by_pipe);
    if let Some(pipe) = &mut pipe {
        let load = json!({"id": 1, "method": "Extensions.loadUnpacked", "params": {"path": extension}});
        pipe.write_all(format!("{load}\0").as_bytes()).await?;
    }
    Ok(Chrome { process, log, _pipe: pipe })
}

/// Branded Chrome ignores `--load-extension`. Chromium and Chrome for Testing obey it.
async fn ignores_load_flag(program: &Path) -> bool {
    // On Windows `--version` would open a window.
    if cfg!(windows) {
        return false;
    }
    let version =
        Command::new(program).arg("--version").output().await.map(|output| output.stdout).unwrap_or_default();
    let version = String::from_utf8_lossy(&version);
    version.starts_with("Google Chrome") && !version.contains("for Testing")
}

fn flags() -> Vec<&'static str> {
    let mut flags = vec![
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1280,860",
    ];
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if cfg!(target_os = "linux") && !has_display {
        flags.push("--headless");
    }
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        // Chrome refuses to run its sandbox as root.
        flags.push("--no-sandbox");
    }
    flags.push("about:blank");
    flags
}

impl Chrome {
    /// Waits for Chrome to quit, and returns the cause unless the user closed it.
    pub async fn failure(&mut self) -> Option<Error> {
        let status = self.process.wait().await.ok().filter(|status| !status.success())?;
        Some(failed(format!("Chrome quit with {status}; its messages are in {}", self.log.display())))
    }

    /// Asks first, so that Chrome saves the profile's logins. After SIGTERM it would not.
    pub async fn close(mut self) {
        #[cfg(unix)]
        if let Some(pid) = self.process.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            let _ = rustix::process::kill_process(pid, rustix::process::Signal::INT);
        }
        if tokio::time::timeout(CLOSE_TIME, self.process.wait()).await.is_err() {
            drop(self.process.kill().await);
        }
    }
}
