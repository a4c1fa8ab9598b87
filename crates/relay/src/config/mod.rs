//! The relay's settings, from environment variables.

pub mod build_info;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use ext_core::base::policy::{HostList, Policy};
use ext_core::tools::Selection;
use ext_core::wire::definition::Permissions;
use ext_core::wire::protocol::Settings;
use ext_core::{Error, Kind, Result};
use tracing::level_filters::LevelFilter;

pub const PORT_COUNT: u16 = 10;

#[derive(Clone, Debug)]
pub struct Config {
    pub first_port: u16,
    pub home: Option<PathBuf>,
    pub data_dir: PathBuf,
    /// `BROWSER_MCP_EXTENSION_DIR`, if set.
    pub extension_dir: Option<PathBuf>,
    /// The Chrome profile to use, if the user chose one.
    pub profile: Option<String>,
    /// `None` stands for the parent process, and 0 for no owner.
    pub owner_pid: Option<u32>,
    pub log_level: LevelFilter,
    /// The folders that uploads may come from.
    pub upload_dirs: Vec<PathBuf>,
    pub call_log: bool,
    pub toolsets: Selection,
    pub settings: Settings,
}

impl Config {
    pub fn from_env() -> Result<Self> {
        let home = std::env::home_dir();
        let folder = |name| setting(name, "an absolute path", |text| absolute(text, home.as_deref()));
        let data_dir =
            folder("DATA_DIR")?.or_else(|| Some(home.as_ref()?.join(".browser-mcp"))).ok_or_else(|| {
                Error::new(
                    Kind::Configuration,
                    "there is no home folder",
                    "Set HOME or BROWSER_MCP_DATA_DIR.",
                )
            })?;
        let port =
            |text: &str| text.parse().ok().filter(|port| (1..=u16::MAX - PORT_COUNT + 1).contains(port));
        let hosts = "host names, such as localhost,*.corp.example";
        Ok(Self {
            first_port: setting("BRIDGE_PORT", "a port from 1 to 65526", port)?.unwrap_or(17880),
            data_dir,
            extension_dir: folder("EXTENSION_DIR")?,
            upload_dirs: setting("UPLOAD_DIRS", "absolute paths, separated as in PATH", |text| {
                let paths = std::env::split_paths(text).filter(|path| !path.as_os_str().is_empty());
                paths.map(|path| absolute(path.to_str()?.trim(), home.as_deref())).collect()
            })?
            .unwrap_or_default(),
            profile: setting("PROFILE", "a profile id", |text| Some(text.to_lowercase()))?,
            owner_pid: setting("OWNER_PID", "a process id, or 0", |text| text.parse().ok())?,
            log_level: setting("LOG_LEVEL", "DEBUG, INFO, WARNING, ERROR or CRITICAL", log_level)?
                .or_else(|| log_level(&std::env::var("MCP_LOG_LEVEL").ok().filter(|name| !name.is_empty())?))
                .unwrap_or(LevelFilter::INFO),
            call_log: setting("CALL_LOG", "1 or 0", switch)?.unwrap_or(true),
            toolsets: setting("TOOLS", &Selection::expected(), Selection::parse)?.unwrap_or_default(),
            settings: Settings {
                policy: Policy {
                    allowed: setting("ALLOW_HOSTS", hosts, |text| HostList::parse(text).ok())?
                        .unwrap_or_default(),
                    denied: setting("DENY_HOSTS", hosts, |text| HostList::parse(text).ok())?
                        .unwrap_or_default(),
                },
                permissions: Permissions::default(),
                tab_idle_ms: 1000
                    * setting("TAB_IDLE_SECONDS", "1 to 86400 seconds", |text| {
                        text.parse().ok().filter(|seconds| (1..=86_400).contains(seconds))
                    })?
                    .unwrap_or(1800),
                structured: setting("STRUCTURED", "1 or 0", switch)?.unwrap_or_default(),
                site_pace: setting("SITE_PACE", "a factor from 0.1 to 4", |text| {
                    text.parse().ok().filter(|factor| (0.1..=4.0).contains(factor))
                })?,
            },
            home,
        })
    }
}

/// Reads `BROWSER_MCP_<name>`. A blank value counts as unset.
pub fn setting<T>(name: &str, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
    let name = format!("BROWSER_MCP_{name}");
    let value = std::env::var_os(&name).unwrap_or_default();
    let value = value.to_string_lossy();
    let invalid =
        || Error::new(Kind::Configuration, format!("{name} is {value:?}"), format!("Set it to {wanted}."));
    Some(value.trim()).filter(|text| !text.is_empty()).map(|text| parse(text).ok_or_else(invalid)).transpose()
}

/// The path with `~` expanded, if that makes it absolute.
pub fn absolute(text: &str, home: Option<&Path>) -> Option<PathBuf> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => home?.join(rest),
        Err(_) => text.into(),
    };
    path.is_absolute().then_some(path)
}

pub fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn log_level(text: &str) -> Option<LevelFilter> {
    match text.to_lowercase().as_str() {
        "warning" => Some(LevelFilter::WARN),
        "critical" => Some(LevelFilter::ERROR),
        name => LevelFilter::from_str(name).ok(),
    }
}
