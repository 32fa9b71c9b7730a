//! Opening a file for reading, which may be anyone's and in any state.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, ffi};

use super::checksum::TABLES;
use super::{schema, sql};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::store::Settings;

/// "SKDB".
pub(super) const APPLICATION_ID: u32 = crate::files::INDEX_APPLICATION_ID;
/// The version of the file format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// How many times the file's size one statement may return. Joins repeat a little; a crafted file, without end.
const MAX_GROWTH: u64 = 4;
/// No statement, here or in the schema, comes near this many bytes.
const MAX_STATEMENT_BYTES: i32 = 1 << 14;

/// An open index. It keeps reading the file that it opened, even after a new one takes its name.
pub struct Store {
    pub path: PathBuf,
    pub settings: Settings,
    pub bytes: u64,
    connection: Mutex<Connection>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = check_header(path)?;
        let failed = |cause| read_error(path, cause);
        let connection = connect(path).map_err(failed)?;
        // Queries read only our own tables, so other strangers are left for `verify` to report.
        let is_ours = |name: &String| TABLES.iter().any(|table| table.eq_ignore_ascii_case(name));
        if let Some(name) = schema::strangers(&connection).map_err(failed)?.into_iter().find(is_ours) {
            return Err(Failure::damaged(path, format!("its table {name} is not as skilldb defines it")));
        }
        let settings: String =
            connection.query_row(sql("meta"), ["settings"], |row| row.get(0)).map_err(failed)?;
        let settings: Settings = serde_json::from_str(&settings)
            .map_err(|cause| Failure::damaged(path, format!("its settings: {cause}")))?;
        settings
            .model
            .check_shape()
            .map_err(|reason| Failure::damaged(path, format!("its model: {reason}")))?;
        Ok(Self { path: path.to_owned(), settings, bytes, connection: Mutex::new(connection) })
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        // Readers change nothing, so a panic in one leaves the connection sound.
        read(&self.connection.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|cause| read_error(&self.path, cause))
    }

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

/// Tells our files from others by their bytes, before SQLite sees them. Returns the file's size.
fn check_header(path: &Path) -> Result<u64> {
    let metadata = path.metadata().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Failure::input(path, "there is no index here")
            .of_kind(FailureKind::NoIndex)
            .with_remedy(Remedy::BuildIndex),
        _ => Failure::io(path)(cause),
    })?;
    if !metadata.is_file() {
        return Err(Failure::input(path, "it is not a file"));
    }
    let mut header = Vec::new();
    File::open(path).and_then(|file| file.take(100).read_to_end(&mut header)).map_err(Failure::io(path))?;
    let field =
        |at: usize| header.get(at..).and_then(<[u8]>::first_chunk).map(|bytes| u32::from_be_bytes(*bytes));
    match (field(68), field(60)) {
        _ if header.is_empty() => Err(Failure::damaged(path, "it is empty")),
        (Some(APPLICATION_ID), Some(FORMAT_VERSION)) => Ok(metadata.len()),
        (Some(APPLICATION_ID), Some(version)) if version > FORMAT_VERSION => Err(Failure::input(
            path,
            format!("it is in format {version} and this skilldb knows format {FORMAT_VERSION}"),
        )
        .of_kind(FailureKind::NewerFormat)
        .with_remedy(Remedy::Upgrade)),
        (Some(APPLICATION_ID), _) => Err(Failure::damaged(path, "it has no format version")),
        _ => Err(Failure::input(path, "it is not a skilldb index").with_remedy(Remedy::ChooseIndex)),
    }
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

/// Makes sqlite-vec's functions and tables available on this one connection.
#[allow(unsafe_code)]
pub(super) fn load_sqlite_vec(connection: &Connection) -> rusqlite::Result<()> {
    type Init = unsafe extern "C" fn(
        *mut ffi::sqlite3,
        *mut *mut std::ffi::c_char,
        *const ffi::sqlite3_api_routines,
    ) -> std::ffi::c_int;
    let mut message = std::ptr::null_mut();
    // SAFETY: the crate declares its entry point without arguments, but it is an ordinary extension's.
    // It is compiled into the same SQLite, so it ignores the table of routines. Freeing null is allowed.
    let status = unsafe {
        let init = std::mem::transmute::<*const (), Init>(sqlite_vec::sqlite3_vec_init as *const ());
        let status = init(connection.handle(), &raw mut message, std::ptr::null());
        ffi::sqlite3_free(message.cast());
        status
    };
    if status == ffi::SQLITE_OK {
        Ok(())
    } else {
        Err(rusqlite::Error::SqliteFailure(ffi::Error::new(status), None))
    }
}
