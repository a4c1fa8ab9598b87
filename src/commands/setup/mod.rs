//! `init` and `uninstall`: our entry in a client's configuration file.

pub mod clients;
pub mod edit;
mod file;

use std::path::PathBuf;

use ext_core::{Error, Result};
use relay::bridge::folder;
use relay::config::Config;
use relay::shell_word;

use self::clients::{Client, Places};
use self::edit::Entry;
use crate::cli::Options;
use crate::serve::connect;
use crate::{BUILD, print};

#[derive(clap::Args)]
pub struct Target {
    /// The MCP client.
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Client,
    /// Change your own configuration, for all projects, and not that of the current folder.
    #[arg(long)]
    user: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Print the entry, and change nothing.
    #[arg(long)]
    print: bool,
}

impl Target {
    fn file(&self, config: &Config) -> Result<PathBuf> {
        let places = Places::here(config)?;
        let project = self.client.project_file(&places).filter(|_| !self.user);
        Ok(project.unwrap_or_else(|| self.client.user_file(&places)))
    }
}

pub fn init(
    config: &Config,
    options: &Options,
    Arguments { target, print: only_print }: &Arguments,
) -> Result<()> {
    let (client, path) = (target.client, target.file(config)?);
    let mut entry = entry(options)?;
    let shortened = client.has_tool_cap() && options.tools.is_none();
    if shortened {
        entry.args.extend(["--tools".into(), "core".into()]);
    }
    let add = |text: &str| client.format().add(text, &entry);
    if *only_print {
        eprintln!("For {}:", path.display());
        return print(add("").map_err(Error::internal)?.trim_end());
    }
    let verb = if file::change(&path, add)? { "now starts" } else { "already starts" };
    let words: Vec<String> =
        [&entry.command].into_iter().chain(&entry.args).map(|word| shell_word(word)).collect();
    print(&format!("{} {verb}: {}", path.display(), words.join(" ")))?;
    if shortened {
        print(
            "This client limits the number of tools, so it gets the short list. Add sites with --tools core,x,reddit.",
        )?;
    }
    print(&format!("Restart {} to pick that up.\n", client.title()))?;
    print(&chrome_step(config, options.launch)?)
}

pub fn uninstall(config: &Config, target: &Target) -> Result<()> {
    let path = target.file(config)?;
    if file::change(&path, |text| target.client.format().remove(text))? {
        return print(&format!(
            "Removed browser-mcp from {}.\nIf no other client uses it, remove the extension at chrome://extensions. \
             Your downloads and logs stay in {}.",
            path.display(),
            config.data_dir.display()
        ));
    }
    let other = if target.user { "" } else { " If you ran init with --user, add it here too." };
    print(&format!("{} has no entry for browser-mcp.{other}", path.display()))
}

fn entry(options: &Options) -> Result<Entry> {
    // Clients start servers with few variables, and these decide which extension is paired with.
    const CARRIED: [&str; 3] = ["BROWSER_MCP_DATA_DIR", "BROWSER_MCP_EXTENSION_DIR", "BROWSER_MCP_PROFILE"];
    let program = std::env::current_exe().map_err(Error::internal)?;
    let set =
        |name: &'static str| Some((name, std::env::var(name).ok().filter(|value| !value.trim().is_empty())?));
    Ok(Entry {
        command: program.display().to_string(),
        args: options.launch.then(|| "--launch".into()).into_iter().chain(options.tool_flags()).collect(),
        env: CARRIED.into_iter().filter_map(set).collect(),
    })
}

fn chrome_step(config: &Config, launch: bool) -> Result<String> {
    if launch {
        return Ok(
            "With --launch, browser-mcp starts its own Chrome, so there is no extension to load.".into()
        );
    }
    connect::start(config.clone(), false)?.need_folder()?;
    let wsl = std::env::var("WSL_DISTRO_NAME").ok();
    let folder = folder::as_chrome_sees(&folder::choose(config, &BUILD)[0].0, wsl.as_deref());
    Ok(format!(
        "One step is left, once for each Chrome profile. `browser-mcp doctor` checks it afterwards.\n  \
         Open chrome://extensions, turn on Developer mode, choose Load unpacked and pick\n  {folder}"
    ))
}
