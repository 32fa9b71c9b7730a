//! Finding the requests in a test file's data, whatever its author called the keys.
//!
//! Keys are listed here in lower case, without hyphens or underscores.

use serde_json::{Map, Value};

use super::LabelledRequest;

/// The keys for a request's text. The first that is present counts.
const REQUEST: &str = "query prompt question request userprompt usermessage userinput utterance intent input";
/// The keys that say whether the skill should fire.
const VERDICT: &str = "shouldtrigger shouldfire shouldactivate shouldmatch expectedtrigger expecttrigger \
    trigger expect expected";
/// The keys for the skill that a file or an entry is about.
const SUBJECT: &str = "skill skillname skillid targetskill";
/// The keys for the skills that should answer.
const RELEVANT: &str = "relevant expectedskill expectedskills expectskill routeto skills";
const NOT_RELEVANT: &str = "notrelevant forbiddenskills excludedskills";
/// The keys of lists of requests on which the skill should fire, and should not.
const POSITIVE: &str = "shouldtrigger shouldfire shouldactivate shouldmatch positive positives positivecases";
const NEGATIVE: &str = "shouldnottrigger shouldnotfire shouldnotactivate shouldnotmatch negative negatives \
    negativecases nearmiss nearmisses";

/// A request as its file has it, with skills by the names that it gives them.
pub struct TestEntry {
    pub request: LabelledRequest,
    pub should_trigger: Option<bool>,
    /// Words that may name the skill that it is about, from the outermost inwards.
    pub subjects: Vec<String>,
    /// Whether the last of those is the entry's own.
    pub names_subject: bool,
}

/// Gathers the entries of one file.
#[derive(Default)]
pub struct EntryFinder {
    pub entries: Vec<TestEntry>,
    /// The number of items that stand in a list of requests and are none.
    pub skipped: usize,
    subjects: Vec<String>,
}

impl EntryFinder {
    /// `should_trigger` is what the enclosing list says of its requests.
    pub fn visit(&mut self, value: &Value, should_trigger: Option<bool>) {
        match value {
            Value::Array(items) => {
                let mut barren = 0;
                for item in items {
                    let before = self.entries.len();
                    self.visit(item, should_trigger);
                    barren += usize::from(self.entries.len() == before);
                }
                self.skipped += if barren < items.len() { barren } else { 0 };
            }
            Value::Object(fields) => match field(fields, REQUEST, text) {
                Some(query) => self.add(query, fields, should_trigger),
                None => self.visit_fields(fields, should_trigger),
            },
            Value::String(query) if should_trigger.is_some() => self.add(query, &Map::new(), should_trigger),
            _ => {}
        }
    }

    fn visit_fields(&mut self, fields: &Map<String, Value>, should_trigger: Option<bool>) {
        let outer = self.subjects.len();
        self.subjects.extend(field(fields, SUBJECT, text).map(str::to_owned));
        for (key, value) in fields.iter().filter(|(_, value)| value.is_array() || value.is_object()) {
            let stance = is_among(key, POSITIVE).then_some(true).or(is_among(key, NEGATIVE).then_some(false));
            // A file for a whole library may be a mapping from each skill's name to its tests.
            self.subjects.insert(outer, key.clone());
            self.visit(value, stance.or(should_trigger));
            self.subjects.remove(outer);
        }
        self.subjects.truncate(outer);
    }

    fn add(&mut self, query: &str, fields: &Map<String, Value>, should_trigger: Option<bool>) {
        let relevant = field(fields, RELEVANT, names);
        let groups = field(fields, "groups", Value::as_array).into_iter().flatten();
        let request = LabelledRequest {
            query: query.to_owned(),
            wants_nothing: relevant.as_ref().is_some_and(Vec::is_empty),
            relevant: relevant.unwrap_or_default(),
            acceptable: field(fields, "acceptable", names).unwrap_or_default(),
            not_relevant: field(fields, NOT_RELEVANT, names).unwrap_or_default(),
            groups: groups.filter_map(names).collect(),
            kind: field(fields, "kind", text).map(str::to_owned),
            session: field(fields, "session", Some).cloned().unwrap_or_default(),
            under: field(fields, "under", text).map(str::to_owned),
        };
        let own = field(fields, SUBJECT, text);
        self.entries.push(TestEntry {
            request,
            should_trigger: field(fields, VERDICT, verdict).or(should_trigger),
            subjects: self.subjects.iter().cloned().chain(own.map(str::to_owned)).collect(),
            names_subject: own.is_some(),
        });
    }
}

/// The first of `keys` whose value can be read.
fn field<'a, T>(
    fields: &'a Map<String, Value>,
    keys: &str,
    read: impl Fn(&'a Value) -> Option<T>,
) -> Option<T> {
    let fields: Vec<(String, &Value)> = fields.iter().map(|(key, value)| (folded(key), value)).collect();
    keys.split_whitespace().find_map(|wanted| read(fields.iter().find(|(key, _)| key == wanted)?.1))
}

fn folded(key: &str) -> String {
    key.replace(['-', '_', ' '], "").to_lowercase()
}

fn is_among(key: &str, keys: &str) -> bool {
    let key = folded(key);
    keys.split_whitespace().any(|known| known == key)
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

fn verdict(value: &Value) -> Option<bool> {
    match value {
        Value::String(word) if is_among(word, "true yes trigger fire shouldtrigger positive") => Some(true),
        Value::String(word) if is_among(word, "false no notrigger nofire shouldnottrigger negative") => {
            Some(false)
        }
        Value::Number(number) => number.as_u64().filter(|&number| number <= 1).map(|number| number == 1),
        other => other.as_bool(),
    }
}

/// One name or a list of them. Null and `none` are the empty list.
fn names(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(name) if name.trim().is_empty() || is_among(name, "none null") => Some(Vec::new()),
        Value::String(name) => Some(vec![name.clone()]),
        Value::Array(items) => items.iter().map(|item| item.as_str().map(str::to_owned)).collect(),
        _ => None,
    }
}
