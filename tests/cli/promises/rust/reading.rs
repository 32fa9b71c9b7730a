//! What release 0.2 adds to searching and reading an index.

use std::path::{Path, PathBuf};

use serde::Serialize;
use skilldb::{
    Answer, Counts, Details, Embedding, Error, ExportOptions, ExportReport, Failure, Finding, Index, Info,
    Kind, Lineage, Policy, Query, Reading, Role, Settings, Source, Summary,
};

use super::{Plain, Shared, Text};

implement!([Plain] for Embedding, ExportReport, Lineage, Reading, Role);
implement!([Copy] for Role);
implement!([Default] for ExportReport, Reading);
implement!([Eq] for Role);
implement!([Serialize] for Embedding, ExportReport, Lineage, Reading);

fields!(Answer { offer_confidence: f32, reading: Option<Reading> });
fields!(Counts { documents: u32 });
fields!(Details { lineage: Option<Lineage> });
fields!(Embedding { vector: Vec<f32>, tokens: usize, truncated: bool });
fields!(ExportOptions { prune: bool });
fields!(ExportReport { files: Vec<PathBuf>, removed: Vec<PathBuf>, edited: Vec<PathBuf> });
fields!(Info { sources: Vec<Source>, stale: Vec<String>, kernel: &'static str });
fields!(Lineage { hash: String, source: Source, stale: bool, plugin: Option<String> });
fields!(Query { kind: Option<Kind> });
fields!(Reading { ask: String, background: String, ruled_out: String, tasks: Vec<String> });
fields!(Settings { stamp: Option<String> });
fields!(Summary { kind: Kind });

numbered!(Role: Passage, Query);

implement!([Shared] for Index<Failure>);

const _: fn() -> PathBuf = skilldb::default_index;
const _: fn(Index) -> Index<Error> = |index| index;
const _: fn(&Index<Failure>) -> Index = |index| Index::from(index);

// An index has every call, whichever error it fails with.
#[expect(dead_code, reason = "it only has to compile")]
fn calls<E: From<Failure>>(skills: &[impl AsRef<str>], index: &Index<E>, options: &ExportOptions) {
    let _: fn(&Index<E>, &Query) -> Result<Answer, E> = Index::search;
    let _: fn(&Index<E>, &str, Role) -> Result<Embedding, E> = Index::embed;
    let _: fn(&Index<E>) -> Result<Info, E> = Index::info;
    let _: fn(&Index<E>) -> Result<(), E> = Index::verify;
    let _: fn(&Index<E>, Text, Text) -> Result<Vec<Summary>, E> = Index::skills;
    let _: fn(&Index<E>, Text) -> Result<Vec<Summary>, E> = Index::documents;
    let _: fn(&Index<E>, &str) -> Result<Details, E> = Index::skill;
    let _: fn(&Index<E>, &str, Text) -> Result<String, E> = Index::file;
    let _: fn(&Index<E>, &str, Text, &str) -> Result<String, E> = Index::section;
    let _: fn(&Index<E>, &Policy) -> Result<Vec<Finding>, E> = Index::audit;
    let _: Result<Vec<PathBuf>, E> = index.export(skills, options);
    let _: Result<ExportReport, E> = index.export_with_report(skills, options);
}

#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(path: impl AsRef<Path>) {
    let _: Result<Index<Failure>, Failure> = Index::open_with_failures(path);
}
