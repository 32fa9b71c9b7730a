//! Naming a group of skills: by the phrases that they share and others lack, and then by its most typical members.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;

use super::grouping::Affinities;
use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::survey::{Member, Survey};
use crate::text::{clipped, collapse, split_description, terms};

const MAX_PARTS: usize = 3;
const MAX_PHRASE_WORDS: usize = 3;
/// No more of a description is read than the specification allows.
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// A run of this many words that so many descriptions have is boilerplate.
const BOILERPLATE_WORDS: usize = 5;
const BOILERPLATE_SKILLS: usize = 8;
// These say how much a phrase stands for a skill, by where the skill has it.
const IN_NAME: f32 = 1.0;
const IN_FIRST_SENTENCE: f32 = 0.6;
const IN_DESCRIPTION: f32 = 0.3;
/// Words that descriptions and names use of the skill itself, rather than of its subject.
const SELF_DESCRIPTION: &str = "adding ask asked assistant building creating enables expert expertise following \
    generating get getting guides handling helper helps implementing making managing mention multi offers pro \
    provide provides providing related running setting specialist supports trigger used uses working writing";

/// One skill's phrases, by their search terms.
type SkillPhrases = HashMap<String, PhraseUse>;

struct PhraseUse {
    weight: f32,
    /// The words in lower case, if they can stand in a name. A verb cannot, though it counts for its noun.
    wording: Option<String>,
}

pub struct Namer<'a> {
    survey: &'a Survey,
    affinities: &'a Affinities,
    phrases: Vec<SkillPhrases>,
    /// The number of skills that have each phrase.
    holders: HashMap<String, usize>,
    /// The words that descriptions mostly write with capitals, by their lower case.
    proper_names: HashMap<String, String>,
    /// The number of folders that start with each word.
    stems: HashMap<&'a str, usize>,
}

impl<'a> Namer<'a> {
    pub fn new(survey: &'a Survey, affinities: &'a Affinities) -> Self {
        let purpose = |member: &Member| {
            let purpose =
                split_description(&clipped(&collapse(&member.skill.description), MAX_DESCRIPTION_CHARS))
                    .favouring;
            // What follows "For ..." hands over to other skills.
            purpose.split(". For ").next().unwrap_or_default().to_owned()
        };
        let purposes: Vec<String> = survey.members.iter().map(purpose).collect();
        let tokens: Vec<Vec<&str>> =
            purposes.iter().map(|purpose| purpose.split_whitespace().collect()).collect();
        let phrases: Vec<SkillPhrases> = survey
            .members
            .iter()
            .zip(without_boilerplate(&tokens))
            .map(|(member, text)| phrases_of(member, &text))
            .collect();
        let mut holders: HashMap<String, usize> = HashMap::default();
        phrases.iter().flat_map(HashMap::keys).for_each(|key| *holders.entry(key.clone()).or_default() += 1);
        let mut stems: HashMap<&str, usize> = HashMap::default();
        survey.members.iter().for_each(|member| *stems.entry(member.stem()).or_default() += 1);
        Self { survey, affinities, phrases, holders, proper_names: proper_names(&tokens), stems }
    }

    /// A name such as "SEO, schema and site architecture". The skills are in order.
    pub fn name(&self, skills: &[usize]) -> String {
        // For each skill, this is how little the parts so far say of it.
        let mut unsaid = vec![1.0; skills.len()];
        let mut parts = self.shared_phrases(skills, &mut unsaid);
        while parts.len() < MAX_PARTS
            && let Some(typical) = self.typical_member(skills, &parts, &mut unsaid)
        {
            parts.push(typical);
        }
        let parts: Vec<String> = parts.iter().map(|part| self.spelt(part)).collect();
        match parts.split_last() {
            None => "other".to_owned(),
            Some((only, [])) => format!("{only} skills"),
            Some((last, others)) => format!("{} and {last}", others.join(", ")),
        }
    }

