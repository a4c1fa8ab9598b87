//! What the keyboard does: type, press and choose. A field is always read back.

use super::{Operator, Spot};
use crate::base::text::shorten;
use crate::driver::Script;
use crate::driver::actionable::{Purpose, refusal};
use crate::driver::effects::Watch;
use crate::driver::keyboard::Stroke;
use crate::driver::typing::{Caret, Typed};
use crate::page::dom::Key;
use crate::page::field::{Choice, Field};
use crate::page::look::looks;
use crate::page::outline::Control;
use crate::{Error, Kind, Result};

looks! { in Script::ACTING;
    pub(super) struct DescribeKeyboard = describeKeyboard -> Field;
    struct ChooseOptions<'a> { key: Key, indexes: &'a [usize] } = chooseOptions -> ();
}

impl Operator<'_> {
    /// With `submit`, Enter follows once the page has answered the text, as with its suggestions.
    pub(super) async fn type_text(
        &mut self,
        into: Option<&Spot>,
        text: &str,
        clear: Option<bool>,
        submit: bool,
    ) -> Result<()> {
        let (element, caret) = match (into, clear) {
            (Some(spot), Some(false)) => (self.element(spot, Control::takes_text).await?, Caret::End),
            (Some(spot), _) => (self.element(spot, Control::takes_text).await?, Caret::All),
            (None, Some(true)) => (self.focused().await?, Caret::All),
            (None, _) => (self.focused().await?, Caret::Kept),
        };
        let tab = element.tab();
        let typing = element.prepare_typing(text, caret).await?;
        let watch = Watch::over(tab, element.frames()).await?;
        let sent = match typing.send().await {
            // A password manager's frame, added when the field got focus, has thrown the debugger out.
            Err(error)
                if error.kind == Kind::DebuggerDetached && !tab.state(|state| state.cancelled_by_user) =>
            {
                self.attach(tab).await?;
                typing.resume().await
            }
            sent => sent,
        };
        let position = self.notes.len();
        let effects = self.conclude(watch, sent, format!("Typed into {element}.")).await?;
        let unsent = |error: Error| match submit {
            true => Error { message: format!("{error}; Enter was not pressed"), ..error },
            false => error,
        };
        let typed = if effects.interrupted { None } else { Some(typing.read_back().await.map_err(unsent)?) };
        self.notes.extend(match &typed {
            Some(Typed::Formatted(value)) => Some(format!("The page formatted the text as {value}.")),
            Some(Typed::Taken(Some(rest))) => {
                Some(format!("The page reacted, and left {rest} in the field."))
            }
            Some(Typed::Taken(None)) => Some("The page reacted, and emptied the field.".into()),
            Some(Typed::Unread) => Some("The page then replaced the field, so it was not read back.".into()),
            Some(Typed::Sent) => Some("It cannot be read back, so check the page.".into()),
            Some(Typed::Held) | None => None,
        });
        if !submit {
            return Ok(());
        } else if matches!(typed, None | Some(Typed::Taken(None) | Typed::Unread)) {
            self.note("Enter was not pressed, since the page had already acted on the text.");
            return Ok(());
        }
        let watch = Watch::over(tab, element.frames()).await?;
        let sent = typing.submit().await;
        self.notes[position] = format!("Typed into {element} and pressed Enter.");
        self.conclude(watch, sent, String::new()).await.map(drop)
    }

    pub(super) async fn press_key(&mut self, chord: &str, on: Option<&Spot>) -> Result<()> {
        let (stroke, tab) = (Stroke::parse(chord)?, self.tab().await?);
        if let Some(spot) = on {
            self.element(spot, |control| !control.is_text()).await?.focus().await?;
        }
        let frames = self.all_frames(&tab).await?;
        // In a terminal, Control means itself on every system.
        let keyboard = frames[0].look(DescribeKeyboard).await?;
        let stroke = stroke.on_system(keyboard.mac && keyboard.kind != "terminal");
        let watch = Watch::over(&tab, frames).await?;
        let scrolls = stroke.key.starts_with("Page");
        let watch = if scrolls { watch.expecting_scroll() } else { watch };
        let sent = tab.press(&stroke).await;
        let effects = self.conclude(watch, sent, format!("Pressed {chord:?}.")).await?;
        self.note_if_unchanged(effects.any);
        Ok(())
    }

    /// Leaves exactly the wanted options chosen.
    pub(super) async fn select(&mut self, spot: &Spot, wanted: &[String]) -> Result<()> {
        let element = self.element(spot, |control| control.tag == "select").await?;
        let field = element.field().await?;
        if field.kind != "select" {
            return Err(refusal(
                format!("{element} is not a native select"),
                "Click it, or type into it to search, then click the option that appears.",
            ));
        } else if wanted.len() != 1 && !field.multiple {
            return Err(Error::invalid(
                format!("{element} takes one choice, not {}", wanted.len()),
                "Pass one value.",
            ));
        }
        let mut chosen: Vec<usize> =
            wanted.iter().map(|one| choose(&field.options, one)).collect::<Result<_>>()?;
        chosen.sort_unstable();
        chosen.dedup();
        element.aim(Purpose::Focus).await?;
        let watch = Watch::over(element.tab(), element.frames()).await?;
        let sent = element.frame.look(ChooseOptions { key: element.key, indexes: &chosen }).await;
        let labels = |all: &[usize]| {
            let labels: Vec<_> =
                all.iter().map(|at| format!("{:?}", shorten(&field.options[*at].label, 200))).collect();
            if all.is_empty() { "nothing".into() } else { shorten(&labels.join(", "), 4_000) }
        };
        let effects =
            self.conclude(watch, sent, format!("Selected {} in {element}.", labels(&chosen))).await?;
        let dropped: Vec<usize> =
            selected(&field.options).into_iter().filter(|at| !chosen.contains(at)).collect();
        if field.multiple && !dropped.is_empty() {
            self.note(format!("That unselected {}.", labels(&dropped)));
        }
        // A page may move what was chosen into another list, or fill this one anew.
        let is_undone = |now: &[Choice]| {
            chosen.iter().any(|at| {
                let mut same =
                    now.iter().filter(|option| option.value == field.options[*at].value).peekable();
                same.peek().is_some() && same.all(|option| !option.selected)
            })
        };
        if !effects.interrupted && element.field().await.is_ok_and(|now| is_undone(&now.options)) {
            let message = format!("{element} got the choice, but the page has set it back");
            return Err(Error::new(
                Kind::NoEffect,
                message,
                "Take a browser_snapshot to see whether the page acted on it.",
            ));
        }
        Ok(())
    }
}

