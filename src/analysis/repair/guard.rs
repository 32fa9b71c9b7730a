//! The guard behind every edit. Apart from the intended change, no word, comment or value may be lost or moved.
//!
//! It compares the file before and after, and knows nothing of how the edit was made.

use std::collections::HashSet;

use crate::skill::parse::{self, Comment, MapEntry, Node, Parsed, Value};
use crate::text::collapse;

/// Why an edit was not made.
pub type Reason = &'static str;

const CHANGES_A_VALUE: Reason = "it would change another value";
const LOSES_WORDS: Reason = "it would lose some of the words that are there";

/// The one change that an edit is meant to make.
#[derive(Clone, Copy)]
pub enum Intent<'a> {
    /// A value that only lenient clients could read gets quotes, and reads as it did.
    Quote,
    /// The text that ` #` had cut off the value on this line becomes part of it.
    RestoreTail { line: usize },
    /// The first lines of the body, which are keys, join the frontmatter.
    MoveKeys,
    /// `metadata.KEY` becomes this text, and keeps every item that it had.
    ExtendList { key: &'a str, text: &'a str },
    /// `metadata.KEY` becomes this text, in place of the phrases that it had.
    ReplaceList { key: &'a str, text: &'a str },
    /// The key at this path gets this value.
    Set { path: &'a str, value: &'a Value },
    /// The list at this path comes to hold these items, and goes if there are none.
    Relink { path: &'a str, items: &'a [String] },
    /// This line of the body changes or goes.
    EditLine { line: usize },
}

/// Fails unless `new` differs from `old` by what was intended, and by nothing else.
pub fn check(old: &Parsed, new: &Parsed, intent: Intent) -> Result<(), Reason> {
    let must_mend = matches!(intent, Intent::Quote | Intent::RestoreTail { .. });
    require(new.notes.len() + usize::from(must_mend) <= old.notes.len(), "it would not leave valid YAML")?;
    // YAML 1.1 breaks lines at these and YAML 1.2 does not, so their readers see different files.
    let has_old_line_breaks = head(old).contains(['\u{85}', '\u{2028}', '\u{2029}']);
    require(!has_old_line_breaks, "the frontmatter has Unicode line separators, on which readers disagree")?;
    check_body(old, new, intent)?;

    let mut comments = parse::comments(&old.document);
    let mut expected = old.root.clone();
    match intent {
        Intent::Quote => require(words(head(old)).is_subset(&words(head(new))), LOSES_WORDS)?,
        Intent::RestoreTail { line } => restore_tail(&mut expected, &mut comments, line)?,
        Intent::MoveKeys => {
            require(only_adds_keys(&old.root, &new.root), CHANGES_A_VALUE)?;
            expected = new.root.clone();
        }
        Intent::ExtendList { key, text } => {
            check_surely_read(old, &format!("metadata.{key}"))?;
            set_metadata(&mut expected, key, text)?;
            check_items_kept(old, new, key)?;
        }
        Intent::ReplaceList { key, text } => {
            check_surely_read(old, &format!("metadata.{key}"))?;
            set_metadata(&mut expected, key, text)?;
        }
        Intent::Set { path, value } => {
            check_surely_read(old, path)?;
            phrases_at(&mut expected, path)?.value = value.clone();
        }
        Intent::Relink { path, items } => {
            check_surely_read(old, path)?;
            let written = parse::items(&new.root, &[path]).into_iter().map(|(item, _)| item);
            require(written.eq(items.iter().cloned()), "it would change another of the items")?;
            let node = phrases_at(&mut expected, path)?;
            match new.root.at(path) {
                Some(list) => node.value = list.value.clone(),
                None => remove_key(&mut expected, path),
            }
        }
        Intent::EditLine { .. } => {}
    }
    require(reads_the_same(&expected, &new.root), CHANGES_A_VALUE)?;
    let new_comments = parse::comments(&new.document);
    let keeps_comments =
        comments.iter().map(|comment| &comment.text).eq(new_comments.iter().map(|comment| &comment.text));
    require(keeps_comments, "it would lose a comment, or turn text into one")
}

