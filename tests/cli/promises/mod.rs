//! What releases have promised to programs. `tests/promises/README.md` says how the snapshots work.

mod commands;
mod flags;
mod mcp;
mod rust;
mod snapshot;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::archives::zipped;
use crate::sandbox::{Run, Sandbox};

fn promises_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises").join(name)
}

/// A release's binary, when the tests are run to record what it does.
fn release_to_pin() -> Option<PathBuf> {
    std::env::var_os("PIN_RELEASE").map(PathBuf::from)
}

/// A sandbox with the files of `inputs.txt`, an archive as `knives.skill`, and half of an index as `cut.db`.
fn sandbox_with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    let archive = fs::read_to_string(promises_file("inputs.txt")).unwrap();
    for entry in archive.split("==> ").skip(1) {
        let (name, content) = entry.split_once('\n').unwrap();
        sandbox.write(name, content);
    }
    let packed = String::from_utf8(sandbox.read("packed/SKILL.md")).unwrap();
    sandbox.write("knives.skill", zipped(&[("knives/SKILL.md", &packed)]));
    let index = include_bytes!("../../frozen/format-1.db");
    sandbox.write("cut.db", &index[..index.len() / 2]);
    sandbox
}

/// Runs a command line, which may end in `< FILE`, with this build or with the release that is being pinned.
fn run(sandbox: &Sandbox, line: &str) -> Run {
    let (arguments, input) = match line.split_once(" < ") {
        Some((arguments, file)) => (arguments, String::from_utf8(sandbox.read(file)).unwrap()),
        None => (line, String::new()),
    };
    let template = sandbox.command(&[]);
    let mut command = Command::new(release_to_pin().unwrap_or_else(|| template.get_program().into()));
    for (name, value) in template.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Run::of(command.args(shlex::split(arguments).unwrap()).current_dir(sandbox.path("")), &input)
}
