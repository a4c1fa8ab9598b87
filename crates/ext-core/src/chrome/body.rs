//! A file's bytes, kept in JavaScript's memory, since wasm's never shrinks.

use js_sys::{Array, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::binding::refusal;
use crate::Result;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(js_name = fetchParts)]
    fn fetch_parts(url: &str, limit: usize) -> Promise;
    #[wasm_bindgen(js_name = readPdf)]
    fn read_pdf(parts: &Array, limit_ms: u32) -> Promise;
}

/// Its parts are `ArrayBuffer`s.
pub struct Body(Array);

impl Default for Body {
    fn default() -> Self {
        Self(Array::new())
    }
}

impl Body {
    /// Fetches `url` with the user's login, following no redirect. `None` means that it is longer than `limit`.
    pub async fn fetch(url: &str, limit: usize) -> Result<Option<Self>> {
        Ok(JsFuture::from(fetch_parts(url, limit)).await.map_err(refusal)?.dyn_into().ok().map(Self))
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.0.push(&Uint8Array::from(bytes).buffer());
    }

    /// Each part in turn.
    pub fn parts(&self) -> impl Iterator<Item = Vec<u8>> {
        self.0.iter().map(|part| Uint8Array::new(&part).to_vec())
    }

    /// What the export `pdfText` makes of it, in a thread that is ended after the limit.
    pub async fn read_as_pdf<T: DeserializeOwned>(self, limit_ms: u32) -> Result<T> {
        let outcome = JsFuture::from(read_pdf(&self.0, limit_ms)).await.map_err(refusal)?;
        serde_json::from_str(&outcome.as_string().unwrap_or_default())?
    }
}
