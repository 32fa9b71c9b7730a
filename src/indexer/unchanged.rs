//! Finding the entries that the previous file already holds as this run would write them.
//!
//! Every source file is read and hashed, since times and sizes can lie. None is parsed without a reason.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Report;
use super::examples::OutsideExamples;
use super::input::{EntryFiles, SkillInput};
use super::run::Run;
use super::sources::SourceList;
use crate::error::Result;
use crate::math::thread_pool;
use crate::skill::discover::FoundSkill;
use crate::skill::{Kind, Problems, Source, load};
use crate::store::SealedEntries;

/// What the sources hold beside the sealed file.
pub struct Differences {
    /// The sources, with all that was found unchanged in them.
    sources: SourceList,
    unchanged: usize,
    /// Why the rest of the inputs cannot be used, unless one of them can.
    unusable: Option<Problems>,
}

/// An entry of the sealed file that one of the inputs equals.
struct Match {
    number: u32,
    hash: String,
    problems: Problems,
}

pub struct Comparer<'a> {
    pub run: &'a Run<'a>,
    pub sealed: &'a SealedEntries<'a>,
    pub examples: &'a OutsideExamples,
    pub threads: usize,
}

impl<'a> Comparer<'a> {
    /// Turns each input that is unchanged into one that is carried over, and records its problems.
    pub fn compare(
        &self,
        inputs: &mut [SkillInput<'a>],
        sources: &[Source],
        problems: &mut Problems,
    ) -> Result<Differences> {
        let by_id: HashMap<String, u32> = self.sealed.store.unverified_ids()?.into_iter().zip(0..).collect();
        let find = |input: &SkillInput| {
            self.run.check_cancelled()?;
            let SkillInput::Folder { found, bundle, .. } = input else { return Ok(None) };
            Ok(by_id.get(&found.id).and_then(|&number| self.matching(found, *bundle, number)))
        };
        let matches: Vec<Option<Match>> =
            thread_pool(self.threads)?.install(|| inputs.par_iter().map(find).collect::<Result<_>>())?;

        let mut differences = Differences {
            sources: SourceList::new(sources),
            unchanged: 0,
            unusable: Some(Problems::default()),
        };
        for (input, matched) in inputs.iter_mut().zip(matches) {
            if let (SkillInput::Folder { found, .. }, Some(matched)) = (&*input, matched) {
                differences.sources.add(found.placement.source, &found.id, &matched.hash);
                differences.unchanged += 1;
                problems.extend(matched.problems);
                *input = SkillInput::Carried { found, sealed: self.sealed, number: matched.number };
            } else if let Some(unusable) = &mut differences.unusable
                && input.load(unusable)?.is_some()
            {
                differences.unusable = None;
            }
        }
        Ok(differences)
    }

    /// Compares what was found with the sealed file's entry of the same id, which has this number.
    fn matching(&self, found: &FoundSkill, bundle: bool, number: u32) -> Option<Match> {
        let digest = self.sealed.digests.get(number as usize)?;
        let mut problems = Problems::default();
        let mut documents = load::unparsed(found, &mut problems)?;
        let (model_invocable, own_examples) = match found.placement.kind {
            Kind::Document => (true, Vec::new()),
            // If its text is no longer plain, then that has changed, and the keys will differ.
            Kind::Skill if digest.is_plain => (load::policy_allows_model(found, &mut problems), Vec::new()),
            Kind::Skill => {
                let parsed = load::skill(found, &mut problems)?;
                documents[0] = parsed.document;
                (parsed.skill.model_invocable, parsed.skill.examples)
            }
        };
        let files = EntryFiles::read(found, documents, bundle, &mut problems);
        let hash = files.content_key().to_hex();
        let examples = self.examples.with_own(&found.id, own_examples);
        let key = files.input_key(&found.id, &hash, &found.placement, model_invocable, &examples);
        (key == digest.input_key).then_some(Match { number, hash, problems })
    }
}

impl Differences {
    /// If a new file would have the sealed one's very entries, returns its report and records the last problems.
    pub fn report_if_same(self, sealed: &SealedEntries, problems: &mut Problems) -> Result<Option<Report>> {
        let (store, sources) = (sealed.store, self.sources.finished());
        let Some(mut rest) = self.unusable else { return Ok(None) };
        rest.unusable.sort_by(|a, b| a.id.cmp(&b.id));
        // An index with no entry has to pass the guard against shrinking again.
        if self.unchanged == 0
            || self.unchanged != sealed.digests.len()
            || sources != store.sources()?
            || rest.unusable != store.unusable()?
        {
            return Ok(None);
        }
        problems.extend(rest);
        let skills = store.skill_count()? as usize;
        Ok(Some(Report {
            skills,
            documents: self.unchanged.saturating_sub(skills),
            sources,
            chunks: sealed.chunk_count(),
            reused: sealed.origins().map(|origin| origin.key).collect::<HashSet<_>>().len(),
            unchanged: true,
            ..Report::default()
        }))
    }
}
