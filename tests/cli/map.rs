//! `map`. Its page is tested in a browser by `scripts/test_map_page.py`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, strings};

fn holds(cluster: &Value) -> Vec<bool> {
    cluster["verdicts"].as_array().unwrap().iter().map(|verdict| verdict["holds"] == true).collect()
}

#[test]
fn the_example_library_is_publishable_and_shows_each_pattern() {
    let sandbox = Sandbox::with_examples();
    sandbox.run(&["map", "-o", "skills.db"]).fails_with(&["it is an index"]);
    let map = sandbox.json(&["map"]);
    assert_eq!(strings(&map["clusters"], "name"), ["databases", "engineering", "operations"]);
    let clusters = map["clusters"].as_array().unwrap();
    assert!(map["publishable"] == true && clusters.iter().all(|cluster| holds(cluster) == [true; 5]));
    let kinds: BTreeSet<String> =
        clusters.iter().flat_map(|cluster| strings(&cluster["patterns"], "kind")).collect();
    assert_eq!(Vec::from_iter(kinds), ["cross-domain bridge", "hub and spoke", "layered defence"]);
}

#[test]
fn the_methods_risk_cluster() {
    let sandbox = Sandbox::new();
    for (id, layer, related, trigger) in [
        ("position-sizing", "foundational", "stop-loss, drawdown-control", "sizing"),
        ("drawdown-control", "foundational", "kill-switches, position-sizing", "losses"),
        ("stop-loss", "tactical", "position-sizing, kill-switches", "losses"),
        ("kill-switches", "emergency", "stop-loss, drawdown-control", "halt"),
    ] {
        sandbox.skill(
            &format!("risk/{id}"),
            "Manage it.",
            &format!("metadata:\n  layer: {layer}\n  related-skills: {related}\n  triggers: {trigger}"),
            "",
        );
    }
    let map = sandbox.json(&[
        "map",
        "risk",
        "--root",
        "lib",
        "--capability",
        "cut losses",
        "--capability",
        "hedge",
    ]);
    let cluster = &map["clusters"][0];
    assert_eq!(cluster["journey"], json!(["risk/position-sizing", "risk/stop-loss", "risk/kill-switches"]));
    assert_eq!(
        (cluster["dependencies"].as_array().unwrap().len(), strings(&cluster["patterns"], "kind")),
        (3, vec!["layered defence".to_owned()])
    );
    assert_eq!((holds(cluster), &map["publishable"]), (vec![true, true, true, true, false], &json!(false)));
    assert_eq!(
        [&map["capabilities"][0]["skills"], &map["capabilities"][1]["skills"]],
        [&json!(["risk/drawdown-control", "risk/stop-loss"]), &json!([])]
    );
    assert!(
        sandbox
            .run(&["map", "stop-loss,drawdown-control", "--root", "lib"])
            .out
            .contains("Nothing here depends on anything else")
    );
    sandbox.run(&["map", "nowhere", "--root", "lib"]).fails_with(&["nowhere"]);
}

#[test]
fn the_methods_bridges() {
    let first =
        "prometheus, observability, how do i monitor systems, metrics dashboard, application health, grafana";
    let second = "prometheus, application monitoring, how do i monitor system health, metrics scraping, observability pipeline, grafana dashboard";
    let broad =
        "cncf = ['prometheus', 'grafana', 'kubernetes']\ncoding = ['observability', 'tracing', 'metrics']";
    let narrow = "cncf = ['prometheus', 'promql', 'alerting rules']\ncoding = ['performance monitoring', 'how do i track app health']";
    for (triggers, domains, short) in [(first, broad, ""), (second, broad, ""), (second, narrow, "10")] {
        let sandbox = Sandbox::new();
        sandbox.skill(
            "bridge",
            "Joins.",
            &format!("metadata:\n  domain: cncf\n  bridges: coding\n  triggers: {triggers}"),
            "",
        );
        let report = sandbox.write("skilldb.toml", format!("[domains]\n{domains}")).report(&[
            "audit",
            "--root",
            "lib",
            "--rule",
            "bridge-unbalanced",
        ]);
        assert_eq!(
            strings(&report["findings"], "message").iter().map(|message| &message[..1]).collect::<String>(),
            short
        );
    }
}

