//! Finds the name that a misspelt one was meant to be, without comparing it with every name.

/// A name that takes more edits than this is another name, and no misspelling.
const MAX_EDITS: usize = 2;

/// Sorted names, which are searched as a trie: the names with one prefix lie together.
pub struct Dictionary<'a>(Vec<&'a str>);

/// The names that share a prefix.
struct TrieNode<'a, 'b> {
    names: &'b [&'a str],
    prefix_bytes: usize,
    /// The Levenshtein distance from the prefix to each prefix of the misspelt name.
    distances: Vec<usize>,
}

impl<'a> Dictionary<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        let mut names: Vec<&str> = names.collect();
        names.sort_unstable();
        names.dedup();
        Self(names)
    }

    /// The name that is the fewest edits away, and of equals the first.
    pub fn correction(&self, misspelt: &str) -> Option<&'a str> {
        // A search for fewer edits is far cheaper, and most slips are one.
        (0..=MAX_EDITS).find_map(|edits| self.first_within(misspelt, edits))
    }

    fn first_within(&self, misspelt: &str, edits: usize) -> Option<&'a str> {
        let wanted: Vec<char> = misspelt.chars().collect();
        let mut stack =
            vec![TrieNode { names: &self.0, prefix_bytes: 0, distances: (0..=wanted.len()).collect() }];
        while let Some(TrieNode { mut names, prefix_bytes, distances }) = stack.pop() {
            if let Some(&name) = names.first().filter(|name| name.len() == prefix_bytes)
                && distances[wanted.len()] <= edits
                && name.len().abs_diff(misspelt.len()) <= MAX_EDITS
            {
                return Some(name);
            }
            // The last child is pushed first, so that names are visited in order.
            while let Some(next) = names.last().and_then(|name| name[prefix_bytes..].chars().next()) {
                let (before, child) =
                    names.split_at(names.partition_point(|name| !name[prefix_bytes..].starts_with(next)));
                names = before;
                let distances = extended(&distances, next, &wanted);
                if distances.iter().any(|&distance| distance <= edits) {
                    stack.push(TrieNode {
                        names: child,
                        prefix_bytes: prefix_bytes + next.len_utf8(),
                        distances,
                    });
                }
            }
        }
        None
    }
}

/// The next row of the Levenshtein table, for a prefix that is longer by `next`.
fn extended(distances: &[usize], next: char, wanted: &[char]) -> Vec<usize> {
    let mut row = Vec::with_capacity(distances.len());
    row.push(distances[0] + 1);
    for (at, &letter) in wanted.iter().enumerate() {
        let substituted = distances[at] + usize::from(letter != next);
        row.push(substituted.min(distances[at + 1] + 1).min(row[at] + 1));
    }
    row
}

#[cfg(test)]
mod tests {
    use super::{Dictionary, MAX_EDITS};

    #[test]
    fn agrees_with_comparing_every_name() {
        let spell = |number: usize| format!("{number:o}").replace('3', "é");
        let names: Vec<String> = (0..3000).step_by(53).map(spell).collect();
        let dictionary = Dictionary::new(names.iter().map(String::as_str));
        for misspelt in (0..40_000).step_by(37).map(spell) {
            let nearest = names
                .iter()
                .filter(|name| name.len().abs_diff(misspelt.len()) <= MAX_EDITS)
                .map(|name| (strsim::levenshtein(name, &misspelt), name.as_str()))
                .min();
            let expected = nearest.filter(|&(edits, _)| edits <= MAX_EDITS).map(|(_, name)| name);
            assert_eq!(dictionary.correction(&misspelt), expected, "{misspelt}");
        }
    }
}
