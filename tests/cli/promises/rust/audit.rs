//! Opening, auditing and repairing a `Library`, since release 0.2.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skilldb::analysis::{
    Audit, AuditOptions, AuditSummary, Baseline, Change, Repairs, RootCause, Rule, View,
};
use skilldb::{Failure, Finding, Index, Library, LibraryOptions, Policy, Problem, Root, Severity};

use super::{Plain, Shared, Text};

implement!([Plain] for
    Audit, AuditOptions, AuditSummary, Baseline, Change, LibraryOptions, Repairs, RootCause<'static>);
implement!([Default] for AuditOptions, AuditSummary, LibraryOptions);
implement!([Serialize] for Audit, AuditSummary, Change, Repairs, RootCause<'static>, Rule);
implement!([DeserializeOwned] for Baseline);

fields!(Audit { summary: AuditSummary, findings: Vec<Finding> });
fields!(AuditOptions { rules: Vec<String>, view: View });
fields!(AuditSummary {
    skills: usize,
    unreadable: usize,
    errors: usize,
    warnings: usize,
    infos: usize,
    accepted: usize,
    fixable: usize,
    outside_house_style: usize,
    with_index: bool,
    untried_triggers: usize
});
fields!(Change { path: PathBuf, steps: Vec<String>, diff: String });
fields!(LibraryOptions { roots: Vec<Root>, excludes: Vec<String>, policy: Policy });
fields!(Repairs { changes: Vec<Change>, declined: Vec<Problem> });
fields!(RootCause<'static> { label: Option<&'static str>, findings: Vec<&'static Finding>, skills: usize });
fields!(Rule {
    id: &'static str, severity: Severity, summary: &'static str, reason: &'static str, bad: &'static str,
    good: &'static str
});

implement!([Shared] for Library, Rule);

const _: fn(&LibraryOptions, Option<&Index>) -> Result<Library, Failure> = Library::open;
const _: fn() -> Library = Library::empty;
const _: fn(&mut Library) -> Result<(), Failure> = Library::reload;
const _: fn(&Library) -> bool = Library::has_index;
const _: fn(&Library) -> Vec<&str> = Library::unusable_skills;
const _: fn(&Library) -> Result<usize, Failure> = Library::stale_skills;

const _: fn(&Library, &AuditOptions) -> Result<Audit, Failure> = Library::audit;
const _: fn(&Library, &Audit) -> Value = Library::sarif;
const _: fn(&Audit) -> bool = Audit::passes;
const _: fn(&Audit, Severity) -> bool = Audit::passes_at;
const _: fn(&mut Audit, &Baseline) = Audit::accept;
const _: fn(&Audit) -> Vec<RootCause<'_>> = Audit::root_causes;
const _: fn(&Audit) -> Vec<String> = Audit::github_annotations;
const _: fn(&[Finding]) -> Baseline = Baseline::of;
const _: fn(&Baseline) -> String = Baseline::to_json;
const _: fn(&Baseline, &Library, &Audit) -> Option<String> = Baseline::mismatch;
const _: fn() -> &'static [Rule] = Rule::all;
const _: fn(&str) -> Result<&'static Rule, Failure> = Rule::named;
const _: fn(&Rule) -> bool = Rule::needs_index;

const _: fn(&Library) -> Result<Repairs, Failure> = Library::repairs;
const _: fn(&Library, &str, Text) -> Result<Repairs, Failure> = Library::relink;
const _: fn(&Library, &[Change]) -> Result<Vec<Finding>, Failure> = Library::findings_added_by;
const _: fn(&Change) -> Result<(), Failure> = Change::apply;

#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(
    path: impl AsRef<Path> + Copy,
    roots: impl IntoIterator<Item = Root>,
    skills: &[impl AsRef<str>],
    library: &mut Library,
) {
    let _: LibraryOptions = LibraryOptions::new(roots);
    let _: Result<LibraryOptions, Failure> = LibraryOptions::read(path);
    let _: Result<Baseline, Failure> = Baseline::read(path);
    let _: Result<(), Failure> = library.select(skills);
}
