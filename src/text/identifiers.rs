//! The words inside names from code, such as `revokeRefreshToken`.

use std::borrow::Cow;

/// A longer run of letters is encoded data.
const MAX_IDENTIFIER_BYTES: usize = 48;

/// Writes each identifier as its words.
pub fn with_identifiers_spaced(text: &str) -> Cow<'_, str> {
    rewrite(text, |_, words| words.join(" "))
}

/// Follows each identifier with its words, so that either finds it.
pub fn with_identifiers_spelt_out(text: &str) -> Cow<'_, str> {
    rewrite(text, |whole, words| format!("{whole} {}", words.join(" ")))
}

fn rewrite(text: &str, replacement: impl Fn(&str, &[&str]) -> String) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut rewritten = String::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(hump) =
        bytes[at..].array_windows().position(|[a, b]| a.is_ascii_lowercase() && b.is_ascii_uppercase())
    {
        let hump = at + hump;
        let start = hump - bytes[..hump].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        at = hump + bytes[hump..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        if let Some(words) = words_of(&text[start..at]) {
            rewritten.push_str(&text[copied..start]);
            rewritten.push_str(&replacement(&text[start..at], &words));
            copied = at;
        }
    }
    if copied == 0 { text.into() } else { (rewritten + &text[copied..]).into() }
}

/// Names of products, such as `JavaScript` and `iPhone`, are single words, and give `None`.
fn words_of(name: &str) -> Option<Vec<&str>> {
    if name.len() > MAX_IDENTIFIER_BYTES {
        return None;
    }
    let bytes = name.as_bytes();
    // In `parseHTTPHeader`, the last of a run of capitals starts a word.
    let starts_word = |&at: &usize| {
        bytes[at].is_ascii_uppercase()
            && (!bytes[at - 1].is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    let bounds: Vec<usize> =
        [0].into_iter().chain((1..name.len()).filter(starts_word)).chain([name.len()]).collect();
    let words: Vec<&str> = bounds.array_windows().map(|&[start, end]| &name[start..end]).collect();
    let fewest = if bytes[0].is_ascii_lowercase() { 2 } else { 3 };
    (words.len() >= fewest && words.iter().all(|word| word.len() >= 2)).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_code_are_split_and_names_of_products_are_not() {
        assert_eq!(
            with_identifiers_spaced("é parseHTTPHeader(x), CrashLoopBackOff in JavaScript on an iPhone"),
            "é parse HTTP Header(x), Crash Loop Back Off in JavaScript on an iPhone"
        );
        assert_eq!(with_identifiers_spelt_out("call useEffect."), "call useEffect use Effect.");
    }
}
