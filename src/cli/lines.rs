//! JSON lines on stdin, for the commands that answer each with a line.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::sync_channel;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;

use crate::text::{decode, without_lone_surrogates};

/// The most lines handed over at once.
const BATCH_LINES: usize = 512;
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Hands `answer` the lines that have arrived and their numbers, until the input ends or a line is bad.
///
/// A file comes in large batches that keep every core busy; a program that waits for each answer gets it at once.
pub fn for_each_batch<T: DeserializeOwned>(
    example: &str,
    mut answer: impl FnMut(Vec<T>, &[usize]) -> Result<()>,
) -> Result<()> {
    let (sender, arrived) = sync_channel(BATCH_LINES);
    std::thread::spawn(move || {
        (1..).zip(lines(io::stdin().lock())).try_for_each(|line: (usize, _)| sender.send(line))
    });
    while let Ok(first) = arrived.recv() {
        let mut batch = Vec::new();
        let mut numbers = Vec::new();
        let mut fault = None;
        for (number, line) in [first].into_iter().chain(arrived.try_iter().take(BATCH_LINES - 1)) {
            match line.and_then(|line| parse(&line)) {
                Ok(None) => {}
                Ok(Some(item)) => {
                    batch.push(item);
                    numbers.push(number);
                }
                Err(cause) => {
                    fault =
                        Some(cause.context(format!("line {number} of the input is not JSON like {example}")));
                    break;
                }
            }
        }
        answer(batch, &numbers)?;
        fault.map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// Decoded as files are.
fn lines(mut input: impl BufRead) -> impl Iterator<Item = Result<String>> {
    let mut read = move || -> Result<Option<String>> {
        let (mut bytes, mut limited) = (Vec::new(), input.by_ref().take(MAX_LINE_BYTES));
        limited.read_until(b'\n', &mut bytes)?;
        // Only UTF-16 has NUL bytes, and a byte does not end its lines.
        if bytes.contains(&0) || bytes.starts_with(b"\xFF\xFE") {
            limited.read_to_end(&mut bytes)?;
        }
        if limited.limit() == 0 {
            bail!("it is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        }
        Ok((!bytes.is_empty()).then_some(decode(&bytes).map_err(anyhow::Error::msg)?.text))
    };
    std::iter::from_fn(move || read().transpose()).flat_map(|text| match text {
        Ok(text) => text.lines().map(|line| Ok(line.to_owned())).collect(),
        Err(cause) => vec![Err(cause)],
    })
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<Option<T>> {
    match line.trim() {
        "" => Ok(None),
        // The position that serde appends would always say line 1.
        json => serde_json::from_str(&without_lone_surrogates(json))
            .map(Some)
            .map_err(|cause| anyhow!(cause.to_string().replace(" line 1", ""))),
    }
}