#[test]
fn a_flat_library_is_clustered_and_proposals_are_written_only_on_request() {
    let sandbox = Sandbox::new();
    for (names, topic) in [
        ("assam matcha oolong", "Steep tea leaves in a pot"),
        ("payroll receipts refunds", "Prepare tax accounts"),
        ("brakes chains tyres", "Repair a bicycle"),
    ] {
        names.split(' ').for_each(|name| _ = sandbox.skill(name, &format!("{topic}: {name}."), "", ""));
    }
    sandbox.index();
    let map = sandbox.json(&["map"]);
    let groups: BTreeSet<String> = map["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cluster| strings(&cluster["skills"], "id").join(" "))
        .collect();
    assert_eq!(
        Vec::from_iter(groups),
        ["assam matcha oolong", "brakes chains tyres", "payroll receipts refunds"]
    );
    assert_eq!((strings(&map["proposals"], "a").len(), &map["gaps"]), (9, &json!([])));
    for cluster in map["clusters"].as_array().unwrap() {
        let subject = match cluster["skills"][0]["id"].as_str().unwrap() {
            "assam" => "tea",
            "brakes" => "bicycle",
            _ => "tax",
        };
        assert!(cluster["name"].as_str().unwrap().contains(subject), "{}", cluster["name"]);
    }
    let name = map["clusters"][0]["name"].as_str().unwrap();
    assert_eq!(sandbox.json(&["map", name])["clusters"][0], map["clusters"][0]);

    let linked = sandbox.json(&["map", "--root", "lib", "--apply-links"]);
    assert!(
        linked["proposals"] == json!([])
            && linked["clusters"].as_array().unwrap().iter().all(|cluster| holds(cluster)[..2] == [true; 2])
    );
}

#[test]
fn skill_text_stays_text_in_every_format() {
    let sandbox = Sandbox::new();
    let awkward = r#"</script>a|b "c" [d](e) \"#;
    let file = format!(
        "---\nname: x\ndescription: {0}\nmetadata:\n  triggers: {0}\n  related-skills: {0}\n---\n",
        json!(awkward)
    );
    let map = |format| {
        sandbox.write("lib/tea/SKILL.md", &file).run(&["map", "--root", "lib", "--format", format]).out
    };
    assert!(map("markdown").contains(r#"&#60;/script&#62;a\|b "c" \[d\](e) \\ (dangling) |"#));
    assert!(map("mermaid").contains(
        "n1([\"#60;/script#62;a#124;b #34;c#34; #91;d#93;#40;e#41; #92;\"])\n  n0 -.-x|dangling| n1"
    ));
    assert!(map("dot").contains(r#"n1 [label="</script>a|b \"c\" [d](e) \\", style=dashed];"#));
    assert_eq!(map("html").matches("</script>").count(), 2);
    assert!(
        sandbox.run(&["map", "--root", "lib", "-o", "page.html"]).out.is_empty()
            && sandbox.read("page.html").starts_with(b"<!doctype")
    );
}

#[test]
fn layers_are_inferred_with_their_reason_and_failed_checks_say_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("tea/kettle", "Install a kettle.", "", "")
        .skill("tea/bitter", "Diagnose a bitter cup.", "metadata:\n  related-skills: kettle", "")
        .skill("tea/blend", "Create or optimize a blend.", "", "")
        .skill("tea/pour", "Diagnose a drip.", "metadata:\n  layer: tactical", "");
    let cluster = &sandbox.json(&["map", "tea", "--root", "lib"])["clusters"][0];
    assert_eq!(strings(&cluster["skills"], "layer"), ["advanced", "tactical", "foundational", "tactical"]);
    assert_eq!(
        [&cluster["skills"][0]["inferred_from"], &cluster["skills"][3]["inferred"]],
        [&json!("its description says \"diagnose\""), &json!(false)]
    );
    assert_eq!(cluster["verdicts"][1]["next"], "Link back from kettle to bitter, or drop the first link.");
}
