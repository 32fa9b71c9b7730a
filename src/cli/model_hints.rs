//! Telling a user of a model that would suit them better than their index's.

use std::path::Path;

use super::output::note;
use crate::indexer::Report;
use crate::model::DEFAULT_MODEL;
use crate::reader::Reader;
use crate::text::is_foreign;

/// One skill in this many must be in another language.
const FOREIGN_ONE_IN: usize = 10;

/// Prints the hints for a run. That of `--multilingual` is only for a new index, so that it comes once.
pub fn hint_at_models(report: &Report, index: &Path, is_new: bool) {
    if let Some(kept) = &report.kept_model {
        note(format_args!(
            "hint: the index keeps its model, {kept}. `--model skills-v1` moves it to the default, which \
             understands requests better, and embeds everything once more; `--model {kept}` ends this hint"
        ));
    }
    if is_new {
        hint_at_multilingual(index);
    }
}

fn hint_at_multilingual(index: &Path) {
    let Ok(reader) = Reader::open(index) else { return };
    if reader.settings().model.name != DEFAULT_MODEL {
        return;
    }
    let summaries = reader.skills(None, None).unwrap_or_default();
    let skills = summaries.len();
    let foreign = summaries.iter().filter(|summary| is_foreign(&summary.description)).count();
    let reason = if foreign * FOREIGN_ONE_IN >= skills.max(1) {
        format!("{foreign} of the {skills} skills {} not in English", if foreign == 1 { "is" } else { "are" })
    } else if sys_locale::get_locale().is_some_and(|locale| !is_english(&locale)) {
        "your locale is not English".to_owned()
    } else {
        return;
    };
    note(format_args!(
        "hint: {reason}. Other languages are now matched by their words; `--multilingual` matches them by meaning \
         too, after one download of 480 MB"
    ));
}

fn is_english(locale: &str) -> bool {
    matches!(locale.split(['-', '_']).next(), Some("en" | "C" | "POSIX" | ""))
}
