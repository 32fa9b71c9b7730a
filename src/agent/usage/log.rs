//! Writing and reading the log. It is on exactly while its file exists, so no prompt is stored while it is off.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agent::state::{make_folder_for, now, state_path};
use crate::error::{Failure, Result};
use crate::files::read_text;
use crate::text::clipped;

/// Past this size the older half is dropped. It is some 50,000 prompts.
const MAX_LOG_BYTES: u64 = 16 << 20;
/// A longer request is mostly a paste, which is likelier to hold a secret than to say what was wanted.
const MAX_REQUEST_CHARS: usize = 1000;
/// A load later than this many seconds after a request is not put down to it.
const LOAD_WINDOW_SECONDS: u64 = 600;

/// A local record of what the hook and the server were asked, as JSON lines.
#[derive(Clone, Debug)]
pub struct UsageLog {
    path: PathBuf,
}

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UsageEntry {
    /// Seconds since 1970.
    pub time: u64,
    /// A value that the entries of one conversation share, where the client gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// What happened.
    #[serde(flatten)]
    pub event: UsageEvent,
}

/// What happened to a request or a skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum UsageEvent {
    /// The hook named these skills for a prompt, or a search found that the first fits.
    Offered {
        /// The prompt or the search.
        request: String,
        /// Their ids, best first.
        skills: Vec<String>,
    },
    /// No skill was likely enough to help.
    Unfitted {
        /// The prompt or the search.
        request: String,
        /// The id of the skill that came nearest.
        nearest: Option<String>,
    },
    /// The agent or the user loaded a skill.
    Loaded {
        /// Its id.
        skill: String,
    },
}

/// A request from the log, with what came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LoggedRequest {
    /// Its words.
    pub text: String,
    /// When it was made, in seconds since 1970.
    pub time: u64,
    /// Its conversation.
    pub session: Option<String>,
    /// The ids of the skills that were offered for it, best first. It is empty if nothing fitted.
    pub offered: Vec<String>,
    /// The id of the skill that ranked first, offered or not.
    pub nearest: Option<String>,
    /// The ids of the skills that were loaded in answer to it. These are the log's best evidence of what fits.
    pub loaded: Vec<String>,
}

impl UsageLog {
    /// The log that the hook and the server write, whether or not it is on.
    pub fn of_user() -> Result<Self, Failure> {
        Ok(Self::at(state_path("usage.jsonl")?))
    }

    /// The log in this file.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether events are being recorded.
    pub fn is_on(&self) -> bool {
        self.path.exists()
    }

    /// Starts recording. A log that is on keeps what it holds.
    pub fn turn_on(&self) -> Result<(), Failure> {
        make_folder_for(&self.path)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.append(true).create(true).open(&self.path).map(drop).map_err(Failure::io(&self.path))
    }

    /// Stops recording, and deletes what was recorded.
    pub fn turn_off(&self) -> Result<(), Failure> {
        self.unless_off(fs::remove_file(&self.path))
    }

    /// Adds an event, if the log is on.
    pub fn record(&self, session: Option<&str>, mut event: UsageEvent) -> Result<(), Failure> {
        if let UsageEvent::Offered { request, .. } | UsageEvent::Unfitted { request, .. } = &mut event {
            *request = clipped(request, MAX_REQUEST_CHARS);
        }
        self.unless_off(self.append(&UsageEntry { time: now(), session: session.map(str::to_owned), event }))
    }

    /// Every entry, oldest first. A log that is off has none.
    pub fn entries(&self) -> Result<Vec<UsageEntry>, Failure> {
        if !self.is_on() {
            return Ok(Vec::new());
        }
        // A line may have been cut by a full disk, or written by a later release.
        let text = read_text(&self.path)?;
        let entries: Vec<_> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if entries.is_empty() && !text.trim().is_empty() {
            return Err(Failure::input(&self.path, "none of its lines is an entry of a usage log"));
        }
        Ok(entries)
    }

    /// Every request, oldest first, each with the skills that were loaded after it.
    pub fn requests(&self) -> Result<Vec<LoggedRequest>, Failure> {
        Ok(requests_of(self.entries()?))
    }

    fn append(&self, entry: &UsageEntry) -> io::Result<()> {
        let mut file = File::options().read(true).write(true).open(&self.path)?;
        file.lock()?;
        let mut bytes = Vec::new();
        if file.metadata()?.len() > MAX_LOG_BYTES {
            file.read_to_end(&mut bytes)?;
            let half = bytes.len() / 2;
            let line_end = bytes[half..].iter().position(|&byte| byte == b'\n');
            bytes.drain(..line_end.map_or(bytes.len(), |at| half + at + 1));
            file.set_len(0)?;
        }
        serde_json::to_writer(&mut bytes, entry)?;
        bytes.push(b'\n');
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        file.write_all(&bytes)
    }

    fn unless_off(&self, outcome: io::Result<()>) -> Result<()> {
        match outcome {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Failure::io(&self.path)(cause)),
            _ => Ok(()),
        }
    }
}

pub(super) fn requests_of(entries: Vec<UsageEntry>) -> Vec<LoggedRequest> {
    let mut requests: Vec<LoggedRequest> = Vec::new();
    for UsageEntry { time, session, event } in entries {
        let (text, nearest, offered) = match event {
            UsageEvent::Offered { request, skills } => (request, skills.first().cloned(), skills),
            UsageEvent::Unfitted { request, nearest } => (request, nearest, Vec::new()),
            UsageEvent::Loaded { skill } => {
                if let Some(cause) = cause_of_load(&mut requests, time, session.as_deref(), &skill)
                    && !cause.loaded.contains(&skill)
                {
                    cause.loaded.push(skill);
                }
                continue;
            }
        };
        requests.push(LoggedRequest { text, time, session, offered, nearest, loaded: Vec::new() });
    }
    requests
}

/// The last request of the load's conversation. The server knows no conversation, so its loads go to the last
/// request that named the skill.
fn cause_of_load<'a>(
    requests: &'a mut [LoggedRequest],
    time: u64,
    session: Option<&str>,
    skill: &String,
) -> Option<&'a mut LoggedRequest> {
    let is_recent = |request: &&mut LoggedRequest| time.saturating_sub(request.time) <= LOAD_WINDOW_SECONDS;
    requests.iter_mut().rev().take_while(is_recent).find(|request| match session {
        Some(_) => request.session.as_deref() == session,
        None => request.offered.contains(skill) || request.nearest.as_ref() == Some(skill),
    })
}
