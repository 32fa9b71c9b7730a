//! Fetching one commit of a repository with the system's `git`, so that the user's own credentials work.
//!
//! Git never checks anything out, so no hook or filter runs. It fetches into a bare repository that is thrown
//! away, and hands the files over as a tar stream.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::cache::TreeCache;
use super::remote::Remote;
use super::unpack::{PackedContent, UnpackLimit, each_in_tar};
use crate::text::{clipped, collapse};

const LIMIT: UnpackLimit = UnpackLimit { bytes: 4 << 30, entries: 1_000_000 };
/// How long a server may take to name its refs, and to send a commit.
const ASKING_TIME: Duration = Duration::from_secs(60);
const FETCHING_TIME: Duration = Duration::from_secs(30 * 60);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
const MAX_MESSAGE_CHARS: usize = 400;
/// These outrank a repository's own attributes, so that its files come out as they were committed.
const ATTRIBUTES: &str = "* -filter -text -ident -working-tree-encoding -export-ignore -export-subst\n";
/// A Git hook that runs skilldb sets these for its own repository.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
];

/// A commit's files in the cache.
#[derive(Clone)]
pub struct Checkout {
    pub tree: PathBuf,
    pub commit: String,
}

/// Returns the files of the commit that the remote's ref now names. Git is stopped once `is_cancelled`.
pub fn fetch(remote: &Remote, is_cancelled: &(dyn Fn() -> bool + Sync)) -> io::Result<Checkout> {
    let cache = TreeCache::open(&["git", &remote.public_url(), &remote.reference])?;
    let scratch = cache.scratch()?;
    let git = Git { remote, folder: scratch.path(), is_cancelled };
    let (wanted, commit) = if is_commit_id(&remote.reference) {
        (remote.reference.to_lowercase(), remote.reference.to_lowercase())
    } else {
        git.look_up()?
    };
    if let Some(tree) = cache.get(&commit) {
        return Ok(Checkout { tree, commit });
    }
    // The ref may have moved since it was looked up.
    let commit = git.download(&wanted, commit.len())?;
    Ok(Checkout { tree: cache.add(&commit, |tree| git.unpack(&commit, tree))?, commit })
}

fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

