"""Searches from Python, beside `query --batch`.

With the wheel installed, `python -m bench.from_python INDEX QUERIES` in scripts/ measures any index.
"""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import Bench
from bench.answering import corpus_index
from harness import PROJECT, from_lines, table, to_lines
from wheels import build_wheel, install

REQUESTS = 200
ROUNDS = 5
# The second search is the one that loads the model for good. Neither side is timed on these.
WARM_UP = ["one request", "and another"]


def python(bench: Bench) -> None:
    programs = install(build_wheel(bench.empty("wheel")), bench.work / "venv").absolute()
    files = [corpus_index(bench, "all").absolute(), (bench.data / "queries.jsonl").absolute()]
    subprocess.run([programs / "python", "-m", __name__, *files], cwd=PROJECT / "scripts", check=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_command(db: str, requests: list[str], threads: int) -> float:
    """The batch runs on every core unless it is told otherwise. Its start-up and warm-up are taken off."""
    command = [os.path.join(sysconfig.get_path("scripts"), "skilldb"), "query", "--batch", "--db", db]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}

    def batch(texts: list[str]) -> float:
        lines = to_lines({"query": text} for text in texts).encode()
        return seconds(
            lambda: subprocess.run(command, input=lines, stdout=subprocess.DEVNULL, env=environment, check=True)
        )

    return batch(WARM_UP + requests) - batch(WARM_UP)


def time_python(db: str, requests: list[str], threads: int, as_batch: bool = False) -> float:
    """The index is opened anew, so that it has cached no more than the command has."""
    import skilldb

    with skilldb.Index(db) as index, ThreadPoolExecutor(threads) as pool:
        index.search_batch(WARM_UP, threads=1)
        if as_batch:
            return seconds(lambda: index.search_batch(requests, threads=threads))
        spread = pool.map if threads > 1 else map
        return seconds(lambda: list(spread(index.search, requests)))


def measure(db: str, queries: str) -> None:
    requests = [line["query"] for line in from_lines(Path(queries).read_text())]
    requests = requests[:: max(1, len(requests) // REQUESTS)][:REQUESTS]
    ways: dict[str, Callable[[int], float]] = {
        "`query --batch`": lambda threads: time_command(db, requests, threads),
        "`Index.search`": lambda threads: time_python(db, requests, threads),
        "`Index.search_batch`": lambda threads: time_python(db, requests, threads, as_batch=True),
    }
    rounds = [{name: (way(1), way(2)) for name, way in ways.items()} for _ in range(ROUNDS)]
    rows = [
        [
            name,
            f"{median(times[name][0] for times in rounds) / len(requests) * 1000:.1f} ms",
            f"{median(times[name][0] / times['`query --batch`'][0] for times in rounds):.2f}",
            f"{median(times[name][0] / times[name][1] for times in rounds):.2f}",
        ]
        for name in ways
    ]
    table(["", "A search, on one thread", "Beside the command's", "Throughput of two threads, beside one"], rows)


if __name__ == "__main__":
    measure(*sys.argv[1:])
