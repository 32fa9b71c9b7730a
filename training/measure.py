"""Prints the tables of docs/ranking.md, from `skilldb eval`. Run fit_ranker.py with the same work folder first."""

import argparse
import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from corpus import Json, read_lines, real_prompts
from libraries import FOLDS, Workbench, repository_of, skilldb
from request_sets import small_library_sets

EAGERNESS = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
HARD_KINDS = ["plain", "typo", "paste", "negated", "two"]
# The simplest router offers the card with the highest cosine under the stock model, if that is above this.
SIMPLE_ROUTER_COSINE = 0.5


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"

    print("\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)]) + "\n", flush=True)


def evaluate(bench: Workbench, db: Path, requests: list[Json], *flags: str, weights: Path | None = None) -> Json:
    labels = bench.path("labels.jsonl")
    labels.write_text("".join(json.dumps(request) + "\n" for request in requests))
    return skilldb("eval", labels, "--db", db, "--json", *flags, weights=weights)[0]


def hard_requests(bench: Workbench, kinds: list[str]) -> list[Json]:
    return [request for request in read_lines(bench.data / "hard-requests.jsonl") if request["kind"] in kinds]


def offers(bench: Workbench, *flags: str) -> dict[str, float]:
    db = bench.evaluation_library()
    real = evaluate(bench, db, real_prompts(bench.data, "test"), "--hook", *flags)["hook"]
    hard = evaluate(bench, db, hard_requests(bench, HARD_KINDS), "--hook", *flags)["hook"]
    return {
        "Real prompts: wrong offers per 100": real["wrong_per_100"],
        "Real prompts: share of offers that are right": real["precision"],
        "Real prompts with a relevant skill that get a right offer": real["recall"],
        "Hard English requests that get a right offer": hard["recall"],
    }


def simple_router(bench: Workbench) -> list[float]:
    def vectors(texts: Iterable[str]) -> np.typing.NDArray[np.float64]:
        return np.array([line["vector"] for line in skilldb("embed", lines=[{"text": text} for text in texts])])

    def judge(requests: list[Json]) -> tuple[np.typing.NDArray[np.bool_], np.typing.NDArray[np.bool_]]:
        cosines = vectors(request["query"] for request in requests) @ cards.T
        best = [skills[at][0] for at in cosines.argmax(1)]
        right = [id in r["relevant"] + r.get("acceptable", []) for id, r in zip(best, requests, strict=True)]
        return cosines.max(1) > SIMPLE_ROUTER_COSINE, np.array(right)

    skills = sqlite3.connect(bench.evaluation_library()).execute("SELECT id, name, description FROM skills").fetchall()
    cards = vectors(f"{name}: {description}" for _, name, description in skills)
    prompts = real_prompts(bench.data, "test")
    spoke, right = judge(prompts)
    needy = np.array([bool(prompt["relevant"]) for prompt in prompts])
    hard = np.logical_and(*judge(hard_requests(bench, HARD_KINDS)))
    return [100 * (spoke & ~right).mean(), right[spoke].mean(), (spoke & right)[needy].mean(), hard.mean()]


def out_of_fold(bench: Workbench, db: Path, requests: list[Json], rate: str, key: str = "fold") -> tuple[float, int]:
    """The number of requests that count towards the rate, and the number of all of them."""
    total = 0.0
    for fold in range(FOLDS):
        if unseen := [request for request in requests if request[key] == fold]:
            weights = bench.path(f"fold-{fold}.json")
            total += len(unseen) * evaluate(bench, db, unseen, weights=weights)[rate]
    return total, len(requests)


def share(counts: list[tuple[float, int]]) -> float:
    return sum(count for count, _ in counts) / sum(of for _, of in counts)


def ranks(bench: Workbench) -> dict[str, float]:
    kinds = evaluate(bench, bench.evaluation_library(), hard_requests(bench, [*HARD_KINDS, "none"]))["kinds"]
    authors = bench.authors_requests()
    under_own = [request | {"under": repository_of(request)} for request in authors]
    own, foreign = [], []
    for asked in small_library_sets(bench):
        fitting = [request for request in asked.requests if request["relevant"]]
        # A label is needed for `eval` to take a file, and only the share that fits is read from it.
        others = [request | {"relevant": ["none"]} for request in asked.requests if not request["relevant"]]
        own.append(out_of_fold(bench, asked.db, fitting, "fire_rate", "library_fold"))
        foreign.append(out_of_fold(bench, asked.db, others, "fire_rate", "library_fold"))
    return {
        **{f"Hit@1: `{kind}`": kinds[kind]["hit_at_1"] for kind in HARD_KINDS[:-1]},
        "`two`: both in the first three": kinds["two"]["all_tasks_at_3"],
        "Authors' requests, whole corpus: hit@1": share([out_of_fold(bench, bench.whole(), authors, "hit_at_1")]),
        "The same: hit@10": share([out_of_fold(bench, bench.whole(), authors, "hit_at_10")]),
        "Authors' requests, own repository: hit@1": share([out_of_fold(bench, bench.whole(), under_own, "hit_at_1")]),
        "`fits`: a small repository's own requests": share(own),
        "`fits`: other repositories' requests": share(foreign),
        "`fits`: `none`": kinds["none"]["fire_rate"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Workbench.add_arguments(parser, ("skill", "all", "cards"))
    args = parser.parse_args()
    benches = [Workbench(args.corpus, args.data, args.work, args.model, level) for level in args.levels]
    columns = [offers(bench) | ranks(bench) for bench in benches]
    table(["`--embed`", *args.levels], [[name, *(column[name] for column in columns)] for name in columns[0]])
    curve = [[str(value), *offers(benches[0], "--eagerness", str(value)).values()] for value in EAGERNESS]
    header = ["`--eagerness`", "Wrong per 100", "Share right", "Needs met", "Hard requests met"]
    table(header, [*curve, ["The simplest router", *simple_router(benches[0])]])


if __name__ == "__main__":
    main()
