//! The text of whatever a tab is loading, once it is all there.

use super::virtual_list::{self, FindVirtualList};
use super::{file, noscript};
use crate::Result;
use crate::driver::clock::Deadline;
use crate::driver::{Content, Glance, Page, PageText, Place, Tab, Until};
use crate::page::extract::{Embeds, Style};

/// The whole wait, from the first byte.
pub const SETTLE_MS: u32 = 20_000;
pub const UNFINISHED: &str = "The page did not finish loading. This is what it showed.";
/// Unless the caller says otherwise, timers that are due this long after the load are waited for.
pub const TIMERS_MS: u32 = 800;

/// Waits at least `wait_ms` after the load, if that is given.
pub async fn settled(tab: &Tab, style: Style, wait_ms: Option<u32>) -> Result<PageText> {
    let deadline = Deadline::after(SETTLE_MS + wait_ms.unwrap_or(0));
    tab.on_final_document(deadline.left_ms(), || read_document(tab, style, wait_ms, deadline)).await
}

async fn read_document(
    tab: &Tab,
    style: Style,
    wait_ms: Option<u32>,
    deadline: Deadline,
) -> Result<PageText> {
    if let Some(response) = tab.state(|state| state.response.clone())
        && let Some(extracted) = file::read(tab, &response).await?
    {
        return Ok(PageText::new(response.url.into(), extracted, false, Place::Worker));
    }
    let is_loaded = tab.await_load().await?;
    if let Some(ms) = wait_ms.filter(|ms| *ms > 0) {
        tab.wait(Until::Elapsed, ms).await?;
    }
    tab.call().stage("Waiting for the content");
    let Content { mut glance, is_scripted, end } =
        tab.await_content(style, wait_ms.unwrap_or(TIMERS_MS), deadline).await?;
    if glance.signs.blank_cell && tab.await_frames().await? {
        glance = tab.glance(style, Embeds::new()).await?;
    }
    if glance.text.is_html && is_scripted {
        glance = with_virtual_list(tab, style, glance).await?;
    }
    if end.has_more {
        glance.text.warnings.push("The page loads more as it is scrolled; its end was not reached.".into());
    }
    let mut page = glance.text;
    if style == Style::Article
        && page.is_html
        && page.wall.is_none()
        && glance.signs.text_bytes < noscript::BLANK_BYTES
    {
        noscript::fill(tab, &mut page).await?;
    }
    if !is_loaded && !tab.state(|state| state.loaded) {
        page.timed_out = true;
        page.warnings.push(UNFINISHED.into());
    } else if !end.is_settled {
        page.timed_out = deadline.passed();
        page.warnings
            .push("The page had not settled, so content may be missing. Try a longer wait_ms.".into());
    }
    Ok(page)
}

async fn with_virtual_list(tab: &Tab, style: Style, plain: Glance) -> Result<Glance> {
    let Some(list) = plain.top.frame.look(FindVirtualList { or_little: true }).await? else {
        return Ok(plain);
    };
    tab.call().stage("Scrolling through a list");
    tab.attach().await?;
    let Some((rows, note)) = virtual_list::sweep(&plain.top, list).await? else {
        return tab.glance(style, Embeds::new()).await;
    };
    let mut glance = tab.glance(style, [(list, rows)].into()).await?;
    glance.text.warnings.push(note);
    Ok(glance)
}
