//! The extension's service worker.

/// One running tool call.
pub struct Call;
