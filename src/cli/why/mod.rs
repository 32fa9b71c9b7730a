//! `skilldb why`

mod report;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::hook::{ConfiguredHook, Eagerness};
use super::installed::{explain_unknown, is_same_file, refresh};
use super::library::{LibraryFlags, ViewFlag};
use super::output::{DIM, Output, note};
use super::{Database, Outcome};
use crate::Library;
use crate::agent::installed::{AgentView, Inventory};
use crate::analysis::{Diagnosis, Standing, TriedChange, View, WhyOptions};
use crate::reader::Reader;
use crate::skill::discover::installed::Client;

#[derive(Args)]
#[command(after_help = "Exits with 1 if the request does not reach the skill and nothing was written.\n\n\
    Examples:\n  skilldb why postmortem-writing \"prod was down, write it up\" --hook --write\n  \
    skilldb index skills && skilldb why git-bisect \"it worked last week\" --root skills --write")]
#[command(mut_arg("root", |root| root.help(
    "The folder that the index was built from, which --write needs unless the skill is installed"
)))]
pub struct WhyCommand {
    /// The skill that should answer
    id: String,
    /// The request
    #[arg(required = true)]
    text: Vec<String>,
    /// Make the best change in the skill's file
    #[arg(long)]
    write: bool,
    /// With --write, make the change with this number, whatever it breaks
    #[arg(long, value_name = "N", requires = "write")]
    pick: Option<NonZeroUsize>,
    /// Check each change on the requests in this test file or folder [default: those below --root]
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,
    /// Ask whether the hook offers the skill, which needs more than coming first in a search [default for an installed skill, once the hook is set up]
    #[arg(long, conflicts_with = "view")]
    hook: bool,
    /// The agent whose hook is asked [default: the first that has the hook and sees the skill]
    #[arg(long, value_enum, conflicts_with = "view")]
    agent: Option<Client>,
    #[command(flatten)]
    eagerness: Eagerness,
    #[command(flatten)]
    view: ViewFlag,
    #[command(flatten)]
    library: LibraryFlags,
}

impl WhyCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let library = self.library.open_with_index(database, self.write, self.asks_hook())?;
        let index = library.index().context("this needs an index")?;
        let found = library.survey.member(&self.id);
        let id = found.map_err(|failure| explain_unknown(index, &self.id, failure))?.id();
        let mut options = WhyOptions {
            view: self.view.view(),
            tests: self.tests.clone(),
            ..WhyOptions::new(&self.id, self.text.join(" "))
        };
        if let Some((hook, view)) = self.judge(index, id)? {
            if let Some(absence) = view.as_ref().and_then(|view| view.absence(id)) {
                return report_absence(id, &options, &absence, out);
            }
            options.only = view.map(|view| view.numbers(index, true)).transpose()?;
            let eagerness = self.eagerness.hook_options().eagerness.or(hook.options.eagerness);
            options.hook = Some(crate::HookOptions { eagerness, ..hook.options });
        }
        let diagnosis = library.why(&options)?;
        let chosen = self.chosen(&diagnosis)?;
        // The file is written first, so that a closed pipe cannot prevent it.
        chosen.map(|tried| tried.change.apply()).transpose()?;
        if out.json { out.value(&diagnosis) } else { report::print(&diagnosis, self.write, out) }?;
        if let Some(best) = diagnosis.best().filter(|_| !self.write && !out.json) {
            out.line(&[(DIM, &how_to_write(best, &library))])?;
        }
        out.flush()?;
        diagnosis.declined.iter().for_each(|problem| note(format_args!("not tried: {problem}")));
        if let Some(tried) = chosen {
            take_effect(tried, &diagnosis, &library)?;
        } else if !diagnosis.standing.reached && diagnosis.best().is_none() {
            let has_any = diagnosis.changes.iter().any(|tried| tried.standing.reached);
            note(match has_any {
                true => "The best change breaks more than it mends, so --write makes it only with --pick N.",
                false => "No change that was tried mends it.",
            });
        }
        Ok(if diagnosis.standing.reached || chosen.is_some() { Outcome::Done } else { Outcome::Findings })
    }

    fn asks_hook(&self) -> bool {
        self.hook || self.agent.is_some() || self.eagerness.hook_options().eagerness.is_some()
    }

    /// The hook that decides whether the request reaches the skill, with what its agent sees. Else a search does.
    fn judge(&self, index: &Reader, id: &str) -> Result<Option<(ConfiguredHook, Option<AgentView>)>> {
        let folder = std::env::current_dir()?;
        let is_installed = AgentView::folder_in(index, id)?.is_some();
        if !self.asks_hook() && (!is_installed || self.view.is_given()) {
            return Ok(None);
        }
        let mut hooks = ConfiguredHook::find(self.agent)?;
        hooks.retain(|hook| hook.index.as_ref().is_none_or(|own| is_same_file(own, &index.store.path)));
        if hooks.is_empty() && self.asks_hook() {
            hooks.push(ConfiguredHook::plain(self.agent.unwrap_or(Client::Claude)));
        }
        let mut unseeing = None;
        for hook in hooks {
            let view = AgentView::of(index, Some(hook.client), Some(&folder))?;
            if view.as_ref().is_none_or(|view| view.shows(id, true)) {
                return Ok(Some((hook, view)));
            }
            unseeing.get_or_insert((hook, view));
        }
        Ok(unseeing)
    }

    fn chosen<'a>(&self, diagnosis: &'a Diagnosis) -> Result<Option<&'a TriedChange>> {
        let chosen = match self.pick {
            Some(number) if !diagnosis.standing.reached => {
                let numbered = diagnosis.changes.get(number.get() - 1);
                Some(numbered.with_context(|| format!("there is no change {number}"))?)
            }
            _ => diagnosis.best().filter(|_| self.write),
        };
        match chosen {
            Some(tried) if !tried.writable => bail!("{}: {NO_FILE}", tried.change.path.display()),
            chosen => Ok(chosen),
        }
    }
}

