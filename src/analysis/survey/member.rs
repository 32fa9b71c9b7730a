//! One skill of a survey: what was parsed, and what the settings say of it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::analysis::policy::{Layer, Policy, Profile, SkillPolicy};
use crate::analysis::triggers::{Calibration, Calibrator};
use crate::skill::identity::{MirrorKey, TemplateKey, clone_key, template_key};
use crate::skill::parse::{self, Node, Note, Parsed};
use crate::skill::{Document, Provenance, Skill, Trigger, folder_of, keys};
use crate::text::{Tier, spaced_words, words};

/// Words in a folder's name that suggest a layer, where the skill declares none.
const ADVANCED_WORDS: &str = "advanced emergency kill incident recovery disaster crisis troubleshooting troubleshoot debugging debugger rollback failover";
const FOUNDATIONAL_WORDS: &str = "fundamentals foundations basics intro introduction overview concepts principles setup config configuration architecture core base";

pub struct Member {
    /// Its place in the survey, which is in order of id.
    pub number: usize,
    /// Under the `two-tier` profile, this leaves out what was found in prose.
    pub skill: Skill,
    pub document: Document,
    pub root: Node,
    pub notes: Vec<Note>,
    /// Its `SKILL.md`: on disk, or below the index's root.
    pub path: PathBuf,
    /// Whether it came from Git or an archive, so that no file has that path and nothing may edit it.
    pub is_fetched: bool,
    /// The plugin whose name clients put before its own.
    pub plugin: Option<String>,
    pub domain: String,
    pub settings: SkillPolicy,
    /// Whether the house-style rules apply to it.
    pub in_house_style: bool,
    /// The calibration of each of its triggers.
    pub calibrations: Vec<Calibration>,
    vocabulary: Vec<String>,
    /// Whether it names related skills anywhere but in `metadata.related-skills`.
    links_elsewhere: bool,
    /// Equal for copies of one skill.
    pub mirror_key: MirrorKey,
    /// Equal for bodies from one template, and for their clones.
    pub body_hash: TemplateKey,
    pub clone_key: Option<TemplateKey>,
    body_words: OnceLock<String>,
    /// The phrases that its text gives as triggers, and their `spaced_words`.
    quoted: OnceLock<(Vec<String>, HashSet<String>)>,
    layer: OnceLock<Layer>,
}

impl Member {
    pub(super) fn new(
        Parsed { mut skill, document, root, notes }: Parsed,
        path: PathBuf,
        policy: &Policy,
    ) -> Self {
        let is_two_tier = policy.profile == Profile::TwoTier;
        let links_elsewhere = root.at(keys::HOUSE_RELATED).is_none()
            && skill.references.iter().any(|reference| !reference.tentative);
        if is_two_tier {
            skill.triggers.retain(|trigger| trigger.source == Provenance::Declared);
            skill.references.retain(|reference| reference.source == Provenance::Declared);
        }
        let uses_style = root.at(keys::HOUSE_TRIGGERS).and_then(Node::text).is_some()
            || root.at(keys::HOUSE_RELATED).is_some();
        let mut member = Self {
            number: 0,
            links_elsewhere,
            is_fetched: false,
            plugin: None,
            domain: String::new(),
            settings: policy.skills.get(&skill.id).cloned().unwrap_or_default(),
            in_house_style: is_two_tier || uses_style,
            calibrations: Vec::new(),
            vocabulary: parse::items(&root, &[keys::VOCABULARY]).into_iter().map(|(term, _)| term).collect(),
            mirror_key: MirrorKey::of(&skill, &document),
            body_hash: template_key(&skill, &document),
            clone_key: clone_key(&document),
            body_words: OnceLock::new(),
            quoted: OnceLock::new(),
            layer: OnceLock::new(),
            skill,
            document,
            root,
            notes,
            path,
        };
        member.calibrations = member
            .skill
            .triggers
            .iter()
            .map(|trigger| match trigger.source {
                Provenance::Declared => member.calibrate(&trigger.text, policy),
                Provenance::Prose => member.calibrator(policy).score(&trigger.text),
            })
            .collect();
        member
    }

    pub(super) fn placed(self, plugin: Option<String>, is_fetched: bool) -> Self {
        Self { plugin, is_fetched, ..self }
    }

    pub fn calibrator<'a>(&'a self, policy: &'a Policy) -> Calibrator<'a> {
        Calibrator { policy, vocabulary: &self.vocabulary, own_names: [self.folder(), &self.skill.name] }
    }

    /// Scores a declared trigger. Unless the profile is `two-tier`, one that its text quotes may have any wording.
    pub fn calibrate(&self, trigger: &str, policy: &Policy) -> Calibration {
        let calibrator = self.calibrator(policy);
        let calibration = calibrator.score(trigger);
        if policy.profile == Profile::Auto && calibration.has_fault_of_wording() && self.quotes(trigger) {
            return calibrator.score_quoted(trigger);
        }
        calibration
    }

    /// The phrases that its description, or else its "When to use" section, gives as triggers.
    pub fn quoted_phrases(&self) -> &[String] {
        &self.quoted().0
    }

    pub fn quotes(&self, trigger: &str) -> bool {
        self.quoted().1.contains(&spaced_words(trigger))
    }

