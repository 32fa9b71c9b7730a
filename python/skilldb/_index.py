"""An open index."""

from pathlib import Path
from typing import Literal

from skilldb import _native
from skilldb._arguments import StrPath, Texts, path, text_list
from skilldb._handle import Handle
from skilldb.answers import Answer, Details, Embedding, Info, Kind, Summary
from skilldb.answers._record import load


class Index(Handle[_native.Index]):
    """A `skills.db`, open for reading. One serves any number of threads.

    With no `file`, it is the one that the command reads: `$SKILLDB`, `skills.db` here, or that of the installed skills.
    It keeps reading the file that it opened; open the path again to see a newly published index.
    Wherever a call takes a `skill`, that is an id, or a name or folder that only one skill has.
    """

    def __init__(self, file: StrPath | None = None) -> None:
        self.path = (_native.default_index() if file is None else Path(path(file))).absolute()
        super().__init__()

    def _open(self) -> _native.Index:
        return _native.Index(self.path)

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def search(
        self,
        text: str,
        limit: int = 5,
        *,
        domain: str | None = None,
        under: str | None = None,
        kind: Kind | None = None,
        passages: int = 3,
        for_model: bool = False,
        explain: bool = False,
    ) -> Answer:
        """Ranks the skills, and any documents, for a request. The nearest are returned even when none `fits`.

        `under` keeps the ids below a folder, and `passages` is the most to return for each result.
        `for_model` leaves out the skills that are marked `disable-model-invocation`.
        """
        return load(Answer, self._native.search(text, locals()))

    def search_batch(
        self,
        texts: Texts,
        limit: int = 5,
        *,
        domain: str | None = None,
        under: str | None = None,
        kind: Kind | None = None,
        passages: int = 3,
        for_model: bool = False,
        explain: bool = False,
        threads: int | None = None,
    ) -> list[Answer]:
        """Does `search` for each text, by default on every core. The answers keep the order of the texts."""
        answers = self._native.search_batch(text_list(texts), locals(), threads)
        return [load(Answer, answer) for answer in answers]

    def embed(
        self, texts: Texts, *, role: Literal["passage", "query"] = "passage", threads: int | None = None
    ) -> list[Embedding]:
        """Gives each text a vector by the file's own model. Some models expect a different prefix for each `role`."""
        return [load(Embedding, embedding) for embedding in self._native.embed(text_list(texts), role, threads)]

    def info(self) -> Info:
        """Says what the file holds, and how and from which sources it was built."""
        return load(Info, self._native.info())

    def skills(self, *, domain: str | None = None, under: str | None = None) -> list[Summary]:
        """Lists the skills, by id."""
        return load(list[Summary], self._native.skills(domain, under))

    def documents(self, *, under: str | None = None) -> list[Summary]:
        """Lists the plain Markdown documents, by id. The calls below take their ids too."""
        return load(list[Summary], self._native.documents(under))

    def show(self, skill: str) -> Details:
        """Gives all that is known about a skill, but for its text."""
        return load(Details, self._native.show(skill))

    def files(self, skill: str) -> list[str]:
        """Names a skill's stored files, `SKILL.md` first."""
        return self.show(skill).files

    def read(self, skill: str, file: str | None = None, *, section: str | None = None) -> str:
        """Gives the text of one of a skill's files, by default `SKILL.md`, or the part of it under a heading."""
        return self._native.read(skill, file, section)

    def verify(self) -> None:
        """Raises `DamagedError` unless the file is whole and holds exactly what was written."""
        self._native.verify()
