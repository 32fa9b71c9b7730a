//! The repairs that need nothing but the file itself.

use std::collections::HashSet;

use super::file::{CheckedEdit, SkillFile};
use super::guard::{Intent, Reason};
use super::metadata::{OldItems, set_list};
use crate::skill::parse::{self, Fault, Note, SEPARATORS, Value};
use crate::skill::{Problem, keys};
use crate::text::collapse;

/// A phrase with more words than this is more likely an instruction than a trigger, a tag or a name.
const MAX_PHRASE_WORDS: usize = 6;

/// A fault that a repair is meant for, with the edit or the reason why there is none.
struct Repair {
    line: usize,
    /// What is to be done, for a message that it was not.
    goal: &'static str,
    /// What was done, for the list of steps.
    step: &'static str,
    edit: Result<CheckedEdit, Reason>,
}

/// Makes every repair that is safe, and returns those that were declined.
pub fn mend(file: &mut SkillFile) -> Vec<Problem> {
    loop {
        let mut declined = Vec::new();
        let mut passed = None;
        for Repair { line, goal, step, edit } in repairs(file) {
            match edit {
                Ok(edit) => {
                    passed = Some((edit, step));
                    break;
                }
                Err(reason) => {
                    declined.push(Problem::new(&file.path, Some(line), format!("cannot {goal}: {reason}")))
                }
            }
        }
        // An edit moves lines and may clear the way for another, so the file is looked at afresh.
        let Some((edit, step)) = passed else { return declined };
        file.accept(edit, step);
    }
}

pub fn has_safe_repair(file: &SkillFile) -> bool {
    repairs(file).any(|repair| repair.edit.is_ok())
}

/// Each repair is worked out only when it is asked for.
fn repairs(file: &SkillFile) -> impl Iterator<Item = Repair> {
    let quotes = file.parsed.notes.iter().filter_map(|note| quote(file, note));
    let others: [fn(&SkillFile) -> Option<Repair>; 2] = [move_stranded_keys, tidy_triggers];
    quotes.chain(others.into_iter().filter_map(|find| find(file)))
}

fn quote(file: &SkillFile, note: &Note) -> Option<Repair> {
    let intent = match note.fault {
        Fault::Lenient if note.is_unquoted() => Intent::Quote,
        Fault::LostText => Intent::RestoreTail { line: note.line },
        _ => return None,
    };
    let edit = match &note.repair {
        Some(lines) => file.check(note.line..note.line + lines.len(), &lines[..1], intent),
        None => Err("part of it may be meant as a comment, another key or YAML's own quotes and marks"),
    };
    Some(Repair { line: note.line, goal: "quote the value", step: "quoted a value", edit })
}

/// Moves the closing fence below the stranded keys and the rest of their paragraph.
fn move_stranded_keys(file: &SkillFile) -> Option<Repair> {
    let stranded = parse::stranded(&file.parsed.document);
    let &(first, _) = stranded.first()?;
    let &(mut last, _) = stranded.last()?;
    while !(file.line(last + 1).trim().is_empty() || file.line(last + 1).starts_with('#')) {
        last += 1;
    }
    let fence = file.closing_fence();
    let (blank, moved): (Vec<&str>, Vec<&str>) =
        (fence + 1..=last).map(|line| file.line(line)).partition(|line| line.trim().is_empty());
    let edit = if are_data(&moved) {
        let lines: Vec<String> =
            moved.into_iter().chain([file.line(fence)]).chain(blank).map(str::to_owned).collect();
        file.check(fence..last + 1, &lines, Intent::MoveKeys)
    } else {
        Err("they may be instructions, which an agent reads only in the body")
    };
    let step = "moved stranded keys into the frontmatter";
    Some(Repair { line: first, goal: "move the lines into the frontmatter", step, edit })
}

/// Prose often parses as YAML, so each line must be a known key with a value of its kind, or go on with a list.
fn are_data(lines: &[&str]) -> bool {
    let mut in_list = false;
    lines.iter().all(|line| match line.trim_start().split_once(':') {
        Some((key, value)) if keys::STRANDED.contains(&key) || keys::holds_list(key) => {
            in_list = keys::holds_list(key);
            match key {
                "description" | "compatibility" => true,
                "author" | "license" => are_phrases(value),
                _ if in_list => are_phrases(value),
                _ => is_one_word(value),
            }
        }
        // Any key may stand inside `metadata`.
        Some((key, value)) => {
            in_list = false;
            line.starts_with(' ')
                && key.starts_with(char::is_lowercase)
                && is_one_word(key)
                && is_one_word(value)
        }
        None => in_list && line.starts_with([' ', '-']) && !line.starts_with("---") && are_phrases(line),
    })
}

fn is_one_word(text: &str) -> bool {
    text.split_whitespace().count() <= 1 && !ends_sentence(text)
}

fn are_phrases(text: &str) -> bool {
    !ends_sentence(text)
        && text.split(SEPARATORS).all(|item| item.split_whitespace().count() <= MAX_PHRASE_WORDS)
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end().ends_with(['.', '!', '?', '。'])
}

fn tidy_triggers(file: &SkillFile) -> Option<Repair> {
    let node = file.parsed.root.at(keys::HOUSE_TRIGGERS)?;
    let written: Vec<String> =
        parse::items(&file.parsed.root, &[keys::HOUSE_TRIGGERS]).into_iter().map(|(text, _)| text).collect();
    let mut seen = HashSet::new();
    let distinct: Vec<String> =
        written.iter().filter(|text| seen.insert(text.to_lowercase())).cloned().collect();
    let step = match &node.value {
        _ if distinct.is_empty() => return None,
        Value::List(_) => "joined the trigger list into a string",
        Value::Text { .. } if distinct.len() < written.len() => "removed a repeated trigger",
        Value::Text { text, .. } if text.split(SEPARATORS).any(|item| item.trim().is_empty()) => {
            "removed an extra comma"
        }
        _ => return None,
    };
    let edit = if routers_read(node, &written) {
        set_list(file, "triggers", &distinct, OldItems::Keep)
    } else {
        Err("where one trigger ends and the next starts would be a guess")
    };
    Some(Repair { line: node.line, goal: "tidy the triggers", step, edit })
}

/// Whether a router, which takes a list as it is and splits a string at each comma, gets these same items.
fn routers_read(node: &parse::Node, items: &[String]) -> bool {
    let phrases: Vec<&str> = match &node.value {
        Value::List(elements) if elements.iter().any(|element| element.text().is_none()) => return true,
        Value::List(elements) => elements.iter().filter_map(parse::Node::text).collect(),
        Value::Text { text, .. } if parse::has_doubtful_separator(text) => return false,
        Value::Text { text, .. } if text.contains(SEPARATORS) => text.split(SEPARATORS).collect(),
        Value::Text { text, .. } => text.lines().collect(),
        _ => return false,
    };
    phrases.into_iter().map(collapse).filter(|phrase| !phrase.is_empty()).eq(items.iter().cloned())
}
