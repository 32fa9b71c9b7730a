//! `skilldb setup`

mod report;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::installed::{notice_lines, refresh_command};
use super::model::ModelFlags;
use super::model_hints::hint_at_models;
use super::output::{Output, counted, note};
use super::progress::Meter;
use super::{Database, Outcome};
use crate::agent::installed::{InstalledIndex, Refreshed};
use crate::agent::invocation::Invocation;
use crate::agent::setup::{ClientPlan, EagernessChoice, Setup, SetupAction, is_set_up};
use crate::agent::state::state_path;
use crate::agent::usage::UsageLog;
use crate::model::cache_folder;
use crate::reader::Reader;
use crate::skill::discover::installed::Client;

#[derive(Args)]
#[command(after_help = "Exits with 1 if a settings file had to be left alone.\n\nExamples:\n  \
    skilldb setup --hide-listing\n  skilldb setup claude codex --undo")]
pub struct SetupCommand {
    /// The agents to set up [default: those that you have]
    #[arg(value_enum, value_name = "AGENT")]
    agents: Vec<Client>,
    /// Write without asking
    #[arg(short, long)]
    yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Remove what setup added; with --hide-listing, only that
    #[arg(long)]
    undo: bool,
    /// Shrink each agent's own list of skills, which it sends with every request, and keep it so
    #[arg(long)]
    hide_listing: bool,
    /// How readily the hook offers a skill: from 0 to 1, or `default`, which is about 0.37. Later runs keep it
    #[arg(long, value_name = "E", conflicts_with = "undo", value_parser = eagerness)]
    eagerness: Option<EagernessChoice>,
    /// Also start the local usage log, from which `stats` shows the skills that go unused
    #[arg(long, conflicts_with = "undo")]
    log: bool,
    #[command(flatten)]
    model: ModelFlags,
}

fn eagerness(text: &str) -> Result<EagernessChoice, &'static str> {
    if text == "default" {
        return Ok(EagernessChoice::Default);
    }
    super::eval::rate(text).map(EagernessChoice::Fixed).map_err(|_| "give a number from 0 to 1, or `default`")
}

