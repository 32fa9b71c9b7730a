//! Divides a library into clusters small enough to draw, by meaning and links, and the clusters into areas.
//!
//! Connected components would not do: one bulk edit joins hundreds of skills.

use std::collections::{BTreeMap, HashMap};

use super::grouping::Affinities;
use super::naming::Namer;
use super::similarity::{NEIGHBOURS, Neighbour};
use crate::analysis::english::is_among;
use crate::analysis::survey::{CardVectors, MAX_LINKS, Survey};
use crate::error::Result;

/// Fewer skills than this cannot fill the layers, so they make no cluster of their own.
const MIN_SKILLS: usize = 3;
/// More skills than this do not fit one screen.
const MAX_SKILLS: usize = 30;
/// Clusters stop joining at this size, which leaves room for stragglers.
const JOINED_SKILLS: usize = 24;
/// What a link weighs, where a skill's nearest neighbour weighs 1.
const LINK_WEIGHT: f32 = 0.5;
/// A library with more clusters than this is divided into areas too.
const MAX_UNGROUPED: usize = 24;
/// The nearest clusters that count when areas are formed and the overview is drawn.
pub const NEAR_CLUSTERS: usize = 6;
/// Folders that hold skills of any subject.
const CONTAINERS: &str = "agent agents all claude codex common community core curated examples experimental extra \
    general lib library main misc other others packages plugin plugins shared skill skills src vendor";

pub struct NamedCluster {
    pub name: String,
    pub area: Option<String>,
    /// In order.
    pub skills: Vec<usize>,
    /// The clusters that are most like it, by their places, the nearest first.
    pub nearest: Vec<(usize, f32)>,
}

/// Puts each skill in exactly one cluster. The clusters come in order of name, and no two share one.
pub fn clusters(
    survey: &Survey,
    cards: &CardVectors,
    neighbours: &[Vec<Neighbour>],
) -> Result<Vec<NamedCluster>> {
    let affinities = affinities(survey, neighbours);
    let namer = Namer::new(survey, &affinities, cards)?;
    let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
    let mut rest = Vec::new();
    for (domain, skills) in survey.grouped(|member| Some(member.domain.clone())) {
        if is_a_subject(&domain) && holds_together(&skills, &affinities) {
            groups.push((domain, skills));
        } else {
            rest.extend(skills);
        }
    }
    rest.sort_unstable();
    let limit = ((1.2 * (survey.members.len() as f32).sqrt()) as usize).clamp(MIN_SKILLS + 1, JOINED_SKILLS);
    let (full, small): (Vec<_>, Vec<_>) =
        affinities.groups(&rest, limit).into_iter().partition(|group| group.len() >= MIN_SKILLS);
    for skills in full {
        groups.push((namer.name(&skills)?, skills));
    }
    let mut left_over = small.concat();
    left_over.sort_unstable();
    groups.extend(left_over.chunks(MAX_SKILLS).map(|skills| ("other".to_owned(), skills.to_vec())));

    let mut names = UniqueNames::default();
    let named =
        |(name, skills)| NamedCluster { name: names.claim(name), area: None, skills, nearest: Vec::new() };
    let mut clusters: Vec<NamedCluster> = groups.into_iter().map(named).collect();
    clusters.sort_by_cached_key(|cluster| cluster.name.to_lowercase());
    find_nearest(&mut clusters, &affinities);
    if clusters.len() > MAX_UNGROUPED {
        assign_areas(survey, &mut clusters, &namer)?;
    }
    Ok(clusters)
}

fn affinities(survey: &Survey, neighbours: &[Vec<Neighbour>]) -> Affinities {
    let mut affinities = Affinities::new(survey.members.len());
    for (skill, nearest) in neighbours.iter().enumerate() {
        let nearest: Vec<_> = nearest.iter().map(|other| (other.skill, other.similarity)).collect();
        affinities.add_ranked(skill, &nearest, NEIGHBOURS);
    }
    let links = &survey.links;
    for (from, to, _) in links.edges() {
        // One link among hundreds says little.
        let degree = links.outgoing[from].len().max(links.incoming[to].len()).max(MAX_LINKS);
        affinities.add(from, to, LINK_WEIGHT * MAX_LINKS as f32 / degree as f32);
    }
    affinities
}

