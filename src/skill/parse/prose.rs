//! Triggers and related skills that are written in sentences, as most libraries write them.

use std::sync::LazyLock;

use regex::Regex;

use super::declared::ListItem;
use crate::skill::Document;
use crate::text::collapse;

/// Words in the longest phrase that still reads as a trigger.
const MAX_TRIGGER_WORDS: usize = 12;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([^"]+)"|“([^”]+)”|「([^」]+)」|\B'((?:[^']|\b'\b)+)'\B"#));
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?is)(?:\b(?:trigger(?:s|ed)?(?: on| by| include| with)?(?: phrases| keywords| words| terms)?|use for)|触发词)\s*[:：]\s*(.+?)(?:\.\s|\.$|。|$)",
    )
});
static RELATED_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:related|companion|complementary|sibling) skills?|^\W*(?:see also|related|cross-references)\W*$",
    )
});
/// A link to a skill's folder, or a name in backticks or bold.
static MARKED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\[[^\[\]]*\]\((?:[./\w-]*/)?([\w-]+)/(?:SKILL\.md)?\)|`(?:[\w./-]*[@:/])?([a-z0-9][\w-]*)`|\*\*\[?([a-z0-9][a-z0-9-]*)\]?:?\*\*|^\s*[-*] ([a-z0-9]+(?:-[a-z0-9]+)+)",
    )
});
static HAND_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:[Ss]ee|[Uu]se|[Pp]refer|[Dd]efer to) (?:the )?(`)?(?:[\w./-]*[@:/])?([a-z0-9]+(?:-[a-z0-9]+)*)`?( skill| instead|[.,;)]|$)?",
    )
});

/// The quoted phrases and "Triggers on:" lists in a description.
pub fn triggers(description: &str) -> Vec<String> {
    let mut phrases: Vec<&str> =
        QUOTED.captures_iter(description).filter_map(|found| first_group(&found)).collect();
    for list in LISTED.captures_iter(description).filter_map(|found| first_group(&found)) {
        if !QUOTED.is_match(list) {
            phrases.extend(list.split([',', ';', '，', '、']));
        }
    }
    let tidy = |phrase: &str| {
        let phrase = collapse(phrase);
        let bare = phrase.strip_prefix("or ").or_else(|| phrase.strip_prefix("and ")).unwrap_or(&phrase);
        bare.trim_end_matches([',', '.', ';', '?', '!']).trim_matches(['`', ' ']).to_owned()
    };
    let is_phrase = |phrase: &String| {
        phrase.contains(char::is_alphanumeric) && phrase.split(' ').count() <= MAX_TRIGGER_WORDS
    };
    phrases.into_iter().map(tidy).filter(is_phrase).collect()
}

/// Names that a description hands over to, as in "for tables, use csv-tools instead".
pub fn hand_offs(description: &str) -> Vec<String> {
    // A bare word in mid-sentence is too often just a word.
    let named = HAND_OFF
        .captures_iter(description)
        .filter(|found| found.get(1).or(found.get(3)).is_some() || found[2].contains('-'));
    named.map(|found| found[2].to_owned()).collect()
}

/// The names in a "Related skills" section, each with whether it may be something other than a skill.
pub fn related(document: &Document) -> Vec<(ListItem, bool)> {
    let mut names = Vec::new();
    // Lines are counted up to this byte, so that no text is counted twice.
    let mut counted = 0;
    let mut lines_above = 0;
    for section in &document.sections {
        let Some(heading) = section.headings.last().filter(|heading| RELATED_HEADING.is_match(heading))
        else {
            continue;
        };
        let lists_skills = heading.to_lowercase().contains("skill");
        lines_above += document.text[counted..section.content_start].matches('\n').count();
        counted = section.content_start;
        for (offset, line) in document.text[section.content_start..section.range.end].lines().enumerate() {
            let first_letter = line.find(char::is_alphabetic).unwrap_or(line.len());
            for found in MARKED.captures_iter(line).take(super::MAX_ITEMS + 1) {
                let opens_line = found.get_match().start() <= first_letter;
                let item = first_group(&found)
                    .map(|name| ListItem { text: name.to_owned(), line: lines_above + offset + 1 });
                names.extend(item.map(|item| (item, !(lists_skills && opens_line))));
            }
        }
    }
    names
}

fn first_group<'a>(found: &regex::Captures<'a>) -> Option<&'a str> {
    found.iter().skip(1).flatten().next().map(|group| group.as_str())
}
