//! `skilldb hook --check`: each thing that could keep the hook silent, and the settings to paste.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::trial::PromptTrial;
use super::{ConfiguredHook, HookCommand};
use crate::agent::hook::HookOptions;
use crate::agent::installed::{InstalledIndex, Inventory};
use crate::agent::invocation::{Invocation, is_program, shell};
use crate::agent::setup::{HookSource, as_object, find_hook, hook_settings, hooks_file, prompt_event};
use crate::cli::Database;
use crate::cli::advice::{explained, worded};
use crate::cli::installed::{catch_up, db_flag, is_same_file, notice_lines};
use crate::cli::output::{BOLD, Output, PLAIN, counted, excerpt};
use crate::reader::Reader;
use crate::skill::discover::installed::{Client, Homes, Workplace};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    /// `ok`, `problem`, `note` for what does no harm, or `silent` for a prompt that gets no offer.
    verdict: &'static str,
    message: String,
}

fn check(name: &'static str, outcome: Result<String, String>) -> Check {
    let (ok, verdict) = if outcome.is_ok() { (true, "ok") } else { (false, "problem") };
    Check { name, ok, verdict, message: outcome.unwrap_or_else(|fault| fault) }
}

pub fn run(flags: &HookCommand, prompt: Option<&str>, database: &Database, out: &mut Output) -> Result<()> {
    let found = ConfiguredHook::find(flags.agent)?.into_iter().next();
    let mut hook = found.unwrap_or_else(|| ConfiguredHook::plain(flags.agent.unwrap_or(Client::Claude)));
    hook.options = flags.options_over(hook.options);
    let client = hook.client;
    let path = match (database.named(), &hook.index) {
        (None, Some(own)) if own.exists() => own.clone(),
        (None, _) if !database.to_read().exists() => Database::per_user().unwrap_or(database.to_read()),
        _ => database.to_read(),
    };
    let homes = Homes::from_environment()?;
    let workplace = Workplace::at(&std::env::current_dir()?, &homes);
    let settings = settings_to_paste(flags, client, &homes, &Invocation::new(&path)?);

    let refreshed = catch_up(&path);
    let index = Reader::open_verified(&path).map(Arc::new);
    let described = index.as_ref().map_err(worded).and_then(|index| describe(index, &hook.options));
    let mut checks =
        vec![check("index", described), check("settings", find_in_settings(client, &homes, &workplace))];
    let skills = index.as_ref().ok().and_then(|index| check_skills(index));
    if let (Ok(index), true) = (&index, checks[0].ok) {
        let has_skipped = skills.as_ref().is_some_and(|skills| !skills.ok);
        let trial =
            PromptTrial { index, hook: &hook, has_skipped, why_flags: why_flags(flags, client, &path) };
        checks.push(match trial.run(prompt) {
            Ok((true, message)) => check("trial", Ok(message)),
            // Most prompts need no skill, but a skill's own description must get an offer.
            Ok((false, message)) if prompt.is_some() => {
                Check { verdict: "silent", ..check("trial", Err(message)) }
            }
            Ok((false, message)) => check("trial", Err(message)),
            Err(cause) => check("trial", Err(explained(&cause))),
        });
    }
    checks.extend(skills);
    let failure = refreshed.err().map(|cause| explained(&cause));
    if let Some(failure) = failure.or_else(|| InstalledIndex::at(&path).last_failure()) {
        checks.push(check("refresh", Err(format!("the last one failed: {failure}"))));
    }
    if out.json {
        return Ok(out.value(
            &json!({"ok": checks.iter().all(|check| check.ok), "checks": checks, "settings": settings}),
        )?);
    }
    for Check { name, verdict, message, .. } in &checks {
        let mut lines = message.lines();
        out.line(&[
            (BOLD, &format_args!("{verdict:8}{name:10}")),
            (PLAIN, &lines.next().unwrap_or_default()),
        ])?;
        lines.try_for_each(|line| out.say(format!("{:18}{line}", "").trim_end()))?;
    }
    if !checks[1].ok && prompt_event(client).is_some() {
        let (name, file) = (client.name(), hooks_file(client, &homes));
        out.text(&format!(
            "\nRun `skilldb setup {name}`, or merge this into {}:\n\n{settings:#}\n",
            file.display()
        ))?;
    }
    Ok(())
}

