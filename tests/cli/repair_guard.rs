//! Over generated files, no edit loses or moves a word, a comment or a value.
//!
//! The generator gives every word a name that tells where it belongs, so the checks need none of skilldb's own
//! reading: `v12` is part of a value, `c12` of a comment, and `s12` of a key stranded below the fence.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use crate::sandbox::{Dice, Sandbox};

/// In these templates each `V`, `C` and `S` that stands alone becomes a new word of that kind.
const LISTS: &[&str] = &[
    "V, V",
    "V, V, same, same",
    "V,, V,",
    "V, V, # C",
    "V, V, #TODO C",
    "V, V #C C",
    "V, V,\n    V V,",
    "[V, V]",
    "[V, 'V#', \"V # V\"] # C",
    "[V, @V]",
    "[V, V(V {V,V})]",
    "[V, @V] # C",
    "[\n    V, # C\n    # C\n    V,\n  ]",
    "\n    - V # \"V\" C\n    # - C\n    - 'V: V'",
    "# C\n  - V\n  - V V",
    "\n    - V\n    - null",
    "\n    - V\n    - [V, V]",
    "\n    - id: V\n      why: V V",
    "\n    keywords: [V, V]\n    files: [V]",
    "\n    - !custom V\n    - V",
    "&anchor [V, V]",
    "\"V\", \"V V\"",
    "\"V\", \"V\" # C",
    "'\"V, same, V\", \"V, same, V\"'",
    "['V, V', V]",
    "[\"V, V\"]",
    "V, same, same, and V",
    "1,000 V, 2,000 V,",
    ">- # C\n    V, V,\n    V,",
    "|\n    V\n    # V\n    same\n    same",
    "",
    "# C",
];
/// YAML 1.1 or 1.2 reads each of these as other than text, unless it is in quotes.
const TYPED: &[&str] = &[
    "0x1F",
    "0o17",
    "0b11",
    "1_000",
    "12:30",
    "2024-01-02",
    "y",
    "No",
    "off",
    ".inf",
    "1e3",
    "=",
    "<<",
    "null",
];
const DESCRIPTIONS: &[&str] = &[
    "V V.",
    "V V. # C",
    "V V. #C C",
    "V to #V V",
    "V. Use for: V",
    "V. Use for: V # C",
    "V. Use for: V,\n  V V",
    "V. Use for: V\n  # C",
    "\"V\" and \"V\"",
    "'V # V' # C",
    "|\n  V\n  # V\n",
    "|+\n  V\n\n",
];
const BYSTANDERS: &[&str] = &[
    "# C",
    "a: 'no' # C",
    "b: 0x1F",
    "c: [V, {d: V}]",
    "e: &e V\nf: *e",
    "g: >\n  V\n\n  V",
    "h: [V, V(V {V,V})]",
    "i: [V] [V]",
    "j: \"V\\tV\"",
    "",
];
/// What opens the body, and whether it is data that may move into the frontmatter.
const OPENINGS: &[(&str, bool)] = &[
    ("", false),
    ("", false),
    ("\n", false),
    ("license: S\n", true),
    ("\n  layer: S\n\n", true),
    ("role: You are a senior S.\n", false),
    ("\nrole: S\nRules:\n- never S\n- always S\n\n", false),
    ("scope: never touch S\n", false),
    ("source: S\nNote: S\n", false),
    ("version: S # S\n", false),
];

struct Generator {
    dice: Dice,
    words: usize,
    placeholder: Regex,
}

struct Sample {
    id: String,
    text: String,
    /// The part of the body that must stay as it is.
    fixed_body: String,
}

impl Generator {
    fn new(seed: u64) -> Self {
        Self { dice: Dice(seed), words: 0, placeholder: Regex::new(r"\b[VCS]\b").unwrap() }
    }

    fn filled(&mut self, template: &str) -> String {
        let words = &mut self.words;
        let fresh = |kind: &regex::Captures| {
            *words += 1;
            format!("{}{words}", kind[0].to_lowercase())
        };
        self.placeholder.replace_all(template, fresh).into_owned()
    }

    fn list(&mut self) -> String {
        if self.dice.below(8) == 0 {
            return format!("['{}']", self.dice.pick(TYPED));
        }
        // In a comment, the generator's only quoted word is a comment too.
        self.dice.pick(LISTS).replace("# \"V\"", "# \"C\"")
    }

