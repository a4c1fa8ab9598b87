//! The relay's end of the bridge: it listens on loopback and chooses among connected profiles.

pub mod folder;
mod handshake;
mod link;
mod post;
pub mod progress;
mod questions;
mod status;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ext_core::base::policy::Policy;
use ext_core::wire::protocol::RelayAddress;
use ext_core::{Error, Kind, Result};
use jiff::Timestamp;
use tokio::sync::watch;

use self::folder::Folder;
pub use self::link::Link;
use self::questions::Questions;
use crate::config::build_info::Build;
use crate::config::{Config, PORT_COUNT};
use crate::lock;
use crate::store::Store;

/// By this time after a relay's start, every running profile has found it.
const FOUND_BY: Duration = Duration::from_millis(ext_core::wire::limits::DISCOVERY_MS as u64 + 1000);
/// How often the list of relays is looked at, which costs us far less than it costs Chrome.
const ROLL_CALL: Duration = Duration::from_millis(100);
/// How often the settings and the extension's folders are looked at.
const UPKEEP: Duration = Duration::from_millis(500);
/// An editor empties a file before it writes it, and has done so within this time.
const SAVE_TIME: Duration = Duration::from_millis(30);

pub struct Bridge {
    pub address: RelayAddress,
    pub folders: Vec<Folder>,
    pub state: watch::Sender<State>,
    questions: Arc<Questions>,
    /// Why the user last stopped all that was running.
    stop: watch::Sender<Option<Error>>,
    config: Config,
    /// The host lists, as the settings last gave them whole.
    policy: Mutex<Policy>,
    secrets: Vec<String>,
    started: Instant,
    stopped: watch::Sender<bool>,
}

#[derive(Default)]
pub struct State {
    pub links: Vec<Arc<Link>>,
    /// The profile that calls go to.
    pub chosen: Option<String>,
    /// Profiles that were connected beside the chosen one. They never take its place.
    rivals: Vec<String>,
    pub last_seen: Option<Timestamp>,
    /// Whether an extension has come with the wrong secret.
    pub met_stranger: bool,
}

impl Bridge {
    pub fn start(
        config: &Config,
        build: &Build,
        folders: Vec<Folder>,
        store: Arc<Store>,
    ) -> Result<Arc<Self>> {
        let (listener, port) = listen(config.first_port).map_err(|cause| {
            Error::new(
                Kind::Configuration,
                format!("cannot listen on 127.0.0.1: {cause}"),
                "Allow this program to use loopback.",
            )
        })?;
        let address = RelayAddress { port, session: crate::random_id() };
        let join = |folder: &Folder| {
            folder.join(build, &address).map_err(|cause| {
                let message = format!("cannot use {} for the extension: {cause}", folder.0.display());
                Error::new(
                    Kind::Configuration,
                    message,
                    "Set BROWSER_MCP_EXTENSION_DIR to an empty folder that you can write to.",
                )
            })
        };
        let secrets = folders.iter().map(join).collect::<Result<_>>()?;
        let state = watch::Sender::new(State { chosen: config.profile.clone(), ..State::default() });
        let bridge = Arc::new(Self {
            address,
            folders,
            state,
            questions: Arc::new(Questions::new(config.clone(), store)),
            stop: watch::Sender::new(None),
            config: config.clone(),
            policy: Mutex::new(config.settings.policy.clone()),
            secrets,
            started: Instant::now(),
            stopped: watch::Sender::new(false),
        });
        bridge.spawn(bridge.clone().accept(listener));
        bridge.spawn(bridge.clone().keep_up());
        bridge.spawn(bridge.clone().announce_relays());
        Ok(bridge)
    }

