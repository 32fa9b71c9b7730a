"""Tries `suggest`, `why` and `map` on real libraries, and prints the figures of their pages in docs/.

    check_advice.py CORPUS PART LIBRARY... --work FOLDER [--queries FILE]

A library is a folder of the corpus. `drafts` and `names` write a sheet for a reviewer into the work folder, and
`verdicts` scores the reviewer's answers to the first. `writes` and `mends` need the labelled requests.
"""

import argparse
import hashlib
import json
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from harness import PROJECT, SKILLDB, Json, from_lines, index, report, run, table, to_lines

T = TypeVar("T")

SAMPLE = 10
# Each line has the hash of a labelled request, and a model-written request that asks the same in other words.
REWORDED = PROJECT / "scripts/bench/reworded.jsonl"


@dataclass(frozen=True)
class Checkout:
    """A copy of one library, with its index and its labelled requests."""

    name: str
    folder: Path
    requests: list[Json]

    @property
    def flags(self) -> list[str | Path]:
        return ["--root", self.folder / "skills", "--db", self.folder / "skills.db"]

    def index(self) -> None:
        index(self.folder / "skills", self.folder / "skills.db", "--embed", "cards")

    def rows(self, query: str, *values: str) -> list[str]:
        with closing(sqlite3.connect(self.folder / "skills.db")) as db:
            return [row[0] for row in db.execute(query, values)]

    def evaluate(self, requests: list[Json]) -> Json:
        path = self.folder / "requests.jsonl"
        path.write_text(to_lines(requests))
        return report("eval", path, "--db", self.folder / "skills.db")

    def failing(self, requests: list[Json]) -> set[str]:
        """Unlike `eval`, a search counts an example that has the very words of the request."""
        batch = to_lines({"query": request["query"]} for request in requests)
        answers = run([SKILLDB, "query", "--batch", "-k", "1", "--db", self.folder / "skills.db"], batch).stdout
        failing = set()
        for request, answer in zip(requests, from_lines(answers), strict=True):
            first = {skill for hit in answer["results"] for skill in (hit["id"], *hit["copies"])}
            is_missed = request["relevant"] and first.isdisjoint(request["relevant"])
            if is_missed or (answer["fits"] and first.intersection(request.get("not_relevant", []))):
                failing.add(request["query"])
        return failing


def check_out(args: argparse.Namespace, name: str) -> Checkout:
    requests = from_lines(args.queries.read_text()) if args.queries else []
    own = [r for r in requests if (r["relevant"] or r["not_relevant"])[0].startswith(f"{name}/")]
    checkout = Checkout(name, args.work / name, own)
    shutil.rmtree(checkout.folder / "skills", ignore_errors=True)
    shutil.copytree(args.corpus / name, checkout.folder / "skills" / name)
    checkout.index()
    return checkout


def sample(items: list[T]) -> list[T]:
    return random.Random(1).sample(items, min(SAMPLE, len(items)))


def drafts(args: argparse.Namespace, libraries: list[Checkout]) -> None:
    """Shuffles the drafts with the authors' own triggers, so that the sheet does not tell which is which."""
    sets: list[Json] = []
    for library in libraries:
        for skill in sample(library.rows("SELECT id FROM skills ORDER BY id")):
            [description] = library.rows("SELECT description FROM skills WHERE id = ?", skill)
            draft = report("suggest", skill, *library.flags)
            drafted = sorted(trigger["text"].lower() for trigger in draft["triggers"])
            own = library.rows("SELECT term FROM triggers WHERE skill = ? ORDER BY term", skill)
            about = {"skill": skill, "description": description}
            kinds = ["ready" if draft["ready"] else "not ready", *(["author"] if own == drafted else [])]
            sets.append(about | {"triggers": drafted, "kinds": kinds})
            if own and own != drafted:
                sets.append(about | {"triggers": own, "kinds": ["author"]})
    random.Random(1).shuffle(sets)
    (args.work / "drafts-key.jsonl").write_text(to_lines(sets))
    entries = [
        f"### {number}. {Path(one['skill']).name}\n{one['description']}\n\nTriggers: {json.dumps(one['triggers'])}\n"
        for number, one in enumerate(sets, 1)
    ]
    (args.work / "drafts.md").write_text("\n".join(entries))


