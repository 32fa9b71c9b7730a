"""What the hook's look at installed skills costs, and the HTTP server under load."""

import asyncio
import json
import os
import re
import resource
import shutil
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from statistics import median

from bench import Bench
from bench.answering import REPLACEMENTS, SEARCHES, corpus_index
from harness import SKILLDB, http_server, index, table

INSTALLED = 1000
CLIENTS = 16


def freshness(bench: Bench) -> None:
    """A copy of the file has no ledger, so the hook on that does all but the check and the client's rules.

    With only cards embedded the rest of the call is at its quickest, so the check's share is at its largest.
    """
    home = bench.empty("home").absolute()
    skills = home / ".claude/skills"
    folders = {file.parent.name: file.parent for file in sorted(bench.corpus.rglob("SKILL.md"))}
    for name, folder in list(folders.items())[:: len(folders) // INSTALLED][:INSTALLED]:
        (skills / name).mkdir(parents=True)
        shutil.copy(folder / "SKILL.md", skills / name)
    cache = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))

    def timed(*arguments: str | Path, stdin: str = "") -> tuple[float, float]:
        """Seconds on the clock, and of CPU time."""
        start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        environment = {"HOME": str(home), "HF_HOME": cache}
        command = [SKILLDB, *arguments]
        subprocess.run(command, input=stdin, cwd=home, env=environment, text=True, capture_output=True, check=True)
        return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    timed("index", "--installed", "--db", "installed.db", "--embed", "cards")
    shutil.copy(home / "installed.db", home / "plain.db")
    pairs = []
    for number, request in enumerate(bench.requests()[::9]):
        # Whichever goes second finds the caches warm, so they take turns.
        order, event = -1 if number % 2 else 1, json.dumps({"prompt": request})
        files = ["installed.db", "plain.db"][::order]
        pairs.append([timed("hook", "--agent", "claude", "--db", db, stdin=event) for db in files][::order])
    rows = [
        [name, f"{median(plain[at] for _, plain in pairs) * 1000:.1f} ms", median(a[at] / b[at] for a, b in pairs)]
        for at, name in enumerate(["On the clock", "CPU time"])
    ]
    table([f"{len(pairs)} pairs", "Without the check", "With it, as a ratio"], rows)


def search_all(port: int, requests: list[str], clients: int) -> tuple[int, float, float]:
    """Shares the requests among official clients. Returns the failures, and when the searches began and ended."""
    from mcp import Client

    async def one(share: list[str]) -> tuple[int, float, float]:
        async with Client(f"http://127.0.0.1:{port}/mcp") as client:
            start = time.time()
            errors = [(await client.call_tool("search_skills", {"query": text})).is_error for text in share]
            return sum(errors), start, time.time()

    async def together() -> list[tuple[int, float, float]]:
        return await asyncio.gather(*(one(requests[first::clients]) for first in range(clients)))

    return summed(asyncio.run(together()))


def summed(runs: list[tuple[int, float, float]]) -> tuple[int, float, float]:
    return sum(run[0] for run in runs), min(run[1] for run in runs), max(run[2] for run in runs)


def http(bench: Bench) -> None:
    """The clients share the machine with the server, in two processes so that Python is not the limit."""
    files = [corpus_index(bench, "cards"), bench.work / "fewer.db"]
    index(bench.corpus, files[1], "--embed", "cards", "--exclude", "a*", "--reuse-from", str(files[0]))
    db = Path(shutil.copy(files[0], bench.empty("http") / "skills.db"))
    requests = (bench.requests() * SEARCHES)[:SEARCHES]
    with http_server(db) as (port, server), ProcessPoolExecutor(2) as pool:

        def cpu_seconds() -> float:
            fields = Path(f"/proc/{server}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        def rate(clients: int) -> tuple[float, float]:
            """Searches a second, and the cores that the server kept busy."""
            processes, before = min(2, clients), cpu_seconds()
            shares = [requests[first:480:processes] for first in range(processes)]
            runs = pool.map(search_all, [port] * processes, shares, [clients // processes] * processes)
            failed, start, end = summed(list(runs))
            assert failed == 0
            return 480 / (end - start), (cpu_seconds() - before) / (end - start)

        rate(CLIENTS)
        rounds = [(rate(1), rate(CLIENTS)) for _ in range(bench.rounds)]
        rows = [
            [clients, *(median(pair[side][at] for pair in rounds) for at in (0, 1))]
            for side, clients in enumerate([1, CLIENTS])
        ]
        table(["Clients", "Searches a second", "Cores that the server used"], rows)
        print(f"{CLIENTS} clients get {median(many[0] / one[0] for one, many in rounds):.2f} times one's throughput.\n")

        failed, memory = 0, []
        for turn in range(REPLACEMENTS):
            shares = [requests[2 * turn + half :: 2 * REPLACEMENTS] for half in (0, 1)]
            running = [pool.submit(search_all, port, share, CLIENTS // 2) for share in shares]
            new = Path(shutil.copy(files[(turn + 1) % 2], db.with_suffix(".new")))
            assert wait(running, timeout=1).not_done, "the file must be replaced while searches run"
            new.rename(db)
            failed += sum(run.result()[0] for run in running)
            memory.append(int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{server}/status").read_text())[0]) // 1024)
        cells = [SEARCHES, failed, " ".join(map(str, memory))]
        table(["Searches", "Failed", "Resident MiB after each replacement"], [cells])
