//! The tables of each format, and the check that a file has no others.

use super::{BLOCK_VECTORS, Format, VectorTable};

/// The `application_id` of every format: "SKDB".
pub const APPLICATION_ID: u32 = crate::files::INDEX_APPLICATION_ID;

/// What a format's files are made of.
pub struct Schema {
    /// The statements that create a file.
    statements: &'static str,
    /// What sqlite-vec makes for a table called `{table}`.
    shadow_statements: &'static str,
    /// The tables that hold data, each of which has a checksum.
    pub tables: &'static [&'static str],
}

const V1: Schema = Schema {
    statements: include_str!("../../../sql/v1/schema.sql"),
    shadow_statements: include_str!("../../../sql/v1/vec0.sql"),
    tables: &[
        "meta",
        "skills",
        "unusable_skills",
        "stored_files",
        "stored_chunks",
        "bundled_files",
        "bundled_contents",
        "stored_triggers",
        "stored_links",
        "stored_overlaps",
        "overlap_cuts",
        "postings",
        "arrays",
        "encoder_parts",
        "encoder_words",
        "card_vectors_chunks",
        "card_vectors_rowids",
        "card_vectors_vector_chunks00",
        "chunk_vectors_chunks",
        "chunk_vectors_rowids",
        "chunk_vectors_vector_chunks00",
    ],
};

const V2: Schema = Schema {
    statements: include_str!("../../../sql/v2/schema.sql"),
    shadow_statements: include_str!("../../../sql/v1/vec0.sql"),
    tables: &[
        "meta",
        "sources",
        "skills",
        "unusable_skills",
        "stored_files",
        "stored_chunks",
        "bundled_files",
        "bundled_contents",
        "stored_scripts",
        "stored_triggers",
        "stored_links",
        "stored_overlaps",
        "overlap_cuts",
        "postings",
        "arrays",
        "encoder_parts",
        "encoder_words",
        "card_vectors_chunks",
        "card_vectors_rowids",
        "card_vectors_vector_chunks00",
        "chunk_vectors_chunks",
        "chunk_vectors_rowids",
        "chunk_vectors_vector_chunks00",
    ],
};

impl Format {
    pub fn schema(self) -> &'static Schema {
        match self {
            Self::V1 => &V1,
            Self::V2 => &V2,
        }
    }
}

impl Schema {
    /// The statements that create a file for vectors of this length.
    pub fn create(&self, dimensions: usize) -> String {
        self.for_any_dimensions().replace("{dimensions}", &dimensions.to_string())
    }

    /// The names of those `objects` that skilldb did not write. Each is a table's or index's name and definition.
    ///
    /// Generated columns, checks, expression indexes and virtual tables would each run the file's own code.
    /// A reader turns views and triggers off instead.
    pub fn unexpected_objects(&self, objects: Vec<(String, String)>) -> Vec<String> {
        let mut known = self.for_any_dimensions();
        for table in VectorTable::ALL {
            known += &self.shadow_statements.replace("{table}", table.stored_name());
        }
        objects
            .into_iter()
            .filter(|(_, definition)| !known.contains(&format!("\n{};", without_dimensions(definition))))
            .map(|(name, _)| name)
            .collect()
    }

    fn for_any_dimensions(&self) -> String {
        self.statements.replace("{block_vectors}", &BLOCK_VECTORS.to_string())
    }
}

/// Turns `int8[384]` back into `int8[{dimensions}]`.
fn without_dimensions(definition: &str) -> String {
    match definition.split_once('[') {
        Some((before, rest)) => {
            format!("{before}[{{dimensions}}{}", rest.trim_start_matches(char::is_numeric))
        }
        None => definition.to_owned(),
    }
}
