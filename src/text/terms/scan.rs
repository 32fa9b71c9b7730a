//! Cutting lower-case text into words, and keeping names such as `c++`, `.net` and `3.11` whole.

/// Longer runs are hashes and encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 48;

/// Whether a letter's script puts spaces between words.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Spaced,
    Unspaced,
}

pub enum Piece<'a> {
    Word(&'a str),
    /// This is a term as it stands.
    Symbol(&'a str),
    /// This may hold many words.
    Unspaced(&'a str),
}

/// `spacing` gives `None` for a character that is no part of a word.
pub fn each_piece(text: &str, spacing: impl Fn(char) -> Option<Spacing>, mut found: impl FnMut(Piece)) {
    let mut rest = text;
    while let Some((start, first)) = rest.char_indices().find_map(|(at, c)| Some((at, spacing(c)?))) {
        let after_dot = rest[..start].ends_with('.');
        rest = &rest[start..];
        let end = rest.find(|c: char| spacing(c) != Some(first)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        let mut taken = end;
        if first == Spacing::Unspaced {
            found(Piece::Unspaced(word));
        } else if after_dot && word == "net" {
            found(Piece::Symbol(".net"));
        } else if let Some(length) = symbol_suffix(word, after).or_else(|| version_suffix(word, after)) {
            taken += length;
            found(Piece::Symbol(&rest[..taken]));
        } else if word.len() <= MAX_WORD_BYTES {
            found(Piece::Word(word));
            // `node.js` is also `nodejs`, which no graph's nodes are.
            if after.strip_prefix(".js").is_some_and(|next| !next.starts_with(char::is_alphanumeric)) {
                taken += 3;
                found(Piece::Word(&format!("{word}js")));
            }
        }
        rest = &rest[taken..];
    }
}

/// The length of the `++` or `#` in a name like `c++` or `f#`.
fn symbol_suffix(word: &str, after: &str) -> Option<usize> {
    let is_letter = word.len() == 1 && word.starts_with(|c: char| c.is_ascii_lowercase());
    ["++", "#"].into_iter().find(|symbol| is_letter && after.starts_with(symbol)).map(str::len)
}

/// The length of `.11.4` after `3`.
fn version_suffix(word: &str, after: &str) -> Option<usize> {
    if !after.starts_with('.') || !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let length =
        after.bytes().take(MAX_WORD_BYTES).take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    Some(after[..length].trim_end_matches('.').len())
        .filter(|&length| length > 0 && word.len() <= MAX_WORD_BYTES)
}
