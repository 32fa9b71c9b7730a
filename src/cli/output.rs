//! All printing. Text passes through here so that no control character in a skill reaches the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::files;
use crate::text::{clipped, collapse};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// The line breaks that `printable` lets through. It escapes the others, which are control characters.
const LINE_BREAKS: [char; 3] = ['\n', '\u{2028}', '\u{2029}'];

pub struct Output {
    stdout: BufWriter<Stdout>,
    colour: bool,
    pub json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let colour =
            io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { stdout: BufWriter::new(io::stdout()), colour, json }
    }

    /// Text that may span lines.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.stdout.write_all(printable(text).as_bytes())
    }

    /// A unified diff. Its CRLF line ends stay, so that it applies to the file that has them.
    pub fn patch(&mut self, diff: &str) -> io::Result<()> {
        let lines: Vec<_> = diff.split("\r\n").map(printable).collect();
        self.stdout.write_all(lines.join("\r\n").as_bytes())
    }

    /// One line, whatever line breaks its parts hold.
    pub fn line(&mut self, parts: &[(Style, &dyn Display)]) -> io::Result<()> {
        for (style, part) in parts {
            let style = if self.colour { *style } else { PLAIN };
            write!(
                self.stdout,
                "{style}{}{style:#}",
                printable(&part.to_string().replace(LINE_BREAKS, " "))
            )?;
        }
        writeln!(self.stdout)
    }

    pub fn say(&mut self, text: impl Display) -> io::Result<()> {
        self.line(&[(PLAIN, &text)])
    }

    /// A label and its value, unless the value is empty.
    pub fn field(&mut self, label: &str, value: impl Display) -> io::Result<()> {
        let value = value.to_string();
        if value.is_empty() {
            Ok(())
        } else {
            self.line(&[(DIM, &format_args!("{label:<13}")), (PLAIN, &value)])
        }
    }

    /// One JSON value on one line.
    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        writeln!(self.stdout, "{}", to_json(value)?)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// Writes a report to a file, unless that would destroy an index or a skill.
pub fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    Ok(files::write(path, escaped_as_json(text).as_bytes())?)
}

/// Writes one line on stderr.
///
/// A CI runner obeys a line that starts with `::`, so a line break in a name must not start a new one.
pub fn note(text: impl Display) {
    let line = text.to_string().replace(LINE_BREAKS, "\\n");
    // There is nowhere to report a failure to write it.
    let _ = writeln!(io::stderr(), "{}", printable(&line));
}

/// At most `limit` characters, on one line.
pub fn excerpt(text: &str, limit: usize) -> String {
    clipped(&collapse(text), limit)
}

/// `1 skill`, `2 skills`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Two chances, with enough decimals to show which is the greater.
pub fn told_apart(chances: [f32; 2]) -> [String; 2] {
    let written = |decimals: usize| chances.map(|chance| format!("{chance:.decimals$}"));
    (2..=4).map(written).find(|[a, b]| a != b).unwrap_or_else(|| written(2))
}

pub fn to_json(value: &impl Serialize) -> io::Result<String> {
    Ok(escaped_as_json(&serde_json::to_string(value)?).into_owned())
}

fn printable(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, |c| c.escape_unicode().to_string())
}

/// JSON keeps its meaning under these escapes, whether it stands alone or inside a page.
fn escaped_as_json(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, |c| format!("\\u{:04x}", u32::from(c)))
}

fn replace_unsafe(text: &str, replacement: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { replacement(c) } else { c.to_string() }).collect()
}

/// Whether the character commands a terminal, or reorders what it shows.
fn is_unsafe(c: char) -> bool {
    let is_bidi_override = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_bidi_override || (c.is_control() && c != '\n' && c != '\t')
}

#[cfg(test)]
mod tests {
    use super::told_apart;

    #[test]
    fn close_chances_get_more_decimals() {
        assert_eq!(told_apart([0.23, 0.644]), ["0.23", "0.64"]);
        assert_eq!(told_apart([0.638, 0.644]), ["0.638", "0.644"]);
        assert_eq!(told_apart([1.0, 1.0]), ["1.00", "1.00"]);
    }
}
