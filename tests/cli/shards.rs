//! `index --shard` and `merge`.

use crate::sandbox::{EXAMPLES, Run, Sandbox, TEA, strings};

#[test]
fn merged_shards_equal_a_single_run_and_reuse_the_last_merge() {
    let sandbox = Sandbox::new();
    sandbox
        .write("lib/tea/SKILL.md", TEA.replace('\n', "\r\n"))
        .write("lib/tea/run.sh", "echo")
        .write("lib/bad/SKILL.md", "");
    let examples = format!("{EXAMPLES}/skills");
    let index = |flags: &[&str]| sandbox.json(&[&["index", "lib", &examples, "--bundle"], flags].concat());
    let night = || {
        let shards = ["1/3", "2/3", "3/3"].map(|shard| index(&["--shard", shard, "--db", &shard[..1]]));
        assert!(shards.iter().all(|shard| shard["skills"].as_u64().unwrap() > 1));
        let merged = Run::of(&mut sandbox.offline(&["merge", "3", "1", "2", "--json"]), "").json();
        assert!(
            merged["embedded"] == 0
                && merged["skills"] == 19
                && strings(&merged["skipped"], "path") == ["lib/bad/SKILL.md"]
        );
        index(&["--db", "single.db"]);
        assert!(sandbox.read("skills.db") == sandbox.read("single.db"));
        ["1", "2", "3"].iter().for_each(|shard| std::fs::remove_file(sandbox.path(shard)).unwrap());
        shards.iter().map(|shard| shard["embedded"].as_u64().unwrap()).sum::<u64>()
    };
    assert!(night() > 50);
    sandbox.write("lib/tea/more.md", "A zarf holds the cup.");
    assert_eq!(night(), 1);
    sandbox.run(&["index", "lib", "--shard", "1/3"]).fails_with(&["skills.db", "replace this whole index"]);
    sandbox.write("copy", sandbox.read("skills.db"));
    assert_eq!(
        Run::of(
            sandbox
                .offline(&["index", "lib", &examples, "--shard", "1/3", "--db", "copy", "--json"])
                .env("SKILLDB", "none"),
            ""
        )
        .json()["embedded"],
        0
    );
}

#[test]
fn libraries_merge_under_labels_and_what_does_not_belong_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("a/tea", "Brew tea.", "related-skills: mate", "")
        .skill("b/tea", "Chai.", "", "")
        .skill("b/mate", "Mate.", "", "");
    for args in [
        "lib/a --db a.db",
        "lib/b --db b.db",
        "lib/a lib/b --db both.db",
        "lib --shard 1/2 --db 1of2",
        "lib --shard 2/2 --db 2of2",
        "lib/b --shard 2/2 --db other",
        "lib --shard 2/9 --db 2of9",
        "lib --shard 2/2 --db cards --embed cards",
        "lib --shard 2/2 --db e5 --model intfloat/e5-small-v2",
    ] {
        sandbox.json(&["index"].into_iter().chain(args.split(' ')).collect::<Vec<_>>());
    }
    sandbox.json(&["merge", "a=a.db", "b=b.db"]);
    assert!(sandbox.read("skills.db") == sandbox.read("both.db"));
    assert_eq!(sandbox.sql("SELECT skill, target FROM links"), ["a/tea|b/mate"]);

    sandbox.write("cut", &sandbox.read("2of2")[..9_000_000]);
    for (files, cause) in [
        (&["1of2"][..], "shard 2/2 is missing"),
        (&["1of2", "2of2", "1of2"], "repeated"),
        (&["1of2", "2of9"], "split differently"),
        (&["1of2", "other"], "of another library"),
        (&["1of2", "e5"], "e5-small-v2"),
        (&["1of2", "cards"], "embed level cards"),
        (&["1of2", "cut"], "damaged"),
        (&["a.db", "b.db"], "both hold the id tea"),
        (&["a.db"], "--allow-shrink"),
    ] {
        sandbox.run(&[&["merge"], files].concat()).fails_with(&[cause]);
    }
    assert!(sandbox.read("skills.db") == sandbox.read("both.db"));
    ["0/2", "3/2", "2"]
        .iter()
        .for_each(|shard| sandbox.run(&["index", "lib", "--shard", shard]).fails_with(&["I/N"]));
}