fn why_flags(flags: &HookCommand, client: Client, index: &Path) -> String {
    let is_default = is_same_file(&Database::new(None).to_read(), index);
    let db = if is_default { String::new() } else { db_flag(index) };
    format!(" --hook --agent {}{}{db}", client.name(), flags.eagerness.as_flag())
}

/// Names the installed skills that are broken, shadowed or switched off, if there are any.
fn check_skills(index: &Reader) -> Option<Check> {
    let inventory = Inventory::of(index).ok()??;
    let mut lines = notice_lines(inventory.notices(), &index.store.path);
    let switched_off: Vec<&str> = inventory.switched_off().into_iter().map(|(name, _)| name).collect();
    if !switched_off.is_empty() {
        lines.push(format!("switched off or excluded: {}", excerpt(&switched_off.join(", "), 200)));
    }
    let message = (!lines.is_empty()).then(|| lines.join("\n"))?;
    Some(if inventory.notices().skipped.is_empty() {
        Check { verdict: "note", ..check("skills", Ok(message)) }
    } else {
        check("skills", Err(message))
    })
}

fn settings_to_paste(
    hook: &HookCommand,
    client: Client,
    homes: &Homes,
    invocation: &Invocation,
) -> serde_json::Value {
    let eagerness = hook.eagerness.eagerness.map(|risk| risk.to_string());
    let flags =
        [("--domain", &hook.filters.domain), ("--under", &hook.filters.under), ("--eagerness", &eagerness)];
    let flags: Vec<&str> =
        flags.iter().filter_map(|(flag, value)| Some([*flag, value.as_deref()?])).flatten().collect();
    let mut settings = as_object(&hook_settings(client, homes, invocation, &flags));
    if client == Client::Claude {
        // Without this rule, each command in an offer needs the user's approval.
        let rule = format!("Bash({} show *)", shell(&invocation.program.to_string_lossy()));
        settings["permissions"] = json!({"allow": [rule]});
    }
    settings
}

fn describe(index: &Reader, options: &HookOptions) -> Result<String, String> {
    let skills = index.skills(options.domain.as_deref(), options.under.as_deref());
    let (skills, path) = (skills.map_err(|cause| worded(&cause))?, index.store.path.display());
    match skills.iter().filter(|skill| skill.model_invocable).count() {
        0 => Err(format!("{path} holds no skill that a model may start")),
        offered if offered == skills.len() => Ok(format!("{path} holds {}", counted(offered, "skill"))),
        offered => Ok(format!(
            "{path} holds {}, and {} marked disable-model-invocation that the hook never names",
            counted(offered, "skill"),
            skills.len() - offered
        )),
    }
}

fn find_in_settings(client: Client, homes: &Homes, workplace: &Workplace) -> Result<String, String> {
    let title = client.title();
    let Some(event) = prompt_event(client) else {
        return Err(format!("{title} has no hook that can add context"));
    };
    match find_hook(client, homes, workplace).map_err(|cause| worded(&cause))? {
        Some(HookSource::Settings { file, words }) => {
            let runs = format!("{} runs `{}`", file.display(), words.join(" "));
            check_command(&words).map(|()| runs.clone()).map_err(|fault| format!("{runs}, but {fault}"))
        }
        Some(HookSource::Plugin(name)) if is_program("skilldb") => {
            Ok(format!("the plugin {name} runs it in {title}"))
        }
        Some(HookSource::Plugin(name)) => {
            Err(format!("the plugin {name} runs it, but skilldb is not on the PATH"))
        }
        None => Err(format!("no settings file of {title} runs the hook on {event}")),
    }
}

/// Reads the command without running it. One that needs a shell to make sense of is taken on trust.
fn check_command(words: &[String]) -> Result<(), String> {
    let needs_shell = words.iter().any(|word| word.contains(['$', '~', '|', '&', ';', '>', '`']));
    if needs_shell || !words[0].contains("skilldb") {
        return Ok(());
    }
    if !is_program(&words[0]) {
        return Err("there is no such program".into());
    }
    let parsed = <crate::cli::Cli as clap::Parser>::try_parse_from(words);
    let cli = parsed.map_err(|cause| {
        cause.to_string().lines().next().unwrap_or_default().replace("error: ", "it has an ")
    })?;
    cli.db.map_or(Ok(()), |path| Reader::open(path).map(drop).map_err(|cause| worded(&cause)))
}
