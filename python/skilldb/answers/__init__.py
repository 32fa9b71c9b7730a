"""The types of all answers. Each has the fields that its command prints with `--json`, as attributes."""

from skilldb.answers._audit import Audit, AuditSummary, Finding
from skilldb.answers._diff import Changes, FileChange, KeyChange, Rerouted, SkillChange, SourceChange, WiderPower
from skilldb.answers._index import Answer, Details, Embedding, Hit, Passage, Reading, Signal, Summary
from skilldb.answers._info import Devices, Info, ModelInfo
from skilldb.answers._map import (
    Capability,
    ClusterLink,
    ClusterMap,
    Map,
    MappedSkill,
    Pattern,
    Proposal,
    Relation,
    Verdict,
)
from skilldb.answers._overlap import Overlaps, Pair
from skilldb.answers._record import Record
from skilldb.answers._suggest import Audience, Draft, DraftLink, DraftOverlap, DraftTrigger, RejectedTrigger
from skilldb.answers._writing import Kind, LeftOut, Problem, Report, Source

__all__ = [
    "Answer",
    "Audience",
    "Audit",
    "AuditSummary",
    "Capability",
    "Changes",
    "ClusterLink",
    "ClusterMap",
    "Details",
    "Devices",
    "Draft",
    "DraftLink",
    "DraftOverlap",
    "DraftTrigger",
    "Embedding",
    "FileChange",
    "Finding",
    "Hit",
    "Info",
    "KeyChange",
    "Kind",
    "LeftOut",
    "Map",
    "MappedSkill",
    "ModelInfo",
    "Overlaps",
    "Pair",
    "Passage",
    "Pattern",
    "Problem",
    "Proposal",
    "Reading",
    "Record",
    "RejectedTrigger",
    "Relation",
    "Report",
    "Rerouted",
    "Signal",
    "SkillChange",
    "Source",
    "SourceChange",
    "Summary",
    "Verdict",
    "WiderPower",
]
