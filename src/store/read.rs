//! Looking up skills, their triggers and links, postings and the model.

use std::ops::Range;

use rusqlite::{Row, params};
use serde_json::Value;

use super::{Counts, Store, Summary};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::model::{ModelParts, QuantisedModel};
use crate::skill::{Kind, Unusable, folder_of};
use crate::text::collapse;

fn summary(row: &Row, kind: Kind) -> rusqlite::Result<Summary> {
    Ok(Summary {
        id: row.get(0)?,
        kind,
        name: row.get(1)?,
        domain: row.get(2)?,
        description: row.get(3)?,
        model_invocable: row.get(4)?,
    })
}

/// Whether a skill's stored frontmatter gives it the same name and description as its summary.
fn agrees_with_frontmatter(summary: &Summary, frontmatter: &str) -> bool {
    let Ok(frontmatter) = serde_json::from_str::<Value>(frontmatter) else { return false };
    let name = frontmatter["name"].as_str().unwrap_or(folder_of(&summary.id));
    collapse(name) == summary.name
        && frontmatter["description"].as_str().map(str::trim) == Some(&summary.description)
}

fn first<T: rusqlite::types::FromSql>(row: &Row) -> rusqlite::Result<T> {
    row.get(0)
}

impl Store {
    pub fn skill_count(&self) -> Result<u32> {
        self.first_document.map_or_else(|| self.row("entry_count", [], first), Ok)
    }

