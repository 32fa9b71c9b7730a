//! The shape of the source: imports point one way, and a name means one type.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each Rust file's path below `src/`, and its text without comments.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let name = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
            sources.push((name, code.join("\n")));
        }
    }
    sources
}

/// The first part of each path from the crate's root, whether it starts with `crate` or climbs there by `super`.
fn names_from_root(file: &str, code: &str) -> Vec<String> {
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    let start = Regex::new(&format!(r"\bcrate::|(?:super::){{{depth}}}")).unwrap();
    let token = Regex::new(r"\w+|\S").unwrap();
    let mut names = Vec::new();
    for found in start.find_iter(code) {
        let mut nesting = 0;
        let mut starts_path = true;
        for token in token.find_iter(&code[found.end()..]).map(|token| token.as_str()) {
            match token {
                "{" => nesting += 1,
                "}" => nesting -= 1,
                _ if starts_path => names.push(token.to_owned()),
                _ => {}
            }
            if nesting == 0 {
                break;
            }
            starts_path = nesting == 1 && ["{", ","].contains(&token);
        }
    }
    names
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let sources = sources();
    let (_, root) = sources.iter().find(|(file, _)| file == "lib.rs").unwrap();
    let declaration = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let order: Vec<&str> =
        declaration.captures_iter(root).map(|found| found.get(1).unwrap().as_str()).collect();

    // A name that the root exports belongs to the module that it comes from.
    let mut ranks: BTreeMap<&str, usize> = order.iter().copied().zip(0..).collect();
    let name = Regex::new(r"\w+").unwrap();
    for export in Regex::new(r"pub use (\w+)::([^;]+);").unwrap().captures_iter(root) {
        let (_, [module, items]) = export.extract();
        let rank = ranks[module];
        for item in name.find_iter(items) {
            ranks.entry(item.as_str()).or_insert(rank);
        }
    }

    let mut wrong = Vec::new();
    for (file, code) in sources.iter().filter(|(file, _)| !["lib.rs", "main.rs"].contains(&file.as_str())) {
        let own = ranks[file.split(['/', '.']).next().unwrap()];
        // A unit test may use anything, and its `super` is the file itself.
        let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for name in names_from_root(file, code) {
            if ranks.get(name.as_str()).is_some_and(|&rank| rank > own) {
                wrong.push(format!("{file} uses {name}"));
            }
        }
    }
    assert!(wrong.is_empty(), "these go against the order in src/lib.rs:\n{}", wrong.join("\n"));
}

#[test]
fn every_form_of_import_is_seen() {
    let code =
        "use crate::a::b; use crate::{c::{x, y}, D}; crate::e::f(); use super::super::g; use super::h;";
    assert_eq!(names_from_root("skill/types.rs", code), ["a", "c", "D", "e", "g"]);
}

#[test]
fn no_two_types_share_a_name() {
    let definition = Regex::new(
        r"(?m)^\s*(?:pub(?:\(.+?\))? )?(?:struct|enum|union|trait) (\w+)|^(?:pub(?:\(.+?\))? )?type (\w+)",
    )
    .unwrap();
    let mut files_by_name: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (file, code) in sources() {
        for found in definition.captures_iter(&code) {
            let (_, [name]) = found.extract();
            files_by_name.entry(name.to_owned()).or_default().push(file.clone());
        }
    }
    files_by_name.retain(|_, files| files.len() > 1);
    assert!(files_by_name.is_empty(), "{files_by_name:#?}");
}
