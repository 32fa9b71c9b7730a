"""Awkward inputs at two sizes, to show that cost grows no faster than they do."""

import shutil
from collections.abc import Callable

from bench import Bench, timed_with_memory
from harness import PROJECT, SKILLDB, index, table

TRIGGERS = "metadata:\n  triggers: green tea, oolong, kettle, how do i brew tea, help with leaves\n"
# Each gives the bodies of a library of that size.
CASES: dict[str, tuple[int, Callable[[int], list[str]]]] = {
    "A line of {:,} bytes, with no space": (5_000_000, lambda size: ["teapot" * (size // 6)]),
    "A line of {:,} bytes, of words": (5_000_000, lambda size: ["hot tea " * (size // 8)]),
    "A table of {:,} rows": (50_000, lambda size: ["|a|b|\n|-|-|\n" + "".join(f"|{n}|pot|\n" for n in range(size))]),
    "{:,} headings": (10_000, lambda size: ["".join(f"## Step {n}\nStir.\n" for n in range(size))]),
    "{:,} clones that share every trigger": (5_000, lambda size: [f"Brew pot {n}." for n in range(size)]),
}


def inputs(bench: Bench) -> None:
    """At `--embed cards` and with the model at hand, so that the model's own time hides nothing."""
    seed, rows = bench.empty("seed") / "skills.db", []
    index(PROJECT / "examples/skills", seed, "--embed", "cards")
    for name, (size, bodies) in CASES.items():
        runs = []
        for count in (size // 5, size):
            root = bench.empty("awkward")
            for number, body in enumerate(bodies(count)):
                (root / f"tea{number}").mkdir()
                (root / f"tea{number}/SKILL.md").write_text(f"---\ndescription: Brew tea.\n{TRIGGERS}---\n{body}\n")
            db = shutil.copy(seed, root / "skills.db")
            indexed = timed_with_memory([SKILLDB, "index", root, "--db", db, "--embed", "cards", "--allow-shrink"])
            runs.append((indexed, timed_with_memory([SKILLDB, "audit", "--db", db, "--json"], worst_exit=1)))
        cells = [
            f"{seconds:.1f} s, {memory:.0f} MiB: {seconds / fifth:.1f} times"
            for (fifth, _), (seconds, memory) in zip(*runs, strict=True)
        ]
        rows.append([name.format(size), *cells])
    table(["Input", "`index`, beside a fifth of the size", "`audit`, the same"], rows)
