//! What an agent talks to, the prompt hook and the MCP server, and how it is set up to do so.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "only the command line keeps installed skills fresh")
)]

pub mod hook;
pub mod installed;
pub mod invocation;
pub mod listing;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "cli")]
pub mod setup;
pub mod state;
pub mod usage;
