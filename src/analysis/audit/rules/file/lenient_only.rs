use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse::Fault;

pub const RULE: Rule = Rule {
    id: "lenient-only",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Only lenient clients load the file.",
    reason: "An unquoted `: `, a tab, a byte order mark or an odd fence passes in one client, and makes \
        the skill vanish from the next.",
    bad: "# tea\ndescription: Brew tea. Use for: oolong",
    good: "# tea\ndescription: \"Brew tea. Use for: oolong\"",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for note in member.notes.iter().filter(|note| note.fault == Fault::Lenient) {
        let finding = |fix| RawFinding::new(member, note.line, &note.message, fix);
        findings.push(if note.repair.is_some() {
            finding("put the value in quotes").fixable()
        } else if note.is_unquoted() && opens_with_quote(member, note.line) {
            finding("make the quotes enclose the whole value, move stray text to where it belongs, and write an inner quote as `\\\"`")
        } else {
            finding("indent with spaces, line its keys up, and quote any value that has `: ` in it")
        });
    }
    if let Some(encoding) = &member.document.encoding {
        findings.push(
            RawFinding::new(
                member,
                1,
                format!("the file is {encoding}, which some clients cannot read"),
                "save it as plain UTF-8",
            )
            .term("encoding"),
        );
    }
    let head = &member.document.text[..member.document.body_start];
    if head.lines().next().is_some_and(|first| first.trim_end() != "---") {
        findings.push(
            RawFinding::new(
                member,
                1,
                "the first line is not `---`, so strict clients see no frontmatter",
                "start the file with `---`",
            )
            .term("opening"),
        );
    }
    if head.lines().next_back().is_some_and(|last| last.trim_end() != "---") {
        findings.push(
            RawFinding::new(
                member,
                head.lines().count(),
                "the closing fence is not three dashes",
                "close the frontmatter with `---`",
            )
            .term("closing"),
        );
    }
    findings
}

fn opens_with_quote(member: &Member, line: usize) -> bool {
    let value =
        member.document.text.lines().nth(line.saturating_sub(1)).and_then(|line| line.split_once(": "));
    value.is_some_and(|(_, value)| value.trim_start().starts_with(['"', '\'']))
}
