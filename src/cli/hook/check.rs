//! `skilldb hook --check`: the settings to paste, and each thing that could keep the hook silent.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{HookCommand, context, invocation};
use crate::agent::hook::{Hook, HookDecision};
use crate::cli::Database;
use crate::cli::advice::{explained, worded};
use crate::cli::markup::shell;
use crate::cli::output::{BOLD, Output, PLAIN, counted, excerpt};
use crate::files::read_text;
use crate::reader::Reader;
use crate::skill::discover::claude_folder;

/// Seconds. A call takes a hundredth of this.
const TIMEOUT: u32 = 5;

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
    let mut command = invocation("hook", &path)?;
    for (flag, value) in [("--domain", &hook.filters.domain), ("--under", &hook.filters.under)] {
        command.extend(value.iter().map(|value| format!(" {flag} {}", shell(value))));
    }
    command.extend(hook.eagerness.eagerness.map(|risk| format!(" --eagerness {risk}")));
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}]}});

    let index = Reader::open_verified(&path).map(Arc::new);
    let described = index.as_ref().map_err(worded).and_then(|index| describe(index, hook));
    let mut checks = vec![check("index", described), check("settings", find_in_settings())];
    if let (Ok(index), true) = (&index, checks[0].ok) {
        checks
            .push(check("trial", trial(index, hook, prompt).unwrap_or_else(|cause| Err(explained(&cause)))));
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
    out.text(&format!(
        "\nFor Claude Code, merge this into {}:\n\n{settings:#}\n",
        settings_files()[0].display()
    ))?;
    Ok(())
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

/// The user's, then the project's.
fn settings_files() -> [PathBuf; 3] {
    let user = claude_folder(&std::env::home_dir().unwrap_or_else(|| "~".into())).join("settings.json");
    [user, ".claude/settings.json".into(), ".claude/settings.local.json".into()]
}

fn find_in_settings() -> Result<String, String> {
    let mut found = None;
    for file in settings_files().iter().filter(|file| file.exists()) {
        let (text, path) = (read_text(file).map_err(|cause| worded(&cause))?, file.display());
        let settings: Value = serde_json::from_str(&text)
            .map_err(|cause| format!("{path} is not valid JSON, so none of its hooks run: {cause}"))?;
        if settings["disableAllHooks"] == true {
            return Err(format!("{path} sets disableAllHooks"));
        }
        let groups = settings["hooks"]["UserPromptSubmit"].as_array().into_iter().flatten();
        let mut commands = groups
            .filter_map(|group| group["hooks"].as_array())
            .flatten()
            .filter_map(|hook| hook["command"].as_str());
        if let Some(command) =
            commands.find(|command| command.contains("skilldb") && command.contains(" hook"))
        {
            check_command(command).map_err(|fault| format!("{path} runs `{command}`, but {fault}"))?;
            found = Some(format!("{path} runs `{command}`"));
        }
    }
    found.ok_or_else(|| {
        "no settings file of Claude Code runs the hook on UserPromptSubmit; paste the lines below".into()
    })
}

/// Reads the command without running it. One that needs a shell to make sense of is taken on trust.
fn check_command(command: &str) -> Result<(), String> {
    let words = shlex::split(command).filter(|_| !command.contains(['$', '~', '|', '&', ';', '>', '`']));
    let Some(words) = words.filter(|words| words.first().is_some_and(|program| program.contains("skilldb")))
    else {
        return Ok(());
    };
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).chain(["".into()]).collect();
    let is_program =
        |path: PathBuf| path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file();
    if !folders.iter().any(|folder| is_program(folder.join(&words[0]))) {
        return Err("there is no such program".into());
    }
    let parsed = <crate::cli::Cli as clap::Parser>::try_parse_from(&words);
    let cli = parsed.map_err(|cause| {
        cause.to_string().lines().next().unwrap_or_default().replace("error: ", "it has an ")
    })?;
    cli.db.map_or(Ok(()), |path| Reader::open(path).map(drop).map_err(|cause| worded(&cause)))
}

/// Without a prompt, a skill's own description stands in for one that must fit.
fn trial(index: &Arc<Reader>, hook: &HookCommand, prompt: Option<&str>) -> Result<Result<String, String>> {
    let mut skills = index.skills(hook.filters.domain.as_deref(), hook.filters.under.as_deref())?.into_iter();
    let own = skills
        .find(|skill| skill.model_invocable && !skill.description.is_empty())
        .map(|skill| skill.description);
    let prompt = prompt.or(own.as_deref()).unwrap_or_default();
    let silent = |reason: &str| Ok(Err(format!("on {:?} it stays silent: {reason}", excerpt(prompt, 50))));
    match Hook::with_reader(index.clone(), hook.options()).decide(prompt)? {
        HookDecision::Offer(skills) => match context(&skills, &index.store.path)? {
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
