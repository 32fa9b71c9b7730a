//! `Failure` and its parts, since release 0.2.

use std::path::PathBuf;

use skilldb::{
    BuildOptions, EmbedLevel, Error, Failure, FailureKind, Index, Library, LibraryOptions, Remedy, Root,
    Subject,
};

use super::{Plain, Shared, Text};
use crate::promises::sandbox_with_inputs;

implement!([Plain] for FailureKind, Remedy, Subject);
implement!([Copy] for FailureKind, Remedy);
implement!([Eq] for FailureKind, Remedy, Subject);

numbered!(FailureKind:
    Io, BadInput, BadArgument, NoIndex, NewerFormat, Damaged, Busy, Refused, Unwritten, Model,
    UnknownSkill, AmbiguousSkill, NotFound, System, Cancelled);
numbered!(Remedy:
    BuildIndex, RebuildIndex, ChooseIndex, Upgrade, AllowShrink, IndexDocuments, KeepGoing, KeepLastGood,
    Wait, Overwrite, FreeSpace, UseCpu, SupplyModel, ListSkills, ListRules, AuditSkill, Export, Bundle,
    NameSources, NameSkill, IndexInstalled, SupplyToken, WriteBaseline);

implement!([std::error::Error + Shared] for Failure);
implement!([From<Failure>] for Error);

const _: fn(&Failure) -> FailureKind = Failure::kind;
const _: fn(&Failure) -> &Subject = Failure::subject;
const _: fn(&Failure) -> &str = Failure::cause;
const _: fn(&Failure) -> Option<Remedy> = Failure::remedy;
const _: fn(&Failure) -> &[String] = Failure::candidates;
const _: fn(&Failure, Text) -> String = Failure::message;

const _: fn(PathBuf) -> Subject = Subject::Path;
const _: fn(String) -> Subject = Subject::Model;
const _: fn(String) -> Subject = Subject::Skill;
const _: Subject = Subject::Arguments;

#[test]
fn each_failure_keeps_its_kind() {
    fn kind<T>(result: Result<T, Failure>) -> Option<FailureKind> {
        result.err().map(|failure| failure.kind())
    }
    let sandbox = sandbox_with_inputs();
    let file = sandbox.path("skills.db");
    assert_eq!(kind(Index::open_with_failures(&file)), Some(FailureKind::NoIndex));
    assert_eq!(kind(BuildOptions::read(sandbox.path("absent.toml"))), Some(FailureKind::Io));
    assert_eq!(kind(BuildOptions::read(sandbox.path("junk.db"))), Some(FailureKind::BadInput));
    assert_eq!(kind(Library::open(&LibraryOptions::default(), None)), Some(FailureKind::BadArgument));

    let build = |root: &str, change: fn(&mut BuildOptions)| {
        let mut options = BuildOptions::new([Root::new(sandbox.path(root))]);
        options.embed = EmbedLevel::Cards;
        change(&mut options);
        kind(options.run(&file, &|_| {}))
    };
    assert_eq!(build("lib", |options| options.cancel.cancel()), Some(FailureKind::Cancelled));
    assert_eq!(build("lib", |_| {}), None);
    assert_eq!(build("clean", |_| {}), Some(FailureKind::Refused));
    assert_eq!(
        build("lib", |options| options.model.model = "no such model".into()),
        Some(FailureKind::Model)
    );

    let index = Index::open_with_failures(&file).unwrap();
    assert_eq!(kind(index.skill("absent")), Some(FailureKind::UnknownSkill));
    assert_eq!(kind(index.skill("bread")), Some(FailureKind::AmbiguousSkill));
    assert_eq!(kind(index.file("green-tea", Some("absent.md"))), Some(FailureKind::NotFound));

    let cut = Index::open_with_failures(sandbox.path("cut.db"));
    assert_eq!(kind(cut.and_then(|index| index.verify())), Some(FailureKind::Damaged));
}
