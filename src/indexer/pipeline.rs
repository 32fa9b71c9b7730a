//! Three stages on three threads, joined by short queues: prepare and tokenise, embed, write.
//!
//! The middle stage does nothing but run the model, so that a GPU stays fed. Batches keep the order of
//! the ids, so the file does not depend on the threads, and memory holds only a few of them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Instant;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Report;
use super::cache::VectorCache;
use super::library::Library;
use super::prepare::{Prepared, Preparer};
use super::source::Source;
use super::workspace::Workspace;
use crate::error::{Failure, Result};
use crate::math::thread_pool;
use crate::model::{Embedder, Role, Tokens};
use crate::progress::{Listener, Progress};
use crate::skill::Problems;
use crate::skill::chunk::Window;
use crate::store::keys::VectorKey;
use crate::store::{Provenance, Settings, Store, StoredVector, Writer};

/// Markdown in a batch, for each of the embedder's lanes: several seconds' work for a core.
const BATCH_BYTES: u64 = 256 << 10;
/// A bundle's other files need no embedding, so this many of their bytes count as one.
const ASSET_DISCOUNT: u64 = 32;
/// Tokens embedded between writes to the journal, for each lane: a core's work for 2 seconds, or 20 in f32.
const JOURNAL_TOKENS: usize = 16 << 10;
/// A card longer than this many windows has its end left unread. Text search still covers it.
const MAX_CARD_WINDOWS: usize = 16;

struct Batch {
    skills: Vec<Prepared>,
    /// The texts that have no vector yet, longest first, so that no core waits long for another at the end.
    missing: Vec<(VectorKey, Tokens)>,
    bytes: u64,
}

enum ToWrite {
    Vectors(Vec<StoredVector>),
    /// All of whose vectors have been sent.
    Skills(Vec<Prepared>),
}

pub struct Pipeline<'a> {
    /// By id.
    pub sources: &'a [Source<'a>],
    pub embedder: &'a Embedder,
    pub settings: &'a Settings,
    pub keep_going: bool,
    pub listener: Listener<'a>,
}

