//! Renaming or removing one link, wherever a skill has written it.

use std::ops::Range;

use super::edit::text_value;
use super::file::{CheckedEdit, SkillFile};
use super::guard::{Intent, Reason};
use super::metadata::last_line;
use crate::skill::parse::{self, MapEntry};
use crate::skill::{Problem, keys};

/// One link to change in one file.
pub struct Relinking<'a> {
    /// Whether a name, as it is written there, is that link.
    pub is_old: &'a dyn Fn(&str) -> bool,
    /// The name to write in its place. Without one, the link is removed.
    pub new: Option<&'a str>,
}

impl Relinking<'_> {
    /// Makes every edit that is safe, and returns those that were declined.
    pub fn apply(&self, file: &mut SkillFile) -> Vec<Problem> {
        let mut declined = Vec::new();
        let mut settle =
            |file: &mut SkillFile, old: &str, line: usize, edit: Result<CheckedEdit, Reason>| match edit {
                Ok(edit) => {
                    let step =
                        self.new.map_or(format!("removed {old}"), |new| format!("changed {old} to {new}"));
                    file.accept(edit, step);
                }
                Err(reason) => {
                    declined.push(Problem::new(&file.path, Some(line), format!("`{old}` stays: {reason}")))
                }
            };
        // From the bottom up, so that an edit moves no line that is still to come.
        let mut mentions = parse::prose_references(&file.parsed);
        mentions.retain(|mention| (self.is_old)(&mention.text));
        mentions.sort_by_key(|mention| std::cmp::Reverse(mention.line));
        mentions.dedup_by_key(|mention| mention.line);
        for mention in mentions {
            let edit = if mention.line > file.closing_fence() {
                self.in_body(file, &mention.text, mention.line)
            } else {
                self.in_description(file, &mention.text)
            };
            settle(file, &mention.text, mention.line, edit);
        }
        for path in keys::RELATED.into_iter().chain(keys::PREREQUISITES) {
            for (old, line) in
                parse::items(&file.parsed.root, &[path]).into_iter().filter(|(name, _)| (self.is_old)(name))
            {
                let edit = self.in_list(file, path, &old);
                settle(file, &old, line, edit);
            }
        }
        declined
    }

    fn in_list(&self, file: &SkillFile, path: &str, old: &str) -> Result<CheckedEdit, Reason> {
        const UNCLEAR: Reason = "it is not clear where it is written";
        let root = &file.parsed.root;
        let entry = root.entry_at(path).ok_or(UNCLEAR)?;
        let mut items: Vec<String> = parse::items(root, &[path]).into_iter().map(|(name, _)| name).collect();
        let place = items.iter().position(|item| item == old).ok_or(UNCLEAR)?;
        // A list that has the new name already needs it no second time.
        let new = self.new.filter(|new| !items.iter().any(|item| item.eq_ignore_ascii_case(new)));
        items.splice(place..=place, new.map(str::to_owned));
        let (mut numbers, mut text) = source_of(file, entry);
        let intent = Intent::Relink { path, items: &items };
        if items.is_empty() {
            // A mapping that is left with no keys goes too.
            let parent = path.rsplit_once('.').and_then(|(parent, _)| root.entry_at(parent));
            numbers.start = parent
                .filter(|parent| parent.node.entries().len() == 1)
                .map_or(entry.line, |parent| parent.line);
            return file.check(numbers, &[], intent);
        }
        let value_start = text.find(':').unwrap_or(0);
        let is_path = |at: &Range<usize>| text[..at.start].ends_with('/') || text[at.end..].starts_with('/');
        let found =
            occurrences(&text, old).find(|at| at.start > value_start && !is_path(at)).ok_or(UNCLEAR)?;
        match new {
            Some(new) => text.replace_range(found, new),
            None => text.replace_range(with_separator(&text, found), ""),
        }
        file.check(numbers, &lines_of(&text), intent)
    }

    fn in_description(&self, file: &SkillFile, old: &str) -> Result<CheckedEdit, Reason> {
        let new = self.new.ok_or("it is part of a sentence, which needs rewording")?;
        let entry = file.parsed.root.entry("description").ok_or("it has no description")?;
        let value = text_value(renamed(entry.node.text().unwrap_or_default(), old, new));
        let (numbers, text) = source_of(file, entry);
        file.check(
            numbers,
            &lines_of(&renamed(&text, old, new)),
            Intent::Set { path: "description", value: &value },
        )
    }

    fn in_body(&self, file: &SkillFile, old: &str, line: usize) -> Result<CheckedEdit, Reason> {
        let text = file.line(line);
        if let Some(new) = self.new {
            // A reference link has its address on a line of its own.
            let is_definition = |&number: &usize| {
                file.line(number).split_once("]:").is_some_and(|(label, address)| {
                    text.contains(&format!("{label}]")) && occurrences(address, old).next().is_some()
                })
            };
            let line = (1..=file.parsed.document.text.lines().count()).find(is_definition).unwrap_or(line);
            return file.check(
                line..line + 1,
                &[renamed(file.line(line), old, new)],
                Intent::EditLine { line },
            );
        }
        let is_entry = |text: &str| {
            let text = text.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            ["- ", "* ", "+ ", ". ", "|"].iter().any(|mark| text.starts_with(mark))
        };
        let next = file.line(line + 1);
        let goes_on =
            next.starts_with([' ', '\t']) || !(next.is_empty() || next.starts_with('#') || is_entry(next));
        let mentions = parse::prose_references(&file.parsed);
        let names_others = mentions.iter().any(|other| other.line == line && !(self.is_old)(&other.text));
        if !is_entry(text) || goes_on || names_others {
            return Err("it shares its paragraph or item with other text, which needs rewording");
        }
        file.check(line..line + 1, &[], Intent::EditLine { line })
    }
}

