//! `init` and `uninstall`: our entry in a client's configuration file.

pub mod clients;
pub mod edit;

use std::path::{Path, PathBuf};

use ext_core::{Error, Result};
use relay::bridge::folder;
use relay::config::table::Form;
use relay::config::{Config, Given, Source};
use relay::shell_word;

use self::clients::{Client, Places};
use self::edit::Entry;
use super::text_file;
use crate::cli::Options;
use crate::serve::connect;
use crate::{BUILD, print};

#[derive(clap::Args)]
pub struct ClientChoice {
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
    target: ClientChoice,
    /// Print the entry, and change nothing.
    #[arg(long)]
    print: bool,
}

impl ClientChoice {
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
    let mut entry = entry(config, options)?;
    let shortened = client.has_tool_cap() && !config.given.iter().any(|given| given.setting.key == "tools");
    if shortened {
        entry.args.extend(["--tools".into(), "core".into()]);
    }
    let add = |text: &str| client.format().add(text, &entry);
    if *only_print {
        eprintln!("For {}:", path.display());
        remarks(config).iter().for_each(|remark| eprintln!("{remark}"));
        return print(add("").map_err(Error::internal)?.trim_end());
    }
    let verb = if change(&path, add)? { "now starts" } else { "already starts" };
    let words: Vec<String> =
        [&entry.command].into_iter().chain(&entry.args).map(|word| shell_word(word)).collect();
    print(&format!("{} {verb}: {}", path.display(), words.join(" ")))?;
    remarks(config).iter().try_for_each(|remark| print(remark))?;
    if shortened {
        print(
            "This client limits the number of tools, so it gets the short list. Add sites with --tools core,x,reddit.",
        )?;
    }
    print(&format!("Restart {} to pick that up.\n", client.title()))?;
    print(&chrome_step(config, options.launch)?)
}

pub fn uninstall(config: &Config, target: &ClientChoice) -> Result<()> {
    let path = target.file(config)?;
    if change(&path, |text| target.client.format().remove(text))? {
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

fn change(path: &Path, edit: impl FnOnce(&str) -> Result<String, String>) -> Result<bool> {
    let hint = "Correct the file and run this again, or edit it by hand: `init --print` shows the entry.";
    text_file::change(path, hint, |text| {
        edit(text).map_err(|cause| text_file::left_alone(path, &cause, hint))
    })
}

/// The settings of this shell. Clients start servers with hardly any variables, so they would be lost.
fn variables(config: &Config) -> impl Iterator<Item = &Given> {
    config.given.iter().filter(|given| given.source == Source::Variable)
}

/// A client's file is often shared or committed, and an owner belongs to one process.
fn is_carried(given: &Given) -> bool {
    given.setting.form != Form::Secret && given.setting.key != "owner_pid"
}

fn remarks(config: &Config) -> Vec<String> {
    let remark = |given: &Given| {
        let (variable, key) = (given.setting.variable, given.setting.key);
        match given.setting.form {
            Form::Secret => format!(
                "{variable} was left out, since it is a secret. `browser-mcp settings {key} -` reads it from stdin \
                 and saves it for all servers."
            ),
            _ if !is_carried(given) => {
                format!("{variable} was left out, since it holds for one process only.")
            }
            _ if given.setting.adds_up() || !given.setting.fits_the_file() => {
                format!("The entry sets {variable}.")
            }
            _ => format!("The entry sets {variable}, which wins over {key} in settings.toml."),
        }
    };
    variables(config).map(remark).collect()
}

fn entry(config: &Config, options: &Options) -> Result<Entry> {
    let program = std::env::current_exe().map_err(Error::internal)?;
    Ok(Entry {
        command: program.display().to_string(),
        args: options.launch.then(|| "--launch".into()).into_iter().chain(options.tool_flags()).collect(),
        env: variables(config)
            .filter(|given| is_carried(given))
            .map(|given| (given.setting.variable, given.text.clone()))
            .collect(),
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
