//! The hook as an agent's settings run it, so that a trial by hand decides as the real one does.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::agent::hook::HookOptions;
use crate::agent::setup::{HookSource, find_hook, is_shell_operator};
use crate::cli::{Cli, Command};
use crate::skill::discover::installed::{Client, Homes, Workplace};

pub struct ConfiguredHook {
    pub client: Client,
    pub options: HookOptions,
    /// The index that its command names, if any.
    pub index: Option<PathBuf>,
}

impl ConfiguredHook {
    /// The hook of the agent that is named, or else of each agent that has one. A broken one has the defaults.
    pub fn find(agent: Option<Client>) -> Result<Vec<Self>> {
        let homes = Homes::from_environment()?;
        let workplace = Workplace::at(&std::env::current_dir()?, &homes);
        let clients = Client::ALL.into_iter().filter(|&client| agent.is_none_or(|named| named == client));
        let hooks = clients.filter_map(|client| match find_hook(client, &homes, &workplace) {
            Ok(None) => None,
            Ok(Some(HookSource::Settings { words, .. })) => {
                Self::read(client, &words, &homes).or(Some(Self::plain(client)))
            }
            Ok(Some(HookSource::Plugin(_))) | Err(_) => Some(Self::plain(client)),
        });
        Ok(hooks.collect())
    }

    pub fn plain(client: Client) -> Self {
        Self { client, options: HookOptions::default(), index: None }
    }

    /// The command may stand inside a longer line for the shell.
    fn read(client: Client, words: &[String], homes: &Homes) -> Option<Self> {
        let hook = words.iter().position(|word| word == "hook")?;
        let is_program = |word: &String| word.contains("skilldb") && !word.ends_with(".db");
        let program = words[..hook].iter().rposition(is_program).unwrap_or(0);
        let own = words[program..].iter().take_while(|word| !is_shell_operator(word));
        // A quoted path may hold an operator too, so the whole line is tried first.
        let parsed = Cli::try_parse_from(&words[program..]).or_else(|_| Cli::try_parse_from(own));
        let Cli { db, command: Command::Hook(hook), .. } = parsed.ok()? else {
            return None;
        };
        let written = db.as_ref().and_then(|path| path.to_str()).filter(|path| !path.contains('$'));
        Some(Self {
            client,
            options: hook.options(),
            index: written.map(|path| homes.expand(path, "".as_ref())),
        })
    }
}
