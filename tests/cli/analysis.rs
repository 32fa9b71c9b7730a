//! `Library`: the Rust interface to what maintainers ask of a library.

use serde_json::{Value, json};
use skilldb::analysis::{AuditOptions, Baseline, DiffOptions, MapOptions, Measure, PairKind, SuggestOptions};
use skilldb::{FailureKind, Index, Library, LibraryOptions, Remedy, Root};

use crate::sandbox::{EXAMPLES, Sandbox};

fn from_sources(sandbox: &Sandbox) -> Library {
    Library::open(&LibraryOptions::new([Root::new(sandbox.path("lib"))]), None).unwrap()
}

/// Goes through text, as a command's output does, so that floats are rounded alike.
fn as_json(result: &impl serde::Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(result).unwrap()).unwrap()
}

#[test]
fn each_call_gives_what_its_command_prints_under_the_same_settings() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("hot/oolong", "Brew oolong tea.", "metadata:\n  triggers: tea, kettle, oolong, brew", "One.")
        .skill("hot/sencha", "Brew sencha tea.", "metadata:\n  triggers: tea, kettle, sencha", "Two.")
        .skill("drafts/mate", "Brew mate.", "", "Three.")
        .write("skilldb.toml", "roots = ['lib']\nexcludes = ['drafts']\ngeneric = ['brew']");
    let settings = sandbox.path("skilldb.toml");
    let library = Library::open(&LibraryOptions::read(&settings).unwrap(), None).unwrap();
    let printed = |args: &[&str]| sandbox.report(&[args, &["--config", settings.to_str().unwrap()]].concat());

    let audit = library.audit(&AuditOptions::default()).unwrap();
    assert_eq!(audit.summary.skills, 2);
    assert!(audit.findings.iter().any(|finding| finding.rule == "trigger-generic"));
    assert_eq!(as_json(&audit), printed(&["audit"]));
    assert_eq!(as_json(&library.map(&MapOptions::default()).unwrap()), printed(&["map"]));
    assert_eq!(as_json(&library.budget(40)), printed(&["budget", "40"]));
    let pairs = library.overlaps(None, 20).unwrap();
    assert_eq!(pairs[0].kind, PairKind::Rivals);
    assert_eq!(json!({"pairs": as_json(&pairs)}), printed(&["overlap"]));
    let mut wanted = SuggestOptions::default();
    wanted.skill = Some("oolong".into());
    assert_eq!(as_json(&library.suggest(&wanted).unwrap()), printed(&["suggest", "oolong"]));
    assert_eq!(
        library.overlap_matrix("hot").unwrap().to_csv(Measure::Shared),
        "skill,hot/oolong,hot/sencha\nhot/oolong,4,2\nhot/sencha,2,3\n"
    );
}

#[test]
fn a_program_groups_accepts_and_repairs_findings() {
    let sandbox = Sandbox::new();
    for id in ["assam", "matcha", "oolong", "puer", "sencha", "white"] {
        sandbox.skill(id, "Tea.", &format!("metadata:\n  triggers: [{id}]\n  related-skills: gone"), id);
    }
    let mut library = from_sources(&sandbox);
    let mut options = AuditOptions::default();
    options.rules = vec!["related-dangling".into(), "trigger-format".into()];
    let mut audit = library.audit(&options).unwrap();
    let causes = audit.root_causes();
    let causes: Vec<_> = causes.iter().map(|cause| (cause.label, cause.skills)).collect();
    assert_eq!(causes, [(Some("`gone`"), 6), (None, 6)]);
    assert!(!audit.passes());
    audit.accept(&Baseline::of(&audit.findings));
    assert!(audit.passes() && audit.summary.accepted == 12);

    library.select(&["puer"]).unwrap();
    let changes = library.repairs().unwrap().changes;
    assert_eq!(changes.len(), 1);
    changes[0].apply().unwrap();
    library.reload().unwrap();
    let left = library.audit(&options).unwrap().findings;
    assert_eq!(left.iter().map(|finding| finding.rule).collect::<Vec<_>>(), ["related-dangling"]);
}

#[test]
fn an_index_adds_meaning_and_only_sources_can_be_repaired() {
    let sandbox = Sandbox::with_examples();
    let index = Index::open(sandbox.path("skills.db")).unwrap();
    let sources = LibraryOptions::new([Root::new(format!("{EXAMPLES}/skills"))]);
    let indexed = Library::open(&LibraryOptions::default(), Some(&index)).unwrap();
    let both = Library::open(&sources, Some(&index)).unwrap();
    let unindexed = Library::open(&sources, None).unwrap();

    assert!(both.compare("git-rebase", "git-recovery").unwrap().cosine.is_some());
    assert!(unindexed.compare("git-rebase", "git-recovery").unwrap().cosine.is_none());
    assert_eq!(both.stale_skills().unwrap(), 0);
    assert_eq!(indexed.diff(&both, &DiffOptions::default()).unwrap().to_markdown(), "Nothing changed.\n");
    assert!(indexed.map_page(&indexed.map(&MapOptions::default()).unwrap()).unwrap().contains("git-rebase"));

    assert_eq!(indexed.repairs().unwrap_err().remedy(), Some(Remedy::NameSources));
    assert_eq!(unindexed.diff(&both, &DiffOptions::default()).unwrap_err().kind(), FailureKind::NoIndex);
    assert_eq!(both.compare("git-rebase", "tea").unwrap_err().kind(), FailureKind::UnknownSkill);
    assert_eq!(
        Library::open(&LibraryOptions::default(), None).err().unwrap().kind(),
        FailureKind::BadArgument
    );
}
