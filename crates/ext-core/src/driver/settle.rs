//! Reads a tab once it has real content, and waits no longer than the page gives reason to.
//!
//! The loop is: wait for quiet, take a look, and go round again only if that look shows signs that
//! more is coming. A page that stays unfinished while hidden is woken with the debugger.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::{Call, Framed, Place, Script, Tab, load_error};
use crate::chrome::TabState;
use crate::chrome::clock::{self, Deadline};
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::extract::{Embeds, Extracted, Style, Wall};
use crate::page::reading::{Reading, Signs};
use crate::read::{file, noscript, virtual_list};
use crate::{Error, Kind, Result};

/// The whole wait, from the first byte.
pub const SETTLE_MS: u32 = 20_000;
/// A document that is still streaming after this long is read as it stands.
const PARSE_MS: u32 = 8_000;
/// How long images and frames may hold up a parsed document.
const LOAD_MS: u32 = 2_000;
/// How long a page that never rests, such as a ticker or a poller, is given to do so.
const QUIET_CAP_MS: u32 = 3_000;
const QUIET_MS: u32 = 100;
/// An open request older than this is taken for a stream.
const REQUEST_MS: u32 = 6_000;
/// How long an unfinished page may try by itself before the debugger wakes it.
const HIDDEN_MS: u32 = 500;
/// How long a page that is to be operated may take to replace its placeholders.
const FILL_MS: u32 = 4_000;
/// An endless feed is scrolled this many times.
const MAX_SCROLLS: u32 = 20;
/// Below this a page may be just its frame: a heading, a menu and a footer.
const THIN_BYTES: usize = 1_000;
/// Above this a page is worth returning although some corner of it is still loading.
const RICH_BYTES: usize = 4_000;

pub struct Settled {
    pub url: String,
    pub title: String,
    pub body: String,
    pub wall: Option<Wall>,
    pub is_html: bool,
    pub place: Place,
    pub timed_out: bool,
    pub warnings: Vec<String>,
}

/// What the page function `pulse` returns.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Pulse {
    changes: u32,
    quiet_ms: u32,
    scripted: bool,
    /// Whether the page has ever set a timer or asked for an animation frame.
    scheduled: bool,
}

struct Look {
    page: Settled,
    signs: Signs,
    frames: Vec<Framed>,
}

pub async fn read(call: &Call, tab: &Tab, style: Style, wait_ms: Option<u32>) -> Result<Settled> {
    let deadline = Deadline::after(SETTLE_MS + wait_ms.unwrap_or(0));
    on_final_document(call, tab, deadline, || read_document(call, tab, style, wait_ms, deadline)).await
}

/// For a page that is to be operated: waits only while it plainly lacks its content, and never
/// scrolls. Says whether it finished loading.
pub async fn await_page(call: &Call, tab: &Tab) -> Result<bool> {
    let deadline = Deadline::after(SETTLE_MS);
    let wait = || async {
        let (loaded, patience) = (await_load(tab).await?, Deadline::after(FILL_MS));
        loop {
            let (pulse, _) = quiet(tab, deadline, 0).await?;
            if !pulse.scheduled || patience.passed() {
                return Ok(loaded);
            }
            let signs = look(call, tab, Style::Text, Embeds::new()).await?.signs;
            let lacks_content = signs.text_bytes == 0
                || (signs.text_bytes < RICH_BYTES && (signs.placeholder || signs.hollow));
            if !lacks_content || !stirs(tab, pulse, patience.left_ms()).await? {
                return Ok(loaded);
            }
        }
    };
    tab.admit_page(call).await?;
    load_error(tab).filter(|_| tab.state(TabState::shows_error_page)).map_or(Ok(()), Err)?;
    on_final_document(call, tab, deadline, wait).await
}

