//! Adding to JSON text and taking from it, with every other byte left as it is.
//!
//! The parser's own editor spreads a one-line object over several, which a removal would not undo.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::document::{EditResult, NewMember, SettingsText};
use crate::skill::discover::installed::json_dialect;

pub struct JsonText {
    text: String,
    dialect: ParseOptions,
}

/// An object or an array in the text.
struct Container {
    /// From its opening bracket to past its closing one.
    span: Range<usize>,
    members: Vec<MemberSpan>,
}

struct MemberSpan {
    /// Its key, or its number in an array.
    name: String,
    span: Range<usize>,
    value: Range<usize>,
    /// Where the comma after it is.
    comma: Option<usize>,
}

impl JsonText {
    /// Text with no value in it counts as an empty object.
    pub fn parse(mut text: String, is_lenient: bool) -> EditResult<Self> {
        let dialect = json_dialect(is_lenient);
        let parsed = parse_to_ast(&text, &CollectOptions::default(), &dialect);
        match parsed.map_err(|cause| format!("it is not valid JSON: {cause}"))?.value {
            Some(Node::Object(_)) => {}
            Some(_) => return Err("it does not hold a JSON object".into()),
            None if text.trim().is_empty() => text = "{}\n".into(),
            None => text += "\n{}\n",
        }
        Ok(Self { text, dialect })
    }

    fn container(&self, path: &[String]) -> EditResult<Container> {
        let with_tokens = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed =
            parse_to_ast(&self.text, &with_tokens, &self.dialect).map_err(|cause| cause.to_string())?;
        let mut node = parsed.value.as_ref();
        for step in path {
            node = match node {
                // Of two members with one key, a client takes the last.
                Some(Node::Object(object)) => object
                    .properties
                    .iter()
                    .rfind(|member| member.name.as_str() == step)
                    .map(|member| &member.value),
                Some(Node::Array(array)) => {
                    step.parse().ok().and_then(|number: usize| array.elements.get(number))
                }
                _ => None,
            };
        }
        let tokens = parsed.tokens.unwrap_or_default();
        let member = |name: String, start: usize, value: &Node| {
            let next = tokens.get(tokens.partition_point(|token| token.range.start < value.end()));
            let comma = next.filter(|next| next.token == Token::Comma).map(|comma| comma.range.start);
            MemberSpan { name, span: start..value.end(), value: value.start()..value.end(), comma }
        };
        let (range, members) = match node {
            Some(Node::Object(object)) => {
                let members = object.properties.iter();
                (
                    object.range,
                    members
                        .map(|each| member(each.name.as_str().into(), each.start(), &each.value))
                        .collect(),
                )
            }
            Some(Node::Array(array)) => {
                let numbered = array.elements.iter().enumerate();
                (
                    array.range,
                    numbered.map(|(number, each)| member(number.to_string(), each.start(), each)).collect(),
                )
            }
            _ => return Err(format!("`{}` is neither an object nor a list", path.join("."))),
        };
        Ok(Container { span: range.start..range.end, members })
    }

    /// The white space that the line holding this byte starts with.
    fn indent_at(&self, at: usize) -> &str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// One step of the file's own indentation.
    fn indent_step(&self) -> &str {
        let mut indents = self.text.lines().filter_map(|line| line.split_once('"')).map(|(before, _)| before);
        indents.find(|before| !before.is_empty() && before.trim().is_empty()).unwrap_or("  ")
    }

    /// Applies replacements whose ranges do not overlap.
    fn splice(&mut self, mut edits: Vec<(Range<usize>, String)>) {
        edits.sort_by_key(|(range, _)| range.start);
        let mut text = String::with_capacity(self.text.len());
        let mut done = 0;
        for (range, replacement) in edits {
            text.extend([&self.text[done..range.start], &replacement]);
            done = range.end;
        }
        self.text = text + &self.text[done..];
    }
}

impl SettingsText for JsonText {
    fn value(&self) -> Value {
        let parsed = parse_to_ast(&self.text, &CollectOptions::default(), &self.dialect);
        parsed.ok().and_then(|parsed| parsed.value).map(Value::from).unwrap_or_default()
    }

    fn append(&mut self, path: &[String], added: &[NewMember]) -> EditResult<()> {
        let Container { span, members } = self.container(path)?;
        let close = span.end - 1;
        // The new members go after any comment, which belongs to the member before it.
        let end = self.text[..close].trim_end().len();
        let has_own_lines = self.text[end..close].contains('\n');
        let opens_up =
            members.is_empty() && !has_own_lines && (path.is_empty() || self.text.trim().contains('\n'));
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (outer, step) = (self.indent_at(span.start), self.indent_step());
        let indent = match members.last().map(|last| self.indent_at(last.span.start)) {
            Some(indent) if indent != outer => indent.to_owned(),
            _ => format!("{outer}{step}"),
        };
        let is_spread = has_own_lines || opens_up;
        let gap = if is_spread { format!("{line_end}{indent}") } else { " ".into() };
        let written = |(key, value): &NewMember| {
            let key = key.as_ref().map(|key| format!("{}: ", Value::from(key.as_str()))).unwrap_or_default();
            let value = if is_spread { pretty(value, step).replace('\n', &gap) } else { value.to_string() };
            format!("{gap}{key}{value}")
        };
        let mut addition = added.iter().map(written).collect::<Vec<_>>().join(",");
        let mut edits = Vec::new();
        match members.last() {
            Some(last) if last.comma.is_some() => addition.push(','),
            Some(last) => edits.push((last.span.end..last.span.end, ",".to_owned())),
            None if opens_up => addition.extend([line_end, outer]),
            None => {}
        }
        edits.push((end..end, addition));
        self.splice(edits);
        Ok(())
    }

    fn replace(&mut self, path: &[String], key: &str, value: &Value) -> EditResult<()> {
        let member = self.container(path)?.members.into_iter().rfind(|member| member.name == key);
        self.splice(member.map(|member| (member.value, value.to_string())).into_iter().collect());
        Ok(())
    }

    fn remove(&mut self, path: &[String], is_removed: &dyn Fn(&str) -> bool) -> EditResult<()> {
        let Container { span, members } = self.container(path)?;
        let mut cuts = Vec::new();
        for member in members.iter().filter(|member| is_removed(&member.name)) {
            let before = self.text[..member.span.start].trim_end().len();
            let after = self.text[member.span.end..].trim_start_matches([',', ' ', '\t', '\r']);
            // A line break must stay if something follows on this line, since it may end a comment.
            let keeps_break = self.text[before..member.span.start].contains('\n') && !after.starts_with('\n');
            cuts.push(if keeps_break { member.span.start } else { before }..member.span.end);
            cuts.extend(member.comma.map(|comma| comma..comma + 1));
        }
        if members.last().is_some_and(|last| is_removed(&last.name) && last.comma.is_none()) {
            let last_kept = members.iter().rfind(|member| !is_removed(&member.name));
            cuts.extend(last_kept.and_then(|member| member.comma).map(|comma| comma..comma + 1));
        }
        let inside = span.start + 1..span.end - 1 - cuts.iter().map(Range::len).sum::<usize>();
        let has_cut = !cuts.is_empty();
        self.splice(cuts.into_iter().map(|cut| (cut, String::new())).collect());
        if has_cut && self.text[inside.clone()].trim().is_empty() {
            self.text.replace_range(inside, "");
        }
        Ok(())
    }

    fn text(&self) -> String {
        self.text.clone()
    }
}

fn pretty(value: &Value, step: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(step.as_bytes());
    value
        .serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
        .expect("memory takes any JSON value");
    String::from_utf8_lossy(&bytes).into_owned()
}
