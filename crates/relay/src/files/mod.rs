//! All that a tool reads or writes on disk.
//!
//! [`Gate`] is the one rule for where a caller may aim a write, and only it makes a [`Place`]. Every
//! new file grows in a hidden part and gets its name once it is whole. [`append`] is the one exception.

mod digest;
pub mod download;
mod gate;
mod names;
mod part;
mod rename;
pub mod uploads;
mod write;

use std::path::Path;

use ext_core::{Error, Kind, Result};

pub use self::gate::{Gate, Place};
pub use self::write::{append, measure, save, vacant};

/// Keeps disk work and hashing off the thread that serves MCP.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// The error for a file or folder that cannot be written.
fn disk_error(path: &Path, cause: &std::io::Error) -> Error {
    Error::new(
        Kind::FileRefused,
        format!("cannot write to {}: {cause}", path.display()),
        "Free some space there or choose another place, then call again.",
    )
}
