//! Telling what a person asked from what else reaches the hook, which the event does not mark.

use std::borrow::Cow;

/// More lines than this of code, logs or data are a long paste.
const LONG_PASTE_LINES: usize = 8;
/// How much of two lines is compared to tell whether they start alike.
const OPENING_BYTES: usize = 6;

/// How the clients' own messages start, where they have no tag.
const MACHINE_OPENINGS: [&str; 7] = [
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "[Request interrupted",
    "[SYSTEM",
    "[Scheduled",
];

/// The person's own words, or why the hook has nothing to say.
pub fn request(prompt: &str) -> Result<&str, &'static str> {
    let mut rest = prompt.trim();
    while let Some(tag) = opening_tag(rest) {
        // These come before what the person typed. Any other tag of that style is the whole message.
        let is_context = tag == "system-reminder" || tag.starts_with("ide_");
        match rest.split_once(&format!("</{tag}>")) {
            Some((_, after)) if is_context && !after.trim().is_empty() => rest = after.trim_start(),
            _ => return Err("a program wrote it"),
        }
    }
    match rest {
        "" => Err("it is empty"),
        _ if is_command(rest) => Err("it is a command, which names its own skill"),
        _ if MACHINE_OPENINGS.iter().any(|opening| rest.starts_with(opening)) => Err("a program wrote it"),
        _ => Ok(rest),
    }
}

/// The request with any long paste cut short. A log's or a listing's words would drown those of the ask.
pub fn without_paste(request: &str) -> Cow<'_, str> {
    let (lines, mut in_fence, mut pasted): (Vec<&str>, _, _) = (request.lines().collect(), false, 0);
    let opening = |at: usize| {
        lines.get(at).map(|line| line.get(..OPENING_BYTES).unwrap_or(line).replace(char::is_numeric, "0"))
    };
    let is_kept = |&at: &usize| {
        let fences = lines[at].matches("```").count();
        in_fence ^= fences % 2 == 1;
        let is_pasted =
            (in_fence || fences == 1 || !reads_as_prose(lines[at])) && !lines[at].trim().is_empty();
        pasted += usize::from(is_pasted);
        // The first may be the error and the last a terse ask, unless they start like their neighbours, as a log's do.
        let is_end = pasted == 1 || at + 1 == lines.len();
        !is_pasted || (is_end && ![opening(at.wrapping_sub(1)), opening(at + 1)].contains(&opening(at)))
    };
    let kept: Vec<&str> = (0..lines.len()).filter(is_kept).map(|at| lines[at]).collect();
    if pasted > LONG_PASTE_LINES && !kept.is_empty() { kept.join("\n").into() } else { request.into() }
}

/// Whether it is not indented, and three in four of its words are plain ones.
fn reads_as_prose(line: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || "'-".contains(c) || !c.is_ascii();
    let is_plain = |word: &&str| word.trim_matches(|c| ".,:;!?()\"*`".contains(c)).chars().all(is_letter);
    let (plain, all) = (line.split_whitespace().filter(is_plain).count(), line.split_whitespace().count());
    !line.starts_with(|c: char| c == '[' || c.is_whitespace()) && 4 * plain >= 3 * all
}

/// `/name` or Codex's `$name`, but not a path like `/etc/hosts` or a variable like `$HOME`.
fn is_command(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
        || word.strip_prefix('$').is_some_and(|name| name.starts_with(char::is_lowercase))
}

/// Clients name their tags like `task-notification`. Pasted HTML and XML seldom starts with one.
fn opening_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.split(|c: char| c == '>' || c.is_whitespace()).next()?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_name && name.starts_with(char::is_alphabetic) && name.contains(['-', '_'])).then_some(name)
}
