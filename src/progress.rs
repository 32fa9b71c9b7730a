//! How a long job reports on itself. The library prints nothing.

/// A step forward in a long job.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A model file is being fetched.
    #[non_exhaustive]
    Download {
        /// The file's name.
        file: &'a str,
        /// Bytes received.
        done: u64,
        /// Its size, where the server gives one.
        total: Option<u64>,
    },
    /// Skills are being read, embedded and stored.
    #[non_exhaustive]
    Index {
        /// Bytes of Markdown dealt with.
        done: u64,
        /// Bytes of Markdown in the library.
        total: u64,
    },
    /// Overlaps are being computed and the file published.
    Finish,
    /// Another run is refreshing the same index of installed skills, and this one waits for it to end.
    Wait,
}

/// A listener, which any worker thread may call.
pub type Listener<'a> = &'a (dyn Fn(Progress) + Sync);
