"""Whole runs of `index`: the first, and the nightly one."""

import json
import shutil
import time
from pathlib import Path
from statistics import median

from bench import Bench, timed, timed_with_memory
from harness import SKILLDB, run, table

LIBRARIES = ["paulpas__agent-skill-router/skills", "wshobson__agents"]
EDITED_RUNS = 5


def edit_skills(root: Path, count: int) -> None:
    skills = sorted(root.rglob("SKILL.md"))
    for skill in skills[:: len(skills) // count][:count]:
        with skill.open("a") as file:
            file.write(f"\nEdited at {time.time()}.\n")


def medians(runs: list[tuple[float, float]]) -> tuple[float, float]:
    return median(seconds for seconds, _ in runs), median(memory for _, memory in runs)


def edited_runs(root: Path, db: Path, skills: int) -> tuple[float, float]:
    runs = []
    for _ in range(EDITED_RUNS):
        edit_skills(root, skills)
        runs.append(timed_with_memory([SKILLDB, "index", root, "--db", db]))
    return medians(runs)


def job(bench: Bench) -> None:
    columns = []
    for library in LIBRARIES:
        root = shutil.copytree(bench.corpus / library, bench.empty("copy") / "skills", symlinks=True)
        theirs, ours, cards_only = [], [], []
        for _ in range(bench.rounds):
            files = bench.empty("job")
            theirs.append(timed_with_memory([bench.peer, "index", root, "--db", files / "peer.db"]))
            ours.append(timed_with_memory([SKILLDB, "index", root, "--db", files / "all.db"]))
            cards_only.append(timed([SKILLDB, "index", root, "--db", files / "cards.db", "--embed", "cards"]))
        (peer, peer_memory), (first, memory), cards = medians(theirs), medians(ours), median(cards_only)
        again, _ = edited_runs(root, files / "all.db", 1)
        columns.append(
            {
                "Markdown": f"{sum(path.stat().st_size for path in root.rglob('*.md')) / 1e6:.1f} MB",
                "Peer's first run": f"{peer:.0f} s, {peer_memory:.0f} MiB",
                "First run": f"{first:.0f} s, {memory:.0f} MiB: {peer / first:.2f} times as fast",
                "First run, `--embed cards`": f"{cards:.1f} s: {peer / cards:.0f} times as fast",
                "One skill edited": f"{again:.2f} s: {again / first:.1%} of the first run",
                "File": f"{(files / 'all.db').stat().st_size / 1e6:.1f} MB",
            }
        )
    table(["", *LIBRARIES], [[row, *(column[row] for column in columns)] for row in columns[0]])


def nightly(bench: Bench) -> None:
    """The whole corpus, from nothing and then with five skills edited. The first run's time is kept with its file."""
    kept, record = bench.work / "all.db", bench.work / "all.first-run.json"
    if not record.exists():
        kept.unlink(missing_ok=True)
        record.write_text(json.dumps(timed_with_memory([SKILLDB, "index", bench.corpus, "--db", kept])))
    first, memory = json.loads(record.read_text())
    folder = bench.empty("copy")
    root, db = shutil.copytree(bench.corpus, folder / "skills", symlinks=True), folder / "skills.db"
    shutil.copy(kept, db)
    again, memory_again = edited_runs(root, db, 5)
    run([SKILLDB, "verify", "--db", db])
    info = json.loads(run([SKILLDB, "info", "--db", db, "--json"]).stdout)
    cells = [f"{first:.0f} s, {memory:.0f} MiB", f"{again:.1f} s, {memory_again:.0f} MiB: {again / first:.2%}"]
    table(
        ["Skills", "First run", "Five skills edited", "File"],
        [[info["skills"], *cells, f"{info['bytes'] / 1e6:.0f} MB"]],
    )
