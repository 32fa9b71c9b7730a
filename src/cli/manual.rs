//! `skilldb completions` and `skilldb man`, both made from the flags' own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::output::Output;
use super::{Cli, Outcome};

#[derive(Args)]
#[command(
    after_help = "Example:\n  skilldb completions bash > ~/.local/share/bash-completion/completions/skilldb"
)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "skilldb", &mut script);
        out.text(&String::from_utf8_lossy(&script))?;
        Ok(Outcome::Done)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb man -o ~/.local/share/man/man1")]
pub struct Man {
    /// Write a page for each command into this folder, rather than print the main one
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let command = Cli::command().disable_help_subcommand(true);
        if let Some(folder) = self.output {
            let written =
                std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(command, &folder));
            written.with_context(|| folder.display().to_string())?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            out.text(&String::from_utf8_lossy(&page))?;
        }
        Ok(Outcome::Done)
    }
}
