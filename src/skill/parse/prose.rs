//! Triggers and related skills that are written in sentences, as most libraries write them.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use crate::skill::Document;
use crate::text::{collapse, is_negative_heading, is_stop, split_body};

/// Words in the longest phrase that still reads as a trigger.
const MAX_TRIGGER_WORDS: usize = 12;

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([^"]+)"|“([^”]+)”|「([^」]+)」|\B'((?:[^']|\b'\b)+)'\B"#));
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?is)(?:\b(?:trigger(?:s|ed)?(?: on| by| include| with)?(?: phrases| keywords| words| terms)?|use for)|触发词)\s*[:：]\s*(.+?)(?:\.\s|\.$|。|$)",
    )
});
/// The words after which quotes hold what people say.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:when(?:ever)?|trigger(?:s|ed)?|says?|asks?|mentions?)\b|触发|当用户")
});
static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*\([^()]*\)"));
static OCCASIONS_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\W*(?:when to (?:use|activate|apply)|use (?:this skill )?when|trigger(?:s| phrases)\W*$)")
});
static RELATED_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|\.\s+)(?:Related(?: skills)?|See also):\s*((?:[`\w-]+(?:,\s*)?)+)"));
static HAND_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:[Ss]ee|[Uu]se|[Pp]refer|[Dd]efer to) (?:the )?(`)?(?:[\w./-]*[@:/])?([a-z0-9]+(?:-[a-z0-9]+)*)`?( skill| instead|[.,;)]|$)?",
    )
});

/// The quoted phrases and "Triggers on:" lists in a description.
pub fn triggers(description: &str) -> Vec<String> {
    // Quotes around a whole description are a slip in its YAML.
    let inside = description.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let description = inside
        .filter(|inside| !inside.contains('"') && inside.matches(' ').count() > 3)
        .unwrap_or(description);
    // So is an opening quote that the next one does not close, and it would pair all the others wrongly.
    let is_stray = |rest: &&str| rest.split_once('"').is_some_and(|(run, _)| run.ends_with([' ', '(']));
    let description = description.strip_prefix('"').filter(is_stray).unwrap_or(description);
    let quotes: Vec<regex::Captures> = QUOTED.captures_iter(description).collect();
    // Quotes in the sentences before the first cue only name things, if others follow it.
    let cued =
        CUE.find(description).and_then(|cue| description[..cue.start()].rfind(['.', '。'])).unwrap_or(0);
    let is_cued = |found: &regex::Captures| found.get_match().end() > cued;
    let first = quotes.iter().position(is_cued).unwrap_or(0);
    let mut phrases: Vec<String> =
        quotes[first..].iter().filter_map(first_group).map(str::to_owned).collect();
    for list in LISTED.captures_iter(description).filter_map(|found| first_group(&found)) {
        if !QUOTED.is_match(list) {
            phrases.extend(ASIDE.replace_all(list, "").split([',', ';', '，', '、']).map(str::to_owned));
        }
    }
    let tidy = |phrase: &str| {
        let phrase = collapse(phrase);
        let bare = phrase.strip_prefix("or ").or_else(|| phrase.strip_prefix("and ")).unwrap_or(&phrase);
        bare.trim_end_matches([',', '.', ';', '?', '!']).trim_matches(['`', ' ']).to_owned()
    };
    let is_phrase = |phrase: &String| {
        // A lone word such as "or" is what stood between two phrases.
        let is_filler = is_stop(phrase) && !["help", "how", "why"].contains(&phrase.as_str());
        phrase.contains(char::is_alphanumeric) && phrase.split(' ').count() <= MAX_TRIGGER_WORDS && !is_filler
    };
    phrases.iter().map(|phrase| tidy(phrase)).filter(is_phrase).collect()
}

/// The text under headings such as "When to use", outside code blocks and comments, with an item on each line.
pub fn occasions(document: &Document) -> String {
    let mut text = String::new();
    for section in &document.sections {
        let Some(heading) = section.headings.last() else { continue };
        if !OCCASIONS_HEADING.is_match(heading) || is_negative_heading(heading) {
            continue;
        }
        let mut in_code = false;
        for event in
            Parser::new(&split_body(&document.text[section.content_start..section.range.end]).favouring)
        {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Text(words) | Event::Code(words) if !in_code => text += &words,
                Event::SoftBreak | Event::End(TagEnd::Item | TagEnd::Paragraph) => text.push('\n'),
                _ => {}
            }
        }
    }
    text
}

/// The phrases that are quoted among a skill's occasions.
pub fn quoted_occasions(document: &Document) -> Vec<String> {
    let mut phrases = triggers(&occasions(document));
    // In the body, quotes also hold patterns with blanks to fill in.
    phrases.retain(|phrase| !phrase.contains(['[', '<', '{', '…']) && !phrase.contains("..."));
    phrases
}

/// Names that a description hands over to, as in "for tables, use csv-tools instead" or "Related: csv-tools".
pub fn hand_offs(description: &str) -> Vec<String> {
    // A bare word in mid-sentence is too often just a word.
    let named = HAND_OFF
        .captures_iter(description)
        .filter(|found| found.get(1).or(found.get(3)).is_some() || found[2].contains('-'));
    let lists = RELATED_LIST.captures_iter(description).filter_map(|found| first_group(&found));
    let listed = lists.flat_map(|list| list.split(',')).map(|name| name.trim().trim_matches('`').to_owned());
    named.map(|found| found[2].to_owned()).chain(listed).collect()
}

fn first_group<'a>(found: &regex::Captures<'a>) -> Option<&'a str> {
    found.iter().skip(1).flatten().next().map(|group| group.as_str())
}
