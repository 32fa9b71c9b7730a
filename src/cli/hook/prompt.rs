//! Telling what a person asked from what else reaches the hook, which the event does not mark.

use std::borrow::Cow;

/// More lines than this of code, logs or data are a long paste, of which a few are kept.
const LONG_PASTE_LINES: usize = 8;
const KEPT_LINES: usize = 2;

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

/// The request with any long paste cut to its first lines. A log's or a listing's words would drown those of the ask.
pub fn without_paste(request: &str) -> Cow<'_, str> {
    let (mut in_fence, mut pasted) = (false, 0);
    let is_kept = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```");
        in_fence ^= is_fence;
        let is_word = |word: &&str| {
            word.trim_matches(|c: char| ".,:;!?()\"-*`".contains(c))
                .chars()
                .all(|c| c.is_alphabetic() || "'’-".contains(c) || !c.is_ascii())
        };
        let (words, all) = (line.split_whitespace().filter(is_word).count(), line.split_whitespace().count());
        let is_prose = !in_fence
            && !is_fence
            && !line.starts_with(|c: char| c == '[' || c.is_whitespace())
            && 4 * words >= 3 * all;
        pasted += usize::from(!is_prose && all > 0);
        is_prose || pasted <= KEPT_LINES
    };
    let kept: Vec<&str> = request.lines().filter(is_kept).collect();
    if pasted > LONG_PASTE_LINES { kept.join("\n").into() } else { request.into() }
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
