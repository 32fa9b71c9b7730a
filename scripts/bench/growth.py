"""Runs every command on an input and on one ten times as large, and prints the ratios of CPU time and peak memory.

    cd scripts && python3 -m bench.growth [--only TEXT]...

The inputs are libraries of 2,000 and 20,000 distinct skills, and skills of 1.6 and 16 MiB. It needs no network, and
exits with 1 if any ratio is over twelve. Run it on Linux, after `cargo build --release`.
"""

import argparse
import itertools
import json
import os
import random
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.tiny_model import SYLLABLES, write_tiny_model
from harness import SKILLDB, table, to_lines

MAX_RATIO = 12
# The least time of this many counts, since noise only ever adds.
RUNS = 2
DOMAINS = 5
HUB_EVERY = 500
HUB_LINKS = 1_000
BUILD = "--embed cards --model ../model"
REQUEST = "how do I bake a rye loaf"


@dataclass(frozen=True)
class Job:
    name: str
    arguments: str
    stdin: str = ""
    # A job that makes what later ones read always runs. One that changes files runs only once.
    prepares: bool = False
    changes_files: bool = False


def mcp_session() -> str:
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "growth", "version": "1"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search_skills", "arguments": {"query": REQUEST}}},
    ]
    return to_lines({"jsonrpc": "2.0", **message} for message in messages)


JOBS = [
    Job("index", f"index lib {BUILD} --no-reuse", prepares=True),
    Job("index, again", f"index lib {BUILD}"),
    Job("merge", "merge skills.db --db merged.db"),
    Job("query", f"query '{REQUEST}'"),
    Job("query --probe", f"query --probe '{REQUEST}'"),
    Job("eval", "eval requests.jsonl"),
    Job("embed", "embed --db skills.db", to_lines([{"text": REQUEST}])),
    Job("hook", "hook", json.dumps({"prompt": REQUEST})),
    Job("serve", "serve", mcp_session()),
    Job("list", "list"),
    Job("show", "show d0/first --file SKILL.md"),
    Job("info", "info"),
    Job("verify", "verify"),
    Job("export", "export --all --force -o exported"),
    Job("audit --root", "audit --root lib --write-baseline accepted.json"),
    Job("audit --format sarif", "audit --root lib --format sarif"),
    Job("audit --diff", "audit --root lib --diff"),
    Job("audit, on the index", "audit"),
    Job("suggest", "suggest d0/first"),
    Job("overlap", "overlap"),
    Job("overlap A", "overlap d0/first"),
    Job("overlap A B", "overlap d0/first d1/second"),
    Job("map", "map"),
    Job("map --format html", "map --format html"),
    Job("map CLUSTER", "map d0"),
    Job("budget", "budget 100000000"),
    Job("diff", "diff skills.db skills.db --queries requests.jsonl"),
    Job("audit --fix", "audit --root lib --fix", changes_files=True),
    Job("map --apply-links", "map --root lib --apply-links", changes_files=True),
]


def word(number: int) -> str:
    """Every number has a word of its own, of at least three syllables."""
    syllables: list[str] = []
    while number or len(syllables) < 3:
        number, digit = divmod(number, len(SYLLABLES))
        syllables.append(SYLLABLES[digit])
    return "".join(syllables)


class Prose:
    """Words with the frequencies of a real language, by Zipf's law."""

    def __init__(self) -> None:
        self.dice = random.Random(0)
        self.words = [word(number) for number in range(50_000)]
        self.weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def sentence(self, length: int) -> str:
        return " ".join(self.dice.choices(self.words, cum_weights=self.weights, k=length)) + "."


def write_skill(root: Path, skill: str, description: str, metadata: dict[str, str], body: str) -> None:
    fields = "".join(f"  {key}: {value}\n" for key, value in metadata.items())
    (root / skill).mkdir(parents=True)
    frontmatter = f"name: {Path(skill).name}\ndescription: {description}\nmetadata:\n{fields}"
    (root / skill / "SKILL.md").write_text(f"---\n{frontmatter}---\n{body}\n")