/// Runs `work` on the tab's document, and anew on each document that replaces it meanwhile.
pub(super) async fn on_final_document<T, F: Future<Output = Result<T>>>(
    call: &Call,
    tab: &Tab,
    deadline: Deadline,
    work: impl Fn() -> F,
) -> Result<T> {
    loop {
        let commits = tab.state(|state| state.commits);
        // A navigation that is aborted, as for an empty reply, leaves the document in place.
        let is_replaced = |state: &TabState| state.commits != commits || state.shows_error_page();
        let reading = async { Some(work().await) };
        if let Some(outcome) =
            clock::either(tab.when(|state| is_replaced(state).then_some(None)), reading).await
        {
            tab.until(deadline.left_ms(), |state| !state.navigating).await?;
            // A call into a document that is being replaced fails before the event says so.
            let grace =
                if outcome.as_ref().is_err_and(|error| error.kind == Kind::Browser) { 1_000 } else { 0 };
            if !tab.state(is_replaced) && (grace == 0 || !tab.until(grace, is_replaced).await?) {
                return outcome;
            }
        }
        tab.admit_page(call).await?;
        load_error(tab).map_or(Ok(()), Err)?;
        if deadline.passed() {
            let hint = "Open it with browser_snapshot to see where it goes.";
            return Err(Error::new(Kind::Timeout, "the page keeps reloading or moving on", hint));
        }
    }
}

async fn read_document(
    call: &Call,
    tab: &Tab,
    style: Style,
    wait_ms: Option<u32>,
    deadline: Deadline,
) -> Result<Settled> {
    if let Some(response) = tab.state(|state| state.response.clone())
        && let Some(extracted) = file::read(&response).await?
    {
        return Ok(Settled::new(response.url.into(), extracted, false, Place::Worker));
    }
    let loaded = await_load(tab).await?;
    if let Some(ms) = wait_ms.filter(|ms| *ms > 0) {
        tab.until(ms, |_| false).await?;
    }
    call.stage("Waiting for the content");
    let (mut look, pulse, settled) = await_content(call, tab, style, deadline).await?;
    if look.page.is_html && pulse.scripted {
        look = with_virtual_list(call, tab, style, look).await?;
    }
    let mut page = look.page;
    if style == Style::Article
        && page.is_html
        && page.wall.is_none()
        && look.signs.text_bytes < noscript::BLANK_BYTES
    {
        noscript::fill(tab, &mut page).await?;
    }
    if !loaded && !tab.state(|state| state.loaded) {
        page.timed_out = true;
        page.warnings.push("The page did not finish loading. This is what it showed.".into());
    } else if !settled {
        page.timed_out = deadline.passed();
        page.warnings
            .push("The page had not settled, so content may be missing. Try a longer wait_ms.".into());
    }
    Ok(page)
}

/// Says whether the document finished loading in time.
async fn await_load(tab: &Tab) -> Result<bool> {
    tab.prepare_reading().await?;
    tab.until(PARSE_MS, |state| state.parsed).await?;
    tab.until(LOAD_MS, |state| state.loaded).await
}

