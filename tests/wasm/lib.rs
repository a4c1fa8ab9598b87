//! Runs ext-core as wasm in headless Chrome, on a real DOM and with the extension's own page scripts.

#![cfg(all(test, target_arch = "wasm32"))]

mod aiming;
mod drawing;
mod fields;
mod frame;
mod naming;
mod reading;
mod scrolling;
mod watching;
mod worker;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
