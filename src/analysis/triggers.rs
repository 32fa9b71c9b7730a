//! The calibration score: how likely one trigger is to be typed, and to mean this skill.

use std::sync::LazyLock;

use regex::Regex;

use super::policy::Policy;
use crate::text::{Tier, spaced_words, template_subject, tier};

// The sizes, the pass marks and the penalties are those of the trigger method, which `docs/audit.md` states.
pub const MIN_TRIGGERS: usize = 5;
pub const MAX_TRIGGERS: usize = 8;
pub const MIN_TECHNICAL: usize = 3;
pub const MIN_CONVERSATIONAL: usize = 2;
pub const MIN_PASS_RATE: f64 = 0.75;
const MAX_TOKENS: usize = 6;
/// The lowest score that passes, in hundredths.
const PASS: u8 = 50;
/// The highest score of a trigger with a disqualifying penalty, which keeps it from passing.
const VETOED: i32 = 40;

const GENERIC: [&str; 11] =
    ["code", "data", "risk", "pattern", "system", "design", "deploy", "manage", "build", "fix", "monitor"];
const COMPOUNDS: [&str; 6] = [
    "prometheus operator",
    "kube state metrics",
    "alert manager",
    "service monitor",
    "cross exchange",
    "stop loss",
];

static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^(?:[A-Z][a-z0-9]+){3,}$
        | ^(?:[A-Z][a-z0-9]+)+(?:Controller|Manager|Handler|Factory|Service|Config|Impl|Helper|Utils?|Provider|Builder|Exception)$
        | ^(?:src[/\\]|\.{0,2}/) | /api/ | [a-z0-9]+(?:_[a-z0-9]+){2,} | [0-9]{6}";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Penalty {
    Identifier,
    Generic,
    Grammar,
    Phrase,
    OneToken,
    Long,
}

impl Penalty {
    fn points(self) -> i32 {
        match self {
            Self::Identifier => 40,
            Self::Generic => 50,
            Self::Grammar => 30,
            Self::Phrase => 15,
            Self::OneToken => 10,
            Self::Long => 20,
        }
    }

    fn is_about_wording(self) -> bool {
        matches!(self, Self::Identifier | Self::Grammar | Self::Long)
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Identifier => "looks like an identifier in code",
            Self::Generic => "too generic",
            Self::Grammar => "fits no template",
            Self::Phrase => "a phrase, not a known compound",
            Self::OneToken => "a single word",
            Self::Long => "over 6 words",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Calibration {
    pub tier: Tier,
    /// The score in hundredths.
    pub score: u8,
    pub penalties: Vec<Penalty>,
    known: bool,
}

impl Calibration {
    pub fn passes(&self) -> bool {
        self.score >= PASS
    }

    pub fn has(&self, penalty: Penalty) -> bool {
        self.penalties.contains(&penalty)
    }

    pub fn has_fault_of_wording(&self) -> bool {
        self.penalties.iter().any(|penalty| penalty.is_about_wording())
    }

    pub fn reasons(&self) -> Vec<String> {
        let penalties =
            self.penalties.iter().map(|penalty| format!("{} (-0.{})", penalty.reason(), penalty.points()));
        penalties.chain(self.known.then(|| "known vocabulary (+0.10)".to_owned())).collect()
    }
}

/// Scores the triggers of one skill.
pub struct Calibrator<'a> {
    pub policy: &'a Policy,
    /// The skill's own known terms, beside the library's.
    pub vocabulary: &'a [String],
    /// Its folder and its name.
    pub own_names: [&'a str; 2],
}

impl Calibrator<'_> {
    pub fn score(&self, trigger: &str) -> Calibration {
        self.score_as(trigger, false)
    }

    /// A free phrase is one that the user supplied, and is conversational whatever its grammar.
    pub fn score_as(&self, trigger: &str, is_free_phrase: bool) -> Calibration {
        self.calibrate(trigger, is_free_phrase, false)
    }

    /// A phrase that the author quotes as what people say needs no template, and may be of any length or shape.
    pub fn score_quoted(&self, trigger: &str) -> Calibration {
        self.calibrate(trigger, false, true)
    }

    fn calibrate(&self, trigger: &str, is_free_phrase: bool, is_quoted: bool) -> Calibration {
        let term = trigger.to_lowercase();
        let tokens = trigger.split_whitespace().count();
        let tier = if is_free_phrase { Tier::Conversational } else { tier(&term, self.own_names) };
        let is_in = |list: &[String]| list.iter().any(|entry| entry.to_lowercase() == term);
        let is_known = is_in(&self.policy.vocabulary) || is_in(self.vocabulary);
        let is_compound = COMPOUNDS.contains(&term.as_str()) || is_in(&self.policy.compounds);
        let is_template = template_subject(&term).is_some();
        let is_technical = tier == Tier::Technical;
        let tests = [
            (Penalty::Identifier, !is_known && trigger.split_whitespace().any(is_identifier)),
            (Penalty::Generic, self.policy.is_generic(&term)),
            (Penalty::Grammar, !is_technical && !is_template && !is_free_phrase && tokens > 2),
            (Penalty::Phrase, is_technical && tokens >= 2 && !is_compound),
            (Penalty::OneToken, tokens == 1),
            (Penalty::Long, tokens > MAX_TOKENS),
        ];
        let penalties: Vec<Penalty> = tests
            .into_iter()
            .filter(|&(penalty, holds)| holds && !(is_quoted && penalty.is_about_wording()))
            .map(|(penalty, _)| penalty)
            .collect();
        let vetoes = |penalty: &Penalty| match penalty {
            Penalty::Identifier | Penalty::Generic | Penalty::Grammar => true,
            Penalty::Long => !is_template,
            Penalty::Phrase | Penalty::OneToken => false,
        };
        let known = is_known && is_technical;
        let points =
            100 + 10 * i32::from(known) - penalties.iter().map(|penalty| penalty.points()).sum::<i32>();
        let ceiling = if tokens == 0 {
            0
        } else if penalties.iter().any(vetoes) {
            VETOED
        } else {
            100
        };
        Calibration { tier, score: points.clamp(0, ceiling) as u8, penalties, known }
    }
}

impl Policy {
    pub(crate) fn is_generic(&self, term: &str) -> bool {
        let is_word = |word: &str| {
            GENERIC.contains(&word) || self.generic.iter().any(|more| more.to_lowercase() == word)
        };
        is_word(term) || term.strip_suffix('s').is_some_and(is_word)
    }
}

fn is_identifier(token: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_dotted_path = token
        .rsplit_once('.')
        .is_some_and(|(_, last)| !["js", "io", "net", "ai"].contains(&last) && token.split('.').all(is_part));
    is_dotted_path || IDENTIFIER.is_match(token)
}

/// The share of a set that passes, which is 0 for an empty one.
pub fn pass_rate<'a>(set: impl ExactSizeIterator<Item = &'a Calibration>) -> f64 {
    let count = set.len().max(1) as f64;
    set.filter(|calibration| calibration.passes()).count() as f64 / count
}

