"""Skills that may compete."""

from dataclasses import dataclass
from typing import Literal

from skilldb.answers._index import Passage
from skilldb.answers._record import Record


@dataclass(frozen=True)
class Pair(Record):
    """Two skills. Each tuple has a value for `a` and one for `b`.

    `lost_triggers` are those that go to the other skill. They, `cosine` and `passages` need an index.
    """

    a: str
    b: str
    jaccard: float
    cosine: float | None
    shared: int
    shared_triggers: list[str]
    unique_triggers: tuple[list[str], list[str]]
    lost_triggers: tuple[list[str], list[str]]
    names_other: tuple[bool, bool]
    kind: Literal["copies", "near-copies", "rivals", "distinct"]
    advice: str
    passages: tuple[Passage, Passage] | None


@dataclass(frozen=True)
class Overlaps(Record):
    """The pairs, worst first."""

    pairs: list[Pair]
