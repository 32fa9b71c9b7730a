//! Text to tokens, with the padding and truncation that models ship turned off.

mod limits;
pub mod unigram;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use serde_json::{Value, json};
use tokenizers::models::bpe::Vocab;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{
    ModelWrapper, NormalizedString, Normalizer, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
};

use self::unigram::BucketedPieces;
use crate::error::{Failure, Result};
use crate::model::{ModelInfo, ModelParts};

const SETTINGS: &str = "tokenizer";
const VOCABULARY: &str = "vocabulary";

/// Splits a WordPiece vocabulary off as lines, which load several times faster than JSON.
pub fn to_parts(tokenizer: &Value) -> BTreeMap<String, Vec<u8>> {
    let mut settings = tokenizer.clone();
    let mut lines = String::new();
    if let Some(Value::Object(vocabulary)) = settings.pointer_mut("/model/vocab")
        && tokenizer["model"]["max_input_chars_per_word"].is_number()
    {
        let by_id: BTreeMap<_, _> =
            vocabulary.iter().map(|(token, id)| (id.as_u64(), token.as_str())).collect();
        let in_sequence = by_id.keys().zip(0..).all(|(id, place)| *id == Some(place));
        if in_sequence && by_id.values().all(|token| !token.contains('\n')) {
            lines = by_id.into_values().collect::<Vec<_>>().join("\n");
            // Special tokens take their ids from the vocabulary that is loaded with them.
            let added = tokenizer["added_tokens"].as_array().into_iter().flatten();
            *vocabulary = added
                .filter_map(|token| Some((token["content"].as_str()?.to_owned(), json!(token["id"]))))
                .collect();
        }
    }
    BTreeMap::from([
        (SETTINGS.into(), settings.to_string().into_bytes()),
        (VOCABULARY.into(), lines.into_bytes()),
    ])
}

/// A WordPiece model's tokens, a line each. For other models it is empty.
pub fn vocabulary_lines(parts: &dyn ModelParts) -> Result<String> {
    Ok(String::from_utf8(parts.part(VOCABULARY)?).unwrap_or_default())
}

/// Words whose tokens each thread remembers.
const CACHED_WORDS: usize = 60_000;
const MAX_CACHED_BYTES: usize = 64;

/// A token's id, and the byte at which it starts.
type Token = (u32, u32);
type Words = HashMap<Box<str>, Box<[Token]>>;

static TOKENIZERS_LOADED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// With the serial number of the tokenizer that filled it.
    static WORDS: RefCell<(usize, Words)> = RefCell::default();
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// `inner` then lacks the vocabulary.
    pieces: Option<BucketedPieces>,
    model: String,
    serial: usize,
    /// BERT's own scheme never looks across a space or an ASCII mark, so its words can be cached.
    by_word: bool,
    /// The special tokens before and after every text.
    pub ends: [u32; 2],
}

impl Tokenizer {
    /// With `only`, it is right for no other text than that, and loads several times faster.
    pub fn load(info: &ModelInfo, parts: Arc<dyn ModelParts>, only: Option<&str>) -> Result<Self> {
        let mut settings = parts.part(SETTINGS)?;
        let vocabulary = parts.part(VOCABULARY)?;
        let unusable = |cause| Failure::model(&info.name, format!("its tokenizer cannot be used: {cause}"));
        let pieces = BucketedPieces::take_from(&mut settings, parts).map_err(unusable)?;
        let (inner, ends) = catch_panic(|| build(&settings, &vocabulary, only)).map_err(unusable)?;
        let by_word = matches!(inner.get_pre_tokenizer(), Some(PreTokenizerWrapper::BertPreTokenizer(_)))
            && matches!(inner.get_normalizer(), Some(NormalizerWrapper::BertNormalizer(_)))
            && inner.get_added_vocabulary().get_vocab().keys().all(|token| is_bracketed(token));
        let serial = TOKENIZERS_LOADED.fetch_add(1, Ordering::Relaxed);
        Ok(Self { inner, pieces, model: info.name.clone(), serial, by_word, ends })
    }

