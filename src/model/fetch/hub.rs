//! Fetching model files from Hugging Face into the cache that its own clients use.
//!
//! A file appears in the cache only when it is whole and its checksum is right.

use std::cell::LazyCell;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use ureq::http::{Method, StatusCode};

use super::client::{Backoff, HubClient, HubReply, is_hex};
use super::environment;
use crate::error::{Failure, Remedy, Result};
use crate::files::{self, Content, Destination, PENDING_PREFIX, PendingFile};
use crate::progress::{Listener, Progress};

/// Every client of the cache believes a marker in this folder for good, so only the hub's own word goes there.
const CONFIRMED_ABSENT: &str = ".no_exist";
/// A marker in this folder records any other 404, and counts only while the hub cannot be asked.
const PRESUMED_ABSENT: &str = ".skilldb-not-found";
const BUFFER_BYTES: usize = 1 << 16;

/// One revision of one model.
pub struct Repository<'a> {
    name: &'a str,
    pub revision: String,
    cache: PathBuf,
    client: LazyCell<HubClient>,
    listener: Listener<'a>,
}

/// A file on its way into the cache.
struct PartialFile {
    file: PendingFile,
    bytes: u64,
}

impl<'a> Repository<'a> {
    /// Without a `revision`, takes the one already cached, else the hub's newest.
    pub fn open(name: &'a str, revision: Option<&str>, listener: Listener<'a>) -> Result<Self> {
        let root = environment::cache_folder()
            .ok_or_else(|| Failure::model(name, "there is no home folder to cache it in; set HF_HOME"))?;
        let mut repository = Self {
            name,
            revision: revision.unwrap_or("main").to_owned(),
            cache: root.join(format!("models--{}", name.replace('/', "--"))),
            client: LazyCell::new(HubClient::new),
            listener,
        };
        if revision.is_none()
            && let Some(commit) = repository.main_commit()?
        {
            repository.revision = commit;
        }
        Ok(repository)
    }

    /// The cached file, fetched first if need be. `None` when the hub does not have it.
    pub fn file(&self, file: &str, sha256: Option<&str>) -> Result<Option<PathBuf>> {
        let path = self.cached("snapshots", file);
        if path.is_file() && sha256.is_none_or(|expected| sha256_of(&path).is_ok_and(|got| got == expected)) {
            return Ok(Some(path));
        }
        let reply = self.request(&Method::GET, file, 0)?;
        if reply.response.status() == StatusCode::NOT_FOUND {
            // A pinned file exists, whatever this server says.
            if sha256.is_none() {
                self.mark_absent(file, &reply)?;
            }
            return Ok(None);
        }
        let expected = sha256.map(str::to_owned).or_else(|| reply.sha256.clone());
        let partial = self.download(file, reply, &path)?;
        let got = sha256_of(partial.path())?;
        if let Some(expected) = expected.filter(|expected| *expected != got) {
            return Err(self.failed(file, format!("its checksum is {got}, not {expected}")));
        }
        partial.commit()?;
        for markers in [CONFIRMED_ABSENT, PRESUMED_ABSENT] {
            let _ = fs::remove_file(self.cached(markers, file));
        }
        Ok(Some(path))
    }

    /// A file that many models lack. The cache remembers that, so that such a model loads offline.
    pub fn optional_file(&self, file: &str) -> Result<Option<PathBuf>> {
        if self.cached(CONFIRMED_ABSENT, file).exists() && !self.cached("snapshots", file).exists() {
            return Ok(None);
        }
        match self.file(file, None) {
            Err(failure)
                if failure.remedy() == Some(Remedy::SupplyModel)
                    && self.cached(PRESUMED_ABSENT, file).exists() =>
            {
                Ok(None)
            }
            outcome => outcome,
        }
    }

    /// The commit of the branch `main`. A plain file server that stands in for the hub names none.
    fn main_commit(&self) -> Result<Option<String>> {
        let reference = self.cache.join("refs/main");
        if let Ok(cached) = fs::read_to_string(&reference)
            && is_hex(cached.trim(), 40)
        {
            return Ok(Some(cached.trim().to_owned()));
        }
        let reply = self.request(&Method::HEAD, "config.json", 0)?;
        if let Some(commit) = &reply.commit {
            create_parent(&reference)?;
            files::write(&reference, commit.as_bytes())?;
        } else if reply.is_busy() {
            return Err(Failure::model(self.name, reply.refusal()));
        }
        Ok(reply.commit)
    }

