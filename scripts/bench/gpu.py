"""A build with the `cuda` feature beside sentence-transformers in half precision: vectors, encoder and whole job.

It needs `pip install sentence-transformers apsw sqlite-vec`. `--device cpu` tries the script itself without a card.
"""

import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import Bench, timed
from harness import SKILLDB, from_lines, index, run, table

PEER = Path(__file__).with_name("gpu_peer.py")
# Both the GPU and the peer have to be this near the vectors that they stand in for.
LEAST_COSINE = 0.99
# The 400 chunks go in this many times, since a card would otherwise be done before it is warm.
REPEATS = {"cuda": 100, "cpu": 1}


def cosine_cells(first: list[list[float]], second: list[list[float]]) -> list[str]:
    import numpy

    a, b = (numpy.array(vectors, float) for vectors in (first, second))
    cosines = (a * b).sum(1) / numpy.linalg.norm(a, axis=1) / numpy.linalg.norm(b, axis=1)
    if not cosines.min() >= LEAST_COSINE:
        raise SystemExit(f"a vector has a cosine of only {cosines.min():.5f} with the one that it stands in for")
    return [f"{cosines.mean():.5f}", f"{cosines.min():.5f}"]


def stored_vectors(db: Path) -> list[list[float]]:
    """Those of the cards and then the chunks. The unused end of a block is zeros."""
    import numpy

    with closing(sqlite3.connect(db)) as connection:
        queries = [f"SELECT vectors FROM {kind}_vectors_vector_chunks00 ORDER BY rowid" for kind in ("card", "chunk")]
        blocks = b"".join(block for query in queries for (block,) in connection.execute(query))
    return [row.tolist() for row in numpy.frombuffer(blocks, numpy.int8).reshape(-1, 384) if row.any()]


def gpu(bench: Bench) -> None:
    device, folder = bench.device, bench.empty("gpu")
    chunks = (bench.data / "chunks.jsonl").read_text()
    ours: list[str | Path] = [SKILLDB, "embed", "--device", device]
    theirs: list[str | Path] = [sys.executable, PEER, "--device", device, "embed"]

    def vectors(command: list[str | Path]) -> list[list[float]]:
        return [line["vector"] for line in from_lines(run(command, chunks).stdout)]

    def speed(command: list[str | Path]) -> float:
        return float(re.findall(r"(\d+) tokens/s", run(command, chunks * REPEATS[device]).stderr)[-1])

    examples = Path(__file__).resolve().parents[2] / "examples/skills"
    for name, own in {"tried": device, "reference": "cpu"}.items():
        index(examples, folder / f"{name}.db", "--device", own)
    tried, reference = (stored_vectors(folder / f"{name}.db") for name in ("tried", "reference"))
    table(
        [f"Vectors on {device}", "Mean cosine", "Least cosine"],
        [
            ["The stock model, against the peer", *cosine_cells(vectors(ours), vectors(theirs))],
            ["An index by the default model, against the processor's", *cosine_cells(tried, reference)],
        ],
    )

    speeds, jobs = [], []
    for _ in range(bench.rounds):
        speeds.append([speed(theirs), speed(ours)])
        files = bench.empty("gpu")
        peer = timed([sys.executable, PEER, "--device", device, "index", bench.corpus, files / "peer.db"])
        jobs.append([peer, timed([SKILLDB, "index", bench.corpus, "--db", files / "skills.db", "--device", device])])
    (their_speed, our_speed), (their_job, our_job) = (map(median, zip(*runs, strict=True)) for runs in (speeds, jobs))
    table(
        [f"On {device}", "Peer", "skilldb", "Times as fast"],
        [
            ["Encoder, tokens/s", f"{their_speed:,.0f}", f"{our_speed:,.0f}", f"{our_speed / their_speed:.2f}"],
            ["First run, start to exit", f"{their_job:.1f} s", f"{our_job:.1f} s", f"{their_job / our_job:.2f}"],
        ],
    )
