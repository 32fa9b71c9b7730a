//! A settings file that is open for editing, in whichever format its client uses.

use std::path::Path;

use serde_json::Value;

use super::json::JsonText;
use super::toml::TomlText;
use crate::skill::discover::installed::Client;

/// The error says what is wrong with the file.
pub type EditResult<T> = Result<T, String>;
/// A key with its value or, with no key, an item of a list.
pub type NewMember = (Option<String>, Value);

/// A path leads from the top to an object or a list, by keys and by numbers of items.
pub trait SettingsText {
    fn value(&self) -> Value;
    fn append(&mut self, path: &[String], added: &[NewMember]) -> EditResult<()>;
    fn replace(&mut self, path: &[String], key: &str, value: &Value) -> EditResult<()>;
    /// `is_removed` is given each key, or each item's number.
    fn remove(&mut self, path: &[String], is_removed: &dyn Fn(&str) -> bool) -> EditResult<()>;
    fn text(&self) -> String;
}

pub fn parse(file: &Path, client: Client, text: &str) -> EditResult<Box<dyn SettingsText>> {
    if file.extension().is_some_and(|extension| extension == "toml") {
        return Ok(Box::new(TomlText::parse(text)?));
    }
    // These two would pass over a file with a comment in it, and with it whatever was added.
    let is_strict = matches!(client, Client::Claude | Client::Codex);
    Ok(Box::new(JsonText::parse(text.to_owned(), !is_strict)?))
}

/// What lies at the end of a path of keys.
pub fn at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| value.get(key))
}
