//! From roots to folders on disk, each with its source and the label that keeps its ids apart.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use super::git::{self, Checkout};
use super::names::archive_stem;
use super::remote::Remote;
use super::roots::AgentRules;
use super::{Clutter, Root, WalkOptions, archive};
use crate::error::{Failure, Remedy, Result};
use crate::math::thread_pool;
use crate::skill::{Kind, Source, SourceKind};

/// Repositories that are fetched at once. Hosts turn away many more connections from one address.
const PARALLEL_FETCHES: usize = 8;

pub struct ResolvedRoot {
    /// As the user wrote it, less any credentials, for messages.
    pub given: PathBuf,
    /// The folder to walk, with no links in its path. It is empty if the root is out of reach.
    pub real: PathBuf,
    /// The id of a lone root that is itself a skill.
    pub name: String,
    /// For a repository or an archive, the folder that no link may leave.
    pub bounds: Option<PathBuf>,
    pub source: Source,
    pub is_installed: bool,
    pub rules: AgentRules,
    pub included: Vec<Clutter>,
    /// Why it is out of reach, if it is.
    pub failure: Option<String>,
}

/// Each repository's files, or the reason why there are none, by URL and ref.
type Checkouts<'a> = BTreeMap<(&'a str, &'a str), Result<Checkout, String>>;

/// Fetches and unpacks whatever needs it. The roots of skills come first, and then those of documents.
pub fn resolve(roots: &[Root], options: &WalkOptions) -> Result<Vec<ResolvedRoot>> {
    if roots.is_empty() && options.docs.is_empty() {
        return Err(Failure::invalid("name at least one folder of skills"));
    }
    let all = || roots.iter().chain(options.docs);
    for root in all() {
        root.label()?;
        root.remote
            .iter()
            .try_for_each(Remote::check)
            .map_err(|reason| Failure::input(&root.path, reason))?;
    }
    let checkouts = fetch_all(all().filter_map(|root| root.remote.as_ref()), options)?;
    let mut resolved = Vec::new();
    for (holds, group) in [(Kind::Skill, roots), (Kind::Document, options.docs)] {
        let mut distinct: Vec<(&Root, ResolvedRoot)> = Vec::new();
        for root in group {
            let mut found = unreached(root, holds);
            match reach(root, &checkouts, &mut found) {
                Err(failure) if !options.allow_lost_roots => return Err(failure),
                reached => found.failure = reached.err().map(|failure| failure.cause().to_owned()),
            }
            if found.failure.is_some() || distinct.iter().all(|(_, seen)| seen.real != found.real) {
                distinct.push((root, found));
            }
        }
        // Documents never change the ids of the skills beside them.
        let is_lone = distinct.len() == 1 && resolved.is_empty();
        let names: Vec<Vec<String>> =
            distinct.iter().map(|(root, found)| names(root, found, group)).collect();
        for (at, (root, mut found)) in distinct.into_iter().enumerate() {
            let derived = || if is_lone { String::new() } else { distinct_ending(&names, at) };
            found.source.label = root.label.clone().unwrap_or_else(derived);
            resolved.push(found);
        }
    }
    Ok(resolved)
}

fn key(remote: &Remote) -> (&str, &str) {
    (remote.url_with_credentials(), &remote.reference)
}

/// Roots that differ only in their folder share one fetch, and so one commit.
fn fetch_all<'a>(remotes: impl Iterator<Item = &'a Remote>, options: &WalkOptions) -> Result<Checkouts<'a>> {
    let distinct: BTreeMap<_, _> = remotes.map(|remote| (key(remote), remote)).collect();
    if distinct.is_empty() {
        return Ok(Checkouts::new());
    }
    let is_cancelled = options.is_cancelled.unwrap_or(&|| false);
    let fetch = |(key, remote)| (key, git::fetch(remote, is_cancelled).map_err(|cause| cause.to_string()));
    let pool = thread_pool(distinct.len().min(PARALLEL_FETCHES))?;
    Ok(pool.install(|| Vec::from_iter(distinct).into_par_iter().with_max_len(1).map(fetch).collect()))
}

