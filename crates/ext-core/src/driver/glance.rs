//! One look at the text of a whole page, with its frames.

use futures_util::future::join_all;

use super::{Framed, Place, Tab};
use crate::Result;
use crate::page::analysis::Job;
use crate::page::dom::Key;
use crate::page::extract::{Embeds, Extracted, Landmark, Style, Wall};
use crate::page::look::{RecordReading, Script, looks};
use crate::page::reading::{Reading, Signs};
use crate::wire::limits::TEXT_CHARS;

looks! { in Script::READING;
    /// The address and text of a plain text, JSON or XML document.
    struct SourceText { max_chars: usize } = sourceText -> (String, String);
}

pub struct PageText {
    pub url: String,
    pub title: String,
    pub body: String,
    pub wall: Option<Wall>,
    pub is_html: bool,
    pub place: Place,
    pub timed_out: bool,
    pub warnings: Vec<String>,
    pub landmarks: Vec<Landmark>,
}

pub struct Glance {
    pub text: PageText,
    pub signs: Signs,
    pub top: Framed,
}

impl PageText {
    /// Adds the warnings of a second look at the page, which repeats some.
    pub fn warn_of(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub fn new(url: String, extracted: Extracted, is_html: bool, place: Place) -> Self {
        let Extracted { title, body, wall, warnings, landmarks } = extracted;
        Self { url, title, body, wall, is_html, place, timed_out: false, warnings, landmarks }
    }
}

impl Tab {
    /// Reads the page as it is now. Starts again if the document is replaced.
    pub async fn text(&self, style: Style) -> Result<PageText> {
        Ok(self.on_final_document(super::page::LOOK_MS, || self.glance(style, Embeds::new())).await?.text)
    }

    /// Reads every frame, children first, so that each parent can place their text. `embeds` stand
    /// for elements of the top document.
    pub async fn glance(&self, style: Style, embeds: Embeds) -> Result<Glance> {
        let (frames, mut warnings) = self.frames().await?;
        let top = frames[0].clone();
        if !top.media_type.contains("html") {
            let (url, body) = top.frame.look(SourceText { max_chars: TEXT_CHARS * 2 }).await?;
            let text = PageText::new(url, Extracted { body, ..Extracted::default() }, false, Place::Worker);
            return Ok(Glance { text, signs: Signs::default(), top });
        }
        let (reading, place, unread) = read_frame(&frames, 0, style, embeds).await?;
        warnings.extend(
            (unread > 0).then(|| format!("{unread} frames went away or did not respond, and were left out.")),
        );
        warnings.extend(
            reading
                .truncated
                .then(|| "The page is larger than one capture holds, so its end is missing.".into()),
        );
        let mut text = PageText::new(reading.url, reading.extracted, true, place);
        text.warnings.extend(warnings);
        Ok(Glance { text, signs: reading.signs, top })
    }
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
        frames[at].examine(RecordReading { root: None }, &Job::Read { style, embeds }).await?;
    Ok((reading, place, unread))
}
