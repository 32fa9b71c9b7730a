//! What each client spends on listing skills for its model, by the rules that its current release was seen to follow.

use serde::Serialize;

use crate::skill::discover::installed::{Client, Homes, Place, PlaceKind, Workplace, loadable};

/// Claude Code gives its listing 1% of the context window, at three characters a token. This is for its default
/// window of a million tokens, less what its own skills take.
const CLAUDE_BUDGET: usize = 30_000 - 6_100;
const CLAUDE_DESCRIPTION_CHARS: usize = 1536;
/// Codex lists names and paths until it has spent this, and then drops whole skills.
const CODEX_BUDGET: usize = 21_000;

/// One skill, as far as its cost goes.
pub struct Listed {
    pub name_chars: usize,
    pub description_chars: usize,
    /// The length of the path of its `SKILL.md` below its folder of skills, and from the top.
    pub path_chars: (usize, usize),
    pub model_invocable: bool,
    /// Whether a setting can hide it. Claude Code has none for a plugin's skill.
    pub can_hide: bool,
}

/// What one client shows its model of a library, in every request.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The client, as `setup` names it.
    pub agent: &'static str,
    /// The listing's length.
    pub characters: usize,
    /// The number of skills that it names.
    pub named: usize,
    /// The number that it also describes.
    pub described: usize,
    /// Its length once it is hidden.
    pub characters_when_hidden: usize,
}

impl Listing {
    /// The listing of the installed skills that the client loads in this workplace.
    pub(crate) fn of_installed(
        client: Client,
        places: &[Place],
        homes: &Homes,
        here: &Workplace,
    ) -> Option<Self> {
        let mut skills = loadable(places, homes, Some(client), Some(here));
        skills.retain(|found| found.place.kind != PlaceKind::Named && found.place.finds(client, found.skill));
        skills.sort_by_key(|found| &found.skill.name);
        let listed = skills.iter().map(|found| Listed {
            name_chars: found.place.name_in(client, found.skill).chars().count(),
            description_chars: found.skill.description_chars,
            path_chars: (found.skill.file.len(), found.place.path.join(&found.skill.file).as_os_str().len()),
            model_invocable: found.model_invocable,
            can_hide: !matches!(found.place.kind, PlaceKind::Plugin { .. }),
        });
        Self::of(client, listed.collect())
    }

    /// Returns `None` for a client whose rules are not known. The skills must be in order of name.
    pub(crate) fn of(client: Client, mut skills: Vec<Listed>) -> Option<Self> {
        // The others do not obey an author who keeps a skill from the model.
        skills.retain(|skill| skill.model_invocable || !matches!(client, Client::Claude | Client::Codex));
        let skills = &skills[..];
        let whole = |frame: usize| {
            let entry =
                |skill: &Listed| frame + skill.name_chars + skill.description_chars + skill.path_chars.1;
            (skills.iter().map(entry).sum(), skills.len(), skills.len(), 0)
        };
        let (characters, named, described, characters_when_hidden) = match client {
            Client::Claude => {
                let (characters, described) = claude(skills, |_| true);
                (characters, skills.len(), described, claude(skills, |skill| !skill.can_hide).0)
            }
            Client::Codex => {
                let (characters, named) = codex(skills);
                (characters, named, 0, 0)
            }
            // Each entry is XML with the name, the description and the path, which OpenCode writes as a URL.
            Client::Gemini => whole(97),
            Client::Opencode => whole(97),
            Client::Copilot | Client::Cursor => return None,
        };
        Some(Self { agent: client.name(), characters, named, described, characters_when_hidden })
    }
}

/// Every `- name` stays, and descriptions are added while there is room. Returns the length, and their number.
fn claude(skills: &[Listed], is_described: impl Fn(&Listed) -> bool) -> (usize, usize) {
    let mut length: usize = skills.iter().map(|skill| "- \n".len() + skill.name_chars).sum();
    let mut described = 0;
    for skill in skills.iter().filter(|skill| is_described(skill)) {
        let cost = ": ".len() + skill.description_chars.min(CLAUDE_DESCRIPTION_CHARS);
        if length + cost <= CLAUDE_BUDGET {
            length += cost;
            described += 1;
        }
    }
    (length, described)
}

/// Returns the length, and the number of skills that fit.
fn codex(skills: &[Listed]) -> (usize, usize) {
    let mut length = 0;
    for (named, skill) in skills.iter().enumerate() {
        let cost = "- : (file: r0/)\n".len() + skill.name_chars + skill.path_chars.0;
        if length + cost > CODEX_BUDGET {
            return (length, named);
        }
        length += cost;
    }
    (length, skills.len())
}
