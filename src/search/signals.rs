//! Signals: the measurements of one skill against one request, on scales that weights can add up.
//!
//! `docs/architecture.md` has the steps for adding one.

use super::dense::Dense;
use super::examples::ExampleMatch;
use super::intents::IntentMatch;
use super::lexical::{Lexical, WordScores};
use super::profile::SkillProfile;
use super::stats::CorpusStats;
use super::technologies::Technologies;
use super::weights::features;
use crate::error::Result;

/// This is added to the best word score before dividing by it, so that one stray word is no perfect match.
const WEAK_MATCH: f32 = 2.0;
/// Words are trusted in full once the best skill matches this share of the request. Below it the request is in
/// other words than the library's, and what does match is likely chance.
const TRUSTED_SHARE: f32 = 0.25;
/// A body's meaning is the mean of this many of its best chunks, so that one aside cannot carry it.
const BODY_CHUNKS: usize = 3;
/// Where the model cannot read, a skill's share of the request's words stands in for its meaning, times this.
const MEANING_PER_WORD_SHARE: f32 = 2.5;
const MOST_MEANING_FROM_WORDS: f32 = 1.2;
/// Weights follow the number of skills only between the sizes of the libraries that they were fitted on.
const FITTED_SIZES: [f32; 2] = [200.0, 4500.0];

features! {
    /// How well a skill matches, beside the other skills. Word scores are divided by the best skill's.
    Signals {
        meaning_of_card,
        /// The best chunk may be in any file.
        meaning_of_chunk,
        /// Only `SKILL.md` counts here and in the other "main" and "body" signals.
        meaning_of_main_chunk,
        meaning_of_body,
        /// The card is compared with what was pasted beside the ask.
        meaning_of_background,
        /// The card is compared with the typical request of this one's intent, in proportion to that intent's chance.
        meaning_of_intent,
        /// This is the chance that the request has an everyday intent, and that this is the library's skill for it.
        meaning_best_for_intent,
        /// This is its square root, which lets a slight chance count.
        meaning_may_serve_intent,
        words_on_card,
        words_in_skill,
        words_unweighted,
        words_in_chunk,
        words_in_main_chunk,
        words_paired,
        /// This is the share of the name's terms that the request holds.
        words_in_name,
        /// This is the share of the request's terms, by idf, that the card or `SKILL.md` holds.
        words_covered,
        words_in_background,
        /// The request looks up a rare word, such as an error code, and no other skill has it.
        words_only_here,
        whole_trigger,
        /// The request means much the same as one of the skill's examples.
        like_an_example,
        /// The request has the very words of one.
        is_an_example,
        /// The skill says that it is not for some of the request's terms.
        refused,
        /// The card holds terms that the request rules out.
        ruled_out,
        /// This is the share of the name's terms that the request rules out.
        name_ruled_out,
        /// The skill uses a technology that the request names: 1 in its name, and 0.5 in its description.
        same_technology,
        /// The skill is about a rival of one that the request names.
        other_technology,
        /// The skill's name has a technology that the request does not use.
        unasked_technology,
    }
}

features! {
    /// What sort of request it is. Each signal's weight is a weighted sum of these.
    RequestTraits {
        constant,
        /// This is the share of the request's terms that the best skill matches.
        word_share,
        /// This is 1 when `word_share` is enough to trust words in full.
        word_trust,
        /// This is the logarithm of the number of terms.
        request_length,
        nearest_card,
        /// This is the logarithm of the number of skills. The more there are, the more of them mean much the same.
        crowding,
    }
}

/// What a request holds beside its ask, measured against each skill.
pub struct Asides {
    background_words: Vec<WordScores>,
    background_scale: f32,
    pub background_meaning: Option<Vec<f32>>,
    ruled_out_words: Vec<WordScores>,
    ruled_out_scale: f32,
    ruled_out_terms: Vec<String>,
    pub intents: IntentMatch,
    /// Only the skills that have an example like the request are here.
    pub examples: foldhash::HashMap<usize, ExampleMatch>,
}

