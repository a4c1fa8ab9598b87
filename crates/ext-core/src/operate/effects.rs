//! Waits for what an action caused, and reports it.

use super::Operator;
use crate::driver::TabState;
use crate::driver::effects::{Effects, Watch};
use crate::{Error, Kind, Result};

impl Operator<'_> {
    /// Takes the result of sending the input, waits for its effects, and notes `done` and those.
    pub(super) async fn conclude(&mut self, watch: Watch, sent: Result<()>, done: String) -> Result<Effects> {
        let (tab, url_before) = (watch.tab.clone(), watch.url.clone());
        let interrupted = Effects { any: true, interrupted: true, ..Effects::default() };
        let mut effects = match async {
            sent?;
            watch.settle().await
        }
        .await
        {
            Err(error) if error.kind == Kind::DialogOpen => interrupted,
            Err(error) if self.has_closed_itself(&tab, &error).await => {
                self.note(done);
                self.return_from(&tab).await.map_err(after_action)?;
                return Ok(interrupted);
            }
            settled => settled?,
        };
        let has_left = tab.state(|state| watch.has_left(state));
        drop(watch);
        self.note(done);
        self.messages.append(&mut effects.messages);
        match if has_left { self.await_page(&tab).await } else { tab.check().await } {
            Err(error) if self.has_closed_itself(&tab, &error).await => {
                return self.return_from(&tab).await.map(|()| effects).map_err(after_action);
            }
            arrived => arrived.map_err(after_action)?,
        }
        if effects.still_busy && !has_left {
            self.note("The page is still busy.");
        }
        if tab.state(|state| has_left || state.url != url_before) {
            self.note("The page navigated.");
        }
        if tab.state(TabState::asks_for_files) {
            effects.any = true;
            self.note("The page asks for a file: use browser_upload.");
        }
        tab.await_downloads().await;
        effects.any |= self.call.has_downloads();
        effects.any |= self.follow_new_tabs(&tab, &effects.links).await.map_err(after_action)?;
        Ok(effects)
    }
}

/// The agent must not take this for a failure of the action itself, and repeat it.
pub(super) fn after_action(error: Error) -> Error {
    Error { message: format!("the action was done, but {}", error.message), ..error }
}
