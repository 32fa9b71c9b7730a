//! All the work on one skill that needs no other skill and no vectors.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;

use crate::chunk::{self, CUTS_VERSION, Card, Window};
use crate::embed::Embedder;
use crate::error::Result;
use crate::parse;
use crate::postings::{Analysis, analyse};
use crate::record::{ChunkedFile, CutsKey, Document, EmbedLevel, Problem, Skill, VectorKey, hash_of};
use crate::text::{collapse, decode};
use crate::walk::{FoundFile, FoundSkill, Problems};

/// The largest file that is read. The largest in 42 public libraries is under 1 MiB.
const MAX_FILE_BYTES: u64 = 16 << 20;

pub struct Prepared {
    pub skill: Skill,
    pub files: Vec<ChunkedFile>,
    pub analysis: Analysis,
    /// What to embed: the card, then the chunks that the level covers.
    pub texts: Vec<(VectorKey, String)>,
    /// Equal for copies of one skill.
    pub content: [u8; 16],
}

pub struct Preparer<'a> {
    pub embedder: &'a Embedder,
    pub window: Window<'a>,
    pub level: EmbedLevel,
    pub known_cuts: HashMap<CutsKey, Vec<Range<usize>>>,
}

impl Preparer<'_> {
    /// `None` when the skill cannot be used, which `problems` then explains.
    pub fn prepare(&self, found: &FoundSkill, problems: &mut Problems) -> Result<Option<Prepared>> {
        let Some((skill, documents)) = read_skill(found, problems) else { return Ok(None) };
        let body = collapse(&documents[0].text[documents[0].body_start..]);
        let content = hash_of(&[skill.name.as_bytes(), skill.description.as_bytes(), body.as_bytes()]);
        let mut files =
            documents.into_iter().map(|document| self.chunk(document)).collect::<Result<Vec<_>>>()?;

        let card = Card::of(&skill);
        let passages = files.iter().flat_map(|file| &file.chunks).map(|chunk| chunk.passage.as_str());
        let analysis = analyse(&card, passages);

        let embedded_files = match self.level {
            EmbedLevel::Cards => 0,
            EmbedLevel::Skill => 1,
            EmbedLevel::All => files.len(),
        };
        let passages = files[..embedded_files]
            .iter_mut()
            .flat_map(|file| &mut file.chunks)
            .map(|chunk| std::mem::take(&mut chunk.passage));
        let texts =
            [card.text()].into_iter().chain(passages).map(|text| (self.embedder.key(&text), text)).collect();
        Ok(Some(Prepared { skill, files, analysis, texts, content }))
    }

    fn chunk(&self, document: Document) -> Result<ChunkedFile> {
        let (model, text) = (self.embedder.model().fingerprint.as_bytes(), document.text.as_bytes());
        let cuts_key = hash_of(&[model, &[CUTS_VERSION], &(document.body_start as u64).to_le_bytes(), text]);
        let known =
            self.known_cuts.get(&cuts_key).and_then(|ranges| chunk::label(&document, ranges, &self.window));
        let chunks = match known {
            Some(chunks) => chunks,
            None => chunk::label(&document, &chunk::cut(&document, &self.window)?, &self.window)
                .expect("fresh cuts fit their document"),
        };
        Ok(ChunkedFile { document, cuts_key, chunks })
    }
}

fn read_skill(found: &FoundSkill, problems: &mut Problems) -> Option<(Skill, Vec<Document>)> {
    let (main, others) = found.files.split_first()?;
    let text = read_text(main, true, problems)?;
    let mut notes = Vec::new();
    let problem = |note: parse::Note| Problem::new(&main.path, Some(note.line), note.message);
    let (skill, document) = parse::skill(&found.id, main.name.clone(), text, &mut notes)
        .map_err(|note| problems.skipped.push(problem(note)))
        .ok()?;
    problems.warnings.extend(notes.into_iter().map(problem));
    let others = others
        .iter()
        .filter_map(|file| Some(parse::supporting(file.name.clone(), read_text(file, false, problems)?)));
    Some((skill, [document].into_iter().chain(others).collect()))
}

fn read_text(file: &FoundFile, is_main: bool, problems: &mut Problems) -> Option<String> {
    let problem = |reason: &str| Problem::new(&file.path, None, reason);
    let mut bytes = Vec::with_capacity(file.size.min(MAX_FILE_BYTES) as usize + 1);
    let reason = match File::open(&file.path)
        .and_then(|open| open.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
    {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => "it vanished during the run".to_owned(),
        Err(cause) => {
            problems.unreadable.push(problem(&cause.to_string()));
            return None;
        }
        Ok(size) if size as u64 > MAX_FILE_BYTES => {
            format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20)
        }
        Ok(_) => match decode(&bytes) {
            Ok(decoded) => {
                problems.warnings.extend(decoded.warning.map(problem));
                return Some(decoded.text);
            }
            Err(reason) => reason.to_owned(),
        },
    };
    if is_main {
        problems.skipped.push(problem(&reason));
    } else {
        problems.warnings.push(problem(&format!("left out: {reason}")));
    }
    None
}
