"""Kills the indexer at random moments while readers run, and checks that no read is bad and no index is lost.

    check_kills.py [--kills 200] [--seed N]

Each run publishes a new edition, whose number is in the first skill and in the last. One kill in five is a Ctrl-C.
"""

import argparse
import json
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

from harness import PROJECT, SKILLDB, index, run


def write_edition(root: Path, edition: int) -> None:
    for name in ("aaa", "zzz"):
        (root / name).mkdir(exist_ok=True)
        steps = "".join(f"# Step {step}\nStir the {name} pot {edition} times.\n" for step in range(40))
        (root / name / "SKILL.md").write_text(f"---\ndescription: Samovar edition {edition}\n---\n{steps}")


def the_edition(descriptions: list[str]) -> int:
    assert len(descriptions) == 2 and descriptions[0] == descriptions[1], f"a mix of two indexes: {descriptions}"
    return int(descriptions[0].split()[-1])


def by_query(db: Path) -> int:
    answer = json.loads(run([SKILLDB, "query", "samovar edition", "-k", "2", "--json", "--db", db]).stdout)
    return the_edition([result["description"] for result in answer["results"]])


def by_sql(db: Path) -> int:
    with closing(sqlite3.connect(f"{db.as_uri()}?mode=ro", uri=True)) as connection:
        rows = connection.execute("SELECT description FROM skills WHERE id IN ('aaa', 'zzz')")
        return the_edition([description for (description,) in rows])


def keep_reading(read: Callable[[Path], int], db: Path, stop: Event) -> int:
    reads, newest = 0, 0
    while not stop.wait(0.02):
        edition = read(db)
        assert edition >= newest, f"edition {edition} came back after {newest}"
        reads, newest = reads + 1, edition
    return reads


def kill_runs(root: Path, db: Path, kills: int, dice: random.Random) -> Counter[str]:
    """Counts the kills by how far the run had come."""
    stages, published, edition, longest = Counter[str](), 0, 0, 1.0
    while stages.total() < kills:
        edition += 1
        write_edition(root, edition)
        job = subprocess.Popen([SKILLDB, "index", root, "--db", db], stdout=subprocess.DEVNULL)
        start, moment = time.perf_counter(), dice.uniform(0, 1.2 * longest)
        while job.poll() is None and time.perf_counter() - start < moment:
            time.sleep(0.001)
        job.send_signal(signal.SIGINT if dice.random() < 0.2 else signal.SIGKILL)
        status, took = job.wait(), time.perf_counter() - start
        assert status in (0, -signal.SIGKILL, -signal.SIGINT), f"the run after a kill failed with {status}"
        run([SKILLDB, "verify", "--db", db])
        now, left = by_sql(db), {path.suffix for path in db.parent.iterdir()}
        assert now == edition or (now == published and status != 0), f"edition {published} was lost"
        if status == 0:
            assert left == {".db"}, f"a finished run left {left}"
        else:
            stages["published" if now == edition else "writing" if ".building" in left else "starting"] += 1
        published, longest = now, took if status == 0 else max(longest, took)
    return stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    # A job in the background ignores Ctrl-C, and would pass that on to the indexer.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor() as pool:
        root = Path(shutil.copytree(PROJECT / "examples/skills", Path(temporary) / "skills"))
        db, fresh, stop = Path(temporary) / "index/skills.db", Path(temporary) / "fresh.db", Event()
        write_edition(root, 0)
        index(root, db)
        readers = [pool.submit(keep_reading, read, db, stop) for read in (by_query, by_sql)]
        try:
            stages = kill_runs(root, db, args.kills, random.Random(args.seed))
            index(root, db)
        finally:
            stop.set()
        reads = sum(reader.result() for reader in readers)
        index(root, fresh)
        assert db.read_bytes() == fresh.read_bytes() and list(db.parent.iterdir()) == [db]
    print(f"kills: ok. {stages.total()} kills ({dict(stages)}), {reads} reads, none bad")


if __name__ == "__main__":
    main()
