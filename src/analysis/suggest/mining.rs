//! One skill's text beside its library: which of its words are names, and which set it apart.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::subject::{Product, technologies};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::{english, lexicon, purpose};
use crate::skill::parse;
use crate::text::{clipped, content_words, spaced_words};

/// A word sets a skill apart if at most one description in this many has it.
const RARITY: usize = 12;
/// In a small library, a word that this many descriptions have still does.
const ALWAYS_RARE: usize = 2;
/// No more of a "When to use" section is mined.
const MAX_MINED_CHARS: usize = 3000;
/// Words are looked for together in this much of a body.
const MAX_SEARCHED_BYTES: usize = 1 << 17;

/// The origin of what comes from a skill's name.
pub const NAME: &str = "its name";
/// The origin of what comes from a "When to use" section.
pub const OCCASIONS: &str = "when to use it";

#[derive(Clone)]
pub struct Mined {
    pub text: String,
    pub origin: &'static str,
    /// Whether it names the skill's subject.
    pub is_central: bool,
}

/// One skill's text, beside the rest of its library.
pub struct Miner<'a> {
    pub(super) survey: &'a Survey,
    pub(super) member: &'a Member,
    /// Requests that the skill should answer.
    pub(super) requests: &'a [String],
    /// Its description, less what it is not for.
    pub(super) purpose: String,
    /// The `spaced_words` of what its description gives to other skills.
    pub(super) handed_over: String,
    pub(super) product: Option<Product>,
    /// The text under its "When to use" heading.
    pub(super) occasions: String,
    /// Whether another skill has its body, which then says nothing of this one.
    pub(super) is_from_template: bool,
    /// The `spaced_words` of each clause of its description and its prose. Two spaces part one clause from the next.
    clauses: String,
    /// How often its prose has each word, by its exact spelling.
    spellings: foldhash::HashMap<&'a str, usize>,
    /// The words of its description that open no sentence, as they are spelt.
    mid_sentence: HashSet<String>,
    name_words: Vec<String>,
    /// The number of other skills whose names and descriptions have each word.
    claims: HashMap<String, usize>,
}

impl<'a> Miner<'a> {
    pub fn new(survey: &'a Survey, member: &'a Member, requests: &'a [String], purpose: String) -> Self {
        let mut claims: HashMap<String, usize> = HashMap::new();
        for other in survey.members.iter().filter(|other| other.mirror_key != member.mirror_key) {
            let said = content_words(&format!("{} {}", other.skill.name, other.skill.description));
            for word in said.into_iter().collect::<HashSet<_>>() {
                *claims.entry(word).or_default() += 1;
            }
        }
        let later_tokens =
            english::sentences(&purpose).flat_map(|sentence| sentence.split_whitespace().skip(1));
        let bare = |token: &str| token.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        let is_twin =
            |other: &Member| other.body_hash == member.body_hash && other.skill.name != member.skill.name;
        let is_from_template = survey.members.iter().any(is_twin);
        let occasions = if is_from_template { String::new() } else { parse::occasions(&member.document) };
        let mid_sentence = later_tokens.map(bare).collect();
        let prose = prose_of(member.body());
        let clauses =
            clauses_of([purpose.as_str()].into_iter().chain(prose.iter().copied()), &member.skill.name);
        let mut miner = Self {
            survey,
            member,
            requests,
            purpose,
            handed_over: spaced_words(&purpose::clauses(survey, member).1),
            product: None,
            occasions: clipped(&occasions, MAX_MINED_CHARS),
            is_from_template,
            clauses,
            spellings: spellings_in(&prose),
            mid_sentence,
            name_words: content_words(&member.skill.name),
            claims,
        };
        miner.product = miner.find_product();
        miner
    }

    /// The library's skills, but for this one and its namesakes.
    pub(super) fn others(&self) -> impl Iterator<Item = &Member> {
        self.survey.members.iter().filter(|other| other.skill.name != self.member.skill.name)
    }

