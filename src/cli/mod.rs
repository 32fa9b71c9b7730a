//! The command line: a file for each subcommand. Only this module prints.

mod advice;
mod audit;
mod budget;
mod diff;
mod edits;
mod embed;
mod eval;
mod export;
mod help;
mod hook;
mod index;
mod info;
mod installed;
mod library;
mod lines;
mod list;
mod manual;
mod map;
mod merge;
mod model;
mod model_hints;
mod output;
mod overlap;
mod progress;
mod publish;
mod query;
mod refresh;
mod relink;
mod serve;
mod setup;
mod show;
mod stats;
mod suggest;
mod verify;
mod why;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::output::{Output, note};
use crate::reader::IndexLocation as Database;

/// Index agent skills into one portable SQLite file, and find the right one offline.
#[derive(Parser)]
#[command(name = "skilldb", version, max_term_width = 100)]
#[command(after_help = "`skilldb COMMAND -h` describes a command.\n\nExample:\n  \
    skilldb setup && skilldb query \"my pods keep crashing\"")]
struct Cli {
    /// The index file [default: $SKILLDB, else skills.db]
    #[arg(long, global = true, value_name = "FILE", help_heading = help::COMMON)]
    db: Option<PathBuf>,
    /// Print one JSON value and nothing else
    #[arg(long, global = true, help_heading = help::COMMON)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Index your agents' skills, and add the hook and the server to their settings
    Setup(setup::SetupCommand),
    /// Build the index from folders of skills, and publish it
    Index(index::IndexCommand),
    /// Find the skills that fit a request
    #[command(alias = "search")]
    Query(query::QueryCommand),
    /// Serve the index to an agent, as MCP on stdio or over HTTP
    Serve(serve::ServeCommand),
    /// Name the skills that fit a prompt, as an agent's hook
    Hook(hook::HookCommand),
    /// Bring the index of installed skills up to date
    Refresh(refresh::RefreshCommand),
    /// Say which skills are used, and which requests find none, from the opt-in log
    Stats(stats::StatsCommand),
    /// List the skills
    List(list::ListCommand),
    /// Show one skill, or its text
    Show(show::ShowCommand),
    /// Write stored skills back to files
    Export(export::ExportCommand),
    /// Say what the index holds and how it was built
    Info(info::InfoCommand),
    /// Check that the index is whole
    Verify(verify::VerifyCommand),
    /// Find what will misfire: broken files, weak triggers, overlap and bad links
    Audit(audit::AuditCommand),
    /// Draft and calibrate triggers for a skill
    Suggest(suggest::SuggestCommand),
    /// Say why a request does not reach a skill, and what would mend that
    Why(why::WhyCommand),
    /// Rename or remove a link in every skill that has it
    Relink(relink::RelinkCommand),
    /// Compare skills that may compete
    Overlap(overlap::OverlapCommand),
    /// Map the library's clusters, layers and links
    Map(map::MapCommand),
    /// Say what is lost when an agent cuts its list of skills to a budget
    Budget(budget::BudgetCommand),
    /// Report what changed between two indexes
    Diff(diff::DiffCommand),
    /// Join shards or libraries into one index, without embedding again
    Merge(merge::MergeCommand),
    /// Score the ranking on labelled requests
    Eval(eval::EvalCommand),
    /// Turn JSON lines with `text` into JSON lines with `vector` and `tokens`
    Embed(embed::EmbedCommand),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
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

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let words = help::with_grouped_commands(Cli::command()).try_get_matches();
    match words.and_then(|words| Cli::from_arg_matches(&words)) {
        Ok(cli) if matches!(cli.command, Command::Hook(_)) => {
            drop(std::panic::catch_unwind(|| run_command(cli)))
        }
        Err(usage) if names_hook() => drop(usage.print()),
        Ok(cli) => return run_command(cli),
        Err(usage) => usage.exit(),
    }
    // Any other status from the hook would block the user's prompt, or put an error before it.
    ExitCode::SUCCESS
}

/// Whether the first word that names a command is `hook`, however wrong the flags are.
fn names_hook() -> bool {
    let words: Vec<_> = std::env::args_os().collect();
    let mut unclaimed = words.array_windows().filter(|[before, word]| before != "--db" || word == "hook");
    let program = Cli::command();
    let named = unclaimed.find_map(|[_, word]| program.find_subcommand(word));
    named.is_some_and(|command| command.get_name() == "hook")
}

fn run_command(cli: Cli) -> ExitCode {
    let (database, mut out) = (Database::new(cli.db), Output::new(cli.json));
    let outcome = match cli.command {
        Command::Setup(command) => command.run(&database, &mut out),
        Command::Refresh(command) => command.run(&database, &mut out),
        Command::Stats(command) => command.run(&database, &mut out),
        Command::Index(command) => command.run(&database, &mut out),
        Command::Query(command) => command.run(&database, &mut out),
        Command::List(command) => command.run(&database, &mut out),
        Command::Show(command) => command.run(&database, &mut out),
        Command::Info(command) => command.run(&database, &mut out),
        Command::Verify(command) => command.run(&database, &mut out),
        Command::Audit(command) => command.run(&database, &mut out),
        Command::Suggest(command) => command.run(&database, &mut out),
        Command::Why(command) => command.run(&database, &mut out),
        Command::Relink(command) => command.run(&database, &mut out),
        Command::Overlap(command) => command.run(&database, &mut out),
        Command::Map(command) => command.run(&database, &mut out),
        Command::Budget(command) => command.run(&database, &mut out),
        Command::Diff(command) => command.run(&mut out),
        Command::Eval(command) => command.run(&database, &mut out),
        Command::Embed(command) => command.run(&database, &mut out),
        Command::Serve(command) => command.run(&database),
        Command::Hook(command) => command.run(&database, &mut out),
        Command::Export(command) => command.run(&database, &mut out),
        Command::Merge(command) => command.run(&database, &mut out),
        Command::Completions(command) => command.run(&mut out),
        Command::Man(command) => command.run(&mut out),
    };
    // A reader that has seen enough closes the pipe, which is no failure.
    let is_closed_pipe = |cause: &std::io::Error| cause.kind() == ErrorKind::BrokenPipe;
    let flushed = out.flush().or_else(|cause| if is_closed_pipe(&cause) { Ok(()) } else { Err(cause) });
    match outcome.and_then(|outcome| Ok(flushed.map(|()| outcome)?)) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            note(format_args!("error: {}", advice::explained(&error)));
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    #[test]
    fn every_command_has_an_example_that_parses() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> =
                help.lines().filter_map(|line| line.rfind(" skilldb ").map(|at| &line[at..])).collect();
            assert!(
                examples.iter().any(|example| example.contains(command.get_name())),
                "{command} has no example"
            );
            for example in examples {
                let words = shlex::split(example.split(" > ").next().unwrap()).unwrap();
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
