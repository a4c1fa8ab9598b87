//! `session list` and `session end`.

use ext_core::{Error, Kind, Result};
use relay::config::Config;
use serde_json::json;

use crate::print;
use crate::serve::session::{Facts, Name, client};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show the sessions that run.
    List {
        /// Print them as JSON.
        #[arg(long)]
        json: bool,
    },
    /// End a session, and close its tabs.
    End { name: Name },
}

pub async fn run(config: &Config, action: Action) -> Result<()> {
    match action {
        Action::List { json: true } => print(&format!("{:#}", json!(client::list(config).await?))),
        Action::List { json: false } => {
            let all = client::list(config).await?;
            if all.is_empty() {
                eprintln!("No session runs. `browser-mcp call --session NAME` starts one.");
            }
            all.iter().try_for_each(|facts| print(&line(facts)))
        }
        Action::End { name } if client::end(config, &name).await? => print(&format!("Ended {}.", name.0)),
        Action::End { name } => Err(Error::new(
            Kind::UnknownSession,
            format!("no session {} runs", name.0),
            "It may have ended when it was idle. `browser-mcp session list` shows those that run.",
        )),
    }
}

fn line(Facts { name, pid, calls, idle_seconds, launch }: &Facts) -> String {
    let state = idle_seconds.map_or("working".into(), |seconds| format!("idle for {seconds} s"));
    format!("{name:<20} {state}, calls: {calls}, process {pid}{}", if *launch { ", --launch" } else { "" })
}
