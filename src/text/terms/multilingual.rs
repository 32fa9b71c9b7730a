//! The search terms of format 2, for every major script. English gives the same terms as in format 1.
//!
//! A script of its own tells a word's language, but the Latin one does not, and a request is often too short to tell.
//! So a Latin word's term is the one that it would have in English, and its stem in its own language is a variant.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_script::{Script, UnicodeScript};

use super::scan::{Piece, Spacing, each_piece};
use super::unspaced::{self, is_south_east_asian};
use super::{english_stem, is_cjk, lower_case_with};
use crate::text::language::{
    LATIN_LANGUAGES, Language, TextLanguage, is_function_word_of_its_script, unaccented,
};

/// Shorter words have no ending to lose.
const MIN_STEMMED_BYTES: usize = 4;

/// Which side of a search a text is on, since each has its own variants of a term.
#[derive(Clone, Copy, PartialEq)]
pub enum TermSide {
    /// The text is also indexed under the variants.
    Library,
    /// The variants are also looked up.
    Request,
}

/// The terms of a text, without their variants.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each_term_in_any_language(text, TermSide::Library, |term, _| terms.push(term.to_owned()));
    terms
}

/// Calls `found` with each term in order, and with its variants.
pub fn each_term_in_any_language(text: &str, side: TermSide, mut found: impl FnMut(&str, &[String])) {
    let text = normalised(text);
    let written_in = TextLanguage::of(&text);
    let stemmed_as = match written_in {
        TextLanguage::Other(language) if side == TermSide::Library => std::slice::from_ref(language),
        TextLanguage::English => &[],
        _ if side == TermSide::Library => &[],
        // A few words seldom tell one language from its neighbour.
        _ => &LATIN_LANGUAGES[..],
    };
    each_piece(&text, spacing, |piece| match piece {
        Piece::Symbol(symbol) => found(symbol, &[]),
        Piece::Unspaced(run) => unspaced::each_term(run, side, &mut found),
        Piece::Word(word) if word.is_ascii() || word.chars().any(|c| c.script() == Script::Latin) => {
            let bare = unaccented(word);
            if !matches!(written_in, TextLanguage::Other(language) if language.has_function_word(&bare)) {
                english_stem(&bare, |term| found(term, &stems(word, stemmed_as)));
            }
        }
        Piece::Word(word) => {
            if let Some(term) = term_by_script(word) {
                found(&term, &[]);
            }
        }
    });
}

/// Lower case, with compatibility forms resolved. Accents stay, since stemmers need them.
fn normalised(text: &str) -> String {
    let lower = lower_case_with(text, |other, lower| lower.extend(other.nfkc().flat_map(char::to_lowercase)));
    if lower.is_ascii() || (is_nfc(&lower) && !lower.contains(['\u{e4d}', '\u{ecd}'])) {
        return lower;
    }
    // An accent may follow an ASCII letter, and the Thai and Lao dictionaries spell the vowel "am" as one letter.
    lower.nfc().collect::<String>().replace("\u{e4d}\u{e32}", "\u{e33}").replace("\u{ecd}\u{eb2}", "\u{eb3}")
}

fn spacing(c: char) -> Option<Spacing> {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric().then_some(Spacing::Spaced);
    }
    // A variation selector is a mark too, but it belongs to an emoji.
    let is_letter = c.is_alphanumeric() || (is_combining_mark(c) && c < '\u{20d0}');
    is_letter.then(|| if is_cjk(c) || is_south_east_asian(c) { Spacing::Unspaced } else { Spacing::Spaced })
}

/// Each stem has its language's code before it, so that it meets no term of another language.
fn stems(word: &str, languages: &[Language]) -> Vec<String> {
    if word.len() < MIN_STEMMED_BYTES || word.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let stem = |language: &Language| {
        // Snowball keeps a short Portuguese noun in -ão apart from its plural.
        let singular =
            word.strip_suffix("ões").filter(|_| language.code == "pt").map(|start| format!("{start}ão"));
        let stem = Stemmer::create(language.stemmer?).stem(singular.as_deref().unwrap_or(word));
        Some(format!("{}:{}", language.code, unaccented(&stem)))
    };
    languages.iter().filter_map(stem).collect()
}

/// The term for a word outside the Latin script, unless it is a function word.
fn term_by_script(word: &str) -> Option<String> {
    let bare = unaccented(word);
    if bare.is_empty() || is_function_word_of_its_script(&bare) {
        return None;
    }
    let stem = |algorithm, word: &str| unaccented(&Stemmer::create(algorithm).stem(word)).into_owned();
    Some(match word.chars().next()?.script() {
        // Russian endings need their й.
        Script::Cyrillic => stem(Algorithm::Russian, &word.replace('ё', "е").replace('\u{301}', "")),
        Script::Greek => stem(Algorithm::Greek, &bare),
        Script::Arabic => stem(Algorithm::Arabic, &bare),
        Script::Tamil => stem(Algorithm::Tamil, &bare),
        _ => bare.into_owned(),
    })
    .filter(|term| !term.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str, side: TermSide) -> Vec<Vec<String>> {
        let mut keys = Vec::new();
        each_term_in_any_language(text, side, |term, variants| {
            keys.push([&[term.to_owned()], variants].concat())
        });
        keys
    }

    #[test]
    fn a_word_is_found_in_its_other_forms() {
        for (request, library) in [
            ("миграцию", "Создание миграций для базы"),
            ("елка", "Ёлки и игрушки"),
            ("ΟΔΟΣ", "η οδός είναι κλειστή"),
            ("الكِتَاب", "هذا كتاب جديد"),
            ("שָׁלוֹם", "שלום עולם"),
            ("ใบเสร็จ", "ออกใบกำกับภาษีและใบเสร็จรับเงิน"),
            ("กำกับ", "ออกใบกำกับภาษี"),
            ("锁", "排查数据库死锁"),
            ("返金", "商品の検品と返金をおこないます"),
            ("배포", "서비스를 배포하고 확인합니다"),
            ("हिन्दी", "हिन्दी में अनुवाद"),
            ("Rechnungen", "Erstellt eine Rechnung für den Kunden"),
            ("STRASSE", "Findet die Straße und den Ort"),
            ("migrações", "Cria uma migração para o banco"),
            ("migracao", "Cria uma migrac\u{327}a\u{303}o para o banco"),
            ("déployer", "Le déploiement est déployé sur les serveurs"),
            ("testing", "Escribe los tests para una API"),
        ] {
            let indexed = keys(library, TermSide::Library).concat();
            let asked = keys(request, TermSide::Request);
            let is_found = |keys: &Vec<String>| keys.iter().any(|key| indexed.contains(key));
            assert!(!asked.is_empty() && asked.iter().all(is_found), "{asked:?} in {indexed:?}");
        }
    }

    #[test]
    fn function_words_go_and_their_english_namesakes_stay() {
        for (text, expected) in [
            ("el color de la cabecera y de los botones", "color cabecera boton"),
            ("die Farbe für den Knopf", "farb knopf"),
            ("controlla la CI e il pod per una AI", "controlla ci pod ai"),
            ("это для базы", "баз"),
            ("我们的安全", "安全"),
            ("MIT licence", "mit licenc"),
            ("man page comment", "man page comment"),
            ("pods die under load ⚠️", "pod die under load"),
        ] {
            assert_eq!(terms(text).join(" "), expected, "{text}");
        }
    }
}
