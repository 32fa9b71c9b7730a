//! Comparing two libraries, since release 0.2.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use skilldb::analysis::{
    Changes, DiffOptions, FileChange, KeyChange, PowerKind, Rerouted, SkillChange, SourceChange, WiderPower,
};
use skilldb::{Failure, Finding, Library, Severity, Source};

use super::{Plain, written};

implement!([Plain] for
    Changes, DiffOptions, FileChange, KeyChange, PowerKind, Rerouted, SkillChange, SourceChange, WiderPower);
implement!([Copy] for PowerKind);
implement!([Default] for Changes, DiffOptions);
implement!([Eq] for PowerKind);
implement!([Ord] for PowerKind);
implement!([Serialize] for
    Changes, FileChange, KeyChange, PowerKind, Rerouted, SkillChange, SourceChange, WiderPower);

fields!(Changes {
    added: Vec<String>, removed: Vec<String>, renamed: Vec<(String, String)>, changed: Vec<String>,
    documents_added: Vec<String>, documents_removed: Vec<String>, documents_changed: Vec<String>,
    powers: Vec<WiderPower>, files: Vec<FileChange>, keys: Vec<KeyChange>, sources: Vec<SourceChange>,
    stale: Vec<String>, details: Vec<SkillChange>, new_overlaps: Vec<Finding>, gone_overlaps: Vec<Finding>,
    new_findings: Vec<Finding>, gone_findings: Vec<Finding>, rerouted: Vec<Rerouted>
});
fields!(DiffOptions { queries: Option<PathBuf>, with_info: bool });
fields!(FileChange {
    id: String, file: String, change: &'static str, lines_added: usize, lines_removed: usize, diff: String
});
fields!(KeyChange { id: String, key: String, was: Value, now: Value });
fields!(Rerouted { query: String, was: Option<String>, now: Option<String>, outcome: &'static str });
fields!(SkillChange {
    id: String, triggers_added: Vec<String>, triggers_removed: Vec<String>, links_added: Vec<String>,
    links_removed: Vec<String>
});
fields!(SourceChange { was: Option<Source>, now: Option<Source> });
fields!(WiderPower { id: String, kind: PowerKind, file: String, line: Option<usize>, detail: String });

numbered!(PowerKind: InvisibleCharacters, FetchAndRun, Hooks, AllowedTools, Script, ModelInvocation);

const _: fn(&Library, &Library, &DiffOptions) -> Result<Changes, Failure> = Library::diff;
const _: fn(&Changes, Severity) -> bool = Changes::has_new_finding;
const _: fn(&Changes) -> bool = Changes::is_regression;
const _: fn(&Changes) -> String = Changes::to_markdown;

#[test]
fn the_powers_keep_their_names() {
    let kinds = [
        PowerKind::InvisibleCharacters,
        PowerKind::FetchAndRun,
        PowerKind::Hooks,
        PowerKind::AllowedTools,
        PowerKind::Script,
        PowerKind::ModelInvocation,
    ];
    assert_eq!(
        written(kinds),
        ["invisible-characters", "fetch-and-run", "hooks", "allowed-tools", "script", "model-invocation"]
    );
}
