//! The MCP skills extension (SEP-2640): each skill's files as resources, with a manifest that clients check.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{
    DIRECTORY_MIME_TYPE, Resource, ResourceContents, SKILL_MD, Skill as SkillEntry, SkillFrontmatter,
    SkillResource, SkillResources,
};
use sha2::{Digest, Sha256};

use super::shelf::Shelf;
use crate::error::{Failure, FailureKind, Result};
use crate::skill::discover::is_markdown;
use crate::skill::{Kind, folder_of, join_path};

const SCHEME: &str = "skill://";
/// All but the unreserved characters and the slash are escaped in an address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
/// A client puts what is listed before its model, so a larger library lists nothing and is searched instead.
const MAX_LISTED: usize = 100;
const PAGE: usize = 25;
/// The most that a client must accept of one skill.
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 << 20;

/// A skill that meets the extension's rules: a valid name, and frontmatter that any YAML parser reads.
struct ServedSkill {
    id: String,
    /// Its folder in an address, unescaped. It must end in the skill's name.
    folder: String,
    frontmatter: SkillFrontmatter,
}

impl ServedSkill {
    fn of(shelf: &Shelf, id: &str) -> Result<Option<Self>> {
        if shelf.index.store.kind(shelf.index.find(id)?) != Kind::Skill {
            return Ok(None);
        }
        let text = shelf.index.file(id, None)?;
        let yaml = text
            .strip_prefix("---\n")
            .and_then(|rest| rest.split_once("\n---"))
            .map(|(yaml, _)| format!("{yaml}\n"));
        // Clients read YAML 1.2, in which `yes` is text.
        let options = serde_saphyr::options! { strict_booleans: true };
        let value = yaml.and_then(|yaml| serde_saphyr::from_str_with_options(&yaml, options).ok());
        let Some(frontmatter): Option<SkillFrontmatter> =
            value.and_then(|value| serde_json::from_value(value).ok())
        else {
            return Ok(None);
        };
        let folder =
            if folder_of(id) == frontmatter.name { id.to_owned() } else { join_path(id, &frontmatter.name) };
        // Another skill may have that path as its id.
        if folder != id && shelf.holds(&folder)? {
            return Ok(None);
        }
        let skill = Self { id: id.to_owned(), folder, frontmatter };
        let is_valid = skill.entry_with(SkillResources::Dynamic).validate().is_ok();
        Ok(is_valid.then_some(skill))
    }

    /// The skill that an address lies in, and the rest of its path.
    fn at(shelf: &Shelf, uri: &str) -> Result<(Self, String)> {
        let path = uri.strip_prefix(SCHEME).and_then(|path| percent_decode_str(path).decode_utf8().ok());
        let path = path.filter(|path| path.len() <= 4096).ok_or_else(|| unknown(uri))?;
        let ends = [path.len()].into_iter().chain(path.rmatch_indices('/').map(|(slash, _)| slash));
        for id in ends.map(|end| &path[..end]) {
            if shelf.holds(id)?
                && let Some(skill) = Self::of(shelf, id)?
                && let Some(rest) = path.strip_prefix(&skill.folder)
                && let Some(rest) = rest.strip_prefix('/').or(rest.is_empty().then_some(""))
            {
                return Ok((skill, rest.to_owned()));
            }
        }
        Err(unknown(uri))
    }

    fn uri(&self, file: &str) -> String {
        format!("{SCHEME}{}", utf8_percent_encode(&join_path(&self.folder, file), ESCAPED))
    }

    /// Its files. The first is its `SKILL.md`, in whatever letter case it is stored.
    fn files(&self, shelf: &Shelf) -> Result<Vec<String>> {
        let mut files = shelf.index.skill(&self.id)?.files;
        files.iter_mut().take(1).for_each(|main| *main = SKILL_MD.into());
        Ok(files)
    }

    fn entry(&self, shelf: &Shelf) -> Result<Option<SkillEntry>> {
        let files = self.files(shelf)?;
        let mut resources = Vec::new();
        let mut total = 0;
        for file in &files {
            let bytes = shelf.index.file_bytes(&self.id, file)?;
            total += bytes.len() as u64;
            if files.len() > MAX_FILES || total > MAX_BYTES {
                return Ok(None);
            }
            let hex: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            resources.push(SkillResource::new(self.uri(file), format!("sha256:{hex}"), bytes.len() as u64));
        }
        // One invalid entry would fail its whole page.
        Ok(Some(self.entry_with(SkillResources::Files(resources))).filter(|entry| entry.validate().is_ok()))
    }

