"""Measures skilldb beside a peer, in interleaved runs, and prints the tables of docs/performance.md.

    benchmark.py --peer PROGRAM --data FOLDER --corpus FOLDER --work FOLDER [PART...]

The peer has `embed [--precision f32]`, `index ROOT --db FILE [--skill-only]` and `query TEXT|--batch --db FILE`.
The data folder holds chunks.jsonl and queries.jsonl. Run it on a quiet machine, after `cargo build --release`.
"""

import argparse
import json
import math
import os
import re
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from harness import SKILLDB, from_lines, index, run, table, to_lines

ROUNDS = 5
LIBRARIES = ["paulpas__agent-skill-router/skills", "wshobson__agents"]


@dataclass
class Bench:
    peer: Path
    data: Path
    corpus: Path
    work: Path


def timed(command: Sequence[str | Path], stdin: str = "") -> float:
    start = time.perf_counter()
    run(command, stdin)
    return time.perf_counter() - start


def timed_with_memory(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds, and peak resident MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def encoder(bench: Bench) -> None:
    chunks = (bench.data / "chunks.jsonl").read_text()

    def embed(program: Path, precision: str) -> tuple[float, list[list[float]]]:
        done = run([program, "embed", "--precision", precision], chunks)
        speed = float(re.findall(r"(\d+) tokens/s", done.stderr)[-1])
        return speed, [line["vector"] for line in from_lines(done.stdout)]

    rounds = [(embed(bench.peer, "int8"), embed(SKILLDB, "int8")) for _ in range(ROUNDS)]
    results = {
        "peer, int8": [theirs for theirs, _ in rounds],
        "skilldb, int8": [ours for _, ours in rounds],
        "peer, f32": [embed(bench.peer, "f32")],
        "skilldb, f32": [embed(SKILLDB, "f32")],
    }
    reference, baseline = results["peer, f32"][0][1], median(speed for speed, _ in results["peer, int8"])
    rows = []
    for name, runs in results.items():
        pairs = zip(runs[0][1], reference, strict=True)
        cosines = [math.fsum(a * b for a, b in zip(*pair, strict=True)) for pair in pairs]
        speed = median(speed for speed, _ in runs)
        rows.append([name, f"{speed:,.0f}", f"{speed / baseline:.2f}", f"{mean(cosines):.5f}", f"{min(cosines):.5f}"])
    table(["encoder", "tokens/s", "times the peer's int8", "mean cosine", "least cosine"], rows)


def edit_skills(root: Path, count: int) -> None:
    skills = sorted(root.rglob("SKILL.md"))
    for skill in skills[:: len(skills) // count][:count]:
        with skill.open("a") as file:
            file.write(f"\nEdited at {time.time()}.\n")


def fresh_copy(root: Path, bench: Bench) -> Path:
    shutil.rmtree(bench.work / "copy", ignore_errors=True)
    return shutil.copytree(root, bench.work / "copy", symlinks=True)


def job(bench: Bench) -> None:
    columns = []
    for library in LIBRARIES:
        root, db, cards = fresh_copy(bench.corpus / library, bench), bench.work / "job.db", bench.work / "job-cards.db"
        db.unlink(missing_ok=True)
        cards.unlink(missing_ok=True)
        peer, peer_memory = timed_with_memory([bench.peer, "index", root, "--db", bench.work / "job-peer.db"])
        first, memory = timed_with_memory([SKILLDB, "index", root, "--db", db])
        cards_only = timed([SKILLDB, "index", root, "--db", cards, "--embed", "cards"])
        nightly = []
        for _ in range(ROUNDS):
            edit_skills(root, 1)
            nightly.append(timed([SKILLDB, "index", root, "--db", db]))
        with closing(sqlite3.connect(db)) as connection:
            (pairs,) = connection.execute("SELECT count(*) FROM overlaps WHERE jaccard > 0.3").fetchone()
        columns.append(
            {
                "Markdown": f"{sum(path.stat().st_size for path in root.rglob('*.md')) / 1e6:.1f} MB",
                "peer's first run": f"{peer:.0f} s, {peer_memory:.0f} MiB",
                "first run": f"{first:.0f} s, {memory:.0f} MiB: {peer / first:.2f} times as fast",
                "first run, `--embed cards`": f"{cards_only:.1f} s: {peer / cards_only:.0f} times as fast",
                "one skill edited": f"{median(nightly):.2f} s: {median(nightly) / first:.1%} of the first run",
                "file": f"{db.stat().st_size / 1e6:.1f} MB",
                "pairs over 0.30 Jaccard": str(pairs),
            }
        )
    table(["", *LIBRARIES], [[row, *(column[row] for column in columns)] for row in columns[0]])


def query(bench: Bench) -> None:
    """Both indexes are kept, since they take long to build. The peer's leaves out all but SKILL.md, in its favour."""
    theirs = bench.work / "peer.db"
    if not theirs.exists():
        run([bench.peer, "index", bench.corpus, "--db", theirs.with_suffix(".partial"), "--skill-only"])
        theirs.with_suffix(".partial").rename(theirs)
    programs = {"peer": (bench.peer, theirs)}
    for level in ("skill", "all"):
        index(bench.corpus, bench.work / f"{level}.db", "--embed", level)
        programs[f"skilldb, `--embed {level}`"] = (SKILLDB, bench.work / f"{level}.db")

    requests = from_lines((bench.data / "queries.jsonl").read_text())
    batch = requests[::12]
    single: dict[str, list[float]] = {name: [] for name in programs}
    batched: dict[str, list[float]] = {name: [] for name in programs}
    for request in requests[::45]:
        for name, (program, db) in programs.items():
            single[name].append(timed([program, "query", "--db", db, "--", request["query"]]))
    for _ in range(3):
        for name, (program, db) in programs.items():
            batched[name].append(timed([program, "query", "--db", db, "--batch"], to_lines(batch)) / len(batch))

    def cell(times: dict[str, list[float]], name: str) -> str:
        ratio = "" if name == "peer" else f": {median(times['peer']) / median(times[name]):.1f} times as fast"
        return f"{median(times[name]) * 1000:.1f} ms{ratio}"

    table(
        ["", "one query", "each query of a batch"],
        [[name, cell(single, name), cell(batched, name)] for name in programs],
    )


def nightly(bench: Bench) -> None:
    """The whole corpus, from nothing and then with five skills edited. This is the slow part."""
    root, db = fresh_copy(bench.corpus, bench), bench.work / "nightly.db"
    db.unlink(missing_ok=True)
    first, memory = timed_with_memory([SKILLDB, "index", root, "--db", db])
    edit_skills(root, 5)
    again, memory_again = timed_with_memory([SKILLDB, "index", root, "--db", db])
    size = json.loads(run([SKILLDB, "info", "--db", db, "--json"]).stdout)["bytes"]
    cells = [f"{first:.0f} s, {memory:.0f} MiB", f"{again:.1f} s, {memory_again:.0f} MiB: {again / first:.2%}"]
    table(["first run", "five skills edited", "file"], [[*cells, f"{size / 1e6:.0f} MB"]])


PARTS: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (encoder, job, query, nightly)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for flag in ("--peer", "--data", "--corpus", "--work"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.parts or PARTS:
        PARTS[name](Bench(args.peer.absolute(), args.data, args.corpus, args.work))


if __name__ == "__main__":
    main()
