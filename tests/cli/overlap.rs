//! `overlap` and `budget`

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

#[test]
fn tells_copies_near_copies_and_rivals_apart() {
    let sandbox = Sandbox::new();
    let steps = "# Steps\nWarm the pot, add two spoons of leaves, pour the water over them and wait for three minutes.";
    sandbox.skill(
        "brew",
        "Brew tea.",
        "triggers: tea, pot, leaves",
        &format!("{steps}\n# Serving\nPour it into cups."),
    );
    sandbox.skill("copy", "Brew tea.", "", &format!("{steps}\n# Serving\nPour it into cups.")).skill(
        "near",
        "Make tea.",
        "",
        steps,
    );
    sandbox.skill(
        "rival",
        "Serve a drink.",
        "triggers: tea, pot, tray\nrelated: brew",
        "# Guests\nGreet them.\n# Cups\nFill each cup from the pot.",
    );
    sandbox.skill("=taxes", "File a tax return.", "", "Keep receipts.").index();

    let pairs = &sandbox.json(&["overlap", "brew"])["pairs"];
    assert_eq!(
        (strings(pairs, "b"), strings(pairs, "kind").join(" ")),
        (
            ["rival", "copy", "near", "=taxes"].map(String::from).to_vec(),
            "rivals copies near-copies distinct".into()
        )
    );
    let pair = &sandbox.json(&["overlap", "brew", "rival"])["pairs"][0];
    assert_eq!(
        [&pair["jaccard"], &pair["shared"], &pair["unique_triggers"], &pair["names_other"]],
        [&json!(0.5), &json!(2), &json!([["leaves"], ["tray"]]), &json!([false, true])]
    );
    assert_eq!(strings(&pair["passages"], "heading"), ["Serving", "Cups"]);
    assert_eq!(sandbox.json(&["overlap"])["pairs"][0]["b"], "rival");
    let stored = sandbox.sql("SELECT cosine FROM overlaps WHERE a = 'brew' AND b = 'rival'")[0]
        .parse::<f64>()
        .unwrap();
    assert!((pair["cosine"].as_f64().unwrap() - stored).abs() < 2e-4);

    let csv = sandbox.run(&["overlap", "--matrix", "=taxes,brew,rival", "--measure", "shared"]).out;
    assert_eq!(csv, "skill,'=taxes,brew,rival\n'=taxes,0,0,0\nbrew,0,3,2\nrival,0,2,3\n");
    sandbox
        .run(&["overlap", "--root", "lib", "--matrix", "brew", "--measure", "cosine"])
        .fails_with(&["need an index"]);
}

#[test]
fn a_budget_shows_what_cutting_confuses() {
    let sandbox = Sandbox::new();
    let lead = "A complete expert guide to brewing";
    sandbox.skill("a", &format!("{lead} oolong with porcelain gaiwans"), "", "").skill(
        "b",
        &format!("{lead} espresso"),
        "",
        "",
    );
    sandbox.skill("c", "Taxes", "", "").skill("d", "Never listed.", "disable-model-invocation: yes", "");
    let whole = sandbox.json(&["budget", "200", "--root", "lib"]);
    assert_eq!(
        [&whole["total"], &whole["cut_to"], &whole["confused"]],
        [&json!(130), &json!(null), &json!([])]
    );
    let cut = sandbox.report(&["budget", "93", "--root", "lib"]);
    assert_eq!(
        [&cut["cut_to"], &cut["cut"], &cut["confused"]],
        [&json!(35), &json!(2), &json!([["a", "b"]])]
    );
    assert_eq!(strings(&cut["spenders"], "id"), ["a", "b", "c"]);
}

#[test]
fn a_trigger_that_many_skills_have_makes_no_rivals() {
    let sandbox = Sandbox::with_tiny_model();
    for id in ["tea", "taxes", "parcels", "rye"] {
        sandbox.skill(id, id, &format!("triggers: send it, {id}, more {id}, less {id}"), "");
    }
    let pair = sandbox.json(&["overlap", "tea", "rye", "--root", "lib"])["pairs"][0].take();
    assert_eq!([&pair["shared"], &pair["kind"]], [&json!(1), &json!("distinct")]);
}

#[test]
fn skills_that_share_or_lose_a_trigger_are_rivals_however_unlike_they_are() {
    let sandbox = Sandbox::new();
    let skill = |id, description, triggers: &str, body: &str| {
        let body = format!("# Steps\n{body}\n# Voice\nWrite in a plain and friendly voice.");
        sandbox.skill(id, description, &format!("triggers: {triggers}"), &body);
    };
    skill("tea", "Brew tea.", "oolong, sencha, espresso", "Steep oolong.");
    skill("coffee", "Pull an espresso.", "grinder, crema", "An espresso takes 25 seconds.");
    skill("taxes", "File a tax return.", "receipts, deductions, send it", "Keep receipts.");
    skill("parcels", "Post a parcel.", "stamps, couriers, send it", "Weigh the box.");
    skill("rye", "Bake rye bread.", "sourdough", "Knead.");
    sandbox.index();
    let pairs = sandbox.json(&["overlap"])["pairs"].take();
    assert_eq!(strings(&pairs, "kind")[..3], ["rivals", "rivals", "distinct"]);
    let rivals = sandbox.json(&["map"])["rivals"].take();
    for listed in [&pairs, &rivals] {
        let mut ids =
            [0, 1].map(|at| [strings(listed, "a"), strings(listed, "b")].map(|ids| ids[at].clone())).concat();
        ids.sort();
        assert_eq!(ids, ["coffee", "parcels", "taxes", "tea"]);
    }
    let pair = sandbox.json(&["overlap", "tea", "coffee"])["pairs"][0].take();
    assert_eq!(pair["lost_triggers"], json!([["espresso"], []]));
    assert_eq!(strings(&pair["passages"], "heading"), ["Steps", "Steps"]);
}
