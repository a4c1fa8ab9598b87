//! The functions that `extension/worker/host.js` lends to Rust.

use std::task::Poll;

use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::{Error, Kind, Result};

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(js_name = invoke)]
    fn invoke_json(name: &str, arguments: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = fetchBytes)]
    fn fetch_bytes_js(url: &str, limit: usize) -> js_sys::Promise;
    #[wasm_bindgen(catch)]
    fn attempt(work: &mut dyn FnMut()) -> Result<(), JsValue>;
    /// 32 random hex digits.
    #[wasm_bindgen(js_name = randomId)]
    pub fn random_id() -> String;
    #[wasm_bindgen(catch)]
    pub fn decode(bytes: &[u8], charset: &str) -> Result<String, JsValue>;
}

/// Calls `chrome.<name>` or, for a name without a dot, that function of `host`.
/// The call starts at once, so calls reach Chrome in the order in which they are made.
pub fn invoke<T: DeserializeOwned>(name: &str, arguments: Value) -> impl Future<Output = Result<T>> + use<T> {
    let reply = JsFuture::from(invoke_json(name, &arguments.to_string()));
    async { Ok(serde_json::from_str(&reply.await.map_err(refusal)?.as_string().unwrap_or_default())?) }
}

/// As [`invoke`], for a call whose value says nothing.
pub fn command(name: &str, arguments: Value) -> impl Future<Output = Result<()>> + use<> {
    let reply = invoke::<serde::de::IgnoredAny>(name, arguments);
    async { reply.await.map(drop) }
}

/// As [`command`], for a call that may fail because its target is gone already.
pub fn notify(name: &str, arguments: Value) {
    let reply = command(name, arguments);
    spawn_local(async { drop(reply.await) });
}

/// The body at `url`, fetched with the user's login and following no redirect.
/// `None` means that it is longer than `limit`.
pub async fn fetch_bytes(url: &str, limit: usize) -> Result<Option<Vec<u8>>> {
    let body = JsFuture::from(fetch_bytes_js(url, limit)).await.map_err(refusal)?;
    Ok(body.dyn_into::<js_sys::Uint8Array>().ok().map(|bytes| bytes.to_vec()))
}

/// Turns a panic in `work` into an error. wasm cannot unwind, so JavaScript catches the trap.
pub async fn contain_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = Some(Box::pin(work));
    std::future::poll_fn(|context| {
        let mut poll = Poll::Pending;
        let trapped =
            attempt(&mut || poll = work.as_mut().map_or(Poll::Pending, |work| work.as_mut().poll(context)));
        trapped.map_or_else(
            |trap| {
                // The future stopped in mid-step, so even its destructors must not run.
                std::mem::forget(work.take());
                Poll::Ready(Err(Error::internal(message_of(&trap))))
            },
            |()| poll,
        )
    })
    .await
}

fn refusal(thrown: JsValue) -> Error {
    let hint = "Try once more. If it fails again, call browser_status.";
    Error::new(Kind::Browser, format!("Chrome answered: {}", message_of(&thrown)), hint)
}

fn message_of(thrown: &JsValue) -> String {
    thrown.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{thrown:?}"), |error| error.message().into())
}
