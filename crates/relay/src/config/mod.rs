//! The relay's settings. A flag wins over a variable, and a variable over `settings.toml`.

pub mod build_info;
pub mod file;
pub mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use ext_core::base::policy::Policy;
use ext_core::tools::Selection;
use ext_core::wire::protocol::Settings;
use ext_core::{Error, Kind, Result};
use tracing::level_filters::LevelFilter;
use url::Url;

use self::table::{DATA_DIR, Form, SETTINGS, Setting};

pub const PORT_COUNT: u16 = 10;

#[derive(Clone)]
pub struct Config {
    pub first_port: u16,
    pub home: Option<PathBuf>,
    pub data_dir: PathBuf,
    /// The folder for Load unpacked, if the user chose one.
    pub extension_dir: Option<PathBuf>,
    /// The Chrome profile to use, if the user chose one.
    pub profile: Option<String>,
    /// The program for `--launch`, if the user chose one.
    pub chrome: Option<String>,
    /// `None` stands for the parent process, and 0 for no owner.
    pub owner_pid: Option<u32>,
    pub log_level: LevelFilter,
    /// The folders that uploads may come from.
    pub upload_dirs: Vec<PathBuf>,
    pub call_log: bool,
    pub http_token: Option<String>,
    /// How long a shell session lasts without a call.
    pub session_idle_seconds: u32,
    pub toolsets: Selection,
    pub services: Services,
    /// What the worker is told. The policy is that of the start; [`Self::current_policy`] has today's.
    pub settings: Settings,
    /// Every value that the user gave, the weakest source first.
    pub given: Vec<Given>,
    /// The file that the host lists are followed in. Without one they stay as they are.
    pub file: Option<PathBuf>,
}

/// The outside services that tools may post to. Their keys never leave the relay for Chrome.
#[derive(Clone)]
pub struct Services {
    /// One of [`table::BACKENDS`].
    pub backend: String,
    pub exa_key: Option<String>,
    pub youcom_key: Option<String>,
    pub model_url: Option<Url>,
    pub model: Option<String>,
    pub model_key: Option<String>,
}

/// One value, as the user wrote it.
#[derive(Clone)]
pub struct Given {
    pub setting: &'static Setting,
    pub text: String,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    File { line: usize },
    Variable,
    Flag,
}

impl Config {
    /// Reads the variables and the flags, which say where the file is. `flags` pairs the keys of
    /// settings with their values on the command line.
    pub fn of_command(flags: &[(&str, &str)]) -> Result<Self> {
        let variable = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
        Self::of_process(std::env::home_dir(), &variable, flags)
    }

    pub(crate) fn of_process(
        home: Option<PathBuf>,
        variable: &dyn Fn(&str) -> Option<String>,
        flags: &[(&str, &str)],
    ) -> Result<Self> {
        let variables = SETTINGS
            .iter()
            .filter_map(|setting| Given::new(setting, &variable(setting.variable)?, Source::Variable));
        let flags = flags.iter().filter_map(|(key, text)| Given::new(table::find(key)?, text, Source::Flag));
        let mut blank = Self::defaults(home);
        if let Some(level) = variable("MCP_LOG_LEVEL").and_then(|name| table::log_level(&name)) {
            blank.log_level = level;
        }
        let mut config = blank.with(variables.chain(flags).collect())?;
        if config.data_dir.as_os_str().is_empty() {
            let hint = format!("Set HOME or {DATA_DIR}.");
            return Err(Error::new(Kind::Configuration, "there is no home folder", hint));
        }
        config.file = Some(config.data_dir.join(file::NAME));
        Ok(config)
    }

    /// Adds what the file says now.
    pub fn with_file(&self) -> Result<Self> {
        match &self.file {
            Some(path) => self.with_text(&file::read(path)?),
            None => Ok(self.clone()),
        }
    }

    /// Adds what the file would say with this text.
    pub fn with_text(&self, text: &str) -> Result<Self> {
        let mut given = file::parse(text).map_err(|(line, cause, hint)| self.damage(line, &cause, hint))?;
        given.extend(self.given.iter().filter(|given| !matches!(given.source, Source::File { .. })).cloned());
        let blank =
            Self { file: self.file.clone(), log_level: self.log_level, ..Self::defaults(self.home.clone()) };
        blank.with(given)
    }

    /// The host lists as they stand now. A file that is damaged is an error, and never an empty list.
    pub fn current_policy(&self) -> Result<Policy> {
        Ok(self.with_file()?.settings.policy)
    }

    /// The values that are in force for a setting: one at most, unless its sources add up.
    pub fn in_force(&self, setting: &Setting) -> Vec<&Given> {
        let mut given: Vec<_> = self.given.iter().filter(|given| given.setting.key == setting.key).collect();
        given.split_off(if setting.adds_up() { 0 } else { given.len().saturating_sub(1) })
    }

    fn defaults(home: Option<PathBuf>) -> Self {
        let services = Services {
            backend: table::BACKENDS[0].into(),
            exa_key: None,
            youcom_key: None,
            model_url: None,
            model: None,
            model_key: None,
        };
        Self {
            first_port: 17880,
            data_dir: home.as_ref().map(|home| home.join(".browser-mcp")).unwrap_or_default(),
            home,
            extension_dir: None,
            profile: None,
            chrome: None,
            owner_pid: None,
            log_level: LevelFilter::INFO,
            upload_dirs: Vec::new(),
            call_log: true,
            http_token: None,
            session_idle_seconds: 1800,
            toolsets: Selection::default(),
            services,
            settings: Settings { tab_idle_ms: 1_800_000, ..Settings::default() },
            given: Vec::new(),
            file: None,
        }
    }

    /// A value that a stronger source replaces must be valid too.
    fn with(mut self, all: Vec<Given>) -> Result<Self> {
        for given in &all {
            (given.setting.apply)(&mut self, &given.text).ok_or_else(|| self.refusal(given))?;
        }
        Ok(Self { given: all, ..self })
    }

    fn refusal(&self, Given { setting, text, source }: &Given) -> Error {
        let value = if setting.form == Form::Secret {
            "unfit".into()
        } else {
            format!("{:?}", format!("{text:.300}"))
        };
        let hint = format!("Set it to {}.", (setting.wanted)());
        match source {
            Source::File { line } => self.damage(*line, &format!("{} is {value}", setting.key), hint),
            _ => Error::new(Kind::Configuration, format!("{} is {value}", setting.variable), hint),
        }
    }

    fn damage(&self, line: usize, cause: &str, hint: String) -> Error {
        let path = self.file.as_deref().unwrap_or(Path::new(file::NAME)).display();
        Error::new(Kind::Configuration, format!("{path}, line {line}: {cause}"), hint)
    }
}

impl Given {
    /// A blank value counts as unset.
    fn new(setting: &'static Setting, text: &str, source: Source) -> Option<Self> {
        Some(Self { setting, text: text.trim().into(), source }).filter(|given| !given.text.is_empty())
    }
}

/// The path with `~` expanded, if that makes it absolute.
pub fn absolute(text: &str, home: Option<&Path>) -> Option<PathBuf> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => home?.join(rest),
        Err(_) => text.into(),
    };
    path.is_absolute().then_some(path)
}