    /// Greedily picks the phrases that cover the most of what is still unsaid.
    fn shared_phrases(&self, skills: &[usize], unsaid: &mut [f32]) -> Vec<String> {
        let mut uses: BTreeMap<&str, Vec<(usize, &PhraseUse)>> = BTreeMap::new();
        for (place, &skill) in skills.iter().enumerate() {
            self.phrases[skill]
                .iter()
                .for_each(|(key, used)| uses.entry(key).or_default().push((place, used)));
        }
        let least_holders = (skills.len() / 6).clamp(2, 8);
        let mut candidates = Vec::new();
        for (key, uses) in uses.into_iter().filter(|(_, uses)| uses.len() >= least_holders) {
            let mut wordings: BTreeMap<&str, usize> = BTreeMap::new();
            uses.iter()
                .filter_map(|(_, used)| used.wording.as_deref())
                .for_each(|wording| *wordings.entry(wording).or_default() += 1);
            let Some((wording, _)) = wordings.into_iter().max_by_key(|&(_, count)| count) else { continue };
            let holders = self.holders[key];
            // A word that much of the library has outside the group does not tell the group from the rest.
            if 3 * (holders - uses.len()) <= self.phrases.len().max(3 * MAX_PARTS) {
                let own_share = (uses.len() as f32 / holders as f32).powf(0.3);
                candidates.push((wording, own_share * self.clarity(wording), uses));
            }
        }
        let least_score = (0.1 * skills.len() as f32).clamp(0.9, 3.0);
        let mut parts: Vec<String> = Vec::new();
        while parts.len() < MAX_PARTS {
            let scored = candidates.iter().map(|(_, factor, uses)| {
                factor * uses.iter().map(|(place, used)| used.weight * unsaid[*place]).sum::<f32>()
            });
            let best = scored.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((at, _)) = best.filter(|&(_, score)| score >= least_score) else { break };
            let (wording, _, uses) = candidates.swap_remove(at);
            uses.iter().for_each(|(place, used)| unsaid[*place] *= 1.0 - 0.7 * used.weight);
            let said = terms(wording);
            candidates.retain(|(other, ..)| !terms(other).iter().any(|term| said.contains(term)));
            parts.push(wording.to_owned());
        }
        parts
    }

    /// How much a phrase tells by its shape. Two words tell more than one, and "analyzer" tells little.
    fn clarity(&self, wording: &str) -> f32 {
        if wording.contains(' ') {
            1.6
        } else if self.proper_names.contains_key(wording) {
            1.0
        } else if english::verb(wording).is_some_and(|(_, form)| form == VerbForm::Plain)
            || wording.ends_with("er")
            || wording.ends_with("or")
        {
            0.55
        } else {
            0.9
        }
    }

    /// The name of the skill that is most central among those of which little has been said.
    fn typical_member(&self, skills: &[usize], parts: &[String], unsaid: &mut [f32]) -> Option<String> {
        let said = terms(&parts.join(" "));
        let within = |skill: usize| {
            self.affinities.0[skill]
                .iter()
                .filter_map(|(other, &weight)| Some((skills.binary_search(other).ok()?, weight)))
        };
        let candidates = skills.iter().enumerate().filter_map(|(place, &skill)| {
            let label = self.label(&self.survey.members[skill], &said)?;
            let centrality: f32 = within(skill).map(|(other, weight)| weight * unsaid[other]).sum();
            Some((
                (1.0 + centrality) * unsaid[place] / (label.split(' ').count().max(2) as f32),
                place,
                label,
            ))
        });
        let (_, place, label) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
        unsaid[place] = 0.0;
        within(skills[place]).for_each(|(other, weight)| unsaid[other] /= 1.0 + weight);
        Some(label)
    }

    /// A skill's folder as words, less a prefix that many share. There is none if that says nothing new.
    fn label(&self, member: &Member, said: &[String]) -> Option<String> {
        let folder = member.folder().to_lowercase();
        let mut words: Vec<&str> =
            folder.split(['-', '_', ' ']).filter(|word| !is_among(word, SELF_DESCRIPTION)).collect();
        let is_said = |word: &str| terms(word).iter().all(|term| said.contains(term));
        let is_prefix = |word: &str| {
            self.stems.get(word).is_some_and(|&count| count >= 4) && (words.len() > 2 || is_said(word))
        };
        if words.len() > 1 && is_prefix(words[0]) {
            words.remove(0);
        }
        let is_new =
            words.iter().any(|word| !is_said(word) && !english::is_vague(word) && !english::is_praise(word));
        (is_new && words.len() <= MAX_PHRASE_WORDS + 1).then(|| words.join(" "))
    }

    fn spelt(&self, phrase: &str) -> String {
        let words = phrase.split(' ').map(|word| self.proper_names.get(word).map_or(word, String::as_str));
        words.collect::<Vec<_>>().join(" ")
    }
}