/// A key that is equal for two spellings of one trigger.
pub fn variant_key(trigger: &str) -> String {
    trigger.to_lowercase().replace(['-', '_'], " ")
}

/// The longest vocabulary entry that narrows a shared term and that the other skill lacks. The first wins a tie.
pub fn replacement<'a>(term: &str, vocabulary: &'a [String], theirs: &[&str]) -> Option<&'a String> {
    let words = spaced_words(term);
    let narrows = |entry: &&String| {
        words.len() > 1 && spaced_words(entry).contains(&words) && spaced_words(entry) != words
    };
    vocabulary
        .iter()
        .rev()
        .filter(narrows)
        .filter(|entry| !theirs.contains(&entry.to_lowercase().as_str()))
        .max_by_key(|entry| entry.chars().count())
}

/// Whether a phrase has the hyphenated folder name in it as a word.
pub fn echoes_slug(term: &str, folder: &str) -> bool {
    folder.contains('-')
        && term.contains(' ')
        && term.split(' ').any(|token| token.eq_ignore_ascii_case(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(trigger: &str, vocabulary: &[&str]) -> Calibration {
        let vocabulary: Vec<String> = vocabulary.iter().map(|&term| term.to_owned()).collect();
        Calibrator { policy: &Policy::default(), vocabulary: &vocabulary, own_names: ["", ""] }.score(trigger)
    }

    #[test]
    fn scores() {
        let cases: [(u8, &[&str]); 6] = [
            (100, &["how do I monitor systems", "help with alerting", "what is Prometheus", "stop loss"]),
            (90, &["prometheus", "PromQL", "k8s", "node.js", "PostgreSQL", "scaling"]),
            (85, &["metrics scraping", "m365 agents", "infrastructure as code", "somewhat isolated"]),
            (80, &["how do i set up nightly backups"]),
            (
                40,
                &[
                    "code",
                    "monitors",
                    "DeploymentController",
                    "pg_replication_slots",
                    "src/main.rs",
                    "/api/users",
                    "os.path",
                    "how much should i trade",
                    "trigger engineering for ai agents",
                    "kubernetes monitoring and observability infrastructure at scale",
                ],
            ),
            (0, &[""]),
        ];
        for (expected, triggers) in cases {
            triggers.iter().for_each(|trigger| assert_eq!(score(trigger, &[]).score, expected, "{trigger}"));
        }
        assert_eq!(score("PromQL", &["promql"]).score, 100);
        assert_eq!(score("os.path", &["os.path"]).score, 100);
    }

    #[test]
    fn a_set_with_three_vetoes_is_not_approved() {
        let set = [
            "prometheus",
            "promql",
            "how do I monitor systems",
            "help with alerting",
            "code",
            "DeploymentController",
            "kubernetes monitoring and observability infrastructure at scale",
        ];
        assert_eq!(format!("{:.3}", pass_rate(set.map(|trigger| score(trigger, &[])).iter())), "0.571");
    }
}
