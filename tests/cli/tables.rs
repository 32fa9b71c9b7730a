//! The tables that other programs read.

use crate::sandbox::{EXAMPLES, Run, Sandbox, json_lines};

#[test]
fn triggers_and_links_come_from_frontmatter_or_prose() {
    let sandbox = Sandbox::new();
    let metadata = "metadata:\n  domain: drinks\n  triggers: Green  Tea, how do I\n    brew, green tea,\n    oolong\n  related-skills: cold-juice, twin, nothing";
    sandbox.skill("hot/tea", "Brew tea.", metadata, "## Related skills\n- **coffee**");
    let description =
        "Use for \"flat white,\" or 'a barista's shot'. For leaves, see tea. Do not use for \"cocoa\".";
    sandbox.skill(
        "hot/coffee",
        description,
        "",
        "## Related Skills\n- `juice`: goes well with `sugar`\n- **lost-skill**",
    );
    sandbox
        .skill("cold/juice", "Press fruit.", "", "")
        .skill("cold/twin", "One.", "", "")
        .skill("iced/twin", "Two.", "", "")
        .index();
    let expected = [
        "hot/coffee|flat white|T|prose|3",
        "hot/coffee|a barista's shot|T|prose|3",
        "hot/tea|green tea|T|declared|6",
        "hot/tea|how do i brew|C|declared|6",
        "hot/tea|oolong|T|declared|8",
    ];
    assert_eq!(sandbox.sql("SELECT skill, term, tier, source, line FROM triggers"), expected);
    let expected = [
        "hot/coffee|juice|cold/juice|prose",
        "hot/coffee|lost-skill|NULL|prose",
        "hot/coffee|tea|hot/tea|prose",
        "hot/tea|cold-juice|cold/juice|declared",
        "hot/tea|twin|NULL|declared",
        "hot/tea|nothing|NULL|declared",
    ];
    assert_eq!(sandbox.sql("SELECT skill, reference, target, source FROM links"), expected);
    assert_eq!(
        sandbox.sql("SELECT domain, frontmatter ->> 'name' FROM skills WHERE id LIKE 'hot/%'"),
        ["hot|coffee", "drinks|tea"]
    );
}

#[test]
fn overlaps_are_sparse_and_any_cut_is_recorded() {
    let sandbox = Sandbox::new();
    for clone in 0..520 {
        sandbox.skill(
            &format!("clone{clone:03}"),
            "A clone.",
            &format!("triggers: same, again, own{clone}"),
            "",
        );
        sandbox.skill(&format!("crowd{clone:03}"), "A twin.", "triggers: all, alike", "");
    }
    sandbox.skill("x", "Brew tea.", "triggers: a, b, c, d, e, f\nrelated-skills: clone400", "");
    sandbox.skill("y", "Brew green tea.", "triggers: a, b, c, g, h, i, j", "").index();
    assert_eq!(
        sandbox.sql("SELECT jaccard, shared, cosine > 0.5 FROM overlaps WHERE a = 'x' AND b = 'y'"),
        ["0.3|3|1"]
    );
    assert_eq!(sandbox.sql("SELECT jaccard, shared FROM overlaps WHERE a = 'clone400' AND b = 'x'"), ["0|0"]);
    assert_eq!(sandbox.sql("SELECT count(*) FROM overlaps WHERE b = 'y'"), ["10"]);
    assert_eq!(
        sandbox
            .sql("SELECT count(*) FROM overlaps WHERE b = 'clone519' AND a < 'clone500' AND jaccard = 0.5"),
        ["500"]
    );
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM overlaps WHERE b = 'crowd519' AND a < 'crowd010' AND jaccard = 1"),
        ["10"]
    );
    assert_eq!(sandbox.sql("SELECT count(*) < 20 * 520 FROM overlaps WHERE a LIKE 'crowd%'"), ["1"]);
    assert_eq!(sandbox.sql("SELECT omitted, count(*) FROM overlap_cuts GROUP BY 1"), ["19|520", "509|520"]);
    assert_eq!(sandbox.sql("SELECT count(*) FROM overlaps WHERE a >= b"), ["0"]);
}

#[test]
fn the_file_is_marked_and_portable() {
    let sandbox = Sandbox::with_examples();
    assert_eq!(
        sandbox.sql("SELECT * FROM pragma_application_id, pragma_user_version, pragma_journal_mode"),
        ["1397441602|2|delete"]
    );
    assert!(!String::from_utf8_lossy(&sandbox.read("skills.db")).contains(EXAMPLES));
}

#[test]
fn sqlite_vec_finds_the_nearest_chunk() {
    let sandbox = Sandbox::with_examples();
    let input = json_lines("text", &["Rebasing > Resolve conflicts"]);
    let vector = &Run::of(&mut sandbox.offline(&["embed", "--db", "skills.db"]), &input).lines()[0]["vector"];
    let bytes: Vec<i8> =
        vector.as_array().unwrap().iter().map(|value| (value.as_f64().unwrap() * 400.0) as i8).collect();

    let connection = rusqlite::Connection::open(sandbox.path("skills.db")).unwrap();
    type Init = unsafe extern "C" fn(*mut rusqlite::ffi::sqlite3, *mut *mut u8, *const u8) -> i32;
    // SAFETY: this is an ordinary extension entry point, compiled into the same SQLite.
    let status = unsafe {
        let init = std::mem::transmute::<*const (), Init>(sqlite_vec::sqlite3_vec_init as *const ());
        init(connection.handle(), &mut std::ptr::null_mut(), std::ptr::null())
    };
    assert_eq!(status, 0);
    let nearest = "SELECT heading FROM chunks WHERE vector IN (SELECT rowid FROM chunk_vectors WHERE vector MATCH vec_int8(?) AND k = 1)";
    let heading: String = connection.query_row(nearest, [format!("{bytes:?}")], |row| row.get(0)).unwrap();
    assert_eq!(heading, "Rebasing > Resolve conflicts");
}
