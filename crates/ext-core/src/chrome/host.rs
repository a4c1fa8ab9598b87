//! The extension itself, and the web APIs that `extension/worker/host.js` lends.

use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::binding::bind;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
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
