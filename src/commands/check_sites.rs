//! `browser-mcp check-sites`: one harmless search on each site, and a line on how it went.

use std::path::{Path, PathBuf};

use ext_core::sites::IDS;
use ext_core::tools::sample::Sample;
use ext_core::wire::tool::Tool;
use ext_core::{Error, Kind, Result};
use futures_util::StreamExt;
use relay::Relay;
use serde_json::json;

use super::read::{printable, record};

/// A person would not open all sites in the same moment.
const AT_ONCE: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sites to check. Default: all.
    #[arg(value_name = "SITE", ignore_case = true, value_parser = IDS.to_vec())]
    sites: Vec<String>,
    /// Save each page that is not understood into this folder, reduced to its structure.
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

pub async fn run(relay: &Relay, Arguments { sites, save }: Arguments) -> Result<()> {
    relay.need_chrome().await?;
    let is_chosen = |site: &&&str| sites.is_empty() || sites.iter().any(|id| id.eq_ignore_ascii_case(site));
    let checks = IDS.iter().filter(is_chosen).map(|site| check(relay, site, save.as_deref()));
    let mut outcomes = futures_util::stream::iter(checks).buffered(AT_ONCE);
    let mut failed = Vec::new();
    while let Some((site, outcome)) = outcomes.next().await {
        let (verdict, detail) = outcome.unwrap_or_else(|error| {
            // Being logged out of a site that one does not use is no fault.
            failed.extend((error.kind != Kind::LoginRequired).then_some(site));
            (
                error.kind.to_string(),
                format!("{}. {}", error.message.lines().next().unwrap_or_default(), error.hint),
            )
        });
        println!("{site:<9} {verdict:<15} {}", printable(&detail));
    }
    if failed.is_empty() {
        return Ok(());
    }
    let hint = "To report a site that has changed, run this again with --save <folder> and attach its file.";
    Err(Error::new(Kind::Unreadable, format!("the check failed for {}", failed.join(", ")), hint))
}

async fn check(
    relay: &Relay,
    site: &'static str,
    folder: Option<&Path>,
) -> (&'static str, Result<(String, String)>) {
    let outcome = match (search(relay, site).await, folder) {
        (Err(error), Some(folder)) if matches!(error.kind, Kind::SiteChanged | Kind::LoginUnknown) => {
            let hint = match save(relay, site, folder).await {
                Ok(file) => format!("The page is saved as {}.", file.display()),
                Err(cause) => format!("The page could not be saved: {cause}."),
            };
            Err(Error { hint, ..error })
        }
        (outcome, _) => outcome.map(|detail| ("ok".into(), detail)),
    };
    (site, outcome)
}

async fn search(relay: &Relay, site: &str) -> Result<String> {
    let result = record(relay, &format!("{site}_search"), json!({"keyword": "tea"})).await?;
    let warnings = result["warnings"].as_array().into_iter().flatten().filter_map(|warning| warning.as_str());
    match result["items"].as_array().map_or(0, Vec::len) {
        0 => Err(Error::new(
            Kind::SiteChanged,
            "a search for a common word found nothing, so the site may have changed its pages",
            "Read the page with browser_read instead.",
        )),
        count => Ok(warnings.fold(format!("{count} results."), |line, warning| format!("{line} {warning}"))),
    }
}

async fn save(relay: &Relay, site: &str, folder: &Path) -> Result<PathBuf> {
    let sample = record(relay, Sample::NAME, json!({"site": site})).await?;
    let (file, report) = (folder.join(format!("{site}.html")), sample["html"].as_str().unwrap_or_default());
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, report));
    written
        .map_err(|cause| Error::invalid(format!("{}: {cause}", file.display()), "Choose another folder."))?;
    Ok(file)
}
