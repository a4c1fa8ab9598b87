//! Puts files into a file input. The relay checks and reads them, so Chrome needs no file access.

use futures_util::future::try_join_all;

use super::{Operator, Spot};
use crate::driver::actionable::Purpose;
use crate::driver::effects::Watch;
use crate::driver::input::Click;
use crate::driver::{Frame, Script, Tab, TabState};
use crate::page::dom::Key;
use crate::page::look::looks;
use crate::wire::protocol::{FileFacts, Question};
use crate::{Error, Kind, Result};

const MAX_TOTAL_BYTES: u64 = 128 << 20;
const PART_BYTES: u64 = 3 << 20;
const CHOOSER_MS: u32 = 3_000;

looks! { in Script::ACTING;
    struct FileInputs = fileInputs -> Vec<(Key, String)>;
    /// Whether the input takes several files.
    struct BeginUpload { key: Option<Key> } = beginUpload -> Option<bool>;
    struct ReceivePart { file: usize, base64: String } = receivePart -> ();
    struct FinishUpload<'a> { files: &'a [FileFacts] } = finishUpload -> usize;
}

impl Operator<'_> {
    pub(super) async fn upload(
        &mut self,
        paths: &[String],
        to: Option<&Spot>,
        index: Option<usize>,
    ) -> Result<()> {
        let files: Vec<FileFacts> =
            try_join_all(paths.iter().map(|path| self.call.ask(Question::File(path.clone())))).await?;
        if files.iter().map(|file| file.bytes).sum::<u64>() > MAX_TOTAL_BYTES {
            let message = format!("the files exceed the limit of {} MiB in all", MAX_TOTAL_BYTES >> 20);
            return Err(Error::new(Kind::TooLarge, message, "Upload them in several calls."));
        }
        let tab = self.tab().await?;
        let (frame, key) = match to {
            Some(spot) => self.input_behind(spot).await?,
            None => self.listed_input(&tab, index).await?,
        };
        match frame.look(BeginUpload { key }).await? {
            None => {
                return Err(Error::new(
                    Kind::NotActionable,
                    "the file input is disabled or gone",
                    "Take a new browser_snapshot.",
                ));
            }
            Some(false) if files.len() > 1 => {
                return Err(Error::invalid("the file input takes one file", "Pass one path."));
            }
            Some(_) => {}
        }
        for (number, (path, file)) in paths.iter().zip(&files).enumerate() {
            self.call.stage(format!("Sending {}", file.name));
            for offset in (0..file.bytes).step_by(PART_BYTES as usize) {
                let part: String = self
                    .call
                    .ask(Question::FilePart { path: path.clone(), offset, bytes: PART_BYTES })
                    .await?;
                frame.look(ReceivePart { file: number, base64: part }).await?;
            }
        }
        let watch = Watch::over(&tab, vec![frame.clone()]).await?;
        let sent =
            frame.look(FinishUpload { files: &files }).await.and_then(|taken| match taken == files.len() {
                true => Ok(()),
                false => Err(Error::new(
                    Kind::NoEffect,
                    "the file input did not take the files",
                    "Take a new browser_snapshot.",
                )),
            });
        let names: Vec<&str> = files.iter().map(|file| &*file.name).collect();
        self.conclude(watch, sent, format!("Gave the page {names:?}.")).await.map(drop)
    }

    /// The element's own input, or with no key, the one whose chooser a click on it opens.
    async fn input_behind(&mut self, spot: &Spot) -> Result<(Frame, Option<Key>)> {
        let element = self.element(spot, |_| true).await?;
        if element.field().await?.kind == "file" {
            return Ok((element.frame, Some(element.key)));
        }
        let point = element.aim(Purpose::Click).await?;
        let _watch = Watch::over(element.tab(), element.frames()).await?;
        element.click(point, Click::default()).await?;
        if !element.tab().until(CHOOSER_MS, TabState::asks_for_files).await? {
            let message = format!("{element} was clicked, but it opened no file chooser");
            return Err(Error::new(
                Kind::NoEffect,
                message,
                "Choose the upload button, or leave element_id out.",
            ));
        }
        element.tab().hand_over_chooser().await?;
        Ok((element.frame, None))
    }

    async fn listed_input(&self, tab: &Tab, index: Option<usize>) -> Result<(Frame, Option<Key>)> {
        let mut inputs = Vec::new();
        for frame in self.all_frames(tab).await? {
            let found = frame.look(FileInputs).await?;
            inputs.extend(found.into_iter().map(|(key, label)| (frame.clone(), key, label)));
        }
        if let Some((frame, key, _)) =
            index.or((inputs.len() == 1).then_some(0)).and_then(|at| inputs.get(at))
        {
            return Ok((frame.clone(), Some(*key)));
        }
        if inputs.is_empty() {
            return Err(Error::new(
                Kind::NotActionable,
                "the page has no file input",
                "Pass the element_id of its upload button.",
            ));
        }
        let list: Vec<String> = inputs
            .iter()
            .enumerate()
            .take(30)
            .map(|(at, (.., label))| format!("{at}: {label:.200}"))
            .collect();
        Err(Error::new(
            Kind::Ambiguous,
            format!("the page's file inputs are {}", list.join("; ")),
            "Pass the index of one.",
        ))
    }
}
