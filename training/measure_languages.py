"""Prints the table of docs/languages.md, from `skilldb eval`."""

import argparse
from dataclasses import replace
from pathlib import Path

from corpus import Json, read_lines
from libraries import Workbench, repository_of
from measure import HARD_KINDS, evaluate, hard_requests, share, table

MODELS = ["all-MiniLM-L6-v2", "skills-v1", "skills-multilingual-v1"]
# A repository counts as a library in another language if it has this many such requests.
FEWEST_REQUESTS = 10


def is_foreign(text: str) -> bool:
    """Greek letters are left out, since English science uses them."""
    return sum(letter.isalpha() and not letter.isascii() and not "Α" <= letter <= "ω" for letter in text) > 0


def own_libraries(bench: Workbench, train: Path) -> float:
    """Hit@1 of authors' requests in other languages, each in its own repository, indexed alone."""
    requests = [row for row in read_lines(bench.data / "train.jsonl") if row["relevant"] and is_foreign(row["query"])]
    counts = []
    for repository in sorted({repository_of(request) for request in requests}):
        own = [request for request in requests if repository_of(request) == repository]
        if len(own) >= FEWEST_REQUESTS:
            db = replace(bench, corpus=train, level="cards").part(repository, [repository])
            counts.append((len(own) * evaluate(bench, db, own)["hit_at_1"], len(own)))
    return share(counts)


def column(bench: Workbench, train: Path) -> Json:
    db = bench.evaluation_library()
    kinds = evaluate(bench, db, hard_requests(bench, [*HARD_KINDS, "foreign", "none"]))["kinds"]
    prompts = read_lines(bench.data / "prompts.jsonl")
    foreign = evaluate(bench, db, [prompt for prompt in prompts if is_foreign(prompt["query"])], "--hook")["hook"]
    english = evaluate(bench, db, [prompt for prompt in prompts if not is_foreign(prompt["query"])], "--hook")["hook"]
    offered = evaluate(bench, db, hard_requests(bench, ["foreign"]), "--hook")["hook"]
    return {
        "Hit@1: `foreign`": kinds["foreign"]["hit_at_1"],
        "`fits`: `foreign`": kinds["foreign"]["fire_rate"],
        "`none` without `fits`": 1 - kinds["none"]["fire_rate"],
        **{f"Hit@1: `{kind}`": kinds[kind]["hit_at_1"] for kind in HARD_KINDS[:-1]},
        "Authors' requests in other languages: hit@1": own_libraries(bench, train),
        "Wrong offers per 100 prompts in other languages": foreign["wrong_per_100"],
        "`foreign` requests that get a right offer": offered["recall"],
        "Wrong offers per 100 prompts in English": english["wrong_per_100"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Workbench.add_arguments(parser)
    parser.add_argument("--train", type=Path, required=True, help="the folder of the training skills")
    parser.add_argument("--models", nargs="+", default=MODELS)
    args = parser.parse_args()
    benches = [Workbench(args.corpus, args.data, args.work, model, args.levels[0]) for model in args.models]
    columns = [column(bench, args.train) for bench in benches]
    table(["", *args.models], [[name, *(column[name] for column in columns)] for name in columns[0]])


if __name__ == "__main__":
    main()
