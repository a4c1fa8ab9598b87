//! The extension itself, and the web APIs that `extension/worker/host.js` lends.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::binding::{bind, refusal};
use crate::Result;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(js_name = invoke)]
    fn invoke_json(name: &str, arguments: &str) -> js_sys::Promise;
    /// 32 random hex digits.
    #[wasm_bindgen(js_name = randomId)]
    pub fn random_id() -> String;
}

bind! { ["host"]:
    pub fn read_own_file = readOwnFile(name: &str) -> String;
    /// Whether the extension's folder holds another build than the running one.
    pub fn is_outdated = isOutdated() -> bool;
    /// Fails if nothing listens on that loopback port.
    pub fn probe = probe(port: u16) -> ();
    /// A smaller JPEG. Both pictures are in base64.
    pub fn shrink_image = shrinkImage(image: &str, scale: f64) -> String;
}

bind! { ["chrome", "runtime"]:
    pub fn reload_extension = reload() -> ();
}

bind! { ["chrome", "action"]:
    fn set_badge_text = setBadgeText(details: Value) -> ();
}

pub fn show_badge(text: &str) {
    set_badge_text(json!({"text": text}));
}

/// Calls `chrome.<name>` or, for a name without a dot, that function of `host`.
pub fn invoke<T: DeserializeOwned>(name: &str, arguments: Value) -> impl Future<Output = Result<T>> + use<T> {
    let reply = JsFuture::from(invoke_json(name, &arguments.to_string()));
    async { Ok(serde_json::from_str(&reply.await.map_err(refusal)?.as_string().unwrap_or_default())?) }
}

/// As [`invoke`], for a call whose value says nothing.
pub fn command(name: &str, arguments: Value) -> impl Future<Output = Result<()>> + use<> {
    let reply = invoke::<serde::de::IgnoredAny>(name, arguments);
    async { reply.await.map(drop) }
}
