//! Fitting an answer into a number of characters, and saying so when that cuts it.

use serde_json::{Value, json};

use crate::cli::output::excerpt;
use crate::error::{Failure, Result};
use crate::search::{Answer, Hit};
use crate::store::{Passage, Summary};
use crate::text::clipped;

/// Room for any note that an answer was cut, with some text beside it.
pub const LEAST: usize = 200;
/// Characters of a description in a list.
const LISTED_DESCRIPTION: usize = 160;

/// How much of each result is kept.
struct Detail {
    passages: usize,
    passage_chars: usize,
    description_chars: usize,
    ids: usize,
}

/// From all of it to the least that is worth having. After that, results are dropped.
const DETAILS: [Detail; 5] = [
    Detail {
        passages: usize::MAX,
        passage_chars: usize::MAX,
        description_chars: usize::MAX,
        ids: usize::MAX,
    },
    Detail { passages: 2, passage_chars: 500, description_chars: 600, ids: 8 },
    Detail { passages: 1, passage_chars: 240, description_chars: 300, ids: 4 },
    Detail { passages: 0, passage_chars: 0, description_chars: 200, ids: 2 },
    Detail { passages: 0, passage_chars: 0, description_chars: 40, ids: 0 },
];

fn length(text: &str) -> usize {
    text.chars().count()
}

pub fn search(answer: &Answer, budget: usize) -> String {
    let render = |detail: &Detail, count: usize, truncated: bool| {
        let results: Vec<Value> = answer.results[..count].iter().map(|hit| result(hit, detail)).collect();
        json!({"fits": answer.fits, "results": results, "truncated": truncated}).to_string()
    };
    let (all, least) = (answer.results.len(), &DETAILS[DETAILS.len() - 1]);
    let thinner = DETAILS.iter().enumerate().map(|(step, detail)| render(detail, all, step > 0));
    let mut tries = thinner.chain((1..all).rev().map(|count| render(least, count, true)));
    tries.find(|text| length(text) <= budget).unwrap_or_else(|| render(least, 0, true))
}

fn result(hit: &Hit, detail: &Detail) -> Value {
    let passage =
        |passage: &Passage| Passage { text: clipped(&passage.text, detail.passage_chars), ..passage.clone() };
    let mut result = json!({
        "id": hit.summary.id,
        "confidence": (f64::from(hit.confidence) * 100.0).round() / 100.0,
        "description": clipped(&hit.summary.description, detail.description_chars),
    });
    if detail.passages > 0 {
        result["passages"] =
            json!(hit.passages.iter().take(detail.passages).map(passage).collect::<Vec<_>>());
    }
    for (key, ids) in [("related", &hit.related), ("copies", &hit.copies)] {
        if detail.ids > 0 && (key == "related" || !ids.is_empty()) {
            result[key] = json!(ids[..ids.len().min(detail.ids)]);
        }
    }
    result
}

/// Up to `limit` of `rest`, out of `total` skills.
pub fn list(rest: &[Summary], total: usize, limit: usize, budget: usize) -> Result<String> {
    let wanted = rest.len().min(limit);
    let render = |count: usize, chars: usize| {
        let entry =
            |skill: &Summary| json!({"id": skill.id, "description": excerpt(&skill.description, chars)});
        let skills: Vec<Value> = rest[..count].iter().map(entry).collect();
        let next = rest[..count].last().filter(|_| count < rest.len()).map(|last| &last.id);
        let truncated = count < wanted || chars < LISTED_DESCRIPTION;
        json!({"total": total, "skills": skills, "next_cursor": next, "truncated": truncated}).to_string()
    };
    let fewer = (wanted.min(1)..=wanted).rev().map(|count| render(count, LISTED_DESCRIPTION));
    let page = fewer.chain([render(wanted.min(1), 0)]).find(|text| length(text) <= budget);
    page.ok_or_else(|| Failure::invalid("not one skill fits in max_chars; raise it"))
}

/// The text from character `offset` on, cut at a line's end where one is near.
pub fn page(text: &str, offset: usize, budget: usize) -> Result<String> {
    let total = length(text);
    if offset > 0 && offset >= total {
        return Err(Failure::invalid(format!("the offset is past the end: there are {total} characters")));
    }
    let rest = &text[text.char_indices().nth(offset).map_or(0, |(at, _)| at)..];
    if total - offset <= budget {
        return Ok(rest.to_owned());
    }
    let note =
        |end: usize| format!("\n[truncated at {end} of {total} characters; call again with offset={end}]");
    let end = rest.char_indices().nth(budget - note(total).len()).map_or(rest.len(), |(at, _)| at);
    let kept = &rest[..rest[..end].rfind('\n').filter(|&at| at > end / 2).map_or(end, |at| at + 1)];
    Ok(format!("{kept}{}", note(offset + length(kept))))
}
