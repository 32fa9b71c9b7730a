"""A draft of triggers."""

from dataclasses import dataclass
from typing import Literal

from skilldb.answers._record import Record


@dataclass(frozen=True)
class DraftTrigger(Record):
    """A trigger, whose tier is technical or conversational. A score of 0.5 passes."""

    text: str
    tier: Literal["T", "C"]
    score: float
    reasons: list[str]
    origin: str
    routes_to: str | None


@dataclass(frozen=True)
class DraftOverlap(Record):
    """The draft's overlap with another skill, before and after any trigger gave way."""

    skill: str
    linked: bool
    before: float
    jaccard: float
    exceeds: bool
    shared: list[str]
    unique: list[str]
    replacements: list[tuple[str, str | None]]


@dataclass(frozen=True)
class RejectedTrigger(Record):
    """A candidate that was turned down."""

    text: str
    reason: str


@dataclass(frozen=True)
class DraftLink(Record):
    """A related skill."""

    skill: str
    links_back: bool


@dataclass(frozen=True)
class Audience(Record):
    """Who would use which triggers."""

    name: str
    terms: list[str]
    phrases: list[str]


@dataclass(frozen=True)
class Draft(Record):
    """A set of triggers. `missing` says what keeps it from being `ready`, and `frontmatter` is the line to paste."""

    skill: str | None
    name: str
    triggers: list[DraftTrigger]
    overlaps: list[DraftOverlap]
    pass_rate: float
    rejected: list[RejectedTrigger]
    overflow: list[str]
    removed: list[str]
    still_quoted: list[str]
    approved: bool
    ready: bool
    missing: list[str]
    notes: list[str]
    frontmatter: str
    links: list[DraftLink]
    audiences: list[Audience]
