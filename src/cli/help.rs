//! The groups that the help lists commands and flags in.

use clap::Command;

pub const SOURCES: &str = "Source options";
pub const MODEL: &str = "Model options";
pub const REUSE: &str = "Reuse and shard options";
pub const PUBLISHING: &str = "Publishing options";
pub const LIBRARY: &str = "Library options";
pub const REPORT: &str = "Report options";
pub const GATE: &str = "CI options";
pub const REPAIR: &str = "Repair options";
pub const DESCRIBING: &str = "Drafting options";
pub const COMMON: &str = "Common options";

const GROUPS: [(&str, &[&str]); 6] = [
    ("Search commands", &["query", "list", "show", "export"]),
    ("Index commands", &["index", "merge", "info", "verify", "diff"]),
    ("Agent commands", &["setup", "serve", "hook", "refresh", "stats"]),
    ("Trigger commands", &["suggest", "why", "eval"]),
    ("Library commands", &["audit", "overlap", "map", "relink", "budget"]),
    ("Other commands", &["embed", "completions", "man"]),
];

/// Clap has one heading for all commands, so the groups are written into the help's template.
pub fn with_grouped_commands(program: Command) -> Command {
    let (heading, literal) = (*program.get_styles().get_header(), *program.get_styles().get_literal());
    let width = program.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        template += &format!("{heading}{title}:{heading:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().cloned().unwrap_or_default();
            template += &format!("  {literal}{:width$}{literal:#}  {about}\n", command.get_name());
        }
        template += "\n";
    }
    program.help_template(format!("{template}{heading}Options:{heading:#}\n{{options}}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        let program = Cli::command();
        let mut defined: Vec<&str> = program.get_subcommands().map(|command| command.get_name()).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }
}
