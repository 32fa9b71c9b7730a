//! Audits a folder of skills, with no index and no model, and fails on errors.
//!
//!     cargo run --release --example audit -- examples/skills

use std::process::ExitCode;

use skilldb::{Policy, Root, Severity};

fn main() -> skilldb::Result<ExitCode> {
    let folder = std::env::args().nth(1).unwrap_or_else(|| "examples/skills".into());
    let mut policy = Policy::default();
    policy.strict_spec = true;
    let findings = skilldb::audit_folders(&[Root::new(folder)], &policy)?;
    for finding in &findings {
        println!("{}:{}: {} [{}]", finding.file, finding.line, finding.message, finding.rule);
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    println!("{} findings, {errors} errors", findings.len());
    Ok(ExitCode::from(u8::from(errors > 0)))
}
