//! How much of a text a model can read. It takes all unknown letters for one, so their likeness means nothing.

use std::borrow::Cow;

use unicode_script::{Script, UnicodeScript};

use super::TextLanguage;
use super::language::unaccented;
use super::terms::is_cjk;

/// A vocabulary can read a script if it has this many tokens in it. English BERT has 500 in Han, and no words.
const TOKENS_TO_READ_A_SCRIPT: usize = 1000;
/// A larger vocabulary is a multilingual one.
const LARGEST_ENGLISH_VOCABULARY: usize = 60_000;
/// An English model gets this much of another language in the Latin script, from names and related words.
const LATIN_LEGIBILITY: f32 = 0.8;
/// With this share of its words in other scripts, a text is not English.
const FOREIGN_SHARE: f32 = 0.1;

/// What a model can read.
pub enum Literacy {
    Everything,
    /// It knows these scripts, and in the Latin one perhaps only English.
    Some {
        scripts: Vec<Script>,
        is_english_only: bool,
    },
}

/// The part of a text that a model can read.
pub struct Legible<'a> {
    pub text: Cow<'a, str>,
    /// From 0 to 1, this is how far the part's vector speaks for the whole text.
    pub share: f32,
}

impl Literacy {
    /// `vocabulary` has a WordPiece model's tokens, a line each. Models of other kinds have none, and fall back
    /// on characters in every script.
    pub fn of(vocabulary: &str) -> Self {
        if vocabulary.is_empty() {
            return Self::Everything;
        }
        let mut counts: Vec<(Script, usize)> = Vec::new();
        for script in vocabulary.lines().filter_map(|token| token.chars().next_back()).map(script_of) {
            match counts.iter_mut().find(|(known, _)| *known == script) {
                Some((_, count)) => *count += 1,
                None => counts.push((script, 1)),
            }
        }
        let size: usize = counts.iter().map(|(_, count)| count).sum();
        counts.retain(|&(_, count)| count >= TOKENS_TO_READ_A_SCRIPT);
        // Other languages' models borrow many English words, but not these.
        let knows_english = ["\nalthough\n", "\nwhereas\n"].iter().all(|word| vocabulary.contains(word));
        Self::Some {
            scripts: counts.into_iter().map(|(script, _)| script).collect(),
            is_english_only: knows_english && size < LARGEST_ENGLISH_VOCABULARY,
        }
    }

    pub fn legible<'a>(&self, text: &'a str) -> Legible<'a> {
        let Self::Some { scripts, is_english_only } = self else { return Legible::whole(text) };
        let is_unknown = |c: char| is_in_other_script(c) && !scripts.contains(&script_of(c));
        let mut legible = Legible::whole(text);
        if text.contains(is_unknown) {
            let known = text.split(is_unknown).filter(|piece| piece.contains(|c: char| c.is_alphanumeric()));
            legible.text = known.map(str::trim).collect::<Vec<_>>().join(" ").into();
            // The names that remain say more than the average word.
            legible.share = (1.0 - share_of_words(text, is_unknown)).sqrt();
        }
        if *is_english_only && let TextLanguage::Other(language) = TextLanguage::of(&text.to_lowercase()) {
            let is_content = |word: &&str| !language.has_function_word(&unaccented(&word.to_lowercase()));
            legible.text =
                legible.text.split_whitespace().filter(is_content).collect::<Vec<_>>().join(" ").into();
            legible.share *= LATIN_LEGIBILITY;
        }
        legible
    }
}

impl<'a> Legible<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text: text.into(), share: 1.0 }
    }
}

/// Whether a text is in another language than English, as far as can be told.
pub fn is_foreign(text: &str) -> bool {
    if !text.is_ascii() && share_of_words(text, is_in_other_script) >= FOREIGN_SHARE {
        return true;
    }
    match TextLanguage::of(&text.to_lowercase()) {
        TextLanguage::English => false,
        TextLanguage::Other(_) => true,
        TextLanguage::Unknown => {
            let has_accent =
                |word: &&str| word.contains(|c: char| !c.is_ascii() && c.script() == Script::Latin);
            let accented = text.split_whitespace().filter(has_accent).count();
            accented > 0 && accented as f32 >= FOREIGN_SHARE * text.split_whitespace().count() as f32
        }
    }
}

/// Japanese mixes its two syllabaries, which count as one script.
fn script_of(c: char) -> Script {
    match c {
        _ if c.is_ascii_alphabetic() => Script::Latin,
        '\u{3040}'..='\u{30ff}' => Script::Hiragana,
        _ => c.script(),
    }
}

fn is_in_other_script(c: char) -> bool {
    !c.is_ascii() && !matches!(script_of(c), Script::Latin | Script::Common | Script::Inherited)
}

/// The share of a text's words that are written in these letters. Many scripts have no spaces to count words by.
fn share_of_words(text: &str, is_counted: impl Fn(char) -> bool) -> f32 {
    let words_in = |c: char| if is_cjk(c) { 0.5 } else { 0.2 };
    let counted: f32 = text.chars().filter(|&c| is_counted(c)).map(words_in).sum();
    let others: f32 = text.chars().filter(|&c| c.is_alphabetic() && !is_counted(c)).map(words_in).sum();
    counted / (counted + others).max(f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_english_model_reads_the_names_in_other_text() {
        let english = Literacy::of(&"\nalthough\nwhereas\n数\n".repeat(600));
        let read = |text| {
            let Legible { text, share } = english.legible(text);
            (text.into_owned(), (share * 10.0).round())
        };
        assert_eq!(read("Fix the café’s menu → now"), ("Fix the café’s menu → now".into(), 10.0));
        assert_eq!(read("帮我写一个Dockerfile，谢谢"), ("Dockerfile，".into(), 6.0));
        assert_eq!(read("спасибо!"), (String::new(), 0.0));
        assert_eq!(read("Crea una factura para el cliente"), ("Crea factura cliente".into(), 8.0));
        assert_eq!(Literacy::of("").legible("спасибо").share, 1.0);
    }

    #[test]
    fn one_borrowed_word_does_not_make_a_text_foreign() {
        assert!(["修复 flaky tests", "migración lenta", "die Seite lädt nicht"].into_iter().all(is_foreign));
        assert!(
            !["update my résumé", "set λ to zero in the loss function", "k8s hpa"]
                .into_iter()
                .any(is_foreign)
        );
    }
}
