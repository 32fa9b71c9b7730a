"""The indexes that the ranker is fitted and measured on, and the requests that are put to them."""

import argparse
import json
import os
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpus import EVALUATION_LIBRARY, WRITTEN, Json, read_lines

PROJECT = Path(__file__).resolve().parent.parent
SKILLDB = os.environ.get("SKILLDB_BINARY", PROJECT / "target/release/skilldb")
FOLDS = 5
# Each of these is a list of corpus skills that the encoder never saw, with requests written for it.
WRITTEN_LIBRARIES: dict[str, list[str]] = json.loads((WRITTEN / "libraries/skills.json").read_text())


def skilldb(*args: str | Path, lines: list[Json] | None = None, weights: Path | None = None) -> list[Json]:
    """Runs the binary, with other weights than its own if they are given, and returns the JSON that it prints."""
    environment = os.environ | {"SKILLDB_RANKER": str(weights or "")}
    stdin = "".join(json.dumps(line) + "\n" for line in lines or [])
    done = subprocess.run([SKILLDB, *args], input=stdin, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def repository_of(request: Json) -> str:
    return str((request["relevant"] or request["not_relevant"])[0].split("/")[0])


def folds_by_size(names: list[str]) -> dict[str, int]:
    """Gives each distinct name a fold, so that the folds hold about as many of `names` each."""
    loads = [0] * FOLDS
    folds = {}
    for name, count in Counter(names).most_common():
        folds[name] = loads.index(min(loads))
        loads[folds[name]] += count
    return folds


@dataclass
class Workbench:
    """Indexes are kept in the work folder, so that each text is embedded once."""

    corpus: Path
    data: Path
    work: Path
    model: str
    level: str

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser, levels: Sequence[str] = ("skill", "cards")) -> None:
        parser.add_argument("corpus", type=Path, help="a folder with one repository of skills in each subfolder")
        parser.add_argument("data", type=Path, help="the folder with queries.jsonl and prompts.jsonl")
        parser.add_argument("--work", type=Path, required=True, help="where indexes and each fold's weights are kept")
        parser.add_argument("--model", default="skills-v1")
        parser.add_argument("--levels", nargs="+", choices=levels, default=levels)

    def path(self, name: str) -> Path:
        return self.work / f"{Path(self.model).name}-{self.level}-{name}"

    def index(self, name: str, root: Path, parent: Path | None = None) -> Path:
        """Vectors come from the `parent` index, or else from that of the whole corpus once it exists."""
        db = self.path(f"{name}.db")
        if not db.exists():
            parent = parent or replace(self, level="skill" if self.level == "cards" else self.level).path("whole.db")
            reuse = ["--reuse-from", str(parent)] if parent.exists() else []
            skilldb("index", root, "--db", db, "--json", "--embed", self.level, "--model", self.model, *reuse)
        return db

    def whole(self) -> Path:
        return self.index("whole", self.corpus)

    def part(self, name: str, folders: list[str], parent: Path | None = None) -> Path:
        """An index of these folders of the corpus alone, with the ids that they have there."""
        root = self.work / "roots" / name
        for folder in folders:
            for source in (self.corpus / folder).rglob("*.[mM][dD]"):
                target = root / source.relative_to(self.corpus)
                if not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(source.read_bytes())
        return self.index(name, root, parent)

    def evaluation_library(self) -> Path:
        return self.part("evaluation", EVALUATION_LIBRARY)

    def written_library(self, name: str) -> Path:
        return self.part(name, WRITTEN_LIBRARIES[name])

    def authors_requests(self) -> list[Json]:
        """Those with a relevant skill. Each gets the `fold` of its repository."""
        requests = [request for request in read_lines(self.data / "queries.jsonl") if request["relevant"]]
        folds = folds_by_size([repository_of(request) for request in requests])
        return [request | {"fold": folds[repository_of(request)]} for request in requests]
