//! What the worker's scripts call. The content scripts' module is built without these, and so
//! without all that only they reach. `extension/types.d.ts` declares the same.

use std::cell::OnceCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::Worker;
use super::panel::{self, Panel};
use crate::chrome::task;
use crate::driver::{Driver, Ending};
use crate::wire::protocol::Identity;

thread_local! {
    static WORKER: OnceCell<Rc<Worker>> = const { OnceCell::new() };
}

fn worker() -> Option<Rc<Worker>> {
    WORKER.with(|worker| worker.get().cloned())
}

/// Resolves once events and popup messages can be handled.
#[wasm_bindgen]
pub async fn start(version: String, build_id: String) -> Result<(), JsError> {
    let worker = Rc::new(Worker {
        identity: Identity { profile: panel::profile().await?, version, build_id },
        driver: Driver::restore(panel::stored_denied().await?).await?,
        panel: Panel::restore().await?,
        discovery: Default::default(),
    });
    WORKER.with(|cell| drop(cell.set(worker.clone())));
    worker.driver.restore_tabs().await?;
    task::spawn(worker.discover());
    Ok(())
}

#[wasm_bindgen(js_name = onTabEvent)]
pub fn on_tab_event(tab: i32, name: &str, details: JsValue) {
    if let Some(worker) = worker() {
        worker.driver.on_tab_event(tab, name, serde_wasm_bindgen::from_value(details).unwrap_or_default());
    }
}

/// Resolves once the download may go on, or has been discarded.
#[wasm_bindgen(js_name = onDownload)]
pub async fn on_download(download: JsValue) {
    if let Some((worker, download)) = worker().zip(serde_wasm_bindgen::from_value(download).ok()) {
        worker.driver.clone().on_download(download).await;
    }
}

#[wasm_bindgen(js_name = panelState)]
pub async fn panel_state() -> Option<String> {
    Some(worker()?.panel_state().await.to_string())
}

/// The open requests for the user's turn, as JSON.
#[wasm_bindgen(js_name = userRequests)]
pub async fn user_requests() -> Option<String> {
    Some(worker()?.driver.requests().await.to_string())
}

#[wasm_bindgen(js_name = answerRequest)]
pub async fn answer_request(tab: i32, done: bool) {
    if let Some(worker) = worker() {
        worker.driver.end_request(tab, if done { Ending::Done } else { Ending::Cancelled }).await;
    }
}

#[wasm_bindgen(js_name = setDenied)]
pub fn set_denied(list: &str) -> Option<String> {
    worker()?.set_denied(list).err()
}

#[wasm_bindgen(js_name = setPaused)]
pub fn set_paused(on: bool) {
    if let Some(worker) = worker() {
        worker.set_paused(on);
    }
}

/// The `Result` as JSON. It needs no started worker, since `pdf.js` calls it in an instance of its own.
#[wasm_bindgen(js_name = pdfText)]
pub fn pdf_text(bytes: &[u8]) -> String {
    serde_json::json!(crate::page::extract::pdf::text(bytes)).to_string()
}