    /// Runs a task until the bridge stops.
    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mut stopped = self.stopped.subscribe();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                _ = stopped.wait_for(|stopped| *stopped) => {}
                () = task => {}
            }
        });
    }

    /// Closes the port and the links, upon which the worker lets go of this relay's tabs.
    pub fn stop(&self) {
        self.stopped.send_replace(true);
        for folder in &self.folders {
            if let Err(cause) = folder.leave(&self.address) {
                tracing::debug!("cannot unlist the relay in {}: {cause}", folder.0.display());
            }
        }
    }

    /// Tells the workers of other relays that start, which cannot reach them.
    async fn announce_relays(self: Arc<Self>) {
        let mut known = Vec::new();
        loop {
            tokio::time::sleep(ROLL_CALL).await;
            let listed: Vec<_> = self.folders.iter().flat_map(|folder| folder.relays()).collect();
            if std::mem::replace(&mut known, listed) != known {
                self.state.borrow().links.iter().for_each(|link| link.announce_relays());
            }
        }
    }

    async fn keep_up(self: Arc<Self>) {
        loop {
            tokio::time::sleep(UPKEEP).await;
            // Each call reports damaged settings. Until they are mended, open tabs keep the last lists.
            drop(self.follow_settings());
            for (folder, secret) in self.folders.iter().zip(&self.secrets) {
                if let Err(cause) = folder.mend(&self.address, secret) {
                    tracing::debug!("cannot list the relay in {}: {cause}", folder.0.display());
                }
            }
        }
    }

    /// Reads the host lists afresh, and tells the worker of a change ahead of any later call.
    pub fn follow_settings(&self) -> Result<Policy> {
        let mut policy = self.config.current_policy()?;
        let mut known = lock(&self.policy);
        if policy != *known {
            // Calls must reach the worker in their order, so none may pass this rare wait.
            std::thread::sleep(SAVE_TIME);
            policy = self.config.current_policy()?;
            known.clone_from(&policy);
        }
        self.state.borrow().links.iter().for_each(|link| link.tell(&policy));
        Ok(policy)
    }

    /// Resolves with the reason when the user next stops all that is running, counted from this call.
    pub fn next_stop(&self) -> impl Future<Output = Error> + use<> {
        let mut stops = self.stop.subscribe();
        async move {
            match stops.changed().await.ok().and_then(|()| stops.borrow().clone()) {
                Some(reason) => reason,
                None => std::future::pending().await,
            }
        }
    }

    async fn accept(self: Arc<Self>, listener: tokio::net::TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.spawn(self.clone().serve(stream)),
                // Out of file descriptors, most likely, which only time mends.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: tokio::net::TcpStream) {
        let policy = lock(&self.policy).clone();
        let Some((socket, identity)) = handshake::admit(&self, stream, &policy).await else { return };
        tracing::debug!("profile {} connected with build {}", identity.profile, identity.build_id);
        let (link, outbox) = Link::new(identity, policy);
        link.tell(&lock(&self.policy));
        self.state.send_modify(|state| {
            state.links.push(link.clone());
            state.met_stranger = false;
        });
        link.run(socket, outbox, &self).await;
        self.state.send_modify(|state| {
            if state.chosen.as_ref() == Some(&link.identity.profile) {
                state.rivals.extend(state.links.iter().map(|other| other.identity.profile.clone()));
            }
            state.links.retain(|other| !Arc::ptr_eq(other, &link));
            state.last_seen = Some(Timestamp::now());
        });
    }

    /// The link for calls. Any `patience` lasts at least until Chrome has had time to find a new relay.
    pub async fn link(&self, patience: Duration) -> Option<Arc<Link>> {
        let mut changes = self.state.subscribe();
        let found = async {
            loop {
                if let Some(link) = self.choose() {
                    return link;
                }
                // The choice also changes when the wait for the usual profile ends.
                drop(tokio::time::timeout(UPKEEP, changes.changed()).await);
            }
        };
        let unfound =
            if patience.is_zero() { patience } else { FOUND_BY.saturating_sub(self.started.elapsed()) };
        tokio::time::timeout(patience.max(unfound), found).await.ok()
    }

    /// Keeps to one profile: the user's choice, else the one in use, else the one used first.
    fn choose(&self) -> Option<Arc<Link>> {
        let state = self.state.borrow();
        let link_of =
            |profile: &str| state.links.iter().rfind(|link| link.identity.profile == profile).cloned();
        let current = state.chosen.as_deref().and_then(link_of);
        if current.is_some() || self.config.profile.is_some() {
            return current;
        }
        let newcomer =
            state.links.iter().find(|link| !state.rivals.contains(&link.identity.profile))?.clone();
        let link = match std::fs::read_to_string(self.usual_profile_file()) {
            Ok(usual) if state.chosen.is_none() => {
                link_of(&usual).or((self.started.elapsed() > FOUND_BY).then_some(newcomer))?
            }
            Ok(_) => newcomer,
            Err(_) => {
                // Without the file the choice still holds for this run.
                drop(folder::write_private(&self.usual_profile_file(), newcomer.identity.profile.as_bytes()));
                newcomer
            }
        };
        drop(state);
        self.state.send_modify(|state| state.chosen = Some(link.identity.profile.clone()));
        Some(link)
    }

    pub fn has_served_before(&self) -> bool {
        self.usual_profile_file().exists()
    }

    fn usual_profile_file(&self) -> PathBuf {
        self.folders[0].0.join("usual-profile")
    }
}

/// Takes the first free port of the pool, or any free port once those are taken.
fn listen(first_port: u16) -> io::Result<(tokio::net::TcpListener, u16)> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener =
        (0..PORT_COUNT).find_map(|step| bind(first_port + step).ok()).map_or_else(|| bind(0), Ok)?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    Ok((tokio::net::TcpListener::from_std(listener)?, port))
}
