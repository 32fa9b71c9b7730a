"""What changed between two indexes."""

from dataclasses import dataclass, field
from typing import Any

from skilldb.answers._audit import Finding
from skilldb.answers._record import Record
from skilldb.answers._writing import Source


@dataclass(frozen=True)
class WiderPower(Record):
    """A change that lets a skill do more, such as a new script."""

    id: str
    kind: str
    file: str
    line: int | None
    detail: str


@dataclass(frozen=True)
class FileChange(Record):
    """A file that was added, removed or changed, with the hunks of a unified diff."""

    id: str
    file: str
    change: str
    lines_added: int
    lines_removed: int
    diff: str


@dataclass(frozen=True)
class KeyChange(Record):
    """A frontmatter key, as in `metadata.version`, whose value differs."""

    id: str
    key: str
    was: Any
    now: Any


@dataclass(frozen=True)
class SourceChange(Record):
    """A repository or an archive that is new, gone or at another revision."""

    was: Source | None
    now: Source | None


@dataclass(frozen=True)
class SkillChange(Record):
    """The triggers and links that a skill gained and lost."""

    id: str
    triggers_added: list[str]
    triggers_removed: list[str]
    links_added: list[str]
    links_removed: list[str]


@dataclass(frozen=True)
class Rerouted(Record):
    """A labelled request that now goes to another skill. The outcome is "better", "worse" or "neither"."""

    query: str
    was: str | None
    now: str | None
    outcome: str


@dataclass(frozen=True)
class Changes(Record):
    """The differences. `markdown` words them for a pull request.

    It `is_regression` if a labelled request goes to a worse skill, or there is a new error or warning.
    """

    added: list[str]
    removed: list[str]
    renamed: list[tuple[str, str]]
    changed: list[str]
    documents_added: list[str]
    documents_removed: list[str]
    documents_changed: list[str]
    powers: list[WiderPower]
    files: list[FileChange]
    keys: list[KeyChange]
    sources: list[SourceChange]
    stale: list[str]
    details: list[SkillChange]
    new_overlaps: list[Finding]
    gone_overlaps: list[Finding]
    new_findings: list[Finding]
    gone_findings: list[Finding]
    rerouted: list[Rerouted]
    is_regression: bool
    markdown: str = field(repr=False)
