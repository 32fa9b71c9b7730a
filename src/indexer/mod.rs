//! Writing a file: `build` from folders, and `merge` from other files, through one pipeline.
//!
//! Every run ends with the bytes of a whole new build. Earlier files only save work, and only once they have
//! passed their seal or their checksums. Whatever goes wrong, the published file is left as it was.

mod broken;
mod build;
mod builder;
mod cache;
mod cancel;
mod examples;
mod input;
mod merge;
mod model_choice;
mod overlaps;
mod pipeline;
mod prepare;
mod previous;
mod report;
mod run;
mod sources;
mod unchanged;
mod workspace;

pub use broken::OnBroken;
pub use build::{BuildOptions, build};
pub use cancel::CancelHandle;
pub use merge::{MergeOptions, merge};
pub use report::{Namesakes, Report};
