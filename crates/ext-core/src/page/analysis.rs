//! The work on a capture that may run in the content script or in the worker. Both places call
//! [`analyse`], so both give the same result.

use serde::{Deserialize, Serialize};

use super::dom::Dom;
use super::extract::{Embeds, Style, rows_in_view};
use super::outline;
use super::reading;
use crate::Result;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Gives a [`reading::Reading`].
    Read { style: Style, embeds: Embeds },
    /// Gives the [`rows_in_view::Row`]s below the capture's root.
    Rows,
    /// Gives an [`outline::Outline`].
    Outline(outline::Scope),
    /// Gives the root's [`outline::Fingerprint`], or nothing for an empty capture: its element is gone.
    Identify,
}

/// Takes a [`Job`] and a capture as JSON, and returns the job's `Result` as JSON.
pub fn analyse(job: &str, capture: &str) -> String {
    run(job, capture).unwrap_or_else(|error| outcome(Err::<(), _>(error)))
}

fn run(job: &str, capture: &str) -> Result<String> {
    let job = serde_json::from_str(job)?;
    if matches!(job, Job::Identify) && capture.is_empty() {
        return Ok(outcome(Ok(())));
    }
    let dom = Dom::parse(capture)?;
    Ok(match job {
        Job::Outline(scope) => outcome(Ok(outline::outline(&dom, &scope))),
        Job::Identify => outcome(Ok(outline::identify(&dom))),
        Job::Read { style, embeds } => outcome(Ok(reading::read(&dom, style, &embeds))),
        Job::Rows => outcome(Ok(rows_in_view::rows(&dom))),
    })
}

fn outcome(result: Result<impl Serialize>) -> String {
    serde_json::to_string(&result).expect("results have string keys")
}