struct Git<'a> {
    remote: &'a Remote,
    /// Where the bare repository goes.
    folder: &'a Path,
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Git<'_> {
    /// Asks the server for the ref's full name and its commit. This is all that an unchanged source costs.
    fn look_up(&self) -> io::Result<(String, String)> {
        let asked = Some(self.remote.reference.as_str()).filter(|name| !name.is_empty()).unwrap_or("HEAD");
        let url = self.remote.url_with_credentials();
        let listing = self.run(&["ls-remote", "--", url, asked, &format!("{asked}^{{}}")], ASKING_TIME)?;
        let id_of = |name: &str| {
            let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
            refs.find(|&(id, listed)| listed == name && is_commit_id(id)).map(|(id, _)| id.to_owned())
        };
        // These are tried in Git's own order. An annotated tag's commit is listed after it, with `^{}`.
        for name in ["", "refs/", "refs/tags/", "refs/heads/"].map(|prefix| format!("{prefix}{asked}")) {
            if let Some(commit) = id_of(&format!("{name}^{{}}")).or_else(|| id_of(&name)) {
                return Ok((name, commit));
            }
        }
        Err(io::Error::other(match asked {
            "HEAD" => "it has no default branch; name one, as in URL#main".to_owned(),
            _ => format!("it has no branch or tag {asked:?}, and a commit needs its full id"),
        }))
    }

    /// Fetches one commit with no history, and returns its id.
    fn download(&self, wanted: &str, id_length: usize) -> io::Result<String> {
        let format = if id_length == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        self.run(&["init", "--quiet", "--bare", "--template=", format], ASKING_TIME)?;
        fs::create_dir_all(self.folder.join("info"))?;
        fs::write(self.folder.join("info/attributes"), ATTRIBUTES)?;
        let options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        let what = [
            "--no-write-fetch-head",
            "--",
            self.remote.url_with_credentials(),
            &format!("{wanted}:refs/wanted"),
        ];
        self.run(&[&["fetch"][..], &options, &what].concat(), FETCHING_TIME)?;
        Ok(self.run(&["rev-parse", "--verify", "refs/wanted^{commit}"], ASKING_TIME)?.trim().to_owned())
    }

    fn unpack(&self, commit: &str, tree: &Path) -> io::Result<()> {
        let (mut child, errors) = self.start(&["archive", "--format=tar", commit], Stdio::piped())?;
        let stream = child.stdout.take().expect("its output is piped");
        let mut links = Vec::new();
        let unpacked = each_in_tar(stream, LIMIT, &mut |entry| {
            if let (Some(path), PackedContent::SymbolicLink(target)) = (entry.path()?, &entry.content) {
                fs::create_dir_all(tree.join(&path).parent().unwrap_or(tree))?;
                links.push((tree.join(path), target.clone()));
            }
            entry.write_below(tree)
        });
        // The stream is closed by now, which ends Git if it had more to say.
        unpacked.and(self.wait(child, errors, ASKING_TIME))?;
        // Links come last, so that nothing is written through one.
        links.iter().try_for_each(|(path, target)| make_link(target, path))
    }

    /// Runs Git to its end, and returns what it printed.
    fn run(&self, arguments: &[&str], time: Duration) -> io::Result<String> {
        let mut output = tempfile::tempfile_in(self.folder)?;
        let (child, errors) = self.start(arguments, output.try_clone()?.into())?;
        self.wait(child, errors, time)?;
        text_of(&mut output)
    }

    /// Returns the process, and the file that takes its messages.
    fn start(&self, arguments: &[&str], output: Stdio) -> io::Result<(Child, File)> {
        let errors = tempfile::tempfile_in(self.folder)?;
        let mut command = Command::new("git");
        INHERITED.iter().for_each(|name| _ = command.env_remove(name));
        command.current_dir(self.folder).env("GIT_TERMINAL_PROMPT", "0");
        command.args(["--git-dir=.", "-c", "core.hooksPath=/dev/null"]).args(arguments);
        match command.stdin(Stdio::null()).stdout(output).stderr(errors.try_clone()?).spawn() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                Err(io::Error::other("a Git source needs the program `git`, which is not on the PATH"))
            }
            child => Ok((child?, errors)),
        }
    }

    fn wait(&self, mut child: Child, mut errors: File, time: Duration) -> io::Result<()> {
        let start = Instant::now();
        while start.elapsed() < time && !(self.is_cancelled)() {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(_) => {
                    let message = in_one_line(&self.remote.redacted(&text_of(&mut errors)?));
                    return Err(io::Error::other(format!(
                        "git failed: {}",
                        clipped(&message, MAX_MESSAGE_CHARS)
                    )));
                }
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
        child.kill().and_then(|()| child.wait())?;
        Err(io::Error::other(format!("git was stopped after {} s", start.elapsed().as_secs())))
    }
}

/// Git's messages as clauses, without the general advice that follows its last fatal one.
fn in_one_line(messages: &str) -> String {
    let lines: Vec<&str> = messages.lines().filter(|line| !line.trim().is_empty()).collect();
    let last_fatal = lines.iter().rposition(|line| line.starts_with("fatal: "));
    let told = &lines[..last_fatal.map_or(lines.len(), |last| last + 1)];
    let clause = |line: &&str| collapse(line.trim_start_matches("fatal: ").trim_end_matches('.'));
    told.iter().map(clause).collect::<Vec<_>>().join("; ")
}

fn text_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(unix)]
fn make_link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Git does the same where links need a privilege.
#[cfg(not(unix))]
fn make_link(target: &Path, path: &Path) -> io::Result<()> {
    fs::write(path, target.to_string_lossy().as_bytes())
}
