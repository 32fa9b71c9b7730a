//! Bringing one settings file from what setup wrote before to what it wants now.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{EditResult, NewMember, SettingsText, at};
use super::status::{is_shell_operator, our_commands};
use super::wanted::{Purpose, Setting};

/// What setup has put into one file, which is all that it may take out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Additions {
    /// Each with the value that it took the place of.
    pub settings: Vec<(Setting, Option<Value>)>,
    /// The objects and lists that were made to hold them, the outer ones first.
    containers: Vec<Vec<String>>,
}

/// What an edit did.
#[derive(Default)]
pub struct Edits {
    pub added: Vec<Setting>,
    pub removed: Vec<Setting>,
    /// What was to be added or removed, where the file has a value of the user's own.
    pub left: Vec<Setting>,
}

/// How far the user may have edited a hook's command for it to be taken out all the same.
#[derive(Clone, Copy)]
enum Leeway {
    /// It is only being written anew, which would lose their flags.
    None,
    /// It gets another eagerness, so theirs is not wanted.
    Eagerness,
    /// It is to go.
    Flags,
}

impl Leeway {
    fn given(wanted: &[Setting]) -> Self {
        match wanted.iter().find_map(|setting| our_commands(&setting.value).next()) {
            None => Self::Flags,
            Some(words) if words.iter().any(|word| word == "--eagerness") => Self::Eagerness,
            Some(_) => Self::None,
        }
    }

    fn allows(self, found: &[String], ours: &[String]) -> bool {
        let (found_rest, own_rest) = (without_eagerness(found), without_eagerness(ours));
        match self {
            Self::None => found == ours,
            Self::Eagerness => found_rest == own_rest,
            // A line that also runs something else is the user's own.
            Self::Flags => {
                own_rest.iter().all(|word| found.contains(word))
                    && found.first() == ours.first()
                    && found
                        .array_windows()
                        .all(|[before, word]| ours.contains(word) || is_in_flag(before, word))
            }
        }
    }
}

/// Whether a word is a flag, or the plain value of the flag before it.
fn is_in_flag(before: &str, word: &str) -> bool {
    let is_value = before.starts_with('-') && !before.contains('=');
    (word.starts_with('-') || is_value) && !is_shell_operator(word) && !word.contains(['`', '('])
}

fn without_eagerness(words: &[String]) -> Vec<&String> {
    let is_part =
        |at: usize| words[at].starts_with("--eagerness") || (at > 0 && words[at - 1] == "--eagerness");
    (0..words.len()).filter(|&at| !is_part(at)).map(|at| &words[at]).collect()
}

impl Additions {
    /// Takes out those of the `purposes` that are no longer `wanted`, and puts in what is wanted and missing.
    pub fn update(
        &mut self,
        text: &mut dyn SettingsText,
        purposes: &[Purpose],
        wanted: &[Setting],
    ) -> EditResult<Edits> {
        let is_wanted: HashSet<&Setting> = wanted.iter().collect();
        let is_obsolete =
            |(old, _): &mut (Setting, _)| purposes.contains(&old.purpose) && !is_wanted.contains(old);
        let obsolete: Vec<_> = self.settings.extract_if(.., is_obsolete).collect();
        let mut edits = Edits::default();
        for group in obsolete.chunk_by(|a, b| a.0.parent == b.0.parent) {
            take_out(text, group, Leeway::given(wanted), &mut edits)?;
        }
        for group in wanted.chunk_by(|a, b| a.parent == b.parent) {
            self.put_in(text, group, &mut edits)?;
        }
        // A hook that could not be taken out is in the way of its successor too.
        let mut places = HashSet::new();
        edits.left.retain(|setting| places.insert((setting.parent.clone(), setting.key.clone())));
        self.remove_empty_containers(text)?;
        Ok(edits)
    }

    /// The settings share a parent.
    fn put_in(
        &mut self,
        text: &mut dyn SettingsText,
        group: &[Setting],
        edits: &mut Edits,
    ) -> EditResult<()> {
        let (file, parent, is_list) = (text.value(), &group[0].parent, group[0].key.is_none());
        let depth = (0..=parent.len()).rfind(|&depth| at(&file, &parent[..depth]).is_some()).unwrap_or(0);
        let holder = at(&file, &parent[..depth]).unwrap_or(&file);
        let is_whole = depth == parent.len();
        if !if is_whole && is_list { holder.is_array() } else { holder.is_object() } {
            let shape = if is_whole && is_list { "a list" } else { "an object" };
            return Err(format!("its `{}` is not {shape}", parent[..depth].join(".")));
        }
        let holder = if is_whole { holder } else { &Value::Null };
        let mut written: BTreeMap<&Option<String>, (&Setting, Option<Value>)> = BTreeMap::new();
        let mut members: Vec<NewMember> = Vec::new();
        for setting in group {
            let Setting { key, value, .. } = setting;
            match key.as_ref().map(|key| (key, holder.get(key))) {
                None if holder
                    .as_array()
                    .is_some_and(|items| items.iter().any(|item| holds(item, value))) => {}
                None if our_commands(holder).next().is_some() => edits.left.push(setting.clone()),
                Some((_, Some(old))) if holds(old, value) => {}
                // The user asked to hide the listing, so a switch that shows it is turned.
                Some((name, Some(old))) if is_switch(setting, old) => {
                    text.replace(parent, name, value)?;
                    written.insert(key, (setting, Some(old.clone())));
                }
                Some((_, Some(_))) => edits.left.push(setting.clone()),
                None | Some((_, None)) => {
                    members.push((key.clone(), value.clone()));
                    written.insert(key, (setting, None));
                }
            }
        }
        if !members.is_empty() {
            let members = nested(&parent[depth..], members);
            text.append(&parent[..depth], &members)?;
            self.containers.extend((depth..parent.len()).map(|last| parent[..=last].to_vec()));
        }
        self.settings.retain(|(old, _)| old.parent != *parent || !written.contains_key(&old.key));
        for (setting, replaced) in written.into_values() {
            edits.added.push(setting.clone());
            self.settings.push((setting.clone(), replaced));
        }
        Ok(())
    }

