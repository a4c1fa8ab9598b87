//! The wasm exports, and the service worker behind them: sockets, dispatch and the popup.

#[cfg(feature = "worker")]
mod bridge;
#[cfg(feature = "worker")]
mod discovery;
#[cfg(feature = "worker")]
mod dispatch;
#[cfg(feature = "worker")]
mod exports;
#[cfg(feature = "worker")]
mod panel;

/// All the state of the service worker.
#[cfg(feature = "worker")]
struct Worker {
    identity: crate::wire::protocol::Identity,
    driver: std::rc::Rc<crate::driver::Driver>,
    panel: panel::Panel,
    discovery: discovery::Discovery,
}

/// The one export that content scripts call too.
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn analyse(job: &str, capture: &str) -> String {
    crate::page::analysis::analyse(job, capture)
}
