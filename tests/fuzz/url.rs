//! Links as people paste them, through the URL policy and the site adapters.
#![no_main]

use ext_core::base::policy::{HostList, Policy};
use ext_core::base::{link, secrets};
use ext_core::{sites};

libfuzzer_sys::fuzz_target!(|text: &str| {
    drop(HostList::parse(text));
    if let Ok(url) = link::parse(text) {
        if Policy::default().check(&url).is_ok() {
            assert!(matches!(url.scheme(), "http" | "https") && url.username().is_empty());
        }
        sites::tool_for(&url);
        secrets::mask_passwords(url.as_str());
    }
});
