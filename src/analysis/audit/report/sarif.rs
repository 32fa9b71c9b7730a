//! Findings as SARIF 2.1.0, with every field that GitHub's code scanning requires.

use std::collections::HashMap;
use std::iter;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde_json::{Value, json};

use super::{Audit, message_with_fix};
use crate::analysis::Library;
use crate::analysis::audit::{Finding, Rule, Severity};
use crate::files::read_text;

/// GitHub's line hash covers this many UTF-16 units from the start of a line, spaces and tabs aside.
const HASH_WINDOW: usize = 100;
const HASH_BASE: u64 = 37;
const HASH_END_OF_FILE: u16 = 0xFFFF;

/// What the results need to know of one file.
struct SarifFile {
    uri: String,
    /// The file's lines, as far as its last finding.
    lines: Vec<SarifLine>,
}

struct SarifLine {
    /// The line's length in UTF-16 units, which SARIF counts columns in.
    width: usize,
    hash: String,
}

impl Library {
    /// Writes an audit of this library as a SARIF 2.1.0 log.
    pub fn sarif(&self, audit: &Audit) -> Value {
        let mut last_findings: HashMap<&str, &Finding> = HashMap::new();
        for finding in &audit.findings {
            let last = last_findings.entry(&finding.file).or_insert(finding);
            if finding.line > last.line {
                *last = finding;
            }
        }
        let files: HashMap<&str, SarifFile> =
            last_findings.into_iter().map(|(path, last)| (path, self.sarif_file(last))).collect();
        let results: Value =
            audit.findings.iter().map(|finding| result(finding, &files[finding.file.as_str()])).collect();
        let rules: Value = Rule::all().iter().map(descriptor).collect();
        let driver = json!({"name": "skilldb", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        let mut log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "columnKind": "utf16CodeUnits"}],
        });
        // The macro would copy the results.
        log["runs"][0]["results"] = results;
        log
    }

    fn sarif_file(&self, last: &Finding) -> SarifFile {
        let survey = &self.survey;
        let path = Path::new(&last.file);
        let lines = match last.skills.first().and_then(|id| survey.number_of(id)) {
            Some(skill) => measure_lines(&survey.members[skill].document.text, last.line),
            // A skill that cannot be read is not in memory, and may not even be text.
            None if survey.has_sources => measure_lines(&read_text(path).unwrap_or_default(), last.line),
            None => measure_lines("", last.line),
        };
        let real_path = if survey.has_sources { without_links(path) } else { None };
        let path = real_path.as_deref().unwrap_or(path);
        let uri = uri(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/"), path.is_absolute());
        SarifFile { uri, lines }
    }
}

fn descriptor(rule: &Rule) -> Value {
    let help = format!("{} {}\n\nBad:\n{}\n\nGood:\n{}", rule.summary, rule.reason, rule.bad, rule.good);
    json!({
        "id": rule.id,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.reason),
        "help": message(&help),
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding, file: &SarifFile) -> Value {
    let line = &file.lines[finding.line.saturating_sub(1)];
    let region = json!({
        "startLine": finding.line,
        "startColumn": 1,
        "endLine": finding.line,
        "endColumn": line.width + 1,
    });
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": message(&message_with_fix(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": file.uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": line.hash},
    })
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.as_str() }
}

/// Escapes braces and brackets, which SARIF reads as placeholders and links.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// Measures the first `count` lines, and at least one. Lines past the end of the text are empty.
///
/// The hash is the one that GitHub's upload action adds, so an alert is the same by either way of uploading.
fn measure_lines(text: &str, count: usize) -> Vec<SarifLine> {
    let mut repeats: HashMap<u64, usize> = HashMap::new();
    let mut lines = Vec::new();
    let mut rest = text;
    for _ in 0..count.max(1) {
        let units = rest.encode_utf16().filter(|&unit| unit != u16::from(b' ') && unit != u16::from(b'\t'));
        let window = units.chain([HASH_END_OF_FILE]).chain(iter::repeat(0)).take(HASH_WINDOW);
        let hash = window.fold(0_u64, |hash, unit| hash.wrapping_mul(HASH_BASE).wrapping_add(unit.into()));
        let repeat = repeats.entry(hash).or_default();
        *repeat += 1;
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        lines.push(SarifLine { width: line.encode_utf16().count(), hash: format!("{hash:x}:{repeat}") });
        rest = after;
    }
    lines
}

/// Resolves symbolic links, since GitHub shows no result whose path goes through one.
///
/// A relative path stays relative, so there is no answer if it leads out of the current folder.
fn without_links(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    if path.is_absolute() {
        return Some(real);
    }
    let current = Path::new(".").canonicalize().ok()?;
    Some(real.strip_prefix(current).ok()?.to_owned())
}

/// Makes a `file:` URI of an absolute path, and a relative reference of any other. `path` has forward slashes.
fn uri(path: &str, is_absolute: bool) -> String {
    if !is_absolute {
        return percent_encoded(path.trim_start_matches("./"));
    }
    if let Some(share) = path.strip_prefix("//?/UNC/") {
        return format!("file://{}", percent_encoded(share));
    }
    let path = path.strip_prefix("//?/").unwrap_or(path);
    match path.split_once(':') {
        Some((drive, rest)) if !path.starts_with('/') => format!("file:///{drive}:{}", percent_encoded(rest)),
        _ => format!("file://{}", percent_encoded(path.strip_prefix("//").unwrap_or(path))),
    }
}

fn percent_encoded(path: &str) -> String {
    let mut encoded = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    use super::{measure_lines, uri};

    #[test]
    fn paths_of_every_system_become_uris() {
        assert_eq!(uri("./a b/c:d", false), "a%20b/c%3Ad");
        assert_eq!(uri("/a/c:é", true), "file:///a/c%3A%C3%A9");
        assert_eq!(uri("C:/a b", true), "file:///C:/a%20b");
        assert_eq!(uri("//?/C:/a", true), "file:///C:/a");
        assert_eq!(uri("//?/UNC/host/share", true), "file://host/share");
        assert_eq!(uri("//host/share", true), "file://host/share");
    }

    /// The expected values are from the tests of github/codeql-action.
    #[test]
    fn line_hashes_are_those_of_the_upload_action() {
        let hashes: Vec<String> =
            measure_lines(" a\nb\n  \t\tc\n d", 4).into_iter().map(|line| line.hash).collect();
        assert_eq!(
            hashes,
            ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
        );
        assert_eq!(measure_lines("", 1)[0].hash, "c129715d7a2bc9a3:1");
    }
}
