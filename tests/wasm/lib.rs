//! Runs ext-core as wasm in headless Chrome.
