//! The two passages in which a pair of skills come closest.

use std::collections::{HashMap, HashSet};

use crate::analysis::survey::{Member, Survey};
use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Jaccard, Vector};
use crate::skill::parse::is_related_heading;
use crate::store::{Array, Passage, SkillRows, Store, VectorTable};
use crate::text::is_negative_heading;

/// The most chunks of each skill that are compared, since each is compared with all of the other's.
const MAX_COMPARED: u32 = 200;
/// A line that this many other skills have too says nothing about a pair.
const BOILERPLATE_HOLDERS: usize = 3;

struct ComparedChunk {
    passage: Passage,
    vector: Option<Vector>,
    /// Its distinct search terms, in order.
    terms: Vec<String>,
}

/// The passage of each skill that is most like one of the other's: by meaning where both skills have
/// vectors, else by words.
pub fn most_alike(survey: &Survey, store: &Store, a: &Member, b: &Member) -> Result<Option<[Passage; 2]>> {
    let mut sides = [chunks_of(store, a.id())?, chunks_of(store, b.id())?];
    drop_boilerplate(survey, [a, b], &mut sides);
    if sides.iter().all(|side| side.iter().any(|chunk| chunk.vector.is_some())) {
        sides.iter_mut().for_each(|side| side.retain(|chunk| chunk.vector.is_some()));
    }
    let mut best = None;
    for own in &sides[0] {
        for other in &sides[1] {
            let similarity = match (&own.vector, &other.vector) {
                (Some(a), Some(b)) => f64::from(cosine(a, b)),
                _ => Jaccard::of(&own.terms, &other.terms).value(),
            };
            if best.is_none_or(|(highest, _)| similarity > highest) {
                best = Some((similarity, [own, other]));
            }
        }
    }
    Ok(best.map(|(_, pair)| pair.map(|chunk| chunk.passage.clone())))
}

/// Drops the lists of related skills and the chunks that are mostly lines which other skills have too, unless a skill has no others.
fn drop_boilerplate(survey: &Survey, pair: [&Member; 2], sides: &mut [Vec<ComparedChunk>; 2]) {
    let lines = sides.iter().flatten().flat_map(|chunk| chunk.passage.text.lines());
    let mut holders: HashMap<String, usize> = lines.map(|line| (line.trim().to_owned(), 0)).collect();
    let mut bodies = HashSet::from(pair.map(|member| member.body_hash));
    for other in survey.members.iter().filter(|member| bodies.insert(member.body_hash)) {
        let held = other.body().lines().map(str::trim).filter(|line| holders.contains_key(*line));
        for line in held.collect::<HashSet<_>>() {
            holders.entry(line.to_owned()).and_modify(|count| *count += 1);
        }
    }
    let is_own = |chunk: &ComparedChunk| {
        let text = &chunk.passage.text;
        let common = text.lines().filter(|line| holders[line.trim()] >= BOILERPLATE_HOLDERS);
        2 * common.map(str::len).sum::<usize>() <= text.len()
            && !chunk.passage.heading.rsplit(" > ").next().is_some_and(is_related_heading)
    };
    sides.iter_mut().filter(|side| side.iter().any(is_own)).for_each(|side| side.retain(is_own));
}

/// A skill's chunks, less those that say what it is not for.
fn chunks_of(store: &Store, id: &str) -> Result<Vec<ComparedChunk>> {
    let all_rows: Vec<SkillRows> = store.array(Array::SkillRows)?;
    let Some(rows) = store.skill_by_id(id)?.and_then(|number| all_rows.get(number as usize)) else {
        return Ok(Vec::new());
    };
    let first = rows.first_vector as usize;
    let vectors = store.vectors(VectorTable::Chunks, first..first + rows.vectors as usize)?;
    let mut vectors = vectors.chunks(store.settings.model.dimensions);
    let mut chunks = Vec::new();
    for passage in store.passages(rows.first_chunk, rows.chunks.min(MAX_COMPARED))? {
        let vector = vectors.next().map(<[i8]>::to_vec);
        if !passage.heading.split(" > ").any(is_negative_heading) {
            let mut terms = store.format.terms(&passage.text);
            terms.sort_unstable();
            terms.dedup();
            chunks.push(ComparedChunk { passage, vector, terms });
        }
    }
    Ok(chunks)
}
