//! `skilldb suggest`

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::edits::note_reindex;
use super::help;
use super::library::LibraryFlags;
use super::output::{BOLD, DIM, Output, PLAIN, counted, note};
use super::{Database, Outcome};
use crate::Library;
use crate::agent::usage::UsageLog;
use crate::analysis::{Draft, SuggestOptions};

/// Overlaps printed before the rest are only counted.
const MAX_OVERLAPS: usize = 8;

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if the draft is not ready.\n\nExamples:\n  skilldb suggest git-rebase\n  \
    skilldb suggest --name Prometheus --term promql --term alertmanager --action monitor --concern \"alert noise\""
)]
pub struct SuggestCommand {
    /// An existing skill; leave it out to describe a new one
    id: Option<String>,
    /// The skill's name, as people write it
    #[arg(long, help_heading = help::DESCRIBING)]
    name: Option<String>,
    /// A term that a practitioner would type
    #[arg(long, help_heading = help::DESCRIBING)]
    term: Vec<String>,
    /// What people do with it: a verb and its object, or a bare verb, which takes the name
    #[arg(long, help_heading = help::DESCRIBING)]
    action: Vec<String>,
    /// What people want help with
    #[arg(long, help_heading = help::DESCRIBING)]
    concern: Vec<String>,
    /// Who asks for it
    #[arg(long, help_heading = help::DESCRIBING)]
    audience: Vec<String>,
    /// A phrase for its business value, or for an adjacent task
    #[arg(long, help_heading = help::DESCRIBING)]
    phrase: Vec<String>,
    /// Draw on the requests in this test file or folder, and check the draft on them [default: those below --root]
    #[arg(long, value_name = "PATH", requires = "id")]
    tests: Vec<PathBuf>,
    /// Draw on this usage log [default: your own, if it is on]
    #[arg(long, value_name = "FILE", requires = "id")]
    log: Option<PathBuf>,
    /// Write a ready draft into the skill's `metadata.triggers`
    #[arg(long, requires = "id")]
    write: bool,
    #[command(flatten)]
    library: LibraryFlags,
}

impl SuggestCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        if let Some(log) = self.log.as_ref().filter(|log| !log.exists()) {
            bail!("{}: there is no usage log here", log.display());
        }
        // The first skill of a library has nothing to be compared with.
        let is_first = self.id.is_none() && !self.library.is_at_hand(database)?;
        let library = if is_first { Library::empty() } else { self.library.open(database, self.write)? };
        let draft = library.suggest(&self.options())?;
        if self.write && draft.ready {
            match library.draft_change(&draft)? {
                Some(change) => {
                    change.apply()?;
                    note(format_args!("Wrote the triggers to {}.", change.path.display()));
                    note_reindex(database);
                }
                None => note("The skill has these triggers already."),
            }
        } else if self.write {
            note("The draft is not ready, so nothing was written.");
        }
        if out.json { out.value(&draft) } else { print(&draft, out) }?;
        Ok(if draft.ready { Outcome::Done } else { Outcome::Findings })
    }

    fn options(&self) -> SuggestOptions {
        SuggestOptions {
            skill: self.id.clone(),
            name: self.name.clone(),
            terms: self.term.clone(),
            actions: self.action.clone(),
            concerns: self.concern.clone(),
            audiences: self.audience.clone(),
            phrases: self.phrase.clone(),
            tests: self.tests.clone(),
            usage: self.log.as_ref().map(UsageLog::at).or_else(|| UsageLog::of_user().ok()),
        }
    }
}

