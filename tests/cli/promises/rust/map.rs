//! A library's map, overlaps and budget, since release 0.2.

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilldb::analysis::{
    Budget, BudgetEntry, Capability, ClusterLink, ClusterMap, Layer, Listing, Map, MapOptions, MappedSkill,
    Matrix, Measure, Pair, PairKind, Pattern, Proposal, Relation, Repairs, Verdict,
};
use skilldb::{Failure, Library, Passage};

use super::{Plain, Text, written};

implement!([Plain] for
    Budget, BudgetEntry, Capability, ClusterLink, ClusterMap, Layer, Listing, Map, MapOptions, MappedSkill,
    Matrix, Measure, Pair, PairKind, Pattern, Proposal, Relation, Verdict);
implement!([Copy] for Layer, Measure, PairKind);
implement!([Default] for MapOptions);
implement!([Eq] for Layer, Measure, PairKind);
implement!([Ord] for Layer);
implement!([Serialize] for
    Budget, BudgetEntry, Capability, ClusterLink, ClusterMap, Layer, Listing, Map, MappedSkill, Matrix,
    Pair, PairKind, Pattern, Proposal, Relation, Verdict);
implement!([DeserializeOwned] for Layer);

fields!(Budget {
    budget: usize, total: usize, names: usize, cut_to: Option<usize>, cut: usize,
    spenders: Vec<BudgetEntry>, confused: Vec<(String, String)>, agents: Vec<Listing>
});
fields!(BudgetEntry { id: String, characters: usize, kept: String });
fields!(Capability { text: String, skills: Vec<String> });
fields!(ClusterLink { a: String, b: String, links: usize });
fields!(ClusterMap {
    name: String, area: Option<String>, nearest: Vec<String>, goal: String, journey: Vec<String>,
    skills: Vec<MappedSkill>, relations: Vec<Relation>, dependencies: Vec<(String, String)>,
    patterns: Vec<Pattern>, verdicts: Vec<Verdict>, publishable: bool
});
fields!(Listing {
    agent: &'static str, characters: usize, named: usize, described: usize, characters_when_hidden: usize
});
fields!(Map {
    publishable: bool, clusters: Vec<ClusterMap>, cluster_links: Vec<ClusterLink>, rivals: Vec<Pair>,
    proposals: Vec<Proposal>, gaps: Vec<String>, capabilities: Vec<Capability>
});
fields!(MapOptions { cluster: Option<String>, goal: Option<String>, capabilities: Vec<String> });
fields!(MappedSkill {
    id: String, purpose: String, layer: Layer, inferred: bool, inferred_from: Option<String>,
    related: Vec<String>, dangling: Vec<String>, bridges: Vec<String>, bridge_candidates: Vec<String>,
    unique_triggers: Vec<String>, contested_triggers: Vec<String>, rivals: Vec<String>,
    nearest: Vec<String>
});
fields!(Matrix {
    skills: Vec<String>, jaccard: Vec<Vec<f64>>, shared: Vec<Vec<u32>>, cosine: Vec<Vec<Option<f32>>>
});
fields!(Pair {
    a: String, b: String, jaccard: f64, cosine: Option<f32>, shared: u32, shared_triggers: Vec<String>,
    unique_triggers: [Vec<String>; 2], lost_triggers: [Vec<String>; 2], names_other: [bool; 2],
    kind: PairKind, advice: &'static str, passages: Option<[Passage; 2]>
});
fields!(Pattern { kind: &'static str, skills: Vec<String> });
fields!(Proposal { a: String, b: String, similarity: f32, kind: &'static str, words: Vec<String> });
fields!(Relation { from: String, to: String, reciprocal: bool, kind: &'static str });
fields!(Verdict { check: &'static str, holds: bool, required: bool, next: Option<String> });

numbered!(Layer: Foundational, Tactical, Advanced);
numbered!(Measure: Jaccard, Shared, Cosine);
numbered!(PairKind: Copies, NearCopies, Rivals, Distinct);

const _: fn(&Library, &MapOptions) -> Result<Map, Failure> = Library::map;
const _: fn(&Library, &Map) -> Result<String, Failure> = Library::map_page;
const _: fn(&Library, &[Proposal]) -> Result<Repairs, Failure> = Library::link_changes;
const _: [fn(&Map) -> String; 3] = [Map::to_markdown, Map::to_mermaid, Map::to_dot];
const _: fn(Layer) -> &'static str = Layer::as_str;
const _: fn(&Library, Text, usize) -> Result<Vec<Pair>, Failure> = Library::overlaps;
const _: fn(&Library, &str, &str) -> Result<Pair, Failure> = Library::compare;
const _: fn(&Library, &str) -> Result<Matrix, Failure> = Library::overlap_matrix;
const _: fn(&Matrix, Measure) -> String = Matrix::to_csv;
const _: fn(&Library, usize) -> Budget = Library::budget;

#[test]
fn the_enums_keep_their_names() {
    let layers = [Layer::Foundational, Layer::Tactical, Layer::Advanced];
    let kinds = [PairKind::Copies, PairKind::NearCopies, PairKind::Rivals, PairKind::Distinct];
    assert_eq!(layers.map(Layer::as_str), ["foundational", "tactical", "advanced"]);
    assert_eq!(written(layers), ["foundational", "tactical", "advanced"]);
    assert!(layers.is_sorted());
    assert_eq!(serde_json::from_str::<Layer>(r#""emergency""#).unwrap(), Layer::Advanced);
    assert_eq!(written(kinds), ["copies", "near-copies", "rivals", "distinct"]);
}
