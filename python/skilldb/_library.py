"""A library under analysis."""

import json
from typing import Literal

from skilldb import _native
from skilldb._arguments import Paths, Roots, StrPath, Texts, optional_path, path_list, root_list, text_list
from skilldb._handle import Handle
from skilldb._index import Index
from skilldb.answers import Audit, Changes, Draft, Map, Overlaps, Pair
from skilldb.answers._record import load, reader


class Library(Handle[_native.Library]):
    """A library of skills, read into memory from its sources, an index or both. No call changes a file.

    Sources need no model. An index adds meaning: the rules that use the ranker, cosines, and better clusters.
    The keywords are flags of `skilldb audit`, and win over the `skilldb.toml` that `config` names.
    """

    def __init__(
        self,
        roots: Roots = (),
        *,
        index: Index | StrPath | None = None,
        config: StrPath | None = None,
        excludes: Texts = (),
        profile: Literal["auto", "two-tier"] | None = None,
        strict_spec: bool | None = None,
        jaccard_limit: float | None = None,
    ) -> None:
        self._arguments = {
            "roots": root_list(roots),
            "config": optional_path(config),
            "excludes": text_list(excludes),
            "profile": profile,
            "strict_spec": strict_spec,
            "jaccard_limit": jaccard_limit,
        }
        self._index = index if index is None or isinstance(index, Index) else Index(index)
        super().__init__()

    def _open(self) -> _native.Library:
        return _native.Library(self._arguments, None if self._index is None else self._index._native)

    def close(self) -> None:
        self._index = None
        super().close()

    def unusable_skills(self) -> list[str]:
        """The ids of the skills that cannot be read. An audit says why, and the other calls leave them out."""
        return self._native.unusable_skills()

    def stale_skills(self) -> int:
        """With both sources and an index, the number of skills that the index lacks or has an older version of."""
        return self._native.stale_skills()

    def audit(
        self,
        skills: Texts = (),
        *,
        rules: Texts = (),
        view: Literal["whole", "descriptions"] = "whole",
        baseline: StrPath | None = None,
    ) -> Audit:
        """Finds what will misfire: in all skills, or in these skills, domains, families or folders."""
        found = self._native.audit(text_list(skills), text_list(rules), view, optional_path(baseline))
        audit, verdict = json.loads(found)
        return reader(Audit)(audit | verdict)

    def suggest(
        self,
        skill: str | None = None,
        *,
        name: str | None = None,
        terms: Texts = (),
        actions: Texts = (),
        concerns: Texts = (),
        audiences: Texts = (),
        phrases: Texts = (),
        tests: Paths = (),
    ) -> Draft:
        """Drafts and calibrates triggers for a skill, or for a new one that the keywords describe."""
        lists = {"terms": terms, "actions": actions, "concerns": concerns, "audiences": audiences, "phrases": phrases}
        arguments = {key: text_list(texts) for key, texts in lists.items()}
        return load(Draft, self._native.suggest({"skill": skill, "name": name, "tests": path_list(tests), **arguments}))

    def overlap(self, a: str | None = None, b: str | None = None, *, limit: int = 20) -> Overlaps:
        """Gives the worst pairs of the library, the rivals of `a`, or the one pair of `a` and `b` with its evidence."""
        return Overlaps(pairs=load(list[Pair], self._native.overlap(a, b, limit)))

    def map(self, cluster: str | None = None, *, goal: str | None = None, capabilities: Texts = ()) -> Map:
        """Maps the clusters, layers and links of the library, or of one cluster, domain, family or folder."""
        return load(Map, self._native.map("json", cluster, goal, text_list(capabilities)))

    def render_map(
        self,
        format: Literal["markdown", "html", "mermaid", "dot"],
        cluster: str | None = None,
        *,
        goal: str | None = None,
        capabilities: Texts = (),
    ) -> str:
        """Gives the same map as a document. The HTML is one page that needs no network."""
        return self._native.map(format, cluster, goal, text_list(capabilities))

    def diff(self, newer: "Library", *, queries: StrPath | None = None, with_info: bool = False) -> Changes:
        """Compares this library's index with that of a newer one.

        `queries` is a file of labelled requests, and `with_info` compares findings that are only advice too.
        """
        changes, verdict = json.loads(self._native.diff(newer._native, optional_path(queries), with_info))
        return reader(Changes)(changes | verdict)
