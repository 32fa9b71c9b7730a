//! What would mend a failure, named apart from the words that any one front end has for it.

/// What a caller can do about a [`Failure`](super::Failure).
///
/// The command line words a remedy as a flag, and the MCP server as a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Build an index, or name one that exists.
    BuildIndex,
    /// Build the index again.
    RebuildIndex,
    /// Name another file as the index.
    ChooseIndex,
    /// Install a newer release.
    Upgrade,
    /// Publish although skills would be lost.
    AllowShrink,
    /// Name the root as one of documents, or publish although it has no skills.
    IndexDocuments,
    /// Index without the files that cannot be read.
    KeepGoing,
    /// Keep the last good version of what is broken or out of reach.
    KeepLastGood,
    /// Wait for the run that is writing the same file.
    Wait,
    /// Replace the files that are in the way.
    Overwrite,
    /// Make room on the disk.
    FreeSpace,
    /// Run the model on the processor.
    UseCpu,
    /// Supply the model without a network.
    SupplyModel,
    /// Look at the list of skills.
    ListSkills,
    /// Look at the list of audit rules.
    ListRules,
    /// Audit the skill to learn what is wrong with it.
    AuditSkill,
    /// Write the skill's files to disk.
    Export,
    /// Build the index with every file of each skill.
    Bundle,
    /// Name the folders that hold the skills.
    NameSources,
    /// Name the skill that a file of test requests is about.
    NameSkill,
    /// Build an index of the installed skills.
    IndexInstalled,
    /// Give the server a bearer token.
    SupplyToken,
    /// Write a new baseline.
    WriteBaseline,
}

impl Remedy {
    /// The advice for a program that calls the library.
    pub(super) fn for_programs(self) -> &'static str {
        match self {
            Self::BuildIndex => "build one, or name another",
            Self::RebuildIndex => "build it again",
            Self::ChooseIndex => "name another file",
            Self::Upgrade => "upgrade skilldb",
            Self::AllowShrink => "if that is right, set `allow_shrink`",
            Self::IndexDocuments => "`docs` takes plain Markdown, and `allow_shrink` an emptied root",
            Self::KeepGoing => "fix that, or set `keep_going` to index without it",
            Self::KeepLastGood => "fix that, or set `on_broken` to keep its last good version",
            Self::Wait => "try again when that has finished, or set `wait`",
            Self::Overwrite => "set `overwrite` to replace it",
            Self::FreeSpace => "check the disk's free space",
            Self::UseCpu => "`Device::Cpu` does without a GPU",
            Self::SupplyModel => {
                "without a network, name a folder that holds config.json, tokenizer.json and \
                 model.safetensors, or index over a file that was built with this model"
            }
            Self::ListSkills => "`Index::skills` gives ids and domains",
            Self::ListRules => "the manual lists them all",
            Self::AuditSkill => "an audit says why",
            Self::Export => "`Index::export` writes it to disk",
            Self::Bundle => "only an index built with `bundle` keeps more than Markdown",
            Self::NameSources => "name the folder that holds the skills",
            Self::NameSkill => "name its skill",
            Self::IndexInstalled => "index the installed skills again",
            Self::SupplyToken => "set `token`",
            Self::WriteBaseline => "write a new baseline",
        }
    }
}
