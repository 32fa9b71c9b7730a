//! JSON as other programs write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Matches a surrogate pair, a lone surrogate, or any other escape, so that `\\ud83d` is not taken for one.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(\\u[dD][89a-fA-F][[:xdigit:]]{2})|\\\\")
        .expect("the pattern is valid")
});

/// Replaces each escape of half a surrogate pair with that of U+FFFD.
///
/// JavaScript writes such an escape for a string that was cut inside an emoji, and serde refuses it.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return json.into();
    }
    ESCAPE.replace_all(json, |escape: &Captures| match escape.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => escape[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::without_lone_surrogates;

    #[test]
    fn only_lone_halves_are_replaced() {
        let json = r#""\ud83d\ud83c\udf75 \uDC00 \\ud83d \\\ud83d""#;
        let text: String = serde_json::from_str(&without_lone_surrogates(json)).unwrap();
        assert_eq!(text, "\u{fffd}🍵 \u{fffd} \\ud83d \\\u{fffd}");
    }
}
