//! `skilldb stats`

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::HumanDuration;
use serde_json::json;

use super::output::{BOLD, DIM, Output, PLAIN, counted, excerpt, note, save};
use super::{Database, Outcome};
use crate::agent::state::now;
use crate::agent::usage::{SkillUse, UsageLog, UsageStats, labelled_lines};

#[derive(Args)]
#[command(after_help = "Examples:\n  skilldb stats --enable\n  skilldb stats -o requests.jsonl")]
pub struct StatsCommand {
    /// Start the local log, which holds the text of your prompts
    #[arg(long, conflicts_with_all = ["disable", "output"])]
    enable: bool,
    /// Stop the log, and delete it
    #[arg(long, conflicts_with = "output")]
    disable: bool,
    /// Write the requests that led to a load, and the frequent ones that nothing fitted, as lines for `eval`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many skills and requests to print
    #[arg(short = 'k', long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

impl StatsCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let log = UsageLog::of_user()?;
        if self.enable || self.disable {
            if self.enable { log.turn_on() } else { log.turn_off() }?;
            let path = log.path().display();
            match self.enable {
                _ if out.json => out.value(&json!({"on": self.enable, "path": path.to_string()})),
                true => {
                    out.say(format_args!("Prompts, offers and loads now go to {path}, and nowhere else."))
                }
                false => out.say("The log is off, and deleted."),
            }?;
            return Ok(Outcome::Done);
        }
        if !log.is_on() {
            bail!("the usage log is off; `skilldb stats --enable` starts it, on this machine alone");
        }
        let entries = log.entries()?;
        if let Some(file) = &self.output {
            let lines = labelled_lines(entries.clone());
            save(file, &lines.iter().map(|line| format!("{line}\n")).collect::<String>())?;
            note(format_args!("Wrote {} to {}.", counted(lines.len(), "request"), file.display()));
        }
        let stats = UsageStats::of(entries, &database.open()?.skills(None, None)?);
        if out.json { out.value(&stats) } else { print(&stats, self.limit, out) }?;
        Ok(Outcome::Done)
    }
}

fn print(stats: &UsageStats, limit: usize, out: &mut Output) -> io::Result<()> {
    let Some(since) = stats.since else {
        return out
            .say("The log is on, but empty so far. Look again after some days of work with your agent.");
    };
    let age = HumanDuration(Duration::from_secs(now().saturating_sub(since)));
    let requests = counted(stats.requests, "request");
    out.say(format_args!(
        "The log goes back {age}. In that time a skill fitted {} of {requests}.",
        stats.fitted
    ))?;
    let more = |count: usize, out: &mut Output| match count.saturating_sub(limit) {
        0 => Ok(()),
        rest => out.line(&[(DIM, &format_args!("  and {rest} more; `-k {count}` shows them all"))]),
    };
    if !stats.skills.is_empty() {
        out.say("")?;
        out.line(&[(BOLD, &"Offered   Loaded")])?;
    }
    for SkillUse { id, offered, loaded } in stats.skills.iter().take(limit) {
        out.say(format_args!("{offered:7}  {loaded:7}  {id}"))?;
    }
    more(stats.skills.len(), out)?;
    if !stats.never_used.is_empty() {
        out.say("")?;
        out.line(&[(
            BOLD,
            &format_args!(
                "Neither offered nor loaded in that time: {}",
                counted(stats.never_used.len(), "skill")
            ),
        )])?;
    }
    stats.never_used.iter().take(limit).try_for_each(|id| out.say(format_args!("  {id}")))?;
    more(stats.never_used.len(), out)?;
    if !stats.unfitted.is_empty() {
        out.say("")?;
        out.line(&[(BOLD, &"Asked often, with no skill to fit")])?;
    }
    for group in stats.unfitted.iter().take(limit) {
        let nearest = group.nearest.as_ref().map(|id| format!("  (nearest: {id})")).unwrap_or_default();
        out.line(&[
            (PLAIN, &format_args!("{:7}  {}", group.times, excerpt(&group.request, 70))),
            (DIM, &nearest),
        ])?;
    }
    more(stats.unfitted.len(), out)
}
