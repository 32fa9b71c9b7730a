//! Opening a file for reading, which may be anyone's and in any state.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, ffi};

use super::format::{APPLICATION_ID, Schema, settings};
use super::overlay::Overlay;
use super::verify::Verified;
use super::{Format, Settings, sql};
use crate::error::{Failure, FailureKind, Remedy, Result};

/// The size of SQLite's header, and the places of two of its big-endian fields.
const HEADER_BYTES: u64 = 100;
const USER_VERSION_AT: usize = 60;
const APPLICATION_ID_AT: usize = 68;
/// How many times the file's size one statement may return. A join in a crafted file could repeat rows without end.
const MAX_GROWTH: u64 = 4;
/// No statement, here or in the schema, comes near this many bytes.
const MAX_STATEMENT_BYTES: i32 = 1 << 14;

/// An open index. It keeps reading the file that it opened, even after a new one takes its name.
#[derive(Clone)]
pub struct Store {
    pub path: PathBuf,
    pub format: Format,
    pub settings: Settings,
    /// The file's size.
    pub bytes: u64,
    connection: Arc<Mutex<Connection>>,
    pub(super) verified: Arc<Mutex<Verified>>,
    pub(super) overlay: Arc<Overlay>,
    /// Documents are numbered after the skills, from here.
    pub first_document: Option<u32>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = file_size(path)?;
        let format = read_format(path)?;
        let failed = |cause| read_error(path, cause);
        let connection = connect(path).map_err(failed)?;
        let schema = format.schema();
        // Statements read only skilldb's own tables, so any other unexpected object can wait for `verify`.
        for name in unexpected_objects(&connection, schema).map_err(failed)? {
            if schema.tables.iter().any(|table| table.eq_ignore_ascii_case(&name)) {
                return Err(Failure::damaged(path, format!("its table {name} is not as skilldb defines it")));
            }
        }
        let json: String =
            connection.query_row(sql("meta"), [settings::META_KEY], |row| row.get(0)).map_err(failed)?;
        let settings = settings::from_json(&json).map_err(|reason| Failure::damaged(path, reason))?;
        let mut store = Self {
            path: path.to_owned(),
            format,
            settings,
            bytes,
            connection: Arc::new(Mutex::new(connection)),
            verified: Arc::default(),
            overlay: Arc::default(),
            first_document: None,
        };
        if store.has_sources() {
            store.first_document = store.row("first_document", [], |row| row.get(0))?;
        }
        Ok(store)
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        // Readers change nothing, so a panic in one leaves the connection sound.
        read(&self.connection.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|cause| read_error(&self.path, cause))
    }

    /// Runs the statement with this name, and converts each of its rows.
    pub(super) fn rows<T>(
        &self,
        name: &str,
        params: impl Params,
        mut each: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut allowance = self.bytes.saturating_mul(MAX_GROWTH);
        let bounded = |row: &Row| {
            let values = (0..row.as_ref().column_count()).filter_map(|column| row.get_ref(column).ok());
            let size: usize = values.map(|value| 8 + value.as_bytes().map_or(0, <[u8]>::len)).sum();
            allowance = allowance.checked_sub(size as u64).ok_or_else(|| {
                let reason = "its rows add up to far more than its size".to_owned();
                rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(reason))
            })?;
            each(row)
        };
        self.read(|connection| connection.prepare_cached(sql(name))?.query_map(params, bounded)?.collect())
    }

    /// Runs the statement with this name, and converts its first row. Having none is damage.
    pub(super) fn row<T>(
        &self,
        name: &str,
        params: impl Params,
        each: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.read(|connection| connection.prepare_cached(sql(name))?.query_row(params, each))
    }

    pub fn damaged(&self, reason: impl ToString) -> Failure {
        Failure::damaged(&self.path, reason)
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(plain(path), flags)?;
    for off in [
        DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA,
        DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW,
        DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER,
    ] {
        connection.set_db_config(off, false)?;
    }
    connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, MAX_STATEMENT_BYTES)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.execute_batch(sql("begin_read"))?;
    Ok(connection)
}

/// A path that SQLite cannot take for a URI or for `:memory:`.
pub(super) fn plain(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// The names of the tables and indexes that the format does not have.
pub(super) fn unexpected_objects(connection: &Connection, schema: &Schema) -> rusqlite::Result<Vec<String>> {
    let mut statement = connection.prepare(sql("definitions"))?;
    let objects = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(schema.unexpected_objects(objects.collect::<rusqlite::Result<_>>()?))
}

fn file_size(path: &Path) -> Result<u64> {
    let metadata = path.metadata().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Failure::input(path, "there is no index here")
            .of_kind(FailureKind::NoIndex)
            .with_remedy(Remedy::BuildIndex),
        _ => Failure::io(path)(cause),
    })?;
    if !metadata.is_file() {
        return Err(Failure::input(path, "it is not a file"));
    }
    Ok(metadata.len())
}

/// Tells an index from other files by its header, before SQLite sees it.
fn read_format(path: &Path) -> Result<Format> {
    let mut header = Vec::new();
    File::open(path)
        .and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header))
        .map_err(Failure::io(path))?;
    if header.is_empty() {
        return Err(Failure::damaged(path, "it is empty"));
    }
    let field = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?));
    if field(APPLICATION_ID_AT) != Some(APPLICATION_ID) {
        return Err(Failure::input(path, "it is not a skilldb index").with_remedy(Remedy::ChooseIndex));
    }
    let version = field(USER_VERSION_AT).unwrap_or(0);
    let newest = Format::CURRENT.version();
    if version > newest {
        let reason = format!("it is in format {version} and this skilldb knows format {newest}");
        return Err(Failure::input(path, reason)
            .of_kind(FailureKind::NewerFormat)
            .with_remedy(Remedy::Upgrade));
    }
    Format::from_version(version).ok_or_else(|| Failure::damaged(path, "it has no format version"))
}

fn read_error(path: &Path, cause: rusqlite::Error) -> Failure {
    match cause.sqlite_error_code() {
        Some(
            ErrorCode::CannotOpen
            | ErrorCode::PermissionDenied
            | ErrorCode::DatabaseBusy
            | ErrorCode::OutOfMemory,
        ) => Failure::input(path, cause),
        _ => Failure::damaged(path, cause),
    }
}
