//! Which products and languages a text names, from the families in `models/technologies.txt`.
//!
//! An encoder finds a MySQL question very like a MongoDB skill, since all but one word agrees. This is that word.

use std::sync::LazyLock;

use foldhash::HashMap;

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::parse(include_str!("../../models/technologies.txt")));

#[derive(Clone, Copy, PartialEq, Eq)]
struct Technology {
    family: usize,
    /// Its first spelling, as the catalogue has it.
    name: &'static str,
}

struct Spelling {
    technology: Technology,
    /// The technology that this one is built on, in lower case.
    implies: Option<&'static str>,
    is_everyday_word: bool,
}

/// The spellings, by their lower-case text.
struct Catalogue(HashMap<String, Spelling>);

impl Catalogue {
    fn parse(text: &'static str) -> Self {
        let mut spellings = HashMap::default();
        let mut family = 0;
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if line.starts_with('[') {
                family += 1;
                continue;
            }
            for member in line.split(", ") {
                let (names, implies) = member.split_once(" < ").map_or((member, None), |(a, b)| (a, Some(b)));
                for name in names.split('|') {
                    let technology = Technology { family, name: names };
                    let is_everyday_word = name.starts_with(char::is_uppercase);
                    spellings.insert(name.to_lowercase(), Spelling { technology, implies, is_everyday_word });
                }
            }
        }
        Self(spellings)
    }
}

/// Whether this lower-case word is the name of one.
pub fn is_technology(word: &str) -> bool {
    CATALOGUE.0.contains_key(word)
}

/// The technologies of one text.
#[derive(Default)]
pub struct Technologies {
    named: Vec<Technology>,
    /// The named ones, and those that they are built on.
    used: Vec<Technology>,
}

impl Technologies {
    pub fn in_prose(text: &str) -> Self {
        Self::find(text, false)
    }

    /// A skill's name is in lower case, and holds no word by chance.
    pub fn in_name(name: &str) -> Self {
        Self::find(name, true)
    }

    fn find(text: &str, is_name: bool) -> Self {
        let mut found = Self::default();
        // A sentence starts with a capital anyway, and "Go" or "Express" is then a verb.
        for sentence in text.split(". ") {
            // Chinese, Japanese and Korean put no space around a name.
            let is_in_name = |c: char| (c.is_alphanumeric() && c.len_utf8() < 3) || "+#".contains(c);
            let mut words =
                sentence.split(|c| !is_in_name(c)).filter(|word| !word.is_empty()).enumerate().peekable();
            while let Some((place, word)) = words.next() {
                let lower = word.to_lowercase();
                let pair = words
                    .peek()
                    .and_then(|(_, next)| CATALOGUE.0.get(&format!("{lower} {}", next.to_lowercase())));
                if pair.is_some() {
                    words.next();
                }
                let is_proper_noun =
                    is_name || (word.starts_with(char::is_uppercase) && (place > 0 || word.len() > 2));
                let spelling = pair.or_else(|| CATALOGUE.0.get(&lower));
                if let Some(spelling) =
                    spelling.filter(|spelling| is_proper_noun || !spelling.is_everyday_word)
                {
                    found.add(spelling);
                }
            }
        }
        found
    }

    fn add(&mut self, spelling: &Spelling) {
        if !self.named.contains(&spelling.technology) {
            self.named.push(spelling.technology);
            let foundations = std::iter::successors(Some(spelling), |above| CATALOGUE.0.get(above.implies?));
            self.used.extend(foundations.map(|spelling| spelling.technology));
        }
    }

    pub fn count(&self) -> usize {
        self.named.len()
    }

    /// Whether one of these is named, and `other` uses it.
    pub fn is_used_by(&self, other: &Self) -> bool {
        self.named.iter().any(|technology| other.used.contains(technology))
    }

    /// Whether `subject` uses another member of some family than these do, and `mentioned` does not have ours.
    pub fn conflicts_with(&self, subject: &Self, mentioned: &Self) -> bool {
        subject.used.iter().any(|theirs| {
            let mut ours = self.used.iter().filter(|ours| ours.family == theirs.family).peekable();
            ours.peek().is_some()
                && ours.all(|ours| !subject.used.contains(ours) && !mentioned.used.contains(ours))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflicts(request: &str, name: &str, description: &str) -> bool {
        Technologies::in_prose(request)
            .conflicts_with(&Technologies::in_name(name), &Technologies::in_prose(description))
    }

    #[test]
    fn only_another_member_of_the_family_conflicts() {
        assert!(conflicts("index this MySQL table", "mongodb-indexes", ""));
        assert!(conflicts("test my Django views", "go-testing", ""));
        assert!(conflicts("add stripe checkout", "paypal-integration", ""));
        assert!(!conflicts("test my Django views", "python-testing", ""));
        assert!(!conflicts("deploy MySQL with Terraform", "terraform", ""));
        assert!(!conflicts("tune MySQL", "postgres-tuning", "Also covers MariaDB."));
        assert!(!conflicts("Go ahead and let it go", "python-testing", ""));
    }

    #[test]
    fn every_foundation_is_in_the_catalogue() {
        let mut implied = CATALOGUE.0.values().filter_map(|spelling| spelling.implies);
        assert_eq!(implied.find(|name| !is_technology(name)), None);
    }
}
