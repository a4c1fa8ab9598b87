//! The commands and flags.

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use ext_core::tools::Selection;

use crate::commands::{call, check_sites, read, session, settings, setup, tunnel, upgrade};
use crate::serve::http;
use crate::serve::session::Name;

/// Lets an MCP client read, search and operate sites through your own logged-in Chrome.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub serving: Serving,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP on stdin and stdout. This is the default.
    Serve,
    /// Add browser-mcp to a client's configuration, and show how to load the extension.
    #[command(alias = "install")]
    Init(setup::Arguments),
    /// Take browser-mcp out of a client's configuration.
    Uninstall(setup::ClientChoice),
    /// Show the settings, or change one in settings.toml.
    Settings(settings::Arguments),
    /// Let tools reach a local or private host, such as localhost.
    Allow(settings::Hosts),
    /// Put a site off limits for all tools.
    Deny(settings::Hosts),
    /// Say whether the extension is connected.
    Status {
        /// Print the result of browser_status.
        #[arg(long)]
        json: bool,
    },
    /// Check the whole set-up, and name the fix for each fault.
    Doctor {
        /// Print the checks as JSON.
        #[arg(long)]
        json: bool,
    },
    /// Print a page as Markdown.
    Read(read::Arguments),
    /// Run one tool and print its result.
    Call(call::Arguments),
    /// List or end the sessions of call --session.
    #[command(subcommand)]
    Session(session::Action),
    /// Print a SKILL.md that teaches an agent these commands.
    Skill,
    /// List the tools that a client would get.
    Tools {
        /// Print them with their schemas.
        #[arg(long)]
        json: bool,
    },
    /// Search once on each site in your Chrome, and print what works.
    CheckSites(check_sites::Arguments),
    /// Bring a source checkout up to date, and rebuild.
    Upgrade(upgrade::Arguments),
    /// Print the bearer token of --http.
    Token,
    /// Use a Chrome on a Linux host, through ssh.
    Tunnel(tunnel::Arguments),
    /// Print a completion script.
    Completions { shell: clap_complete::Shell },
    /// Run the Chrome of --launch for as long as a server uses it.
    #[command(hide = true)]
    KeepChrome,
    /// Be the background process of call --session.
    #[command(hide = true)]
    KeepSession { name: Name },
}

/// What a server offers. `init` and `tunnel` pass these on to the server that they set up.
#[derive(Args)]
#[command(next_help_heading = "Server options")]
pub struct Options {
    /// Use a Chrome that browser-mcp starts, with a lasting profile of its own.
    #[arg(long, global = true)]
    pub launch: bool,
    /// The toolsets to offer, such as core,tabs or research. Default: core,sites.
    #[arg(long, global = true, value_name = "LIST", value_parser = toolsets)]
    pub tools: Option<String>,
    /// Remove every tool that acts or writes.
    #[arg(long, global = true)]
    read_only: bool,
    /// Offer eval_js in the tabs toolset. It can read all that a page can, its cookies included.
    #[arg(long, global = true)]
    allow_eval: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Server options")]
pub struct Serving {
    /// Serve Streamable HTTP at /mcp on 127.0.0.1, behind a bearer token.
    #[arg(long, global = true)]
    pub http: bool,
    /// The port of --http, or the local end of a tunnel.
    #[arg(long, global = true, value_name = "N", default_value_t = http::DEFAULT_PORT)]
    pub port: u16,
    /// Check the installation by reading a local test page through Chrome, and exit.
    #[arg(long, conflicts_with = "http")]
    pub selfcheck: bool,
    /// With --selfcheck: check only what needs no Chrome.
    #[arg(long, requires = "selfcheck")]
    pub offline: bool,
}

impl Cli {
    /// Exits with the usage if the command line is wrong.
    pub fn read() -> Self {
        let cli = Self::parse();
        if (cli.serving.http || cli.serving.selfcheck) && !matches!(cli.command, None | Some(Command::Serve))
        {
            Self::command()
                .error(ErrorKind::ArgumentConflict, "--http and --selfcheck take no command")
                .exit();
        }
        cli
    }
}

fn toolsets(list: &str) -> Result<String, String> {
    Selection::parse(list).map(|_| list.into()).ok_or_else(|| format!("expected {}", Selection::expected()))
}

impl Options {
    /// The settings that the flags give, by their keys.
    pub fn flags(&self) -> Vec<(&str, &str)> {
        let switches = [("read_only", self.read_only), ("allow_eval", self.allow_eval)];
        let switches = switches.into_iter().filter(|(_, on)| *on).map(|(key, _)| (key, "1"));
        self.tools.iter().map(|list| ("tools", list.as_str())).chain(switches).collect()
    }

    /// The flags that choose tools, as they would be typed.
    pub fn tool_flags(&self) -> Vec<String> {
        let tools = self.tools.iter().flat_map(|list| ["--tools", list]);
        let switches = [self.read_only.then_some("--read-only"), self.allow_eval.then_some("--allow-eval")];
        tools.chain(switches.into_iter().flatten()).map(String::from).collect()
    }
}
