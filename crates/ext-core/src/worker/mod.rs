//! The wasm exports, and the service worker behind them: sockets, dispatch and the popup.

#[cfg(feature = "worker")]
pub mod bridge;
#[cfg(feature = "worker")]
mod exports;
#[cfg(feature = "worker")]
pub mod panel;

/// The one export that content scripts call too.
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn analyse(job: &str, capture: &str) -> String {
    crate::page::analysis::analyse(job, capture)
}