    /// Whether its description gives this as a trigger.
    pub fn describes_with(&self, trigger: &str) -> bool {
        let texts = [&self.skill.description, &self.skill.when_to_use];
        self.quotes(trigger) && texts.iter().any(|text| spaced_words(text).contains(&spaced_words(trigger)))
    }

    fn quoted(&self) -> &(Vec<String>, HashSet<String>) {
        self.quoted.get_or_init(|| {
            let phrases = parse::quoted_phrases(&self.skill, &self.document);
            let spaced = phrases.iter().map(|phrase| spaced_words(phrase)).collect();
            (phrases, spaced)
        })
    }

    pub fn declared_triggers(&self) -> impl Iterator<Item = &Trigger> {
        self.skill.triggers.iter().filter(|trigger| trigger.source == Provenance::Declared)
    }

    pub fn id(&self) -> &str {
        &self.skill.id
    }

    pub fn folder(&self) -> &str {
        folder_of(self.id())
    }

    /// Whether this is its folder or its name.
    pub fn is_called(&self, name: &str) -> bool {
        name == self.folder() || name == self.skill.name
    }

    /// In a flat library each skill is its own domain, which divides nothing.
    pub fn is_own_domain(&self) -> bool {
        self.domain == self.folder()
    }

    pub fn body(&self) -> &str {
        self.document.body()
    }

    pub fn has_body(&self) -> bool {
        !self.body().trim().is_empty()
    }

    /// Its body as `spaced_words`.
    pub fn body_words(&self) -> &str {
        self.body_words.get_or_init(|| spaced_words(self.body()))
    }

    pub fn terms(&self) -> Vec<&str> {
        self.skill.triggers.iter().map(|trigger| trigger.term.as_str()).collect()
    }

    pub fn scored(&self) -> impl Iterator<Item = (&Trigger, &Calibration)> {
        self.skill.triggers.iter().zip(&self.calibrations)
    }

    pub fn tier_count(&self, tier: Tier) -> usize {
        self.calibrations.iter().filter(|calibration| calibration.tier == tier).count()
    }

    pub fn has_prose_triggers(&self) -> bool {
        self.skill.triggers.first().is_some_and(|trigger| trigger.source == Provenance::Prose)
    }

    /// The line of a frontmatter key, or else the file's first.
    pub fn line_of(&self, path: &str) -> usize {
        self.root.entry_at(path).map_or(1, |entry| entry.line)
    }

    pub fn trigger_line(&self) -> usize {
        self.skill.triggers.first().map_or_else(|| self.line_of("metadata"), |trigger| trigger.line)
    }

    pub fn link_line(&self) -> usize {
        self.skill.references.first().map_or_else(|| self.line_of("metadata"), |reference| reference.line)
    }

    /// The first line of the body that has text.
    pub fn body_line(&self) -> usize {
        let start = self.document.text.len() - self.body().trim_start().len();
        self.document.text[..start].matches('\n').count() + 1
    }

    /// Whether `metadata.related-skills` can be written. It would hide links in prose or in another dialect.
    pub fn accepts_links(&self) -> bool {
        !self.links_elsewhere
    }

    pub fn stranded(&self) -> Vec<(usize, &str)> {
        parse::stranded(&self.document)
    }

    /// Its `metadata.triggers` with any repeats, each with its line.
    pub fn written_triggers(&self) -> Vec<(String, usize)> {
        parse::items(&self.root, &[keys::HOUSE_TRIGGERS])
    }

    /// The library's vocabulary and its own.
    pub fn known_terms(&self, policy: &Policy) -> Vec<String> {
        [policy.vocabulary.as_slice(), &self.vocabulary].concat()
    }

    pub fn declared_layer(&self) -> Option<Layer> {
        let written = || self.root.at(keys::LAYER)?.text().map(str::to_lowercase);
        self.settings.layer.or_else(|| serde_json::from_value(written()?.into()).ok())
    }

    /// The declared layer, or else what its folder's words suggest.
    pub fn layer(&self) -> Layer {
        *self.layer.get_or_init(|| self.declared_layer().unwrap_or_else(|| self.suggested_layer()))
    }

    fn suggested_layer(&self) -> Layer {
        let folder_words = words(self.folder());
        let suggests =
            |list: &str| list.split(' ').any(|known| folder_words.iter().any(|word| word == known));
        if suggests(ADVANCED_WORDS) {
            Layer::Advanced
        } else if suggests(FOUNDATIONAL_WORDS) {
            Layer::Foundational
        } else {
            Layer::Tactical
        }
    }

    /// The names of the skills that it builds on, each with its line.
    pub fn prerequisites(&self) -> Vec<(String, usize)> {
        self.listed(&self.settings.depends_on, &keys::PREREQUISITES)
    }

    /// The domains that it says it joins, its own aside.
    pub fn bridges(&self) -> Vec<String> {
        let named = self.listed(&self.settings.bridges, &[keys::BRIDGES]).into_iter();
        named.map(|(domain, _)| domain).filter(|domain| *domain != self.domain).collect()
    }

    fn listed(&self, configured: &[String], keys: &[&str]) -> Vec<(String, usize)> {
        if configured.is_empty() {
            parse::items(&self.root, keys)
        } else {
            configured.iter().map(|item| (item.clone(), 1)).collect()
        }
    }
}