/// What is known of a root from how it is written.
fn unreached(root: &Root, holds: Kind) -> ResolvedRoot {
    let file_name = root.path.file_name().unwrap_or_default().to_string_lossy();
    let source = match &root.remote {
        Some(remote) => Source {
            kind: SourceKind::Git,
            origin: remote.origin(),
            reference: remote.reference.clone(),
            folder: remote.folder.clone(),
            ..Source::default()
        },
        None if archive_stem(&file_name).is_some() && !root.path.is_dir() => {
            Source { kind: SourceKind::Archive, origin: file_name.into_owned(), ..Source::default() }
        }
        None => Source::default(),
    };
    ResolvedRoot {
        given: root.path.clone(),
        real: PathBuf::new(),
        name: String::new(),
        bounds: None,
        source: Source { holds, ..source },
        is_installed: root.is_installed,
        rules: root.rules.clone(),
        included: root.included.clone(),
        failure: None,
    }
}

/// Fills in where a root's files are, and their revision.
fn reach(root: &Root, checkouts: &Checkouts, found: &mut ResolvedRoot) -> Result<()> {
    let path = &root.path;
    if let Some(remote) = &root.remote {
        let unreachable = |reason| match remote.behind_web_page() {
            Some(meant) => Failure::input(path, format!("{reason}; if it is a web page, write {meant}")),
            None => Failure::input(path, reason).with_remedy(Remedy::KeepLastGood),
        };
        let Checkout { tree, commit } = checkouts[&key(remote)].clone().map_err(unreachable)?;
        let real = tree.join(&remote.folder).canonicalize().ok();
        found.real = real.filter(|real| real.is_dir() && real.starts_with(&tree)).ok_or_else(|| {
            unreachable(format!("the commit {commit:.12} has no folder {:?}", remote.folder))
        })?;
        let own_folder = remote.folder.rsplit('/').next().filter(|name| !name.is_empty());
        found.name = own_folder.map(str::to_owned).or_else(|| remote.names().pop()).unwrap_or_default();
        (found.bounds, found.source.revision) = (Some(tree), commit);
    } else if found.source.kind == SourceKind::Archive {
        let unpacked = archive::unpack(path).map_err(Failure::io(path))?;
        found.bounds = Some(unpacked.top.clone());
        (found.real, found.name, found.source.revision) = (unpacked.top, unpacked.name, unpacked.sha256);
    } else {
        let real = path.canonicalize().map_err(Failure::io(path))?;
        if !real.is_dir() {
            let reason = format!(
                "it is not a folder; name the folder that holds the {}s",
                found.source.holds.as_str()
            );
            return Err(Failure::input(path, reason));
        }
        found.name = real.file_name().map_or("skill".into(), |name| name.to_string_lossy().into_owned());
        found.real = real;
    }
    Ok(())
}

/// The names that a root's label is taken from. They do not depend on its being in reach.
fn names(root: &Root, found: &ResolvedRoot, group: &[Root]) -> Vec<String> {
    let Some(remote) = &root.remote else {
        let mut names = folder_names(&root.path, &found.real);
        if let Some(last) = names.last_mut().filter(|_| found.source.kind == SourceKind::Archive) {
            *last = archive_stem(last).unwrap_or(last).to_owned();
        }
        return names;
    };
    let mut names = remote.names();
    let others =
        group.iter().filter_map(|other| other.remote.as_ref()).filter(|other| other.names() == names);
    let others: Vec<&Remote> = others.collect();
    // Parts of one repository are told apart by what differs, joined to its name so that the label keeps that.
    let parts: [fn(&Remote) -> &String; 2] = [|remote| &remote.reference, |remote| &remote.folder];
    for part in parts.into_iter().filter(|part| others.iter().any(|other| part(other) != part(remote))) {
        if let Some(last) = names.last_mut() {
            *last = crate::skill::join_path(last, part(remote));
        }
    }
    names
}

/// The folder names in a root's path. Links stay as written, so that moving their target keeps the ids.
fn folder_names(given: &Path, real: &Path) -> Vec<String> {
    let written = std::path::absolute(given).ok().filter(|path| path.iter().all(|part| part != ".."));
    let placed = || Some(given.parent()?.canonicalize().ok()?.join(given.file_name()?));
    let path = written.or_else(placed).unwrap_or_else(|| real.to_owned());
    let named = path.components().filter(|part| matches!(part, Component::Normal(_)));
    named.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
}

fn distinct_ending(paths: &[Vec<String>], at: usize) -> String {
    let own = &paths[at];
    let mut endings = (0..own.len()).rev().map(|from| &own[from..]);
    let unique = endings.find(|ending| paths.iter().filter(|path| path.ends_with(ending)).count() == 1);
    // Roots may differ only in an archive's extension, and a whole path would be a local one.
    unique.unwrap_or(&own[own.len().saturating_sub(1)..]).join("/")
}
