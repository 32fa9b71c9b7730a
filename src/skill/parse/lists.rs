//! Lists of short phrases as people type them into one string.

/// The marks that divide items.
pub const SEPARATORS: [char; 6] = [',', ';', '，', '；', '、', '،'];
/// These divide items only in a text that has none of the `SEPARATORS`.
const SPACED_SEPARATORS: [&str; 3] = [" | ", " · ", " • "];
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`'), ('「', '」'), ('«', '»')];
/// How far a closing quote or bracket is looked for. The bound keeps a text of opening ones linear in time.
const MAX_ENCLOSED_BYTES: usize = 512;

/// Returns the items in `text`, without their quotes and bullets. Some may be empty.
pub fn split(text: &str) -> Vec<&str> {
    let text = without_brackets(text.trim());
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    if let Some(items) = lines().map(after_bullet).collect::<Option<Vec<_>>>() {
        return items.into_iter().flat_map(split_inline).collect();
    }
    // With separators a line may break in mid-phrase. Without them each line is an item.
    if text.contains(SEPARATORS) {
        return split_inline(text);
    }
    match SPACED_SEPARATORS.into_iter().find(|mark| text.contains(mark)) {
        Some(mark) => lines().flat_map(|line| line.split(mark)).flat_map(split_inline).collect(),
        None => lines().flat_map(split_inline).collect(),
    }
}

/// Returns the items if `text` is nothing but quoted phrases, such as `"rye", "spelt"`.
pub fn all_quoted(text: &str) -> Option<Vec<&str>> {
    let mut items = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (item, after) = leading_quoted(without_conjunction(rest))?;
        items.push(item);
        rest = after.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    }
    Some(items)
}

/// In `tl;dr` or `1,000 rows` the author may have meant no separator.
pub fn has_doubtful_separator(text: &str) -> bool {
    let is_inside_number =
        |[before, mark, after]: &[u8; 3]| *mark == b',' && before.is_ascii_digit() && after.is_ascii_digit();
    text.contains(';') || text.as_bytes().array_windows().any(is_inside_number)
}

fn split_inline(text: &str) -> Vec<&str> {
    // Where items are set apart by a comma and a space, the comma of `1,000` is no separator.
    let keeps_thousands = text.contains(", ");
    let mut items = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let quoted = leading_quoted(if items.is_empty() { rest } else { without_conjunction(rest) });
        let (mut item, after) =
            quoted.unwrap_or_else(|| rest.split_at(plain_item_end(rest, keeps_thousands)));
        rest = after.trim_start();
        rest = rest.strip_prefix(SEPARATORS).unwrap_or(rest).trim_start();
        // The last item of `rye, spelt, and wheat` is `wheat`.
        if quoted.is_none() && rest.is_empty() && items.len() >= 2 {
            item = without_conjunction(item);
        }
        items.push(item);
    }
    items
}

/// Returns the byte of the first separator that stands outside brackets.
fn plain_item_end(text: &str, keeps_thousands: bool) -> usize {
    let mut enclosed_until = 0;
    for (at, c) in text.char_indices() {
        if at < enclosed_until {
            continue;
        }
        if c == '(' {
            let next_bracket = within_reach(&text[at + 1..]).match_indices(['(', ')']).next();
            if let Some((offset, ")")) = next_bracket {
                enclosed_until = at + 1 + offset;
            }
        } else if SEPARATORS.contains(&c) && !(keeps_thousands && is_thousands_mark(text, at)) {
            return at;
        }
    }
    text.len()
}

fn is_thousands_mark(text: &str, at: usize) -> bool {
    let Some(after) = text[at..].strip_prefix(',') else { return false };
    text[..at].ends_with(|c: char| c.is_ascii_digit())
        && after.bytes().take_while(u8::is_ascii_digit).count() == 3
}

/// If `text` opens with a whole item in quotes, returns that item and what follows it.
fn leading_quoted(text: &str) -> Option<(&str, &str)> {
    let (inside, close) = QUOTES.iter().find_map(|&(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let is_apostrophe = |at: usize| {
        matches!(close, '\'' | '’') && inside[at + close.len_utf8()..].starts_with(char::is_alphabetic)
    };
    let (end, _) = within_reach(inside).match_indices(close).find(|&(at, _)| !is_apostrophe(at))?;
    let after = &inside[end + close.len_utf8()..];
    let next = without_conjunction(after.trim_start());
    let ends_item = next.is_empty()
        || next.starts_with(SEPARATORS)
        || QUOTES.iter().any(|&(open, _)| next.starts_with(open));
    // American style puts the comma inside the quotes.
    ends_item.then(|| (inside[..end].trim_end_matches(SEPARATORS), after))
}

fn within_reach(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_ENCLOSED_BYTES)]
}

fn without_conjunction(text: &str) -> &str {
    text.strip_prefix("and ").or_else(|| text.strip_prefix("or ")).unwrap_or(text)
}

/// `metadata` may hold only strings, so lists get written into them with their brackets.
fn without_brackets(text: &str) -> &str {
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let is_list = |inner: &&str| {
        all_quoted(inner).is_some() || (inner.contains(SEPARATORS) && !inner.contains(['[', ']']))
    };
    inner.filter(is_list).unwrap_or(text)
}

fn after_bullet(line: &str) -> Option<&str> {
    let (bullet, item) = line.split_once(' ')?;
    let is_numbered = bullet.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_numbered || ["-", "*", "•"].contains(&bullet)).then_some(item)
}
