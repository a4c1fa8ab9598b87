//! On Windows a child gets every inheritable handle of its parent, whatever its own streams are.
#![allow(unsafe_code, reason = "std has no call that clears the flag")]

use std::io::{stderr, stdin, stdout};
use std::os::windows::io::{AsRawHandle, RawHandle};

const HANDLE_FLAG_INHERIT: u32 = 1;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

/// Otherwise a session or a launched Chrome holds our pipes, and whoever reads them waits for its end.
/// A child that is given a stream still gets it, since std hands it a copy.
pub fn keep_streams_from_children() {
    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: the call reads no memory, and only fails if the process has no such stream.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
