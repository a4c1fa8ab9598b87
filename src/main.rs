//! The `browser-mcp` command.

mod cli;
mod commands;
mod serve;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use ext_core::{Error, Result};
use relay::Server;
use relay::config::Config;
use relay::config::build_info::Build;
use relay::config::table::{ALLOW_HOSTS, DENY_HOSTS};

use crate::cli::{Cli, Command};
use crate::commands::doctor::Depth;
use crate::commands::{call, check_sites, doctor, read, session, settings, setup, tunnel, upgrade};
use crate::serve::{connect, http, launch, owner};

static BUILD: Build = include!(concat!(env!("OUT_DIR"), "/build.rs"));

fn main() -> ExitCode {
    #[cfg(windows)]
    serve::windows::keep_streams_from_children();
    let outcome = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal);
    let outcome = outcome.and_then(|runtime| {
        let outcome = runtime.block_on(run(Cli::read()));
        // A DNS look-up or a write to a full pipe may never end.
        runtime.shutdown_timeout(std::time::Duration::from_millis(200));
        outcome
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", relay::describe_error(&error));
        ExitCode::FAILURE
    })
}

async fn run(cli: Cli) -> Result<ExitCode> {
    let process = Config::of_command(&cli.options.flags());
    let config = process.clone().and_then(|process| process.with_file()).inspect(log_to_stderr);
    let launch = cli.options.launch;
    match cli.command.unwrap_or(Command::Serve) {
        Command::Serve if cli.serving.selfcheck => {
            let depth = if cli.serving.offline { Depth::Files } else { Depth::Page };
            return doctor::run(config, launch, depth, false).await;
        }
        Command::Serve if cli.serving.http => serve_http(config?, launch, cli.serving.port).await?,
        Command::Serve => serve_stdio(config?, launch).await?,
        Command::Init(arguments) => setup::init(&config?, &cli.options, &arguments)?,
        Command::Uninstall(target) => setup::uninstall(&config?, &target)?,
        Command::Settings(arguments) => settings::run(&process?, arguments)?,
        Command::Allow(hosts) => settings::list_hosts(&process?, ALLOW_HOSTS, &hosts)?,
        Command::Deny(hosts) => settings::list_hosts(&process?, DENY_HOSTS, &hosts)?,
        Command::Status { json } => return doctor::status(&connect::start(config?, launch)?, json).await,
        Command::Doctor { json } => return doctor::run(config, launch, Depth::Connection, json).await,
        Command::Read(arguments) => {
            read::run(&connect::any_chrome(config?, launch).await?, arguments).await?
        }
        Command::Call(arguments) => call::run(config?, &cli.options, arguments).await?,
        Command::Session(action) => session::run(&process?, action).await?,
        Command::Skill => print(setup::skill::TEXT.trim_end())?,
        Command::Tools { json } => call::list(&config?, json)?,
        Command::CheckSites(arguments) => {
            check_sites::run(&connect::start(config?, launch)?, arguments).await?
        }
        Command::Upgrade(arguments) => return upgrade::run(&arguments),
        Command::Token => print(&http::token(&config?)?)?,
        Command::Tunnel(arguments) => tunnel::run(&config?, &cli.options, cli.serving.port, &arguments)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "browser-mcp", &mut script);
            // For bash, clap_complete spells a name with a hyphen in two ways, and then matches no command.
            print(&String::from_utf8_lossy(&script).replace("browser__subcmd__mcp", "browser__mcp"))?;
        }
        Command::KeepChrome => launch::keep(&config?).await?,
        Command::KeepSession { name } => serve::session::server::keep(config, launch, name).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve_stdio(config: Config, launch: bool) -> Result<()> {
    let dismissed = owner::dismissed(config.owner_pid);
    let relay = Arc::new(connect::start(config, launch)?);
    tokio::select! {
        () = relay::serve_stdio(Server::new(relay)) => Ok(()),
        () = dismissed => Ok(()),
    }
}

async fn serve_http(config: Config, launch: bool, port: u16) -> Result<()> {
    // It belongs to no client, so it outlives the shell that started it.
    let dismissed = owner::dismissed(config.owner_pid.or(Some(0)));
    tokio::select! {
        biased;
        () = dismissed => Ok(()),
        outcome = http::serve(port, move || connect::start(config.clone(), launch)) => outcome,
    }
}

/// Writes a line to stdout. A reader that has had enough, such as `head`, is no fault.
fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", read::printable(text)) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::internal(cause)),
        _ => Ok(()),
    }
}

fn log_to_stderr(config: &Config) {
    use tracing_subscriber::prelude::*;
    // Only our own events: libraries would log whole messages, with page text and typed text in them.
    let ours = tracing_subscriber::filter::Targets::new()
        .with_targets([("relay", config.log_level), ("browser_mcp", config.log_level)]);
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(config.log_level)
        .finish()
        .with(ours)
        .init();
}
