//! `status`, `doctor` and `--selfcheck`: what works, and the fix for what does not.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::ExitCode;

use clap::ValueEnum;
use ext_core::base::policy::HostList;
use ext_core::tools::status::Report;
use ext_core::{Error, Kind, Result};
use relay::Relay;
use relay::bridge::folder::{self, create_private_dir};
use relay::config::Config;
use serde::Serialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::read;
use super::setup::clients::{Client, Places};
use crate::serve::connect;
use crate::{BUILD, print};

/// How far the checks go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// What needs no Chrome.
    Files,
    /// Also the clients' configurations and a round trip to the extension.
    Connection,
    /// Also a read of a page that this process serves.
    Page,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    /// Notes an outcome. `None` tells the caller to leave out the checks that rest on it.
    fn note(&mut self, name: &'static str, outcome: Result<String>) -> Option<()> {
        let ok = outcome.is_ok();
        let (detail, fix) =
            outcome.map_or_else(|error| (error.message, Some(error.hint)), |detail| (detail, None));
        self.0.push(Check { name, ok, detail, fix });
        ok.then_some(())
    }
}

pub async fn status(relay: &Relay, as_json: bool) -> Result<ExitCode> {
    let report = relay.status().await;
    if as_json {
        print(&format!("{:#}", json!(report)))?;
    } else {
        let folder = report.extension_dir.as_deref().unwrap_or("none");
        print(&format!("browser-mcp {}\nExtension folder: {folder}\n{}", BUILD.version, report.detail))?;
    }
    Ok(ExitCode::from(u8::from(!report.connected)))
}

pub async fn run(config: Result<Config>, launch: bool, depth: Depth, as_json: bool) -> Result<ExitCode> {
    let mut checks = Checks::default();
    examine(&mut checks, config, launch, depth).await;
    let ok = checks.0.iter().all(|check| check.ok);
    if as_json {
        print(&format!("{:#}", json!({"ok": ok, "version": BUILD.version, "checks": checks.0})))?;
    } else {
        for Check { name, ok, detail, fix } in checks.0 {
            let fix = fix.map(|fix| format!("\n      fix: {fix}")).unwrap_or_default();
            print(&format!("{:<5} {name}: {detail}{fix}", if ok { "ok" } else { "FAIL" }))?;
        }
    }
    Ok(ExitCode::from(u8::from(!ok)))
}

async fn examine(checks: &mut Checks, config: Result<Config>, launch: bool, depth: Depth) -> Option<()> {
    let offered =
        |config: Config| config.toolsets.tools(config.settings.permissions).map(relay::publish).count();
    checks.note("settings", config.clone().map(|config| format!("{} tools are offered", offered(config))))?;
    let mut config = config.ok()?;
    checks.note("data folder", writable(&config.data_dir))?;
    if depth == Depth::Connection {
        clients(checks, &config);
    }
    if depth == Depth::Page {
        config.file = None;
        config.settings.policy.allowed = HostList::parse("127.0.0.1").ok()?;
        config.settings.policy.denied = HostList::default();
    }
    let launch = launch && depth != Depth::Files;
    let relay = connect::start(config.clone(), launch);
    let folder = || match launch {
        true => "ready for the Chrome of --launch".into(),
        false => folder::choose(&config, &BUILD)[0].0.display().to_string(),
    };
    let ready = relay.as_ref().map_err(Clone::clone).and_then(Relay::need_folder);
    checks.note("extension folder", ready.map(|()| folder()))?;
    if depth == Depth::Files {
        return Some(());
    }
    let relay = relay.ok()?;
    checks.note("connection", connection(&relay).await)?;
    if depth == Depth::Page {
        checks.note("reading", read_own_page(&relay).await)?;
    }
    Some(())
}

fn writable(folder: &Path) -> Result<String> {
    let shown = folder.display().to_string();
    create_private_dir(folder).and_then(|()| tempfile::tempfile_in(folder)).map_err(|cause| {
        let hint = "Set BROWSER_MCP_DATA_DIR to a folder that you can write to.";
        Error::new(Kind::Configuration, format!("cannot write to {shown}: {cause}"), hint)
    })?;
    Ok(shown)
}

/// Checks each configuration that mentions us. Other clients exist, so finding none is no fault.
fn clients(checks: &mut Checks, config: &Config) -> Option<()> {
    let (places, before) = (Places::here(config).ok()?, checks.0.len());
    for client in Client::value_variants() {
        let user = client.user_file(&places);
        let project = client.project_file(&places).filter(|file| *file != user);
        let own = [user].into_iter().chain(client.former_file(&places)).map(|file| (file, " --user"));
        for (file, flag) in own.chain(project.map(|file| (file, ""))) {
            let init = format!("browser-mcp init --client {}{flag}", client.to_possible_value()?.get_name());
            entry(*client, &file, &init).map(|outcome| checks.note(client.title(), outcome));
        }
    }
    if checks.0.len() == before {
        checks.note("clients", Ok("none found; `browser-mcp init --client NAME` sets one up".into()));
    }
    Some(())
}

fn entry(client: Client, file: &Path, init: &str) -> Option<Result<String>> {
    let text = std::fs::read_to_string(file).ok().filter(|text| text.contains("browser-mcp"))?;
    let fault = |cause: String, fix: String| {
        Err(Error::new(Kind::Configuration, format!("{}: {cause}", file.display()), fix))
    };
    Some(match client.format().command(text.trim_start_matches('\u{feff}')).transpose()? {
        Ok(command) if which::which(&command).is_ok() => Ok(format!("{} starts {command}", file.display())),
        Ok(command) => fault(format!("there is no program {command}"), format!("Run `{init}`.")),
        Err(cause) => fault(cause, "Correct the file, since the client cannot read it either.".into()),
    })
}

async fn connection(relay: &Relay) -> Result<String> {
    relay.need_chrome().await?;
    match relay.status().await {
        Report { connected: false, detail, .. } => {
            Err(Error::new(Kind::NotConnected, detail, "Restart Chrome."))
        }
        Report { paused: true, .. } => {
            Err(Error::new(Kind::Paused, "the extension is paused", "Switch Pause off in its toolbar popup."))
        }
        Report { detail, .. } => Ok(detail),
    }
}

async fn read_own_page(relay: &Relay) -> Result<String> {
    const TEXT: &str = "This page shows that browser-mcp can read through Chrome.";
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Error::internal)?;
    let url = format!("http://{}/", listener.local_addr().map_err(Error::internal)?);
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            tokio::spawn(async move {
                let mut request = BufReader::new(&mut stream).lines();
                while request.next_line().await?.is_some_and(|line| !line.is_empty()) {}
                stream
                    .write_all(
                        format!("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>{TEXT}").as_bytes(),
                    )
                    .await
            });
        }
    });
    match read::whole(relay, json!({"url": url})).await? {
        (text, _) if text.contains(TEXT) => Ok("a local test page came back through Chrome".into()),
        (text, _) => Err(Error::new(
            Kind::Unreadable,
            format!("the local test page came back as {text:.200?}"),
            "A proxy or another extension may replace pages on 127.0.0.1. Exempt that address.",
        )),
    }
}
