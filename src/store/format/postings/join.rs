//! Joining several lists of one term into one.

use std::ops::Range;

use super::read_list;
use super::write::push_number;

#[derive(Default)]
pub struct ListJoiner {
    /// Each skill with the place of its entries in `entries`.
    skills: Vec<(u32, Range<usize>)>,
    entries: Vec<u8>,
}

impl ListJoiner {
    /// Adds the skills of a list that `renumbered` gives a number.
    pub fn add(&mut self, list: &[u8], renumbered: impl Fn(u32) -> Option<u32>) {
        for (skill, entries) in read_list(list) {
            let Some(skill) = renumbered(skill) else { continue };
            let start = self.entries.len();
            self.entries.extend_from_slice(entries.bytes);
            self.skills.push((skill, start..self.entries.len()));
        }
    }

    /// Returns the list of all that was added, and starts afresh.
    pub fn take(&mut self) -> Vec<u8> {
        self.skills.sort_by_key(|&(skill, _)| skill);
        let mut list = Vec::with_capacity(self.entries.len() + 4 * self.skills.len());
        let mut last = 0;
        for (skill, place) in self.skills.drain(..) {
            push_number(&mut list, skill - last);
            push_number(&mut list, place.len() as u32);
            list.extend_from_slice(&self.entries[place]);
            last = skill;
        }
        self.entries.clear();
        list
    }
}
