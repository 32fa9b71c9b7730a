//! The Rust interface.

use skilldb::{BuildOptions, Error, ExportOptions, Index, Policy, Query, Root, Severity};

use crate::sandbox::{Sandbox, TEA};

#[test]
fn one_handle_serves_many_threads_while_the_file_is_replaced() {
    let sandbox = Sandbox::with_examples();
    let index = Index::open(sandbox.path("skills.db")).unwrap();
    sandbox.skill("tea", "Brew tea.", "", "").json(&["index", "lib", "--allow-shrink"]);
    let best = || index.search(&Query::new("squash commits")).unwrap().results.remove(0).summary.id;
    std::thread::scope(|scope| {
        for thread in [(); 4].map(|()| scope.spawn(best)) {
            assert_eq!(thread.join().unwrap(), "engineering/git-rebase");
        }
    });
}

#[test]
fn a_program_builds_audits_and_exports_and_can_tell_errors_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/a/tea/SKILL.md", TEA).skill(
        "b/tea",
        "Chai.",
        "metadata:\n  related-skills: nothing",
        "Spice.",
    );
    sandbox.write("skilldb.toml", "[[suppress]]\nrule = 'related-dangling'\nreason = 'To come.'");
    let (roots, file) = ([Root::new(sandbox.path("lib"))], sandbox.path("skills.db"));
    assert_eq!(skilldb::build(&file, &BuildOptions::new(roots.clone()), &|_| {}).unwrap().skills, 2);

    let index = Index::open(&file).unwrap();
    let dangles = |findings: skilldb::Result<Vec<skilldb::Finding>>| {
        findings
            .unwrap()
            .iter()
            .any(|finding| finding.rule == "related-dangling" && finding.severity > Severity::Info)
    };
    assert!(
        dangles(index.audit(&Policy::default()))
            && dangles(skilldb::audit_folders(&roots, &Policy::default()))
    );
    assert!(!dangles(index.audit(&Policy::read(sandbox.path("skilldb.toml")).unwrap())));
    let written = index.export(&["a/tea"], &ExportOptions::new(sandbox.path("out"))).unwrap();
    assert_eq!(written, [sandbox.path("out/a/tea/SKILL.md")]);

    assert!(
        matches!(index.skill("tea"), Err(Error::AmbiguousSkill { candidates, .. }) if candidates == ["a/tea", "b/tea"])
    );
    assert!(matches!(index.skill("coffee"), Err(Error::UnknownSkill { .. })));
    assert!(matches!(
        Index::open(sandbox.write("empty.db", "").path("empty.db")),
        Err(Error::Damaged { .. })
    ));
}