    /// `description` and `related` take the place of generated values.
    fn sample(&mut self, id: &str, description: Option<&str>, related: Option<&str>) -> Sample {
        let name = id.rsplit('/').next().unwrap();
        let description = description.unwrap_or(self.dice.pick(DESCRIPTIONS));
        let mut head =
            format!("---\nname: {name}\ndescription: {description}\n{}\n", self.dice.pick(BYSTANDERS));
        let related = related.map_or_else(|| self.list(), str::to_owned);
        let mut entries =
            vec![format!("  triggers: {}\n", self.list()), format!("  related-skills: {related}\n")];
        entries.insert(
            self.dice.below(3),
            self.dice.pick(&["", "  # C\n", "  k: 'on'\n", "  l: |\n    V\n"]).into(),
        );
        head.extend(["metadata:", self.dice.pick(&["\n", " # C\n"]), &entries.concat()]);
        head.extend([self.dice.pick(&["", "", "z: V\n", "# C\n"]), "---\n"]);
        let (opening, may_move) = OPENINGS[self.dice.below(OPENINGS.len())];
        let opening = self.filled(opening);
        let rest = "# Title\n\nkey: value # no comment\n---\nThe end.";
        let fixed_body = if may_move { rest.to_owned() } else { format!("\n---\n{opening}{rest}") };
        Sample { id: id.to_owned(), text: format!("{}{opening}{rest}", self.filled(&head)), fixed_body }
    }
}

impl Sample {
    fn path(&self) -> String {
        format!("lib/{}/SKILL.md", self.id)
    }

    /// Checks the file as it is now, and returns whether it has changed. `replaced` is a key that may lose its words.
    fn check(&self, sandbox: &Sandbox, replaced: Option<&str>) -> bool {
        let (old, new) = (&self.text, String::from_utf8(sandbox.read(&self.path())).unwrap());
        if *old == new {
            return false;
        }
        let context = format!("\n{old}\n=== became ===\n{new}");
        assert!(new.ends_with(&self.fixed_body), "the body changed{context}");
        assert_eq!(named(old, "cs"), named(&new, "cs"), "comments were lost or reordered{context}");
        if replaced.is_none() {
            assert_eq!(named(old, "v"), named(&new, "v"), "words were lost or reordered{context}");
            for mark in ["null", "!custom", "&anchor", " and ", "1,000", "2,000"] {
                assert_eq!(old.contains(mark), new.contains(mark), "{mark} was lost{context}");
            }
            assert_eq!(old.matches(",v").count(), new.matches(",v").count(), "a phrase was split{context}");
        }
        for typed in TYPED {
            assert!(!new.contains(&format!("triggers: {typed}\n")), "text became another type{context}");
        }
        let (before, after) = (strictly_read(old), strictly_read(&new));
        assert!(before.is_none() || after.is_some(), "valid YAML became invalid{context}");
        let Some(after) = after else { return true };
        let in_values = named(&after.to_string().replace("\\n", " ").replace("\\t", " "), "cv");
        assert!(in_values.iter().all(|word| word.starts_with('v')), "a comment became a value{context}");
        if replaced.is_none() {
            let expected = named(frontmatter(old), "v");
            assert!(
                expected.iter().all(|word| in_values.contains(word)),
                "a value became a comment{context}"
            );
        }
        if let Some(before) = before {
            compare(&before, &after, "", replaced, &context);
        }
        true
    }
}

/// Every value must read as it did, but for the ones that an edit is for.
fn compare(before: &Value, after: &Value, key: &str, replaced: Option<&str>, context: &str) {
    match before {
        _ if before == after => {}
        Value::Object(entries) => {
            entries.iter().for_each(|(key, value)| compare(value, &after[key], key, replaced, context));
        }
        Value::String(cut) if key == "description" => {
            assert!(after.as_str().unwrap().starts_with(&format!("{cut} #v")), "{key} changed{context}");
        }
        _ => {
            assert!(["triggers", "related-skills"].contains(&key), "{key} changed{context}");
            let items = phrases(before).unwrap_or_else(|| panic!("{key} lost its structure{context}"));
            let kept = replaced == Some(key) || items.is_subset(&phrases(after).unwrap());
            assert!(kept, "{key} lost an item{context}");
        }
    }
}

