//! Telling a user about `--multilingual`, when their library or their locale calls for it.

use std::path::Path;

use super::output::note;
use crate::model::DEFAULT_MODEL;
use crate::reader::Reader;
use crate::text::is_foreign;

/// One skill in this many must be in another language.
const FOREIGN_ONE_IN: usize = 10;

/// Call this only for a new index, so that the hint comes once.
pub fn hint_at_multilingual(index: &Path) {
    let Ok(reader) = Reader::open(index) else { return };
    if reader.settings().model.name != DEFAULT_MODEL {
        return;
    }
    let summaries = reader.skills(None, None).unwrap_or_default();
    let skills = summaries.len();
    let foreign = summaries.iter().filter(|summary| is_foreign(&summary.description)).count();
    let reason = if foreign * FOREIGN_ONE_IN >= skills.max(1) {
        format!("{foreign} of the {skills} skills are not in English")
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
