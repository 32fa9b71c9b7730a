//! Arrays of fixed-size records. They are kept in blocks, because a row for each record would be slow to load.

use bytemuck::{Pod, Zeroable};

use super::keys::VectorKey;

#[cfg(target_endian = "big")]
compile_error!("the file's arrays are little-endian, and are read without conversion");

/// The size at which a block is written. Up to this size, the allocator reuses SQLite's buffer for a reader.
pub const ARRAY_BLOCK_BYTES: usize = 96 << 10;

/// The arrays of a file. Their last blocks are written in this order, so a new one goes at the end.
///
/// An array that a file's format lacks reads as empty.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Array {
    /// A [`SkillRows`] for each skill.
    SkillRows,
    /// The number of terms in each chunk, as a `u16`.
    ChunkLengths,
    /// A [`VectorOrigin`] for each card vector.
    CardOrigins,
    /// A [`VectorOrigin`] for each chunk vector.
    ChunkOrigins,
    /// The [`sign_bits`](super::sign_bits) of each chunk vector.
    ChunkSignBits,
    /// The text that [`spellings`](super::spellings) describes, from format 2 on.
    Spellings,
    /// A [`StoredExample`](super::StoredExample) for each example request. A file with none lacks it.
    Examples,
    /// A [`SkillRows`] for each document, which counts chunks, vectors and copies from the first document's.
    DocumentRows,
    /// As `ChunkLengths`, which covers only skills.
    DocumentChunkLengths,
    /// As `ChunkSignBits`, which covers only skills.
    DocumentSignBits,
    /// A [`Digest`](super::Digest) for each entry.
    Digests,
}

impl Array {
    /// The array's name in the table `arrays`.
    pub fn stored_name(self) -> &'static str {
        match self {
            Self::SkillRows => "layouts",
            Self::ChunkLengths => "chunk_lengths",
            Self::CardOrigins => "card_origins",
            Self::ChunkOrigins => "chunk_origins",
            Self::ChunkSignBits => "chunk_sketches",
            Self::Spellings => "spellings",
            Self::Examples => "examples",
            Self::DocumentRows => "document_layouts",
            Self::DocumentChunkLengths => "document_chunk_lengths",
            Self::DocumentSignBits => "document_sketches",
            Self::Digests => "digests",
        }
    }
}

/// Where a skill's rows are, and what ranking needs to know of every skill.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SkillRows {
    pub first_chunk: u32,
    pub chunks: u32,
    pub first_vector: u32,
    /// The number of chunks that have vectors. They are the skill's first ones.
    pub vectors: u32,
    /// The skill that stands for all its copies, which may be itself.
    pub original: u32,
    /// The number of search terms on its card.
    pub card_terms: u32,
    /// The number of search terms in all its chunks.
    pub body_terms: u32,
}

/// What a vector was made from, and on which kind of device.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VectorOrigin {
    pub key: VectorKey,
    /// 1 for a GPU, else 0. Both run the same weights, so the key does not tell them apart.
    pub on_gpu: u8,
}

// Released files hold records of these sizes.
const _: () = assert!(size_of::<SkillRows>() == 28 && size_of::<VectorOrigin>() == 17);
