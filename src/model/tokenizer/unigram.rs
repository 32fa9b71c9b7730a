//! SentencePiece vocabularies, stored in buckets so that a text reads only the pieces that it may hold.
//!
//! Loading all 250,000 pieces of a multilingual model takes a second and hundreds of megabytes. So each text gets a
//! small model of its own, from the pieces that occur in it, which cuts it exactly as the whole one would.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};
use tokenizers::models::unigram::Unigram;
use tokenizers::{Model, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer};

use super::{SETTINGS, Token};
use crate::math::hash_of;
use crate::model::ModelParts;

/// A piece's first characters choose its bucket.
const KEY_CHARACTERS: usize = 3;
const BUCKETS: u16 = 4096;
/// SentencePiece's limit.
const MAX_PIECE_CHARACTERS: usize = 16;
/// The settings say with this key that the pieces lie in buckets.
const MARKER: &str = "pieces_in_buckets";

fn bucket_of(piece: &str) -> u16 {
    let end = piece.char_indices().nth(KEY_CHARACTERS).map_or(piece.len(), |(at, _)| at);
    let hash = hash_of(&[&piece.as_bytes()[..end]]);
    u16::from_le_bytes([hash[0], hash[1]]) % BUCKETS
}

fn part_name(bucket: u16) -> String {
    format!("pieces.{bucket}")
}

/// The parts that replace the settings of a Unigram tokenizer. For any other there are none.
///
/// A bucket has a line for each piece: its id, its score and its text, with spaces between.
pub fn to_parts(tokenizer: &Value) -> BTreeMap<String, Vec<u8>> {
    let model = &tokenizer["model"];
    let entries = model["vocab"].as_array().filter(|_| model["byte_fallback"] != true);
    let pieces: Option<Vec<(&str, f64)>> = entries
        .and_then(|entries| entries.iter().map(|entry| entry[0].as_str().zip(entry[1].as_f64())).collect());
    let (Some(pieces), Some(unknown)) = (pieces, model["unk_id"].as_u64()) else { return BTreeMap::new() };
    if pieces.iter().any(|(piece, _)| piece.contains('\n') || piece.chars().count() > MAX_PIECE_CHARACTERS) {
        return BTreeMap::new();
    }
    let mut buckets = vec![String::new(); BUCKETS.into()];
    for (id, (piece, score)) in pieces.iter().enumerate() {
        writeln!(buckets[usize::from(bucket_of(piece))], "{id} {score} {piece}")
            .expect("a string takes any text");
    }
    let mut settings = json!({ MARKER: true });
    for (key, value) in tokenizer.as_object().into_iter().flatten().filter(|(key, _)| *key != "model") {
        settings[key] = value.clone();
    }
    // The pieces up to the unknown one stay, so that its id holds.
    let first_pieces: Vec<_> = pieces.iter().take(unknown as usize + 1).collect();
    settings["model"] = json!({ "type": "Unigram", "unk_id": unknown, "vocab": first_pieces });
    let parts = (0..).zip(buckets).map(|(bucket, lines)| (part_name(bucket), lines.into_bytes()));
    parts.chain([(SETTINGS.to_owned(), settings.to_string().into_bytes())]).collect()
}

/// A vocabulary that is read from its buckets as texts need it.
pub struct BucketedPieces {
    parts: Arc<dyn ModelParts>,
    /// The library would number the special tokens anew, as it cannot find them among the first pieces.
    special: Vec<(String, u32)>,
    unknown: u32,
}

impl BucketedPieces {
    /// If the settings have the marker, it is taken out of them, since the library refuses what it does not know.
    pub fn take_from(settings: &mut Vec<u8>, parts: Arc<dyn ModelParts>) -> tokenizers::Result<Option<Self>> {
        let opening = format!("{{\"{MARKER}\":true,");
        if !settings.starts_with(opening.as_bytes()) {
            return Ok(None);
        }
        settings.drain(1..opening.len());
        let parsed: Value = serde_json::from_slice(settings)?;
        let id = |value: &Value| u32::try_from(value.as_u64()?).ok();
        let added = parsed["added_tokens"].as_array().into_iter().flatten();
        let special =
            added.filter_map(|token| Some((token["content"].as_str()?.to_owned(), id(&token["id"])?)));
        let unknown = id(&parsed["model"]["unk_id"]).ok_or("it has no unknown token")?;
        Ok(Some(Self { parts, special: special.collect(), unknown }))
    }