/// Returns the last look, and whether the page seemed finished.
async fn await_content(
    call: &Call,
    tab: &Tab,
    style: Style,
    deadline: Deadline,
) -> Result<(Look, Pulse, bool)> {
    let (mut first_bytes, mut scrolls) = (None, 0);
    // A page that changes all the time does not earn more patience by it; only new text does.
    let (mut most_bytes, mut grew_at) = (0, clock::now());
    loop {
        let least_quiet = if tab.state(|state| state.attached) { QUIET_MS * 2 } else { 0 };
        let (pulse, rested) = quiet(tab, deadline, least_quiet).await?;
        let mut look = look(call, tab, style, Embeds::new()).await?;
        let bytes = look.signs.text_bytes;
        if bytes > most_bytes {
            (most_bytes, grew_at) = (bytes, clock::now());
        }
        let grown = bytes > *first_bytes.get_or_insert(bytes);
        let is_challenge = matches!(look.page.wall, Some(Wall::Challenge(_)));
        let awake = tab.state(|state| state.attached);
        let scrolls_on = awake && pulse.scripted && !is_challenge && (grown || look.signs.sentinel);
        let patience =
            patience_ms(&look.signs, pulse, grown, is_challenge).max(if scrolls_on { 600 } else { 0 });
        let left = patience.saturating_sub((clock::now() - grew_at) as u32).min(deadline.left_ms());
        if left == 0 || scrolls == MAX_SCROLLS {
            if scrolls == MAX_SCROLLS || (look.signs.sentinel && !awake) {
                look.page
                    .warnings
                    .push("The page loads more as it is scrolled; its end was not reached.".into());
            }
            let waits = pulse.scripted && look.signs.placeholder && bytes < RICH_BYTES;
            return Ok((look, pulse, rested && !waits && !deadline.passed()));
        }
        if scrolls_on {
            scrolls += u32::from(tab.top().call::<bool>(Script::READING, "scrollToEnd", json!([])).await?);
        }
        let may_wake = !awake && !is_challenge && bytes < RICH_BYTES;
        let changed = stirs(tab, pulse, if may_wake { left.min(HIDDEN_MS) } else { left }).await?;
        if !changed && may_wake {
            match tab.attach().await {
                Ok(()) => grew_at = clock::now(),
                Err(error) if tab.state(|state| state.cancelled_by_user || state.closed) => {
                    return Err(error);
                }
                Err(_) => {}
            }
        }
    }
}

/// How long to wait for new text, given what the page looks like.
fn patience_ms(signs: &Signs, pulse: Pulse, grown: bool, is_challenge: bool) -> u32 {
    let (thin, rich) = (signs.text_bytes < THIN_BYTES, signs.text_bytes >= RICH_BYTES);
    match signs {
        _ if !pulse.scripted => 0,
        // Some checks let a real browser through by themselves.
        _ if is_challenge && pulse.scheduled => 4_000,
        _ if is_challenge => 0,
        Signs { text_bytes: 0, .. } => 6_000,
        Signs { placeholder: true, .. } if !rich => {
            if grown && !thin {
                2_000
            } else {
                6_000
            }
        }
        Signs { placeholder: true, .. } | Signs { hollow: true, .. } if pulse.scheduled => 3_000,
        _ if thin && pulse.scheduled && !grown => 3_000,
        // Nothing is scheduled, so only an observer can fill the page, and only once it is awake.
        Signs { sentinel: true, .. } | Signs { hollow: true, .. } if !rich => HIDDEN_MS + 100,
        Signs { vacancy: true, .. } if thin && !grown => HIDDEN_MS + 100,
        _ => 0,
    }
}

/// Waits until no request is open and the DOM rests. Also says whether it came to that.
pub async fn quiet(tab: &Tab, deadline: Deadline, least_ms: u32) -> Result<(Pulse, bool)> {
    let fetching = |state: &TabState| state.is_fetching(0.0, REQUEST_MS.into());
    let (began, cap) = (clock::now(), Deadline::after(QUIET_CAP_MS.min(deadline.left_ms())));
    loop {
        let pulse: Pulse = tab.top().call(Script::READING, "pulse", json!([])).await?;
        let (busy, last_request_at) = tab.state(|state| (fetching(state), state.last_request_at));
        let needed = match last_request_at > 0.0 || pulse.scheduled {
            _ if !pulse.scripted => 0,
            true => QUIET_MS.max(least_ms),
            false => least_ms,
        };
        let rested = pulse.quiet_ms.min((clock::now() - last_request_at) as u32);
        if !busy && rested >= needed {
            return Ok((pulse, true));
        }
        // A slow request from the start is worth more than the cap; a poller's later ones are not.
        let first_is_open =
            tab.state(|state| fetching(state) && state.requests.values().any(|at| *at <= began));
        if deadline.passed() || (cap.passed() && !first_is_open) {
            return Ok((pulse, false));
        }
        match busy {
            true => tab.until(250, |state| !fetching(state)).await?,
            false => tab.until(needed - rested, fetching).await?,
        };
    }
}