    /// Without special tokens.
    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokens(text)?.into_iter().map(|(id, _)| id).collect())
    }

    /// The byte at which each token starts.
    pub fn starts(&self, text: &str) -> Result<Vec<usize>> {
        Ok(self.tokens(text)?.into_iter().map(|(_, start)| start as usize).collect())
    }

    fn tokens(&self, text: &str) -> Result<Vec<Token>> {
        if !self.by_word {
            return self.encode(text);
        }
        WORDS.with_borrow_mut(|(serial, known)| {
            if *serial != self.serial || known.len() > CACHED_WORDS {
                *serial = self.serial;
                known.clear();
            }
            let mut tokens = Vec::new();
            for (start, word) in words(text) {
                let mut add =
                    |found: &[Token]| tokens.extend(found.iter().map(|&(id, at)| (id, start as u32 + at)));
                if let Some(found) = known.get(word) {
                    add(found);
                    continue;
                }
                let found = self.encode(word)?;
                add(&found);
                if word.len() <= MAX_CACHED_BYTES {
                    known.insert(word.into(), found.into());
                }
            }
            Ok(tokens)
        })
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>> {
        let tokens = catch_panic(|| {
            if let Some(pieces) = &self.pieces {
                return pieces.encode(&self.inner, text);
            }
            let encoding = self.inner.encode(text, false)?;
            let starts = encoding.get_offsets().iter().map(|&(start, _)| start as u32);
            Ok(encoding.get_ids().iter().copied().zip(starts).collect())
        });
        tokens.map_err(|cause| Failure::model(&self.model, format!("its tokenizer failed: {cause}")))
    }
}

/// Whether a special token looks like `[MASK]`, which `words` keeps whole.
fn is_bracketed(token: &str) -> bool {
    words(token).next().is_some_and(|(_, word)| word == token && word.starts_with('['))
}

/// The runs between spaces and ASCII marks, and each mark, with their offsets.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_space = |byte: &u8| matches!(byte, b' ' | b'\n' | b'\t');
    let run = move |bytes: &[u8]| {
        bytes.iter().take_while(|byte| !is_space(byte) && !byte.is_ascii_punctuation()).count()
    };
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| !is_space(byte))?;
        end = start + run(&bytes[start..]).max(1);
        if bytes[start] == b'[' && bytes.get(end + run(&bytes[end..])) == Some(&b']') {
            end += run(&bytes[end..]) + 1;
        }
        Some((start, &text[start..end]))
    })
}

/// The library panics on some malformed settings, and these may come from a stranger's file.
fn catch_panic<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> tokenizers::Result<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("its settings are malformed".into()))
}

fn build(
    settings: &[u8],
    vocabulary: &[u8],
    only: Option<&str>,
) -> tokenizers::Result<(tokenizers::Tokenizer, [u32; 2])> {
    limits::check(settings)?;
    let mut tokenizer = tokenizers::Tokenizer::from_bytes(settings)?;
    if let ModelWrapper::WordPiece(stub) = tokenizer.get_model()
        && !vocabulary.is_empty()
    {
        let mut normalised = only.map(NormalizedString::from);
        if let Some((text, normalizer)) = normalised.as_mut().zip(tokenizer.get_normalizer()) {
            normalizer.normalize(text)?;
        }
        let can_occur = |token: &str| {
            let piece = token.strip_prefix(&stub.continuing_subword_prefix).unwrap_or(token);
            normalised.as_ref().is_none_or(|text| text.get().contains(piece) || token == stub.unk_token)
        };
        let tokens = str::from_utf8(vocabulary)?.split('\n').zip(0..).filter(|(token, _)| can_occur(token));
        let model = WordPiece::builder()
            .vocab(tokens.map(|(token, id)| (token.to_owned(), id)).collect::<Vocab>())
            .unk_token(stub.unk_token.clone())
            .continuing_subword_prefix(stub.continuing_subword_prefix.clone())
            .max_input_chars_per_word(stub.max_input_chars_per_word)
            .build()?;
        tokenizer.with_model(model);
    }
    tokenizer.with_padding(None).with_truncation(None)?;
    let ends = tokenizer.encode("", true)?.get_ids().try_into();
    tokenizer.with_post_processor(None::<PostProcessorWrapper>);
    Ok((tokenizer, ends.map_err(|_| "it does not put one special token at each end of a text")?))
}

#[cfg(test)]
mod tests {
    use crate::model::{Embedder, ModelOptions};

    #[test]
    fn cached_words_give_the_tokens_of_the_whole_text() {
        let embedder = Embedder::load(&ModelOptions::default(), &|_| {}).unwrap();
        let tokenizer = &embedder.encoder.tokenizer;
        assert!(tokenizer.by_word);
        let awkward =
            "a[SEP]b [[MASK] [x] [ don't Cafe\u{301} 数据库x\u{b}y\u{a0}z -\u{301}a 🍵 ΟΔΟΣ. snake_case\r\n";
        for text in [awkward, include_str!("../../../sql/v1/schema.sql"), &"long".repeat(40)] {
            assert_eq!(tokenizer.tokens(text).unwrap(), tokenizer.encode(text).unwrap());
        }
    }
}
