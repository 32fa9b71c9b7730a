//! Separating what a request asks for from what it rules out.
//!
//! "Not" mostly describes a symptom, as in "the page does not load". Only the forms below rule something out.

use super::{is_among, is_verb, plain_words};
use crate::text::terms;

/// Each of these rules out the rest of its clause, wherever it stands.
const ANYWHERE: &str = "instead of,rather than,anything but,other than,none of that,dont want,do not want,dont need,\
    do not need,dont care about,dont use,do not use,cant use,no need for,no need to,no longer use,not using,not doing,\
    not after,not asking,not looking for,not interested in,not about,isnt about,were not on,we dropped,we ditched,\
    moved off,moving off,moved away from,moving away from,got rid of,gave up on,ripped out,without using,\
    without touching,without adding";
/// These do so only at the start of a clause.
const OPENING: &str = "not,no,skip,forget,ignore,never mind,never,dont,do not,nothing about";
/// After an opening "not", "no" or "don't", these make it a remark, as in "not sure" or "no idea".
const REMARKS: &str = "sure idea clue matter one longer know understand think see get have remember forget \
    worry working only even all really yet quite error errors luck response output change way like seem";
/// A clause that ends like this reports work that needs no more doing.
const SETTLED: &str = "done finished fine sorted settled handled covered decided written";
/// These may lead into a clause.
const FILLERS: &str = "and but so please just also oh ok";
/// A clause also ends before these words.
const TURNS: &str = "but just because so";

/// Returns what is asked for, and what is ruled out. If nothing would be left to ask, nothing is ruled out.
pub fn split(text: &str) -> (String, String) {
    let mut asked = String::new();
    let mut ruled_out = String::new();
    let mut list_goes_on = false;
    for clause in clauses(text) {
        let words: Vec<&str> = clause.split_inclusive(char::is_whitespace).collect();
        let is_listed = list_goes_on && is_list_item(clause);
        match if is_listed { Some(0) } else { exclusion_start(&words) } {
            Some(start) => {
                asked.extend(words[..start].iter().copied());
                ruled_out.extend(words[start..].iter().copied().chain(["\n"]));
                list_goes_on = clause.trim_end().ends_with(',');
            }
            None => {
                asked.push_str(clause);
                list_goes_on = false;
            }
        }
    }
    if terms(&asked).len() < 2 { (text.to_owned(), String::new()) } else { (asked, ruled_out) }
}

/// Pieces that add up to the text, each with the mark and the space that end it.
fn clauses(text: &str) -> Vec<&str> {
    let mut clauses = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        if end > start && (is_among(word.trim_end(), TURNS) || word.starts_with('(')) {
            // "Anything but" is one phrase.
            if !text[..end].trim_end().ends_with("nything") {
                clauses.push(&text[start..end]);
                start = end;
            }
        }
        end += word.len();
        let ends_clause = word.trim_end().ends_with([',', '.', ';', ':', '!', '?', ')', '—', '–']);
        if ends_clause || word.ends_with('\n') || word.trim_end() == "-" {
            clauses.push(&text[start..end]);
            start = end;
        }
    }
    clauses.push(&text[start..]);
    clauses
}

/// Whether the clause goes on with a list, as the last two do in "no Docker, Helm, or Terraform".
fn is_list_item(clause: &str) -> bool {
    let words = plain_words(clause);
    words
        .first()
        .is_some_and(|first| is_among(first, "or nor") || (words.len() <= 3 && words.contains(&"or".into())))
}

/// The place of the word from which the clause rules something out.
fn exclusion_start(written: &[&str]) -> Option<usize> {
    let words: Vec<String> = written.iter().map(|word| plain_words(word).concat()).collect();
    let opening = words.iter().position(|word| !word.is_empty() && !is_among(word, FILLERS))?;
    let word_after = |at: usize, cue: &str| {
        let length = cue.split(' ').count();
        words.get(at..at + length)?.iter().eq(cue.split(' ')).then(|| words.get(at + length))?
    };
    let opens_with = |cue: &str| word_after(opening, cue).is_some_and(|next| !is_among(next, REMARKS));
    if OPENING.split(',').any(opens_with) || is_settled(&words[opening..]) {
        return Some(0);
    }
    (opening..words.len()).find_map(|at| {
        // "Without Docker" rules out a product, while "without downtime" is the goal.
        let names_a_product = words[at] == "without"
            && written.get(at + 1).is_some_and(|next| next.starts_with(char::is_uppercase));
        // "We don't want users to see it" is a goal too.
        let is_goal = words[at..].iter().take(3).any(|word| word == "want")
            && words[at..].iter().skip(3).any(|word| word == "to" || word.ends_with("ing"));
        let is_cue = names_a_product || ANYWHERE.split(',').any(|cue| word_after(at, cue).is_some());
        let has_no_ask_before = at <= opening + 2 && !is_verb(&words[opening]);
        (is_cue && !is_goal).then_some(if has_no_ask_before { 0 } else { at })
    })
}

fn is_settled(words: &[String]) -> bool {
    let is_condition =
        words.first().is_some_and(|first| is_among(first, "when once after if until make check"));
    let is_done = |ending: &[String]| match ending {
        [.., verb, last] => is_among(verb, "is are already all") && is_among(last, SETTLED),
        _ => false,
    };
    !is_condition && is_done(words)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn what_is_ruled_out_leaves_the_ask() {
        for (text, asked, ruled_out) in [
            (
                "Write browser tests in Playwright, not Cypress",
                "Write browser tests in Playwright,",
                "Cypress",
            ),
            ("Check this patch but don’t rename or move anything", "Check this patch", "rename"),
            ("Send traces to Jaeger instead of Sentry.", "Send traces to Jaeger", "Sentry"),
            ("The schema is already done. Write the seed data", "Write the seed data", "schema"),
            ("No Docker, Helm or Nomad. Host a static site", "Host a static site", "Nomad"),
            ("Anything but Rails: build a small API", "build a small API", "Rails"),
        ] {
            let parts = split(text);
            assert_eq!(parts.0.trim(), asked);
            assert!(parts.1.contains(ruled_out), "{text}: {parts:?}");
        }
    }

    #[test]
    fn a_symptom_or_a_goal_rules_nothing_out() {
        for text in [
            "the page does not load and I don't know why",
            "not sure why the pods restart, look at the probes",
            "migrate the table without downtime",
            "lock the admin page, we don't want guests to see it",
            "don't refactor the parser",
        ] {
            assert_eq!(split(text), (text.to_owned(), String::new()));
        }
    }
}
