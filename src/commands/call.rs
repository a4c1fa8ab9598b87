//! `browser-mcp call` and `browser-mcp tools`: the tools, from a shell.

use std::convert::Infallible;
use std::io::{IsTerminal, stderr, stdin};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::builder::PossibleValuesParser;
use ext_core::tools::INTERNAL;
use ext_core::tools::catalog::{self, TOOLS};
use ext_core::wire::limits::REPLY_BYTES;
use ext_core::wire::tool::View;
use ext_core::{Error, Result};
use relay::config::Config;
use relay::{Answer, Progress, Update};
use serde_json::{Value, json};

use crate::cli::Options;
use crate::print;
use crate::serve::connect;
use crate::serve::session::{self, Name};

/// Shorter work shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(700);
const REDRAW_TIME: Duration = Duration::from_millis(200);
const BAR_WIDTH: u64 = 24;
const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(clap::Args)]
pub struct Arguments {
    /// A tool of any toolset. `browser-mcp tools --tools all` lists them.
    #[arg(hide_possible_values = true, value_parser = tool_names())]
    tool: String,
    /// The arguments as a JSON object, or - to read them from stdin.
    #[arg(default_value = "{}")]
    json: String,
    /// Save the result's picture to this file.
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Keep the tab, ids and cursors for later calls with this name.
    #[arg(long, value_name = "NAME")]
    session: Option<Name>,
}

fn tool_names() -> PossibleValuesParser {
    TOOLS.iter().filter(|tool| tool.toolset != INTERNAL).map(|tool| tool.name).into()
}

pub async fn run(config: Config, options: &Options, arguments: Arguments) -> Result<()> {
    let Arguments { tool, json, image, session } = arguments;
    let tool = catalog::find(&tool).ok_or_else(|| Error::internal(format!("no tool {tool}")))?;
    let arguments = parse(json)?;
    let progress = Progress::default();
    let call = async {
        match &session {
            Some(name) => {
                session::client::call(&config, options, name, tool.name, arguments, &progress).await
            }
            None => {
                let relay = connect::start(config, options.launch)?;
                relay.call_within(usize::MAX, "command line", tool, arguments, &progress).await
            }
        }
    };
    let outcome = tokio::select! {
        outcome = call => outcome,
        never = show(&progress) => match never {},
    };
    if stderr().is_terminal() {
        eprint!("{CLEAR_LINE}");
    }
    match outcome? {
        Answer::Record(record) => match format!("{record:#}") {
            // The limit was measured without indentation.
            indented if session.is_some() && indented.len() >= REPLY_BYTES => print(&record.to_string()),
            indented => print(&indented),
        },
        Answer::View(view) => print_view(view, image),
    }
}

fn parse(json: String) -> Result<Value> {
    let hint = r#"Pass one JSON object, such as '{"url": "https://example.com"}'."#;
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::invalid(format!("the arguments are not JSON: {cause}"), hint);
    let text = if json == "-" {
        std::io::read_to_string(stdin()).map_err(|cause| unreadable(&cause))?
    } else {
        json
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| unreadable(&cause))
}

fn print_view(view: View, file: Option<PathBuf>) -> Result<()> {
    print(&view.state.map_or(view.text, |state| format!("{state:#}")))?;
    match (view.image, file) {
        (Some(image), Some(file)) => {
            let bytes = BASE64_STANDARD.decode(image.base64).map_err(Error::internal)?;
            let unwritable = |cause| format!("cannot write {}: {cause}", file.display());
            std::fs::write(&file, bytes)
                .map_err(|cause| Error::invalid(unwritable(cause), "Choose another --image."))?;
        }
        (Some(_), None) => eprintln!("The result has a picture too. --image FILE saves it."),
        (None, Some(_)) => eprintln!("The result has no picture, so none was saved."),
        (None, None) => {}
    }
    Ok(())
}

async fn show(progress: &Progress) -> Infallible {
    if !stderr().is_terminal() {
        return std::future::pending().await;
    }
    let began = Instant::now();
    tokio::time::sleep(QUIET_TIME).await;
    loop {
        eprint!("{CLEAR_LINE}{}", progress_line(&progress.latest(), began.elapsed()));
        tokio::time::sleep(REDRAW_TIME).await;
    }
}

/// A bar that fills where the size is known, and else has a runner.
fn progress_line(update: &Update, elapsed: Duration) -> String {
    let mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
    let runner = (elapsed.as_millis() / REDRAW_TIME.as_millis()) as u64 % BAR_WIDTH;
    let (filled, amount) = match update.bytes {
        Some((done, Some(total @ 1..))) => {
            (0..done * BAR_WIDTH / total, format!("{:.1} of {:.1} MiB", mebibytes(done), mebibytes(total)))
        }
        Some((done, _)) => (runner..runner + 1, format!("{:.1} MiB", mebibytes(done))),
        None => (runner..runner + 1, format!("{} s", elapsed.as_secs())),
    };
    let bar: String = (0..BAR_WIDTH).map(|cell| if filled.contains(&cell) { '#' } else { '-' }).collect();
    format!("[{bar}] {amount}  {:.30}", update.stage.replace(char::is_control, ""))
}

pub fn list(config: &Config, as_json: bool) -> Result<()> {
    let tools = config.toolsets.tools(config.settings.permissions);
    if as_json {
        return print(&format!("{:#}", json!(tools.map(relay::publish).collect::<Vec<_>>())));
    }
    tools.into_iter().try_for_each(|tool| {
        let (description, _) = tool.published();
        let summary = description.split_inclusive(". ").next().unwrap_or_default().trim_end();
        print(&format!("{:<26} {:<9} {summary}", tool.name, tool.toolset))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_with_a_download() {
        let update = Update { stage: "Downloading".into(), bytes: Some((1 << 20, Some(4 << 20))) };
        assert_eq!(
            progress_line(&update, Duration::ZERO),
            "[######------------------] 1.0 of 4.0 MiB  Downloading"
        );
    }
}
