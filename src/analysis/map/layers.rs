//! Each skill's layer on the map. Where none is declared, it is inferred from what the skill says and who links to it.

use crate::analysis::english::sentences;
use crate::analysis::policy::Layer;
use crate::analysis::survey::{Member, Survey};
use crate::text::{spaced_words, split_description};

/// The starts of the words by which a skill says that it is where one begins.
const FOUNDATIONAL: &str = "fundamental,foundation,basics,introduc,getting started,get started,beginner,core concepts,\
    overview,set up,sets up,setting up,setup,install,bootstrap,scaffold,initializ,from scratch,conventions,style guide,\
    entry point,start here,principles,strategy,project context";
/// The starts of those by which it says that it is for when things go wrong, or must get better.
const ADVANCED: &str = "troubleshoot,debug,diagnos,incident,postmortem,root cause,recover,rollback,failover,outage,\
    flaky,triage,chaos,advanced,optimiz,optimis,tuning,profiling,harden,audit,migrat,at scale,forensic";
/// A description that has one of these too covers the everyday work on its subject, so it is not advanced.
const EVERYDAY: [&str; 8] =
    [" creat", " build", " writ", " plan", " implement", " design", " generat", " manag"];
/// A skill that this many name, and half as many again as name its neighbours, is one that they build on.
const LEAST_INCOMING: usize = 3;

pub struct Layers {
    /// There is one for each skill.
    pub of: Vec<Layer>,
    /// For each skill whose layer was inferred, from what.
    pub reasons: Vec<Option<String>>,
}

impl Layers {
    pub fn new(survey: &Survey) -> Self {
        let (of, reasons) = survey.members.iter().map(|member| layer(survey, member)).unzip();
        Self { of, reasons }
    }

    /// Whether the skills include a foundational one and two tactical ones.
    pub fn are_filled(&self, skills: &[usize]) -> bool {
        let count = |layer| skills.iter().filter(|&&skill| self.of[skill] == layer).count();
        count(Layer::Foundational) >= 1 && count(Layer::Tactical) >= 2
    }
}

fn layer(survey: &Survey, member: &Member) -> (Layer, Option<String>) {
    if let Some(declared) = member.declared_layer() {
        return (declared, None);
    }
    let inferred = if member.layer() != Layer::Tactical {
        Some((member.layer(), "its folder's name says so".to_owned()))
    } else if survey.links.is_in_a_sequence(member.number) {
        // A guess must not contradict an order that was declared.
        None
    } else {
        let purpose = split_description(&member.skill.description).favouring;
        let opening = sentences(&purpose).next().unwrap_or_default();
        let is_everyday = EVERYDAY.iter().any(|start| spaced_words(opening).contains(start));
        by_words(member.folder(), "its name")
            .or_else(|| {
                by_words(opening, "its description")
                    .filter(|(layer, _)| !is_everyday || *layer != Layer::Advanced)
            })
            .or_else(|| by_links(survey, member.number))
    };
    let (layer, reason) = inferred.unwrap_or((Layer::Tactical, "nothing suggests another".to_owned()));
    (layer, Some(reason))
}

/// A text that has words of both kinds covers its whole subject, and so says nothing.
fn by_words(text: &str, place: &str) -> Option<(Layer, String)> {
    let text = spaced_words(text);
    let find = |starts: &str| {
        starts.split(',').find_map(|start| {
            let (at, _) = text.match_indices(start).find(|&(at, _)| text[..at].ends_with(' '))?;
            let end = at + start.len() + text[at + start.len()..].find(' ')?;
            Some(format!("{place} says \"{}\"", &text[at..end]))
        })
    };
    match (find(FOUNDATIONAL), find(ADVANCED)) {
        (Some(reason), None) => Some((Layer::Foundational, reason)),
        (None, Some(reason)) => Some((Layer::Advanced, reason)),
        _ => None,
    }
}

fn by_links(survey: &Survey, skill: usize) -> Option<(Layer, String)> {
    let incoming = &survey.links.incoming;
    let own = incoming[skill].len();
    let of_sources: usize = incoming[skill].iter().map(|&source| incoming[source].len()).sum();
    let is_built_on =
        own >= LEAST_INCOMING && own > survey.links.outgoing[skill].len() && 2 * own * own >= 3 * of_sources;
    // Links from a bulk edit come from all over the library.
    let is_sink = own > 30 && 4 * own > survey.members.len();
    (is_built_on && !is_sink).then(|| (Layer::Foundational, format!("{own} skills link to it")))
}
