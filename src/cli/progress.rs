//! Progress on stderr: a bar on a terminal, and a plain line now and then in a job's log.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};

use super::output::note;
use crate::progress::{Listener, Progress};

const LOG_INTERVAL: Duration = Duration::from_secs(15);
const TEMPLATE: &str = "{msg} [{wide_bar}] {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left";

#[derive(Default)]
pub struct Meter(Mutex<Option<Stage>>);

struct Stage {
    label: String,
    bar: ProgressBar,
    logged: Instant,
}

impl Meter {
    /// Runs a job, and shows its progress until it ends.
    pub fn watching<T>(job: impl FnOnce(Listener) -> T) -> T {
        let meter = Self::default();
        job(&|progress| meter.update(progress))
    }

    fn update(&self, progress: Progress) {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (label, done, total) = match progress {
            Progress::Download { file, done, total, .. } => {
                (format!("downloading {file}"), done, total.unwrap_or(done))
            }
            Progress::Index { done, total, .. } => ("indexing".to_owned(), done, total),
            Progress::Finish => return *current = None,
            Progress::Wait => return note("Waiting for the refresh that is under way."),
        };
        current.take_if(|stage| stage.label != label);
        let Stage { label, bar, logged } = current.get_or_insert_with(|| Stage::new(label));
        bar.set_length(total);
        bar.set_position(done.max(bar.position()));
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            *logged = Instant::now();
            let (rate, left) = (HumanBytes(bar.per_sec() as u64), HumanDuration(bar.eta()));
            note(format_args!(
                "{label}: {} of {}, {rate}/s, {left} left",
                HumanBytes(done),
                HumanBytes(total)
            ));
        }
    }
}

impl Stage {
    fn new(label: String) -> Self {
        let bar = if io::stderr().is_terminal() { ProgressBar::no_length() } else { ProgressBar::hidden() };
        bar.set_style(
            ProgressStyle::with_template(TEMPLATE).expect("a valid template").progress_chars("=> "),
        );
        bar.set_message(label.clone());
        Self { label, bar, logged: Instant::now() }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
