//! `--launch`: one Chrome of our own, shared by all relays that use the same data folder.
//!
//! Each relay holds a shared lock on `users.lock`. A separate process, the keeper, runs Chrome and
//! waits for that lock to be free. So Chrome outlives any one relay, but never the last, however
//! that one ends.

mod chrome;
mod program;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use ext_core::{Error, Kind, Result};
use relay::Relay;
use relay::bridge::folder::{Folder, create_private_dir};
use relay::config::Config;
use tokio::process::Command;

use crate::BUILD;

const STANDBY_TIME: Duration = Duration::from_secs(3);

fn home(config: &Config) -> PathBuf {
    config.data_dir.join("chrome")
}

fn lock_file(dir: &Path, name: &str) -> Result<File> {
    create_private_dir(dir).and_then(|()| File::create(dir.join(name))).map_err(|cause| {
        let message = format!("cannot write to {}: {cause}", dir.display());
        Error::new(
            Kind::Configuration,
            message,
            "Set BROWSER_MCP_DATA_DIR to a folder that you can write to.",
        )
    })
}

pub fn relay(config: Config) -> Result<Relay> {
    let home = home(&config);
    let in_use = lock_file(&home, "users.lock")?;
    // This waits only while a keeper is closing Chrome.
    in_use.lock_shared().map_err(Error::internal)?;
    let launcher: relay::Launcher = Box::new(move || {
        let _held_as_long_as_the_relay = &in_use;
        Box::pin(start_keeper())
    });
    let extension = program::folder(&config).join("extension");
    let config = Config { profile: None, ..config };
    let relay = Relay::start(config, &BUILD, vec![Folder(extension)], Some(launcher));
    // The first call starts another keeper if this one fails, and then reports why.
    tokio::spawn(start_keeper());
    Ok(relay)
}

/// Resolves only if Chrome cannot be started.
async fn start_keeper() -> Error {
    let run = async {
        let mut keeper = Command::new(std::env::current_exe()?);
        keeper.arg("keep-chrome").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Clients signal the relay's whole process group, and other relays may still need Chrome.
        #[cfg(unix)]
        keeper.process_group(0);
        keeper.spawn()?.wait_with_output().await
    };
    match run.await.map(|output| serde_json::from_slice(&output.stdout)) {
        Ok(Ok(failure)) => failure,
        Ok(Err(_)) => std::future::pending().await,
        Err(cause) => Error::internal(cause),
    }
}

/// The keeper's whole life. It reports a failure to its relay as JSON on stdout.
pub async fn keep(config: &Config) -> Result<()> {
    keep_chrome(config).await.inspect_err(|failure| drop(serde_json::to_writer(std::io::stdout(), failure)))
}

async fn keep_chrome(config: &Config) -> Result<()> {
    let home = &home(config);
    let (keeper, users) = (lock_file(home, "keeper.lock")?, lock_file(home, "users.lock")?);
    // A second keeper stands by while a call waits for the first one's Chrome. If that Chrome fails,
    // it tries again, so that the call learns why.
    let standby = Instant::now();
    while keeper.try_lock().is_err() {
        if standby.elapsed() > STANDBY_TIME {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    if users.try_lock().is_ok() {
        return Ok(());
    }
    let mut chrome = chrome::start(&program::find(config)?, &program::folder(config)).await?;
    let unused = tokio::task::spawn_blocking(move || users.lock().map(|()| users));
    tokio::select! {
        failure = chrome.failure() => failure.map_or(Ok(()), Err),
        users = unused => {
            chrome.close().await;
            // New relays wait for `users`, and must then find no keeper.
            drop((keeper, users));
            Ok(())
        }
    }
}
