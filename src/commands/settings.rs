//! `settings`, `allow` and `deny`: they show the settings, and change `settings.toml`.

use std::fs::File;

use ext_core::base::policy::HostList;
use ext_core::{Error, Kind, Result};
use relay::bridge::folder::create_private_dir;
use relay::config::table::{ALLOW_HOSTS, Form, SETTINGS, Setting};
use relay::config::{Config, Given, Source, file};
use serde_json::{Value, json};

use super::text_file;
use crate::print;

#[derive(clap::Args)]
pub struct Arguments {
    /// The setting to show or change. Without it, all are shown.
    key: Option<String>,
    /// Its new value, or - to read that from stdin.
    value: Option<String>,
    /// Take the setting out of the file.
    #[arg(long, requires = "key", conflicts_with = "value")]
    unset: bool,
    /// Show them as JSON.
    #[arg(long, conflicts_with_all = ["value", "unset"])]
    json: bool,
}

#[derive(clap::Args)]
pub struct Hosts {
    /// A host name or an address, such as localhost or *.corp.example.
    #[arg(required = true, value_name = "HOST")]
    hosts: Vec<String>,
    /// Take the hosts off the list.
    #[arg(long)]
    remove: bool,
}

/// `process` has not read the file, so that a bad value in there can be mended with this command.
pub fn run(process: &Config, Arguments { key, value, unset, json }: Arguments) -> Result<()> {
    let Some(key) = key else { return show(&process.with_file()?, SETTINGS, json) };
    let setting = file::named(&key)?;
    let value = match value {
        None if !unset => return show(&process.with_file()?, std::slice::from_ref(setting), json),
        Some(dash) if dash == "-" => {
            Some(std::io::read_to_string(std::io::stdin()).map_err(Error::internal)?)
        }
        value => value,
    };
    let value = value.as_deref().map(str::trim).filter(|value| !value.is_empty());
    let config = change(process, setting, |_| Ok(value.map(String::from)))?;
    print(&line(&config, setting))?;
    print(&when_it_holds(&config, setting))
}

/// `key` names one of the two host lists.
pub fn list_hosts(process: &Config, key: &str, Hosts { hosts, remove }: &Hosts) -> Result<()> {
    let setting = file::named(key)?;
    let named = HostList::parse(&hosts.join(",")).map_err(|entry| {
        Error::invalid(format!("{entry:?} is no host"), format!("Name {}.", (setting.wanted)()))
    })?;
    let named = spelt_out(&named);
    // A denied site covers its `www` and all else below it, so those spellings name one entry.
    let plain = |entry: &str| match (HostList::parse(entry), key) {
        (Ok(list), ALLOW_HOSTS) => spelt_out(&list).concat(),
        (list, _) => list.unwrap_or_default().sites().collect(),
    };
    let config = change(process, setting, |text| {
        let before = process.with_text(text)?;
        let is_stored =
            |given: &&Given| given.setting.key == key && matches!(given.source, Source::File { .. });
        let stored =
            before.given.iter().filter(is_stored).flat_map(|given| file::entries(setting, &given.text));
        let mut entries: Vec<&str> = stored.collect();
        for host in &named {
            let is_it = |entry: &&str| plain(entry) == plain(host);
            match remove {
                true if !entries.iter().any(is_it) => {
                    let hint =
                        "`browser-mcp settings` shows the list. The extension's popup has one of its own.";
                    return Err(Error::invalid(
                        format!("{host} is not in the file's {key}, so nothing was changed"),
                        hint,
                    ));
                }
                true => entries.retain(|entry| !is_it(entry)),
                false if entries.iter().any(is_it) => {}
                false => entries.push(host),
            }
        }
        Ok(Some(entries.join(",")))
    })?;
    print(&line(&config, setting))?;
    for host in named.iter().filter(|_| (key == ALLOW_HOSTS) != *remove) {
        let url = format!("http://{}/", host.trim_start_matches("*.")).parse();
        if url.is_ok_and(|url| config.settings.policy.denies(&url)) {
            print(&format!("{host} stays denied, because deny_hosts covers it."))?;
        }
    }
    print(&when_it_holds(&config, setting))
}

fn spelt_out(list: &HostList) -> Vec<String> {
    serde_json::from_value(json!(list)).unwrap_or_default()
}

/// Writes the value that `choose` gives for the file's text, unless a server would refuse the result.
fn change(
    process: &Config,
    setting: &Setting,
    choose: impl FnOnce(&str) -> Result<Option<String>>,
) -> Result<Config> {
    // Of two commands at once, one would otherwise undo the other.
    let lock = create_private_dir(&process.data_dir)
        .and_then(|()| File::create(process.data_dir.join(".settings.lock")));
    let _lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|cause| {
        let message = format!("cannot write to {}: {cause}", process.data_dir.display());
        Error::new(
            Kind::Configuration,
            message,
            "Set BROWSER_MCP_DATA_DIR to a folder that you can write to.",
        )
    })?;
    text_file::change(&process.data_dir.join(file::NAME), "Correct the file, or edit it by hand.", |text| {
        let edited = file::with_value(text, setting, choose(text)?.as_deref()).unwrap_or_else(|| text.into());
        process
            .with_text(&edited)
            .map_err(|error| Error { message: format!("nothing was changed: {error}"), ..error })?;
        Ok(edited)
    })?;
    process.with_file()
}

fn when_it_holds(config: &Config, setting: &Setting) -> String {
    let saved = format!("Saved in {}.", config.data_dir.join(file::NAME).display());
    let variable = setting.variable;
    match setting.key {
        _ if setting.adds_up() => format!("{saved} Running servers follow it at once."),
        _ if config.in_force(setting).iter().any(|given| given.source == Source::Variable) => {
            format!("{saved} It has no effect where {variable} is set, as it is in this shell.")
        }
        ALLOW_HOSTS => {
            format!("{saved} Running servers follow it at once, unless their client sets {variable}.")
        }
        _ => format!("{saved} Restart the MCP client to pick it up."),
    }
}

fn show(config: &Config, settings: &[Setting], as_json: bool) -> Result<()> {
    let path = config.data_dir.join(file::NAME);
    if !as_json {
        print(&format!("File: {}", path.display()))?;
        return settings.iter().try_for_each(|setting| print(&line(config, setting)));
    }
    let entry = |setting: &Setting| {
        let (value, sources) = in_force(config, setting);
        let entry = json!({"value": value, "sources": sources, "default": setting.default, "variable": setting.variable});
        (setting.key, entry)
    };
    print(&format!("{:#}", json!({"file": path, "settings": settings.iter().map(entry).collect::<Value>()})))
}

fn line(config: &Config, setting: &Setting) -> String {
    match in_force(config, setting) {
        (Some(value), sources) => format!("{:<21} {value}  ({})", setting.key, sources.join(" and ")),
        (None, _) => format!("{:<21} {}  (default)", setting.key, setting.default),
    }
}

/// The value as it may be shown, and where it comes from.
fn in_force(config: &Config, setting: &Setting) -> (Option<String>, Vec<&'static str>) {
    let given = config.in_force(setting);
    let texts = given.iter().map(|given| if setting.form == Form::Secret { "[hidden]" } else { &given.text });
    let source = |given: &&Given| match given.source {
        Source::File { .. } => "file",
        Source::Variable => "variable",
        Source::Flag => "flag",
    };
    ((!given.is_empty()).then(|| texts.collect::<Vec<_>>().join(",")), given.iter().map(source).collect())
}
