"""What an index says of itself."""

from dataclasses import dataclass
from typing import Literal

from skilldb.answers._record import Record
from skilldb.answers._writing import Source


@dataclass(frozen=True)
class ModelInfo(Record):
    """The model behind an index's vectors. Equal fingerprints give comparable vectors, and `window` counts tokens."""

    name: str
    revision: str | None
    licence: str
    fingerprint: str
    dimensions: int
    window: int


@dataclass(frozen=True)
class Devices(Record):
    """The number of vectors that came from each kind of device."""

    cpu: int
    cuda: int


@dataclass(frozen=True)
class Info(Record):
    """An index's size, its counts, and how it was built. `stale` has the ids that are last good versions."""

    format: int
    bytes: int
    skills: int
    documents: int
    domains: int
    files: int
    bundled_files: int
    chunks: int
    vectors: int
    triggers: int
    links: int
    overlaps: int
    overlaps_cut: int
    model: ModelInfo
    precision: Literal["int8", "f32"]
    embed: Literal["cards", "skill", "all"]
    bundle: bool
    shard: str | None
    stamp: str | None
    labels: list[str]
    sources: list[Source]
    stale: list[str]
    devices: Devices
    kernel: str
