//! Quoting for the commands that are printed for a user or an agent to run.

/// One word for a POSIX shell.
pub fn shell(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}