impl SetupCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let (index, folder) = (database.for_installed()?, std::env::current_dir()?);
        let is_foreign = !self.undo && index.exists() && !InstalledIndex::at(&index).exists();
        // A file that was named and built from other roots, such as a team's, is used as it is.
        let is_library = is_foreign && database.named().is_some();
        if is_library {
            self.check_library(&index)?;
        }
        let replaces_index = is_foreign && !is_library;
        let action = match (self.undo, self.hide_listing) {
            (false, hide_listing) => SetupAction::Add { hide_listing, eagerness: self.eagerness },
            (true, false) => SetupAction::Undo,
            (true, true) => SetupAction::ShowListing,
        };
        let setup = Setup::new(&self.agents, action, &index, &folder)?;
        if setup.clients.is_empty() && !self.undo {
            bail!("found no agent; name yours, as in `skilldb setup claude`");
        }
        let mut plans = setup.plan()?;
        if !out.json {
            report::print_plans(&plans, out)?;
        }
        if replaces_index {
            out.flush()?;
            note(format_args!(
                "warning: {} is built anew, from the installed skills alone. If it holds other roots that you want, \
                 first run `skilldb index --installed LABEL=ROOT`",
                index.display()
            ));
        }
        let pending = usize::from(replaces_index)
            + plans.iter().flat_map(|plan| &plan.changes).filter(|change| change.is_pending()).count();
        let goes_on = !self.dry_run && (pending == 0 || self.yes || confirm(pending, out)?);
        let mut is_unfinished = false;
        if goes_on {
            // The index comes first, so that no agent is left with a hook that has nothing to read.
            let keeps_index = !self.undo && !is_library;
            if keeps_index {
                out.flush()?;
                self.begin_index(&index, &folder)?;
            }
            let shown = std::mem::replace(&mut plans, setup.apply()?);
            if !out.json {
                report::print_new_faults(&shown, &plans, out)?;
            }
            if self.log {
                UsageLog::of_user()?.turn_on()?;
            }
            if keeps_index {
                is_unfinished =
                    InstalledIndex::at(&index).finish_in_background(&Invocation::new(&index)?, &folder)?;
            }
        }
        if out.json {
            out.value(&report::as_json(&plans, &index, goes_on))?;
        } else {
            out.say(self.last_line(&plans, goes_on))?;
            if goes_on && !self.undo && pending > 0 {
                print_next_steps(out)?;
            }
        }
        out.flush()?;
        if is_unfinished {
            note(format_args!(
                "The hook works now, and gets better once the skills' bodies are indexed in the background. `{}` waits for that.",
                refresh_command(&index)
            ));
        }
        if goes_on && action == SetupAction::Undo {
            note_what_remains(&setup.remaining_hooks(&self.agents), &index)?;
        }
        let has_fault = plans.iter().flat_map(|plan| &plan.changes).any(|change| change.fault.is_some());
        Ok(if has_fault { Outcome::Findings } else { Outcome::Done })
    }

    fn check_library(&self, index: &Path) -> Result<()> {
        Reader::open(index)?;
        let path = index.display();
        if self.hide_listing {
            bail!("{path}: it does not follow the installed skills, so it cannot stand in for their listing");
        }
        if self.model.named().is_some() {
            bail!("{path}: it is used as it is; choose its model where it is built, with `skilldb index`");
        }
        Ok(())
    }

    fn begin_index(&self, index: &Path, folder: &Path) -> Result<()> {
        let (model, is_new) = (self.model.options(None), !index.exists());
        let begun = Meter::watching(|listener| InstalledIndex::at(index).begin(model, folder, listener))?;
        notice_lines(&InstalledIndex::at(index).notices(), index).iter().for_each(note);
        if let Refreshed::Rebuilt(report) = begun {
            let skills = counted(report.skills, "skill");
            note(format_args!("Indexed {skills} into {} in {:.1} s.", index.display(), report.seconds));
            hint_at_models(&report, index, is_new);
        }
        Ok(())
    }

    fn last_line(&self, plans: &[ClientPlan], has_written: bool) -> String {
        let changes = || plans.iter().flat_map(|plan| &plan.changes);
        let files = changes().filter(|change| change.is_pending() && change.fault.is_none()).count();
        match files {
            0 if changes().any(|change| change.fault.is_some()) => "No file was changed.".into(),
            0 => "Nothing to change.".into(),
            _ if !has_written => "Nothing was written.".into(),
            _ if self.undo => format!("Restored {}.", counted(files, "file")),
            _ => format!(
                "Changed {}, which takes effect in each agent's next session.",
                counted(files, "file")
            ),
        }
    }
}

fn print_next_steps(out: &mut Output) -> Result<()> {
    let log = ("skilldb stats --enable", "starts a local log, to find the skills that go unused");
    let steps = [
        Some(("skilldb hook --check \"PROMPT\"", "shows what a prompt is offered, and how to mend a miss")),
        (!UsageLog::of_user()?.is_on()).then_some(log),
        Some(("skilldb setup --undo", "takes the changes back")),
    ];
    Ok(steps
        .into_iter()
        .flatten()
        .try_for_each(|(command, job)| out.say(format_args!("  {command:32}{job}")))?)
}

/// An undo deletes none of the user's data, so it says where that is.
fn note_what_remains(hooks: &[PathBuf], index: &Path) -> Result<()> {
    for file in hooks {
        note(format_args!(
            "warning: skilldb's hook is still in {}; remove it there by hand.",
            file.display()
        ));
    }
    if is_set_up()? {
        return Ok(());
    }
    if UsageLog::of_user()?.is_on() {
        note("The usage log is still on, and holds your prompts. `skilldb stats --disable` deletes it.");
    }
    let (index, state) = (Some(index.to_owned()), Some(state_path("")?));
    let kept = [
        ("the index", index),
        ("the state folder", state),
        ("the model, in Hugging Face's shared cache", cache_folder()),
    ];
    for (what, path) in kept {
        if let Some(path) = path.filter(|path| path.exists()) {
            note(format_args!("Not deleted: {what} {}", path.display()));
        }
    }
    Ok(())
}

fn confirm(files: usize, out: &mut Output) -> Result<bool> {
    if out.json {
        bail!("--json cannot ask; add --yes or --dry-run");
    }
    out.text(&format!("Change {}? [y/N] ", counted(files, "file")))?;
    out.flush()?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        out.say("")?;
        bail!("nothing was written, as there is nobody to ask; pass --yes");
    }
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
