//! What an agent talks to: the prompt hook and the MCP server.

pub mod hook;
#[cfg(feature = "mcp")]
pub mod mcp;
mod state;
pub mod usage;
