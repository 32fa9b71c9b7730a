//! The map as one page. Skill text travels as JSON, and the script only ever sets it as text.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::layout::Layout;
use crate::analysis::audit::{self, Severity};
use crate::analysis::ecosystem::{self, ClusterMap, Map};
use crate::analysis::survey::Survey;
use crate::cli::output::{excerpt, to_json};
use crate::reader::Reader;

/// The most skills in a heat map. A cluster is larger only when it was asked for by name.
const MAX_HEAT_SKILLS: usize = 60;

pub fn render(map: &Map, survey: &Survey, index: Option<&Reader>) -> Result<String> {
    let mut findings: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for finding in audit::audit(survey, None)?.into_iter().filter(|finding| finding.severity > Severity::Info)
    {
        // A finding about hundreds of skills would otherwise be repeated in full for each.
        let message = if finding.skills.len() > 2 {
            format!(
                "shared by {} skills: {}",
                finding.skills.len(),
                finding.term.as_deref().unwrap_or("their text")
            )
        } else {
            excerpt(&finding.message, 240)
        };
        for (at, id) in finding.skills.iter().enumerate() {
            let message = if at == 1 && finding.skills.len() == 2 {
                format!("with {}", finding.skills[0])
            } else {
                message.clone()
            };
            findings.entry(id.clone()).or_default().push(json!([finding.severity, finding.rule, message]));
        }
    }
    let heat = |cluster: &ClusterMap| -> Result<Value> {
        let ids: Vec<String> =
            cluster.skills.iter().take(MAX_HEAT_SKILLS).map(|skill| skill.id.clone()).collect();
        let matrix = ecosystem::matrix(survey, index, &ids)?;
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
        Ok(json!({"jaccard": jaccard, "cosine": index.map(|_| cosine)}))
    };
    let layouts: Vec<Layout> = map.clusters.iter().map(Layout::of).collect();
    let data = json!({"map": map, "layouts": layouts, "heat": map.clusters.iter().map(heat).collect::<Result<Vec<_>>>()?, "findings": Vec::from_iter(findings)});
    // With no `<` in it, the data cannot end its element.
    let data = to_json(&data)?.replace('<', "\\u003c");
    Ok(include_str!("page.html")
        .replace("{style}", include_str!("page.css"))
        .replace("{script}", include_str!("page.js"))
        .replace("{data}", &data))
}
