//! What a skill is about: the product that it serves, and its name as people would say it.
//!
//! A mined phrase that names neither is too often a fragment, or fits a hundred other subjects.

use std::collections::HashSet;

use super::meaning::CardMeaning;
use super::mining::Miner;
use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::lexicon;
use crate::analysis::survey::Member;
use crate::error::Result;
use crate::search::Technologies;
use crate::text::{spaced_words, terms, words};

/// A product that more other skills than this describe themselves with does not set one apart.
const MAX_SHARERS: usize = 2;
const MAX_NAME_WORDS: usize = 4;
/// Words that a name has because it is a skill's.
const LABELS: &str =
    "skill skills expert pro specialist master helper assistant advanced best practices guide";

pub struct Product {
    pub name: String,
    /// What goes before a term: the name, with any other product of the skill's name, as in "Clerk Astro".
    pub prefix: String,
    pub is_shared: bool,
    /// The words of the skill's name that stand for it.
    pub spelt_as: Vec<String>,
}

impl Miner<'_> {
    /// The product that its name has, or else the one that its first sentence and its body agree on.
    pub(super) fn find_product(&self) -> Option<Product> {
        let mut named: Vec<(usize, Product)> = Vec::new();
        let mut described = None;
        for (place, sentence) in english::sentences(&self.purpose).enumerate() {
            for (order, item) in english::items(sentence).iter().enumerate() {
                let names = self.names_among(item);
                let leads = place == 0 && order == 0 && technologies(sentence).count() == 1;
                for name in names {
                    let spelt_as = self.name_words_for(&name);
                    let sharers = words(&name).iter().map(|word| self.claims_on(word)).min().unwrap_or(0);
                    let is_everyday = name.split(' ').all(english::is_everyday_name);
                    if !self.is_coined(&name) {
                        continue;
                    }
                    let is_shared = sharers > MAX_SHARERS;
                    let product = Product { prefix: name.clone(), is_shared, spelt_as, name };
                    if !product.spelt_as.is_empty() {
                        let is_new =
                            named.iter().all(|(_, known)| !known.spelt_as.contains(&product.spelt_as[0]));
                        if is_new && (!is_everyday || product.name.contains(char::is_lowercase)) {
                            named.push((sharers, product));
                        }
                    } else if place == 0 && !is_everyday && self.is_served(&product.name, leads) {
                        described.get_or_insert(product);
                    }
                }
            }
        }
        let name = words(&self.member.skill.name);
        named.sort_by_key(|(_, product)| name.iter().position(|word| *word == product.spelt_as[0]));
        let both = Vec::from_iter(named.iter().map(|(_, product)| product.name.as_str())).join(" ");
        let rarest = named.into_iter().min_by_key(|(sharers, _)| *sharers).map(|(_, product)| product);
        let is_short = both.split([' ', '/']).count() <= 3;
        rarest
            .map(|product| if is_short { Product { prefix: both, ..product } } else { product })
            .or(described)
    }

    /// Whether a name in its first sentence is what the skill serves, and not just something that it mentions.
    ///
    /// That is a technology that `leads` the sentence, or a name that much of its library or its family has.
    fn is_served(&self, name: &str, leads: bool) -> bool {
        let spaced = spaced_words(name);
        let is_common_among = |skills: Vec<&Member>| {
            let says_it = |other: &&&Member| spaced_words(&other.skill.description).contains(&spaced);
            let holders = skills.iter().filter(says_it).count();
            holders > MAX_SHARERS && 2 * holders > skills.len()
        };
        let family = self.others().filter(|other| other.stem() == self.member.stem());
        self.uses(name) > 0
            && ((leads && technologies(name).count() > 0)
                || is_common_among(family.collect())
                || is_common_among(self.others().collect()))
    }

    /// Whether a name was coined, and is not just ordinary words with capitals, like "Voice Changer".
    fn is_coined(&self, name: &str) -> bool {
        let is_coinage = |word: &str| {
            let is_marked = word.chars().skip(1).any(|c| c.is_uppercase() || c.is_numeric());
            let is_derived = ["ing", "tion", "or", "er", "es"].iter().any(|ending| word.ends_with(ending));
            is_marked || self.is_command(word) || (lexicon::commonness(word) == 0 && !is_derived)
        };
        technologies(name).count() > 0 || self.is_package(name) || name.split(' ').any(is_coinage)
    }

    /// The proper names among some tokens. Two words are one name if the body mostly keeps them together.
    fn names_among(&self, tokens: &[&str]) -> Vec<String> {
        let is_name = |token: &str| {
            self.is_package(token)
                || (english::is_plain(token)
                    && !english::is_praise(token)
                    && !token.contains('-')
                    && (self.is_name(token) || self.is_command(token)))
        };
        let mut names = Vec::new();
        for mut run in tokens.split(|token| !is_name(token)) {
            while let [first, ..] = run {
                let pair = run[..run.len().min(2)].join(" ");
                let is_one = run.len() > 1
                    && (2 * self.uses(&pair) > self.uses(first)
                        || (lexicon::commonness(first) > 0 && self.uses(&pair) > 0)
                        || self.name_words_for(&pair).len() > 1);
                names.push(if is_one { pair } else { (*first).to_owned() });
                run = &run[1 + usize::from(is_one)..];
            }
        }
        names
    }

    /// Whether a token is a name such as `google/wire`.
    pub(super) fn is_package(&self, token: &str) -> bool {
        let name = words(&self.member.skill.name);
        token.split_once('/').is_some_and(|(owner, package)| {
            lexicon::commonness(owner) == 0 && name.windows(2).any(|two| two == [owner, package])
        })
    }

    /// Whether a word of its name is a program's, such as `pytest`.
    fn is_command(&self, word: &str) -> bool {
        self.is_in_name(word)
            && !english::ends_phrase(word)
            && english::verb(word).is_none()
            && (lexicon::commonness(word) == 0 || !lexicon::is_noun(word))
            && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
            && (technologies(word).count() > 0
                || ["`", "\n"]
                    .iter()
                    .any(|mark| self.member.body().matches(&format!("{mark}{word} ")).count() > 1))
    }

    /// The words of its name that spell a product: `nextjs` for Next.js, or `golang` for Go.
    fn name_words_for(&self, product: &str) -> Vec<String> {
        let (parts, known) = (words(product), technologies(product));
        let is_alias = |word: &String| {
            let own = Technologies::in_name(word);
            own.is_used_by(&known) && known.is_used_by(&own)
        };
        let spells = |word: &String| {
            (parts.contains(word)
                && !english::is_everyday_name(word)
                && (parts.len() == 1 || !english::is_vague(word)))
                || *word == parts.concat()
                || is_alias(word)
        };
        let name = words(&self.member.skill.name);
        if let Some(two) = name.windows(2).find(|two| parts == [two.concat()]) {
            return two.to_vec();
        }
        if !name.iter().any(spells) {
            return Vec::new();
        }
        name.into_iter().filter(|word| spells(word) || parts.contains(word)).collect()
    }

    /// Its name as words, less the labels that only file it away, and with its product spelt out.
    pub(super) fn spoken_name(&self) -> Vec<String> {
        let title = self.title().filter(|title| title.contains(' ')).unwrap_or_default();
        let said = terms(&format!("{} {title}", self.purpose));
        let is_product = |word: &String| self.product.as_ref().is_some_and(|own| own.spelt_as.contains(word));
        let is_prefix = |word: &String| {
            let is_said = terms(word).iter().all(|term| said.contains(term))
                && (lexicon::commonness(word) > 0 || self.as_described(word).is_some());
            let has_it = |other: &&Member| words(&other.skill.name).contains(word);
            !is_said && (word.len() <= 3 || self.others().filter(has_it).count() > 1)
        };
        let is_spoken = |word: &String| {
            is_product(word) || !(is_among(word, LABELS) || english::ends_phrase(word) || is_prefix(word))
        };
        let name = words(&self.member.skill.name);
        let last = name.iter().rposition(|word| !is_among(word, LABELS));
        let Some((first, last)) =
            name.iter().position(is_spoken).zip(last).filter(|(first, last)| first <= last)
        else {
            return Vec::new();
        };
        let mut spoken: Vec<String> = Vec::new();
        for word in &name[first..=last] {
            spoken.push(match &self.product {
                Some(product) if is_product(word) => product.name.clone(),
                _ => self.spelt([self.as_described(word).unwrap_or(word)].into_iter()),
            });
        }
        let mut seen = HashSet::new();
        spoken.retain(|word| seen.insert(word.clone()));
        if spoken.len() > MAX_NAME_WORDS { Vec::new() } else { spoken }
    }

    /// Why people might not ask for the skill by this form of its name.
    pub fn fault_of_name(&self, name: &str, meaning: Option<&CardMeaning>) -> Result<Option<&'static str>> {
        let is_ordinary = lexicon::commonness(name) > 0 && technologies(name).count() == 0;
        Ok(match meaning {
            _ if self.is_pile(name) => Some("its text never says these words together"),
            Some(meaning) if is_ordinary && meaning.is_general(name)? => Some("this word has other meanings"),
            _ => None,
        })
    }

    /// Whether a name is three or more keywords in a row, beside its verb and its product, and not a phrase.
    fn is_pile(&self, name: &str) -> bool {
        let is_product = |word: &str| self.product.as_ref().is_some_and(|own| is_among(word, &own.prefix));
        let words: Vec<&str> = name.split(' ').collect();
        let has_verb = words.len() > 1
            && english::verb(words[0]).is_some()
            && (is_product(words[1]) || self.says(&words[1..].join(" ")));
        let rest: Vec<&str> =
            words.into_iter().skip(usize::from(has_verb)).skip_while(|word| is_product(word)).collect();
        let [front @ .., head] = &rest[..] else { return false };
        // A term takes one more noun, as "design sprint" does in "design sprint brief".
        let is_compound = self.says(&front.join(" ")) && !self.is_name(head);
        front.len() > 1
            && !is_compound
            && !self.says(&rest.join(" "))
            && !rest.iter().any(|word| english::ends_phrase(word))
    }

    /// Whether a phrase opens with a verb, as `sync-docs` does and `design-tokens` may not.
    pub(super) fn is_order(&self, first: &str) -> bool {
        let said = spaced_words(&self.purpose);
        let is_used_so =
            [format!(" {first} "), format!(" {first}s ")].iter().any(|verb| said.starts_with(verb))
                || said.contains(&format!(" to {first} "));
        let takes_object = lexicon::is_verb(first) || !lexicon::is_noun(first) || is_used_so;
        !self.is_name(first)
            && match english::verb(first) {
                Some((_, form)) => form == VerbForm::Plain && takes_object,
                None => {
                    let opens =
                        ["a", "an", "the"].iter().any(|next| said.starts_with(&format!(" {first} {next} ")));
                    (opens || (lexicon::is_verb(first) && is_used_so)) && !first.ends_with("ing")
                }
            }
    }

    /// A word as its description spells it.
    fn as_described(&self, word: &str) -> Option<&str> {
        self.purpose.split(|c: char| !c.is_alphanumeric()).find(|token| token.eq_ignore_ascii_case(word))
    }

    pub(super) fn title(&self) -> Option<&str> {
        self.member.document.sections.iter().find_map(|section| section.headings.first()).map(String::as_str)
    }

    pub fn has_product(&self, text: &str) -> bool {
        let said = words(text);
        self.product.as_ref().is_some_and(|product| {
            let parts = words(&product.name);
            parts.iter().all(|part| said.contains(part))
                || product.spelt_as.iter().any(|word| said.contains(word))
        })
    }
}

/// The word before the name keeps it from being read as the verb that opens a sentence.
pub fn technologies(name: &str) -> Technologies {
    Technologies::in_prose(&format!("with {name}"))
}
