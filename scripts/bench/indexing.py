"""First runs of `index` on two libraries, beside the peer and release 0.1."""

from pathlib import Path
from statistics import median

from bench import Bench, medians, timed, timed_with_memory
from harness import SKILLDB, table

LIBRARIES = {"large": "paulpas__agent-skill-router/skills", "small": "wshobson__agents"}


def first_run(program: Path, root: Path, db: Path) -> tuple[float, float]:
    db.unlink(missing_ok=True)
    return timed_with_memory([program, "index", root, "--db", db])


def job(bench: Bench) -> None:
    """The files stay in the work folder, for `query`."""
    columns = []
    for size, library in LIBRARIES.items():
        root = bench.corpus / library
        programs = {"peer": bench.peer, "ours": SKILLDB, "released": bench.released}
        files = {name: bench.work / f"{size}-{name}.db" for name in programs}
        runs: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
        cards_only = []
        for _ in range(bench.rounds):
            for name, program in programs.items():
                runs[name].append(first_run(program, root, files[name]))
            cards_only.append(timed([SKILLDB, "index", root, "--db", bench.empty("job") / "x.db", "--embed", "cards"]))
        peer, peer_memory = medians(runs["peer"])
        column = {
            "Markdown": f"{sum(path.stat().st_size for path in root.rglob('*.md')) / 1e6:.1f} MB",
            "Peer": f"{peer:.0f} s, {peer_memory:.0f} MiB",
        }
        for row, name in {"skilldb": "ours", "Release 0.1": "released"}.items():
            seconds, memory = medians(runs[name])
            column[row] = f"{seconds:.0f} s, {memory:.0f} MiB: {peer / seconds:.2f} times as fast"
        cards, ours, released = median(cards_only), files["ours"].stat().st_size, files["released"].stat().st_size
        column["skilldb, `--embed cards`"] = f"{cards:.1f} s: {peer / cards:.0f} times as fast"
        column["skilldb's file"] = f"{ours / 1e6:.1f} MB: {ours / released:.2f} times release 0.1's"
        columns.append(column)
    table(["First run", *LIBRARIES.values()], [[row, *(column[row] for column in columns)] for row in columns[0]])
