//! The MCP server, and the running of one call.

mod call_log;
pub mod relay;
pub mod server;
mod services;
pub mod stdio;
