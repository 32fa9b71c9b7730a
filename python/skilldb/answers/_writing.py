"""What a build or a merge says of itself."""

from dataclasses import dataclass
from typing import Any, Literal

from skilldb.answers._record import Record

Kind = Literal["skill", "document"]


@dataclass(frozen=True)
class Source(Record):
    """A root as the file records it. Its `revision` is a commit's id, or a hash of its content."""

    label: str
    kind: Literal["folder", "git", "archive"]
    holds: Kind
    origin: str
    ref: str
    folder: str
    revision: str
    stale: bool


@dataclass(frozen=True)
class Problem(Record):
    """What is wrong with a file."""

    path: str
    line: int | None
    reason: str


@dataclass(frozen=True)
class LeftOut(Record):
    """A folder that was not read, unless `include` names its kind."""

    path: str
    kind: Literal["fixtures", "environments", "worktrees"]


@dataclass(frozen=True)
class Report(Record):
    """What a run did. `skipped` has the skills that could not be used, and `stale` those kept from the old file."""

    skills: int
    documents: int
    sources: list[Source]
    stale: list[str]
    left_out: list[LeftOut]
    skipped: list[Problem]
    warnings: list[Problem]
    withheld: list[Problem]
    shadowed: list[dict[str, Any]]
    kept_model: str | None
    unchanged: bool
    chunks: int
    embedded: int
    reused: int
    tokens: int
    seconds: float
    embed_seconds: float
