"""What the measuring scripts share: the binary, and the benchmark's files."""

import json
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROJECT = Path(__file__).resolve().parent.parent
SKILLDB = PROJECT / "target/release/skilldb"


def run(command: Sequence[str | Path], stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done


def to_lines(values: Iterable[Json]) -> str:
    return "".join(json.dumps(value) + "\n" for value in values)


def from_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line]


def index(root: Path, db: Path, *flags: str) -> Json:
    report: Json = json.loads(run([SKILLDB, "index", root, "--db", db, "--json", *flags]).stdout)
    return report


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, ready for the docs."""

    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"

    print("\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)]) + "\n", flush=True)