    /// `stages` does all but the cutting into pieces.
    pub fn encode(&self, stages: &tokenizers::Tokenizer, text: &str) -> tokenizers::Result<Vec<Token>> {
        let mut words = stages.get_added_vocabulary().extract_and_normalize(stages.get_normalizer(), text);
        if let Some(pre_tokenizer) = stages.get_pre_tokenizer() {
            pre_tokenizer.pre_tokenize(&mut words)?;
        }
        let (model, ids) = self.model_for(&words)?;
        words.tokenize(|word| {
            let mut tokens = model.tokenize(word.get())?;
            tokens.iter_mut().for_each(|token| token.id = ids[token.id as usize]);
            Ok(tokens)
        })?;
        let encoding = words.into_encoding(None, 0, OffsetType::Byte)?;
        let tokens = encoding.get_ids().iter().zip(encoding.get_tokens()).zip(encoding.get_offsets());
        let numbered = tokens.map(|((&id, piece), &(start, _))| {
            let special = self.special.iter().find(|(content, _)| content == piece.trim());
            (special.map_or(id, |&(_, id)| id), start as u32)
        });
        Ok(numbered.collect())
    }

    /// A model of the pieces that occur in the words, and the true id of each.
    fn model_for(&self, words: &PreTokenizedString) -> tokenizers::Result<(Unigram, Vec<u32>)> {
        let splits = words.get_splits(OffsetReferential::Normalized, OffsetType::None);
        let distinct: HashSet<&str> = splits.into_iter().map(|(word, ..)| word).collect();
        let mut occurring = HashSet::default();
        let mut buckets = BTreeSet::new();
        for rest in distinct.into_iter().flat_map(|word| word.char_indices().map(|(at, _)| &word[at..])) {
            for (count, (at, last)) in rest.char_indices().take(MAX_PIECE_CHARACTERS).enumerate() {
                let piece = &rest[..at + last.len_utf8()];
                if occurring.insert(piece) && count < KEY_CHARACTERS {
                    buckets.insert(bucket_of(piece));
                }
            }
        }
        // No text holds a space once it is normalised, so this stands only for what is unknown.
        let mut pieces = vec![(" ".to_owned(), 0.0)];
        let mut ids = vec![self.unknown];
        for bucket in buckets {
            for line in String::from_utf8(self.parts.part(&part_name(bucket))?)?.split_terminator('\n') {
                let mut fields = line.splitn(3, ' ');
                let (id, score) = fields.next().zip(fields.next()).ok_or("a piece has no score")?;
                if let Some(piece) = fields.next().filter(|piece| occurring.contains(piece)) {
                    pieces.push((piece.to_owned(), score.parse()?));
                    ids.push(id.parse()?);
                }
            }
        }
        Ok((Unigram::from(pieces, Some(0), false)?, ids))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::QuantisedModel;
    use crate::model::fetch::ModelSource;
    use crate::model::tokenizer::{self, Tokenizer};

    #[test]
    fn buckets_cut_a_text_as_the_whole_vocabulary_does() {
        let source = ModelSource::find("paraphrase-multilingual-MiniLM-L12-v2", &|_| {}).unwrap();
        let load = |parts| {
            let model = QuantisedModel { info: source.info.clone(), parts, words: Vec::new() };
            Tokenizer::load(&source.info, Arc::new(model), None).unwrap()
        };
        let mut parts = tokenizer::to_parts(&source.tokenizer);
        let whole = load(parts.clone());
        parts.extend(to_parts(&source.tokenizer));
        let bucketed = load(parts);
        assert!(bucketed.pieces.is_some() && whole.pieces.is_none());
        assert_eq!(bucketed.ends, whole.ends);
        let awkward = "数据库ＡＢ  Größe\n\tสวัสดี 𒀀𒀁 x <mask> </s>y <unk> cafe\u{301} مرحبا 안녕 🍵";
        for text in ["", " ", awkward, include_str!("../../../sql/v1/schema.sql")] {
            assert_eq!(bucketed.tokens(text).unwrap(), whole.tokens(text).unwrap());
        }
    }
}
