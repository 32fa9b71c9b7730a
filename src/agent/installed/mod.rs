//! An index of installed skills: building it, keeping it fresh, and what one agent may see of it.
//!
//! The index holds no absolute path, so a ledger in the user's state folder says where each skill lies.

mod indexing;
mod inventory;
mod ledger;
mod notices;
mod recipe;
mod view;

pub use self::indexing::{InstalledIndex, KnownPlaces, Refreshed};
pub use self::inventory::{Drift, Inventory};
pub use self::notices::Notices;
pub use self::view::{AgentView, LocalSkill, USER_ONLY};
