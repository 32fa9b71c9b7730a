//! The rules' pages, as Markdown. All of them together are `docs/rules.md`.

use anyhow::Result;

use crate::analysis::Rule;
use crate::cli::output::Output;

const PREFACE: &str = "# Rules

`skilldb audit --explain` prints this page. [audit.md](audit.md) explains profiles and severities.

In the examples, `# ID` opens a skill. Unless the whole file is shown, its frontmatter follows and it has no body, and a
`name` or `description` that is left out is the folder's name. `# ID-{1..20}` stands for twenty skills, each with its
number for `{n}`, and `(600 lines)` for that many lines. The examples are judged under `--profile two-tier`.
";

pub fn print(wanted: Option<&str>, out: &mut Output) -> Result<()> {
    match wanted.map(Rule::named).transpose()? {
        Some(rule) if out.json => out.value(rule)?,
        Some(rule) => out.text(&page(rule))?,
        None if out.json => out.value(&Rule::all())?,
        None => {
            let pages: Vec<String> = Rule::all().iter().map(page).collect();
            out.text(&format!("{PREFACE}\n{}", pages.join("\n")))?;
        }
    }
    Ok(())
}

fn page(rule: &Rule) -> String {
    let Rule { id, summary, reason, bad, good, .. } = rule;
    let severity = rule.severity.as_str();
    let scope = rule.applies_to();
    format!(
        "## {id}\n\n{summary} {reason}\n\nSeverity: {severity}. {scope}\n\nBad:\n```yaml\n{bad}\n```\nGood:\n```yaml\n{good}\n```\n"
    )
}
