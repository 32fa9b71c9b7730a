"""What an index answers."""

from dataclasses import dataclass, field
from typing import Any

from skilldb.answers._record import Record
from skilldb.answers._writing import Kind, Source


@dataclass(frozen=True)
class Summary(Record):
    """A skill or a document, as lists show it."""

    id: str
    kind: Kind
    name: str
    domain: str
    description: str
    model_invocable: bool


@dataclass(frozen=True)
class Details(Summary):
    """All that is known about a skill, but for its text. Format 1 does not record the last four fields."""

    triggers: list[str]
    related: list[str]
    files: list[str]
    sections: list[str]
    frontmatter: Any
    hash: str | None = None
    source: Source | None = None
    stale: bool = False
    plugin: str | None = None


@dataclass(frozen=True)
class Passage(Record):
    """A chunk of one of a skill's files. Lines count from 1."""

    file: str
    heading: str
    start_line: int
    end_line: int
    text: str


@dataclass(frozen=True)
class Signal(Record):
    """One term of a weighted sum. The names may change as the ranker improves."""

    name: str
    value: float
    part: float


@dataclass(frozen=True)
class Reading(Record):
    """How a request was read."""

    ask: str
    background: str
    ruled_out: str
    tasks: list[str]


@dataclass(frozen=True)
class Hit(Summary):
    """One result. `confidence` is the chance that it is the right one, and `score` only orders one answer's results."""

    score: float
    confidence: float
    copies: list[str]
    related: list[str]
    passages: list[Passage]
    signals: list[Signal] = field(default_factory=list)


@dataclass(frozen=True)
class Answer(Record):
    """The skills nearest to a request. `fits` says whether the first suits it well enough to act on.

    `offer_confidence` is the stricter chance by which the hook decides. The last two fields need `explain`.
    """

    query: str
    fits: bool
    offer_confidence: float
    results: list[Hit]
    evidence: list[Signal] = field(default_factory=list)
    reading: Reading | None = None


@dataclass(frozen=True)
class Embedding(Record):
    """A text's vector, of unit length. It is `truncated` if the text was longer than the model's window."""

    vector: list[float]
    tokens: int
    truncated: bool