impl Asides {
    pub fn new(
        background_words: Vec<WordScores>,
        background_meaning: Option<Vec<f32>>,
        ruled_out_words: Vec<WordScores>,
        ruled_out_terms: Vec<String>,
        intents: IntentMatch,
        allowed: &[usize],
    ) -> Self {
        Self {
            background_scale: highest(allowed.iter().map(|&skill| background_words[skill].skill))
                + WEAK_MATCH,
            ruled_out_scale: highest(allowed.iter().map(|&skill| ruled_out_words[skill].card)) + WEAK_MATCH,
            background_words,
            background_meaning,
            ruled_out_words,
            ruled_out_terms,
            intents,
            examples: Default::default(),
        }
    }
}

/// One skill's chunks, measured against the request. Only shortlisted skills pay for this.
pub struct ChunkScores {
    pub words: Vec<f32>,
    /// Only the chunks that have vectors are here.
    pub meaning: Vec<f32>,
}

/// Measures skills against one ask.
pub struct Matcher<'a> {
    pub ask: &'a str,
    pub stats: &'a CorpusStats,
    pub lexical: Lexical<'a>,
    pub dense: Dense<'a>,
    pub asides: &'a Asides,
    pub technologies: Technologies,
    pub traits: RequestTraits,
    /// Word scores are divided by this.
    word_scale: f32,
    sole_holder: Option<usize>,
    /// A card's vector holds its triggers, so a trigger under test is compared with chunks instead.
    is_trigger: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(
        ask: &'a str,
        stats: &'a CorpusStats,
        lexical: Lexical<'a>,
        dense: Dense<'a>,
        asides: &'a Asides,
        allowed: &[usize],
        is_trigger: bool,
    ) -> Self {
        let best_words = highest(allowed.iter().map(|&skill| lexical.scores[skill].skill));
        let word_share = best_words / lexical.full_skill_score().max(f32::MIN_POSITIVE);
        let traits = RequestTraits {
            constant: 1.0,
            word_share,
            word_trust: (word_share / TRUSTED_SHARE).min(1.0),
            crowding: (stats.skills.len() as f32).clamp(FITTED_SIZES[0], FITTED_SIZES[1]).ln(),
            request_length: (lexical.terms().len() as f32).ln_1p(),
            nearest_card: highest(
                allowed.iter().map(|&skill| meaning(dense.cards[skill], dense.legibility, &lexical, skill)),
            ),
        };
        let technologies = Technologies::in_prose(ask);
        Self {
            sole_holder: lexical.sole_holder(),
            ask,
            stats,
            lexical,
            dense,
            asides,
            technologies,
            traits,
            word_scale: best_words + WEAK_MATCH,
            is_trigger,
        }
    }

    /// The signals that are known for every skill. The card stands in for chunks that have not been read.
    pub fn cheap_signals(&self, skill: usize) -> Signals {
        let words = &self.lexical.scores[skill];
        let card = meaning(self.dense.cards[skill], self.dense.legibility, &self.lexical, skill);
        let scale = self.word_scale;
        let asides = self.asides;
        let example = asides.examples.get(&skill).copied().unwrap_or_default();
        Signals {
            like_an_example: example.likeness,
            is_an_example: f32::from(example.has_same_words),
            meaning_of_card: card,
            meaning_of_chunk: card,
            meaning_of_main_chunk: card,
            meaning_of_body: card,
            meaning_of_background: asides.background_meaning.as_ref().map_or(0.0, |cards| cards[skill]),
            meaning_of_intent: asides.intents.meaning(skill),
            meaning_best_for_intent: asides.intents.served_by(skill),
            meaning_may_serve_intent: asides.intents.served_by(skill).sqrt(),
            words_on_card: (words.card / scale).sqrt(),
            words_in_skill: words.skill / scale,
            words_unweighted: words.unweighted / scale,
            words_paired: (words.pairs / scale).sqrt(),
            words_in_background: asides.background_words[skill].skill / asides.background_scale,
            words_only_here: f32::from(self.sole_holder == Some(self.stats.original(skill))),
            whole_trigger: (words.triggers / scale).min(1.0),
            refused: (words.refused / scale).min(1.0),
            ruled_out: asides.ruled_out_words[skill].card / asides.ruled_out_scale,
            ..Signals::default()
        }
    }

    pub fn chunk_scores(&self, skill: usize) -> Result<ChunkScores> {
        Ok(ChunkScores { words: self.lexical.chunks(skill), meaning: self.dense.chunks(skill)? })
    }

    /// All the signals of a shortlisted skill.
    pub fn signals(&self, skill: usize, chunks: &ChunkScores, profile: &SkillProfile) -> Signals {
        let mut signals = self.cheap_signals(skill);
        let legibility = self.dense.legibility * profile.legibility;
        let counted = |cosine: &f32| meaning(*cosine, legibility, &self.lexical, skill);
        signals.set_meaning(counted(&self.dense.cards[skill]));
        signals.meaning_of_background *= profile.legibility;
        let mut main_meaning: Vec<f32> =
            chunks.meaning.iter().map(counted).take(profile.main_chunks).collect();
        if !chunks.meaning.is_empty() {
            signals.meaning_of_chunk = highest(chunks.meaning.iter().map(counted));
        }
        if !main_meaning.is_empty() {
            crate::math::keep_first(&mut main_meaning, BODY_CHUNKS, |a, b| b.total_cmp(a));
            signals.meaning_of_main_chunk = main_meaning[0].max(0.0);
            signals.meaning_of_body = main_meaning.iter().sum::<f32>() / main_meaning.len() as f32;
        }
        if self.is_trigger {
            signals.meaning_of_card = signals.meaning_of_chunk;
        }

        let words = chunks.words.iter().copied();
        signals.words_in_chunk = highest(words.clone()) / self.word_scale;
        signals.words_in_main_chunk = highest(words.take(profile.main_chunks)) / self.word_scale;
        let share_of_name = |terms: &[String]| {
            let named = profile.name_terms.iter().filter(|term| terms.contains(term)).count();
            named as f32 / profile.name_terms.len().max(1) as f32
        };
        signals.words_in_name = share_of_name(self.lexical.terms());
        signals.name_ruled_out = share_of_name(&self.asides.ruled_out_terms);
        let covered = self.lexical.covered(skill, profile.main_chunks);
        signals.words_covered = covered / (self.lexical.full_skill_score() + WEAK_MATCH);

        let asked = &self.technologies;
        let SkillProfile { subject, mentioned, .. } = profile;
        // A description that lists many technologies is about none of them.
        let conflicts_in_passing = mentioned.count() <= 2 && asked.conflicts_with(mentioned, subject);
        signals.same_technology = grade(asked.is_used_by(subject), asked.is_used_by(mentioned));
        signals.other_technology = grade(asked.conflicts_with(subject, mentioned), conflicts_in_passing);
        signals.unasked_technology = f32::from(subject.count() > 0 && !subject.is_used_by(asked));
        signals
    }
}

impl Signals {
    /// The card stands in for chunks that have no vectors.
    fn set_meaning(&mut self, card: f32) {
        self.meaning_of_card = card;
        self.meaning_of_chunk = card;
        self.meaning_of_main_chunk = card;
        self.meaning_of_body = card;
    }
}

/// A cosine counts as far as the model could read both texts. For the rest, the words that they share stand in.
fn meaning(cosine: f32, legibility: f32, lexical: &Lexical, skill: usize) -> f32 {
    if legibility == 1.0 {
        return cosine;
    }
    let word_share = lexical.scores[skill].skill / (lexical.full_skill_score() + WEAK_MATCH);
    legibility * cosine
        + (1.0 - legibility) * (MEANING_PER_WORD_SHARE * word_share).min(MOST_MEANING_FROM_WORDS)
}

/// What a skill's name says counts in full, and what only its description says counts half.
fn grade(in_name: bool, in_description: bool) -> f32 {
    if in_name { 1.0 } else { 0.5 * f32::from(in_description) }
}

/// The result is never below zero.
pub fn highest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(0.0, f32::max)
}
