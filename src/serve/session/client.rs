//! What commands do with sessions: call, list and end.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::Ipv4Addr;
use std::process::{Command, Stdio};
use std::time::Duration;

use ext_core::wire::limits::MESSAGE_BYTES;
use ext_core::{Error, Kind, Result};
use relay::config::Config;
use relay::{Answer, Progress};
use serde_json::Value;
use tokio::net::TcpStream;

use super::{Choices, Door, FILE_PREFIX, Facts, Incoming, Name, Outgoing, Request, Said, folder, split};
use crate::cli::Options;

/// A session that is not stopped or frozen answers, and ends, well within this time.
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs a tool in the session, which is started if need be. The call is sent once.
pub async fn call(
    config: &Config,
    options: &Options,
    name: &Name,
    tool: &str,
    arguments: Value,
    progress: &Progress,
) -> Result<Answer> {
    let (mut incoming, mut outgoing) = match enter(config, name).await? {
        Some(connection) => connection,
        None => start(config, options, name).await?,
    };
    let choices = Choices::of(config, options.launch);
    outgoing.send(&Request::Call { tool: tool.into(), arguments, choices }).await;
    loop {
        match incoming.next(MESSAGE_BYTES).await {
            Some(Said::Done(outcome)) => return outcome,
            Some(Said::Progress(update)) => progress.set(update),
            _ => {
                let message =
                    format!("the session {} ended during the call, so its outcome is unknown", name.0);
                let hint = "Repeat a read; look at the page before you repeat an action.";
                return Err(Error::new(Kind::Disconnected, message, hint));
            }
        }
    }
}

/// The sessions that run, by name.
pub async fn list(config: &Config) -> Result<Vec<Facts>> {
    let files = fs::read_dir(folder(config)).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let name_of = |file: &str| file.strip_prefix(FILE_PREFIX)?.strip_suffix(".json")?.parse().ok();
    let mut names: Vec<Name> = files.filter_map(|file| name_of(file.to_str()?)).collect();
    names.sort();
    let mut all = Vec::new();
    for name in names {
        let Some((mut incoming, mut outgoing)) = enter(config, &name).await? else { continue };
        outgoing.send(&Request::Facts).await;
        if let Some(Said::Facts(facts)) = incoming.next(MESSAGE_BYTES).await {
            all.push(facts);
        }
    }
    Ok(all)
}

/// Returns once the session is gone, and says whether there was one.
pub async fn end(config: &Config, name: &Name) -> Result<bool> {
    let Some((_incoming, mut outgoing)) = enter(config, name).await? else { return Ok(false) };
    outgoing.send(&Request::End).await;
    until_gone(config, name).await.map(|()| true)
}

fn is_alive(config: &Config, name: &Name) -> bool {
    File::open(name.file(config, "lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

async fn until_gone(config: &Config, name: &Name) -> Result<()> {
    let gone = async {
        while is_alive(config, name) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, gone).await.map_err(|_| stuck(name))
}

fn stuck(name: &Name) -> Error {
    let hint = format!("Use another name, or end the process `browser-mcp keep-session {}`.", name.0);
    Error::new(Kind::Timeout, format!("the session {} does not answer", name.0), hint)
}

/// A connection on which the session has promised to take a request, or `None` if there is no session.
async fn enter(config: &Config, name: &Name) -> Result<Option<(Incoming, Outgoing)>> {
    let knock = async {
        is_alive(config, name).then_some(())?;
        let Door { port, token } = serde_json::from_slice(&fs::read(name.file(config, "json")).ok()?).ok()?;
        let (mut incoming, mut outgoing) = split(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()?);
        outgoing.send(&token).await?;
        matches!(incoming.next(MESSAGE_BYTES).await?, Said::Ready).then_some((incoming, outgoing))
    };
    tokio::time::timeout(PATIENCE, knock).await.map_err(|_| stuck(name))
}

async fn start(config: &Config, options: &Options, name: &Name) -> Result<(Incoming, Outgoing)> {
    // Of several first commands, one starts the session and the others join it.
    let starting = name.lock_file(config, "start")?;
    starting.lock().map_err(Error::internal)?;
    if let Some(connection) = enter(config, name).await? {
        return Ok(connection);
    }
    until_gone(config, name).await?;
    let mut keeper = Command::new(std::env::current_exe().map_err(Error::internal)?);
    keeper
        .args(["keep-session", &name.0])
        .args(options.launch.then_some("--launch"))
        .args(options.tool_flags());
    keeper.current_dir(folder(config)).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP: u32 = 0x200;
        const NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut keeper, NEW_PROCESS_GROUP | NO_WINDOW);
    }
    let said =
        keeper.spawn().map_err(Error::internal)?.stdout.and_then(|out| BufReader::new(out).lines().next());
    let quit = || Error::internal(format!("the session {} quit as it started", name.0));
    serde_json::from_str::<Result<()>>(&said.and_then(Result::ok).ok_or_else(quit)?)??;
    enter(config, name).await?.ok_or_else(quit)
}
