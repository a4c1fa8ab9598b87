//! Every setting: its names, what it takes, and where it goes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ext_core::base::policy::HostList;
use ext_core::tools::Selection;
use tracing::level_filters::LevelFilter;
use url::Url;

use super::{Config, PORT_COUNT, absolute};

pub const ALLOW_HOSTS: &str = "allow_hosts";
pub const DENY_HOSTS: &str = "deny_hosts";
pub const DATA_DIR: &str = "BROWSER_MCP_DATA_DIR";
/// The first is the default.
pub const BACKENDS: [&str; 6] = ["chrome", "google", "bing", "sogou", "exa", "youcom"];
pub const TOKEN_FORM: &str = "at least 16 ASCII characters without spaces";

pub struct Setting {
    /// Its name in the file and in `browser-mcp settings`.
    pub key: &'static str,
    pub variable: &'static str,
    pub form: Form,
    /// What holds when nothing is given, for people.
    pub default: &'static str,
    pub wanted: fn() -> String,
    /// `None` refuses the value.
    pub(super) apply: fn(&mut Config, &str) -> Option<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Number,
    Switch,
    /// An array in the file, and words between commas elsewhere.
    List,
    /// An array in the file, and separated as in `PATH` elsewhere.
    Paths,
    /// Text that is never shown, nor copied into a client's configuration.
    Secret,
}

impl Setting {
    /// Whether all sources count, and not only the strongest.
    pub fn adds_up(&self) -> bool {
        self.key == DENY_HOSTS
    }

    /// The data folder holds the file, and an owner belongs to one process.
    pub fn fits_the_file(&self) -> bool {
        !matches!(self.key, "data_dir" | "owner_pid")
    }
}

/// The setting that a key or a variable names, in any letter case.
pub fn find(name: &str) -> Option<&'static Setting> {
    let name = name.trim().replace('-', "_");
    SETTINGS
        .iter()
        .find(|setting| [setting.key, setting.variable].iter().any(|own| own.eq_ignore_ascii_case(&name)))
}

/// A row is `key, variable, form, default, what it takes: |config, text| what it does;`.
macro_rules! settings {
    ($($key:expr, $variable:expr, $form:ident, $default:expr, $wanted:expr => |$config:ident, $text:ident| $apply:expr;)*) => {
        pub static SETTINGS: &[Setting] = &[$(Setting {
            key: $key,
            variable: $variable,
            form: Form::$form,
            default: $default,
            wanted: || $wanted.into(),
            apply: |$config, $text| {
                $apply;
                Some(())
            },
        }),*];
    };
}

const HOSTS: &str = "host names, such as localhost,*.corp.example";
const SWITCH: &str = "1 or 0, or true or false";
const FOLDER: &str = "an absolute path";
const KEY: &str = "the key, in ASCII and on one line";
const SECONDS: &str = "1 to 86400 seconds";

