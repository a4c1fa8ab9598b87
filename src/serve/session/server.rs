//! The background process of a session.

use std::cell::Cell;
use std::io::Write;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use ext_core::tools::catalog;
use ext_core::wire::limits::MESSAGE_BYTES;
use ext_core::{Error, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use relay::bridge::folder::write_private;
use relay::config::Config;
use relay::{Answer, Progress, Relay, random_id};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use super::{Choices, Door, Facts, Name, Outgoing, Request, Said, split};
use crate::serve::{connect, owner};

const TOKEN_BYTES: usize = 100;
const TOKEN_TIME: Duration = Duration::from_secs(5);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

struct Session {
    name: Name,
    relay: Relay,
    launch: bool,
    token: String,
    work: Cell<Work>,
    ended: Notify,
}

#[derive(Clone, Copy)]
struct Work {
    calls: u64,
    running: u32,
    last: Instant,
}

/// The process's whole life. Its one line on stdout tells the command whether it has started.
pub async fn keep(config: Result<Config>, launch: bool, name: Name) -> Result<()> {
    // It must outlive the command, its process group and its terminal.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let started = start(config, launch, name).await;
    drop(writeln!(std::io::stdout(), "{}", json!(started.as_ref().map(|_| ()))));
    let (lock, listener, session) = started?;
    let idle_time = Duration::from_secs(session.relay.config.session_idle_seconds.into());
    let dismissed = owner::dismissed(Some(0));
    tokio::pin!(dismissed);
    let mut commands = FuturesUnordered::new();
    loop {
        let idle_at = session.work.get().last + idle_time;
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => commands.push(session.serve(stream)),
                // Out of file descriptors, most likely, which only time mends.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(_) = commands.next() => {}
            () = tokio::time::sleep_until(idle_at.into()), if commands.is_empty() => break,
            () = session.ended.notified() => break,
            () = &mut dismissed => break,
        }
    }
    drop(std::fs::remove_file(session.name.file(&session.relay.config, "json")));
    drop((commands, listener));
    drop((session, lock));
    Ok(())
}

async fn start(
    config: Result<Config>,
    launch: bool,
    name: Name,
) -> Result<(std::fs::File, TcpListener, Session)> {
    let config = config?;
    let (lock, door) = (name.lock_file(&config, "lock")?, name.file(&config, "json"));
    // A session that was killed has left its door, and another program may have that port by now.
    drop(std::fs::remove_file(&door));
    lock.lock().map_err(Error::internal)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Error::internal)?;
    let (port, token) = (listener.local_addr().map_err(Error::internal)?.port(), random_id() + &random_id());
    let relay = connect::start(config, launch)?;
    write_private(&door, &serde_json::to_vec(&Door { port, token: token.clone() })?)
        .map_err(Error::internal)?;
    let work = Cell::new(Work { calls: 0, running: 0, last: Instant::now() });
    Ok((lock, listener, Session { name, relay, launch, token, work, ended: Notify::new() }))
}

impl Session {
    async fn serve(&self, stream: TcpStream) -> Option<()> {
        let (mut incoming, mut outgoing) = split(stream);
        let token: String = tokio::time::timeout(TOKEN_TIME, incoming.next(TOKEN_BYTES)).await.ok()??;
        bool::from(token.as_bytes().ct_eq(self.token.as_bytes())).then_some(())?;
        outgoing.send(&Said::Ready).await?;
        let said = match incoming.next(MESSAGE_BYTES).await? {
            Request::Facts => Said::Facts(self.facts()),
            Request::End => {
                self.ended.notify_one();
                return None;
            }
            Request::Call { tool, arguments, choices } => {
                let progress = Progress::default();
                self.work.update(|work| Work { calls: work.calls + 1, running: work.running + 1, ..work });
                let outcome = tokio::select! {
                    outcome = self.call(&tool, arguments, &choices, &progress) => Some(outcome),
                    // A command that is interrupted cancels its call.
                    _ = incoming.next::<Request>(1) => None,
                    () = report(&progress, &mut outgoing) => None,
                };
                self.work.update(|work| Work { running: work.running - 1, last: Instant::now(), ..work });
                Said::Done(outcome?)
            }
        };
        outgoing.send(&said).await
    }

    async fn call(
        &self,
        tool: &str,
        arguments: Value,
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Answer> {
        Choices::of(&self.relay.config, self.launch).cover(choices, &self.name)?;
        let outdated = || {
            let hint = format!("Run `browser-mcp session end {}`, and call again.", self.name.0);
            Error::invalid(format!("the session is of an older build, which has no tool {tool}"), hint)
        };
        let tool = catalog::find(tool).ok_or_else(outdated)?;
        self.relay.call(&format!("shell session {}", self.name.0), tool, arguments, progress).await
    }

    fn facts(&self) -> Facts {
        let Work { calls, running, last } = self.work.get();
        let idle_seconds = (running == 0).then(|| last.elapsed().as_secs());
        Facts { name: self.name.0.clone(), pid: std::process::id(), calls, idle_seconds, launch: self.launch }
    }
}

/// Ends only when the command has gone.
async fn report(progress: &Progress, outgoing: &mut Outgoing) {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        if outgoing.send(&Said::Progress(progress.latest())).await.is_none() {
            return;
        }
    }
}
