//! Python's plain arguments as skilldb's options.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;

use skilldb::{Clutter, Root};

use crate::errors::{Error, Result};

/// The command line has the same limit.
const MAX_THREADS: usize = 1024;

/// The value that `word` stands for, as the argument called `name`.
pub fn choice<T: Copy>(name: &str, word: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(known, _)| *known == word).map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<String> = choices.iter().map(|(known, _)| format!("{known:?}")).collect();
        Error::bad_argument(format!("`{name}` is {word:?}; use one of {}", known.join(", ")))
    })
}

pub fn positive(name: &str, number: i64) -> Result<NonZeroUsize> {
    let checked = usize::try_from(number).ok().and_then(NonZeroUsize::new);
    checked.ok_or_else(|| Error::bad_argument(format!("`{name}` is {number}; it must be 1 or more")))
}

pub fn thread_count(threads: Option<i64>) -> Result<Option<NonZeroUsize>> {
    match threads.map(|threads| positive("threads", threads)).transpose()? {
        Some(count) if count.get() > MAX_THREADS => {
            Err(Error::bad_argument(format!("`threads` is {count}; it must be {MAX_THREADS} or less")))
        }
        count => Ok(count),
    }
}

pub fn parse_roots(written: &[OsString]) -> Vec<Root> {
    written.iter().map(|root| Root::parse(root, Path::new(""))).collect()
}

/// Has each root read these sorts of folder too. With no sorts, the roots keep their own.
pub fn including(roots: Vec<Root>, sorts: &[String]) -> Result<Vec<Root>> {
    if sorts.is_empty() {
        return Ok(roots);
    }
    let known = [
        ("fixtures", Clutter::Fixtures),
        ("environments", Clutter::Environments),
        ("worktrees", Clutter::Worktrees),
    ];
    let sorts = sorts.iter().map(|sort| choice("include", sort, &known)).collect::<Result<Vec<_>>>()?;
    Ok(roots.into_iter().map(|root| root.including(&sorts)).collect())
}

/// An argument wins over the settings file, unless it is empty.
pub fn replace_unless_empty<T>(setting: &mut Vec<T>, argument: Vec<T>) {
    if !argument.is_empty() {
        *setting = argument;
    }
}
