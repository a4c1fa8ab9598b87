//! The state in a page's scripts, and the values that adapters take from it.
#![no_main]

use ext_core::base::{secrets};
use ext_core::sites::convert::{date, embedded, parse_count, strip_tags};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let literal = embedded::literal(source);
    if let Ok(json) = serde_json::from_str(source) {
        assert_eq!(literal, Some(json));
    }
    parse_count(source);
    date::from_iso(source).or(date::china_midnight(source)).map(date::china_second);
    strip_tags(source.into());
    secrets::mask(source);
});
