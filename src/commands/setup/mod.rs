//! `init` and `uninstall`: our entry in a client's configuration file.

pub mod clients;
pub mod edit;
mod program;
pub mod skill;

use std::path::{Path, PathBuf};

use ext_core::{Error, Result};
use relay::bridge::folder;
use relay::config::table::{ALLOW_HOSTS, Form};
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
    #[arg(long, value_name = "NAME", ignore_case = true, required_unless_present = "skill")]
    client: Option<Client>,
    /// Change your own configuration, for all projects, and not that of the current folder.
    #[arg(long)]
    user: bool,
    /// The SKILL.md that teaches an agent the shell commands. With no --client, only that.
    #[arg(long)]
    skill: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    choice: ClientChoice,
    /// Print the entry, and change nothing.
    #[arg(long, conflicts_with = "skill")]
    print: bool,
}

impl ClientChoice {
    fn file(&self, client: Client, places: &Places) -> PathBuf {
        client.project_file(places).filter(|_| !self.user).unwrap_or_else(|| client.user_file(places))
    }
}

pub fn init(
    config: &Config,
    options: &Options,
    Arguments { choice, print: only_print }: &Arguments,
) -> Result<()> {
    let (places, program) = (Places::here(config)?, program::lasting(config)?);
    if choice.skill {
        let files = skill::files(choice.client, choice.user, &places);
        if files.is_empty() {
            return Err(Error::invalid(
                "this client has no shell, so it has no use for the skill",
                "Leave out --skill.",
            ));
        }
        for file in files {
            skill::install(&file, &skill::text_for(&program))?;
            print(&format!("The skill is in {}.", file.display()))?;
        }
    }
    if let Some(client) = choice.client {
        add_entry(config, options, &program, client, &choice.file(client, &places), *only_print)?;
    }
    if *only_print { Ok(()) } else { print(&format!("\n{}", chrome_step(config, options.launch)?)) }
}

fn add_entry(
    config: &Config,
    options: &Options,
    program: &Path,
    client: Client,
    path: &Path,
    only_print: bool,
) -> Result<()> {
    let mut entry = entry(config, options, program);
    let shortened = client.has_tool_cap() && !config.given.iter().any(|given| given.setting.key == "tools");
    if shortened {
        entry.args.extend(["--tools".into(), "core".into()]);
    }
    let add = |text: &str| client.format().add(text, &entry);
    if only_print {
        eprintln!("For {}:", path.display());
        remarks(config).iter().for_each(|remark| eprintln!("{remark}"));
        return print(add("").map_err(Error::internal)?.trim_end());
    }
    let verb = if change(path, add)? { "now starts" } else { "already starts" };
    let words: Vec<String> =
        [&entry.command].into_iter().chain(&entry.args).map(|word| shell_word(word)).collect();
    print(&format!("{} {verb}: {}", path.display(), words.join(" ")))?;
    remarks(config).iter().try_for_each(|remark| print(remark))?;
    if shortened {
        print(
            "This client limits the number of tools, so it gets the short list. Add sites with --tools core,x,reddit.",
        )?;
    }
    print(&format!("Restart {} to pick that up.", client.title()))
}

pub fn uninstall(config: &Config, choice: &ClientChoice) -> Result<()> {
    let places = Places::here(config)?;
    for file in skill::files(choice.client, choice.user, &places).iter().filter(|_| choice.skill) {
        let verb = if skill::remove(file)? { "Removed" } else { "There is no skill of ours in" };
        print(&format!("{verb} {}.", file.display()))?;
    }
    let Some(client) = choice.client else { return Ok(()) };
    let (path, mut removed) = (choice.file(client, &places), Vec::new());
    for file in [path.clone()].into_iter().chain(client.former_file(&places)) {
        if change(&file, |text| client.format().remove(text))? {
            removed.push(file.display().to_string());
        }
    }
    if removed.is_empty() {
        let other = if choice.user { "" } else { " If you ran init with --user, add it here too." };
        return print(&format!("{} has no entry for browser-mcp.{other}", path.display()));
    }
    print(&format!(
        "Removed browser-mcp from {}.\nIf no other client uses it, remove the extension at chrome://extensions. \
         Your downloads and logs stay in {}.",
        removed.join(" and "),
        config.data_dir.display()
    ))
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

/// A client's file is often shared or committed, and an owner belongs to one process. A list of allowed
/// hosts there would hide the one that `browser-mcp allow` keeps.
fn is_carried(given: &Given) -> bool {
    given.setting.form != Form::Secret && ![ALLOW_HOSTS, "owner_pid"].contains(&given.setting.key)
}

fn remarks(config: &Config) -> Vec<String> {
    let remark = |given: &Given| {
        let (variable, key) = (given.setting.variable, given.setting.key);
        match given.setting.form {
            Form::Secret => format!(
                "{variable} was left out, since it is a secret. `browser-mcp settings {key} -` reads it from stdin \
                 and saves it for all servers."
            ),
            _ if key == ALLOW_HOSTS => format!(
                "{variable} was left out. To allow those hosts for all servers, run `browser-mcp allow {}`.",
                shell_word(&given.text)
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

fn entry(config: &Config, options: &Options, program: &Path) -> Entry {
    Entry {
        command: program.display().to_string(),
        args: options.launch.then(|| "--launch".into()).into_iter().chain(options.tool_flags()).collect(),
        env: variables(config)
            .filter(|given| is_carried(given))
            .map(|given| (given.setting.variable, given.text.clone()))
            .collect(),
    }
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
