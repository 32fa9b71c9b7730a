//! Three stages on three threads, joined by short queues: prepare and tokenise, embed, write.
//!
//! The middle stage does nothing but run the model, so that a GPU stays fed. Batches keep the order of
//! the ids, so the file does not depend on the threads, and memory holds only a few of them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Instant;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Report;
use super::builder::IndexBuilder;
use super::cache::ReusableVectors;
use super::examples::OutsideExamples;
use super::input::SkillInput;
use super::prepare::{KeyedText, PreparedSkill, Preparer};
use super::run::Run;
use crate::error::{Failure, Result};
use crate::math::{joined, thread_pool};
use crate::model::{Embedder, Role, Tokens};
use crate::progress::Progress;
use crate::skill::chunk::Window;
use crate::skill::{Problems, Source};
use crate::store::keys::VectorKey;
use crate::store::{Settings, Store, StoredVector, VectorOrigin, Writer};

/// Markdown in a batch, for each of the embedder's lanes: several seconds' work for a core.
const BATCH_BYTES: u64 = 256 << 10;
/// A bundle's other files need no embedding, so this many of their bytes count as one.
const ASSET_DISCOUNT: u64 = 32;
/// Tokens embedded between writes to the journal, for each lane: a core's work for 2 seconds, or 20 in f32.
const JOURNAL_TOKENS: u64 = 16 << 10;
/// Cutting this much Markdown afresh takes less time than listing the cuts of a large earlier file.
const QUICKLY_CUT_BYTES: u64 = 1 << 20;
/// A card longer than this many windows has its end left unread. Text search still covers it.
const MAX_CARD_WINDOWS: usize = 16;

struct SkillBatch {
    skills: Vec<PreparedSkill>,
    /// The texts that have no vector yet, longest first, so that no core waits long for another at the end.
    missing: Vec<(VectorKey, Tokens)>,
    /// The size of the skills' Markdown, for reporting progress.
    bytes: u64,
}

/// What the embedding stage hands to the writing stage.
enum ToWrite {
    Vectors(Vec<StoredVector>),
    /// Skills whose vectors have all been sent.
    Skills(Vec<PreparedSkill>),
}

pub struct Pipeline<'a> {
    pub run: &'a Run<'a>,
    /// The skills by id, and then the documents.
    pub inputs: &'a [SkillInput<'a>],
    pub examples: &'a OutsideExamples,
    /// What the inputs' placements refer to.
    pub sources: &'a [Source],
    pub embedder: &'a Embedder,
    pub settings: &'a Settings,
    /// The file that inputs are carried over from.
    pub sealed: Option<&'a Store>,
    pub keep_going: bool,
}

