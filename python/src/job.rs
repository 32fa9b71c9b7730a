//! Long calls. They run on threads of their own, while the caller's thread attends to signals and the callback.
//!
//! Each call has its own rayon pool. The global one would have no threads in a forked child.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use skilldb::{CancelHandle, FailureKind, Listener, Progress};

use crate::errors::{Error, Result};

/// Python runs its signal handlers only when it is asked to, and this is how often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
/// The callback hears of a stage's middle no more often than this.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// The command line does its work on a main thread, which has this much.
const STACK_BYTES: usize = 8 << 20;

/// The fields of `skilldb.Progress`: stage, done, total and file.
type Step = (&'static str, u64, Option<u64>, Option<String>);

enum Message<T> {
    /// The job waits until the sender is dropped, so it cannot publish before the callback has had its say.
    Step(Step, Sender<()>),
    Ended(thread::Result<Result<T>>),
}

#[derive(Default)]
pub struct Job<'py> {
    /// By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    pub progress: Option<Bound<'py, PyAny>>,
    /// An exception in a signal handler or in the callback cancels this.
    pub cancel: CancelHandle,
    /// How long that exception waits for the work to tidy up. After that, the work ends unattended.
    pub patience: Duration,
}

impl<'py> Job<'py> {
    pub fn run<T: Send + 'static>(
        self,
        py: Python<'py>,
        work: impl FnOnce(Listener) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|cause| Error::of(FailureKind::System, format!("could not start a thread: {cause}")))?;
        let (sender, mut messages) = channel();
        let is_heard = self.progress.is_some();
        pool.spawn(move || {
            let last = Mutex::new(None);
            let listener = |progress: Progress| {
                if is_heard {
                    tell(progress, &last, &sender);
                }
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&listener)));
            drop(sender.send(Message::Ended(outcome)));
        });

        match self.attend(py, &mut messages) {
            Ok(outcome) => Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))?),
            Err(exception) => {
                let deadline = Instant::now() + self.patience;
                let left = move || deadline.saturating_duration_since(Instant::now());
                py.detach(move || while let Ok(Message::Step(..)) = messages.recv_timeout(left()) {});
                Err(exception)
            }
        }
    }

    /// Waits for the work to end. If Python raises an exception first, it cancels the work.
    fn attend<T: Send>(
        &self,
        py: Python<'py>,
        messages: &mut Receiver<Message<T>>,
    ) -> PyResult<thread::Result<Result<T>>> {
        let cancel = |_: &PyErr| self.cancel.cancel();
        loop {
            let messages = &mut *messages;
            match py.detach(move || messages.recv_timeout(SIGNAL_INTERVAL)) {
                Ok(Message::Ended(outcome)) => return Ok(outcome),
                Ok(Message::Step(step, _waiting)) => {
                    if let Some(callback) = &self.progress {
                        callback.call1(step).inspect_err(cancel)?;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("the work always says how it ended"),
            }
            py.check_signals().inspect_err(cancel)?;
        }
    }
}

/// Hands a step to the calling thread, and waits for it. `last` is the one that was told last, with its time.
fn tell<T>(progress: Progress, last: &Mutex<Option<(Step, Instant)>>, sender: &Sender<Message<T>>) {
    let step: Step = match progress {
        Progress::Download { file, done, total, .. } => ("download", done, total, Some(file.to_owned())),
        Progress::Index { done, total, .. } => ("index", done, Some(total), None),
        Progress::Finish => ("finish", 0, None, None),
        _ => return,
    };
    let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
    let (stage, done, total, file) = &step;
    let is_news = last.as_ref().is_none_or(|((told_stage, told, _, told_file), at)| {
        let is_due = Some(*done) == *total || at.elapsed() >= PROGRESS_INTERVAL;
        (stage, file) != (told_stage, told_file) || (done > told && is_due)
    });
    if is_news {
        let (waiting, heard) = channel();
        drop(sender.send(Message::Step(step.clone(), waiting)));
        let _ = heard.recv();
        *last = Some((step, Instant::now()));
    }
}
