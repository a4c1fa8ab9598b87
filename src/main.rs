//! The `browser-mcp` command.

mod check_sites;
mod connect;
mod launch;
mod read;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use ext_core::Result;
use relay::Server;
use relay::build_info::Build;
use relay::config::Config;

static BUILD: Build = include!(concat!(env!("OUT_DIR"), "/build.rs"));

/// Lets an MCP client read, search and operate sites through your own logged-in Chrome.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Use a Chrome that browser-mcp starts, with a lasting profile of its own.
    #[arg(long, global = true)]
    launch: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on stdin and stdout. This is the default.
    Serve,
    /// Print a page as Markdown.
    Read(read::Arguments),
    /// Search once on each site in your Chrome, and print what works.
    CheckSites(check_sites::Arguments),
    /// Run the Chrome of --launch for as long as a server uses it.
    #[command(hide = true)]
    KeepChrome,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", relay::describe_error(&error));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let config = Config::from_env()?;
    log_to_stderr(&config);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(ext_core::Error::internal)?;
    let dismissed = relay::owner::dismissed(config.owner_pid);
    let outcome = runtime.block_on(async {
        match cli.command.unwrap_or(Command::Serve) {
            Command::Serve => {
                let relay = Arc::new(connect::start(config, cli.launch)?);
                tokio::select! {
                    () = relay::serve_stdio(Server(relay)) => {}
                    () = dismissed => {}
                }
                Ok(())
            }
            Command::Read(arguments) => {
                read::run(&connect::any_chrome(config, cli.launch).await?, arguments).await
            }
            Command::CheckSites(arguments) => {
                check_sites::run(&connect::start(config, cli.launch)?, arguments).await
            }
            Command::KeepChrome => launch::keep(&config).await,
        }
    });
    // A DNS look-up or a write to a full pipe may never end.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    outcome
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
