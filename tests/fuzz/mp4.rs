//! A downloaded track, through the muxer.
#![no_main]

use std::io::{self, Write};

// The muxer needs only `std`, so this spares the instrumented build all of the relay's dependencies.
#[path = "../../crates/relay/src/files/download/mp4/mod.rs"]
mod mp4;

libfuzzer_sys::fuzz_target!(|track: &[u8]| {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(track).unwrap();
    match mp4::mux(&[&file, &file], &mut io::sink(), &|| false) {
        Err(mp4::Fault::Io(cause)) => panic!("damage passed for a disk fault: {cause}"),
        Err(mp4::Fault::Unsupported(why)) => assert!(!why.is_empty()),
        Ok(()) => {}
    }
});
