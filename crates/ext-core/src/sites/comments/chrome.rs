//! [`List`] in a tab of Chrome.

use serde_json::json;

use super::source::Controls;
use super::walk::{Expander, List, Survey};
use crate::Result;
use crate::driver::Script;
use crate::driver::input::Point;
use crate::sites::chrome::ChromePage;

const SCRIPT: Script = Script(&[
    "page/recorder.js",
    "page/document.js",
    "page/activity.js",
    "page/site.js",
    "page/comment-list.js",
]);
/// How long the end of a call waits for open requests. Older ones are taken for long polls.
const SETTLE_MS: u32 = 1_500;

impl List for ChromePage<'_> {
    async fn survey(&self, controls: &Controls) -> Result<Survey> {
        self.tab()?.top().call(SCRIPT, "surveyComments", json!([controls])).await
    }

    async fn press(&self, expander: &Expander) -> Result<bool> {
        let tab = self.tab()?;
        let point: Option<Point> = tab.top().call(SCRIPT, "aimAtExpander", json!([expander])).await?;
        let Some(point) = point else { return Ok(false) };
        tab.click(point).await.map(|()| true)
    }

    async fn scroll(&self, survey: &Survey, pixels: f64) -> Result<()> {
        self.tab()?.wheel(survey.point, 0.0, pixels).await
    }

    async fn settle(&self) -> Result<()> {
        self.tab()?.until(SETTLE_MS, |state| !state.is_fetching(0.0, SETTLE_MS.into())).await.map(drop)
    }
}