    fn mark_absent(&self, file: &str, reply: &HubReply) -> Result<()> {
        let is_confirmed = reply.header("x-error-code") == Some("EntryNotFound")
            && reply.commit.as_ref() == Some(&self.revision);
        let marker = self.cached(if is_confirmed { CONFIRMED_ABSENT } else { PRESUMED_ABSENT }, file);
        create_parent(&marker)?;
        files::write(&marker, &[])
    }

    /// Saves the reply's body beside `path`, and asks for the rest whenever the connection is cut.
    fn download(&self, file: &str, mut reply: HubReply, path: &Path) -> Result<PendingFile> {
        let mut partial = PartialFile::beside(path)?;
        let mut backoff = Backoff::default();
        let mut furthest = 0;
        loop {
            match reply.response.status() {
                StatusCode::OK => partial.clear().map_err(Failure::io(path))?,
                StatusCode::PARTIAL_CONTENT if range_start(&reply) == Some(partial.bytes) => {}
                _ => return Err(Failure::model(self.name, format!("{file}: {}", reply.refusal()))),
            }
            let Some(cut) = self.append_body(file, &mut reply, &mut partial).map_err(Failure::io(path))?
            else {
                return Ok(partial.file);
            };
            // Only tries that get no further count against the limit, so a poor line still gets there.
            if partial.bytes > furthest {
                furthest = partial.bytes;
                backoff = Backoff::default();
            } else if !backoff.wait(reply.retry_after()) {
                return Err(self.failed(file, format!("it was cut short: {cut}")));
            }
            reply = self.request(&Method::GET, file, partial.bytes)?;
        }
    }

    /// Fails if the disk does. A failure of the connection is returned as a value, since it can be made good.
    fn append_body(
        &self,
        file: &str,
        reply: &mut HubReply,
        partial: &mut PartialFile,
    ) -> io::Result<Option<io::Error>> {
        let total = reply.response.body().content_length().map(|rest| rest.saturating_add(partial.bytes));
        let mut body = reply.response.body_mut().as_reader();
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let count = match body.read(&mut buffer) {
                Ok(0) => return Ok(None),
                Ok(count) => count,
                Err(cut) => return Ok(Some(cut)),
            };
            partial.file.file().write_all(&buffer[..count])?;
            partial.bytes += count as u64;
            (self.listener)(Progress::Download { file, done: partial.bytes, total });
        }
    }

    fn request(&self, method: &Method, file: &str, start: u64) -> Result<HubReply> {
        if let Some(switch) = environment::offline_switch() {
            return Err(Failure::model(self.name, format!("its {file} is not cached and {switch} is set"))
                .with_remedy(Remedy::SupplyModel));
        }
        let path = format!("{}/resolve/{}/{file}", self.name, self.revision);
        self.client.request(method, &path, start).map_err(|cause| self.failed(file, cause))
    }

    fn cached(&self, folder: &str, file: &str) -> PathBuf {
        self.cache.join(folder).join(&self.revision).join(file)
    }

    fn failed(&self, file: &str, cause: impl Display) -> Failure {
        Failure::model(self.name, format!("could not download {file}: {cause}"))
            .with_remedy(Remedy::SupplyModel)
    }
}

impl PartialFile {
    fn beside(path: &Path) -> Result<Self> {
        let folder = create_parent(path)?;
        remove_abandoned(folder);
        let file = Destination::exactly(path, Content::Other)?.begin()?;
        // The lock may fail, because a file system without locks has nothing removed either.
        let _ = file.file().lock();
        Ok(Self { file, bytes: 0 })
    }

    fn clear(&mut self) -> io::Result<()> {
        self.bytes = 0;
        self.file.file().set_len(0)?;
        self.file.file().rewind()
    }
}

/// The first byte of a partial answer, from `Content-Range: bytes FIRST-LAST/SIZE`.
fn range_start(reply: &HubReply) -> Option<u64> {
    let (first, _) = reply.header("content-range")?.strip_prefix("bytes ")?.split_once('-')?;
    first.parse().ok()
}

/// Removes what killed runs left. A download under way holds its lock by the time that it has any bytes.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PENDING_PREFIX)
            && entry.metadata().is_ok_and(|found| found.len() > 0)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub fn sha256_of(path: &Path) -> Result<String> {
    let mut file = File::open(path).map_err(Failure::io(path))?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        match file.read(&mut buffer).map_err(Failure::io(path))? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn create_parent(path: &Path) -> Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(Failure::io(folder))?;
    Ok(folder)
}
