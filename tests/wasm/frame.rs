//! A document with the extension's page scripts in it.

use ext_core::Result;
use ext_core::page::analysis::{Job, analyse};
use ext_core::page::extract::{Embeds, Style};
use ext_core::page::outline::{Content, Control, Outline, Scope};
use ext_core::page::reading::Reading;
use serde_json::Value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Called like this, `eval` declares a script's functions in the global scope.
    #[wasm_bindgen(js_namespace = globalThis, js_name = eval)]
    pub fn load(script: &str);
    #[wasm_bindgen(js_name = showPage)]
    async fn show_page(html: &str, scripts: &str) -> JsValue;
    #[wasm_bindgen(catch, js_name = evaluateIn)]
    async fn evaluate_in(page: &JsValue, expression: &str) -> std::result::Result<JsValue, JsValue>;
}

pub struct Frame(JsValue);

pub async fn show(html: &str) -> Frame {
    load(include_str!("harness.js"));
    Frame(show_page(html, include_str!(concat!(env!("OUT_DIR"), "/page.js"))).await)
}

impl Frame {
    /// In the expression, `key("a")` is the key of the element with that id.
    pub async fn eval(&self, expression: &str) -> Value {
        serde_json::from_str(&evaluate_in(&self.0, expression).await.unwrap().as_string().unwrap()).unwrap()
    }

    async fn examine<T: serde::de::DeserializeOwned>(&self, recorder: &str, job: &Job) -> T {
        let outcome =
            analyse(&serde_json::to_string(job).unwrap(), self.eval(recorder).await.as_str().unwrap());
        serde_json::from_str::<Result<T>>(&outcome).unwrap().unwrap()
    }

    pub async fn read(&self, style: Style) -> String {
        let reading: Reading =
            self.examine("recordReading()", &Job::Read { style, embeds: Embeds::new() }).await;
        reading.extracted.body
    }

    /// The text of a snapshot, without its controls.
    pub async fn lines(&self) -> String {
        let outline: Outline = self.examine("recordControls('page')", &Job::Outline(Scope::Page)).await;
        let text = |content| if let Content::Text { text, .. } = content { Some(text) } else { None };
        outline.items.into_iter().filter_map(|item| text(item.content)).collect::<Vec<_>>().join("\n")
    }

    pub async fn controls(&self, scope: Scope) -> Vec<Control> {
        let recorder =
            if matches!(scope, Scope::Page) { "recordControls('page')" } else { "recordControls('view')" };
        let outline: Outline = self.examine(recorder, &Job::Outline(scope)).await;
        let control = |content| if let Content::Control(control) = content { Some(*control) } else { None };
        outline.items.into_iter().filter_map(|item| control(item.content)).collect()
    }
}
