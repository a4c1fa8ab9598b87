//! The MCP clients, and where each keeps its servers.

use std::path::PathBuf;

use ext_core::{Error, Kind, Result};
use relay::config::Config;

use super::edit::Format;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
    #[value(alias = "devin")]
    Windsurf,
}

/// What the files' paths depend on.
pub struct Places {
    /// As [`std::env::consts::OS`].
    system: &'static str,
    home: PathBuf,
    project: PathBuf,
    variable: fn(&str) -> Option<PathBuf>,
}

impl Places {
    pub fn here(config: &Config) -> Result<Self> {
        let homeless = || Error::new(Kind::Configuration, "there is no home folder", "Set HOME.");
        Ok(Self {
            system: std::env::consts::OS,
            home: config.home.clone().ok_or_else(homeless)?,
            project: std::env::current_dir().map_err(Error::internal)?,
            variable: |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute()),
        })
    }

    fn folder(&self, variable: &str, in_home: &str) -> PathBuf {
        (self.variable)(variable).unwrap_or_else(|| self.home.join(in_home))
    }

    fn application_settings(&self) -> PathBuf {
        match self.system {
            "macos" => self.home.join("Library/Application Support"),
            "windows" => self.folder("APPDATA", "AppData/Roaming"),
            _ => self.folder("XDG_CONFIG_HOME", ".config"),
        }
    }

    /// Windsurf is now Devin Desktop, whose default agent reads this folder. On macOS too it is under `.config`.
    fn devin(&self) -> Option<PathBuf> {
        let settings =
            if self.system == "macos" { self.home.join(".config") } else { self.application_settings() };
        Some(settings.join("devin")).filter(|folder| folder.is_dir())
    }

    /// The packaged Claude Desktop of Windows reads a private copy of its folder.
    fn packaged_claude(&self) -> Option<PathBuf> {
        let packages = self.folder("LOCALAPPDATA", "AppData/Local").join("Packages").read_dir().ok()?;
        let ours =
            packages.flatten().filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
        ours.map(|package| package.path().join("LocalCache/Roaming/Claude").join(DESKTOP_FILE))
            .find(|file| file.exists())
    }
}

const CASCADE_FILE: &str = ".codeium/windsurf/mcp_config.json";
const DESKTOP_FILE: &str = "claude_desktop_config.json";

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini CLI",
            Self::Windsurf => "Windsurf",
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            Self::Vscode => Format::Json { servers: "servers", typed: true },
            _ => Format::Json { servers: "mcpServers", typed: false },
        }
    }

    /// Cursor has dropped the tools beyond 40, counted over all servers.
    pub fn has_tool_cap(self) -> bool {
        self == Self::Cursor
    }

    pub fn user_file(self, places: &Places) -> PathBuf {
        match self {
            Self::ClaudeCode => places.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            Self::ClaudeDesktop => (places.packaged_claude())
                .unwrap_or_else(|| places.application_settings().join("Claude").join(DESKTOP_FILE)),
            Self::Codex => places.folder("CODEX_HOME", ".codex").join("config.toml"),
            Self::Cursor => places.home.join(".cursor/mcp.json"),
            Self::Vscode => places.application_settings().join("Code/User/mcp.json"),
            Self::Gemini => places.folder("GEMINI_CLI_HOME", "").join(".gemini/settings.json"),
            Self::Windsurf => {
                places.devin().map_or(places.home.join(CASCADE_FILE), |folder| folder.join("mcp_config.json"))
            }
        }
    }

    /// A user's file that the client read earlier, and that may still hold our entry.
    pub fn former_file(self, places: &Places) -> Option<PathBuf> {
        places.devin().filter(|_| self == Self::Windsurf).map(|_| places.home.join(CASCADE_FILE))
    }

    /// The folder that the client loads skills from. Claude Desktop has no shell, and so none.
    pub fn skills(self, places: &Places, user: bool) -> Option<PathBuf> {
        let root = if user { &places.home } else { &places.project };
        Some(match self {
            Self::ClaudeCode if user => places.folder("CLAUDE_CONFIG_DIR", ".claude").join("skills"),
            Self::ClaudeCode => root.join(".claude/skills"),
            Self::ClaudeDesktop => return None,
            Self::Gemini if user => places.folder("GEMINI_CLI_HOME", "").join(".gemini/skills"),
            Self::Windsurf => root.join(if user { ".codeium/windsurf/skills" } else { ".windsurf/skills" }),
            Self::Codex | Self::Cursor | Self::Vscode | Self::Gemini => root.join(".agents/skills"),
        })
    }

    pub fn project_file(self, places: &Places) -> Option<PathBuf> {
        Some(places.project.join(match self {
            Self::ClaudeCode => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
            Self::Gemini => ".gemini/settings.json",
            Self::ClaudeDesktop | Self::Windsurf => return None,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_file_that_claude_desktop_really_reads() {
        let home = tempfile::tempdir().unwrap();
        let file_on = |system| {
            let places =
                Places { system, home: home.path().into(), project: PathBuf::new(), variable: |_| None };
            Client::ClaudeDesktop.user_file(&places)
        };
        let in_folder = |folder: &str| home.path().join(folder).join(DESKTOP_FILE);
        assert_eq!(file_on("macos"), in_folder("Library/Application Support/Claude"));
        assert_eq!(file_on("windows"), in_folder("AppData/Roaming/Claude"));

        let packaged = in_folder("AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude");
        relay::bridge::folder::write_private(&packaged, b"{}").unwrap();
        assert_eq!(file_on("windows"), packaged);
    }
}
