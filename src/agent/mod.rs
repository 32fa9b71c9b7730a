//! What an agent talks to: the prompt hook and the MCP server.

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
pub mod hook;
#[cfg(feature = "mcp")]
pub mod mcp;