def verdicts(args: argparse.Namespace, _: list[Checkout]) -> None:
    """The answers are lines of verdicts.txt, such as `12 yes` or `13 no: the reason`."""
    sets = from_lines((args.work / "drafts-key.jsonl").read_text())
    lines = [line.split() for line in (args.work / "verdicts.txt").read_text().splitlines()]
    accepted = {int(words[0]): words[1].startswith("yes") for words in lines if words and words[0].isdigit()}
    counts: Counter[tuple[str, bool]] = Counter()
    for number, one in enumerate(sets, 1):
        counts.update((kind, accepted[number]) for kind in one["kinds"])
    kinds = ["ready", "not ready", "author"]
    table(
        ["sets", "judged", "fit to commit"], [[k, counts[k, True] + counts[k, False], counts[k, True]] for k in kinds]
    )


def writes(_: argparse.Namespace, libraries: list[Checkout]) -> None:
    """The drafts see none of the requests."""
    rows = []
    for library in libraries:
        before = library.evaluate(library.requests)
        skills = library.rows("SELECT id FROM skills ORDER BY id")
        written = sum(report("suggest", skill, *library.flags, "--write")["ready"] for skill in skills)
        library.index()
        results = [before, library.evaluate(library.requests)]
        changes = [" to ".join(str(len(result[kind])) for result in results) for kind in ("misses", "false_fires")]
        rows.append([library.name, f"{written} of {len(skills)}", len(library.requests), *changes])
    table(["library", "drafts written", "requests", "misses", "false fires"], rows)


def key_of(request: str) -> str:
    return hashlib.sha256(request.encode()).hexdigest()[:12]


def mends(_: argparse.Namespace, libraries: list[Checkout]) -> None:
    """`why` is shown neither the other requests nor the reworded ones."""
    wordings = {line["of"]: line["query"] for line in from_lines(REWORDED.read_text())}
    rows = []
    for library in libraries:
        failing = library.failing(library.requests)
        misses = sample([r for r in library.requests if r["relevant"] and r["query"] in failing])
        reworded = [r | {"query": wordings[key]} for r in misses if (key := key_of(r["query"])) in wordings]
        reworded_failing = library.failing(reworded)
        for miss in misses:
            report("why", *library.flags, "--write", "--", miss["relevant"][0], miss["query"])
        library.index()
        after, reworded_after = library.failing(library.requests), library.failing(reworded)
        asked = {miss["query"] for miss in misses}
        counts = [asked, asked - after, after - failing, failing - asked - after]
        rows.append([library.name, *map(len, counts), len(reworded), len(reworded_failing), len(reworded_after)])
    table(["library", "misses", "mended", "broken", "also mended", "reworded", "missed before", "missed after"], rows)


def misroutes(_: argparse.Namespace, libraries: list[Checkout]) -> None:
    rows = []
    for library in libraries:
        findings = report("audit", *library.flags, "--rule", "trigger-misroutes")["findings"]
        requests = [{"query": finding["term"], "relevant": finding["skills"][:1]} for finding in findings]
        failing = library.failing(requests)
        rows.append([library.name, len(findings), sum(request["query"] in failing for request in requests)])
    table(["library", "findings", "that a search misroutes too"], rows)


def names(args: argparse.Namespace, libraries: list[Checkout]) -> None:
    clusters = [c for library in libraries for c in sample(report("map", *library.flags)["clusters"])]
    entries = [
        f"### {number}. {cluster['name']}\n"
        + "".join(f"- {Path(skill['id']).name}: {skill['purpose']}\n" for skill in cluster["skills"])
        for number, cluster in enumerate(clusters, 1)
    ]
    (args.work / "names.md").write_text("\n".join(entries))


PARTS = {part.__name__: part for part in (drafts, verdicts, writes, mends, misroutes, names)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("part", metavar="PART", choices=list(PARTS))
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY")
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    PARTS[args.part](args, [check_out(args, name) for name in args.libraries])


if __name__ == "__main__":
    main()
