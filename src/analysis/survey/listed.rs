//! Which names under "See also" are skills' names. Such a list may as well hold tools, commands or documents.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Member;
use crate::skill::Resolver;

/// A library lists skills in a style if, for each name in that style that matches none, this many match one.
const USUAL: usize = 4;

/// An item or row that opens with a marked name, and goes on only after a dash, a colon or a bar.
///
/// If the name is a link, that must lead to a folder or a `SKILL.md`.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^\s* (?:[-*+|]|\d+\.) \s*
        ([*`\[]+ (?:[\w./-]*[@:/])?) ([a-z0-9][a-z0-9-]*) [*`\]]+ (?:\([./]*[\w/-]*(?:SKILL\.md)?\))? \**
        \s* (?:[-–—:|]|$)";
    Regex::new(pattern).expect("a valid pattern")
});

struct ListedName<'a> {
    skill: usize,
    name: &'a str,
    /// The marks and any prefix before the name, which tell `/git:commit` from `**git-commit**`.
    style: &'a str,
    matches: bool,
}

/// The names that are listed just as skills are and yet match none, each with the number of the skill that lists it.
///
/// Of the names in the same style, half must match both in that skill and in the library, or nearly all in the library.
pub fn missing_skills<'a>(members: &'a [Member], resolver: &Resolver) -> HashSet<(usize, &'a str)> {
    let entries: Vec<ListedName> = members.iter().flat_map(|member| entries(member, resolver)).collect();
    let mut own: HashMap<(usize, &str), [usize; 2]> = HashMap::new();
    let mut all: HashMap<&str, [HashSet<&str>; 2]> = HashMap::new();
    for entry in &entries {
        own.entry((entry.skill, entry.style)).or_default()[usize::from(entry.matches)] += 1;
        all.entry(entry.style).or_default()[usize::from(entry.matches)].insert(entry.name);
    }
    let is_skill = |entry: &&ListedName| {
        let [own_others, own_skills] = own[&(entry.skill, entry.style)];
        let [others, skills] = &all[entry.style];
        // With no skill beside it, a single word is more often a tool.
        (own_skills >= own_others && skills.len() >= others.len())
            || (entry.name.contains('-') && skills.len() >= USUAL * others.len())
    };
    let missing = entries.iter().filter(|entry| !entry.matches).filter(is_skill);
    missing.map(|entry| (entry.skill, entry.name)).collect()
}

fn entries<'a>(member: &'a Member, resolver: &Resolver) -> Vec<ListedName<'a>> {
    if member.skill.references.iter().all(|reference| !reference.tentative) {
        return Vec::new();
    }
    let lines: Vec<&str> = member.document.text.lines().collect();
    let mut entries = Vec::new();
    let mut read = HashSet::new();
    // Only a line's first name can open it.
    for reference in member.skill.references.iter().filter(|reference| read.insert(reference.line)) {
        let found = lines.get(reference.line.wrapping_sub(1)).and_then(|line| ENTRY.captures(line));
        if let Some((_, [style, name])) = found.map(|found| found.extract())
            && name == reference.text
        {
            let matches = !resolver.candidates(member.id(), name).is_empty();
            entries.push(ListedName { skill: member.number, name, style, matches });
        }
    }
    entries
}
