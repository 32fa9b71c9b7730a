//! All printing. Text passes through here so that no control character in a skill reaches the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;

use anyhow::Context;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::reader::Reader;
use crate::text::{clipped, collapse};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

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

    /// One line, whatever line breaks its parts hold.
    pub fn line(&mut self, parts: &[(Style, &dyn Display)]) -> io::Result<()> {
        for (style, part) in parts {
            let style = if self.colour { *style } else { PLAIN };
            write!(self.stdout, "{style}{}{style:#}", printable(&part.to_string().replace('\n', " ")))?;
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

/// Writes a report to a file, unless that would destroy an index.
pub fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    if Reader::open(path).is_ok() {
        anyhow::bail!("{}: it is an index; name another file to write", path.display());
    }
    std::fs::write(path, printable(text).as_bytes()).with_context(|| path.display().to_string())
}

/// A line on stderr. There is nowhere to report a failure to write it.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// At most `limit` characters, on one line.
pub fn excerpt(text: &str, limit: usize) -> String {
    clipped(&collapse(text), limit)
}

/// `1 skill`, `2 skills`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn to_json(value: &impl Serialize) -> io::Result<String> {
    Ok(replace_unsafe(&serde_json::to_string(value)?, |c| format!("\\u{:04x}", u32::from(c))).into_owned())
}

fn printable(text: &str) -> Cow<'_, str> {
    replace_unsafe(text, |c| c.escape_unicode().to_string())
}

/// Unsafe are the characters that command a terminal, or reorder what it shows.
fn replace_unsafe(text: &str, replacement: impl Fn(char) -> String) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { replacement(c) } else { c.to_string() }).collect()
}