fn require(holds: bool, reason: Reason) -> Result<(), Reason> {
    if holds { Ok(()) } else { Err(reason) }
}

/// Returns the text above the body.
fn head(parsed: &Parsed) -> &str {
    &parsed.document.text[..parsed.document.body_start]
}

fn check_body(old: &Parsed, new: &Parsed, intent: Intent) -> Result<(), Reason> {
    const REASON: Reason = "it would change the body";
    if let Intent::EditLine { line } = intent {
        let [old, new] = [old, new].map(|parsed| parsed.document.text.lines().collect::<Vec<_>>());
        let (above, below) = (&old[..line - 1], old.get(line..).unwrap_or_default());
        return require(new.len() <= old.len() && new.starts_with(above) && new.ends_with(below), REASON);
    }
    if !matches!(intent, Intent::MoveKeys) {
        return require(old.document.body() == new.document.body(), REASON);
    }
    // Only the fence and blank lines may change places.
    require(text_lines(old).eq(text_lines(new)), REASON)
}

/// Returns the lines that are neither blank nor the closing fence.
fn text_lines(parsed: &Parsed) -> impl Iterator<Item = &str> {
    let mut above = head(parsed).lines();
    above.next_back();
    above.chain(parsed.document.body().lines()).filter(|line| !line.trim().is_empty())
}

/// A lenient reading of invalid YAML may have taken a comment for text, and writing it back would make that so.
fn check_surely_read(old: &Parsed, path: &str) -> Result<(), Reason> {
    let Some(node) = old.root.at(path) else { return Ok(()) };
    let mut own_notes = old.notes.iter().filter(|note| (node.line..=node.end_line).contains(&note.line));
    let is_guessed = own_notes.any(|note| note.is_unquoted() && note.repair.is_none());
    require(!is_guessed, "the value is not valid YAML, and its meaning would be a guess")
}

fn check_items_kept(old: &Parsed, new: &Parsed, key: &str) -> Result<(), Reason> {
    let path = format!("metadata.{key}");
    let items = |parsed: &Parsed| -> HashSet<String> {
        parse::items(&parsed.root, &[&path]).into_iter().map(|(item, _)| item.to_lowercase()).collect()
    };
    if let Some(Value::List(elements)) = old.root.at(&path).map(|node| &node.value) {
        let would_split = elements.iter().filter_map(Node::text).any(|item| item.contains(parse::SEPARATORS));
        require(!would_split, "an item has a comma in it, and would be split in two")?;
    }
    require(items(old).is_subset(&items(new)), "it would change one of the items")?;
    // The reader passes over some words, such as a `null` in a list, so the source is compared too.
    let value_words =
        |parsed: &Parsed| words(&parsed.root.at(&path).map(Node::flattened).unwrap_or_default());
    let mut lost = &words(head(old)) - &words(head(new));
    lost.extend(&value_words(old) - &value_words(new));
    if old.root.at(&path).is_none() {
        // A key that is `null` as a whole has no value to lose.
        lost.remove("null");
    }
    require(lost.is_empty(), LOSES_WORDS)
}

fn words(text: &str) -> HashSet<String> {
    let text = collapse(text).to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Moves the comment on `line` to the end of the value there.
fn restore_tail(root: &mut Node, comments: &mut Vec<Comment>, line: usize) -> Result<(), Reason> {
    let at = comments.iter().position(|comment| comment.line == line).ok_or(CHANGES_A_VALUE)?;
    let comment = comments.remove(at);
    let mut node = root;
    loop {
        match &mut node.value {
            Value::Map(entries) => {
                node = &mut entries.iter_mut().rfind(|entry| entry.line <= line).ok_or(CHANGES_A_VALUE)?.node;
            }
            Value::Text { text, plain } => {
                text.extend([&comment.gap, &comment.text].map(String::as_str));
                *plain = false;
                return Ok(());
            }
            _ => return Err(CHANGES_A_VALUE),
        }
    }
}

fn set_metadata(root: &mut Node, key: &str, text: &str) -> Result<(), Reason> {
    phrases_at(root, &format!("metadata.{key}"))?.value = Value::Text { text: text.to_owned(), plain: false };
    Ok(())
}

/// Removes a key, and its mapping if that has no other.
fn remove_key(mapping: &mut Node, path: &str) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let Some(spelling) = mapping.entry(key).map(|entry| entry.key.clone()) else { return };
    let Value::Map(entries) = &mut mapping.value else { return };
    entries.retain_mut(|entry| {
        if entry.key != spelling {
            return true;
        }
        remove_key(&mut entry.node, rest);
        !entry.node.entries().is_empty()
    });
}

