"""The whole corpus: a first run, and then nights beside release 0.1."""

import filecmp
import hashlib
import json
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from bench import Bench, medians, timed_with_memory
from bench.indexing import first_run
from bench.tiny_model import write_thin_model
from harness import SKILLDB, index, table

NIGHTS = 5


def edit_skills(root: Path, count: int) -> None:
    """Each gets a new section, so that every later chunk has another number."""
    skills = sorted(root.rglob("SKILL.md"))
    for skill in (skills[number * len(skills) // count] for number in range(count)):
        with skill.open("a") as file:
            file.write(f"\n## Notes\n\nThis was last looked over at {time.time()}.\n")


def least_work(sources: list[Path], db: Path) -> float:
    """Seconds to hash the Markdown and to put a copy of the file on the disk."""
    start = time.perf_counter()
    for source in sources:
        hashlib.sha256(source.read_bytes()).digest()
    with Path(shutil.copy(db, db.with_suffix(".copy"))).open() as copy:
        os.fsync(copy.fileno())
    taken = time.perf_counter() - start
    db.with_suffix(".copy").unlink()
    return taken


def nights(bench: Bench) -> None:
    """The first run's time is kept with its file, since it takes long.

    Release 0.1's own first run would take four times as long again. It therefore gets a thin model with vectors and
    tokens like the real one's.
    """
    kept, record = bench.work / "all.db", bench.work / "all.first-run.json"
    if not record.exists():
        record.write_text(json.dumps(first_run(SKILLDB, bench.corpus, kept)))
    first, memory = json.loads(record.read_text())
    print(f"The corpus's first run: {first:.0f} s, {memory:.0f} MiB, {kept.stat().st_size / 1e6:.0f} MB.\n")

    folder, model = bench.empty("nights"), bench.work / "thin-model"
    root, db = shutil.copytree(bench.corpus, folder / "skills", symlinks=True), folder / "skills.db"
    shutil.copy(kept, db)
    if not model.exists():
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_thin_model, model).result()
    commands: list[list[str | Path]] = [
        [SKILLDB, "index", root, "--db", db],
        [bench.released, "index", root, "--db", bench.work / "all-released.db", "--model", model],
    ]
    for command in commands:
        timed_with_memory(command)
    sources = sorted(root.rglob("*.md"))
    rows = []
    for name, edits in {"No change": 0, "Five skills changed": 5}.items():
        rounds, floors = [], []
        for _ in range(NIGHTS):
            before = db.stat().st_mtime_ns
            edit_skills(root, edits)
            rounds.append([timed_with_memory(command) for command in commands])
            floors.append(least_work(sources, db))
            if (db.stat().st_mtime_ns == before) != (edits == 0):
                raise SystemExit(f"{name}: the file was {'not ' if edits else ''}written")
        (ours, our_memory), (released, released_memory) = (medians(runs) for runs in zip(*rounds, strict=True))
        cells = [f"{ours:.2f} s, {our_memory:.0f} MiB", f"{released:.1f} s, {released_memory:.0f} MiB"]
        rows.append([name, *cells, f"{released / ours:.1f}", f"{ours / median(floors):.1f}"])
    table(["Night", "skilldb", "Release 0.1", "Times as fast", "Times the least work"], rows)
    index(root, folder / "rebuilt.db", "--reuse-from", str(db))
    if not filecmp.cmp(db, folder / "rebuilt.db", shallow=False):
        raise SystemExit("the last night's file is not that of a full rebuild")
