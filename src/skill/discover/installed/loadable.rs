//! The skills that one client would load in one workplace, and what it calls them.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::switches::{SkillAccess, Switches};
use super::{Client, Homes, InstalledSkill, Place, PlaceKind, Workplace};

/// A skill that an agent could use.
pub struct Loadable<'a> {
    /// The number of its place, and its number in that.
    pub at: (usize, usize),
    pub place: &'a Place,
    pub skill: &'a InstalledSkill,
    /// What the client calls it, if it can load it itself.
    pub name: Option<Cow<'a, str>>,
    /// Whether a model may start it, by its author's and its user's word.
    pub model_invocable: bool,
}

/// The skills that `client` would load, the one that wins a clash of names first.
///
/// An unknown client gets those of every place that counts, less any that one of its readers has switched off.
pub fn loadable<'a>(
    places: &'a [Place],
    homes: &Homes,
    client: Option<Client>,
    workplace: Option<&Workplace>,
) -> Vec<Loadable<'a>> {
    let mut counted: Vec<_> =
        places.iter().enumerate().filter(|(_, place)| place.counts(client, workplace)).collect();
    counted.sort_by_key(|(_, place)| place.precedence(client));
    let mut switches = BTreeMap::new();
    let most = counted.iter().map(|(_, place)| place.skills.len()).sum();
    let mut taken = HashSet::with_capacity(most);
    let mut found = Vec::with_capacity(most);
    for (place_number, place) in counted {
        let mut judges = place.readers.clone();
        judges.retain(|&reader| client.is_none_or(|client| client == reader));
        for &judge in &judges {
            switches.entry(judge).or_insert_with(|| Switches::read(judge, homes, workplace));
        }
        let owner = judges.first().copied();
        for (skill_number, skill) in place.skills.iter().enumerate() {
            let verdicts = judges.iter().map(|judge| switches[judge].access(place, skill));
            let access = verdicts.max().unwrap_or(SkillAccess::On);
            let name =
                owner.filter(|&owner| place.finds(owner, skill)).map(|owner| place.name_in(owner, skill));
            let is_too_deep = client == Some(Client::Gemini) && owner.is_some() && name.is_none();
            if access == SkillAccess::Off || is_too_deep {
                continue;
            }
            // Codex keeps skills of one name side by side.
            let keeps_one = client.is_some_and(|client| client != Client::Codex);
            if keeps_one && name.as_ref().is_some_and(|name| !taken.insert(name.clone())) {
                continue;
            }
            found.push(Loadable {
                at: (place_number, skill_number),
                place,
                skill,
                name: name.filter(|_| owner.is_some_and(|owner| switches[&owner].has_own_loader())),
                model_invocable: skill.model_invocable && access == SkillAccess::On,
            });
        }
    }
    found
}

impl Place {
    /// What a client calls one of the place's skills.
    pub fn name_in<'a>(&self, client: Client, skill: &'a InstalledSkill) -> Cow<'a, str> {
        match (&self.kind, client) {
            (PlaceKind::Plugin { key, .. }, Client::Claude | Client::Codex) => {
                format!("{}:{}", key.split('@').next().unwrap_or(key), skill.name).into()
            }
            (_, Client::Claude) => skill.folder_name().into(),
            _ => skill.name.as_str().into(),
        }
    }

    /// Whether the client looks as deep as the skill lies.
    pub fn finds(&self, client: Client, skill: &InstalledSkill) -> bool {
        match client {
            Client::Claude => !skill.below().trim_start_matches("synced/").contains('/'),
            Client::Gemini => !skill.below().contains('/'),
            _ => true,
        }
    }

    /// Of two skills with one name, a client loads the one whose place has the lower value.
    fn precedence(&self, client: Option<Client>) -> (u8, bool) {
        let rank = match self.kind {
            PlaceKind::Managed => 0,
            PlaceKind::User if client == Some(Client::Claude) => 1,
            PlaceKind::Project => 2,
            PlaceKind::User => 3,
            PlaceKind::Plugin { .. } => 4,
            PlaceKind::Named => 5,
        };
        // Gemini prefers `.agents` to its own folder, and the others their own.
        let is_shared = self.readers.len() > 1;
        (rank, is_shared != (client == Some(Client::Gemini)))
    }
}
