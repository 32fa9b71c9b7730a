"""Why a job could not be done. Each message names the file, the cause and what to do."""

from collections.abc import Sequence
from pathlib import Path


class Error(Exception):
    """Any failure of skilldb."""

    path: Path | None = None
    """The file or folder that it is about, if there is one."""


class BadArgumentError(Error, ValueError):
    """An argument is out of range or contradicts another."""


class BadInputError(Error):
    """A file or folder is there, but cannot be used as asked."""


class FileError(Error, OSError):
    """A file or folder could not be read or written."""


class NoIndexError(FileError, FileNotFoundError):
    """There is no index at the path, or the call needs one and the library has none."""


class UnwrittenError(FileError):
    """The new index could not be written. The old one is untouched."""


class NewerFormatError(Error):
    """The index was written by a newer release."""


class DamagedError(Error):
    """The index contradicts itself or its checksums."""


class BusyError(Error):
    """Another run is writing the same index."""


class RefusedError(Error):
    """The job would have lost or replaced something, so it was not done."""


class ModelError(Error):
    """A model could not be fetched, loaded or run."""


class ResourceError(Error):
    """The system would not supply a thread or another resource."""


class NotFoundError(Error, LookupError):
    """The skill, file, section, domain or rule that was named does not exist."""


class UnknownSkillError(NotFoundError):
    """No skill has the id, name or folder."""

    candidates: Sequence[str] = ()
    """The ids that are spelled alike."""


class AmbiguousSkillError(Error, LookupError):
    """Several skills have the name or folder."""

    candidates: Sequence[str] = ()
    """Their ids."""
