//! Building posting lists, a skill at a time.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{FIRST_CHUNK, MAX_PHRASE_TERMS, document_key, phrase_key, read_list, refusal_key};
use crate::skill::chunk::Card;
use crate::store::Format;
use crate::text::TermSide;

/// What a term costs in memory beside its list.
const TERM_OVERHEAD_BYTES: usize = 100;
/// The most positions that an entry holds. Its count then fits one byte, and scores have long since levelled off.
const MAX_POSITIONS: u8 = 127;

/// One skill's share of the text index.
#[derive(Default)]
pub struct SkillPostings {
    /// The number of terms in each unit.
    pub lengths: Vec<u32>,
    entries: HashMap<String, EntryBuffer>,
}

/// One term's entries for one skill, as they are written.
#[derive(Clone, Default)]
struct EntryBuffer {
    bytes: Vec<u8>,
    /// The unit of the newest entry.
    unit: u32,
    /// The place of the newest entry's count in `bytes`.
    count_at: usize,
}

impl SkillPostings {
    /// Reads a skill's card and chunks by the format's term rules.
    pub fn new<'a>(format: Format, card: &'a Card, passages: impl Iterator<Item = &'a str>) -> Self {
        let mut postings = Self::default();
        let units = [card.name.as_str(), &card.purpose, &card.keywords].into_iter().chain(passages);
        for (unit, text) in (0..).zip(units) {
            let mut length = 0;
            format.each_term(text, TermSide::Library, |term, variants| {
                postings.add(term, unit, length as u8);
                variants.iter().for_each(|variant| postings.add(variant, unit, length as u8));
                length += 1;
            });
            postings.lengths.push(length);
        }
        for trigger in &card.triggers {
            let terms = format.terms(trigger);
            if (1..=MAX_PHRASE_TERMS).contains(&terms.len()) {
                postings.add(&phrase_key(&terms), 0, 0);
            }
        }
        // "Not for green tea" on a tea skill refuses `green`, not `tea`.
        let own: HashSet<String> = format.terms(&card.text()).into_iter().collect();
        format.each_term(&card.refused, TermSide::Library, |term, _| {
            if !own.contains(term) {
                postings.add(&refusal_key(term), 0, 0);
            }
        });
        postings
    }

    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Joins a term's `lists` into one, in which these postings of a card replace those of `skill`'s card.
    pub fn replacing_card(&self, skill: u32, term: &str, lists: &[Vec<u8>]) -> Vec<u8> {
        let mut skills: BTreeMap<u32, Self> = BTreeMap::new();
        if let Some(entries) = self.entries.get(term) {
            skills.entry(skill).or_default().entries.insert(term.to_owned(), entries.clone());
        }
        for (holder, entries) in lists.iter().flat_map(|list| read_list(list)) {
            for (unit, positions) in entries.filter(|&(unit, _)| holder != skill || unit >= FIRST_CHUNK) {
                positions
                    .iter()
                    .for_each(|&position| skills.entry(holder).or_default().add(term, unit, position));
            }
        }
        let mut segment = Segment::default();
        skills.into_iter().for_each(|(holder, postings)| segment.add(holder, postings));
        segment.into_lists().pop().map(|(_, list)| list).unwrap_or_default()
    }

    /// The same postings, under the keys that documents have.
    pub fn for_document(self) -> Self {
        let entries = self.entries.into_iter().map(|(term, entries)| (document_key(&term), entries));
        Self { lengths: self.lengths, entries: entries.collect() }
    }

    /// Adds one use of a term. Units must come in order.
    fn add(&mut self, term: &str, unit: u32, position: u8) {
        // Looking first spares a known term the copy that `entry` needs.
        let entries = match self.entries.get_mut(term) {
            Some(entries) => entries,
            None => self.entries.entry(term.to_owned()).or_default(),
        };
        if entries.bytes.is_empty() || entries.unit != unit {
            push_number(&mut entries.bytes, unit - entries.unit);
            entries.unit = unit;
            entries.count_at = entries.bytes.len();
            entries.bytes.push(0);
        }
        if entries.bytes[entries.count_at] < MAX_POSITIONS {
            entries.bytes[entries.count_at] += 1;
            entries.bytes.push(position);
        }
    }
}

/// The lists for a run of skills.
#[derive(Default)]
pub struct Segment {
    /// Each list with the last skill in it.
    lists: HashMap<String, (Vec<u8>, u32)>,
    bytes: usize,
}

impl Segment {
    /// Adds a skill. Skills must come in order.
    pub fn add(&mut self, skill: u32, postings: SkillPostings) {
        for (term, entries) in postings.entries {
            let (list, last) = self.lists.entry(term).or_default();
            self.bytes += entries.bytes.len() + 2 + if list.is_empty() { TERM_OVERHEAD_BYTES } else { 0 };
            push_number(list, skill - *last);
            push_number(list, entries.bytes.len() as u32);
            list.extend(entries.bytes);
            *last = skill;
        }
    }

    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Each term with its list, by term.
    pub fn into_lists(self) -> Vec<(String, Vec<u8>)> {
        let mut lists: Vec<_> = self.lists.into_iter().map(|(term, (list, _))| (term, list)).collect();
        lists.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        lists
    }
}

pub(super) fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
