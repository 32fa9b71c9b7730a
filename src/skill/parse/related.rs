//! The names under a "Related skills" heading, in whichever style they are written. Code blocks and comments have none.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::declared::ListItem;
use super::prose::pattern;
use crate::skill::{Document, Section};

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:related|companion|complementary|sibling) skills?|^\W*(?:see also|related|cross-references)\W*$",
    )
});
/// A link to a skill's folder or to its `SKILL.md`.
static DESTINATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[./\w-]*/)?([\w-]+)(/SKILL\.md|/)?(?:#.*)?$"));
/// A name, perhaps after its plugin or repository.
static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[\w./-]*[@:/])?([a-z0-9][\w-]*)$"));
static SLUG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z0-9][a-z0-9-]*$"));
static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z][\w-]*(?: [\w-]+){0,5}$"));
/// A name without marks that opens an item: one with hyphens, or else words that a dash or colon ends.
static BARE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:([a-z0-9]+(?:-[a-z0-9]+)+)|(\w+(?: \w+){0,4})(?:\s*$|:\s|\s+[-–—]\s))"));

/// A name, and whether it may be something other than a skill.
type Mention = (ListItem, bool);

pub fn related(document: &Document) -> Vec<Mention> {
    let mut sections = document.sections.iter().filter_map(RelatedSection::of).peekable();
    if sections.peek().is_none() {
        return Vec::new();
    }
    let mut reader = MentionReader { text: &document.text, line: 1, ..MentionReader::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS;
    // The whole body is parsed, since a link's address may be defined anywhere in it.
    for (event, range) in Parser::new_ext(document.body(), options).into_offset_iter() {
        let range = document.body_start + range.start..document.body_start + range.end;
        while sections.next_if(|section| section.range.end <= range.start).is_some() {}
        match sections.peek() {
            Some(section) if section.range.start <= range.start => reader.read(event, range, section),
            Some(_) => {}
            None => break,
        }
    }
    reader.mentions
}

pub fn is_related_heading(heading: &str) -> bool {
    HEADING.is_match(heading)
}

struct RelatedSection {
    range: Range<usize>,
    /// Whether its own heading says that it lists skills, and not tools or documents.
    lists_skills: bool,
}

impl RelatedSection {
    fn of(section: &Section) -> Option<Self> {
        let (own, above) = section.headings.split_last()?;
        let is_own = HEADING.is_match(own);
        // The outermost heading is the title, which would take in the whole file.
        let is_related = is_own || above.iter().skip(1).any(|heading| HEADING.is_match(heading));
        let lists_skills = is_own && own.to_lowercase().contains("skill");
        is_related.then_some(Self { range: section.content_start..section.range.end, lists_skills })
    }
}

#[derive(Default)]
struct MentionReader<'a> {
    text: &'a str,
    mentions: Vec<Mention>,
    /// Lines are counted as far as this byte, which lies on `line`.
    counted: usize,
    line: usize,
    /// Whether no word has come yet in this item, row or line.
    is_at_start: bool,
    /// Text before this byte is in a code block, a table's header or something that has been read already.
    skipped_to: usize,
    in_item: bool,
    in_row: bool,
}

impl MentionReader<'_> {
    fn read(&mut self, event: Event, range: Range<usize>, section: &RelatedSection) {
        if range.start < self.skipped_to {
            return;
        }
        let is_firm = section.lists_skills && self.is_at_start;
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead) => self.skipped_to = range.end,
            Event::Start(Tag::Item) => (self.is_at_start, self.in_item) = (true, true),
            Event::Start(Tag::TableRow) => (self.is_at_start, self.in_row) = (true, true),
            Event::Start(Tag::Paragraph) => self.is_at_start = true,
            Event::SoftBreak | Event::HardBreak => (self.is_at_start, self.in_item) = (true, false),
            Event::End(TagEnd::Item | TagEnd::TableRow) => (self.in_item, self.in_row) = (false, false),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                if let Some(found) = DESTINATION.captures(&dest_url) {
                    // Without a slash at its end, an address may as well be a page's.
                    let is_folder = found.get(2).is_some() || dest_url.starts_with("../");
                    let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                    self.add(&found[1], range, is_firm && (is_folder || is_wiki));
                }
            }
            Event::Start(Tag::Strong) => {
                let name = self.text[range.clone()].trim_matches(['*', '_', '[', ']', ':']);
                if SLUG.is_match(name) {
                    self.add(name, range, is_firm);
                } else if TITLE.is_match(name) {
                    // A title is as often a label, as in "**Next:** `name`".
                    self.add(name, range, false);
                }
            }
            Event::Code(code) => match QUALIFIED.captures(&code) {
                Some(found) => self.add(&found[1], range, is_firm),
                None => self.is_at_start = false,
            },
            Event::Text(text) => {
                let opens_entry = self.is_at_start && (self.in_item || self.in_row);
                if let Some(found) = BARE.captures(&text).filter(|_| opens_entry) {
                    let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
                    self.add(name, range, is_firm && self.in_item && found.get(1).is_some());
                }
                self.is_at_start &= !text.contains(char::is_alphabetic);
            }
            _ => {}
        }
    }

    fn add(&mut self, name: &str, range: Range<usize>, is_firm: bool) {
        self.line += self.text[self.counted..range.start].matches('\n').count();
        self.counted = range.start;
        self.skipped_to = range.end;
        self.is_at_start = false;
        self.mentions.push((ListItem { text: name.to_owned(), line: self.line }, !is_firm));
    }
}