/// Waits at most `ms` for the DOM to change, a request to move or the page to leave.
pub(super) async fn stirs(tab: &Tab, since: Pulse, ms: u32) -> Result<bool> {
    let (top, before) = (tab.top(), tab.state(|state| state.last_request_at));
    let changes = top.call::<()>(Script::READING, "nextChange", json!([since.changes]));
    let requests = tab.when(|state| (state.last_request_at > before).then_some(Ok(())));
    Ok(tab.race(ms, clock::either(changes, requests)).await?.is_some())
}

/// Reads the page as it is now.
pub async fn glance(call: &Call, tab: &Tab, style: Style) -> Result<Settled> {
    Ok(look(call, tab, style, Embeds::new()).await?.page)
}

/// Reads every frame, children first, so that each parent can place their text.
async fn look(call: &Call, tab: &Tab, style: Style, list: Embeds) -> Result<Look> {
    let (frames, mut warnings) = tab.frames(call).await?;
    let top = &frames[0];
    if !top.media_type.contains("html") {
        let (url, body): (String, String) =
            top.frame.call(Script::READING, "sourceText", json!([crate::read::MAX_CHARS * 2])).await?;
        let page = Settled::new(url, Extracted { body, ..Extracted::default() }, false, Place::Worker);
        return Ok(Look { page, signs: Signs::default(), frames });
    }
    let (reading, place, unread) = read_frame(&frames, 0, style, list).await?;
    warnings.extend(
        (unread > 0).then(|| format!("{unread} frames went away or did not respond, and were left out.")),
    );
    warnings.extend(
        reading.truncated.then(|| "The page is larger than one capture holds, so its end is missing.".into()),
    );
    let mut page = Settled::new(reading.url, reading.extracted, true, place);
    page.warnings.extend(warnings);
    Ok(Look { page, signs: reading.signs, frames })
}

/// Also returns how many frames below this one could not be read.
async fn read_frame(
    frames: &[Framed],
    at: usize,
    style: Style,
    mut embeds: Embeds,
) -> Result<(Reading, Place, usize)> {
    let children = frames
        .iter()
        .enumerate()
        .filter_map(|(child, framed)| Some((child, framed.slot.filter(|(parent, _)| *parent == at)?.1)));
    let read_child = |(child, key): (usize, Key)| async move {
        (key, Box::pin(read_frame(frames, child, style, Embeds::new())).await)
    };
    let mut unread = 0;
    for (key, outcome) in join_all(children.map(read_child)).await {
        match outcome {
            Ok((reading, _, below)) => {
                embeds.insert(key, reading.extracted.into_embed());
                unread += below;
            }
            Err(_) => unread += 1,
        }
    }
    let (reading, place) =
        frames[at].analyse("recordReading", json!([]), &Job::Read { style, embeds }).await?;
    Ok((reading, place, unread))
}

async fn with_virtual_list(call: &Call, tab: &Tab, style: Style, plain: Look) -> Result<Look> {
    let top = &plain.frames[0];
    let Some(list) = top.frame.call::<Option<Key>>(Script::READING, "findVirtualList", json!([])).await?
    else {
        return Ok(plain);
    };
    call.stage("Scrolling through a list");
    tab.attach().await?;
    let (rows, note) = virtual_list::sweep(top, list).await?;
    let mut look = look(call, tab, style, [(list, rows)].into()).await?;
    look.page.warnings.push(note);
    Ok(look)
}

impl Settled {
    fn new(url: String, extracted: Extracted, is_html: bool, place: Place) -> Self {
        let Extracted { title, body, wall, warnings, .. } = extracted;
        Self { url, title, body, wall, is_html, place, timed_out: false, warnings }
    }
}
