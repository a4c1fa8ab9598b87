//! `browser-mcp upgrade`: fast-forwards a source checkout and rebuilds the running program.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use serde::Serialize;
use serde_json::json;

use crate::{BUILD, print};

/// The reason why the upgrade is blocked.
type Result<T> = std::result::Result<T, String>;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only compare with the upstream branch. This is the default.
    #[arg(long, conflicts_with = "apply")]
    check: bool,
    /// Fast-forward and rebuild.
    #[arg(long)]
    apply: bool,
    /// Print the outcome as JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    UpToDate,
    Behind,
    Ahead,
    Diverged,
    Blocked,
    #[default]
    Unsupported,
}

/// The fields are printed in this order, which is alphabetical.
#[derive(Debug, Default, Serialize)]
struct Outcome {
    action: &'static str,
    ahead: Option<u32>,
    behind: Option<u32>,
    branch: Option<String>,
    changed: bool,
    dependencies_synced: bool,
    detail: String,
    dirty: Option<bool>,
    extension_reload_automatic: bool,
    install_mode: &'static str,
    local_commit: Option<String>,
    ok: bool,
    project_root: Option<String>,
    remote_commit: Option<String>,
    restart_required: bool,
    server_version: &'static str,
    state: State,
    update_available: Option<bool>,
    upstream: Option<String>,
}

struct Checkout<'a> {
    root: &'a Path,
    /// The running program, and the commit that it was built from.
    program: PathBuf,
    built: Option<&'a str>,
}

pub fn run(arguments: &Arguments) -> ext_core::Result<ExitCode> {
    let program =
        std::env::current_exe().and_then(std::fs::canonicalize).map_err(ext_core::Error::internal)?;
    let checkout = BUILD.checkout().map(|root| Checkout { root, program, built: BUILD.commit });
    let outcome = upgrade(checkout.as_ref(), arguments.apply);
    print(&if arguments.json { format!("{:#}", json!(outcome)) } else { outcome.detail })?;
    Ok(ExitCode::from(if outcome.ok { 0 } else { 2 }))
}

fn upgrade(checkout: Option<&Checkout>, apply: bool) -> Outcome {
    let mut outcome = Outcome {
        action: if apply { "apply" } else { "check" },
        extension_reload_automatic: true,
        install_mode: if checkout.is_some() { "source" } else { "package" },
        project_root: checkout.map(|checkout| checkout.root.display().to_string()),
        server_version: BUILD.version,
        ..Outcome::default()
    };
    let Some(checkout) = checkout else {
        let detail = "This copy is not in a Git checkout. Upgrade it as you installed it: run the same \
                      `cargo install --locked` command again, unpack the new archive over it, or run `init` from the \
                      new package. Then restart the MCP client.";
        return Outcome { detail: detail.into(), ..outcome };
    };
    let done = checkout
        .compare(&mut outcome)
        .and_then(|()| if apply { checkout.apply(&mut outcome) } else { Ok(()) });
    match done {
        Ok(()) => Outcome { ok: true, ..outcome },
        Err(detail) => Outcome { state: State::Blocked, detail, ..outcome },
    }
}

impl Checkout<'_> {
    fn compare(&self, outcome: &mut Outcome) -> Result<()> {
        outcome.local_commit = Some(self.git(&["rev-parse", "HEAD"])?);
        outcome.dirty = Some(!self.git(&["status", "--porcelain"])?.is_empty());
        outcome.branch = self.git(&["symbolic-ref", "--short", "HEAD"]).ok();
        let upstream = self.git(&["rev-parse", "--abbrev-ref", "@{upstream}"]).map_err(|_| {
            "The checkout is on no branch with an upstream. Switch to one, or run `git branch --set-upstream-to`."
        })?;
        outcome.upstream = Some(upstream.clone());
        self.git(&["fetch", "--quiet"])?;
        outcome.remote_commit = Some(self.git(&["rev-parse", "@{upstream}"])?);
        let count = |range| {
            self.git(&["rev-list", "--count", range])?.parse::<u32>().map_err(|cause| cause.to_string())
        };
        let (ahead, behind) = (count("@{upstream}..HEAD")?, count("HEAD..@{upstream}")?);
        (outcome.ahead, outcome.behind, outcome.update_available) =
            (Some(ahead), Some(behind), Some(behind > 0));
        (outcome.state, outcome.detail) = match (ahead, behind) {
            (0, 0) => (State::UpToDate, format!("The checkout is up to date with {upstream}.")),
            (0, _) => (
                State::Behind,
                format!("New commits on {upstream}: {behind}. Run `browser-mcp upgrade --apply`."),
            ),
            (_, 0) => (State::Ahead, format!("The checkout is ahead of {upstream}, which has nothing new.")),
            _ => (
                State::Diverged,
                format!("The branch has diverged from {upstream}. Rebase or merge it by hand."),
            ),
        };
        Ok(())
    }

    fn apply(&self, outcome: &mut Outcome) -> Result<()> {
        if outcome.dirty == Some(true) {
            return Err("The checkout has changes that are not committed. Commit or stash them first.".into());
        }
        let before = outcome.local_commit.clone().unwrap_or_default();
        match outcome.state {
            State::Diverged => return Err(outcome.detail.clone()),
            State::Behind => drop(self.git(&["merge", "--ff-only", "@{upstream}"])?),
            // After a `git pull` by hand, only the program is behind.
            _ if self.built != Some(&before) => {}
            _ => return Ok(()),
        }
        if let Err(cause) = self.build() {
            self.git(&["reset", "--keep", &before])?;
            return Err(format!(
                "The build failed ({cause}), so the checkout and the program are as they were."
            ));
        }
        outcome.local_commit = Some(self.git(&["rev-parse", "HEAD"])?);
        if outcome.state == State::Behind {
            (outcome.state, outcome.behind, outcome.update_available) =
                (State::UpToDate, Some(0), Some(false));
        }
        (outcome.changed, outcome.dependencies_synced, outcome.restart_required) = (true, true, true);
        outcome.detail = "Upgraded. Restart the MCP client; the extension reloads by itself.".into();
        Ok(())
    }

    /// Builds into the place of the running program, which cargo replaces only on success.
    fn build(&self) -> Result<()> {
        let folder = self.program.parent().unwrap_or(self.root);
        let profile = match folder.file_name().and_then(|name| name.to_str()) {
            Some("debug") => "dev",
            Some("release") => "release",
            _ => return Err(format!("cargo did not put the program into {}", folder.display())),
        };
        let mut cargo = Command::new("cargo");
        cargo.current_dir(self.root).args(["build", "--locked", "--profile", profile, "--target-dir"]);
        cargo.arg(folder.parent().unwrap_or(self.root)).stdin(Stdio::null()).stdout(std::io::stderr());
        let status = cargo.status().map_err(|cause| format!("cannot run cargo: {cause}"))?;
        status.success().then_some(()).ok_or_else(|| "cargo's messages are on stderr".into())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        // A prompt for a password would hang a caller that is a program.
        git.current_dir(self.root).args(arguments).env("GIT_TERMINAL_PROMPT", "0");
        let output = git.output().map_err(|cause| format!("Cannot run git: {cause}."))?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(format!("`git {}` failed: {}", arguments[0], text(&output.stderr))),
        }
    }
}

#[cfg(test)]
mod tests;
