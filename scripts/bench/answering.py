"""Queries, the hook and the MCP server."""

import asyncio
import json
import math
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from bench import Bench, timed
from harness import SKILLDB, index, table, to_lines

SEARCHES = 10_000
REPLACEMENTS = 10
# A batch that takes this many seconds has hung.
BATCH_TIMEOUT = 40


def corpus_index(bench: Bench, level: str) -> Path:
    index(bench.corpus, bench.work / f"{level}.db", "--embed", level)
    return bench.work / f"{level}.db"


def time_batch(program: Path, db: Path, requests: list[str]) -> float:
    """Seconds for each request. Release 0.1 can deadlock on a processor with VNNI, which counts as for ever."""
    lines = to_lines({"query": request} for request in requests)
    try:
        return timed([program, "query", "--db", db, "--batch"], lines, BATCH_TIMEOUT) / len(requests)
    except subprocess.TimeoutExpired:
        if program == SKILLDB:
            raise
        return math.inf


def query(bench: Bench) -> None:
    """On the files that `job` and `nights` leave."""
    programs = {
        "Peer, 539 skills": (bench.peer, bench.work / "large-peer.db"),
        "Release 0.1, 539 skills": (bench.released, bench.work / "large-released.db"),
        "skilldb, 539 skills": (SKILLDB, bench.work / "large-ours.db"),
        "skilldb, the corpus": (SKILLDB, bench.work / "all.db"),
    }
    requests = bench.requests()
    single: dict[str, list[float]] = {name: [] for name in programs}
    batched: dict[str, list[float]] = {name: [] for name in programs}
    for number, request in enumerate(requests[::24]):
        # Whichever goes later finds the caches warm, so they take turns.
        for name, (program, db) in list(programs.items())[:: -1 if number % 2 else 1]:
            single[name].append(timed([program, "query", "--db", db, "--", request]))
    for _ in range(3):
        for name, (program, db) in programs.items():
            batched[name].append(time_batch(program, db, requests[::6]))

    def cell(times: dict[str, list[float]], name: str) -> str:
        if math.isinf(median(times[name])):
            return "It hangs"
        ratio = median(times["Peer, 539 skills"]) / median(times[name])
        is_compared = name.endswith("skills") and not name.startswith("Peer")
        return f"{median(times[name]) * 1000:.1f} ms" + (f": {ratio:.1f} times as fast" if is_compared else "")

    table(
        ["", "One query", "Each query of a batch"],
        [[name, cell(single, name), cell(batched, name)] for name in programs],
    )
    hook(bench.work / "all.db", requests[::12])


def hook(db: Path, requests: list[str]) -> None:
    ratios = []
    for number, request in enumerate(requests):
        calls: list[tuple[list[str | Path], str]] = [
            ([SKILLDB, "hook", "--db", db], json.dumps({"prompt": request})),
            ([SKILLDB, "query", "--db", db, "--", request], ""),
        ]
        # Whichever goes second finds the caches warm, so they take turns.
        order = -1 if number % 2 else 1
        hooked, queried = [timed(*call) for call in calls[::order]][::order]
        ratios.append(hooked / queried)
    print(f"A hook call takes {median(ratios):.3f} of a query's time: the median of {len(ratios)} pairs.\n")


def server_mebibytes() -> float:
    (child,) = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{child}/status").read_text())[0]) / 1024


async def soak(bench: Bench, files: list[Path]) -> None:
    from mcp import Client, StdioServerParameters

    db, requests = bench.empty("serve") / "skills.db", bench.requests()
    shutil.copy(files[0], db)
    stretch, failed, memory, times = SEARCHES // (REPLACEMENTS + 1), 0, [], []
    async with Client(StdioServerParameters(command=str(SKILLDB), args=["serve", "--db", str(db)])) as client:
        for number in range(1, SEARCHES + 1):
            start = time.perf_counter()
            result = await client.call_tool("search_skills", {"query": requests[number % len(requests)]})
            times.append(time.perf_counter() - start)
            failed += result.is_error
            if number % stretch == 0:
                memory.append(server_mebibytes())
                if len(memory) <= REPLACEMENTS:
                    Path(shutil.copy(files[len(memory) % len(files)], db.with_suffix(".new"))).rename(db)
    cells = [SEARCHES, failed, f"{median(times) * 1000:.1f} ms", " ".join(f"{size:.0f}" for size in memory)]
    table(["Searches", "Failed", "Median", "Resident MiB at the end of each file's turn"], [cells])


def serve(bench: Bench) -> None:
    """Searches through the official client, while the file is replaced by turns with two different ones."""
    asyncio.run(soak(bench, [corpus_index(bench, "all"), corpus_index(bench, "skill")]))
