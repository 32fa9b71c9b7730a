//! What release 0.2 adds to building and merging.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilldb::{
    BuildOptions, CancelHandle, Clutter, Failure, Kind, LeftOut, Listener, MergeOptions, ModelOptions,
    OnBroken, Policy, Progress, Report, Root, Source, SourceKind,
};

use super::{Plain, written};

implement!([Plain] for CancelHandle, Clutter, Kind, LeftOut, OnBroken, Source, SourceKind);
implement!([Copy] for Clutter, Kind, OnBroken, SourceKind);
implement!([Default] for CancelHandle, Kind, OnBroken, Source, SourceKind);
implement!([Eq] for Clutter, Kind, LeftOut, OnBroken, Source, SourceKind);
implement!([Ord] for Clutter, Kind, LeftOut, SourceKind);
implement!([Hash] for Kind);
implement!([Serialize] for Clutter, Kind, LeftOut, Source, SourceKind);
implement!([DeserializeOwned] for Clutter, Kind, OnBroken);

fields!(BuildOptions {
    docs: Vec<Root>, on_broken: OnBroken, stamp: Option<String>, examples: BTreeMap<String, Vec<String>>,
    examples_from: Vec<PathBuf>, cancel: CancelHandle
});
fields!(LeftOut { path: String, kind: Clutter });
fields!(MergeOptions { stamp: Option<String>, cancel: CancelHandle });
fields!(Report {
    documents: usize, sources: Vec<Source>, stale: Vec<String>, left_out: Vec<LeftOut>,
    kept_model: Option<String>, unchanged: bool
});
fields!(Source {
    label: String,
    kind: SourceKind,
    holds: Kind,
    origin: String,
    reference: String,
    folder: String,
    revision: String,
    stale: bool
});

numbered!(Clutter: Fixtures, Environments, Worktrees);
numbered!(Kind: Skill, Document);
numbered!(OnBroken: Skip, Keep, Fail);
numbered!(SourceKind: Folder, Git, Archive);

implement!([Display] for Source);

const _: fn(&CancelHandle) = CancelHandle::cancel;
const _: fn(&CancelHandle) -> bool = CancelHandle::is_cancelled;
const _: fn(Kind) -> &'static str = Kind::as_str;
const _: fn(SourceKind) -> &'static str = SourceKind::as_str;
const _: fn() -> ModelOptions = ModelOptions::multilingual;
const _: fn(&Policy) -> BTreeMap<String, Vec<String>> = Policy::examples;
const _: fn(Root, &[Clutter]) -> Root = Root::including;
const _: fn(&OsStr, &Path) -> Root = Root::parse;
const _: Progress = Progress::Wait;

#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(
    path: impl AsRef<Path> + Copy,
    model: impl Into<String>,
    build: &BuildOptions,
    merge: &MergeOptions,
    listener: Listener,
) {
    let _: ModelOptions = ModelOptions::named(model);
    let _: Result<BuildOptions, Failure> = BuildOptions::read(path);
    let _: Result<Report, Failure> = build.run(path, listener);
    let _: Result<Report, Failure> = merge.run(path, listener);
}

#[test]
fn the_enums_keep_their_names_and_defaults() {
    let kinds = [Kind::Skill, Kind::Document];
    let source_kinds = [SourceKind::Folder, SourceKind::Git, SourceKind::Archive];
    let clutter = [Clutter::Fixtures, Clutter::Environments, Clutter::Worktrees];
    assert_eq!(kinds.map(Kind::as_str), ["skill", "document"]);
    assert_eq!(written(kinds), ["skill", "document"]);
    assert_eq!(source_kinds.map(SourceKind::as_str), ["folder", "git", "archive"]);
    assert_eq!(written(source_kinds), ["folder", "git", "archive"]);
    assert_eq!(written(clutter), ["fixtures", "environments", "worktrees"]);
    assert_eq!(
        serde_json::from_str::<[OnBroken; 3]>(r#"["skip","keep","fail"]"#).unwrap(),
        [OnBroken::Skip, OnBroken::Keep, OnBroken::Fail]
    );
    assert_eq!(Kind::default(), Kind::Skill);
    assert_eq!(SourceKind::default(), SourceKind::Folder);
    assert_eq!(OnBroken::default(), OnBroken::Skip);
}
