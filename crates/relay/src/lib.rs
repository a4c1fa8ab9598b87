//! MCP on one side, the extension on the other.
