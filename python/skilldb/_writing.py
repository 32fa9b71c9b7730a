"""`build` and `merge`, which publish an index or else leave the old one whole."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from skilldb import _native
from skilldb._arguments import Paths, Roots, StrPath, Texts, optional_path, path, path_list, root_list, text_list
from skilldb.answers import Report
from skilldb.answers._record import load

Clutter = Literal["fixtures", "environments", "worktrees"]


@dataclass(frozen=True)
class Progress:
    """A step of a build or a merge.

    `done` and `total` are bytes: of a model's `file` in the stage "download", and of Markdown in "index".
    """

    stage: Literal["download", "index", "finish"]
    done: int
    total: int | None
    file: str | None


def _listener(progress: Callable[[Progress], object] | None) -> Callable[..., object] | None:
    return None if progress is None else lambda *step: progress(Progress(*step))


def build(
    file: StrPath,
    roots: Roots = (),
    *,
    docs: Roots = (),
    config: StrPath | None = None,
    embed: Literal["cards", "skill", "all"] | None = None,
    excludes: Texts = (),
    include: Clutter | Iterable[Clutter] = (),
    examples_from: Paths = (),
    bundle: bool | None = None,
    on_broken: Literal["skip", "keep", "fail"] | None = None,
    keep_going: bool = False,
    model: StrPath | None = None,
    multilingual: bool = False,
    precision: Literal["int8", "f32"] = "int8",
    device: Literal["auto", "cpu", "cuda"] = "auto",
    reuse: bool = True,
    reuse_from: Paths = (),
    shard: str | None = None,
    stamp: str | None = None,
    threads: int | None = None,
    allow_shrink: bool = False,
    wait: bool = False,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """Indexes folders, archives or Git URLs, and publishes the result as `file`.

    The keywords are the flags of `skilldb index`, and win over the `skilldb.toml` that `config` names. A mapping of
    roots gives each a label. `progress` is called on this thread. An exception in it, or Ctrl-C, stops the build.
    """
    arguments = locals() | {
        "roots": root_list(roots),
        "docs": root_list(docs),
        "excludes": text_list(excludes),
        "include": text_list(include),
        "examples_from": path_list(examples_from),
        "config": optional_path(config),
        "model": optional_path(model),
        "reuse_from": path_list(reuse_from),
    }
    return load(Report, _native.build(path(file), arguments, _listener(progress)))


def merge(
    file: StrPath,
    files: Roots,
    *,
    stamp: str | None = None,
    threads: int | None = None,
    allow_shrink: bool = False,
    wait: bool = False,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """Joins shards or whole indexes without embedding again, and publishes the result as `file`.

    A mapping of files gives each a label, which goes before its ids. It stops as `build` does.
    """
    return load(Report, _native.merge(path(file), locals() | {"files": root_list(files)}, _listener(progress)))
