//! Lists that keep only the rows in view in the DOM. They are read by scrolling through them.

use serde::Deserialize;

use crate::Result;
use crate::driver::clock::{self, Deadline};
use crate::driver::{Frame, Framed, Page, Until};
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::extract::rows_in_view::Row;
use crate::page::look::{RecordReading, Script, looks};

const SWEEP_MS: u32 = 15_000;
/// How long a list gets to fetch the rows at one of its ends.
const PROBE_MS: u32 = 2_000;

looks! { in Script::READING;
    /// With `or_little`, also a list whose blank end may be mere padding.
    pub struct FindVirtualList { or_little: bool } = findVirtualList -> Option<Key>;
    /// `to` is `top`, `end`, or `on` for most of a view.
    struct StepList { list: Key, to: &'static str } = stepList -> Step;
}

#[derive(Deserialize)]
pub struct Step {
    offset: f32,
    /// The lower edge of the view.
    bottom: f32,
    at_end: bool,
}

/// Scrolls from top to end, and calls `visit` with each step once the rows that it asked for
/// have come. Says whether the end was reached.
pub async fn scroll_through(
    frame: &Frame,
    list: Key,
    deadline: Deadline,
    mut visit: impl AsyncFnMut(&Step) -> Result<()>,
) -> Result<bool> {
    let mut to = "top";
    loop {
        let step = frame.look(StepList { list, to: std::mem::replace(&mut to, "on") }).await?;
        let began = clock::now() - 100.0;
        if frame.tab.state(|state| state.is_fetching(began, 5_000.0)) {
            frame.tab.wait(Until::Idle, deadline.left_ms()).await?;
        }
        visit(&step).await?;
        if step.at_end || deadline.passed() {
            return Ok(step.at_end);
        }
    }
}

/// Returns all the rows as text, and a note on how far that got. Gives nothing for a list that
/// still has its first rows at its end, whatever it has added.
pub async fn sweep(framed: &Framed, list: Key) -> Result<Option<(String, String)>> {
    let in_view = async || -> Result<Vec<Row>> {
        Ok(framed.examine(RecordReading { root: Some(list) }, &Job::Rows).await?.0)
    };
    let texts_at = async |to| -> Result<Vec<String>> {
        framed.frame.look(StepList { list, to }).await?;
        framed.frame.tab.wait(Until::Idle, PROBE_MS).await?;
        Ok(in_view().await?.into_iter().map(|row| row.text).collect())
    };
    let (first, mut last) = (texts_at("top").await?, texts_at("end").await?.into_iter());
    if first.iter().all(|row| last.any(|other| other == *row)) {
        return Ok(None);
    }
    let mut collected = Vec::new();
    let collect = async |step: &Step| {
        append(&mut collected, in_view().await?, step);
        Ok(())
    };
    let at_end = scroll_through(&framed.frame, list, Deadline::after(SWEEP_MS), collect).await?;
    // Rows are read next, from the first.
    framed.frame.look(StepList { list, to: "top" }).await?;
    let reach = if at_end { "its end was reached" } else { "its end was not reached" };
    let note = format!("A scrolling list gave {} rows; {reach}.", collected.len());
    Ok(Some((collected.iter().map(|row| format!("- {}\n", row.text)).collect(), note)))
}

/// A row is known by its place in the whole list, since two rows may read alike. One below the view
/// may be a spare that was left far ahead.
fn append(collected: &mut Vec<Row>, mut shown: Vec<Row>, &Step { offset, bottom, .. }: &Step) {
    shown.retain(|row| row.top < bottom);
    shown.sort_by(|a, b| a.top.total_cmp(&b.top));
    let known_to = collected.last().map_or(f32::MIN, |last| last.top + last.height / 2.0);
    let placed = shown.into_iter().map(|row| Row { top: row.top + offset, ..row });
    collected.extend(placed.filter(|row| row.top > known_to));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_views_give_each_row_once_even_where_rows_read_alike() {
        let row = |top, text: &str| Row { top, height: 20.0, text: text.into() };
        let at = |offset| Step { offset, bottom: 40.0, at_end: false };
        let mut collected = Vec::new();
        append(&mut collected, vec![row(20.0, "same"), row(0.0, "first"), row(900.0, "spare")], &at(0.0));
        append(&mut collected, vec![row(-9.0, "same"), row(11.0, "same"), row(31.0, "last")], &at(30.0));
        assert_eq!(
            collected.iter().map(|row| &*row.text).collect::<Vec<_>>(),
            ["first", "same", "same", "last"]
        );
    }
}
