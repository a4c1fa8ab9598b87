//! The MCP server, and the running of one call.

mod arguments;
mod call_log;
mod comments;
pub mod relay;
pub mod server;
mod size;
mod status;
pub mod stdio;
#[cfg(test)]
mod tests;
