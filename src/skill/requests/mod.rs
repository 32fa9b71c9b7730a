//! The test requests that authors keep beside their skills, read as they lie.

mod entries;
mod files;

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use self::entries::TestEntry;
use self::files::TestFile;
use crate::error::{Failure, Remedy, Result};
use crate::skill::{Problem, Resolver};

/// A file this many folders below one with a skill's name, or fewer, is about that skill.
const NAMED_DEPTH: usize = 4;
/// What authors put after a skill's name in that of a file or folder of tests.
const TEST_SUFFIXES: [&str; 8] =
    ["workspace", "evals", "eval", "tests", "test", "triggers", "trigger", "cases"];

/// A request, with the skills that should and should not answer it.
#[derive(Clone, Debug, Default)]
pub struct LabelledRequest {
    pub query: String,
    /// The ids of the skills that fit it. Here and below, a name that no skill has stays as it was written.
    pub relevant: Vec<String>,
    /// The ids of skills that are harmless: neither demanded nor blamed.
    pub acceptable: Vec<String>,
    /// For a request that holds several tasks, the ids that fit each.
    pub groups: Vec<Vec<String>>,
    /// What sort of request it is, for the report.
    pub kind: Option<String>,
    /// Any value that the prompts of one conversation share.
    pub session: Value,
    /// The ids of skills that must not fire on it.
    pub not_relevant: Vec<String>,
    /// Rank only the skills below this folder.
    pub under: Option<String>,
    /// Whether its labels say that no skill should fire.
    pub wants_nothing: bool,
}

impl LabelledRequest {
    /// Every id that its labels name.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.relevant, &self.acceptable, &self.not_relevant].into_iter().chain(&self.groups).flatten()
    }

    pub fn is_labelled(&self) -> bool {
        self.wants_nothing || self.ids().next().is_some()
    }
}

/// What was read from a file or folder of tests.
#[derive(Default)]
pub struct TestSet {
    pub requests: Vec<LabelledRequest>,
    /// The files and entries that look like tests and were not used, each with the reason.
    pub passed_over: Vec<Problem>,
}

impl TestSet {
    /// Reads a file, or every test file below a folder.
    ///
    /// A request that names no skill is about `subject`, or else the skill that its file names or lies beside.
    pub fn read(path: &Path, skills: &Resolver, subject: Option<&str>) -> Result<Self> {
        let mut set = Self::default();
        let is_folder = path.is_dir();
        let files =
            if is_folder { files::below(path, &mut set.passed_over)? } else { vec![TestFile::read(path)?] };
        for file in files {
            let nearby = subject.map_or_else(|| skills_beside(&file.path, skills), |id| vec![id.to_owned()]);
            let names_skills = file.entries.iter().any(|entry| entry.request.is_labelled());
            let mut homeless = 0;
            for entry in file.entries {
                let own =
                    entry.subjects.iter().rev().map(|name| ids_of(name, skills)).find(|ids| !ids.is_empty());
                // One entry's own word outranks the caller's, and the caller's outranks the file's.
                let own = own.filter(|_| subject.is_none() || entry.names_subject);
                match labelled(entry, own.as_deref().unwrap_or(&nearby), names_skills, skills) {
                    Some(request) => set.requests.push(request),
                    None => homeless += 1,
                }
            }
            if homeless > 0 && !is_folder {
                let failure = Failure::input(
                    &file.path,
                    "it names no skill of the index, and is in no indexed skill's folder",
                );
                return Err(failure.with_remedy(Remedy::NameSkill));
            }
            for (count, reason) in
                [(homeless, "are about no skill of the library"), (file.skipped, "hold no request")]
            {
                if count > 0 {
                    set.passed_over.push(Problem::new(
                        &file.path,
                        None,
                        format!("{count} of its entries {reason}"),
                    ));
                }
            }
        }
        if is_folder {
            // A workspace repeats the skill's own tests in each of its iterations.
            let mut seen = HashSet::new();
            set.requests.retain(|one| {
                seen.insert((one.query.clone(), one.relevant.clone(), one.not_relevant.clone()))
            });
        }
        Ok(set)
    }
}

/// Turns an entry's names into ids. Returns `None` if it speaks of "the skill" and there is none.
///
/// In a file that `names_skills`, an entry with no label is left without one.
fn labelled(
    entry: TestEntry,
    subject: &[String],
    names_skills: bool,
    skills: &Resolver,
) -> Option<LabelledRequest> {
    let TestEntry { mut request, should_trigger, subjects, names_subject } = entry;
    let lists = [&mut request.relevant, &mut request.acceptable, &mut request.not_relevant];
    for names in lists.into_iter().chain(&mut request.groups) {
        let known_or_kept = |name: &String| match ids_of(name, skills) {
            ids if ids.is_empty() => vec![name.clone()],
            ids => ids,
        };
        *names = names.iter().flat_map(known_or_kept).collect();
    }
    // A skill that the entry itself names is kept even if it is gone, so that this is reported.
    let is_gone = |name: &&String| names_subject && ids_of(name, skills).is_empty();
    let subject = subjects.last().filter(is_gone).map_or(subject, std::slice::from_ref);
    match should_trigger {
        Some(_) if subject.is_empty() && !request.is_labelled() => return None,
        Some(true) if request.relevant.is_empty() => request.relevant = subject.to_vec(),
        Some(false) => {
            request.relevant.retain(|id| !subject.contains(id));
            request.not_relevant.extend_from_slice(subject);
        }
        None if !request.is_labelled() && (names_subject || !names_skills) => {
            request.relevant = subject.to_vec()
        }
        _ => {}
    }
    request.wants_nothing &= request.relevant.is_empty() && request.not_relevant.is_empty();
    Some(request)
}

/// The ids that a label may mean: an id, a folder or a name, perhaps as `/name` or `plugin:name`.
fn ids_of(label: &str, skills: &Resolver) -> Vec<String> {
    let label = label.trim();
    let forms = [label, label.rsplit(':').next().unwrap_or(label).trim_matches(['/', '$'])];
    let found = forms.into_iter().map(|form| skills.candidates("", form)).find(|found| !found.is_empty());
    found.unwrap_or_default().iter().map(|&skill| skills.id(skill).to_owned()).collect()
}

/// The skill whose folder holds the file, or after which the file or a folder near it is named.
fn skills_beside(file: &Path, skills: &Resolver) -> Vec<String> {
    let path = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let folders: Vec<&str> = path.parent().into_iter().flatten().filter_map(|part| part.to_str()).collect();
    // The deepest folder wins, and for it the longest id.
    let mut endings = (1..=folders.len()).rev().flat_map(|end| (0..end).map(move |start| start..end));
    let is_id = |id: &String| ids_of(id, skills).contains(id);
    if let Some(id) = endings.find_map(|parts| Some(folders[parts].join("/")).filter(is_id)) {
        return vec![id];
    }
    let stem = path.file_name().and_then(|name| name.to_str()?.split('.').next());
    let names = folders.iter().rev().take(NAMED_DEPTH).copied().chain(stem);
    let forms = names.flat_map(|name| std::iter::successors(Some(name), |name| without_test_suffix(name)));
    forms.map(|name| ids_of(name, skills)).find(|ids| !ids.is_empty()).unwrap_or_default()
}

fn without_test_suffix(name: &str) -> Option<&str> {
    name.rsplit_once(['-', '_']).filter(|(_, suffix)| TEST_SUFFIXES.contains(suffix)).map(|(rest, _)| rest)
}
