//! `.skill`, `.zip` and `.tar.gz` files, as roots and inside them.

use std::io::{Cursor, Write};

use flate2::write::GzEncoder;
use tar::EntryType;
use zip::write::SimpleFileOptions;

use crate::sandbox::{Sandbox, TEA, strings};

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each entry is a name, a type and a declared size, and holds `TEA` if it is a file.
fn tarred(entries: &[(&str, EntryType, usize)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
    for &(name, kind, size) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size as u64);
        header.set_link_name("SKILL.md").unwrap();
        header.set_cksum();
        archive.append(&header, &TEA.as_bytes()[..size.min(TEA.len())]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn file(name: &str) -> (&str, EntryType, usize) {
    (name, EntryType::Regular, TEA.len())
}

#[test]
fn each_form_is_a_root_and_a_wrapping_folder_is_no_part_of_an_id() {
    let sandbox = Sandbox::with_tiny_model();
    for (name, bytes, ids) in [
        ("tea.skill", zipped(&[("tea/SKILL.md", TEA), ("__MACOSX/tea/._SKILL.md", "")]), "tea"),
        ("chai.zip", zipped(&[("SKILL.md", TEA)]), "chai"),
        ("Windows.ZIP", zipped(&[("hot\\tea\\SKILL.md", TEA)]), "hot/tea"),
        ("v1.2.tar.gz", tarred(&[file("team-1.2/a/SKILL.md"), file("team-1.2/b/SKILL.md")]), "a b"),
        ("dotted.tgz", tarred(&[file("./a/SKILL.md"), file("./b/SKILL.md")]), "a b"),
    ] {
        sandbox.write(name, &bytes).json(&["index", name, "--allow-shrink"]);
        assert_eq!(sandbox.sql("SELECT id FROM skills").join(" "), ids);
        let sha256: String =
            <sha2::Sha256 as sha2::Digest>::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(
            sandbox.sql("SELECT kind, origin, revision FROM sources"),
            [format!("archive|{name}|{sha256}")]
        );
    }
    sandbox.json(&["index", "tea.skill", "dotted.tgz"]);
    assert_eq!(sandbox.sql("SELECT id FROM skills"), ["dotted/a", "dotted/b", "tea"]);
}

#[test]
fn packages_inside_a_root_are_read_and_other_archives_are_data() {
    let sandbox = Sandbox::with_tiny_model();
    let mate = TEA.replace("tea", "mate");
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/tea/assets/sample.zip", zipped(&[("SKILL.md", &mate)]));
    sandbox.write("lib/dist/tea.skill", zipped(&[("tea/SKILL.md", TEA)]));
    sandbox
        .write("lib/mate.zip", zipped(&[("SKILL.md", &mate)]))
        .write("lib/data.zip", zipped(&[("a.csv", "1")]));
    let report = sandbox.write("lib/torn.skill", "PK").index();
    assert_eq!(sandbox.sql("SELECT id FROM skills"), ["dist/tea.skill/tea", "mate.zip/mate", "tea"]);
    assert_eq!(strings(&report["skipped"], "path"), ["lib/torn.skill"]);
    assert_eq!(sandbox.ranked(&["tea"]), ["tea", "mate.zip/mate"]);
}

#[test]
fn what_escapes_links_or_expands_too_far_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::with_tiny_model();
    let good = file("tea/SKILL.md");
    let whole = tarred(&[good]);
    for (bytes, cause) in [
        (zipped(&[("tea/SKILL.md", TEA), ("../up.md", "")]), "leads out of it"),
        (zipped(&[("tea/SKILL.md", TEA), ("C:\\up.md", "")]), "leads out of it"),
        (tarred(&[good, file(sandbox.path("up.md").to_str().unwrap())]), "leads out of it"),
        (tarred(&[good, ("tea/a.md", EntryType::Symlink, 0)]), "is a link"),
        (tarred(&[good, ("tea/a.md", EntryType::Link, 0)]), "is a link"),
        (tarred(&[good, ("tea/zeros", EntryType::Regular, 1 << 30)]), "limit of 256 MiB"),
        (whole[..whole.len() - 6].to_vec(), "bad.skill"),
        (b"<html>Not found</html>".to_vec(), "neither a zip"),
    ] {
        sandbox.write("bad.skill", bytes).run(&["index", "bad.skill"]).fails_with(&["bad.skill", cause]);
        assert!(sandbox.files_below("cache").is_empty() && !sandbox.path("up.md").exists());
    }
}

#[test]
fn an_archive_that_can_no_longer_be_opened_is_named_and_its_skills_are_not_lost() {
    let sandbox = Sandbox::with_tiny_model();
    let whole = zipped(&[("SKILL.md", &TEA.replace("tea", "mate"))]);
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/mate.zip", &whole);
    let report = sandbox.write("lib/tests/fixtures/torn.skill", "PK").index();
    assert_eq!(strings(&report["left_out"], "path"), ["lib/tests/fixtures/torn.skill"]);
    assert!(strings(&report["skipped"], "path").is_empty());

    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "ab".repeat(32));
    sandbox.write("lib/data.zip", pointer);
    let report = sandbox.json(&["index", "lib", "--on-broken", "fail"]);
    assert!(strings(&report["warnings"], "reason")[0].contains("LFS pointer"));

    sandbox.write("lib/mate.zip", &whole[..whole.len() / 2]);
    sandbox.run(&["index", "lib", "--on-broken", "fail"]).fails_with(&["not published", "mate.zip/mate"]);
    let report = sandbox.json(&["index", "lib", "--on-broken", "keep"]);
    assert_eq!(strings(&report["warnings"], "path"), ["lib/data.zip", "lib/mate.zip"]);
    assert_eq!(sandbox.sql("SELECT id FROM skills WHERE stale"), ["mate.zip/mate"]);
}