const NO_FILE: &str =
    "skilldb cannot change it, as it came from Git or an archive, or is not below --root as it was indexed";

/// No edit to its words would bring an agent a skill that it cannot see.
fn report_absence(id: &str, options: &WhyOptions, absence: &str, out: &mut Output) -> Result<Outcome> {
    let reason = format!("The hook never offers {id} here: {absence}");
    if out.json {
        out.value(&Diagnosis {
            skill: id.to_owned(),
            query: options.request.clone(),
            view: options.view,
            offer_threshold: None,
            standing: Standing::default(),
            reasons: vec![reason],
            changes: Vec::new(),
            checked: 0,
            declined: Vec::new(),
        })?;
    } else {
        reason.lines().try_for_each(|line| out.say(line))?;
    }
    Ok(Outcome::Findings)
}

fn how_to_write(best: &TriedChange, library: &Library) -> String {
    match (best.writable, library.survey.has_sources) {
        (true, _) => "Add --write to make the first change.".into(),
        (false, true) => format!("Make the first change at the skill's source: {NO_FILE}."),
        (false, false) => {
            "Add --write --root DIR to make the first change, where DIR is the folder that was indexed."
                .into()
        }
    }
}

/// Brings a change that was written into the index where that can be done, and says what is left to do.
fn take_effect(tried: &TriedChange, diagnosis: &Diagnosis, library: &Library) -> Result<()> {
    let path = &tried.change.path;
    note(format_args!("Changed {}: {}.", path.display(), tried.summary.trim_end_matches('.')));
    if let Some((inventory, index)) =
        library.index().and_then(|index| Inventory::of(index).ok()?).zip(library.index())
    {
        refresh(&index.store.path, false)?;
        note("The index is refreshed, so the change counts from the next prompt on.");
        if inventory.is_in_plugin(path) {
            note("warning: that file belongs to a plugin, whose next update will undo the change.");
        }
    } else {
        note("It takes effect once you repeat the `skilldb index` command that built the index.");
    }
    if tried.kind == "example" && diagnosis.view == View::Whole && diagnosis.offer_threshold.is_none() {
        note(
            "`eval` ranks a request without its own example, so it will still list this one. Test it with a rewording.",
        );
        note(
            "Only skilldb reads examples. For agents that choose without it, run this with `--view descriptions`.",
        );
    }
    Ok(())
}
