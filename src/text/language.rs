//! Which language a text is in, as far as its function words tell. Stored search terms depend on this.
//!
//! Detectors that count letters guess wildly on short requests and on code. Function words abstain there.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::Algorithm;
use unicode_normalization::UnicodeNormalization;

pub const ENGLISH_FUNCTION_WORDS: &str = "a about also am an and any are as at be been being but by can could d did \
    do does doing don for from had has have having he her here him his how i if in into is it its just ll m me my of \
    on or our ours please re s she should so some such t than that the their them then there these they this those \
    to too us ve very was we were what when where which while who whom why will with would you your yours";

/// Some language lists each of these as a function word, but in a request it is likelier a technical term.
const TECHNICAL_TERMS: &str = "ad ai alt avro az bin cat ci cite com dall data dell dig dir dr end face go io jest \
    lan len meg min mint mod multi nic nim np num numa oss pod ray roi sam sap sat sig sub tap todo todos uber ui \
    var vars veo www";
/// These are common in English text too, so each is weak evidence of another language.
const ENGLISH_NAMESAKES: &str = "ale algo ami ban bang bar bare bay bet cam care col come con den die dies dog door \
    dos era est fur ham hat hay hem ill ins kim lam man mar men met mine mis mit mon non one ons pan par per pic pot \
    pour prof rang rat rich sale sea ses sin sit son sue tale tan ten tie till ton tot under van vol want war";

/// The language is told from this many words at a text's start.
const WORDS_READ: usize = 48;
/// NLTK's Chinese list holds common content words too. Those of two characters or more lack all of these.
const CHINESE_PARTICLES: &str =
    "的了么们个这那哪不是就以为之其何于而所且或如虽但若也还怎什些我你他她它吗吧呢";
/// Requests are full of "please", "help me" and "this", which lists that were made from other prose lack.
const REQUEST_WORDS: &str = "ช่วย หน่อย ครับ ค่ะ คะ กรุณา 请 請 帮 幫 帮忙 幫忙 一下 ください 下さい お願い 해줘 해주세요 주세요 줘 \
    пожалуйста это эта";
const OTHER_SCRIPT_LANGUAGES: [&str; 12] =
    ["ar", "bn", "el", "fa", "he", "hi", "ja", "ko", "ru", "ta", "th", "uk"];

/// A language in the Latin script, other than English.
pub struct Language {
    /// Its code in ISO 639-1.
    pub code: &'static str,
    pub stemmer: Option<Algorithm>,
}

const fn language(code: &'static str, stemmer: Option<Algorithm>) -> Language {
    Language { code, stemmer }
}

/// Of two that are equally likely, the earlier is taken.
pub static LATIN_LANGUAGES: [Language; 15] = [
    language("es", Some(Algorithm::Spanish)),
    language("pt", Some(Algorithm::Portuguese)),
    language("fr", Some(Algorithm::French)),
    language("de", Some(Algorithm::German)),
    language("it", Some(Algorithm::Italian)),
    language("nl", Some(Algorithm::Dutch)),
    language("tr", Some(Algorithm::Turkish)),
    language("sv", Some(Algorithm::Swedish)),
    language("da", Some(Algorithm::Danish)),
    language("no", Some(Algorithm::Norwegian)),
    language("fi", Some(Algorithm::Finnish)),
    language("hu", Some(Algorithm::Hungarian)),
    language("ro", Some(Algorithm::Romanian)),
    language("pl", None),
    language("id", None),
];

/// What is known of a function word in the Latin script.
#[derive(Clone, Copy, Default)]
struct FunctionWord {
    /// There is a bit for each of `LATIN_LANGUAGES` that has it.
    languages: u16,
    is_english: bool,
    is_weak: bool,
}

static LATIN_WORDS: LazyLock<HashMap<Cow<str>, FunctionWord>> = LazyLock::new(|| {
    let mut words: HashMap<Cow<str>, FunctionWord> = HashMap::default();
    for (place, language) in LATIN_LANGUAGES.iter().enumerate() {
        for word in stop_words::get(language.code) {
            let known = words.entry(unaccented(word)).or_default();
            known.languages |= 1 << place;
            known.is_weak = word.chars().nth(2).is_none();
        }
    }
    for word in ENGLISH_FUNCTION_WORDS.split(' ') {
        words.entry(word.into()).or_default().is_english = true;
    }
    for word in ENGLISH_NAMESAKES.split(' ') {
        words.entry(word.into()).or_default().is_weak = true;
    }
    for term in TECHNICAL_TERMS.split(' ') {
        words.remove(term);
    }
    words
});

