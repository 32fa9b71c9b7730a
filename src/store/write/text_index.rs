//! The text index as it is built: sorted runs of posting lists, which are merged into one list for each term.
//!
//! The lists of a sealed file are one more run, so the entries that are carried over need no second reading.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Failure, Result};
use crate::skill::Kind;
use crate::store::open::plain;
use crate::store::postings::{ListJoiner, Segment, kind_of_key};
use crate::store::{EntryPostings, Store};

/// Postings held in memory before they are set aside in a file.
const RUN_BYTES: usize = 48 << 20;
const BATCH_TERMS: usize = 512;

/// Terms with their lists, in order of term.
type SortedRun = Box<dyn Iterator<Item = io::Result<(String, Vec<u8>)>>>;

pub struct TextIndex {
    /// The new file, beside which runs are kept.
    path: PathBuf,
    newest: Segment,
    set_aside: Vec<File>,
    sealed: Option<Store>,
    /// For the skills and for the documents of the sealed file, the new number of each that is carried over.
    new_numbers: [Vec<Option<u32>>; 2],
}

impl TextIndex {
    pub fn new(path: &Path, sealed: Option<Store>) -> Self {
        Self {
            path: path.to_owned(),
            newest: Segment::default(),
            set_aside: Vec::new(),
            sealed,
            new_numbers: Default::default(),
        }
    }

    /// Adds the entry that has this number among its kind. Entries must come in order.
    pub fn add(&mut self, kind: Kind, number: u32, postings: EntryPostings) -> Result<()> {
        match postings {
            EntryPostings::New(postings) => self.newest.add(number, postings),
            EntryPostings::Carried(old) => {
                let numbers = &mut self.new_numbers[kind as usize];
                numbers.resize(numbers.len().max(old as usize + 1), None);
                numbers[old as usize] = Some(number);
            }
        }
        if self.newest.bytes() > RUN_BYTES {
            let run = write_run(&self.path, std::mem::take(&mut self.newest));
            self.set_aside.push(run.map_err(|cause| Failure::unwritten(&self.path, cause))?);
        }
        Ok(())
    }

    /// Hands `take` batches of terms with their whole lists, in order of term, until it returns false.
    pub fn finish(self, mut take: impl FnMut(Vec<(String, Vec<u8>)>) -> bool) -> Result<()> {
        let mut runs: Vec<SortedRun> = self.set_aside.into_iter().map(read_run).collect();
        runs.push(Box::new(self.newest.into_lists().into_iter().map(Ok)));
        let own_runs = runs.len();
        if let Some(store) = self.sealed {
            runs.push(Box::new(store.into_all_postings().map(|row| row.map_err(io::Error::other))));
        }
        let next = |run: &mut SortedRun| {
            run.next().transpose().map_err(|cause| Failure::unwritten(&self.path, cause))
        };
        let mut heads: Vec<_> = runs.iter_mut().map(next).collect::<Result<_>>()?;
        let mut batch = Vec::new();
        let mut joiner = ListJoiner::default();
        while let Some(term) = heads.iter().flatten().map(|(term, _)| term).min().cloned() {
            for (place, head) in heads.iter_mut().enumerate() {
                let Some((_, list)) = head.take_if(|(own, _)| *own == term) else { continue };
                if place < own_runs {
                    joiner.add(&list, Some);
                } else {
                    let numbers = &self.new_numbers[kind_of_key(&term) as usize];
                    joiner.add(&list, |old| *numbers.get(old as usize)?);
                }
                *head = next(&mut runs[place])?;
            }
            let list = joiner.take();
            if !list.is_empty() {
                batch.push((term, list));
            }
            if batch.len() == BATCH_TERMS && !take(std::mem::take(&mut batch)) {
                return Ok(());
            }
        }
        take(batch);
        Ok(())
    }
}

/// The file has no name, so a killed run leaves nothing behind. Each term and each list follows its length.
fn write_run(beside: &Path, segment: Segment) -> io::Result<File> {
    let mut out = BufWriter::new(tempfile::tempfile_in(plain(beside).parent().unwrap_or(beside))?);
    for (term, list) in segment.into_lists() {
        for bytes in [term.as_bytes(), &list] {
            out.write_all(&(bytes.len() as u32).to_le_bytes())?;
            out.write_all(bytes)?;
        }
    }
    let mut file = out.into_inner()?;
    file.rewind()?;
    Ok(file)
}

fn read_run(file: File) -> SortedRun {
    fn bytes(reader: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        reader.read_exact(&mut length)?;
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
    let mut reader = BufReader::new(file);
    let mut next = move || {
        if reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let term = String::from_utf8(bytes(&mut reader)?).map_err(io::Error::other)?;
        Ok(Some((term, bytes(&mut reader)?)))
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::chunk::Card;
    use crate::skill::parse;
    use crate::store::Format;
    use crate::store::postings::SkillPostings;

    #[test]
    fn runs_that_were_set_aside_give_the_lists_of_one_run() {
        let folder = tempfile::tempdir().unwrap();
        let lists = |is_set_aside: bool| {
            let mut index = TextIndex::new(&folder.path().join("skills.db"), None);
            for (number, text) in (0..).zip(["Green tea.", "Black tea.", "Coffee.", "Green coffee and tea."])
            {
                let card = Card::of(&parse::skill("drink", "SKILL.md".into(), text.into()).unwrap().skill);
                let postings = SkillPostings::new(Format::CURRENT, &card, [text].into_iter());
                index.add(Kind::Skill, 100 * number, EntryPostings::New(postings)).unwrap();
                if is_set_aside && number % 2 == 0 {
                    index.set_aside.push(write_run(&index.path, std::mem::take(&mut index.newest)).unwrap());
                }
            }
            let mut lists = Vec::new();
            let keep = |batch: Vec<_>| {
                lists.extend(batch);
                true
            };
            index.finish(keep).unwrap();
            lists
        };
        assert_eq!(lists(false).len(), 5);
        assert_eq!(lists(true), lists(false));
    }
}
