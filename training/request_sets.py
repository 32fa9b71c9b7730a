"""The sets of requests that the ranker is fitted on, each with the index that it is put to."""

import random
import re
import sqlite3
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from corpus import WRITTEN, Json, read_lines, real_prompts, relabelled
from libraries import WRITTEN_LIBRARIES, Workbench, repository_of

# In the fit of scores, a request to the whole corpus counts this much, and a real prompt that much. Others count 1.
WHOLE_CORPUS_SHARE = 4.0
REAL_SHARE = 2.0
# Everyday requests are put to the whole corpus too, or else its size would stand for its authors' style.
CROWDED_SHARE = 0.3
# A real prompt that has only acceptable skills still says which skills people welcome.
ACCEPTABLE_SHARE = 1.5
# `fits` is measured in libraries of up to this size, on one in FOREIGN_STEP of other repositories' requests.
SMALL_LIBRARY = 60
FOREIGN_STEP = 3
SAMPLE_SIZES = (12, 50)
ABSENT_STEP = 8
# A keyword is a word of at least four letters that no more than this many of its library's descriptions have.
KEYWORD_HOLDERS = 6


@dataclass
class Asked:
    """Requests for one index."""

    db: Path
    requests: list[Json]


def written_sets(bench: Workbench) -> list[Asked]:
    return [
        Asked(bench.written_library(name), read_lines(WRITTEN / f"libraries/{name}.jsonl"))
        for name in WRITTEN_LIBRARIES
    ]


def prompt_sets(bench: Workbench) -> list[Asked]:
    prompts = [prompt | {"share": REAL_SHARE} for prompt in real_prompts(bench.data, "ranker")]
    return [
        Asked(bench.evaluation_library(), prompts),
        Asked(bench.written_library("general"), relabelled(prompts, "general")),
    ]


def with_a_skill(asked: Asked) -> Asked:
    """The requests that say which skill should come first."""
    requests = [request for request in asked.requests if request["relevant"]]
    for request in asked.requests:
        if "source" in request and request["acceptable"] and not request["relevant"]:
            requests.append(request | {"relevant": request["acceptable"], "share": ACCEPTABLE_SHARE})
    return Asked(asked.db, requests)


def samples(bench: Workbench, sets: list[Asked]) -> list[Asked]:
    """Smaller libraries drawn from these, so that a decision learns what a library's size means.

    A request whose skills were not drawn needs silence. One in ABSENT_STEP of the written ones is kept.
    """
    smaller = []
    for asked, size in product(sets, SAMPLE_SIZES):
        name = f"{asked.db.stem.split('-')[-1]}{size}"
        ids = [id for (id,) in sqlite3.connect(asked.db).execute("SELECT id FROM skills ORDER BY id")]
        drawn = random.Random(name).sample(ids, size)
        requests = []
        for at, request in enumerate(asked.requests):
            labels = {key: [id for id in request.get(key, []) if id in drawn] for key in ("relevant", "acceptable")}
            if labels["relevant"] or "source" in request or at % ABSENT_STEP == 0:
                requests.append(request | labels)
        smaller.append(Asked(bench.part(name, drawn, asked.db), requests))
    return smaller


def authors_sets(bench: Workbench) -> list[Asked]:
    requests = bench.authors_requests()
    return [
        Asked(bench.whole(), [request | {"share": WHOLE_CORPUS_SHARE} for request in requests]),
        Asked(bench.whole(), [request | {"under": repository_of(request)} for request in requests]),
    ]


def small_library_sets(bench: Workbench) -> list[Asked]:
    """Each small repository alone, with its own requests and, as ones that fit nothing, some of the others'."""
    requests = bench.authors_requests()
    sets = []
    for repository, fold in sorted({(repository_of(request), request["fold"]) for request in requests}):
        if len(list((bench.corpus / repository).rglob("SKILL.md"))) <= SMALL_LIBRARY:
            own = [request for request in requests if repository_of(request) == repository]
            others = [request for request in requests[::FOREIGN_STEP] if repository_of(request) != repository]
            foreign = [request | {"relevant": [], "is_foreign": True} for request in others]
            asked = [request | {"library_fold": fold} for request in own + foreign]
            sets.append(Asked(bench.part(repository, [repository]), asked))
    return sets


def crowded_set(bench: Workbench, written: list[Asked]) -> Asked:
    everyday = [request | {"share": CROWDED_SHARE} for asked in written for request in asked.requests]
    return with_a_skill(Asked(bench.whole(), everyday))


def keyword_sets(bench: Workbench, written: list[Asked]) -> list[Asked]:
    """Searches by two or three keywords of a description. Another library's, and short talk, fit nothing."""
    dice = random.Random(0)
    searches: list[list[Json]] = []
    for asked in written:
        rows = sqlite3.connect(asked.db).execute("SELECT id, description FROM skills ORDER BY id")
        words = {id: set(re.findall(r"[a-z]{4,}", description[:160].lower())) for id, description in rows}
        holders = Counter(word for own in words.values() for word in own)
        rare = {id: sorted(word for word in own if holders[word] <= KEYWORD_HOLDERS) for id, own in words.items()}
        drawn = {id: dice.sample(own, dice.choice((2, 2, 3))) for id, own in rare.items() if len(own) >= 3}
        searches.append([{"query": " ".join(keywords), "relevant": [id]} for id, keywords in drawn.items()])
    short = [text for text in (WRITTEN / "talk.txt").read_text().splitlines() if len(text.split()) <= 4]
    talk = [{"query": text, "relevant": []} for text in short]
    sets = []
    for at, asked in enumerate(written):
        foreign: list[Json] = [request | {"relevant": []} for request in searches[at - 1]]
        sets.append(Asked(asked.db, searches[at] + foreign + talk[at :: len(written)]))
    return sets + samples(bench, sets)
