//! Messages on the bridge, and the tool arguments in them.
#![no_main]

use ext_core::wire::protocol::{ToRelay, ToWorker};
use ext_core::tools::{catalog};
use ext_core::wire::{schema};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(message) = serde_json::from_str::<ToRelay>(text) {
        serde_json::to_string(&message).unwrap();
    }
    if let Ok(ToWorker::Call { tool, arguments, .. }) = serde_json::from_str(text)
        && let Some(tool) = catalog::find(&tool)
        && let Ok(checked) = schema::check(&(tool.arguments)(), arguments)
    {
        assert_eq!(schema::check(&(tool.arguments)(), checked.clone()), Ok(checked));
    }
});
