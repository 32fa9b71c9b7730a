//! The phrases that each skill describes itself with, from which clusters get their names.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::purpose::Purposes;
use crate::analysis::survey::{Member, Survey};
use crate::text::{clipped, spaced_words, terms};

pub const MAX_PHRASE_WORDS: usize = 3;
/// No more of a description is read than the specification allows.
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// A word that opens this many folders may be a prefix.
const MIN_PREFIXED: usize = 3;
// These say how much a phrase stands for a skill, by where the skill has it.
const IN_NAME: f32 = 1.0;
const IN_FIRST_SENTENCE: f32 = 0.6;
const IN_DESCRIPTION: f32 = 0.3;
/// Words that descriptions and names use of the skill itself, rather than of its subject.
pub const SELF_DESCRIPTION: &str = "adding ask asked assistant building creating enables expert expertise following \
    generating get getting guides handling helper helps implementing making managing master mention multi offers pro \
    implement provide provides providing related running setting specialist supports trigger used uses working writing";

/// One skill's phrases, by their search terms.
pub type SkillPhrases = HashMap<String, PhraseUse>;

pub struct PhraseUse {
    pub weight: f32,
    /// The words in lower case, if they can stand in a name. A verb cannot, though it counts for its noun.
    pub wording: Option<String>,
}

pub struct LibraryPhrases {
    /// There is one for each skill.
    pub of: Vec<SkillPhrases>,
    /// For each skill, the words of its folder that speak of its subject.
    pub folders: Vec<Vec<String>>,
    /// The number of skills that have each phrase.
    pub holders: HashMap<String, usize>,
    /// The words that descriptions mostly write with capitals, by their lower case.
    pub proper_names: HashMap<String, String>,
}

impl LibraryPhrases {
    pub fn new(survey: &Survey) -> Self {
        let purposes = Purposes::new(survey).texts;
        let tokens: Vec<Vec<&str>> =
            purposes.iter().map(|purpose| purpose.split_whitespace().collect()).collect();
        let folders = folder_words(survey);
        let of: Vec<SkillPhrases> =
            purposes.iter().zip(&folders).map(|(text, folder)| phrases_of(folder, text)).collect();
        let mut holders: HashMap<String, usize> = HashMap::default();
        of.iter().flat_map(HashMap::keys).for_each(|key| *holders.entry(key.clone()).or_default() += 1);
        Self { of, folders, holders, proper_names: proper_names(&tokens) }
    }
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
        let uses: usize = counts.values().sum();
        let is_name = 4 * counts.get(lower.as_str()).unwrap_or(&0) < uses;
        // Generated descriptions write "github" where people write "GitHub".
        let is_kept = |&(spelling, _): &(&str, usize)| {
            is_name
                || (spelling.chars().skip(1).any(char::is_uppercase) && spelling.contains(char::is_lowercase))
        };
        let (spelling, _) = counts.into_iter().filter(is_kept).max_by_key(|&(_, count)| count)?;
        Some((lower, spelling.to_owned()))
    };
    spellings.into_iter().filter_map(usual).collect()
}

/// Each folder's words, less a prefix that only files it away, like the `ds` of `ds-clustering`.
///
/// That is one which several folders have and their descriptions mostly lack, or which much of the library has.
fn folder_words(survey: &Survey) -> Vec<Vec<String>> {
    let mut prefixes: HashMap<&str, (usize, usize)> = HashMap::default();
    for member in &survey.members {
        let opening = clipped(&member.skill.description, MAX_DESCRIPTION_CHARS);
        let (folders, described) = prefixes.entry(member.stem()).or_default();
        *folders += 1;
        *described += usize::from(spaced_words(&opening).contains(&spaced_words(member.stem())));
    }
    let words = |member: &Member| {
        let (folders, described) = prefixes[member.stem()];
        let is_label =
            folders >= MIN_PREFIXED && (2 * described < folders || 2 * folders > survey.members.len());
        let words: Vec<String> = member.folder().split(['-', '_', ' ']).map(str::to_lowercase).collect();
        words[usize::from(is_label && words.len() > 1)..].to_vec()
    };
    survey.members.iter().map(words).collect()
}

fn phrases_of(folder: &[String], description: &str) -> SkillPhrases {
    let mut phrases = SkillPhrases::default();
    for (place, sentence) in english::sentences(description).enumerate() {
        let weight = if place == 0 { IN_FIRST_SENTENCE } else { IN_DESCRIPTION };
        english::items(sentence).iter().for_each(|item| add_phrases(&mut phrases, item, weight, true));
    }
    add_phrases(&mut phrases, &folder.iter().map(String::as_str).collect::<Vec<_>>(), IN_NAME, false);
    phrases
}

fn add_phrases(phrases: &mut SkillPhrases, tokens: &[&str], weight: f32, is_prose: bool) {
    let breaks = |word: &&str| {
        !english::is_plain(word)
            || word.len() < 2
            || word.strip_prefix('v').is_some_and(|version| version.starts_with(char::is_numeric))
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
            // A word that only qualifies the next, like the "rate" of "rate limits", cannot stand alone.
            let is_whole =
                !is_prose || end == run.len() || is_vague[end] || head.contains(char::is_uppercase);
            let can_stand = is_whole
                && !english::is_adjective(head)
                && english::may_be_noun(head)
                && !(start == 0 && opens_with_verb);
            let used =
                phrases.entry(keys[start..end].join(" ")).or_insert(PhraseUse { weight, wording: None });
            used.weight = used.weight.max(weight);
            if can_stand && used.wording.is_none() {
                used.wording = Some(run[start..end].join(" ").to_lowercase());
            }
        }
    }
}
