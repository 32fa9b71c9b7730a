//! An index of installed skills: building it, keeping it fresh, and what one agent may see of it.
//!
//! The index holds no absolute path, so a ledger in the user's state folder says where each skill lies.

mod indexing;
mod ledger;
mod recipe;
mod view;

pub use self::indexing::{InstalledIndex, KnownPlaces, Refreshed};
pub use self::view::{AgentView, LocalSkill};