    /// How often its body has a phrase, in the singular or the plural.
    pub(super) fn uses(&self, phrase: &str) -> usize {
        let body = self.member.body_words();
        let searched = &body[..body.floor_char_boundary(MAX_SEARCHED_BYTES)];
        searched.matches(spaced_words(phrase).trim_end().trim_end_matches('s')).count()
    }

    /// Whether its author wrote a phrase word for word in a sentence. A title or a path only repeats its name.
    pub(super) fn says(&self, phrase: &str) -> bool {
        self.clauses.contains(spaced_words(phrase).trim_end().trim_end_matches('s'))
    }

    /// Whether a phrase is a whole item of a list in its description.
    pub(super) fn lists(&self, phrase: &str) -> bool {
        english::sentences(&self.purpose).flat_map(english::items).any(|item| {
            let words = item.into_iter().skip_while(|word| english::ends_phrase(word));
            Vec::from_iter(words).join(" ").eq_ignore_ascii_case(phrase)
        })
    }

    /// How many words at the front of a noun phrase only praise or describe it. Those of "smart contracts" do not.
    pub(super) fn idle_words(&self, words: &[&str]) -> usize {
        let is_idle = |two: &&[&str]| {
            let is_modifier = !lexicon::is_noun(two[0]) && !self.is_name(two[0]) && !self.is_in_name(two[0]);
            (english::is_praise(two[0]) || is_modifier)
                && self.uses(&two.join(" ")) < if english::is_praise(two[0]) { 3 } else { 2 }
                && (lexicon::commonness(two[0]) > 0 || !english::may_be_noun(two[0]) || two[0].contains('-'))
        };
        words.windows(2).take_while(is_idle).count()
    }

    pub(super) fn is_in_name(&self, text: &str) -> bool {
        content_words(text).iter().all(|word| self.name_words.contains(word))
    }

    /// How many words of its name a phrase has.
    pub(super) fn name_words_in(&self, text: &str) -> usize {
        content_words(text).iter().filter(|word| self.name_words.contains(word)).count()
    }

    /// Whether a word is all that the skill's name says of its subject.
    pub(super) fn is_whole_subject(&self, word: &str) -> bool {
        let said =
            self.name_words.iter().filter(|own| !english::is_vague(own) && english::verb(own).is_none());
        said.eq(&content_words(word))
    }

    /// Whether a lone word is an ordinary one in this skill's text, and no name.
    pub fn is_ordinary(&self, word: &str) -> bool {
        let uses = |is_spelling: &dyn Fn(&str) -> bool| -> usize {
            self.spellings.iter().filter(|(spelling, _)| is_spelling(spelling)).map(|(_, count)| count).sum()
        };
        word.chars().all(|c| c.is_ascii_lowercase())
            && 3 * uses(&|spelling| spelling == word) >= uses(&|spelling| spelling.eq_ignore_ascii_case(word))
    }

    /// Whether a word has capitals because it is a name, rather than for emphasis or as a title.
    pub(super) fn is_name(&self, word: &str) -> bool {
        let first = word.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(word);
        let count = |word: &str| self.spellings.get(word).copied().unwrap_or(0);
        let has_inner_capital =
            first.chars().skip(1).any(char::is_uppercase) && first.contains(char::is_lowercase);
        // In a description, a capital that opens no sentence marks a name.
        let is_marked = self.mid_sentence.contains(word);
        let is_initials = is_marked && (2..=3).contains(&first.len()) && !first.contains(char::is_lowercase);
        let lower = first.to_lowercase();
        if first == lower || has_inner_capital {
            has_inner_capital
        } else if lexicon::commonness(first) > 0 {
            technologies(word).count() > 0 && (is_marked || count(first) > count(&lower))
                || (is_marked && !english::ends_phrase(first) && count(first) > count(&lower))
        } else {
            is_initials
                || (is_marked && 3 * count(first) >= count(&lower))
                || count(first) > 2 * count(&lower)
        }
    }

