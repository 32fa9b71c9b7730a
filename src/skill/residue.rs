//! What tools leave in Markdown that no author wrote to be read: Git's stand-ins for a file, conflict markers,
//! inline images and MDX imports.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub const LFS_POINTER: &str =
    "it is a Git LFS pointer, and not the file itself; fetch it with `git lfs pull`, or keep it out of LFS";
pub const LINK_AS_TEXT: &str =
    "it is a symbolic link that Git checked out as text; clone with `core.symlinks=true` to follow it";
pub const CONFLICT: &str = "it has the markers of an unresolved merge conflict";

/// The LFS specification keeps a pointer under this many bytes, and no real link is as long.
pub const MAX_STAND_IN_BYTES: usize = 1024;

/// Shorter data is an example in the text, such as `base64,AAAA`.
static INLINE_DATA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r";base64,([A-Za-z0-9+/=]{128,})").expect("a valid pattern"));

pub fn is_lfs_pointer(text: &str) -> bool {
    text.len() < MAX_STAND_IN_BYTES
        && text.starts_with("version https://git-lfs.github.com/spec/")
        && text.contains("\noid sha256:")
}

/// Whether the whole text is the path of a Markdown file. Git writes a link's target with no line end.
pub fn is_link_as_text(text: &str) -> bool {
    let is_relative = text.starts_with("../") || text.starts_with("./");
    let path = if is_relative { text.trim_end() } else { text };
    text.len() < MAX_STAND_IN_BYTES
        && super::discover::is_markdown(path)
        && !path.contains(|c: char| c.is_control() || (c == ' ' && !is_relative))
        && !path.contains("://")
}

/// The line on which the first merge conflict starts.
pub fn first_conflict(text: &str) -> Option<usize> {
    conflict_markers(text).first().map(|marker| text[..marker.start].matches('\n').count() + 1)
}

/// The text with spaces in place of its residue, so that every other byte keeps its place.
pub fn blanked<'a>(path: &str, text: &'a str) -> Cow<'a, str> {
    let mut ranges = conflict_markers(text);
    ranges.extend(inline_data(text));
    if path.to_ascii_lowercase().ends_with(".mdx") {
        ranges.extend(imports(text));
    }
    let mut blanked = Cow::Borrowed(text);
    for range in ranges {
        blanked.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
    }
    blanked
}

/// The data of each image or other file that is written into the text, in order.
pub fn inline_data(text: &str) -> Vec<Range<usize>> {
    if !text.contains(";base64,") {
        return Vec::new();
    }
    INLINE_DATA.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())).collect()
}

/// The marker lines of each whole conflict. One that starts in a fence is an example.
fn conflict_markers(text: &str) -> Vec<Range<usize>> {
    if !text.contains("<<<<<<< ") {
        return Vec::new();
    }
    let mut markers = Vec::new();
    let mut open = Vec::new();
    for (range, is_fenced) in lines(text) {
        let line = &text[range.clone()];
        if line.starts_with("<<<<<<< ") && !is_fenced {
            open = vec![range];
        } else if !open.is_empty() && (line.trim_end() == "=======" || line.starts_with("||||||| ")) {
            open.push(range);
        } else if open.len() > 1 && line.starts_with(">>>>>>> ") {
            markers.append(&mut open);
            markers.push(range);
        }
    }
    markers
}

fn imports(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_import =
        |line: &str| line.starts_with("import ") && line.trim_end_matches([';', ' ']).ends_with(['\'', '"']);
    lines(text)
        .filter(move |(range, is_fenced)| !is_fenced && is_import(&text[range.clone()]))
        .map(|line| line.0)
}

/// Each line without its end, and whether it lies in fenced code.
fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    let mut start = 0;
    let mut fence: Option<&str> = None;
    text.split('\n').map(move |line| {
        let content = line.trim();
        let marks = &content[..content.len() - content.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(opening) if marks == content && marks.starts_with(opening) => fence = None,
            None if marks.len() >= 3 && !content[marks.len()..].contains('`') => fence = Some(marks),
            _ => {}
        }
        let range = start..start + line.len();
        start = range.end + 1;
        (range, fence.is_some())
    })
}
