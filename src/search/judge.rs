//! The fourth stage of ranking: whether the best skill fits at all, and whether to offer it unasked.
//!
//! Ranks cannot tell, since some skill always comes first. The evidence here is on absolute scales.

use super::Signal;
use super::score::Scored;
use super::signals::{Matcher, highest};
use super::weights::{Weights, features};

/// A body's similarity counts as no further below its card's than this, so that a stub can still fit.
const THIN_BODY: f32 = 0.5;
/// The best skill's card is compared with those of this many runners-up.
const RUNNERS_UP: usize = 8;
/// For offers, a library counts as having at least this many skills. A smaller one makes few wrong offers anyway,
/// and would otherwise stay silent on most prompts that need it.
const FEWEST_SKILLS_FOR_OFFERS: f32 = 100.0;
/// The second encoder gives the classifier of intents no states, so it tells talk from everyday needs less well.
/// Unless such a prompt needs a skill for its subject, the odds of an offer are multiplied by this.
const SECOND_ENCODER_ODDS: f32 = 0.25;

features! {
    /// What is known of the best skill, and of the request. Names that `Signals` has too mean the same there.
    Evidence {
        constant,
        meaning_of_card,
        meaning_of_chunk,
        meaning_of_main_chunk,
        meaning_of_body,
        meaning_of_background,
        meaning_of_intent,
        meaning_best_for_intent,
        meaning_may_serve_intent,
        /// This is the chance of the likeliest everyday intent.
        intent_chance,
        /// This is how much nearer its card is than the runners-up's, on average.
        meaning_lead,
        words_on_card,
        words_in_chunk,
        words_in_main_chunk,
        words_paired,
        words_in_name,
        words_covered,
        whole_trigger,
        refused,
        ruled_out,
        same_technology,
        other_technology,
        unasked_technology,
        /// The request names technologies, and the skill has none of them.
        missing_technology,
        /// This is the logarithm of its share of the shortlist's scores.
        score_share,
        /// In a larger library words are rarer, and some skill comes closer by chance.
        library_size,
        /// These are the log-odds that such a prompt needs any skill, in any library.
        needs_a_skill,
        /// These are the log-odds that it needs a skill for its subject, and has no everyday intent.
        needs_a_specialist,
        has_background,
        is_question,
        word_share,
        word_trust,
        request_length,
        nearest_card,
        crowding,
    }
}

#[derive(Default)]
pub struct Judgement {
    /// The chance that some skill fits, for someone who is searching for one.
    pub chance_of_fit: f32,
    pub fits: bool,
    /// The chance that the best skill would be a right offer, for a prompt from a working session.
    pub chance_of_offer: f32,
    /// The parts of the log-odds that a skill fits.
    pub evidence: Vec<Signal>,
}

impl Judgement {
    /// `score_share` is the best skill's share of the softmax of the scores.
    pub fn on(ranked: &[Scored], score_share: f32, matcher: &Matcher, weights: &Weights) -> Self {
        let Some((best, others)) = ranked.split_first() else { return Self::default() };
        let evidence = evidence(best, others, score_share, matcher);
        let parts = weights.fits.parts(&evidence);
        if !matcher.ask.contains(char::is_alphanumeric) {
            return Self { evidence: parts, ..Self::default() };
        }
        // An author who gives an example has said that the skill fits it.
        let vouched = best.signals.like_an_example;
        let chance_of_fit = weights.fits.chance(&evidence).max(vouched);
        Self {
            chance_of_fit,
            fits: chance_of_fit >= weights.fits.threshold,
            chance_of_offer: chance_of_offer(&evidence, matcher, weights).max(vouched),
            evidence: parts,
        }
    }
}

fn chance_of_offer(evidence: &Evidence, matcher: &Matcher, weights: &Weights) -> f32 {
    let library_size = evidence.library_size.max(FEWEST_SKILLS_FOR_OFFERS.ln());
    let chance = weights.offer.chance(&Evidence { library_size, ..*evidence });
    if !matcher.asides.intents.is_from_vector_alone {
        return chance;
    }
    let specialist = (1.0 + (-evidence.needs_a_specialist).exp()).recip();
    let discounted = chance * (specialist + (1.0 - specialist) * SECOND_ENCODER_ODDS);
    discounted / (discounted + 1.0 - chance)
}

fn evidence(best: &Scored, others: &[Scored], score_share: f32, matcher: &Matcher) -> Evidence {
    let Matcher { lexical, traits, .. } = matcher;
    let intents = &matcher.asides.intents;
    let signals = &best.signals;
    let words = &lexical.scores[best.skill];
    let card = signals.meaning_of_card;
    let runners_up: f32 = others.iter().take(RUNNERS_UP).map(|other| other.signals.meaning_of_card).sum();
    let chunk_scale = (lexical.full_chunk_score() + 1.0).sqrt();
    let best_chunk = highest(best.chunks.words.iter().copied()) / chunk_scale;
    Evidence {
        constant: 1.0,
        meaning_of_card: card,
        meaning_of_chunk: signals.meaning_of_chunk.max(card - THIN_BODY),
        meaning_of_main_chunk: signals.meaning_of_main_chunk.max(card - THIN_BODY),
        meaning_of_body: signals.meaning_of_body.max(card - THIN_BODY),
        meaning_of_background: signals.meaning_of_background,
        meaning_of_intent: signals.meaning_of_intent,
        meaning_best_for_intent: signals.meaning_best_for_intent,
        meaning_may_serve_intent: signals.meaning_may_serve_intent,
        intent_chance: intents.chance,
        meaning_lead: card - runners_up / RUNNERS_UP as f32,
        words_on_card: words.card_terms / (lexical.terms().len() as f32 + 1.0).sqrt(),
        words_in_chunk: best_chunk,
        words_in_main_chunk: best_chunk * signals.words_in_main_chunk
            / signals.words_in_chunk.max(f32::MIN_POSITIVE),
        words_paired: (words.pairs / (lexical.full_skill_score() + 0.5)).sqrt(),
        words_in_name: signals.words_in_name,
        words_covered: signals.words_covered,
        whole_trigger: signals.whole_trigger,
        refused: signals.refused,
        ruled_out: signals.ruled_out,
        same_technology: signals.same_technology,
        other_technology: signals.other_technology,
        unasked_technology: signals.unasked_technology,
        missing_technology: f32::from(matcher.technologies.count() > 0 && signals.same_technology == 0.0),
        score_share: score_share.ln(),
        library_size: (matcher.stats.skills.len() as f32).ln(),
        needs_a_skill: intents.needs_a_skill,
        needs_a_specialist: intents.needs_a_specialist,
        has_background: f32::from(matcher.asides.background_meaning.is_some()),
        is_question: f32::from(matcher.ask.trim_end().ends_with('?')),
        word_share: traits.word_share,
        word_trust: traits.word_trust,
        request_length: traits.request_length,
        nearest_card: traits.nearest_card,
        crowding: traits.crowding,
    }
}