    /// The words in lower case, but for names.
    pub(super) fn spelt<'t>(&self, tokens: impl Iterator<Item = &'t str>) -> String {
        let spell = |word: &str| if self.is_name(word) { word.to_owned() } else { word.to_lowercase() };
        tokens.map(spell).collect::<Vec<_>>().join(" ")
    }

    /// Whether a phrase names the skill's subject: by its product, a telling word of its name, or two of any kind.
    pub(super) fn is_central(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / 3).max(ALWAYS_RARE);
        let mut own = content_words(text);
        own.retain(|word| self.name_words.contains(word));
        let is_telling = |word: &String| {
            !english::is_vague(word)
                && !english::is_everyday_name(word)
                && !lexicon::is_everyday(word)
                && !english::is_adjective(word)
                && self.claims_on(word) <= most
        };
        self.has_product(text) || own.len() > 1 || own.iter().any(is_telling)
    }

    /// Whether a phrase is a term of the trade: its body repeats it, and it has a word that few others use.
    pub(super) fn is_jargon(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / RARITY).max(ALWAYS_RARE);
        let is_rare = |word: &str| {
            lexicon::is_rare(word)
                && !english::is_everyday_name(word)
                && content_words(word).iter().all(|word| self.claims_on(word) <= most)
        };
        !text.rsplit(' ').next().is_some_and(english::is_vague)
            && text.split(' ').any(is_rare)
            && self.uses(text) > 1
    }

    /// Whether a noun phrase says what this skill does with its product, once that stands before it.
    pub(super) fn may_follow_product(&self, text: &str, product: &Product) -> bool {
        let words = content_words(text);
        let is_in_name = !product.spelt_as.is_empty();
        let is_telling = |word: &String| {
            !english::is_vague(word)
                && (self.name_words.contains(word)
                    || (!product.is_shared && is_in_name)
                    || (is_in_name
                        && words.len() > 1
                        && self.claims_on(word) <= (self.survey.members.len() / RARITY).max(ALWAYS_RARE)))
        };
        let is_bare_word = words.len() == 1 && lexicon::is_everyday(text) && !self.is_whole_subject(text);
        words.iter().any(is_telling)
            && !is_bare_word
            && !words.last().is_some_and(|head| english::is_vague(head))
            && self.uses(text) > 1
    }

    pub(super) fn claims_on(&self, word: &str) -> usize {
        content_words(word).first().and_then(|word| self.claims.get(word)).copied().unwrap_or(0)
    }
}

/// The running text of a body. Code writes names in lower case, and headings give any word a capital.
fn prose_of(body: &str) -> Vec<&str> {
    let mut prose = Vec::new();
    let mut is_skipped = false;
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => is_skipped = true,
            Event::End(TagEnd::CodeBlock | TagEnd::Heading(_)) => is_skipped = false,
            Event::Text(_) if !is_skipped => prose.push(&body[range]),
            _ => {}
        }
    }
    prose
}

fn is_address(token: &str) -> bool {
    token.starts_with(char::is_lowercase) && token.contains(['/', '_'])
}

/// Counts words by their spelling.
fn spellings_in<'t>(prose: &[&'t str]) -> foldhash::HashMap<&'t str, usize> {
    let mut spellings = foldhash::HashMap::default();
    let tokens = prose.iter().flat_map(|text| text.split_whitespace()).filter(|token| !is_address(token));
    for word in tokens.flat_map(|token| token.split(|c: char| !c.is_alphanumeric())) {
        *spellings.entry(word).or_default() += 1;
    }
    spellings
}

/// Leaves out addresses and the skill's own identifier, whose words nobody chose to say together.
fn clauses_of<'t>(texts: impl Iterator<Item = &'t str>, name: &str) -> String {
    let is_unspoken = |token: &&str| is_address(token) || (name.contains('-') && token.contains(name));
    let mut clauses = String::new();
    for item in texts.flat_map(english::sentences).flat_map(english::items) {
        clauses.extend(item.split(is_unspoken).map(|run| spaced_words(&run.join(" "))));
        if clauses.len() > MAX_SEARCHED_BYTES {
            break;
        }
    }
    clauses
}