fn print(draft: &Draft, out: &mut Output) -> io::Result<()> {
    out.line(&[(BOLD, &"1. Triggers")])?;
    let width = draft.triggers.iter().map(|trigger| trigger.text.chars().count()).max().unwrap_or(0);
    for trigger in &draft.triggers {
        let elsewhere = trigger
            .routes_to
            .as_ref()
            .filter(|id| Some(*id) != draft.skill.as_ref())
            .map(|id| format!("goes to {id}"));
        let remarks: Vec<String> =
            [trigger.origin.to_owned()].into_iter().chain(trigger.reasons.clone()).chain(elsewhere).collect();
        let row =
            format!("   [{}] {:width$}  {:.2} pass  ", trigger.tier.as_str(), trigger.text, trigger.score);
        out.line(&[(PLAIN, &row), (DIM, &remarks.join("; "))])?;
    }
    out.line(&[(
        DIM,
        &"   (T marks a technical term, and C a conversational phrase. A score of 0.50 passes.)",
    )])?;
    if !draft.overflow.is_empty() {
        out.say(format_args!("   Spare: {}", draft.overflow.join(", ")))?;
    }
    for audience in &draft.audiences {
        out.line(&[(
            DIM,
            &format_args!(
                "   For {}: {}",
                audience.name,
                [audience.terms.as_slice(), &audience.phrases].concat().join(", ")
            ),
        )])?;
    }

    heading("2. Overlap", out)?;
    print_overlaps(draft, out)?;

    heading("3. Calibration", out)?;
    let kept = counted(draft.triggers.len(), "trigger");
    let rejected = counted(draft.rejected.len(), "other candidate");
    out.say(format_args!("   Kept {kept} with a passing score, and rejected {rejected}."))?;
    draft.rejected.iter().try_for_each(|rejected| {
        out.say(format_args!("   rejected `{}`: {}", rejected.text, rejected.reason))
    })?;

    heading("4. To paste under `metadata`", out)?;
    out.say(format_args!("  {}", draft.frontmatter))?;

    let (quoted, gone): (Vec<&str>, Vec<&str>) = draft
        .removed
        .iter()
        .map(String::as_str)
        .partition(|&text| draft.still_quoted.iter().any(|quoted| quoted == text));
    for (label, triggers) in [("This removes", gone), ("Left out, but still in the description", quoted)] {
        if !triggers.is_empty() {
            out.say(format_args!("   {label}: {}", triggers.join(", ")))?;
        }
    }

    heading("5. Related skills", out)?;
    draft.links.iter().try_for_each(|link| {
        out.say(format_args!(
            "   {} {}",
            link.skill,
            if link.links_back { "links back" } else { "does not link back" }
        ))
    })?;
    if draft.links.is_empty() {
        out.say("   It names none.")?;
    }

    heading(if draft.ready { "Ready." } else { "Not ready." }, out)?;
    draft.missing.iter().try_for_each(|missing| out.say(format_args!("   It lacks {missing}.")))?;
    if !draft.missing.is_empty() {
        out.say("   --term, --action and --concern supply more.")?;
    }
    draft.notes.iter().try_for_each(|note| out.say(format_args!("   {note}")))?;
    out.line(&[(DIM, &"   Read each trigger before you keep it. Would someone really type it? Could a newcomer think of those marked C?")])
}

fn heading(title: &str, out: &mut Output) -> io::Result<()> {
    out.say("").and_then(|()| out.line(&[(BOLD, &title)]))
}

fn print_overlaps(draft: &Draft, out: &mut Output) -> io::Result<()> {
    for overlap in draft.overlaps.iter().take(MAX_OVERLAPS) {
        let was = if overlap.before == overlap.jaccard {
            String::new()
        } else {
            format!(" (was {:.4})", overlap.before)
        };
        out.say(format_args!(
            "   {:.4} {} {}{was}",
            overlap.jaccard,
            if overlap.exceeds { "EXCEEDS" } else { "OK" },
            overlap.skill
        ))?;
        if !overlap.shared.is_empty() {
            out.line(&[(
                DIM,
                &format_args!(
                    "      shared: {}; unique: {}",
                    overlap.shared.join(", "),
                    overlap.unique.join(", ")
                ),
            )])?;
        }
        for (old, new) in &overlap.replacements {
            out.line(&[(
                DIM,
                &new.as_ref().map_or(format!("      dropped `{old}`"), |new| {
                    format!("      replaced `{old}` with `{new}`")
                }),
            )])?;
        }
    }
    match draft.overlaps.len() {
        0 => out.say("   It is linked with no skill, and over the limit with none."),
        count if count > MAX_OVERLAPS => {
            out.say(format_args!("   and {} more, none higher", count - MAX_OVERLAPS))
        }
        _ => Ok(()),
    }
}
