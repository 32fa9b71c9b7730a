"""Paths, and arguments that take one value or several."""

import os
from collections.abc import Iterable, Mapping

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Roots = Paths | Mapping[str, StrPath]
Texts = str | Iterable[str]


def text_list(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def path(written: StrPath) -> str:
    """No shell has expanded a leading `~`."""
    return os.path.expanduser(os.fsdecode(written))


def optional_path(written: StrPath | None) -> str | None:
    return None if written is None else path(written)


def path_list(paths: Paths) -> list[str]:
    return [path(each) for each in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)]


def root_list(roots: Roots) -> list[str]:
    """The roots as the command line writes them."""
    if isinstance(roots, Mapping):
        return [f"{label}={path(root)}" for label, root in roots.items()]
    return path_list(roots)
