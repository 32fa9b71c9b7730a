//! Drafting triggers, since release 0.2.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use skilldb::analysis::{
    Audience, Change, Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger, SuggestOptions, Tier,
};
use skilldb::{Failure, Library, UsageLog};

use super::{Plain, written};

implement!([Plain] for
    Audience, Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger, SuggestOptions, Tier);
implement!([Copy] for Tier);
implement!([Default] for Audience, Draft, SuggestOptions);
implement!([Eq] for Tier);
implement!([Serialize] for Audience, Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger, Tier);
implement!([DeserializeOwned] for Audience);

fields!(Audience { name: String, terms: Vec<String>, phrases: Vec<String> });
fields!(Draft {
    skill: Option<String>, name: String, triggers: Vec<DraftTrigger>, overlaps: Vec<DraftOverlap>,
    pass_rate: f64, rejected: Vec<RejectedTrigger>, overflow: Vec<String>, removed: Vec<String>,
    still_quoted: Vec<String>, approved: bool, ready: bool, missing: Vec<String>, notes: Vec<String>,
    frontmatter: String, links: Vec<DraftLink>, audiences: Vec<Audience>
});
fields!(DraftLink { skill: String, links_back: bool });
fields!(DraftOverlap {
    skill: String, linked: bool, before: f64, jaccard: f64, exceeds: bool, shared: Vec<String>,
    unique: Vec<String>, replacements: Vec<(String, Option<String>)>
});
fields!(DraftTrigger {
    text: String, tier: Tier, score: f64, reasons: Vec<String>, origin: &'static str,
    routes_to: Option<String>
});
fields!(RejectedTrigger { text: String, reason: String });
fields!(SuggestOptions {
    skill: Option<String>, name: Option<String>, terms: Vec<String>, actions: Vec<String>,
    concerns: Vec<String>, audiences: Vec<String>, phrases: Vec<String>, tests: Vec<PathBuf>,
    usage: Option<UsageLog>
});

numbered!(Tier: Technical, Conversational);

const _: fn(&Library, &SuggestOptions) -> Result<Draft, Failure> = Library::suggest;
const _: fn(&Library, &Draft) -> Result<Option<Change>, Failure> = Library::draft_change;
const _: fn(Tier) -> &'static str = Tier::as_str;

#[test]
fn the_tiers_keep_their_names() {
    let tiers = [Tier::Technical, Tier::Conversational];
    assert_eq!(tiers.map(Tier::as_str), ["T", "C"]);
    assert_eq!(written(tiers), ["T", "C"]);
}
