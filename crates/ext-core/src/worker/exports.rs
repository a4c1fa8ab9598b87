//! What the worker's scripts call. The content scripts' module is built without these, and so
//! without all that only they reach. `extension/types.d.ts` declares the same.

use wasm_bindgen::prelude::*;

use super::{bridge, panel};
use crate::chrome::events;

#[wasm_bindgen]
pub async fn start(version: String, build_id: String) -> Result<(), JsError> {
    Ok(bridge::start(version, build_id).await?)
}

#[wasm_bindgen(js_name = onTabEvent)]
pub fn on_tab_event(tab: i32, name: &str, details: &str) {
    events::on_tab_event(tab, name, details);
}

#[wasm_bindgen(js_name = panelState)]
pub fn panel_state() -> String {
    panel::state()
}

#[wasm_bindgen(js_name = setDenied)]
pub fn set_denied(list: &str) -> Option<String> {
    panel::set_denied(list)
}

#[wasm_bindgen(js_name = setPaused)]
pub fn set_paused(on: bool) {
    panel::set_paused(on);
}
