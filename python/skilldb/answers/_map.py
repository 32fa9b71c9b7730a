"""The map of a library."""

from dataclasses import dataclass
from typing import Literal

from skilldb.answers._overlap import Pair
from skilldb.answers._record import Record


@dataclass(frozen=True)
class MappedSkill(Record):
    """A skill's place in its cluster."""

    id: str
    purpose: str
    layer: Literal["foundational", "tactical", "advanced"]
    inferred: bool
    inferred_from: str | None
    related: list[str]
    dangling: list[str]
    bridges: list[str]
    bridge_candidates: list[str]
    unique_triggers: list[str]
    contested_triggers: list[str]
    rivals: list[str]
    nearest: list[str]


@dataclass(frozen=True)
class Relation(Record):
    """A skill that names another."""

    from_: str
    to: str
    reciprocal: bool
    kind: str


@dataclass(frozen=True)
class Pattern(Record):
    """A shape that some skills form, such as a hub and its spokes."""

    kind: str
    skills: list[str]


@dataclass(frozen=True)
class Verdict(Record):
    """A check of a cluster, with what to do `next` unless it holds."""

    check: str
    holds: bool
    required: bool
    next: str | None


@dataclass(frozen=True)
class ClusterMap(Record):
    """A cluster. Each of its `dependencies` is a prerequisite and its dependant."""

    name: str
    area: str | None
    nearest: list[str]
    goal: str
    journey: list[str]
    skills: list[MappedSkill]
    relations: list[Relation]
    dependencies: list[tuple[str, str]]
    patterns: list[Pattern]
    verdicts: list[Verdict]
    publishable: bool


@dataclass(frozen=True)
class ClusterLink(Record):
    """Two clusters, with the number of links between them."""

    a: str
    b: str
    links: int


@dataclass(frozen=True)
class Proposal(Record):
    """A link that is worth adding."""

    a: str
    b: str
    similarity: float
    kind: str
    words: list[str]


@dataclass(frozen=True)
class Capability(Record):
    """Something that exactly one skill should do, with the skills whose triggers fire for it."""

    text: str
    skills: list[str]


@dataclass(frozen=True)
class Map(Record):
    """The clusters, and what would mend them. `gaps` are the skills that the proposals leave with under two links."""

    publishable: bool
    clusters: list[ClusterMap]
    cluster_links: list[ClusterLink]
    rivals: list[Pair]
    proposals: list[Proposal]
    gaps: list[str]
    capabilities: list[Capability]
