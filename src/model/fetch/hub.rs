//! Fetching model files from Hugging Face into the cache that its own clients use.
//!
//! A file appears in the cache only when it is whole and its checksum is right.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::error::{Failure, Remedy, Result};
use crate::progress::{Listener, Progress};

/// How the name of a file under download starts.
const PARTIAL: &str = ".skilldb-partial-";

/// One revision of one model.
pub struct Repository<'a> {
    name: &'a str,
    pub revision: String,
    cache: PathBuf,
    listener: Listener<'a>,
}

impl<'a> Repository<'a> {
    /// Without a `revision`, takes the one already cached, else the hub's newest.
    pub fn open(name: &'a str, revision: Option<&str>, listener: Listener<'a>) -> Result<Self> {
        let root = cache_root()
            .ok_or_else(|| Failure::model(name, "there is no home folder to cache it in; set HF_HOME"))?;
        let cache = root.join(format!("models--{}", name.replace('/', "--")));
        let mut repository = Self { name, revision: revision.unwrap_or("main").to_owned(), cache, listener };
        if revision.is_none() {
            let reference = repository.cache.join("refs/main");
            if let Some(cached) = fs::read_to_string(&reference).ok().filter(|text| is_hex(text.trim(), 40)) {
                repository.revision = cached.trim().to_owned();
            } else if let Some(commit) = repository.header("config.json", &["x-repo-commit"], 40)? {
                create_parent(&reference)?;
                fs::write(&reference, &commit).map_err(Failure::io(&reference))?;
                repository.revision = commit;
            }
        }
        Ok(repository)
    }

    /// The cached file, fetched first if need be. `None` when the model has no such file.
    pub fn file(&self, file: &str, sha256: Option<&str>) -> Result<Option<PathBuf>> {
        let path = self.cache.join("snapshots").join(&self.revision).join(file);
        let absent = self.cache.join(".no_exist").join(&self.revision).join(file);
        if path.is_file() && sha256.is_none_or(|expected| sha256_of(&path).is_ok_and(|got| got == expected)) {
            return Ok(Some(path));
        }
        if sha256.is_none() && absent.exists() {
            return Ok(None);
        }
        let expected = match sha256 {
            Some(pinned) => Some(pinned.to_owned()),
            None => self.header(file, &["x-linked-etag", "etag"], 64)?,
        };
        let mut response =
            self.agent()?.get(self.url(file)).call().map_err(|cause| self.failed(file, cause))?;
        match response.status().as_u16() {
            200 => {}
            404 => {
                create_parent(&absent)?;
                File::create(&absent).map_err(Failure::io(&absent))?;
                return Ok(None);
            }
            status => return Err(self.refused(status)),
        }
        let total = response.body().content_length();
        self.save(file, response.body_mut().as_reader(), total, expected.as_deref(), &path)?;
        Ok(Some(path))
    }

    fn save(
        &self,
        file: &str,
        mut body: impl Read,
        total: Option<u64>,
        sha256: Option<&str>,
        path: &Path,
    ) -> Result<()> {
        let folder = create_parent(path)?;
        clear_partials(folder);
        let mut partial = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(folder, |path| File::create_new(path))
            .map_err(Failure::io(folder))?;
        // Where there are no locks, nothing is cleared either.
        let _ = partial.as_file().lock();
        let (mut buffer, mut done) = (vec![0; 1 << 16], 0);
        loop {
            let count = body
                .read(&mut buffer)
                .map_err(|cause| self.failed(file, format!("it was cut short: {cause}")))?;
            if count == 0 {
                break;
            }
            partial.write_all(&buffer[..count]).map_err(Failure::io(path))?;
            done += count as u64;
            (self.listener)(Progress::Download { file, done, total });
        }
        let got = sha256_of(partial.path())?;
        if let Some(expected) = sha256.filter(|expected| *expected != got) {
            return Err(self.failed(file, format!("its checksum is {got}, not {expected}")));
        }
        partial.persist(path).map_err(|failure| Failure::io(path)(failure.error))?;
        Ok(())
    }

    /// The first of the named headers that holds a hash of `digits` digits.
    fn header(&self, file: &str, names: &[&str], digits: usize) -> Result<Option<String>> {
        // The hub's own answer has the hashes; the store that it redirects to does not.
        let request = self.agent()?.head(self.url(file)).config().max_redirects(0).build();
        let response = request.call().map_err(|cause| self.failed(file, cause))?;
        let values = names.iter().filter_map(|name| response.headers().get(*name)?.to_str().ok());
        Ok(values.map(|value| value.trim_matches('"')).find(|value| is_hex(value, digits)).map(str::to_owned))
    }

    fn agent(&self) -> Result<ureq::Agent> {
        let offline = variable("HF_HUB_OFFLINE").map(|value| value.to_lowercase());
        if matches!(offline.as_deref(), Some("1" | "on" | "yes" | "true")) {
            return Err(Failure::model(self.name, "it is not cached and HF_HUB_OFFLINE is set")
                .with_remedy(Remedy::SupplyModel));
        }
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(300)))
            .timeout_recv_body(Some(Duration::from_secs(3600)));
        Ok(config.build().into())
    }

    fn url(&self, file: &str) -> String {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        format!("{}/{}/resolve/{}/{file}", endpoint.trim_end_matches('/'), self.name, self.revision)
    }

    fn failed(&self, file: &str, cause: impl std::fmt::Display) -> Failure {
        Failure::model(self.name, format!("could not download {file}: {cause}"))
            .with_remedy(Remedy::SupplyModel)
    }

    fn refused(&self, status: u16) -> Failure {
        let hint = if status < 500 {
            "check the name; a private model must be passed as a folder"
        } else {
            "try again later"
        };
        Failure::model(self.name, format!("the hub answered with HTTP status {status}; {hint}"))
    }
}

/// Removes what killed runs left. A download under way holds its lock by the time that it has any bytes.
fn clear_partials(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_abandoned =
            |file: File| file.metadata().is_ok_and(|found| found.len() > 0) && file.try_lock().is_ok();
        if entry.file_name().to_string_lossy().starts_with(PARTIAL)
            && File::open(entry.path()).is_ok_and(is_abandoned)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub fn sha256_of(path: &Path) -> Result<String> {
    let hash = || -> io::Result<String> {
        let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
                count => hasher.update(&buffer[..count]),
            }
        }
    };
    hash().map_err(Failure::io(path))
}

fn cache_root() -> Option<PathBuf> {
    let under = |name: &str, rest: &str| variable(name).map(|folder| Path::new(&folder).join(rest));
    under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(env::home_dir()?.join(".cache/huggingface/hub")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn create_parent(path: &Path) -> Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(Failure::io(folder))?;
    Ok(folder)
}