impl Pipeline<'_> {
    /// Writes every skill into the workspace's new file, taking vectors and cuts from the `earlier` ones.
    pub fn write_skills(
        &self,
        earlier: &[&Store],
        resume: bool,
        problems: &mut Problems,
    ) -> Result<(IndexBuilder, Report)> {
        let encoder = &self.embedder.encoder;
        let window = Window {
            room: encoder.opening(Role::Passage)?.1,
            token_starts: &|text| encoder.tokenizer.starts(text),
        };
        let mut known_cuts = HashMap::new();
        let fresh = self.inputs.iter().filter(|input| !matches!(input, SkillInput::Carried { .. }));
        if fresh.map(SkillInput::text_bytes).sum::<u64>() > QUICKLY_CUT_BYTES {
            for store in earlier {
                known_cuts.extend(store.cuts()?);
            }
        }
        let &Self { settings, embedder, examples, .. } = self;
        let preparer = Preparer { settings, embedder, examples, window, known_cuts };
        let workspace = &self.run.workspace;
        let mut cache = ReusableVectors::new(earlier, workspace, self.settings.model.dimensions, resume)?;
        let known_keys = cache.keys().collect();
        let mut builder = IndexBuilder::new(
            Writer::create(&workspace.building, self.settings, &self.embedder.model, self.sealed)?,
            self.sources,
            self.sealed.map(Store::near_card_pairs).transpose()?.unwrap_or_default(),
        );
        let mut report = Report::default();

        let (to_embed, prepared) = sync_channel(1);
        let (to_write, embedded) = sync_channel(2);
        // A stage that fails drops its ends of the queues, which stops the other two.
        std::thread::scope(|scope| {
            let preparing = scope.spawn(|| self.prepare(&preparer, known_keys, to_embed, problems));
            let writing = scope.spawn(|| write(embedded, &mut cache, &mut builder));
            let embedding = self.embed(prepared, to_write, &mut report);
            let [preparing, writing] = [preparing, writing].map(joined);
            preparing.and(embedding).and(writing)
        })?;
        builder.describe(&mut report);
        report.reused = cache.reused;
        Ok((builder, report))
    }

    /// The first stage, which reads, cuts and tokenises the skills a batch at a time.
    fn prepare(
        &self,
        preparer: &Preparer,
        mut known: HashSet<VectorKey>,
        queue: SyncSender<SkillBatch>,
        problems: &mut Problems,
    ) -> Result<()> {
        let pool = thread_pool(self.embedder.workers.count())?;
        let weight = |input: &SkillInput| input.text_bytes() + input.asset_bytes() / ASSET_DISCOUNT;
        for inputs in split_by_weight(self.inputs, BATCH_BYTES * self.embedder.lanes() as u64, weight) {
            self.run.check_cancelled()?;
            let skills = pool.install(|| prepare_skills(inputs, preparer, problems))?;
            problems.refuse_unreadable(self.keep_going)?;
            let missing = pool.install(|| self.tokenise_missing(&skills, &mut known))?;
            let bytes = inputs.iter().map(SkillInput::text_bytes).sum();
            if queue.send(SkillBatch { skills, missing, bytes }).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Tokenises the texts whose keys are not `known`, and adds those keys.
    fn tokenise_missing(
        &self,
        skills: &[PreparedSkill],
        known: &mut HashSet<VectorKey>,
    ) -> Result<Vec<(VectorKey, Tokens)>> {
        let texts: Vec<_> =
            skills.iter().flat_map(|skill| &skill.texts).filter(|text| known.insert(text.key)).collect();
        if !texts.is_empty() && self.embedder.precision != self.settings.precision {
            let reason = "the files lack vectors that this version needs, at a precision that they cannot supply; \
                build them again with it";
            return Err(Failure::invalid(reason));
        }
        let tokenise = |KeyedText { key, sort, text }: &KeyedText| {
            Ok((*key, self.embedder.tokenise(text, *sort, MAX_CARD_WINDOWS)?))
        };
        let mut missing: Vec<_> = texts.into_par_iter().map(tokenise).collect::<Result<_>>()?;
        missing.sort_by_key(|(_, tokens)| std::cmp::Reverse(tokens.count()));
        Ok(missing)
    }

    /// The second stage, which runs the model and reports progress.
    fn embed(
        &self,
        batches: Receiver<SkillBatch>,
        queue: SyncSender<ToWrite>,
        report: &mut Report,
    ) -> Result<()> {
        let total = self.inputs.iter().map(SkillInput::text_bytes).sum();
        let mut done = 0;
        (self.run.listener)(Progress::Index { done, total });
        for SkillBatch { skills, missing, bytes } in batches {
            let weight = |(_, tokens): &(VectorKey, Tokens)| tokens.count() as u64;
            let batch_tokens: u64 = missing.iter().map(weight).sum();
            let embedded_tokens = AtomicU64::new(0);
            let advance = |tokens: &Tokens| {
                let embedded = embedded_tokens.fetch_add(tokens.count() as u64, Ordering::Relaxed);
                (self.run.listener)(Progress::Index { done: done + bytes * embedded / batch_tokens, total });
            };
            for texts in split_by_weight(&missing, JOURNAL_TOKENS * self.embedder.lanes() as u64, weight) {
                self.run.check_cancelled()?;
                let start = Instant::now();
                let vectors = self.vectors(texts, &advance)?;
                report.embed_seconds += start.elapsed().as_secs_f64();
                if queue.send(ToWrite::Vectors(vectors)).is_err() {
                    return Ok(());
                }
            }
            report.embedded += missing.len();
            report.tokens += batch_tokens as usize;
            if queue.send(ToWrite::Skills(skills)).is_err() {
                break;
            }
            done += bytes;
            (self.run.listener)(Progress::Index { done, total });
        }
        Ok(())
    }

    fn vectors(
        &self,
        texts: &[(VectorKey, Tokens)],
        advance: &(dyn Fn(&Tokens) + Sync),
    ) -> Result<Vec<StoredVector>> {
        let on_gpu = self.embedder.is_on_gpu().into();
        let tokens: Vec<&Tokens> = texts.iter().map(|(_, tokens)| tokens).collect();
        let embeddings = self.embedder.run(&tokens, advance)?;
        let origins = texts.iter().map(|&(key, _)| VectorOrigin { key, on_gpu });
        Ok(origins
            .zip(embeddings)
            .map(|(origin, embedding)| StoredVector::new(origin, &embedding.vector))
            .collect())
    }
}

/// Prepares the usable skills in parallel. Skills and problems keep the order of the inputs.
fn prepare_skills(
    inputs: &[SkillInput],
    preparer: &Preparer,
    problems: &mut Problems,
) -> Result<Vec<PreparedSkill>> {
    let prepare = |input: &SkillInput| {
        let mut own_problems = Problems::default();
        let skill = preparer.prepare(input, &mut own_problems)?;
        Ok((skill, own_problems))
    };
    let mut skills = Vec::new();
    for (skill, own_problems) in inputs.par_iter().map(prepare).collect::<Result<Vec<_>>>()? {
        skills.extend(skill);
        problems.extend(own_problems);
    }
    Ok(skills)
}

/// The third stage, which saves new vectors in the journal and writes each skill.
fn write(queue: Receiver<ToWrite>, cache: &mut ReusableVectors, builder: &mut IndexBuilder) -> Result<()> {
    for item in queue {
        match item {
            ToWrite::Vectors(vectors) => cache.add(&vectors)?,
            ToWrite::Skills(skills) => {
                for mut skill in skills {
                    let mut vectors = std::mem::take(&mut skill.carried_vectors);
                    vectors.iter().for_each(|vector| cache.count_use(&vector.origin.key));
                    for text in &skill.texts {
                        vectors.push(cache.get(&text.key)?);
                    }
                    builder.add(skill, &vectors)?;
                }
            }
        }
    }
    Ok(())
}

/// Splits `items` into runs, each of which ends with the item that brings its weight up to `limit`.
fn split_by_weight<T>(items: &[T], limit: u64, weight: impl Fn(&T) -> u64) -> impl Iterator<Item = &[T]> {
    let mut sum = 0;
    items.split_inclusive(move |item| {
        sum += weight(item);
        let is_full = sum >= limit;
        if is_full {
            sum = 0;
        }
        is_full
    })
}