def many_skills(root: Path, count: int) -> None:
    """Each domain is one chain of dependencies, every skill shares one trigger, and some have 1,000 links."""
    prose = Prose()
    names = ["first", "second", *(f"{word(number // 4)}-{word(number)}" for number in range(2, count))]
    for number, name in enumerate(names):
        links = prose.dice.sample(names, HUB_LINKS if number % HUB_EVERY == 0 else number % 3)
        if number % 10 == 1:
            links.append(f"{name}xy")
        own, shared = word(100_000 + number), word(200_000 + number // 3)
        metadata = {"triggers": f"{own}, help with {shared}, everyone", "related-skills": ", ".join(links)}
        if number >= DOMAINS:
            metadata["depends-on"] = names[number - DOMAINS]
        if number % 20 == 2:
            metadata |= {"bridges": "d0", "triggers": f"[{own}, {shared}]"}
        body = f"# {name}\n\n{own} {prose.sentence(30)}"
        write_skill(root, f"d{number % DOMAINS}/{name}", prose.sentence(12), metadata, body)


def one_large_file(root: Path, size: int) -> None:
    prose = Prose()
    sections: list[str] = []
    # The frontmatter and the last section have to fit within the size too.
    room = size - 2_000
    while room > 0:
        term = word(len(sections))
        sections.append(f"## {prose.sentence(2)}\n\n`{term}_x` is **{term.upper()}**. {prose.sentence(60)}\n\n")
        room -= len(sections[-1])
    write_skill(root, "d0/first", prose.sentence(12), {"triggers": "[rye, loaf]"}, "".join(sections))
    write_skill(root, "d1/second", prose.sentence(12), {"triggers": "rye", "related-skills": "first"}, "Knead.")


def run_once(job: Job, folder: Path) -> tuple[float, float]:
    """Returns the CPU seconds and the peak resident MiB."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(job.stdin.encode())
        stdin.seek(0)
        command = [str(SKILLDB), *shlex.split(job.arguments)]
        # Idle threads spin, which would count as CPU time.
        environment = os.environ | {"RAYON_NUM_THREADS": "1"}
        environment.pop("SKILLDB", None)
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            stderr.seek(0)
            raise SystemExit(f"{job.name} failed in {folder}:\n{stderr.read().decode()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def costs(job: Job, small: Path, large: Path) -> list[tuple[float, float]]:
    """The least cost on each input. They take turns, and run equally often, so that noise favours neither."""
    runs = [(run_once(job, small), run_once(job, large)) for _ in range(1 if job.changes_files else RUNS)]
    return [min(own) for own in zip(*runs, strict=True)]


def measure(title: str, write: Callable[[Path, int], None], size: int, jobs: list[Job], work: Path) -> bool:
    """Prints one input's table, and returns whether every ratio is within the limit."""
    small, large = work / f"{write.__name__}-small", work / f"{write.__name__}-large"
    for folder, amount in ((small, size // 10), (large, size)):
        # A child's peak memory starts at its parent's size, so another process does the writing.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write, folder / "lib", amount).result()
        (folder / "requests.jsonl").write_text(to_lines([{"query": REQUEST, "relevant": ["d0/first"]}] * 20))
    rows = []
    within_limit = True
    for job in jobs:
        (small_seconds, small_memory), (seconds, memory) = costs(job, small, large)
        ratios = [seconds / small_seconds, memory / small_memory]
        within_limit &= max(ratios) <= MAX_RATIO
        rows.append([job.name, f"{seconds:.2f}", f"{ratios[0]:.1f}", f"{memory:.0f}", f"{ratios[1]:.1f}"])
    table([title, "CPU seconds", "Times the small input's", "Peak MiB", "Times the small input's"], rows)
    return within_limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", metavar="TEXT", help="run only the jobs with this in their names")
    wanted = parser.parse_args().only or [""]
    jobs = [job for job in JOBS if job.prepares or any(text in job.name for text in wanted)]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_tiny_model(work / "model")
        within_limit = measure("20,000 skills", many_skills, 20_000, jobs, work)
        within_limit &= measure("A 16 MiB file", one_large_file, 16 << 20, jobs, work)
    raise SystemExit(0 if within_limit else 1)


if __name__ == "__main__":
    main()