fn selected(options: &[Choice]) -> Vec<usize> {
    (0..options.len()).filter(|at| options[*at].selected).collect()
}

/// The index of the one option that has this value or label, in any letter case if none has it exactly.
fn choose(options: &[Choice], wanted: &str) -> Result<usize> {
    let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..options.len())
            .filter(|at| !options[*at].hidden && (same(&options[*at].value) || same(&options[*at].label)))
            .collect()
    };
    let mut found = matching(&|text| text == wanted);
    if found.is_empty() {
        found = matching(&|text| super::render::fold(text) == super::render::fold(wanted));
    }
    let list = |all: &[usize]| {
        let name = |at: &usize| {
            format!("{:?} (value {:?})", shorten(&options[*at].label, 60), shorten(&options[*at].value, 60))
        };
        all.iter().take(30).map(name).collect::<Vec<_>>().join(", ")
    };
    match found[..] {
        [] => {
            let all = matching(&|_| true);
            let count = all.len();
            Err(Error::invalid(
                format!("no option is {wanted:?}; there are {count}: {}", list(&all)),
                "Pass one option's label or value.",
            ))
        }
        [first, ..] if found.iter().any(|at| options[*at].value != options[first].value) => Err(Error::new(
            Kind::Ambiguous,
            format!("{wanted:?} fits several options: {}", list(&found)),
            "Pass a label or value that only one has.",
        )),
        [first, ..] if options[first].disabled => {
            Err(refusal(format!("the option {wanted:?} is disabled"), "Choose another."))
        }
        [first, ..] => Ok(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chooses_one_option_or_refuses() {
        let options = [("1", "Red"), ("2", "1"), ("3", "Dark  Blue"), ("4", "Gone"), ("5", "Unseen")];
        let options = options.map(|(value, label)| Choice {
            value: value.into(),
            label: label.into(),
            disabled: label == "Gone",
            hidden: label == "Unseen",
            ..Choice::default()
        });
        let chosen = ["Red", "2", " dark blue", "1", "Gone", "Green", "Unseen"]
            .map(|wanted| choose(&options, wanted).map_err(|error| error.kind));
        let unknown = Err(Kind::InvalidArgument);
        assert_eq!(
            chosen,
            [Ok(0), Ok(1), Ok(2), Err(Kind::Ambiguous), Err(Kind::NotActionable), unknown, unknown]
        );
    }
}
