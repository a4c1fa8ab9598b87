//! The user's turn in the current tab.

use super::{Operator, Plan, Show};
use crate::driver::Ending;
use crate::driver::clock::Deadline;
use crate::wire::tool::View;
use crate::{Error, Kind, Result};

impl Operator<'_> {
    /// Gives the user the tab that `plan` leads to, unless they have one already, and waits for them.
    pub async fn ask_user(
        mut self,
        plan: Option<Plan>,
        message: &str,
        until_text: Option<&str>,
        deadline: Deadline,
    ) -> Result<View> {
        let id = match self.call.asked_in(message) {
            Some(id) => id,
            None => {
                if let Some(plan) = plan {
                    self.perform(plan).await?;
                }
                let tab = self.current()?;
                if let Some(text) = until_text
                    && self.call.shows(tab.id(), text).await
                {
                    self.note(format!("The user was not asked, since the page already shows {text:?}."));
                    return self.view("ask_user", Show::default()).await;
                }
                // The worker may restart during the wait, and must still know the current tab then.
                self.state.save().await?;
                tab.give_to_user(message).await?;
                tab.id()
            }
        };
        self.call.stage("Waiting for the user");
        let note = match self.call.await_user(id, message, until_text, deadline).await {
            Some(Ending::Done) => "The user pressed Done.".into(),
            Some(Ending::TextAppeared) => format!("{:?} has appeared.", until_text.unwrap_or("The text")),
            Some(Ending::Cancelled) => {
                return Ok(said("The user pressed Cancel. Ask them in the chat before you go on."));
            }
            Some(Ending::TabClosed) => {
                self.state.drop_tab(id);
                let hint = "They may have finished first. Open the address again to see.";
                return Err(Error::new(Kind::TabClosed, "the user closed the tab", hint));
            }
            None => {
                return Ok(said(
                    "The user has the tab, and we are still waiting. Repeat the call to go on waiting.",
                ));
            }
        };
        self.state.make_current(id);
        self.notes = vec![note];
        self.view("ask_user", Show::default()).await
    }
}

fn said(text: &str) -> View {
    View { text: text.into(), ..View::default() }
}
