//! The definition of `browser_status`, which the relay answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wire::tool::{Effect, Record, Tool};

/// Says whether Chrome is connected and, if not, the fix.
#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Tool for Status {
    const NAME: &str = "browser_status";
    const EFFECT: Effect = Effect::READS_LOCALLY;
    type Output = Record<Report>;
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    pub state: State,
    pub connected: bool,
    pub paused: bool,
    pub bridge_port: Option<u16>,
    pub bridge_port_pool: [u16; 2],
    pub extension_dir: Option<String>,
    pub extension_version: Option<String>,
    pub extension_build_id: Option<String>,
    pub profile: Option<String>,
    pub profiles: Vec<String>,
    pub server_version: Option<String>,
    pub install_mode: Option<InstallMode>,
    pub project_root: Option<String>,
    pub source_commit: Option<String>,
    pub upgrade_check_command: Option<String>,
    pub upgrade_apply_command: Option<String>,
    pub restart_instruction: Option<String>,
    pub last_seen_at: Option<String>,
    pub detail: String,
}

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NotStarted,
    Disconnected,
    Connected,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InstallMode {
    Source,
    Package,
}