settings! {
    ALLOW_HOSTS, "BROWSER_MCP_ALLOW_HOSTS", List, "none", HOSTS
        => |config, text| config.settings.policy.allowed = HostList::parse(text).ok()?;
    DENY_HOSTS, "BROWSER_MCP_DENY_HOSTS", List, "none", HOSTS
        => |config, text| config.settings.policy.denied.extend(&HostList::parse(text).ok()?);
    "upload_dirs", "BROWSER_MCP_UPLOAD_DIRS", Paths, "none", "absolute paths, separated as in PATH"
        => |config, text| config.upload_dirs = folders(config, text)?;
    "tools", "BROWSER_MCP_TOOLS", List, "core,sites", Selection::expected()
        => |config, text| config.toolsets = Selection::parse(text)?;
    "read_only", "BROWSER_MCP_READ_ONLY", Switch, "false", SWITCH
        => |config, text| config.settings.permissions.read_only = switch(text)?;
    "allow_eval", "BROWSER_MCP_ALLOW_EVAL", Switch, "false", SWITCH
        => |config, text| config.settings.permissions.allow_eval = switch(text)?;
    "structured", "BROWSER_MCP_STRUCTURED", Switch, "false", SWITCH
        => |config, text| config.settings.structured = switch(text)?;
    "tab_idle_seconds", "BROWSER_MCP_TAB_IDLE_SECONDS", Number, "1800", SECONDS
        => |config, text| config.settings.tab_idle_ms = 1000 * number(text, 1..=86_400)?;
    "session_idle_seconds", "BROWSER_MCP_SESSION_IDLE_SECONDS", Number, "1800", SECONDS
        => |config, text| config.session_idle_seconds = number(text, 1..=86_400)?;
    "site_pace", "BROWSER_MCP_SITE_PACE", Number, "1", "a factor from 0.1 to 4"
        => |config, text| config.settings.site_pace = Some(number(text, 0.1..=4.0)?);
    "site_budget", "BROWSER_MCP_SITE_BUDGET", List, "each site's own", "page loads an hour and a day, such as xhs=60/400,x=100/800"
        => |config, text| config.settings.site_budgets = budgets(text)?;
    "search_backend", "BROWSER_BACKEND", Text, BACKENDS[0], format!("one of {}", BACKENDS.join(", "))
        => |config, text| config.services.backend = BACKENDS.into_iter().find(|name| name.eq_ignore_ascii_case(text))?.into();
    "exa_key", "EXA_API_KEY", Secret, "none", KEY
        => |config, text| config.services.exa_key = Some(key(text)?);
    "youcom_key", "YDC_API_KEY", Secret, "none", KEY
        => |config, text| config.services.youcom_key = Some(key(text)?);
    "model_url", "BROWSER_MCP_MODEL_URL", Text, "none", "an http or https address, such as http://127.0.0.1:8080/v1"
        => |config, text| config.services.model_url = Some(web_address(text)?);
    "model", "BROWSER_MCP_MODEL", Text, "none", "the name of a vision model"
        => |config, text| config.services.model = Some(text.into());
    "model_key", "BROWSER_MCP_MODEL_KEY", Secret, "none", KEY
        => |config, text| config.services.model_key = Some(key(text)?);
    "profile", "BROWSER_MCP_PROFILE", Text, "the one used first", "a profile id"
        => |config, text| config.profile = Some(text.to_lowercase());
    "chrome", "BROWSER_MCP_CHROME", Text, "found by itself", "the name or path of a Chrome or Chromium program"
        => |config, text| config.chrome = Some(text.into());
    "data_dir", DATA_DIR, Text, "~/.browser-mcp", FOLDER
        => |config, text| config.data_dir = absolute(text, config.home.as_deref())?;
    "extension_dir", "BROWSER_MCP_EXTENSION_DIR", Text, "extension in the data folder", FOLDER
        => |config, text| config.extension_dir = Some(absolute(text, config.home.as_deref())?);
    "bridge_port", "BROWSER_MCP_BRIDGE_PORT", Number, "17880", "a port from 1 to 65526"
        => |config, text| config.first_port = number(text, 1..=u16::MAX - PORT_COUNT + 1)?;
    "owner_pid", "BROWSER_MCP_OWNER_PID", Number, "the parent process", "a process id, or 0"
        => |config, text| config.owner_pid = Some(text.parse().ok()?);
    "log_level", "BROWSER_MCP_LOG_LEVEL", Text, "INFO", "DEBUG, INFO, WARNING, ERROR or CRITICAL"
        => |config, text| config.log_level = log_level(text)?;
    "call_log", "BROWSER_MCP_CALL_LOG", Switch, "true", SWITCH
        => |config, text| config.call_log = switch(text)?;
    "http_token", "BROWSER_MCP_HTTP_TOKEN", Secret, "made on first use", TOKEN_FORM
        => |config, text| config.http_token = Some(token(text)?);
}

pub(super) fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub(super) fn log_level(text: &str) -> Option<LevelFilter> {
    match text.to_lowercase().as_str() {
        "" => None,
        "warning" => Some(LevelFilter::WARN),
        "critical" => Some(LevelFilter::ERROR),
        name => LevelFilter::from_str(name).ok(),
    }
}

/// The text, if it has the [`TOKEN_FORM`].
pub fn token(text: &str) -> Option<String> {
    (text.len() >= 16 && text.chars().all(|c| c.is_ascii_graphic())).then(|| text.into())
}

/// A key goes into a header.
fn key(text: &str) -> Option<String> {
    text.chars().all(|c| c.is_ascii() && !c.is_control()).then(|| text.into())
}

fn number<T: FromStr + PartialOrd>(text: &str, range: RangeInclusive<T>) -> Option<T> {
    text.parse().ok().filter(|number| range.contains(number))
}

fn budgets(text: &str) -> Option<BTreeMap<String, [u32; 2]>> {
    let budget = |entry: &str| {
        let (site, loads) = entry.split_once('=')?;
        let site = ext_core::sites::IDS.iter().find(|id| id.eq_ignore_ascii_case(site.trim()))?;
        let (hour, day) = loads.split_once('/')?;
        Some((site.to_string(), [number(hour.trim(), 1..=u32::MAX)?, number(day.trim(), 1..=u32::MAX)?]))
    };
    text.split(',').filter(|entry| !entry.trim().is_empty()).map(budget).collect()
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn folders(config: &Config, text: &str) -> Option<Vec<std::path::PathBuf>> {
    let paths = std::env::split_paths(text).filter(|path| !path.as_os_str().is_empty());
    paths.map(|path| absolute(path.to_str()?.trim(), config.home.as_deref())).collect()
}
