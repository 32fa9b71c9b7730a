//! The sqlite-vec extension. The writer loads it to create its tables, whose blocks skilldb writes and reads itself.

use rusqlite::{Connection, ffi};

/// Makes sqlite-vec's functions and tables available on this one connection.
#[allow(unsafe_code)]
pub(super) fn load(connection: &Connection) -> rusqlite::Result<()> {
    type Init = unsafe extern "C" fn(
        *mut ffi::sqlite3,
        *mut *mut std::ffi::c_char,
        *const ffi::sqlite3_api_routines,
    ) -> std::ffi::c_int;
    let mut message = std::ptr::null_mut();
    // SAFETY: the crate declares its entry point without arguments, but it is an ordinary extension's.
    // It is compiled into the same SQLite, so it ignores the table of routines. Freeing null is allowed.
    let status = unsafe {
        let init = std::mem::transmute::<*const (), Init>(::sqlite_vec::sqlite3_vec_init as *const ());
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
