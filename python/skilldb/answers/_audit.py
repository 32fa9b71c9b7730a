"""What an audit finds."""

from dataclasses import dataclass
from typing import Literal

from skilldb.answers._record import Record


@dataclass(frozen=True)
class Finding(Record):
    """One thing that is wrong, and what to do about it. The file is that of the first skill."""

    rule: str
    severity: Literal["info", "warning", "error"]
    skills: list[str]
    file: str
    line: int
    message: str
    fix: str
    fixable: bool
    term: str | None
    evidence: str
    cause: str | None


@dataclass(frozen=True)
class AuditSummary(Record):
    """An audit's totals."""

    skills: int
    unreadable: int
    errors: int
    warnings: int
    infos: int
    accepted: int
    fixable: int
    outside_house_style: int
    with_index: bool
    untried_triggers: int


@dataclass(frozen=True)
class Audit(Record):
    """The findings, in order of rule. It `passes` unless one is an error."""

    summary: AuditSummary
    findings: list[Finding]
    passes: bool
