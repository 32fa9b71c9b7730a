//! Finds the names that misspelt ones were meant to be, without comparing each with every name.
//!
//! It works by symmetric deletion: two names that are n edits apart become equal once at most n
//! characters are deleted from each.

use std::collections::BTreeSet;

use foldhash::HashMap;

/// A name that takes more edits than this is another name, and no misspelling.
const MAX_EDITS: usize = 2;
/// Deletions are tried in this many characters only, since their number grows with the square of it.
/// Names that are close also have close beginnings, so no answer is lost.
const PREFIX_CHARS: usize = 64;

/// Maps each misspelt name to the name that is the fewest edits away, and of equals the first.
pub fn corrections<'a>(names: &BTreeSet<&'a str>, misspelt: &BTreeSet<&'a str>) -> HashMap<&'a str, &'a str> {
    let mut by_variant: HashMap<String, Vec<&str>> = HashMap::default();
    for &wrong in misspelt {
        for_each_variant(wrong, |variant| by_variant.entry(variant.to_owned()).or_default().push(wrong));
    }
    let lengths: BTreeSet<usize> = misspelt.iter().map(|wrong| wrong.len()).collect();
    let mut best: HashMap<&str, (usize, &str)> = HashMap::default();
    for &name in names {
        let close_lengths = name.len().saturating_sub(MAX_EDITS)..=name.len() + MAX_EDITS;
        if lengths.range(close_lengths.clone()).next().is_none() {
            continue;
        }
        let mut candidates: BTreeSet<&str> = BTreeSet::new();
        for_each_variant(name, |variant| candidates.extend(by_variant.get(variant).into_iter().flatten()));
        for wrong in candidates.into_iter().filter(|wrong| close_lengths.contains(&wrong.len())) {
            let edits = strsim::levenshtein(name, wrong);
            if edits <= MAX_EDITS && best.get(wrong).is_none_or(|&(fewest, _)| edits < fewest) {
                best.insert(wrong, (edits, name));
            }
        }
    }
    best.into_iter().map(|(wrong, (_, name))| (wrong, name)).collect()
}

/// Visits the name's beginning, whole and with each choice of up to `MAX_EDITS` characters deleted.
fn for_each_variant(name: &str, mut visit: impl FnMut(&str)) {
    delete_from(&mut name.chars().take(PREFIX_CHARS).collect(), 0, MAX_EDITS, &mut visit);
}

fn delete_from(text: &mut String, mut at: usize, deletions: usize, visit: &mut impl FnMut(&str)) {
    visit(text);
    while deletions > 0 && at < text.len() {
        let deleted = text.remove(at);
        delete_from(text, at, deletions - 1, visit);
        text.insert(at, deleted);
        at += deleted.len_utf8();
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_EDITS, PREFIX_CHARS, corrections};

    #[test]
    fn agrees_with_comparing_every_name() {
        // The longer names differ just where the deletions stop.
        for (padding, step) in [(0, 37), (PREFIX_CHARS - 3, 1999)] {
            let start: String = ('a'..='z').cycle().take(padding).collect();
            let spell = |number: usize| format!("{start}{number:o}").replace('3', "é");
            let names: Vec<String> = (0..3000).step_by(53).map(spell).collect();
            let misspelt: Vec<String> = (0..40_000).step_by(step).map(spell).collect();
            let found = corrections(
                &names.iter().map(String::as_str).collect(),
                &misspelt.iter().map(String::as_str).collect(),
            );
            assert!(!found.is_empty() && found.len() < misspelt.len());
            for wrong in &misspelt {
                let nearest = names
                    .iter()
                    .filter(|name| name.len().abs_diff(wrong.len()) <= MAX_EDITS)
                    .map(|name| (strsim::levenshtein(name, wrong), name.as_str()))
                    .min();
                let expected = nearest.filter(|&(edits, _)| edits <= MAX_EDITS).map(|(_, name)| name);
                assert_eq!(found.get(wrong.as_str()).copied(), expected, "{wrong}");
            }
        }
    }
}
