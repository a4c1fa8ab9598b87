//! From an id to a live element that still means the same.

use super::Operator;
use crate::driver::actionable::{Element, stale};
use crate::driver::{Frame, Framed, Tab};
use crate::{Error, Kind, Result};

impl Operator<'_> {
    pub(super) async fn element(&mut self, id: &str) -> Result<Element> {
        let tab = self.tab().await?;
        self.element_in(tab, id).await
    }

    pub(super) async fn element_in(&mut self, tab: Tab, id: &str) -> Result<Element> {
        let address = self.desk.ids.find(id)?;
        if address.tab != tab.id() {
            let message =
                format!("e{} is in tab {}, which is not the current one", address.number, address.tab);
            return Err(Error::new(
                Kind::StaleElement,
                message,
                "Go there first with the step switch_tab of browser_steps.",
            ));
        }
        let frames = self.frames(&tab).await?.0;
        let name = format!("e{}", address.number);
        let at = frames.iter().position(|framed| framed.frame.document.as_ref() == Some(&address.document));
        let at = at.ok_or_else(|| stale(&name, "is gone, with the document that it was in"))?;
        let fingerprint = (!address.is_pane).then(|| address.fingerprint.clone());
        let element = Element::in_frames(name, &frames, at, address.key, fingerprint);
        element.check_meaning().await?;
        self.desk.ids.confirm(&address);
        Ok(element)
    }

    /// The frames of a tab whose page the policy admits.
    pub(super) async fn frames(&self, tab: &Tab) -> Result<(Vec<Framed>, Vec<String>)> {
        tab.admit_page(self.call).await?;
        match crate::driver::load_error(tab) {
            Some(error) if tab.state(crate::chrome::TabState::shows_error_page) => Err(error),
            _ => tab.frames(self.call).await,
        }
    }

    pub(super) async fn all_frames(&self, tab: &Tab) -> Result<Vec<Frame>> {
        Ok(self.frames(tab).await?.0.into_iter().map(|framed| framed.frame).collect())
    }
}