    /// The pairs in the overlap matrices, which include each card's nearest neighbours.
    pub fn overlap_pairs(&self) -> Result<Vec<(u32, u32)>> {
        self.rows("overlap_pairs", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn counts(&self) -> Result<Counts> {
        let skills = self.skill_count()?;
        let documents = self.row("entry_count", [], first::<u32>)?.saturating_sub(skills);
        self.row("counts", [skills], |row| {
            Ok(Counts {
                skills,
                documents,
                files: row.get(0)?,
                chunks: row.get(1)?,
                vectors: row.get(2)?,
                triggers: row.get(3)?,
                links: row.get(4)?,
                overlaps: row.get(5)?,
                overlaps_cut: row.get(6)?,
                domains: row.get(7)?,
                bundled_files: row.get(8)?,
            })
        })
    }

    /// Every skill, by number, which is also by id.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        self.entries_in(0..self.first_document.unwrap_or(u32::MAX))
    }

    /// Every document, by id.
    pub fn documents(&self) -> Result<Vec<Summary>> {
        self.entries_in(self.first_document.unwrap_or(u32::MAX)..u32::MAX)
    }

    /// Every skill and then every document, by number.
    pub fn entries(&self) -> Result<Vec<Summary>> {
        self.entries_in(0..u32::MAX)
    }

    fn entries_in(&self, numbers: Range<u32>) -> Result<Vec<Summary>> {
        self.verify_tables(&["skills"])?;
        self.rows("entries", [numbers.start, numbers.end], |row| summary(row, self.kind(row.get(5)?)))
    }

    /// The ids of skills and documents as they stand, even in a damaged file.
    pub fn unverified_ids(&self) -> Result<Vec<String>> {
        self.rows("skill_ids", [], first)
    }

    /// One skill, checked against the second copy that the file has of each value.
    pub fn summary(&self, skill: u32) -> Result<Summary> {
        let is_verified = self.verified().skills.contains(&skill);
        let (summary, is_confirmed) = self.row("skill", [skill], |row| {
            let summary = summary(row, self.kind(skill))?;
            let is_confirmed =
                is_verified || (row.get(6)? && agrees_with_frontmatter(&summary, row.get_ref(5)?.as_str()?));
            Ok((summary, is_confirmed))
        })?;
        if !is_confirmed {
            self.verify_tables(&["skills"])?;
        }
        self.verified().skills.insert(skill);
        Ok(summary)
    }

    pub fn frontmatter(&self, skill: u32) -> Result<serde_json::Value> {
        self.verify_tables(&["skills"])?;
        let json: String = self.row("frontmatter", [skill], first)?;
        serde_json::from_str(&json).map_err(|cause| self.damaged(format!("a skill's frontmatter: {cause}")))
    }

    pub fn skill_by_id(&self, id: &str) -> Result<Option<u32>> {
        Ok(self.rows("skill_by_id", [id], first)?.pop())
    }

    /// The skills and documents in a domain and below a folder, in order; `None` where nothing narrows them.
    /// A filter that no skill meets is an error, since it is most likely a typing mistake.
    pub fn filtered(&self, domain: Option<&str>, under: Option<&str>) -> Result<Option<Vec<u32>>> {
        let under = under
            .map(|folder| folder.trim_start_matches("./").trim_matches('/'))
            .filter(|folder| !["", "."].contains(folder));
        let mut kept: Option<Vec<u32>> = None;
        for (statement, wanted, place) in
            [("skills_in_domain", domain, "in the domain"), ("skills_under", under, "under")]
        {
            let Some(wanted) = wanted else { continue };
            let mut skills: Vec<u32> = self.rows(statement, [wanted], first)?;
            if skills.is_empty() {
                return Err(Failure::input(&self.path, format!("no skill is {place} {wanted:?}"))
                    .of_kind(FailureKind::NotFound)
                    .with_remedy(Remedy::ListSkills));
            }
            skills.retain(|skill| kept.as_ref().is_none_or(|kept| kept.binary_search(skill).is_ok()));
            skills.sort_unstable();
            kept = Some(skills);
        }
        Ok(kept)
    }

    pub fn triggers(&self, skill: u32) -> Result<Vec<String>> {
        self.verify_tables(&["stored_triggers"])?;
        self.rows("triggers", [skill], first)
    }

    /// Each trigger with its skill's id, by id.
    pub fn all_triggers(&self) -> Result<Vec<(String, String)>> {
        self.verify_tables(&["skills", "stored_triggers"])?;
        self.rows("all_triggers", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn unusable(&self) -> Result<Vec<Unusable>> {
        self.verify_tables(&["unusable_skills"])?;
        self.rows("unusable", [], |row| {
            Ok(Unusable {
                id: row.get(0)?,
                file: row.get(1)?,
                line: row.get::<_, Option<u32>>(2)?.map(|line| line as usize),
                reason: row.get(3)?,
            })
        })
    }

    /// The skills that only the user may start, in order.
    pub fn user_only(&self) -> Result<Vec<u32>> {
        self.rows("user_only_skills", [], first)
    }

    /// The ids of the skills that it links to; `for_model`, only those that a model may start.
    pub fn related(&self, skill: u32, for_model: bool) -> Result<Vec<String>> {
        let ids: Vec<String> = self.rows("related", params![skill, for_model], first)?;
        for id in &ids {
            // The index on ids holds a second copy of each.
            if self.skill_by_id(id)?.is_none() {
                self.verify_tables(&["skills"])?;
            }
        }
        Ok(ids)
    }

    /// Fails unless every link is as it was written, which is more than a search has time to check.
    pub fn verify_links(&self) -> Result<()> {
        self.verify_tables(&["stored_links"])
    }

    /// A term's list from each segment that has one.
    pub fn postings(&self, term: &str) -> Result<Vec<Vec<u8>>> {
        self.overlay.postings(term).map_or_else(|| self.rows("postings", [term], first), Ok)
    }

    /// Every term of a sealed file with its list, in order of term.
    pub(super) fn into_all_postings(self) -> impl Iterator<Item = Result<(String, Vec<u8>)>> {
        let mut page = Vec::new().into_iter();
        let mut last_rowid = 0i64;
        std::iter::from_fn(move || {
            if page.len() == 0 {
                match self.rows("postings_after", [last_rowid], |row| row.try_into()) {
                    Ok(rows) => page = rows.into_iter(),
                    Err(failure) => return Some(Err(failure)),
                }
            }
            let (rowid, term, list) = page.next()?;
            last_rowid = rowid;
            Some(Ok((term, list)))
        })
    }

    /// Whether any skill holds the term.
    pub fn has_term(&self, term: &str) -> Result<bool> {
        if let Some(lists) = self.overlay.postings(term) {
            return Ok(!lists.is_empty());
        }
        self.row("has_term", [term], |row| row.get(0))
    }

    /// The library's own words, as [`spellings`](super::spellings) describes them.
    pub fn spellings(&self) -> Result<String> {
        let bytes = self.array_bytes(super::Array::Spellings)?;
        String::from_utf8(bytes).map_err(|_| self.damaged("its spellings are not text"))
    }

    /// A skill's name and description, and the number of chunks in its `SKILL.md`. They only steer ranking and
    /// are not handed out, so they are not checked.
    pub fn ranking_row(&self, skill: u32) -> Result<(String, String, u32)> {
        let (name, description, chunks) = self.row("ranking_row", [skill], |row| row.try_into())?;
        Ok((name, self.overlay.descriptions.get(&skill).cloned().unwrap_or(description), chunks))
    }

    /// Loads all of the model that the file carries.
    pub fn whole_model(&self) -> Result<QuantisedModel> {
        let parts =
            self.rows("encoder_parts", [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect();
        Ok(QuantisedModel {
            info: self.settings.model.clone(),
            parts,
            words: self.rows("encoder_words", [], first)?,
        })
    }
}

impl ModelParts for Store {
    fn part(&self, name: &str) -> Result<Vec<u8>> {
        let rowid = self.row("encoder_part", [name], first)?;
        // A `SELECT` would copy the part through a buffer of its own, and fresh pages are slow to get.
        self.read(|connection| {
            let blob = connection.blob_open("main", "encoder_parts", "data", rowid, true)?;
            let mut bytes = vec![0; blob.len().min(self.bytes as usize)];
            blob.read_at_exact(&mut bytes, 0)?;
            Ok(bytes)
        })
    }

    fn word(&self, token: u32) -> Result<Vec<u8>> {
        self.row("encoder_word", [token], first)
    }
}
