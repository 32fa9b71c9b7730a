//! Findings for other programs: SARIF, and GitHub's annotations.

use serde_json::{Value, json};

use crate::analysis::audit::{Finding, Rule, Severity};

pub fn sarif(findings: &[Finding]) -> Value {
    let level = |severity| if severity == Severity::Info { "note" } else { Severity::as_str(severity) };
    // SARIF reads braces as placeholders and brackets as links.
    let message = |text: &str| json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")});
    let rule = |rule: &Rule| {
        json!({
            "id": rule.id,
            "shortDescription": message(rule.summary),
            "fullDescription": message(rule.reason),
            "defaultConfiguration": {"level": level(rule.severity)},
        })
    };
    let result = |finding: &Finding| {
        json!({
            "ruleId": finding.rule,
            "level": level(finding.severity),
            "message": message(&explained(finding)),
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&finding.file)}, "region": {"startLine": finding.line}}}],
        })
    };
    let driver = json!({"name": "skilldb", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::all().iter().map(rule).collect::<Value>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": findings.iter().map(result).collect::<Value>()}],
    })
}

pub fn annotation(finding: &Finding) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(finding.file.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    let level = if finding.severity == Severity::Info { "notice" } else { finding.severity.as_str() };
    format!(
        "::{level} file={file},line={},title={}::{}",
        finding.line,
        finding.rule,
        data(&explained(finding))
    )
}

fn explained(finding: &Finding) -> String {
    format!("{}. Fix: {}", finding.message, finding.fix)
}

fn uri(path: &str) -> String {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", path.trim_start_matches("./").bytes().map(escaped).collect::<String>())
}
