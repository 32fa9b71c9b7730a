//! Finding the ask in a message that also holds a log, code, an email or a list.
//!
//! People put the ask before a paste, after it, or on both sides, and hardly ever inside it.

use super::{is_among, is_verb, plain_words};

/// A message of this many lines has a body beside its ask. A shorter one has that only if it holds machine text.
const LONG_MESSAGE_LINES: usize = 5;
/// No more than this is kept of an error's line.
const ERROR_BYTES: usize = 240;

/// These words address a reader, or point at the paste.
const ADDRESSING: &str = "i im ive me my we our you your this these those that it please pls here heres \
    above below why what whats how which where can could should any need want";
/// A line that holds one of these reports a failure. The earlier ones are the surer signs.
const FAILURE_SIGNS: [&[&str]; 3] = [
    &["error:", "exception:", "fatal:", "panic:", "panicked at", "error[", "caused by"],
    &["error", "exception", "fatal", "segmentation fault", "err!"],
    &[
        "fail",
        "denied",
        "refused",
        "cannot",
        "can't",
        "unable",
        "not found",
        "timed out",
        "timeout",
        "killed",
    ],
];

#[derive(Debug)]
pub struct Message<'a> {
    pub ask: String,
    /// All the other lines.
    pub rest: String,
    /// The pasted line that best says what went wrong.
    pub error: Option<&'a str>,
}

struct MessageLine<'a> {
    text: &'a str,
    /// Whether a person seems to have written it as a sentence.
    is_prose: bool,
    follows_blank: bool,
}

pub fn split(text: &str) -> Message<'_> {
    let lines = lines(text);
    let machine_lines = lines.iter().filter(|line| !line.is_prose).count();
    if lines.len() < LONG_MESSAGE_LINES && (machine_lines < 2 || lines.len() < 3) {
        return Message { ask: text.to_owned(), rest: String::new(), error: None };
    }
    let is_mostly_machine = 2 * machine_lines >= lines.len();
    let last = lines.len() - 1;
    let mut is_ask: Vec<bool> = (0..=last)
        .map(|at| {
            let stands_apart = at == 0 || at == last || (is_mostly_machine && lines[at].follows_blank);
            stands_apart && lines[at].is_prose && addresses_the_reader(lines[at].text)
        })
        .collect();
    // An opening sentence may be wrapped, or be followed by another.
    for at in 1..last {
        let goes_on =
            is_ask[at - 1] && !lines[at].follows_blank && !lines[at - 1].text.trim_end().ends_with(':');
        if !(goes_on && lines[at].is_prose && at < 3 && plain_words(lines[at].text).len() >= 8) {
            break;
        }
        is_ask[at] = true;
    }
    if !is_ask.contains(&true) {
        is_ask[0] = lines[0].is_prose;
        is_ask[last] = lines[last].is_prose;
    }
    let part = |wanted: bool| -> Vec<&str> {
        lines
            .iter()
            .zip(&is_ask)
            .filter(|(_, is_ask)| **is_ask == wanted)
            .map(|(line, _)| line.text)
            .collect()
    };
    let rest = part(false);
    let error = (machine_lines >= 2).then(|| telling_line(&rest)).flatten();
    Message { ask: part(true).join("\n"), rest: rest.join("\n"), error }
}

/// The lines that are not blank and are not fences.
fn lines(text: &str) -> Vec<MessageLine<'_>> {
    let mut lines = Vec::new();
    let mut in_fence = false;
    let mut follows_blank = false;
    for mut text in text.lines() {
        let was_in_fence = in_fence;
        if text.matches("```").count() % 2 == 1 {
            in_fence = !in_fence;
            // People also open a fence at the end of a sentence.
            text = text.split("```").next().unwrap_or_default();
        }
        if text.trim().is_empty() {
            follows_blank = true;
        } else {
            let is_prose = !was_in_fence && reads_as_prose(text);
            lines.push(MessageLine { text, is_prose, follows_blank: std::mem::take(&mut follows_blank) });
        }
    }
    lines
}

/// Whether a line starts as a sentence does, and two in three of its words are plain ones.
fn reads_as_prose(line: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || "'-".contains(c) || !c.is_ascii();
    let is_plain = |word: &&str| word.trim_matches(|c| ".,:;!?()\"*`^".contains(c)).chars().all(is_letter);
    let plain = line.split_whitespace().filter(is_plain).count();
    let is_marked = line.starts_with(['[', '>', '$', '#', '+', '|', '\t']) || line.starts_with("  ");
    !is_marked && !line.ends_with([';', '{']) && 3 * plain >= 2 * line.split_whitespace().count()
}

fn addresses_the_reader(line: &str) -> bool {
    let words = plain_words(line);
    let is_item = line.starts_with(['-', '*', '•']) || line.starts_with(char::is_numeric);
    let is_addressed = line.contains(['?', '？'])
        || words.first().is_some_and(|word| is_verb(word))
        || words.iter().any(|word| is_among(word, ADDRESSING));
    is_addressed && !is_item
}

fn telling_line<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let lower: Vec<String> = lines.iter().map(|line| line.to_lowercase()).collect();
    let first_with =
        |signs: &[&str]| lower.iter().position(|line| signs.iter().any(|sign| line.contains(sign)));
    let line = lines[FAILURE_SIGNS.into_iter().find_map(first_with)?].trim();
    Some(&line[..line.floor_char_boundary(ERROR_BYTES)])
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn the_ask_is_found_before_after_and_around_a_paste() {
        let code = "fn main() {\n    let x = load();\n    run(x);\n}";
        let notes = "Notes from Tuesday\n- exports are slow\n- add an annual plan\n- next sync on the 14th";
        for (text, ask) in [
            (format!("Review this:\n{code}"), "Review this:"),
            (format!("```rust\n{code}\n```\nport it to Go"), "port it to Go"),
            (format!("Look at this ```\n{code}\n```\nIs it safe?"), "Look at this \nIs it safe?"),
            (format!("{notes}\n\nTurn these into user stories."), "Turn these into user stories."),
        ] {
            assert_eq!(split(&text).ask, ask);
        }
    }

    #[test]
    fn a_short_message_is_all_ask() {
        let text = "The login page is slow.\nIt takes nine seconds.\nFind out why.";
        assert_eq!(split(text).ask, text);
    }

    #[test]
    fn the_telling_line_is_the_error_and_not_its_stack() {
        let trace = "help\nTraceback (most recent call last):\n  File \"a.py\", line 3\n    on_error(x)\nKeyError: 'id'";
        assert_eq!(split(trace).error, Some("KeyError: 'id'"));
    }
}
