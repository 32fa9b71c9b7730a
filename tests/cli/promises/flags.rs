//! Commands, arguments, flags and their values, as the help lists them.

use regex::Regex;

use super::run;
use super::snapshot::Snapshot;
use crate::sandbox::Sandbox;

#[test]
fn every_command_keeps_its_arguments_and_flags() {
    let sandbox = Sandbox::new();
    let mut snapshot = Snapshot::default();
    let overview = run(&sandbox, "-h").out;
    add_flags(&mut snapshot, "skilldb", &overview);
    for entry in entries(&overview, "commands:") {
        let command = entry.split(' ').next().unwrap();
        if command != "help" {
            let help = run(&sandbox, &format!("{command} -h")).out;
            add_arguments(&mut snapshot, command, &help);
            add_flags(&mut snapshot, command, &help);
        }
    }
    snapshot.assert_keeps("flags.snap");
}

/// The entries under each heading that ends in `heading`, each joined into one line.
fn entries(help: &str, heading: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    let mut is_wanted = false;
    for line in help.lines().filter(|line| !line.is_empty()) {
        match line.len() - line.trim_start().len() {
            0 => is_wanted = line.to_lowercase().ends_with(heading),
            _ if !is_wanted => {}
            // A flag with no short form is indented by six.
            1..=6 => entries.push(line.trim().to_owned()),
            _ => *entries.last_mut().unwrap() += &format!(" {}", line.trim()),
        }
    }
    entries
}

fn add_arguments(snapshot: &mut Snapshot, command: &str, help: &str) {
    let mut required = Vec::new();
    for (entry, place) in entries(help, "arguments:").iter().zip(1..) {
        let key = format!("{command} argument {place}");
        let name = entry.split(' ').next().unwrap();
        snapshot.add(&key);
        add_choices(snapshot, &key, entry);
        if name.ends_with("...") {
            snapshot.add(format!("{key} repeats"));
        }
        if name.starts_with('<') {
            required.push(format!("argument {place}"));
        }
    }
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    required.extend(usage.split(' ').filter(|word| word.starts_with("--")).map(str::to_owned));
    snapshot.add(format!("{command} requires")).extend(required);
}

fn add_flags(snapshot: &mut Snapshot, command: &str, help: &str) {
    let pattern = Regex::new(r"^(?:(?<short>-\w), )?(?<long>--[\w-]+)(?: (?<value>[<\[]))?").unwrap();
    for entry in entries(help, "options:") {
        let flag = pattern.captures(&entry).unwrap();
        let key = format!("{command} {}", &flag["long"]);
        let value = flag.name("value").map(|opening| opening.as_str());
        if value != Some("<") {
            snapshot.add(&key);
        }
        if value.is_some() {
            snapshot.add(format!("{key} VALUE"));
        }
        add_choices(snapshot, &key, &entry);
        let short = flag.name("short").map(|short| short.as_str());
        for other in listed(&entry, "[alias: ").chain(listed(&entry, "[aliases: ")).chain(short) {
            snapshot.add_value(format!("{command} {other}"), &flag["long"]);
        }
    }
}

fn add_choices(snapshot: &mut Snapshot, key: &str, entry: &str) {
    for choice in listed(entry, "[possible values: ") {
        snapshot.add(format!("{key} {choice}"));
    }
}

/// The items of a note such as `[possible values: a, b]`.
fn listed<'a>(entry: &'a str, opening: &str) -> impl Iterator<Item = &'a str> {
    let note = entry.split_once(opening).and_then(|(_, rest)| rest.split(']').next());
    note.unwrap_or_default().split_terminator(", ")
}