    fn remove_empty_containers(&mut self, text: &mut dyn SettingsText) -> EditResult<()> {
        let mut kept = Vec::new();
        while let Some(path) = self.containers.pop() {
            let (file, Some((key, parent))) = (text.value(), path.split_last()) else { continue };
            match at(&file, &path) {
                Some(value) if *value == json!({}) || *value == json!([]) => {
                    text.remove(parent, &|name| name == key)?
                }
                Some(_) if !kept.contains(&path) => kept.insert(0, path),
                _ => {}
            }
        }
        self.containers = kept;
        Ok(())
    }
}

/// The settings share a parent. One that the user has changed since is theirs now, and stays.
fn take_out(
    text: &mut dyn SettingsText,
    group: &[(Setting, Option<Value>)],
    leeway: Leeway,
    edits: &mut Edits,
) -> EditResult<()> {
    let (file, parent) = (text.value(), &group[0].0.parent);
    let Some(holder) = at(&file, parent) else { return Ok(()) };
    let mut names = HashSet::new();
    for (setting, replaced) in group {
        let is_removed = match (&setting.key, replaced) {
            (None, _) => take_out_hook(text, parent, &setting.value, leeway)?,
            (Some(key), _) if !holder.get(key).is_some_and(|now| holds(now, &setting.value)) => false,
            (Some(key), Some(old)) => text.replace(parent, key, old).map(|()| true)?,
            (Some(key), None) => names.insert(key.as_str()),
        };
        let remains = setting
            .key
            .as_ref()
            .map_or(our_commands(holder).next().is_some(), |key| holder.get(key).is_some());
        if is_removed {
            edits.removed.push(setting.clone());
        } else if remains {
            edits.left.push(setting.clone());
        }
    }
    if names.is_empty() { Ok(()) } else { text.remove(parent, &|name| names.contains(name)) }
}

/// Removes the entry that runs the command of `ours`, or only that command where the user has put others beside it.
fn take_out_hook(
    text: &mut dyn SettingsText,
    list: &[String],
    ours: &Value,
    leeway: Leeway,
) -> EditResult<bool> {
    let file = text.value();
    let is_ours = |entry: &Value| {
        our_commands(entry).any(|words| our_commands(ours).any(|own| leeway.allows(&words, &own)))
    };
    let entries = at(&file, list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let Some(number) = entries.iter().position(is_ours) else { return Ok(false) };
    match entries[number]["hooks"].as_array().filter(|handlers| handlers.len() > 1) {
        Some(handlers) => {
            let own = handlers.iter().position(is_ours).unwrap_or_default().to_string();
            text.remove(&[list, &[number.to_string(), "hooks".into()]].concat(), &|name| name == own)?;
        }
        None => text.remove(list, &|name| name == number.to_string())?,
    }
    Ok(true)
}

/// Whether `found` is `ours`, perhaps with more keys. Clients add their defaults when they write a file again.
fn holds(found: &Value, ours: &Value) -> bool {
    match (found, ours) {
        (Value::Object(found), Value::Object(ours)) => {
            ours.iter().all(|(key, ours)| found.get(key).is_some_and(|found| holds(found, ours)))
        }
        _ => found == ours,
    }
}

/// Whether the old value is a plain yes to the whole listing, rather than a choice about some skills.
fn is_switch(setting: &Setting, old: &Value) -> bool {
    setting.purpose == Purpose::Listing && (old.is_boolean() || (setting.value == "deny" && old.is_string()))
}

/// The members, inside new containers with these keys.
fn nested(keys: &[String], members: Vec<NewMember>) -> Vec<NewMember> {
    keys.iter().rev().fold(members, |members, key| {
        let container = match members[0].0 {
            Some(_) => members.into_iter().map(|(key, value)| (key.unwrap_or_default(), value)).collect(),
            None => members.into_iter().map(|(_, value)| value).collect(),
        };
        vec![(Some(key.clone()), container)]
    })
}
