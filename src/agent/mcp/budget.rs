//! Fitting an answer into a number of characters, and saying so when that cuts it.

use serde_json::{Value, json};

use crate::error::{Failure, Result};
use crate::search::{Answer, Hit};
use crate::store::{Passage, Summary};
use crate::text::{clipped, collapse};

/// The smallest budget, which has room for the note that an answer was cut and some text beside it.
pub const LEAST: usize = 200;
/// A list keeps this many characters of each description.
const LISTED_DESCRIPTION: usize = 160;

/// How much of each result is kept.
struct DetailLevel {
    passages: usize,
    passage_chars: usize,
    description_chars: usize,
    ids: usize,
}

/// The levels run from everything to the least that is worth having. After that, results are dropped.
const DETAIL_LEVELS: [DetailLevel; 5] = [
    DetailLevel {
        passages: usize::MAX,
        passage_chars: usize::MAX,
        description_chars: usize::MAX,
        ids: usize::MAX,
    },
    DetailLevel { passages: 2, passage_chars: 500, description_chars: 600, ids: 8 },
    DetailLevel { passages: 1, passage_chars: 240, description_chars: 300, ids: 4 },
    DetailLevel { passages: 0, passage_chars: 0, description_chars: 200, ids: 2 },
    DetailLevel { passages: 0, passage_chars: 0, description_chars: 40, ids: 0 },
];

fn length(text: &str) -> usize {
    text.chars().count()
}

/// The fullest form of the answer that fits. `uris` has each result's address in the skills extension.
pub fn search(answer: &Answer, uris: &[Option<String>], budget: usize) -> String {
    for (step, level) in DETAIL_LEVELS.iter().enumerate() {
        let text = search_json(answer, uris, answer.results.len(), level, step > 0);
        if length(&text) <= budget {
            return text;
        }
    }
    let [.., least] = &DETAIL_LEVELS;
    (1..answer.results.len())
        .rev()
        .map(|count| search_json(answer, uris, count, least, true))
        .find(|text| length(text) <= budget)
        .unwrap_or_else(|| search_json(answer, uris, 0, least, true))
}

fn search_json(
    answer: &Answer,
    uris: &[Option<String>],
    count: usize,
    level: &DetailLevel,
    truncated: bool,
) -> String {
    let results: Vec<Value> = answer.results[..count]
        .iter()
        .zip(uris)
        .map(|(hit, uri)| hit_json(hit, uri.as_deref(), level))
        .collect();
    json!({"fits": answer.fits, "results": results, "truncated": truncated}).to_string()
}

fn hit_json(hit: &Hit, uri: Option<&str>, level: &DetailLevel) -> Value {
    let mut result = json!({
        "id": hit.summary.id,
        "kind": hit.summary.kind,
        "confidence": (f64::from(hit.confidence) * 100.0).round() / 100.0,
        "description": clipped(&hit.summary.description, level.description_chars),
    });
    if level.passages > 0 {
        let mut passages: Vec<Passage> = hit.passages.iter().take(level.passages).cloned().collect();
        for passage in &mut passages {
            passage.text = clipped(&passage.text, level.passage_chars);
        }
        result["passages"] = json!(passages);
    }
    if level.ids > 0 {
        if let Some(uri) = uri {
            result["uri"] = uri.into();
        }
        result["related"] = hit.related.iter().take(level.ids).cloned().collect();
        if !hit.copies.is_empty() {
            result["copies"] = hit.copies.iter().take(level.ids).cloned().collect();
        }
    }
    result
}

/// A page of up to `limit` of the skills in `rest`, which is the end of a list of `total`.
pub fn list(rest: &[Summary], total: usize, limit: usize, budget: usize) -> Result<String> {
    let wanted = rest.len().min(limit);
    let fewest = wanted.min(1);
    // Skills are dropped first. The last one left may lose its description, so that the cursor still moves on.
    let sizes = (fewest..=wanted).rev().map(|count| (count, LISTED_DESCRIPTION)).chain([(fewest, 0)]);
    for (count, description_chars) in sizes {
        let shown = &rest[..count];
        let skills: Vec<Value> = shown
            .iter()
            .map(|skill| json!({"id": skill.id, "description": clipped(&collapse(&skill.description), description_chars)}))
            .collect();
        let next = shown.last().filter(|_| count < rest.len()).map(|last| &last.id);
        let truncated = count < wanted || description_chars < LISTED_DESCRIPTION;
        let text = json!({"total": total, "skills": skills, "next_cursor": next, "truncated": truncated})
            .to_string();
        if length(&text) <= budget {
            return Ok(text);
        }
    }
    Err(Failure::invalid("not one skill fits in max_chars; raise it"))
}

/// The text from character `offset` on, cut at a line's end where one is near.
pub fn page(text: &str, offset: usize, budget: usize) -> Result<String> {
    let total = length(text);
    if offset > 0 && offset >= total {
        return Err(Failure::invalid(format!("the offset is past the end: there are {total} characters")));
    }
    let rest = &text[byte_offset(text, offset)..];
    if total - offset <= budget {
        return Ok(rest.to_owned());
    }
    let longest_note = truncation_note(total, total).len();
    let mut kept = &rest[..byte_offset(rest, budget - longest_note)];
    if let Some(line_break) = kept.rfind('\n').filter(|&at| at > kept.len() / 2) {
        kept = &kept[..=line_break];
    }
    Ok(format!("{kept}{}", truncation_note(offset + length(kept), total)))
}

fn truncation_note(end: usize, total: usize) -> String {
    format!("\n[truncated at {end} of {total} characters; call again with offset={end}]")
}

fn byte_offset(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at)
}
