//! What is written can be read back, and no name breaks a line of a log.

use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn json_in_files_and_pages_is_valid_whatever_it_holds() {
    let sandbox = Sandbox::new();
    let id = "tea\u{202e}\u{7f}\u{9b}";
    sandbox.write(&format!("lib/{id}/SKILL.md"), "---\nname: tea\nmetadata:\n  triggers: code\n---\n");
    sandbox.run(&["audit", "--root", "lib", "--write-baseline", "accepted.json"]);
    let baseline: Value = serde_json::from_slice(&sandbox.read("accepted.json")).unwrap();
    assert_eq!(baseline["findings"][0]["skills"][0], id);
    assert_eq!(sandbox.run(&["audit", "--root", "lib", "--baseline", "accepted.json"]).code, 0);

    sandbox.run(&["map", "--root", "lib", "-o", "map.html"]);
    let saved = String::from_utf8(sandbox.read("map.html")).unwrap();
    for page in [saved, sandbox.run(&["map", "--root", "lib", "--format", "html"]).out] {
        assert!(page.contains(r"tea\u202e\u007f\u009b") && !page.contains(r"\u{202e}"));
    }
}

#[test]
fn a_report_does_not_replace_a_skill() {
    let sandbox = Sandbox::new();
    let before = sandbox.skill("tea", "Brew tea.", "", "Boil.").read("lib/tea/SKILL.md");
    for command in [["map", "-o"], ["audit", "--write-baseline"]] {
        sandbox
            .run(&[&command[..], &["lib/tea/SKILL.md", "--root", "lib"]].concat())
            .fails_with(&["it is a skill"]);
    }
    assert_eq!(sandbox.read("lib/tea/SKILL.md"), before);
}

#[cfg(unix)]
#[test]
fn a_report_can_go_to_a_device() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.skill("tea", "Brew tea.", "", "Boil.").run(&["map", "--root", "lib", "-o", "/dev/stdout"]);
    assert_eq!((run.code, run.out), (0, sandbox.run(&["map", "--root", "lib"]).out));
}

#[cfg(unix)]
#[test]
fn a_line_break_in_a_name_starts_no_line() {
    let sandbox = Sandbox::new();
    let skill =
        "---\nname: \"a\\n::error::name\"\nmetadata:\n  triggers: [\"x\\n::error::term\", y]\n---\nText.";
    sandbox.write("lib/tea\n::error::folder/SKILL.md", skill);
    sandbox.write("lib/chai\r::error::folder/SKILL.md", skill);
    sandbox.write("lib/empty\n::error::folder/SKILL.md", "");
    for command in [
        &["audit", "--all"][..],
        &["audit", "--format", "github"],
        &["audit", "--diff"],
        &["audit", "no\n::error::argument"],
        &["map"],
        &["map", "--format", "dot"],
        &["map", "--format", "mermaid"],
        &["overlap"],
        &["budget"],
        &["audit", "--fix"],
    ] {
        let run = sandbox.run(&[command, &["--root", "lib"]].concat());
        let log = run.out + &run.err;
        assert!(
            !log.is_empty() && !log.split(['\n', '\r']).any(|line| line.trim().starts_with("::error::")),
            "{log}"
        );
    }
}