static OTHER_SCRIPT_WORDS: LazyLock<HashSet<Cow<str>>> = LazyLock::new(|| {
    let is_grammar =
        |word: &&&str| word.chars().nth(1).is_none() || word.contains(|c| CHINESE_PARTICLES.contains(c));
    let chinese = stop_words::get("zh").iter().filter(is_grammar);
    let listed = OTHER_SCRIPT_LANGUAGES.into_iter().flat_map(stop_words::get).chain(chinese).copied();
    listed.chain(REQUEST_WORDS.split(' ')).map(unaccented).collect()
});

impl Language {
    /// `word` is in lower case and has no accents.
    pub fn has_function_word(&self, word: &str) -> bool {
        let place = LATIN_LANGUAGES.iter().position(|language| language.code == self.code);
        LATIN_WORDS.get(word).zip(place).is_some_and(|(known, place)| known.languages & 1 << place != 0)
    }
}

/// Whether a word outside the Latin script is a function word of a language that is written in its script.
pub fn is_function_word_of_its_script(word: &str) -> bool {
    // The dictionary cuts Japanese endings and particles into more pieces than any list has.
    let is_ending = word.chars().nth(2).is_none() && word.chars().all(|c| ('ぁ'..='ゟ').contains(&c));
    is_ending || OTHER_SCRIPT_WORDS.contains(&unaccented(word))
}

/// The language of a text's words in the Latin script.
#[derive(Clone, Copy)]
pub enum TextLanguage {
    English,
    Other(&'static Language),
    /// It has too few function words to tell, as names, keywords and code do.
    Unknown,
}

impl TextLanguage {
    /// `text` is in lower case.
    pub fn of(text: &str) -> Self {
        // Parts of paths, flags and names in code are no words of any language.
        let words = text.split(|c: char| c.is_whitespace() || "'’".contains(c)).take(WORDS_READ);
        let words = words.map(|word| word.trim_matches(|c| ".,:;!?¿¡()\"«»*".contains(c)));
        let mut distinct: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        distinct.sort_unstable();
        distinct.dedup();

        let mut english = 0;
        // Each language's lead over English, where a word counts 2 and a weak one 1.
        let mut leads = [0; LATIN_LANGUAGES.len()];
        for word in &distinct {
            let Some(known) = LATIN_WORDS.get(&unaccented(word)) else { continue };
            english += i32::from(known.is_english);
            for (place, lead) in leads.iter_mut().enumerate() {
                *lead += match (known.languages & 1 << place != 0, known.is_english) {
                    (true, false) if known.is_weak && word.is_ascii() => 1,
                    (true, false) => 2,
                    (false, true) => -2,
                    _ => 0,
                };
            }
        }
        let needed = 2 + distinct.len() as i32 / 12;
        match LATIN_LANGUAGES.iter().zip(leads).rev().max_by_key(|&(_, lead)| lead) {
            Some((language, lead)) if lead >= needed && distinct.len() > 1 => Self::Other(language),
            Some((_, lead)) if lead <= 0 && english > 0 && leads.iter().any(|&lead| lead < 0) => {
                Self::English
            }
            _ => Self::Unknown,
        }
    }
}

/// A lower-case word without the accents and vowel marks that people may leave out.
pub fn unaccented(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let is_optional = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}');
    let plain = |c| match c {
        'ς' => 'σ',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        'đ' => 'd',
        _ => c,
    };
    let bare: String = word.nfd().filter(|c| !is_optional(c)).map(plain).nfc().collect();
    bare.replace('ß', "ss").replace('œ', "oe").into()
}

#[cfg(test)]
mod tests {
    use super::TextLanguage;

    #[test]
    fn function_words_tell_the_language_and_code_tells_none() {
        for (text, expected) in [
            ("crea una factura para el cliente", "es"),
            ("não consigo subir os arquivos", "pt"),
            ("pourquoi l'image ne s'affiche pas ?", "fr"),
            ("warum ist die seite so langsam", "de"),
            ("why do my pods die in the ci", "en"),
            ("mit licence", ""),
            ("ls -la /de/en/es && du -h", ""),
        ] {
            let told = match TextLanguage::of(text) {
                TextLanguage::English => "en",
                TextLanguage::Other(language) => language.code,
                TextLanguage::Unknown => "",
            };
            assert_eq!(told, expected, "{text}");
        }
    }
}
