//! Finding where one task in a request may end and a second begin.
//!
//! A wrong guess is cheap: a half only brings its own best skill forward, and never changes the first result.

use super::{is_among, is_verb, plain_words};
use crate::text::terms;

/// A longer ask is one task told in detail.
const MAX_ASK_BYTES: usize = 400;
const MIN_TASK_TERMS: usize = 2;
/// These words announce a further task.
const ANNOUNCING: &str = "also separately unrelated btw then afterwards second secondly plus additionally \
    meanwhile another besides";
/// A question or a wish may start with these.
const ASKING: &str = "i we can could how what why our my please a an the";

/// The two halves, cut at the clearest seam.
pub fn split(ask: &str) -> Option<[&str; 2]> {
    if ask.len() > MAX_ASK_BYTES {
        return None;
    }
    let mut best: Option<(u8, usize, usize)> = None;
    let mut at = 0;
    for word in ask.split_inclusive(char::is_whitespace) {
        at += word.len();
        let clarity = seam_clarity(word, &ask[at..]);
        if clarity == 0 {
            continue;
        }
        let shorter = terms(&ask[..at]).len().min(terms(&ask[at..]).len());
        if shorter >= MIN_TASK_TERMS {
            // Of seams that are equally clear, the one nearest the middle wins.
            best = best.max(Some((clarity, shorter, at)));
        }
    }
    best.map(|(_, _, at)| [ask[..at].trim(), ask[at..].trim()])
}

/// How clearly a new task starts between the word `before` and the text `after`. Zero means not at all.
fn seam_clarity(before: &str, after: &str) -> u8 {
    let ends_sentence = before.ends_with('\n') || before.trim_end().ends_with(['.', '?', '!', ';']);
    let ends_clause = ends_sentence || before.trim_end().ends_with(',');
    let words = plain_words(&after[..after.floor_char_boundary(40)]);
    let rest: Vec<&str> =
        words.iter().map(String::as_str).skip_while(|word| is_among(word, "oh and")).collect();
    let is_joined = rest.len() < words.len() || after.starts_with(['+', '&']);
    let Some(&first) = rest.first() else { return 0 };
    if (ends_clause || is_joined) && (is_among(first, ANNOUNCING) || rest.starts_with(&["after", "that"])) {
        4
    } else if is_joined && (ends_clause || after.starts_with('+')) {
        3
    } else if ends_sentence {
        2
    } else {
        u8::from(is_joined && (is_verb(first) || is_among(first, ASKING)))
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn the_clearest_seam_divides_two_tasks() {
        assert_eq!(
            split("Build the image and push it. Separately, draft a job advert"),
            Some(["Build the image and push it.", "Separately, draft a job advert"])
        );
        assert_eq!(
            split("tune the query and write release notes"),
            Some(["tune the query", "and write release notes"])
        );
        assert_eq!(split("compare salt and pepper grinders"), None);
    }
}
