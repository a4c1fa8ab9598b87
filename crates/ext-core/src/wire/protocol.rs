//! The bridge between a relay and the worker: JSON text messages over a loopback WebSocket.
//!
//! The relay opens with `Challenge`, the worker answers `Hello`, the relay proves itself with
//! `Welcome`, and the worker names itself with `Ready`. Nothing else counts before that.

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::Sha256;

use super::definition::Permissions;
use super::download::NewFile;
use super::service::{Entry, Post};
use super::tool::Reply;
use crate::base::policy::Policy;
use crate::{Error, Result};

/// The files that a relay writes into the extension's folder.
pub const PAIRING_FILE: &str = "pairing.json";
pub const PORTS_FILE: &str = "ports.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub secret: String,
}

/// One running relay in [`PORTS_FILE`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RelayAddress {
    pub port: u16,
    pub session: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWorker {
    Challenge {
        nonce: String,
    },
    Welcome {
        proof: String,
        session: String,
        settings: Settings,
    },
    Call {
        id: u64,
        client: String,
        tool: String,
        arguments: Value,
    },
    Cancel {
        id: u64,
    },
    Ping {
        id: u64,
    },
    Answer {
        id: u64,
        answer: Result<Value>,
    },
    /// The host lists have changed.
    Policy(Policy),
    /// Another relay has started or ended.
    RelaysChanged,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToRelay {
    Hello {
        /// The relay that the worker looks for. Another may have that port by now.
        session: String,
        nonce: String,
        proof: String,
    },
    Ready(Identity),
    /// What a call is doing now, for progress notifications.
    Stage {
        id: u64,
        stage: String,
    },
    Done {
        id: u64,
        outcome: Result<Reply>,
    },
    Pong {
        id: u64,
        paused: bool,
    },
    Ask {
        id: u64,
        /// The call that asks.
        call: u64,
        question: Question,
    },
    /// The user has stopped all that is running, so transfers end too.
    Stopped(Error),
}

/// What only the relay can do or find out.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The addresses of a host name.
    Resolve(String),
    /// The [`FileFacts`] of a file that may be uploaded.
    File(String),
    /// A part of such a file, in base64.
    FilePart { path: String, offset: u64, bytes: u64 },
    /// Writes a new file, and answers with a [`super::download::Written`].
    Save(NewFile),
    /// The [`super::download::Written`] of a file that Chrome has saved at this path.
    Measure(String),
    /// Keeps a text for `browser_read_page`, and answers with its id.
    Shelve { about: Value, text: String },
    /// Adds a text to the journal, and answers with its number.
    Keep { names: Vec<String>, text: String },
    /// A [`super::service::Recalled`] from the journal.
    Recall(Entry),
    /// The user's choice in `BROWSER_BACKEND`.
    SearchBackend,
    /// Fails unless a model is configured.
    NeedModel,
    /// A [`super::service::Posted`], or nothing if that takes too long.
    Post(Post),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileFacts {
    pub name: String,
    pub media_type: String,
    pub bytes: u64,
}

/// One relay's choices. The worker applies them to that relay's calls alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub policy: Policy,
    pub permissions: Permissions,
    /// Whether page tools add their state as data.
    pub structured: bool,
    /// How long the tabs of page tools stay open without a call.
    pub tab_idle_ms: u32,
    /// The factor on the pauses between requests to a site.
    pub site_pace: Option<f64>,
    /// Page loads an hour and a day, for the sites whose own budget the user has changed.
    pub site_budgets: std::collections::BTreeMap<String, [u32; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    /// Tells this Chrome profile from others that load the same folder.
    pub profile: String,
    pub version: String,
    pub build_id: String,
}

/// Who gives a proof, so that neither side can echo the other's.
#[derive(Clone, Copy)]
pub enum Party {
    Worker,
    Relay,
}

/// What a proof covers. With the port in it, a squatter cannot pass a proof on to a real relay.
pub struct Transcript<'a> {
    pub port: u16,
    pub relay_nonce: &'a str,
    pub worker_nonce: &'a str,
}

impl Transcript<'_> {
    pub fn proof(&self, party: Party, secret: &str) -> String {
        hex::encode(self.mac(party, secret).finalize().into_bytes())
    }

    /// Compares in constant time.
    pub fn verifies(&self, party: Party, secret: &str, proof: &str) -> bool {
        hex::decode(proof).is_ok_and(|proof| self.mac(party, secret).verify_slice(&proof).is_ok())
    }

    fn mac(&self, party: Party, secret: &str) -> Hmac<Sha256> {
        let party = match party {
            Party::Worker => "worker",
            Party::Relay => "relay",
        };
        let message =
            format!("browser-mcp\n{party}\n{}\n{}\n{}", self.port, self.relay_nonce, self.worker_nonce);
        Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes any key length").chain_update(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_holds_for_one_secret_party_port_and_nonce() {
        let transcript = Transcript { port: 1, relay_nonce: "r", worker_nonce: "w" };
        let proof = transcript.proof(Party::Worker, "secret");
        assert!(transcript.verifies(Party::Worker, "secret", &proof));
        assert!(!transcript.verifies(Party::Worker, "other", &proof));
        assert!(!transcript.verifies(Party::Relay, "secret", &proof));
        assert!(!transcript.verifies(Party::Worker, "secret", ""));
        assert!(!Transcript { port: 2, ..transcript }.verifies(Party::Worker, "secret", &proof));
        assert!(!Transcript { relay_nonce: "x", ..transcript }.verifies(Party::Worker, "secret", &proof));
    }
}
