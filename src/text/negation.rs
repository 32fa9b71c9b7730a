//! Separates what a skill is for from what it says it is not for.

use std::sync::LazyLock;

use regex::Regex;

/// A text in two parts.
#[derive(Debug, Default)]
pub struct Stance {
    pub favouring: String,
    pub against: String,
}

/// Refusals that can only be about the skill itself. "Do not use tabs for indenting" is not one.
const REFUSAL: &str = r"(?i-u)\b(?:
    (?:do\ not|don't|don\xE2\x80\x99t|never|should\ not|must\ not)[*_]*\ (?:be\ )?(?:used?|trigger(?:ed)?|invoked?|activated?|load(?:ed)?)
        (?:\ this(?:\ skill)?|\ it)?[*_]*(?::|\ (?:for|when|if|on|to)\b)
  | (?:when\ not\ to\ use|anti-?triggers?)[^\n:]{0,20}:
  | skill\ is\ not\ (?:intended\ |meant\ )?for\b)";
/// In a description, these too.
const DESCRIPTION_REFUSAL: &str = r"(?i)\bnot\ (?:intended\ |meant\ |suitable\ |designed\ )?for\b
  | \b(?:do\ not|don['’]t|never)\ (?:use|trigger|invoke|activate)\b
  | \bdoes(?:\ not|n['’]t)\ (?:cover|handle|apply|trigger)\b
  | \bskip(?:\ this)?(?:\ skill)?(?::|\ (?:for|when|if)\b)
  | \b(?:out\ of\ scope|exclusions?|excludes):";

static IN_BODY: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(&format!("(?x){REFUSAL}|(?m:^)[-*_>\\ ]*not\\ for\\b")).expect("a valid pattern")
});
static IN_DESCRIPTION: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(&format!("(?x)(?:{DESCRIPTION_REFUSAL})|(?:{REFUSAL})"))
        .expect("a valid pattern")
});
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^[^a-z]*(?:when\ (?:not\ to|to\ not)\ (?:use|trigger|activate|invoke|apply)|when\ to\ skip
        |(?:do\ not|don['’]t|never)\ (?:use|trigger)(?:\ this)?(?:\ skill|\ it)?(?:\ (?:for|when|if)\b|[^a-z]*$)
        |not\ for\b|out\ of\ scope|anti-?triggers?|should\ not\ trigger)";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether everything under this heading says when not to use the skill.
pub fn is_negative_heading(heading: &str) -> bool {
    HEADING.is_match(heading)
}

pub fn split_description(text: &str) -> Stance {
    split(text, &IN_DESCRIPTION)
}

pub fn split_body(text: &str) -> Stance {
    split(text, &IN_BODY)
}

fn split(text: &str, refusal: &regex::bytes::Regex) -> Stance {
    let (mut stance, mut done) = (Stance::default(), 0);
    while let Some(found) = refusal.find_at(text.as_bytes(), done) {
        let in_brackets = text[..found.start()].ends_with('(');
        let end = found.end() + reach(&text[found.end()..], in_brackets);
        stance.favouring.push_str(&text[done..found.start()]);
        stance.against.push_str(&text[found.end()..end]);
        stance.against.push('\n');
        done = end;
    }
    stance.favouring.push_str(&text[done..]);
    stance
}

/// How far a refusal goes on: to the end of its sentence, or of the list that it introduces.
fn reach(rest: &str, in_brackets: bool) -> usize {
    let is_item =
        |line: &str| line.trim_start().starts_with(|c: char| "-*+".contains(c) || c.is_ascii_digit());
    let is_abbreviation = |at: usize| ["e.g", "i.e", " vs"].iter().any(|short| rest[..at].ends_with(short));
    for (at, c) in rest.char_indices() {
        let after = &rest[at + c.len_utf8()..];
        match c {
            ')' if in_brackets => return at,
            '。' => return at + c.len_utf8(),
            '.' | '!' | '?' if after.starts_with([' ', '\n']) && !is_abbreviation(at) => return at + 1,
            '\n' => {
                let lead = rest[..at].trim_end_matches(['*', '_', ' ']);
                if lead.is_empty() || lead.ends_with(':') {
                    let in_list = |line: &&str| {
                        line.starts_with([' ', '\n']) || (is_item(line) && !line.starts_with("**"))
                    };
                    return at
                        + 1
                        + after.split_inclusive('\n').take_while(in_list).map(str::len).sum::<usize>();
                }
                // Otherwise the sentence is only wrapped.
                if !after.trim_start_matches(' ').starts_with(char::is_lowercase) {
                    return at;
                }
            }
            _ => {}
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_ends_with_its_sentence_or_list() {
        let stance = split_description(
            "Brews tea. Do NOT use for coffee, e.g. espresso. Needs a pot (not for mugs) too.",
        );
        assert_eq!(stance.favouring, "Brews tea.  Needs a pot () too.");
        assert!(stance.against.contains("espresso") && stance.against.contains("mugs"));

        let stance =
            split_body("Brews tea.\n\n**Don’t use this skill for:**\n- coffee\n- cocoa\n\nBoil water.");
        assert_eq!(stance.favouring, "Brews tea.\n\n**Boil water.");
    }

    #[test]
    fn advice_within_the_subject_is_no_refusal() {
        assert_eq!(split_body("Do not use boiling water for green tea.").against, "");
        assert!(
            is_negative_heading("❌ When NOT to Use") && is_negative_heading("Do not use this skill when")
        );
        assert!(
            !is_negative_heading("When to use and when not to use")
                && !is_negative_heading("Don't use teabags")
        );
    }
}
