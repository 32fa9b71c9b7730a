//! The map as one page. Skill text travels as JSON, and the script only ever sets it as text.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::audit::{self, Finding, Severity};
use crate::analysis::map::{ClusterMap, Map};
use crate::analysis::{Library, Matrix, markup};
use crate::error::{Failure, Result};
use crate::text::{clipped, collapse};

/// The most skills in a heat map. A cluster is larger only when it was asked for by name.
const MAX_HEAT_SKILLS: usize = 60;
const MAX_MESSAGE_CHARS: usize = 240;
/// The layout libraries under their licences, and then the page's own scripts, each after those that it uses.
const SCRIPT: &str = concat!(
    "/*\n",
    include_str!("vendor/LICENSES.txt"),
    "*/\n",
    include_str!("vendor/dagre.min.js"),
    include_str!("vendor/d3-dispatch.min.js"),
    include_str!("vendor/d3-quadtree.min.js"),
    include_str!("vendor/d3-timer.min.js"),
    include_str!("vendor/d3-force.min.js"),
    include_str!("elements.js"),
    include_str!("overview.js"),
    include_str!("cluster.js"),
    include_str!("page.js"),
);

/// What the page's script reads. It is written straight out, since a tree of JSON values takes many times its size.
#[derive(Serialize)]
struct PageData<'a> {
    map: &'a Map,
    heat: Vec<HeatMap>,
    findings: Vec<(&'a str, Vec<PageFinding<'a>>)>,
}

/// A cluster's overlaps in hundredths, which keeps the page small.
#[derive(Serialize)]
struct HeatMap {
    jaccard: Vec<Vec<u8>>,
    cosine: Option<Vec<Vec<i8>>>,
}

/// A finding's severity, rule and message.
type PageFinding<'a> = (Severity, &'a str, String);

impl Library {
    /// Writes a map of this library as one HTML page that needs no network.
    ///
    /// The page also shows each skill's errors and warnings, and each cluster's overlaps.
    pub fn map_page(&self, map: &Map) -> Result<String, Failure> {
        let heat = map.clusters.iter().map(|cluster| self.heat_map(cluster)).collect::<Result<_>>()?;
        let findings = audit::audit(&self.survey, None)?;
        let data = PageData { map, heat, findings: Vec::from_iter(by_skill(&findings)) };
        let data = serde_json::to_string(&data).expect("every key is a string");
        Ok(include_str!("page.html")
            .replace("{style}", include_str!("page.css"))
            .replace("{script}", SCRIPT)
            .replace("{data}", &markup::script_json(&data)))
    }

    fn heat_map(&self, cluster: &ClusterMap) -> Result<HeatMap> {
        let mut skills = Vec::new();
        for skill in cluster.skills.iter().take(MAX_HEAT_SKILLS) {
            skills.push(self.survey.member(&skill.id)?.number);
        }
        let matrix = Matrix::of(&self.survey, self.index(), &skills)?;
        let jaccard: Vec<Vec<u8>> = matrix
            .jaccard
            .iter()
            .map(|row| row.iter().map(|cell| (cell * 100.0).round() as u8).collect())
            .collect();
        let cosine: Vec<Vec<i8>> = matrix
            .cosine
            .iter()
            .map(|row| row.iter().map(|cell| (cell.unwrap_or(0.0) * 100.0).round() as i8).collect())
            .collect();
        Ok(HeatMap { jaccard, cosine: self.has_index().then_some(cosine) })
    }
}

/// Lists each error and warning under every skill that it involves.
fn by_skill(findings: &[Finding]) -> BTreeMap<&str, Vec<PageFinding<'_>>> {
    let mut listed: BTreeMap<&str, Vec<PageFinding>> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.severity > Severity::Info) {
        for (place, id) in finding.skills.iter().enumerate() {
            let entry = (finding.severity, finding.rule, message_for(finding, place));
            listed.entry(id).or_default().push(entry);
        }
    }
    listed
}

/// Words a finding for the skill at `place` among those that it involves.
fn message_for(finding: &Finding, place: usize) -> String {
    let count = finding.skills.len();
    if count > 2 {
        // A finding about hundreds of skills would otherwise be repeated in full for each.
        format!("shared by {count} skills: {}", finding.term.as_deref().unwrap_or("their text"))
    } else if place == 1 {
        format!("with {}", finding.skills[0])
    } else {
        clipped(&collapse(&finding.message), MAX_MESSAGE_CHARS)
    }
}
