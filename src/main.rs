//! The `skilldb` command.

fn main() -> std::process::ExitCode {
    skilldb::run_command_line()
}
