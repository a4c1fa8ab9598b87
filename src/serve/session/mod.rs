//! Shell sessions: a named relay in a background process, so that commands share a tab, ids and cursors.
//!
//! The process holds a lock for as long as it lives, and writes its loopback port and a token to a file
//! that only this user can read. A command sends the token, gets [`Said::Ready`], and sends one request.
//! Each message is a line of JSON.

pub mod client;
pub mod server;

use std::fs::File;
use std::path::PathBuf;

use ext_core::{Error, Kind, Result};
use relay::bridge::folder::create_private_dir;
use relay::config::{Config, Source};
use relay::{Answer, Update};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};

/// Windows takes a file named `con` or `nul` for a device.
const FILE_PREFIX: &str = "session-";

/// A session's name, in lower case because some file systems know no other.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(pub String);

impl std::str::FromStr for Name {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_fit = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        match text.len() <= 64 && text.starts_with(char::is_alphanumeric) && text.chars().all(is_fit) {
            true => Ok(Self(text.to_lowercase())),
            false => Err(
                "use up to 64 letters, digits, hyphens, underscores and dots, with a letter or digit first",
            ),
        }
    }
}

impl Name {
    fn file(&self, config: &Config, ending: &str) -> PathBuf {
        folder(config).join(format!("{FILE_PREFIX}{}.{ending}", self.0))
    }

    fn lock_file(&self, config: &Config, ending: &str) -> Result<File> {
        create_private_dir(&folder(config)).and_then(|()| File::create(self.file(config, ending))).map_err(
            |cause| {
                let message = format!("cannot write to {}: {cause}", folder(config).display());
                Error::new(
                    Kind::Configuration,
                    message,
                    "Set BROWSER_MCP_DATA_DIR to a folder that you can write to.",
                )
            },
        )
    }
}

fn folder(config: &Config) -> PathBuf {
    config.data_dir.join("sessions")
}

/// How to reach a session.
#[derive(Serialize, Deserialize)]
struct Door {
    port: u16,
    token: String,
}

#[derive(Serialize, Deserialize)]
enum Request {
    Call { tool: String, arguments: Value, choices: Choices },
    Facts,
    End,
}

#[derive(Serialize, Deserialize)]
enum Said {
    Ready,
    Progress(Update),
    Done(Result<Answer>),
    Facts(Facts),
}

#[derive(Serialize, Deserialize)]
pub struct Facts {
    pub name: String,
    pub pid: u32,
    pub calls: u64,
    /// `None` while a call runs.
    pub idle_seconds: Option<u64>,
    pub launch: bool,
}

/// The flags and variables of a command. A session keeps those of the command that started it.
#[derive(Serialize, Deserialize)]
struct Choices(Vec<(String, String)>);

impl Choices {
    fn of(config: &Config, launch: bool) -> Self {
        const OF_NO_EFFECT: [&str; 5] =
            ["data_dir", "owner_pid", "log_level", "tools", "session_idle_seconds"];
        let given = config.given.iter().filter(|given| {
            !matches!(given.source, Source::File { .. }) && !OF_NO_EFFECT.contains(&given.setting.key)
        });
        let given = given.map(|given| (given.setting.key.into(), given.text.clone()));
        Self(given.chain(launch.then(|| ("--launch".into(), String::new()))).collect())
    }

    /// A later command may leave a choice out. One that it adds, such as `--read-only`, would not hold.
    fn cover(&self, later: &Self, name: &Name) -> Result<()> {
        let Some((key, _)) = later.0.iter().find(|choice| !self.0.contains(choice)) else { return Ok(()) };
        Err(Error::new(
            Kind::Configuration,
            format!("the session {} was started without this command's {key}, so nothing was done", name.0),
            format!("Use another name, or run `browser-mcp session end {}` first.", name.0),
        ))
    }
}

struct Incoming(BufReader<OwnedReadHalf>);
struct Outgoing(OwnedWriteHalf);

fn split(stream: TcpStream) -> (Incoming, Outgoing) {
    drop(stream.set_nodelay(true));
    let (incoming, outgoing) = stream.into_split();
    (Incoming(BufReader::new(incoming)), Outgoing(outgoing))
}

impl Incoming {
    /// `None` stands for the end, and for a line that is too long or cannot be read.
    async fn next<T: DeserializeOwned>(&mut self, max_bytes: usize) -> Option<T> {
        let mut line = Vec::new();
        (&mut self.0).take(max_bytes as u64).read_until(b'\n', &mut line).await.ok()?;
        serde_json::from_slice(&line).ok()
    }
}

impl Outgoing {
    async fn send(&mut self, message: &impl Serialize) -> Option<()> {
        self.0.write_all((serde_json::to_string(message).ok()? + "\n").as_bytes()).await.ok()
    }
}
