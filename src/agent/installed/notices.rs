//! What the last run found wrong with the installed skills. Nobody sees a background run, so this is kept.

use serde::{Deserialize, Serialize};

use crate::indexer::{Namesakes, Report};
use crate::skill::Problem;

#[derive(Default, Serialize, Deserialize)]
pub struct Notices {
    /// The skills that cannot be used, each with its file and the cause.
    pub skipped: Vec<String>,
    /// The names that several skills have.
    pub shadowed: Vec<String>,
    /// Dead links, repaired files and the like.
    pub warnings: Vec<String>,
}

impl Notices {
    pub(super) fn of(report: &Report) -> Self {
        let lines = |problems: &[Problem]| problems.iter().map(Problem::to_string).collect();
        let shadow = |Namesakes { name, skills }: &Namesakes| {
            format!(
                "{} are different skills called {name}, and an agent may load only one",
                skills.join(" and ")
            )
        };
        Self {
            skipped: lines(&report.skipped),
            shadowed: report.shadowed.iter().map(shadow).collect(),
            warnings: lines(&report.warnings),
        }
    }
}
