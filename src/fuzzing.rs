//! What the fuzz target asserts about the parsers, which are private. Only the `fuzz` feature builds it.

use std::io::Cursor;
use std::path::Component;

use crate::agent::hook::prompt;
use crate::error::Result;
use crate::search::Reading;
use crate::skill::chunk::{self, Card, Window};
use crate::skill::discover::{PackedContent, PackedEntry, Remote, UnpackLimit, each_entry, each_in_tar};
use crate::skill::{Document, parse, residue};
use crate::store::{Format, postings};
use crate::text;

/// Reads the bytes in every way that outside input is read, and panics if a parser breaks a promise.
pub fn check_parsers(bytes: &[u8]) {
    postings::read_list(bytes).flat_map(|(_, entries)| entries).for_each(drop);
    read_as_archive(bytes);
    if let Ok(decoded) = text::decode(bytes) {
        read_as_address(&decoded.text);
        read_as_document(decoded.text.clone());
        read_as_request(&decoded.text);
        read_as_skill(decoded.text);
    }
}

/// No entry that is accepted lies outside the folder that it would be unpacked into.
fn read_as_archive(bytes: &[u8]) {
    let limit = UnpackLimit { bytes: 1 << 16, entries: 16 };
    let mut check = |entry: PackedEntry| {
        let path = entry.path()?.unwrap_or_default();
        assert!(path.components().all(|part| matches!(part, Component::Normal(_))), "a path escapes");
        Ok(())
    };
    each_entry(Cursor::new(bytes), limit, &mut check).ok();
    each_in_tar(bytes, limit, &mut check).ok();
    // Checksums keep most inputs from reaching the names, so the input is also tried as one.
    let name = String::from_utf8_lossy(bytes).into_owned();
    check(PackedEntry { name, content: PackedContent::Folder }).ok();
}

/// No part of an address that is accepted looks like an option, and no password shows.
fn read_as_address(text: &str) {
    if let Some(remote) = Remote::parse(text).filter(|remote| remote.check().is_ok()) {
        assert!(!remote.url_with_credentials().starts_with('-') && !remote.reference.starts_with('-'));
        remote.redacted(&remote.origin());
    }
    if !text.contains("hunter2") {
        let remote = Remote::parse(&format!("https://bot:hunter2@host/{text}")).expect("it is an address");
        assert!(!format!("{remote} {}", remote.origin()).contains("hunter2"), "a password shows");
    }
}

fn read_as_document(text: String) {
    residue::is_link_as_text(&text);
    assert!(residue::first_conflict(&text).is_none_or(|line| line <= text.lines().count()));
    if let Ok(parsed) = parse::document("a.mdx", "a.mdx".to_owned(), text) {
        check_chunks(&parsed.document);
    }
}

fn read_as_request(request: &str) {
    assert!(text::terms(request).iter().all(|term| !term.is_empty()));
    text::tier(&text::collapse(request), ["a", "b"]);
    prompt::request(request).ok();
    text::with_identifiers_spelt_out(request);
    Reading::read(request, |typed| Ok::<_, ()>(typed.to_owned())).ok();
}

fn read_as_skill(text: String) {
    if let Ok(document) = parse::supporting(String::new(), text.clone()) {
        check_chunks(&document);
    }
    let lines = text.split('\n').count();
    let Ok(parsed) = parse::skill("a/b", String::new(), text) else { return };
    let triggers = parsed.skill.triggers.iter().map(|trigger| trigger.line);
    let references = parsed.skill.references.iter().map(|reference| reference.line);
    let mut named = triggers.chain(references).chain(parsed.notes.iter().map(|note| note.line));
    assert!(named.all(|line| (1..=lines).contains(&line)), "a line number lies outside the file");
    parse::stranded(&parsed.document);
    let passages = check_chunks(&parsed.document);
    postings::SkillPostings::new(
        Format::CURRENT,
        &Card::of(&parsed.skill),
        passages.iter().map(String::as_str),
    );
}

/// Like WordPiece: a token for each mark, and for every four letters of a word.
fn token_starts(text: &str) -> Result<Vec<usize>> {
    let mut letters = 0;
    let starts_token = |&(_, c): &(usize, char)| {
        letters = if c.is_alphanumeric() { letters + 1 } else { 0 };
        letters % 4 == 1 || (letters == 0 && !c.is_whitespace())
    };
    Ok(text.char_indices().filter(starts_token).map(|(at, _)| at).collect())
}

/// Chunks cover all the text but its residue, within the window, with true lines. Returns their passages.
fn check_chunks(document: &Document) -> Vec<String> {
    let window = Window { room: 32, token_starts: &token_starts };
    let text = &residue::blanked(&document.path, &document.text);
    let chunks = chunk::label(document, None, &chunk::cut(document, &window).unwrap(), &window).unwrap();
    let mut done = document.body_start;
    for chunk in &chunks {
        let line_at = |at: usize| text[..at].matches('\n').count() + 1;
        assert!(document.text.get(chunk.range.clone()).is_some(), "a cut lies inside a character");
        assert!(text[done..chunk.range.start].trim().is_empty(), "text was lost");
        assert!(
            token_starts(&text[chunk.range.clone()]).unwrap().len() <= window.room,
            "a chunk is too long"
        );
        assert_eq!(
            (chunk.start_line, chunk.end_line),
            (line_at(chunk.range.start), line_at(chunk.range.end))
        );
        done = chunk.range.end;
    }
    assert!(text[done..].trim().is_empty(), "the end was lost");
    chunks.into_iter().map(|chunk| chunk.passage).collect()
}
