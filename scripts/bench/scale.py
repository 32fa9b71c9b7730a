"""Libraries the size of a public registry, bred from the corpus."""

import json
import random
import re
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import Bench, timed, timed_with_memory
from bench.nights import edit_skills
from harness import SKILLDB, table

SIZES = (5_000, 50_000)
NEIGHBOURS = 10


def breed(corpus: Path, root: Path, count: int) -> None:
    """Each skill joins half of one real skill to half of another, with triggers from their words, and two links."""
    parents = []
    for file in sorted(corpus.rglob("SKILL.md")):
        head, _, body = file.read_text(errors="replace").partition("\n---")
        words = re.findall(r"[\w-]+", head.partition("description:")[2])[:60]
        if len(words) >= 16:
            parents.append((file.parent.name, words, body.partition("\n")[2].split("\n## ")))
    dice = random.Random(count)
    for number in range(count):
        (name, first, front), (_, second, back) = dice.sample(parents, 2)
        words = first[: len(first) // 2] + second[len(second) // 2 :]
        fields = {
            "name": f"{name}-{number}",
            "description": " ".join(words),
            "triggers": [" ".join(words[at : at + 2]) for at in dice.sample(range(len(words) - 1), 6)],
            "related-skills": [f"s{dice.randrange(count)}" for _ in range(2)],
        }
        frontmatter = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        folder = root / f"publisher{number % 500}" / f"s{number}"
        folder.mkdir(parents=True)
        body = "\n## ".join(front[: len(front) // 2 + 1] + back[len(back) // 2 + 1 :])
        (folder / "SKILL.md").write_text(f"---\n{frontmatter}---\n{body}")


def recall(db: Path) -> float:
    """The share of 500 skills' true nearest cards that `overlaps` holds."""
    import numpy as np

    with closing(sqlite3.connect(db)) as connection:
        (count,) = connection.execute("SELECT count(*) FROM skills").fetchone()
        blocks = connection.execute("SELECT vectors FROM card_vectors_vector_chunks00 ORDER BY rowid")
        cards = np.frombuffer(b"".join(block for (block,) in blocks), np.int8).reshape(-1, 384)[:count].astype(float)
        stored = set(connection.execute("SELECT a, b FROM stored_overlaps"))
    cards /= np.linalg.norm(cards, axis=1, keepdims=True)
    found = []
    for skill in range(0, count, count // 500):
        nearest = [int(other) for other in np.argsort(-(cards @ cards[skill]))[: NEIGHBOURS + 1] if other != skill]
        found += [(min(skill, other), max(skill, other)) in stored for other in nearest[:NEIGHBOURS]]
    return sum(found) / len(found)


def scale(bench: Bench) -> None:
    files, runs, nights = [bench.work / f"scale-{size}.db" for size in SIZES], [], []
    with ProcessPoolExecutor(1) as apart:
        for size, db in zip(SIZES, files, strict=True):
            root = bench.empty("bred")
            apart.submit(breed, bench.corpus, root, size).result()
            db.unlink(missing_ok=True)
            command: list[str | Path] = [SKILLDB, "index", root, "--db", db, "--embed", "cards"]
            runs.append(timed_with_memory(command))
            apart.submit(edit_skills, root, 5).result()
            nights.append(timed_with_memory(command))
        recalls = list(apart.map(recall, files))
    pairs = [[timed([SKILLDB, "query", "--db", db, "--", text]) for db in files] for text in bench.requests()[::20]]
    each = [seconds / size for (seconds, _), size in zip(runs, SIZES, strict=True)]
    queries = [median(times) for times in zip(*pairs, strict=True)]
    table(
        ["", *(f"{size:,} skills" for size in SIZES), "Ratio"],
        [
            ["Indexing, for each skill", *(f"{time * 1000:.1f} ms" for time in each), f"{each[1] / each[0]:.2f}"],
            ["Peak memory", *(f"{memory:.0f} MiB" for _, memory in runs), ""],
            ["Five skills changed", *(f"{seconds:.1f} s, {memory:.0f} MiB" for seconds, memory in nights), ""],
            ["File", *(f"{db.stat().st_size / 1e6:.0f} MB" for db in files), ""],
            ["One query", *(f"{time * 1000:.1f} ms" for time in queries), f"{queries[1] / queries[0]:.2f}"],
            ["Recall of the nearest cards", *recalls, ""],
        ],
    )
