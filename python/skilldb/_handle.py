"""What `Index` and `Library` have in common."""

import os
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from skilldb.errors import BadArgumentError

if TYPE_CHECKING:
    from typing_extensions import Self

Native = TypeVar("Native")


class Handle(Generic[Native]):
    """Holds a native object, which each process opens for itself.

    A SQLite connection must not cross a fork, and a lock that another thread held at the fork would never be released.
    """

    def __init__(self) -> None:
        self._is_closed = False
        self._opened: tuple[int, Native] | None = (os.getpid(), self._open())

    def _open(self) -> Native:
        raise NotImplementedError

    @property
    def _native(self) -> Native:
        opened = self._opened
        if self._is_closed:
            raise BadArgumentError(f"this {type(self).__name__} is closed")
        if opened is None or opened[0] != os.getpid():
            opened = self._opened = (os.getpid(), self._open())
        return opened[1]

    def close(self) -> None:
        """Frees the memory and the file, once the calls that are under way have ended."""
        self._is_closed, self._opened = True, None

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}
