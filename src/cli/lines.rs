//! JSON lines on stdin, for the commands that answer each with a line.

use std::io::{self, BufRead};
use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

/// The most lines handed over at once.
const BATCH_LINES: usize = 512;

/// Hands `answer` the lines that have arrived, in order, until the input ends or a line is bad.
///
/// A file comes in large batches that keep every core busy; a program that waits for each answer gets it at once.
pub fn for_each_batch<T: DeserializeOwned>(
    example: &str,
    mut answer: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    let (sender, arrived) = sync_channel(BATCH_LINES);
    std::thread::spawn(move || {
        (1..).zip(io::stdin().lock().lines()).try_for_each(|line: (usize, _)| sender.send(line))
    });
    while let Ok(first) = arrived.recv() {
        let (mut batch, mut fault) = (Vec::new(), None);
        for (number, line) in [first].into_iter().chain(arrived.try_iter().take(BATCH_LINES - 1)) {
            match parse(line)
                .with_context(|| format!("line {number} of the input is not JSON like {example}"))
            {
                Ok(item) => batch.extend(item),
                Err(cause) => {
                    fault = Some(cause);
                    break;
                }
            }
        }
        answer(batch)?;
        fault.map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(line: io::Result<String>) -> Result<Option<T>> {
    let line = line?;
    match line.trim_start_matches('\u{feff}').trim() {
        "" => Ok(None),
        // The position that serde appends would always say line 1.
        json => serde_json::from_str(json)
            .map(Some)
            .map_err(|cause| anyhow!(cause.to_string().replace(" line 1", ""))),
    }
}