/// Returns the items as a router reads them, or `None` if the value is more than phrases.
fn phrases(value: &Value) -> Option<BTreeSet<String>> {
    let items: Vec<&str> = match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.contains(',') => text.split(',').collect(),
        Value::String(text) => text.lines().collect(),
        Value::Array(items) => {
            items.iter().filter(|item| !item.is_null()).map(Value::as_str).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(items.into_iter().map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
}

fn frontmatter(text: &str) -> &str {
    &text[4..text.find("\n---\n").unwrap() + 1]
}

fn strictly_read(text: &str) -> Option<Value> {
    serde_saphyr::from_str(frontmatter(text)).ok()
}

/// Returns the generated words of these kinds, in order.
fn named(text: &str, kinds: &str) -> Vec<String> {
    let text = text.replace("\\t", " ");
    let is_named = |word: &&str| {
        word.strip_prefix(|kind| kinds.contains(kind)).is_some_and(|number| number.parse::<usize>().is_ok())
    };
    text.split(|c: char| !c.is_alphanumeric()).filter(is_named).map(str::to_owned).collect()
}

fn written(samples: &[Sample]) -> Sandbox {
    let sandbox = Sandbox::new();
    samples.iter().for_each(|sample| _ = sandbox.write(&sample.path(), &sample.text));
    sandbox
}

fn count_changed(samples: &[Sample], sandbox: &Sandbox, replaced: Option<&str>) -> usize {
    samples.iter().filter(|sample| sample.check(sandbox, replaced)).count()
}

#[test]
fn fix_loses_nothing_and_settles() {
    let mut generator = Generator::new(1);
    let mut samples = Vec::new();
    for pair in 0..600 {
        // The second is owed a link back to the first.
        samples.push(generator.sample(&format!("a{pair}"), None, Some(&format!("b{pair}"))));
        samples.push(generator.sample(&format!("b{pair}"), None, None));
    }
    let sandbox = written(&samples);
    let run = sandbox.run(&["audit", "--root", "lib", "--fix", "--severity", "error"]);
    let changed = count_changed(&samples, &sandbox, None);
    let declined = run.err.matches("not fixed: ").count();
    assert!(changed > 600 && declined > 300, "{changed} changed and {declined} declined");
    assert!(run.err.matches("linked to a").count() > 150);
    let again = sandbox.run(&["audit", "--root", "lib", "--diff"]);
    assert_eq!(again.code, 0, "{}", again.out);
}

#[test]
fn apply_links_loses_nothing() {
    let mut generator = Generator::new(2);
    let mut samples = Vec::new();
    for pair in 0..200u8 {
        let topic: String = [pair / 20, pair % 20].map(|digit| char::from(b'a' + digit)).iter().collect();
        for side in ["backup", "restore"] {
            let description = format!("Keeps {topic}zork {topic}quux {topic}blip.");
            samples.push(generator.sample(&format!("d/{topic}zork-{side}"), Some(&description), None));
        }
    }
    let sandbox = written(&samples);
    let run = sandbox.run(&["map", "--root", "lib", "--apply-links"]);
    let changed = count_changed(&samples, &sandbox, None);
    let declined = run.err.matches("not linked: ").count();
    assert!(changed > 40 && declined > 40, "{changed} changed and {declined} declined: {}", run.err);
}

#[test]
fn write_changes_only_the_triggers() {
    let mut generator = Generator::new(3);
    let description = "Brew loose tea in a Gaiwan. Use when warming a teapot or judging water temperature.";
    let body = "\nA Gaiwan is a bowl. **Water temperature** matters.\nWarm the Gaiwan.\nA Gaiwan keeps its water temperature.\n";
    let mut changed = 0;
    for _ in 0..60 {
        let mut sample = generator.sample("tea", Some(description), None);
        sample.text.push_str(body);
        sample.fixed_body.push_str(body);
        let samples = [sample];
        let sandbox = written(&samples);
        let run = sandbox.run(&["suggest", "tea", "--write", "--root", "lib"]);
        let count = count_changed(&samples, &sandbox, Some("triggers"));
        assert_eq!(count == 1, run.err.contains("Wrote the triggers"), "{}", run.err);
        changed += count;
    }
    assert!(changed > 15, "{changed}");
}
