//! The formats that a map is written in.

mod graphs;
mod html;
mod markdown;

use super::Map;

impl Map {
    /// Writes the map as a Markdown document.
    pub fn to_markdown(&self) -> String {
        markdown::render(self)
    }

    /// Writes the map as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        graphs::mermaid(self)
    }

    /// Writes the map as a graph for Graphviz.
    pub fn to_dot(&self) -> String {
        graphs::dot(self)
    }
}
