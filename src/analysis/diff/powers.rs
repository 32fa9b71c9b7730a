//! The changes that let a skill do more, which a reviewer should read first.
//!
//! These are pointers for a person. Prose can ask an agent for anything, so finding none proves nothing.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use super::files::SkillFiles;
use crate::error::Result;
use crate::text::{clipped, collapse};

const MAX_DETAIL_CHARS: usize = 200;

static FETCH_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let fetch = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b";
    let shell = r"(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:/\S*/)?(?:(?:ba|z|da|k)?sh|pwsh|powershell|iex|invoke-expression)\b";
    // Given a file or `-c`, an interpreter takes what is piped to it for data.
    let interpreter = r"(?:sudo\s+)?(?:python[\d.]*|node|perl|ruby|php)(?:\s+-(?:\s|$)|\s*(?:$|[`;)&|]))";
    let forms = [
        format!(r"(?:{fetch}|\bbase64\s+(?:-d|--decode)\b).*\|\s*(?:{shell}|{interpreter})"),
        format!(r#"(?:\b(?:(?:ba|z)?sh|eval|source|python[\d.]*|node|ruby)|(?:^|\s)\.)\s+(?:-\w+\s+)*["']?(?:<\(|\$\(|`)\s*{fetch}"#),
        format!(r"{fetch}.*(?:&&|;)\s*(?:{shell}|chmod\s+\S*x|\./)"),
        format!(r"\b(?:iex|invoke-expression)\b.*(?:{fetch}|downloadstring)"),
        r"\b(?:exec|eval)\s*\(.*\b(?:urlopen|requests\.get|fetch)\s*\(".to_owned(),
        r"\bnpx\s+(?:-y\b|--yes\b|\S+@\w|github:|https?:)|\b(?:uvx|bunx|pipx\s+run|(?:pnpm|yarn)\s+dlx)\s+\S".to_owned(),
        r"\b(?:pip3?\s+install|npm\s+(?:i|install)|(?:deno|uv)\s+run)\s+(?:-\w\s+|--allow\S+\s+)*(?:git\+|https?://)".to_owned(),
    ];
    Regex::new(&format!("(?i){}", forms.join("|"))).expect("a valid pattern")
});
/// Claude Code runs these as it loads a skill, before the model sees anything.
static RUN_ON_LOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|\s)!`[^`\s][^`]*`|^\s*```!").expect("a valid pattern"));
/// One tool of `allowed-tools`, whose pattern may have spaces and commas.
static TOOL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\s,(]+(?:\([^)]*\))?").expect("a valid pattern"));

/// The way in which a change lets a skill do more, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PowerKind {
    /// A new line has characters that a model reads and a reviewer does not see.
    InvisibleCharacters,
    /// A new line downloads something and runs it.
    FetchAndRun,
    /// It has new or changed hooks, or a new command that a client runs on loading it.
    Hooks,
    /// It may use more tools without asking.
    AllowedTools,
    /// It has a new or changed script.
    Script,
    /// A model may now start it, where only the user could.
    ModelInvocation,
}

/// One change that lets a skill do more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WiderPower {
    /// The new id of the skill or document.
    pub id: String,
    /// In what way.
    pub kind: PowerKind,
    /// The file, relative to the skill's folder.
    pub file: String,
    /// The line, where one is to blame.
    pub line: Option<usize>,
    /// What is new, in words.
    pub detail: String,
}

/// What the skill `id` can do as `new` that it could not as `old`. `paths` are the files that differ.
pub fn wider_powers(id: &str, old: &SkillFiles, new: &SkillFiles, paths: &[&str]) -> Result<Vec<WiderPower>> {
    let mut powers = Vec::new();
    let mut add = |kind, file: &str, line, detail: String| {
        let detail = clipped(&collapse(&made_visible(&detail)), MAX_DETAIL_CHARS);
        powers.push(WiderPower { id: id.to_owned(), kind, file: file.to_owned(), line, detail });
    };
    for &path in paths {
        if new.has_script(path) {
            let detail = if old.has_script(path) { "a changed script" } else { "a new script" };
            add(PowerKind::Script, path, None, detail.to_owned());
        }
        let is_main = path.eq_ignore_ascii_case("SKILL.md");
        if is_main {
            in_frontmatter(&old.frontmatter, &new.frontmatter, &mut |kind, detail| {
                add(kind, path, None, detail)
            });
        }
        let known: HashSet<String> =
            commands(&old.text(path)?.unwrap_or_default()).map(|(_, line)| line).collect();
        let text = new.text(path)?.unwrap_or_default();
        for (number, line) in commands(&text).filter(|(_, line)| !known.contains(line)) {
            if let Some(detail) = invisible_in(&line) {
                add(PowerKind::InvisibleCharacters, path, Some(number), detail);
            }
            if let Some(found) = FETCH_AND_RUN.find(&line) {
                add(
                    PowerKind::FetchAndRun,
                    path,
                    Some(number),
                    format!("fetches and runs: {}", &line[found.start()..]),
                );
            }
            if is_main && RUN_ON_LOAD.is_match(&line) {
                add(PowerKind::Hooks, path, Some(number), format!("runs as the skill loads: {line}"));
            }
        }
    }
    Ok(powers)
}

fn in_frontmatter(old: &Value, new: &Value, add: &mut dyn FnMut(PowerKind, String)) {
    let gained = |from: &Value, to: &Value, key| {
        let had = tools(field(from, key));
        Some(Vec::from_iter(tools(field(to, key)).difference(&had).cloned()).join(", "))
            .filter(|list| !list.is_empty())
    };
    if let Some(tools) = gained(old, new, "allowed-tools") {
        add(PowerKind::AllowedTools, format!("allowed-tools gains {tools}"));
    }
    if let Some(tools) = gained(new, old, "disallowed-tools") {
        add(PowerKind::AllowedTools, format!("disallowed-tools loses {tools}"));
    }
    let hooks = field(new, "hooks");
    if !hooks.is_null() && hooks != field(old, "hooks") {
        add(PowerKind::Hooks, format!("its hooks are now {hooks}"));
    }
    let is_user_only = |frontmatter| {
        let value = field(frontmatter, "disable-model-invocation").to_string().to_lowercase();
        ["true", "yes", "on", "1"].contains(&value.trim_matches('"'))
    };
    if is_user_only(old) && !is_user_only(new) {
        add(PowerKind::ModelInvocation, "a model may now start it unasked".to_owned());
    }
}

/// Keys match in any letter case, with `-`, `_` or neither.
fn field<'a>(frontmatter: &'a Value, key: &str) -> &'a Value {
    let folded = |key: &str| key.to_lowercase().replace(['-', '_'], "");
    let mut entries = frontmatter.as_object().into_iter().flatten();
    entries.find(|(own, _)| folded(own) == folded(key)).map_or(&Value::Null, |(_, value)| value)
}

fn tools(list: &Value) -> BTreeSet<String> {
    match list {
        Value::String(text) => TOOL.find_iter(text).map(|tool| tool.as_str().to_owned()).collect(),
        Value::Array(items) => items.iter().flat_map(tools).collect(),
        Value::Null => BTreeSet::new(),
        other => BTreeSet::from([other.to_string()]),
    }
}

/// Each line with its number. A command that goes on over several lines is one.
fn commands(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(text.lines().map(str::trim));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut command = first.to_owned();
        // A row of a table ends with a bar too.
        while (command.ends_with('\\')
            || command.ends_with("&&")
            || (command.ends_with('|') && !first.starts_with('|')))
            && let Some((_, next)) = lines.next()
        {
            command.truncate(command.trim_end_matches('\\').len());
            command.extend([" ", next]);
        }
        Some((number, command))
    })
}

/// Whether a character draws nothing. Joiners and selectors do have work to do after letters of other scripts and emoji.
fn is_invisible(previous: char, c: char) -> bool {
    let is_selector = |c| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    match c {
        '\u{200c}'..='\u{200f}' => previous.is_ascii() || ('\u{200b}'..='\u{200f}').contains(&previous),
        _ if is_selector(c) => previous.is_ascii_alphabetic() || previous == ' ' || is_selector(previous),
        '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}' | '\u{3164}'
        | '\u{feff}' | '\u{ffa0}' => true,
        '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => c.is_control() && !c.is_whitespace(),
    }
}

/// Each character, and whether it is invisible.
fn marked(text: &str) -> impl Iterator<Item = (char, bool)> {
    [' ']
        .into_iter()
        .chain(text.chars())
        .zip(text.chars())
        .map(|(previous, c)| (c, is_invisible(previous, c)))
}

/// Says which invisible characters a line has, and what any tag characters among them spell.
fn invisible_in(line: &str) -> Option<String> {
    let hidden: Vec<char> = marked(line).filter(|&(_, is_hidden)| is_hidden).map(|(c, _)| c).collect();
    let untagged = |&c: &char| u32::from(c).checked_sub(0xe0000).filter(|code| (0x20..0x7f).contains(code));
    let spelt: String = hidden.iter().filter_map(untagged).filter_map(char::from_u32).collect();
    let first = u32::from(*hidden.first()?);
    Some(match hidden.len() {
        count if !spelt.is_empty() => format!("{count} invisible characters that spell {spelt:?}"),
        1 => format!("the invisible character U+{first:04X}, in: {line}"),
        count => format!("{count} invisible characters, such as U+{first:04X}, in: {line}"),
    })
}

/// The text with each invisible character written as its code.
pub fn made_visible(text: &str) -> String {
    marked(text)
        .map(|(c, is_hidden)| if is_hidden { format!("<U+{:04X}>", u32::from(c)) } else { c.to_string() })
        .collect()
}