/// Whether a domain's name is plain words that name a subject.
fn is_a_subject(domain: &str) -> bool {
    domain.chars().all(|c| c.is_alphanumeric() || "- ".contains(c))
        && !domain.starts_with(char::is_numeric)
        && !domain.split(['-', ' ']).all(|word| is_among(word, CONTAINERS))
}

/// Whether a domain is of a cluster's size, and its skills are nearer to each other than to the rest.
fn holds_together(skills: &[usize], affinities: &Affinities) -> bool {
    if !(MIN_SKILLS..=MAX_SKILLS).contains(&skills.len()) {
        return false;
    }
    let edges = skills.iter().flat_map(|&skill| &affinities.0[skill]);
    edges
        .map(|(other, weight)| if skills.binary_search(other).is_ok() { *weight } else { -weight })
        .sum::<f32>()
        >= 0.0
}

fn find_nearest(clusters: &mut [NamedCluster], affinities: &Affinities) {
    let mut cluster_of = vec![0; affinities.0.len()];
    for (place, cluster) in clusters.iter().enumerate() {
        cluster.skills.iter().for_each(|&skill| cluster_of[skill] = place);
    }
    let sizes: Vec<usize> = clusters.iter().map(|cluster| cluster.skills.len()).collect();
    for (place, cluster) in clusters.iter_mut().enumerate() {
        let mut pulls: BTreeMap<usize, f32> = BTreeMap::new();
        for (&other, weight) in cluster.skills.iter().flat_map(|&skill| &affinities.0[skill]) {
            let other = cluster_of[other];
            *pulls.entry(other).or_default() += weight / ((sizes[place] * sizes[other]) as f32).sqrt();
        }
        pulls.remove(&place);
        cluster.nearest = pulls.into_iter().collect();
        cluster.nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        cluster.nearest.truncate(NEAR_CLUSTERS);
    }
}

fn assign_areas(survey: &Survey, clusters: &mut [NamedCluster], namer: &Namer) -> Result<()> {
    let mut affinities = Affinities::new(clusters.len());
    for (place, cluster) in clusters.iter().enumerate() {
        affinities.add_ranked(place, &cluster.nearest, NEAR_CLUSTERS);
    }
    let limit = (1.8 * (clusters.len() as f32).sqrt()) as usize;
    let mut names = UniqueNames::default();
    let (full, small): (Vec<_>, Vec<_>) = affinities
        .groups(&Vec::from_iter(0..clusters.len()), limit)
        .into_iter()
        .partition(|area| area.len() > 1);
    for area in full {
        let mut skills: Vec<usize> =
            area.iter().flat_map(|&place| clusters[place].skills.iter().copied()).collect();
        skills.sort_unstable();
        let name = names.claim(main_domain(survey, &skills).map_or_else(|| namer.name(&skills), Ok)?);
        area.iter().for_each(|&place| clusters[place].area = Some(name.clone()));
    }
    small.concat().into_iter().for_each(|place| clusters[place].area = Some("other".to_owned()));
    Ok(())
}

/// The domain that is much the same set of skills, if there is one.
fn main_domain(survey: &Survey, skills: &[usize]) -> Option<String> {
    let domain = &survey.members[skills[skills.len() / 2]].domain;
    let inside = skills.iter().filter(|&&skill| survey.members[skill].domain == *domain).count();
    let is_most = |of: usize| 4 * inside >= 3 * of;
    let size = || survey.members.iter().filter(|member| member.domain == *domain).count();
    (is_a_subject(domain) && is_most(skills.len()) && is_most(size())).then(|| domain.clone())
}

/// Numbers the second and later uses of a name, as in `other 2`.
#[derive(Default)]
struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    fn claim(&mut self, name: String) -> String {
        let uses = self.0.entry(name.to_lowercase()).or_default();
        *uses += 1;
        match *uses {
            1 => name,
            number => self.claim(format!("{name} {number}")),
        }
    }
}
