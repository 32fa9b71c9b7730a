"""Answers are frozen dataclasses, which are filled from JSON by their own annotations."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    """An answer, or a part of one. Its attributes are the JSON's fields, with `_` after one that is a keyword."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values under the JSON's names, ready for `json.dumps`."""
        return asdict(self, dict_factory=lambda items: {name.removesuffix("_"): value for name, value in items})


def load(hint: type[T], text: str) -> T:
    return reader(hint)(json.loads(text))


def reader(hint: type[T]) -> Callable[[Any], T]:
    """Returns a function that turns parsed JSON into this type."""
    key: Any = hint
    return _reader(key)


def _unchanged(value: Any) -> Any:
    return value


@cache
def _reader(hint: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is tuple:
        readers = [_reader(part) for part in parts]
        return lambda values: tuple(read(value) for read, value in zip(readers, values, strict=True))
    if origin is list and (read := _reader(parts[0])) is not _unchanged:
        return lambda values: [read(value) for value in values]
    if type(None) in parts and (read := _reader(parts[0])) is not _unchanged:
        return lambda value: None if value is None else read(value)
    if origin is None and isinstance(hint, type) and issubclass(hint, Record):
        known = [(name, name.removesuffix("_"), _reader(part)) for name, part in get_type_hints(hint).items()]
        return lambda values: hint(**{name: read(values[key]) for name, key, read in known if key in values})
    return _unchanged
