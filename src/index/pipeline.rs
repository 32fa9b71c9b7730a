//! Three stages on three threads, joined by queues of one batch each: prepare, embed, write.
//!
//! Batches keep the order of the ids and each text is embedded alone, so the file's content does
//! not depend on the threads. Memory holds five batches at most, whatever the library's size.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Instant;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::Report;
use super::cache::VectorCache;
use super::library::Library;
use super::prepare::{Prepared, Preparer};
use crate::embed::{Embedder, Role};
use crate::error::Result;
use crate::record::{Listener, Progress, Vector, VectorKey, quantise};
use crate::walk::{FoundSkill, Problems};

/// Markdown in a batch, for each thread: several seconds of embedding.
const BATCH_BYTES: u64 = 256 << 10;
/// Texts embedded between writes to the journal, for each thread: about two seconds' work.
const JOURNAL_TEXTS: usize = 128;
/// A card longer than this many windows has its end left unread. Text search still covers it.
const MAX_CARD_WINDOWS: usize = 16;

struct Batch {
    skills: Vec<Prepared>,
    bytes: u64,
}

type Embedded = (Prepared, Vec<(VectorKey, Vector)>);

pub struct Pipeline<'a> {
    pub found: &'a [FoundSkill],
    pub preparer: Preparer<'a>,
    pub embedder: &'a Embedder,
    pub pool: ThreadPool,
    pub keep_going: bool,
    pub listener: Listener<'a>,
}

impl Pipeline<'_> {
    pub fn run(
        &self,
        cache: &mut VectorCache,
        library: &mut Library,
        problems: &mut Problems,
        report: &mut Report,
    ) -> Result<()> {
        let (to_embed, prepared) = sync_channel(1);
        let (to_write, embedded) = sync_channel::<Vec<Embedded>>(1);
        // A stage that fails drops its ends of the queues, which stops the other two.
        std::thread::scope(|scope| {
            let preparing = scope.spawn(|| self.prepare(to_embed, problems));
            let writing = scope.spawn(|| {
                embedded.into_iter().flatten().try_for_each(|(skill, vectors)| library.add(skill, &vectors))
            });
            let embedding = self.embed(prepared, to_write, cache, report);
            let [preparing, writing] = [preparing, writing]
                .map(|stage| stage.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            preparing.and(embedding).and(writing)
        })
    }

    fn prepare(&self, queue: SyncSender<Batch>, problems: &mut Problems) -> Result<()> {
        let mut rest = self.found;
        while !rest.is_empty() {
            let (mut count, mut bytes) = (0, 0);
            while count < rest.len() && bytes < BATCH_BYTES * self.pool.current_num_threads() as u64 {
                bytes += size_of_skill(&rest[count]);
                count += 1;
            }
            let prepare = |found| {
                let mut problems = Problems::default();
                Ok((self.preparer.prepare(found, &mut problems)?, problems))
            };
            let outcomes: Vec<_> =
                self.pool.install(|| rest[..count].par_iter().map(prepare).collect::<Result<_>>())?;
            rest = &rest[count..];
            let mut skills = Vec::new();
            for (skill, more) in outcomes {
                skills.extend(skill);
                problems.extend(more);
            }
            problems.refuse_unreadable(self.keep_going)?;
            if queue.send(Batch { skills, bytes }).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn embed(
        &self,
        batches: Receiver<Batch>,
        queue: SyncSender<Vec<Embedded>>,
        cache: &mut VectorCache,
        report: &mut Report,
    ) -> Result<()> {
        let (mut done, total) = (0, self.found.iter().map(size_of_skill).sum());
        (self.listener)(Progress::Index { done, total });
        for Batch { skills, bytes } in batches {
            let mut seen = HashSet::new();
            let texts = skills.iter().flat_map(|skill| &skill.texts);
            let mut missing: Vec<_> =
                texts.filter(|(key, _)| !cache.contains(key) && seen.insert(key)).collect();
            // Longest first, so that no core waits long for another at the end.
            missing.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));
            let (work, worked) =
                (missing.iter().map(|(_, text)| text.len() as u64 + 1).sum::<u64>(), AtomicU64::new(0));
            for texts in missing.chunks(JOURNAL_TEXTS * self.pool.current_num_threads()) {
                let start = Instant::now();
                let embeddings = self.embedder.workers.map(texts, |(key, text)| {
                    let embedding = self.embedder.encoder.encode(text, Role::Passage, MAX_CARD_WINDOWS)?;
                    let worked = worked.fetch_add(text.len() as u64 + 1, Ordering::Relaxed);
                    (self.listener)(Progress::Index { done: done + bytes * worked / work, total });
                    Ok(((*key, quantise(&embedding.vector).0), embedding.tokens))
                });
                let (vectors, tokens): (Vec<_>, Vec<_>) = embeddings.into_iter().collect::<Result<_>>()?;
                report.embed_seconds += start.elapsed().as_secs_f64();
                report.embedded += vectors.len();
                report.tokens += tokens.iter().sum::<usize>();
                cache.add(&vectors)?;
            }
            let with_vectors = |skill: Prepared| {
                let vectors =
                    skill.texts.iter().map(|(key, _)| Ok((*key, cache.get(key)?))).collect::<Result<_>>()?;
                Ok((skill, vectors))
            };
            if queue.send(skills.into_iter().map(with_vectors).collect::<Result<_>>()?).is_err() {
                break;
            }
            done += bytes;
            (self.listener)(Progress::Index { done, total });
        }
        Ok(())
    }
}

fn size_of_skill(skill: &FoundSkill) -> u64 {
    skill.files.iter().map(|file| file.size).sum()
}