/// Returns the value at a path, unless what is there holds more than phrases.
fn phrases_at<'a>(root: &'a mut Node, path: &str) -> Result<&'a mut Node, Reason> {
    let node = path.split('.').try_fold(root, child)?;
    let elements = match &node.value {
        Value::List(elements) => elements.as_slice(),
        _ => std::slice::from_ref(&*node),
    };
    let is_phrase = |node: &Node| matches!(node.value, Value::Text { .. } | Value::Null);
    require(elements.iter().all(is_phrase), "the value holds mappings or lists, which a string cannot keep")?;
    let has_properties = node.has_properties || elements.iter().any(|element| element.has_properties);
    require(!has_properties, "the value has an anchor, an alias or a tag")?;
    Ok(node)
}

/// Returns the value of `key` in a mapping, adding it at the end if need be.
fn child<'a>(parent: &'a mut Node, key: &str) -> Result<&'a mut Node, Reason> {
    let spelling = parent.entry(key).map_or(key, |entry| &entry.key).to_owned();
    if matches!(parent.value, Value::Null) {
        parent.value = Value::Map(Vec::new());
    }
    let Value::Map(entries) = &mut parent.value else { return Err("`metadata` is not a mapping") };
    let at = entries.iter().rposition(|entry| entry.key == spelling).unwrap_or(entries.len());
    if at == entries.len() {
        entries.push(MapEntry { key: spelling, line: 0, node: Node::default() });
    }
    Ok(&mut entries[at].node)
}

/// Whether readers of YAML 1.1 and of YAML 1.2 each get the same from both.
fn reads_the_same(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Null, Value::Null) => true,
        (Value::Text { text: a, plain: a_plain }, Value::Text { text: b, plain: b_plain }) => {
            a == b && (a_plain == b_plain || !parse::is_typed(a))
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| reads_the_same(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len()
                && a.iter().zip(b).all(|(a, b)| a.key == b.key && reads_the_same(&a.node, &b.node))
        }
        _ => false,
    }
}

/// Whether `new` is `old` with further keys at the end of its mappings.
fn only_adds_keys(old: &Node, new: &Node) -> bool {
    match (&old.value, &new.value) {
        (Value::Null, Value::Map(_)) => true,
        (Value::Map(old), Value::Map(new)) => {
            old.len() <= new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| old.key == new.key && only_adds_keys(&old.node, &new.node))
        }
        _ => reads_the_same(old, new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(old: &str, new: &str, intent: Intent) -> Result<(), Reason> {
        let [old, new] =
            [old, new].map(|rest| parse::skill("a", String::new(), format!("---\n{rest}")).unwrap());
        check(&old, &new, intent)
    }

    #[test]
    fn a_faulty_edit_is_caught_whatever_it_damages() {
        let old = "a: 'no' # why\nb: 1 # ??\nmetadata:\n  triggers: [x, y]\n---\nBody.\n";
        let good = old.replace("[x, y]", "x, y");
        let intent = Intent::ExtendList { key: "triggers", text: "x, y" };
        assert_eq!(verdict(old, &good, intent), Ok(()));
        for (from, to, reason) in [
            (" # why", "", "words"),
            (" # ??", "", "comment"),
            ("'no'", "no", "another value"),
            ("x, y", "y, x", "another value"),
            ("Body.", "Body!", "body"),
            ("metadata:", "c: 1\nmetadata:", "another value"),
        ] {
            assert!(verdict(old, &good.replace(from, to), intent).unwrap_err().contains(reason), "{from}");
        }
        let shorter = Intent::ExtendList { key: "triggers", text: "x" };
        assert!(verdict(old, &old.replace("[x, y]", "x"), shorter).unwrap_err().contains("items"));
    }
}
