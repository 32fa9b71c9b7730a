"""Queries, the hook and the MCP server, on the whole corpus."""

import asyncio
import json
import os
import re
import shutil
import time
from pathlib import Path
from statistics import median

from bench import Bench, timed
from harness import SKILLDB, index, run, table, to_lines

SEARCHES = 10_000
REPLACEMENTS = 10


def corpus_index(bench: Bench, level: str) -> Path:
    index(bench.corpus, bench.work / f"{level}.db", "--embed", level)
    return bench.work / f"{level}.db"


def query(bench: Bench) -> None:
    """The peer's index leaves out all but SKILL.md, in its favour."""
    theirs = bench.work / "peer.db"
    if not theirs.exists():
        run([bench.peer, "index", bench.corpus, "--db", theirs.with_suffix(".partial"), "--skill-only"])
        theirs.with_suffix(".partial").rename(theirs)
    programs = {"Peer": (bench.peer, theirs)}
    programs |= {f"skilldb, `--embed {level}`": (SKILLDB, corpus_index(bench, level)) for level in ("skill", "all")}

    requests = bench.requests()
    batch = [{"query": request} for request in requests[::12]]
    single: dict[str, list[float]] = {name: [] for name in programs}
    batched: dict[str, list[float]] = {name: [] for name in programs}
    for request in requests[::45]:
        for name, (program, db) in programs.items():
            single[name].append(timed([program, "query", "--db", db, "--", request]))
    for _ in range(3):
        for name, (program, db) in programs.items():
            batched[name].append(timed([program, "query", "--db", db, "--batch"], to_lines(batch)) / len(batch))

    def cell(times: dict[str, list[float]], name: str) -> str:
        ratio = "" if name == "Peer" else f": {median(times['Peer']) / median(times[name]):.1f} times as fast"
        return f"{median(times[name]) * 1000:.1f} ms{ratio}"

    table(
        ["", "One query", "Each query of a batch"],
        [[name, cell(single, name), cell(batched, name)] for name in programs],
    )
    hook(bench.work / "all.db", requests[::4])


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