    fn entry_with(&self, resources: SkillResources) -> SkillEntry {
        SkillEntry::new(self.uri(SKILL_MD), self.frontmatter.clone(), resources)
    }
}

/// The address of a skill's `SKILL.md`, if the extension can serve it.
pub fn uri_of(shelf: &Shelf, id: &str) -> Result<Option<String>> {
    Ok(ServedSkill::of(shelf, id)?.map(|skill| skill.uri(SKILL_MD)))
}

/// A page of entries, and the cursor of the next. A cursor is an id, so it outlives the file that gave it.
pub fn list(shelf: &Shelf, cursor: Option<&str>) -> Result<(Vec<SkillEntry>, Option<String>)> {
    let after = match cursor.map(|cursor| cursor.strip_prefix("after:")) {
        Some(None) => return Err(Failure::invalid("that is not a cursor which skills/list gave")),
        after => after.flatten(),
    };
    let mut skills = shelf.skills(None, None)?;
    if shelf.is_installed() || skills.len() > MAX_LISTED {
        return Ok((Vec::new(), None));
    }
    skills.retain(|skill| Some(skill.id.as_str()) > after);
    let mut entries = Vec::new();
    for summary in skills.iter().take(PAGE) {
        if let Some(skill) = ServedSkill::of(shelf, &summary.id)? {
            entries.extend(skill.entry(shelf)?);
        }
    }
    Ok((entries, (skills.len() > PAGE).then(|| format!("after:{}", skills[PAGE - 1].id))))
}

pub fn get(shelf: &Shelf, uri: &str) -> Result<SkillEntry> {
    match ServedSkill::at(shelf, uri)? {
        (skill, file) if file == SKILL_MD => skill.entry(shelf)?.ok_or_else(|| {
            Failure::invalid(format!("{} has more than a client must accept; load_skill serves it", skill.id))
        }),
        _ => Err(unknown(uri)),
    }
}

/// A file's contents and, if it is a `SKILL.md`, its skill's id.
pub fn read(shelf: &Shelf, uri: &str) -> Result<(ResourceContents, Option<String>)> {
    let (skill, file) = ServedSkill::at(shelf, uri)?;
    if !skill.files(shelf)?.contains(&file) {
        return Err(unknown(uri));
    }
    let (contents, is_text) = match String::from_utf8(shelf.index.file_bytes(&skill.id, &file)?) {
        Ok(text) => (ResourceContents::text(text, uri), true),
        Err(binary) => (ResourceContents::blob(BASE64_STANDARD.encode(binary.as_bytes()), uri), false),
    };
    let mime_type = match is_text {
        true if is_markdown(&file) => "text/markdown",
        true => "text/plain",
        false => "application/octet-stream",
    };
    Ok((contents.with_mime_type(mime_type), (file == SKILL_MD).then_some(skill.id)))
}

/// The files and folders directly in one of a skill's folders.
pub fn read_directory(shelf: &Shelf, uri: &str) -> Result<Vec<Resource>> {
    let (skill, folder) = ServedSkill::at(shelf, uri)?;
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let files = skill.files(shelf)?;
    let mut children = BTreeMap::new();
    for rest in files.iter().filter_map(|file| file.strip_prefix(&prefix)) {
        let name = rest.split('/').next().unwrap_or(rest);
        let mut child = Resource::new(skill.uri(&format!("{prefix}{name}")), name);
        if name != rest {
            child = child.with_mime_type(DIRECTORY_MIME_TYPE);
        } else if is_markdown(name) {
            child = child.with_mime_type("text/markdown");
        }
        children.insert(name, child);
    }
    if children.is_empty() { Err(unknown(uri)) } else { Ok(children.into_values().collect()) }
}

fn unknown(uri: &str) -> Failure {
    Failure::invalid(format!("nothing is served at {uri:?}")).of_kind(FailureKind::NotFound)
}
