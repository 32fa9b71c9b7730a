//! The command line: a file for each subcommand, on top of the public API alone.

mod audit;
mod budget;
mod config;
mod diff;
mod embed;
mod eval;
mod index;
mod info;
mod library;
mod lines;
mod list;
mod map;
mod markup;
mod model;
mod output;
mod overlap;
mod progress;
mod query;
mod show;
mod suggest;
mod verify;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use skilldb::Index;

use self::output::{Output, note};

const DEFAULT_DATABASE: &str = "skills.db";

/// Index agent skills into one portable SQLite file, and find the right one offline.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    /// The index file [default: $SKILLDB, else skills.db]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Common options")]
    db: Option<PathBuf>,
    /// Print one JSON value and nothing else
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build the index from folders of skills, and publish it
    Index(index::Command),
    /// Find the skills that fit a request
    Query(query::Command),
    /// List the skills
    List(list::Command),
    /// Show one skill, or its text
    Show(show::Command),
    /// Say what the index holds and how it was built
    Info(info::Command),
    /// Check that the index is whole
    Verify(verify::Command),
    /// Find what will misfire: broken files, weak triggers, overlap and bad links
    Audit(audit::Command),
    /// Draft and calibrate triggers for a skill
    Suggest(suggest::Command),
    /// Compare skills that may compete
    Overlap(overlap::Command),
    /// Map the library's clusters, layers and links
    Map(map::Command),
    /// Say what is lost when an agent cuts its list of skills to a budget
    Budget(budget::Command),
    /// Report what changed between two indexes
    Diff(diff::Command),
    /// Score the ranking on labelled requests
    Eval(eval::Command),
    /// Turn JSON lines with `text` into JSON lines with `vector` and `tokens`
    Embed(embed::Command),
}

#[derive(Args)]
struct Filters {
    /// Only skills in this domain
    #[arg(long, value_name = "D")]
    domain: Option<String>,
    /// Only skills whose ids lie below this folder
    #[arg(long, value_name = "PATH")]
    under: Option<String>,
}

enum Outcome {
    Done,
    /// The job was done, and found something that should fail a check.
    Findings,
}

/// The index file that the user named, if any.
struct Database(Option<PathBuf>);

impl Database {
    fn named(&self) -> Option<&Path> {
        self.0.as_deref()
    }

    fn to_write(&self) -> &Path {
        self.named().unwrap_or(Path::new(DEFAULT_DATABASE))
    }

    /// Falls back to the per-user file, since agents run in any folder.
    fn to_read(&self) -> PathBuf {
        let data = variable("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        let per_user = data.map(|data| data.join("skilldb").join(DEFAULT_DATABASE));
        let falls_back = self.named().is_none() && !self.to_write().exists();
        per_user.filter(|path| falls_back && path.exists()).unwrap_or_else(|| self.to_write().to_owned())
    }

    fn open(&self) -> skilldb::Result<Index> {
        Index::open(self.to_read())
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let (database, mut out) = (Database(cli.db.or_else(|| variable("SKILLDB"))), Output::new(cli.json));
    let outcome = match cli.command {
        Command::Index(command) => command.run(&database, &mut out),
        Command::Query(command) => command.run(&database, &mut out),
        Command::List(command) => command.run(&database, &mut out),
        Command::Show(command) => command.run(&database, &mut out),
        Command::Info(command) => command.run(&database, &mut out),
        Command::Verify(command) => command.run(&database, &mut out),
        Command::Audit(command) => command.run(&database, &mut out),
        Command::Suggest(command) => command.run(&database, &mut out),
        Command::Overlap(command) => command.run(&database, &mut out),
        Command::Map(command) => command.run(&database, &mut out),
        Command::Budget(command) => command.run(&database, &mut out),
        Command::Diff(command) => command.run(&mut out),
        Command::Eval(command) => command.run(&database, &mut out),
        Command::Embed(command) => command.run(&database, &mut out),
    };
    // A reader that has seen enough closes the pipe, which is no failure.
    let is_closed_pipe = |cause: &std::io::Error| cause.kind() == ErrorKind::BrokenPipe;
    let flushed = out.flush().or_else(|cause| if is_closed_pipe(&cause) { Ok(()) } else { Err(cause) });
    match outcome.and_then(|outcome| Ok(flushed.map(|()| outcome)?)) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
