//! MCP on one side, the extension on the other.

pub mod bridge;
pub mod config;
pub mod files;
mod mcp;
mod store;

pub use bridge::progress::{Progress, Update};
pub use mcp::relay::{Answer, Launcher, Relay};
pub use mcp::server::{Server, Visitor, describe_error, publish};
pub use mcp::stdio::serve_stdio;

/// The text as one word of a POSIX shell's command line.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// 32 random hex digits.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

/// No lock here guards a state that a panic could leave half changed.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
