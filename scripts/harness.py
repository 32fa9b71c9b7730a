"""What the measuring scripts share: the binary, and the benchmark's files."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROJECT = Path(__file__).resolve().parent.parent
SKILLDB = Path(os.environ.get("SKILLDB_BINARY", PROJECT / "target/release/skilldb"))


def run(
    command: Sequence[str | Path], stdin: str = "", timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False, timeout=timeout)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done


def report(*args: str | Path) -> Json:
    """Exit status 1 means findings, or a draft that is not ready."""
    done = subprocess.run([SKILLDB, "--json", *args], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    result: Json = json.loads(done.stdout)
    return result


def to_lines(values: Iterable[Json]) -> str:
    return "".join(json.dumps(value) + "\n" for value in values)


def from_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line]


def index(root: Path, db: Path, *flags: str) -> Json:
    report: Json = json.loads(run([SKILLDB, "index", root, "--db", db, "--json", *flags]).stdout)
    return report


@contextmanager
def http_server(db: Path, *flags: str) -> Iterator[tuple[int, int]]:
    """Serves on a free loopback port, and gives that port and the process id."""
    command: list[str | Path] = [SKILLDB, "serve", "--db", db, "--http", "0", *flags]
    environment = os.environ | {"SKILLDB_TOKEN": "", "XDG_STATE_HOME": str(db.parent)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = server.stderr.readline()
            assert line.startswith("Serving"), line
            yield int(line.rsplit(":", 1)[1].split("/")[0]), server.pid
        finally:
            server.terminate()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, ready for the docs."""

    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"

    print("\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)]) + "\n", flush=True)
