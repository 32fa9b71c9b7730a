//! Keeping a skill's text as text in each format that is written.

/// For one line or table cell of Markdown. `@` and `#` are covered since a pull request would link them.
pub fn markdown(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' | '\r' => " ".to_owned(),
        '&' | '<' | '>' | '@' | '$' => format!("&#{};", u32::from(c)),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// For a quoted Mermaid label.
pub fn mermaid(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_alphanumeric() || " -_./+".contains(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        })
        .collect()
}

/// A quoted DOT string. Graphviz reads entities in labels too.
pub fn dot(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', " ")
    )
}

/// A CSV cell that no spreadsheet takes for a formula.
pub fn csv(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if text.contains([',', '"', '\n', ';']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// JSON for a `script` element. With no `<` in it, the data cannot end its element.
///
/// Control and direction characters are escaped too, so that the page is safe to print on a terminal.
pub fn script_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c.is_control() || matches!(c, '<' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
