//! The items of release 0.1.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilldb::{
    Answer, BuildOptions, Counts, Details, Device, Devices, EmbedLevel, Error, ExportOptions, Finding, Hit,
    Index, Info, Listener, MergeOptions, ModelInfo, ModelOptions, Namesakes, Passage, Policy, Precision,
    Problem, Profile, Progress, Query, Report, Root, Settings, Severity, Shard, Signal, Summary,
};

use super::Text;
use crate::promises::sandbox_with_inputs;

implement!([Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static] for
    Answer, BuildOptions, Counts, Details, Device, Devices, EmbedLevel, ExportOptions, Finding, Hit, Info,
    MergeOptions, ModelInfo, ModelOptions, Namesakes, Passage, Policy, Precision, Problem, Profile,
    Progress<'static>, Query, Report, Root, Settings, Severity, Shard, Signal, Summary);
implement!([Send + Sync + Unpin + 'static] for Index, Error);
implement!([std::error::Error] for Error);
implement!([Copy] for Device, EmbedLevel, Precision, Profile, Progress<'static>, Severity, Shard);
implement!([Default] for Device, EmbedLevel, ModelOptions, Policy, Precision, Report);
implement!([PartialEq] for ModelInfo);
implement!([Eq] for Device, EmbedLevel, Precision, Problem, Profile, Severity, Shard);
implement!([Ord] for Problem, Severity);
implement!([Hash] for EmbedLevel, Severity);
implement!([Display] for Problem, Shard);
implement!([Serialize] for
    Answer, Counts, Details, Devices, EmbedLevel, Finding, Hit, Info, ModelInfo, Namesakes, Passage, Precision,
    Problem, Report, Settings, Severity, Shard, Signal, Summary);
implement!([DeserializeOwned] for EmbedLevel, ModelInfo, Policy, Precision, Profile, Settings, Severity, Shard);
implement!([FromStr<Err = Error> + TryFrom<String, Error = Error>] for Shard);
implement!([From<Shard>] for String);

fields!(Answer { query: String, fits: bool, results: Vec<Hit>, evidence: Vec<Signal> });
fields!(BuildOptions {
    roots: Vec<Root>, excludes: Vec<String>, embed: EmbedLevel, bundle: bool, shard: Option<Shard>,
    model: ModelOptions, reuse: bool, reuse_from: Vec<PathBuf>, keep_going: bool, allow_shrink: bool, wait: bool
});
fields!(Counts {
    skills: u32,
    domains: u32,
    files: u32,
    bundled_files: u32,
    chunks: u32,
    vectors: u32,
    triggers: u32,
    links: u32,
    overlaps: u32,
    overlaps_cut: u32
});
fields!(Details {
    summary: Summary, triggers: Vec<String>, related: Vec<String>, files: Vec<String>, sections: Vec<String>,
    frontmatter: serde_json::Value
});
fields!(Devices { cpu: usize, cuda: usize });
fields!(ExportOptions { folder: PathBuf, flat: bool, overwrite: bool });
fields!(Finding {
    rule: &'static str, severity: Severity, skills: Vec<String>, file: String, line: usize, message: String,
    fix: String, fixable: bool, term: Option<String>, evidence: String, cause: Option<String>
});
fields!(Hit {
    summary: Summary, score: f32, confidence: f32, copies: Vec<String>, related: Vec<String>,
    passages: Vec<Passage>, signals: Vec<Signal>
});
fields!(Info { format: u32, bytes: u64, counts: Counts, settings: Settings, devices: Devices });
fields!(MergeOptions { files: Vec<Root>, threads: Option<NonZeroUsize>, allow_shrink: bool, wait: bool });
fields!(ModelInfo {
    name: String, revision: Option<String>, licence: String, fingerprint: String, dimensions: usize, window: usize
});
fields!(ModelOptions { model: String, precision: Precision, device: Device, threads: Option<NonZeroUsize> });
fields!(Namesakes { name: String, skills: Vec<String> });
fields!(Passage { file: String, heading: String, start_line: u32, end_line: u32, text: String });
fields!(Policy { profile: Profile, strict_spec: bool, jaccard_limit: f64, vocabulary: Vec<String> });
fields!(Problem { path: String, line: Option<usize>, reason: String });
fields!(Query {
    text: String, limit: usize, domain: Option<String>, under: Option<String>, for_model: bool, passages: usize,
    explain: bool
});
fields!(Report {
    skills: usize, skipped: Vec<Problem>, warnings: Vec<Problem>, withheld: Vec<Problem>, shadowed: Vec<Namesakes>,
    chunks: usize, embedded: usize, reused: usize, tokens: usize, seconds: f64, embed_seconds: f64
});
fields!(Settings { model: ModelInfo, precision: Precision, embed: EmbedLevel, bundle: bool, shard: Option<Shard> });
fields!(Signal { name: &'static str, value: f32, part: f32 });
fields!(Summary { id: String, name: String, domain: String, description: String, model_invocable: bool });

// The aliases, and the functions that take no generic argument, have exactly these types.
const _: fn(skilldb::Result<u8>) -> Result<u8, Error> = |result| result;
const _: fn(skilldb::Result<u8, ()>) -> Result<u8, ()> = |result| result;
const _: for<'a> fn(&'a (dyn Fn(Progress) + Sync)) -> Listener<'a> = |listener| listener;
const _: for<'a> fn(Listener<'a>) -> &'a (dyn Fn(Progress) + Sync) = |listener| listener;
const _: fn(&[Root], &Policy) -> Result<Vec<Finding>, Error> = skilldb::audit_folders;
const _: fn() -> std::process::ExitCode = skilldb::run_command_line;
const _: fn() -> Result<Vec<Root>, Error> = Root::installed;
const _: fn(Severity) -> &'static str = Severity::as_str;
const _: fn(u32, u32) -> Result<Shard, Error> = Shard::new;
const _: fn(&Index, &Query) -> Result<Answer, Error> = Index::search;
const _: fn(&Index) -> Result<Info, Error> = Index::info;
const _: fn(&Index) -> Result<(), Error> = Index::verify;
const _: fn(&Index, Text, Text) -> Result<Vec<Summary>, Error> = Index::skills;
const _: fn(&Index, &str) -> Result<Details, Error> = Index::skill;
const _: fn(&Index, &str, Text) -> Result<String, Error> = Index::file;
const _: fn(&Index, &str, Text, &str) -> Result<String, Error> = Index::section;
const _: fn(&Index, &Policy) -> Result<Vec<Finding>, Error> = Index::audit;

// The generic functions ask no more of their arguments than these bounds.
#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(
    path: impl AsRef<Path> + Copy,
    folder: impl Into<PathBuf> + Copy,
    text: impl Into<String> + Copy,
    roots: impl IntoIterator<Item = Root> + Copy,
    skills: &[impl AsRef<str>],
    listener: Listener,
) -> Result<(), Error> {
    let _: [Root; 2] = [Root::new(folder), Root::labelled(text, folder)];
    let _: Query = Query::new(text);
    let _: Result<Policy, Error> = Policy::read(path);
    let _: Result<Report, Error> = skilldb::build(path, &BuildOptions::new(roots), listener);
    let _: Result<Report, Error> = skilldb::merge(path, &MergeOptions::new(roots), listener);
    let opened: Result<Index, Error> = Index::open(path);
    let _: Result<Vec<PathBuf>, Error> = opened?.export(skills, &ExportOptions::new(folder));
    Ok(())
}

// A program may build each variant of `Error`, so none can gain a field.
const _: fn(PathBuf, std::io::Error) -> Error = |path, cause| Error::Io { path, cause };
const _: fn(PathBuf, String) -> Error = |path, reason| Error::Input { path, reason };
const _: fn(PathBuf, String) -> Error = |path, reason| Error::Damaged { path, reason };
const _: fn(String, String) -> Error = |name, reason| Error::Model { name, reason };
const _: fn(String, Vec<String>) -> Error = |wanted, similar| Error::UnknownSkill { wanted, similar };
const _: fn(String, Vec<String>) -> Error = |wanted, candidates| Error::AmbiguousSkill { wanted, candidates };
const _: fn(String) -> Error = Error::Invalid;

const _: Progress = Progress::Finish;
const _: fn(Progress) = |progress| match progress {
    Progress::Download { file, done, total, .. } => {
        let _: (&str, u64, Option<u64>) = (file, done, total);
    }
    Progress::Index { done, total, .. } => {
        let _: [u64; 2] = [done, total];
    }
    _ => {}
};

// `Severity` is the one enum that a program may match with no wildcard.
const _: fn(Severity) = |(Severity::Info | Severity::Warning | Severity::Error)| {};

#[test]
fn the_enums_keep_their_numbers_names_and_defaults() {
    assert_eq!([Device::Auto, Device::Cpu, Device::Cuda].map(|variant| variant as u8), [0, 1, 2]);
    assert_eq!([Profile::Auto, Profile::TwoTier].map(|variant| variant as u8), [0, 1]);
    let levels = [EmbedLevel::Cards, EmbedLevel::Skill, EmbedLevel::All];
    let precisions = [Precision::Int8, Precision::F32];
    let severities = [Severity::Info, Severity::Warning, Severity::Error];
    assert_eq!(levels.map(|variant| variant as u8), [0, 1, 2]);
    assert_eq!(precisions.map(|variant| variant as u8), [0, 1]);
    assert_eq!(severities.map(|variant| variant as u8), [0, 1, 2]);
    assert_eq!(severities.map(Severity::as_str), ["info", "warning", "error"]);
    assert!(severities.is_sorted());
    assert_eq!(
        serde_json::to_string(&(levels, precisions, severities, Shard::new(1, 2).unwrap())).unwrap(),
        r#"[["cards","skill","all"],["int8","f32"],["info","warning","error"],"1/2"]"#
    );
    assert_eq!(
        serde_json::from_str::<[Profile; 2]>(r#"["auto","two-tier"]"#).unwrap(),
        [Profile::Auto, Profile::TwoTier]
    );
    assert_eq!(Device::default(), Device::Auto);
    assert_eq!(EmbedLevel::default(), EmbedLevel::All);
    assert_eq!(Precision::default(), Precision::Int8);
}

#[test]
fn each_failure_keeps_its_variant() {
    let sandbox = sandbox_with_inputs();
    let file = sandbox.path("skills.db");
    assert!(matches!(Index::open(&file), Err(Error::Input { .. })));
    assert!(matches!(Policy::read(sandbox.path("absent.toml")), Err(Error::Io { .. })));
    assert!(matches!(Shard::new(3, 2), Err(Error::Invalid(_))));

    let mut options = BuildOptions::new([Root::new(sandbox.path("lib"))]);
    options.embed = EmbedLevel::Cards;
    skilldb::build(&file, &options, &|_| {}).unwrap();
    options.model.model = "no such model".into();
    assert!(matches!(skilldb::build(&file, &options, &|_| {}), Err(Error::Model { .. })));

    let index = Index::open(&file).unwrap();
    assert!(matches!(index.skill("absent"), Err(Error::UnknownSkill { .. })));
    assert!(matches!(index.skill("bread"), Err(Error::AmbiguousSkill { .. })));
    assert!(matches!(index.file("green-tea", Some("absent.md")), Err(Error::Invalid(_))));

    let cut = sandbox.path("cut.db");
    assert!(matches!(Index::open(cut).and_then(|index| index.verify()), Err(Error::Damaged { .. })));
}