/// Each text with a comma in the place of each word of its boilerplate.
fn without_boilerplate(texts: &[Vec<&str>]) -> Vec<String> {
    let mut counts: HashMap<&[&str], usize> = HashMap::default();
    texts
        .iter()
        .flat_map(|tokens| tokens.windows(BOILERPLATE_WORDS))
        .for_each(|run| *counts.entry(run).or_default() += 1);
    let cleaned = |tokens: &Vec<&str>| {
        let mut kept = tokens.clone();
        for (at, _) in
            tokens.windows(BOILERPLATE_WORDS).enumerate().filter(|(_, run)| counts[run] >= BOILERPLATE_SKILLS)
        {
            kept[at..at + BOILERPLATE_WORDS].fill(",");
        }
        kept.join(" ")
    };
    texts.iter().map(cleaned).collect()
}

fn proper_names(texts: &[Vec<&str>]) -> HashMap<String, String> {
    let mut spellings: HashMap<String, BTreeMap<&str, usize>> = HashMap::default();
    for tokens in texts {
        for (at, token) in tokens.iter().enumerate() {
            let word = token.trim_matches(|c: char| !c.is_alphanumeric());
            let opens_sentence = at == 0 || tokens[at - 1].ends_with(['.', ':']) || token.starts_with('"');
            if !opens_sentence || word.chars().skip(1).any(char::is_uppercase) {
                *spellings.entry(word.to_lowercase()).or_default().entry(word).or_default() += 1;
            }
        }
    }
    let usual = |(lower, counts): (String, BTreeMap<&str, usize>)| {
        let is_name = 4 * counts.get(lower.as_str()).unwrap_or(&0) < counts.values().sum();
        let (spelling, _) = counts.into_iter().max_by_key(|&(_, count)| count).filter(|_| is_name)?;
        Some((lower, spelling.to_owned()))
    };
    spellings.into_iter().filter_map(usual).collect()
}

fn phrases_of(member: &Member, description: &str) -> SkillPhrases {
    let mut phrases = SkillPhrases::default();
    for (place, sentence) in english::sentences(description).enumerate() {
        let weight = if place == 0 { IN_FIRST_SENTENCE } else { IN_DESCRIPTION };
        english::items(sentence).iter().for_each(|item| add_phrases(&mut phrases, item, weight, true));
    }
    let described: HashSet<String> = terms(&member.skill.description).into_iter().collect();
    let words: Vec<&str> = member.folder().split(['-', '_', ' ']).collect();
    // A short word that the description lacks is a label, like the `ds` of `ds-clustering`.
    for run in words.split(|word| word.len() <= 3 && !terms(word).iter().all(|term| described.contains(term)))
    {
        add_phrases(&mut phrases, run, IN_NAME, false);
    }
    phrases
}

fn add_phrases(phrases: &mut SkillPhrases, tokens: &[&str], weight: f32, is_prose: bool) {
    let breaks = |word: &&str| {
        !english::is_plain(word)
            || word.len() < 2
            || english::ends_phrase(word)
            || english::is_praise(word)
            || is_among(word, SELF_DESCRIPTION)
    };
    for run in tokens.split(breaks).filter(|run| !run.is_empty()) {
        let keys: Vec<String> = run.iter().map(|word| terms(word).join(" ")).collect();
        let is_vague: Vec<bool> = run.iter().map(|word| english::is_vague(word)).collect();
        let opens_with_verb =
            is_prose && english::verb(run[0]).is_some_and(|(_, form)| form != VerbForm::Gerund);
        for (start, end) in (0..run.len()).flat_map(|start| {
            (start + 1..=run.len().min(start + MAX_PHRASE_WORDS)).map(move |end| (start, end))
        }) {
            if is_vague[start..end].iter().all(|&vague| vague)
                || keys[start..end].iter().any(String::is_empty)
            {
                continue;
            }
            let head = run[end - 1];
            let is_adjective =
                head.len() > 5 && ["al", "ive", "ble", "ic"].iter().any(|ending| head.ends_with(ending));
            // A word that only qualifies the next, like the "rate" of "rate limits", cannot stand alone.
            let is_whole =
                !is_prose || end == run.len() || is_vague[end] || head.contains(char::is_uppercase);
            let can_stand =
                is_whole && !is_adjective && english::may_be_noun(head) && !(start == 0 && opens_with_verb);
            let used =
                phrases.entry(keys[start..end].join(" ")).or_insert(PhraseUse { weight, wording: None });
            used.weight = used.weight.max(weight);
            if can_stand && used.wording.is_none() {
                used.wording = Some(run[start..end].join(" ").to_lowercase());
            }
        }
    }
}
