//! MCP on one side, the extension on the other.

pub mod download;