impl Pipeline<'_> {
    /// Writes every skill into the workspace's new file, taking vectors and cuts from the `earlier` ones.
    pub fn run(
        &self,
        workspace: &Workspace,
        earlier: &[&Store],
        resume: bool,
        problems: &mut Problems,
    ) -> Result<(Library, Report)> {
        let encoder = &self.embedder.encoder;
        let window = Window {
            room: encoder.opening(Role::Passage)?.1,
            token_starts: &|text| encoder.tokenizer.starts(text),
        };
        let known_cuts = earlier.iter().map(|store| store.cuts()).collect::<Result<Vec<_>>>()?;
        let preparer = Preparer {
            settings: self.settings,
            window,
            known_cuts: known_cuts.into_iter().flatten().collect(),
        };
        let mut cache = VectorCache::new(earlier, workspace, self.settings.model.dimensions, resume)?;
        let mut library =
            Library::new(Writer::create(&workspace.building, self.settings, &self.embedder.model)?);

        let (known, mut report) = (cache.keys().collect(), Report::default());
        let ((to_embed, prepared), (to_write, embedded)) = (sync_channel(1), sync_channel(2));
        // A stage that fails drops its ends of the queues, which stops the other two.
        std::thread::scope(|scope| {
            let preparing = scope.spawn(|| self.prepare(&preparer, known, to_embed, problems));
            let writing = scope.spawn(|| write(embedded, &mut cache, &mut library));
            let embedding = self.embed(prepared, to_write, &mut report);
            let [preparing, writing] = [preparing, writing]
                .map(|stage| stage.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            preparing.and(embedding).and(writing)
        })?;
        (report.skills, report.chunks, report.reused) = (library.ids().len(), library.chunks, cache.reused);
        Ok((library, report))
    }

    fn prepare(
        &self,
        preparer: &Preparer,
        mut known: HashSet<VectorKey>,
        queue: SyncSender<Batch>,
        problems: &mut Problems,
    ) -> Result<()> {
        let (pool, mut rest) = (thread_pool(self.embedder.workers.count())?, self.sources);
        while !rest.is_empty() {
            let (mut count, mut weight) = (0, 0);
            while count < rest.len() && weight < BATCH_BYTES * self.embedder.lanes() as u64 {
                weight += rest[count].text_bytes() + rest[count].asset_bytes() / ASSET_DISCOUNT;
                count += 1;
            }
            let (sources, after) = rest.split_at(count);
            rest = after;
            let prepare = |source: &Source| {
                let mut problems = Problems::default();
                Ok((
                    source.load(&mut problems)?.map(|loaded| preparer.prepare(loaded)).transpose()?,
                    problems,
                ))
            };
            let mut skills = Vec::new();
            for (skill, more) in
                pool.install(|| sources.par_iter().map(prepare).collect::<Result<Vec<_>>>())?
            {
                skills.extend(skill);
                problems.extend(more);
            }
            problems.refuse_unreadable(self.keep_going)?;
            let missing = pool.install(|| self.tokenise_missing(&skills, &mut known))?;
            if queue
                .send(Batch { skills, missing, bytes: sources.iter().map(Source::text_bytes).sum() })
                .is_err()
            {
                break;
            }
        }
        Ok(())
    }

    fn tokenise_missing(
        &self,
        skills: &[Prepared],
        known: &mut HashSet<VectorKey>,
    ) -> Result<Vec<(VectorKey, Tokens)>> {
        let texts: Vec<_> =
            skills.iter().flat_map(|skill| &skill.texts).filter(|(key, _)| known.insert(*key)).collect();
        if !texts.is_empty() && self.embedder.precision != self.settings.precision {
            let reason = "the files lack vectors that this version needs, at a precision that they cannot supply; \
                build them again with it";
            return Err(Failure::invalid(reason));
        }
        let tokenise = |(key, text): &(VectorKey, String)| {
            Ok((*key, self.embedder.encoder.tokenise(text, Role::Passage, MAX_CARD_WINDOWS)?))
        };
        let mut missing: Vec<_> = texts.into_par_iter().map(tokenise).collect::<Result<_>>()?;
        missing.sort_by_key(|(_, tokens)| std::cmp::Reverse(tokens.count()));
        Ok(missing)
    }

    fn embed(&self, batches: Receiver<Batch>, queue: SyncSender<ToWrite>, report: &mut Report) -> Result<()> {
        let (mut done, total) = (0, self.sources.iter().map(Source::text_bytes).sum());
        let on_gpu = self.embedder.is_on_gpu().into();
        (self.listener)(Progress::Index { done, total });
        for Batch { skills, missing, bytes } in batches {
            let (work, worked) =
                (missing.iter().map(|(_, tokens)| tokens.count() as u64).sum::<u64>(), AtomicU64::new(0));
            let advance = |tokens: &Tokens| {
                let worked = worked.fetch_add(tokens.count() as u64, Ordering::Relaxed);
                (self.listener)(Progress::Index { done: done + bytes * worked / work, total });
            };
            let (mut unsaved, limit) = (0, JOURNAL_TOKENS * self.embedder.lanes());
            let fills_slice = |(_, tokens): &(VectorKey, Tokens)| {
                unsaved = if unsaved >= limit { 0 } else { unsaved } + tokens.count();
                unsaved >= limit
            };
            for texts in missing.split_inclusive(fills_slice) {
                let start = Instant::now();
                let embeddings = self
                    .embedder
                    .run(&texts.iter().map(|(_, tokens)| tokens).collect::<Vec<_>>(), &advance)?;
                report.embed_seconds += start.elapsed().as_secs_f64();
                let stored = texts.iter().zip(embeddings).map(|(&(key, _), embedding)| {
                    StoredVector::new(Provenance { key, on_gpu }, &embedding.vector)
                });
                if queue.send(ToWrite::Vectors(stored.collect())).is_err() {
                    return Ok(());
                }
            }
            (report.embedded, report.tokens) =
                (report.embedded + missing.len(), report.tokens + work as usize);
            if queue.send(ToWrite::Skills(skills)).is_err() {
                break;
            }
            done += bytes;
            (self.listener)(Progress::Index { done, total });
        }
        Ok(())
    }
}

fn write(queue: Receiver<ToWrite>, cache: &mut VectorCache, library: &mut Library) -> Result<()> {
    queue.into_iter().try_for_each(|item| match item {
        ToWrite::Vectors(vectors) => cache.add(&vectors),
        ToWrite::Skills(skills) => skills.into_iter().try_for_each(|skill| {
            let vectors: Vec<_> = skill.texts.iter().map(|(key, _)| cache.get(key)).collect::<Result<_>>()?;
            library.add(skill, &vectors)
        }),
    })
}
