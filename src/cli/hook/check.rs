//! `skilldb hook --check`: the settings to paste, and each thing that could keep the hook silent.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::HookCommand;
use crate::agent::hook::{HookDecision, HookEvent, Responder};
use crate::agent::installed::InstalledIndex;
use crate::agent::invocation::{Invocation, is_program, shell};
use crate::agent::setup::{HookSource, as_object, find_hook, hook_settings, hooks_file, prompt_event};
use crate::cli::Database;
use crate::cli::advice::{explained, worded};
use crate::cli::output::{BOLD, Output, PLAIN, counted, excerpt};
use crate::reader::Reader;
use crate::skill::discover::installed::{Client, Homes, Workplace};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    message: String,
}

fn check(name: &'static str, outcome: Result<String, String>) -> Check {
    Check { name, ok: outcome.is_ok(), message: outcome.unwrap_or_else(|fault| fault) }
}

pub fn run(hook: &HookCommand, prompt: Option<&str>, database: &Database, out: &mut Output) -> Result<()> {
    let path = database.to_read();
    let path =
        if path.exists() || database.named().is_some() { path } else { Database::per_user().unwrap_or(path) };
    let homes = Homes::from_environment()?;
    let workplace = Workplace::at(&std::env::current_dir()?, &homes);
    let has_hook = |client: &Client| !matches!(find_hook(*client, &homes, &workplace), Ok(None));
    let client = hook.agent.or_else(|| Client::ALL.into_iter().find(has_hook)).unwrap_or(Client::Claude);
    let settings = settings_to_paste(hook, client, &homes, &Invocation::new(&path)?);

    let index = Reader::open_verified(&path).map(Arc::new);
    let described = index.as_ref().map_err(worded).and_then(|index| describe(index, hook));
    let mut checks =
        vec![check("index", described), check("settings", find_in_settings(client, &homes, &workplace))];
    if let (Ok(index), true) = (&index, checks[0].ok) {
        checks.push(check(
            "trial",
            trial(index, hook, client, prompt).unwrap_or_else(|cause| Err(explained(&cause))),
        ));
    }
    if let Some(failure) = InstalledIndex::at(&path).last_failure() {
        checks.push(check("refresh", Err(format!("the last one failed: {failure}"))));
    }
    if out.json {
        return Ok(out.value(
            &json!({"ok": checks.iter().all(|check| check.ok), "checks": checks, "settings": settings}),
        )?);
    }
    for Check { name, ok, message } in &checks {
        let mut lines = message.lines();
        let verdict = format!("{:8}{name:10}", if *ok { "ok" } else { "problem" });
        out.line(&[(BOLD, &verdict), (PLAIN, &lines.next().unwrap_or_default())])?;
        lines.try_for_each(|line| out.say(format_args!("{:18}{line}", "")))?;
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

fn describe(index: &Reader, hook: &HookCommand) -> Result<String, String> {
    let skills = index.skills(hook.filters.domain.as_deref(), hook.filters.under.as_deref());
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

/// Without a prompt, a skill's own description stands in for one that must fit.
fn trial(
    index: &Arc<Reader>,
    hook: &HookCommand,
    client: Client,
    prompt: Option<&str>,
) -> Result<Result<String, String>> {
    let responder = Responder::new(index.clone(), hook.options(), Some(client), &HookEvent::default())?;
    let mut skills = index.skills(hook.filters.domain.as_deref(), hook.filters.under.as_deref())?.into_iter();
    let own = skills
        .find(|skill| skill.model_invocable && !skill.description.is_empty() && responder.shows(&skill.id))
        .map(|skill| skill.description);
    let prompt = prompt.or(own.as_deref()).unwrap_or_default();
    let silent = |reason: &str| Ok(Err(format!("on {:?} it stays silent: {reason}", excerpt(prompt, 50))));
    match responder.decide(prompt)? {
        HookDecision::Offer(skills) => match responder.message(&skills) {
            Some(context) => Ok(Ok(format!("on {:?} it says:\n{context}", excerpt(prompt, 50)))),
            None => silent("the skill that fits has an id that cannot be printed"),
        },
        HookDecision::NoRequest(reason) => silent(reason),
        HookDecision::NoFit { nearest: None, .. } => silent("no skill fits"),
        HookDecision::NoFit { nearest: Some(nearest), chance } => silent(&format!(
            "no skill fits well enough. The nearest is {}, with a chance of {chance:.2} to be right; if it is, put \
             the prompt's words in its description, or raise --eagerness",
            nearest.summary.id
        )),
    }
}