/// The numbers of an entry's lines, and their text.
fn source_of(file: &SkillFile, entry: &MapEntry) -> (Range<usize>, String) {
    let numbers = entry.line..last_line(file, entry) + 1;
    (numbers.clone(), numbers.map(|number| file.line(number)).collect::<Vec<_>>().join("\n"))
}

fn lines_of(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

/// The places at which `name` stands whole.
fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_inner = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let places = text.match_indices(name).map(move |(at, _)| at..at + name.len());
    places.filter(move |at| !text[..at.start].ends_with(is_inner) && !text[at.end..].starts_with(is_inner))
}

/// Replaces the name in prose. One without a hyphen is an ordinary word too, so it must be marked as a name.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let is_name = |at: &Range<usize>| {
        let before = text[..at.start].trim_end().to_lowercase();
        old.contains('-')
            || before.ends_with(['*', '[', '`', '/'])
            || !before.contains(char::is_alphabetic)
            || ["see", "use", "prefer", "defer to"].iter().any(|cue| before.ends_with(cue))
            || before.rsplit(". ").next().is_some_and(|sentence| sentence.starts_with("related"))
    };
    let places: Vec<Range<usize>> = occurrences(text, old).filter(is_name).collect();
    let mut text = text.to_owned();
    places.into_iter().rev().for_each(|place| text.replace_range(place, new));
    text
}

/// Widens an item of a list to its quotes, and to its line or one comma.
fn with_separator(text: &str, mut item: Range<usize>) -> Range<usize> {
    if ['"', '\'']
        .into_iter()
        .any(|quote| text[..item.start].ends_with(quote) && text[item.end..].starts_with(quote))
    {
        item = item.start - 1..item.end + 1;
    }
    let (before, after) = (text[..item.start].trim_end(), text[item.end..].trim_start());
    if let Some(above) = before.strip_suffix('-') {
        above.trim_end().len()..item.end
    } else if let Some(rest) = after.strip_prefix(',') {
        item.start..text.len() - rest.trim_start().len()
    } else {
        before.strip_suffix(',').unwrap_or(before).len()..item.end
    }
}
