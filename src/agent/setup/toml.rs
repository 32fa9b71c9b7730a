//! Adding to TOML text and taking from it, with its comments and layout kept.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::document::{EditResult, NewMember, SettingsText};

pub struct TomlText {
    document: DocumentMut,
    /// The editor forgets this, and the next.
    has_crlf: bool,
    lacks_last_break: bool,
}

impl TomlText {
    pub fn parse(text: &str) -> EditResult<Self> {
        let document = text.replace("\r\n", "\n").parse().map_err(|cause: toml_edit::TomlError| {
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!(
                "it is not valid TOML, near line {}: {}",
                before.matches('\n').count() + 1,
                cause.message()
            )
        })?;
        Ok(Self {
            document,
            has_crlf: text.contains("\r\n"),
            lacks_last_break: !text.is_empty() && !text.ends_with('\n'),
        })
    }

    fn table(&mut self, path: &[String]) -> EditResult<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for step in path {
            let next = table.get_mut(step).and_then(Item::as_table_like_mut);
            table = next.ok_or_else(|| format!("`{}` is not a table", path.join(".")))?;
        }
        Ok(table)
    }
}

impl SettingsText for TomlText {
    fn value(&self) -> Value {
        toml::from_str(&self.document.to_string()).unwrap_or_default()
    }

    fn append(&mut self, path: &[String], added: &[NewMember]) -> EditResult<()> {
        let table = self.table(path)?;
        for (key, value) in added {
            table.insert(key.as_deref().ok_or("a list cannot be added to")?, item(value));
        }
        Ok(())
    }

    fn replace(&mut self, path: &[String], key: &str, value: &Value) -> EditResult<()> {
        if let (Some(old), Item::Value(mut new)) =
            (self.table(path)?.get_mut(key).and_then(Item::as_value_mut), item(value))
        {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        Ok(())
    }

    fn remove(&mut self, path: &[String], is_removed: &dyn Fn(&str) -> bool) -> EditResult<()> {
        let table = self.table(path)?;
        let keys: Vec<String> =
            table.iter().map(|(key, _)| key.to_owned()).filter(|key| is_removed(key)).collect();
        keys.iter().for_each(|key| _ = table.remove(key));
        Ok(())
    }

    fn text(&self) -> String {
        let mut text = self.document.to_string();
        if self.lacks_last_break && text.ends_with('\n') {
            text.pop();
        }
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }
}

/// The settings that are written hold only tables, lists, switches and text.
fn item(value: &Value) -> Item {
    match value {
        Value::Object(members) => {
            let mut table: Table = members.iter().map(|(key, value)| (key.as_str(), item(value))).collect();
            // A table that holds only tables needs no header of its own.
            table.set_implicit(true);
            Item::Table(table)
        }
        Value::Array(items) => {
            toml_edit::value(items.iter().filter_map(Value::as_str).collect::<toml_edit::Array>())
        }
        Value::Bool(switch) => toml_edit::value(*switch),
        text => toml_edit::value(text.as_str().unwrap_or_default()),
    }
}
