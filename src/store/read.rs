//! Looking things up in an open file.

use std::collections::HashMap;
use std::ops::Range;

use rusqlite::{Row, params};

use super::keys::CutsKey;
use super::{Counts, Passage, Store, Summary};
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::model::{ModelParts, QuantisedModel};
use crate::skill::Unusable;

pub struct StoredFile {
    pub path: String,
    number: u32,
    head: String,
    tail: String,
    pub first_chunk: u32,
    pub chunks: u32,
    pub encoding: Option<String>,
}

fn summary(row: &Row) -> rusqlite::Result<Summary> {
    Ok(Summary {
        id: row.get(0)?,
        name: row.get(1)?,
        domain: row.get(2)?,
        description: row.get(3)?,
        model_invocable: row.get(4)?,
    })
}

fn first<T: rusqlite::types::FromSql>(row: &Row) -> rusqlite::Result<T> {
    row.get(0)
}

impl Store {
    pub fn skill_count(&self) -> Result<u32> {
        self.row("skill_count", [], first)
    }

    /// The pairs in the overlap matrices, which include each card's nearest neighbours.
    pub fn overlap_pairs(&self) -> Result<Vec<(u32, u32)>> {
        self.rows("overlap_pairs", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn counts(&self) -> Result<Counts> {
        let skills = self.skill_count()?;
        self.row("counts", [], |row| {
            Ok(Counts {
                skills,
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

    /// By number, which is also by id.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        self.rows("skills", [], summary)
    }

    pub fn summary(&self, skill: u32) -> Result<Summary> {
        self.row("skill", [skill], summary)
    }

    pub fn frontmatter(&self, skill: u32) -> Result<serde_json::Value> {
        let json: String = self.row("frontmatter", [skill], first)?;
        serde_json::from_str(&json).map_err(|cause| self.damaged(format!("a skill's frontmatter: {cause}")))
    }

    pub fn skill_by_id(&self, id: &str) -> Result<Option<u32>> {
        Ok(self.rows("skill_by_id", [id], first)?.pop())
    }

    /// The skills in a domain and below a folder, in order; `None` where nothing narrows them.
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
        self.rows("triggers", [skill], first)
    }

    /// Each trigger with its skill's id, by id.
    pub fn all_triggers(&self) -> Result<Vec<(String, String)>> {
        self.rows("all_triggers", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn unusable(&self) -> Result<Vec<Unusable>> {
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
        self.rows("related", params![skill, for_model], first)
    }

    pub fn main_file(&self, skill: u32) -> Result<StoredFile> {
        self.files(skill)?.into_iter().next().ok_or_else(|| self.damaged("a skill has no file"))
    }

    /// `SKILL.md` first.
    pub fn files(&self, skill: u32) -> Result<Vec<StoredFile>> {
        self.rows("files", [skill], |row| {
            Ok(StoredFile {
                path: row.get(0)?,
                head: row.get(1)?,
                tail: row.get(2)?,
                first_chunk: row.get(3)?,
                chunks: row.get(4)?,
                encoding: row.get(5)?,
                number: row.get(6)?,
            })
        })
    }

    pub fn file_text(&self, file: &StoredFile) -> Result<String> {
        Ok(format!("{}{}{}", file.head, self.text_under(file, |_| true)?, file.tail))
    }

    /// The file's chunks whose heading path is `wanted`, each with the whitespace before it.
    pub fn text_under(&self, file: &StoredFile, wanted: impl Fn(&str) -> bool) -> Result<String> {
        let mut text = String::new();
        self.rows("chunks", [file.first_chunk, file.chunks, file.number], |row| {
            if wanted(row.get_ref(1)?.as_str()?) {
                text.extend([row.get_ref(5)?.as_str()?, row.get_ref(4)?.as_str()?]);
            }
            Ok(())
        })?;
        Ok(text)
    }

    pub fn passages(&self, first_chunk: u32, count: u32) -> Result<Vec<Passage>> {
        self.rows("chunks", [Some(first_chunk), Some(count), None], |row| {
            Ok(Passage {
                file: row.get(0)?,
                heading: row.get(1)?,
                start_line: row.get(2)?,
                end_line: row.get(3)?,
                text: row.get(4)?,
            })
        })
    }

    /// The byte ranges that each file was cut into.
    pub fn cuts(&self) -> Result<HashMap<CutsKey, Vec<Range<usize>>>> {
        let length = |row: &Row, column| row.get::<_, u32>(column).map(|length| length as usize);
        let mut chunks =
            self.rows("chunk_cuts", [], |row| Ok((length(row, 0)?, length(row, 1)?)))?.into_iter();
        let files = self.rows("file_cuts", [], |row| {
            let mut end = length(row, 1)?;
            let range = |(gap, text)| {
                end += gap + text;
                end - text..end
            };
            Ok((row.get(0)?, chunks.by_ref().take(length(row, 2)?).map(range).collect()))
        })?;
        Ok(files.into_iter().collect())
    }

    /// A term's list from each segment that has one.
    pub fn postings(&self, term: &str) -> Result<Vec<Vec<u8>>> {
        self.rows("postings", [term], first)
    }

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
        self.row("encoder_part", [name], first)
    }

    fn word(&self, token: u32) -> Result<Vec<u8>> {
        self.row("encoder_word", [token], first)
    }
}
