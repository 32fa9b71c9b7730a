"""Several nights of one skilldb.toml: ten Git repositories on a loopback server, an archive and 2,000 documents."""

import filecmp
import json
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

from bench import Bench
from bench.documents import SKILL_LIBRARIES, ask, copy_documents, test_questions
from harness import PROJECT, SKILLDB, Json, from_lines, run, table

ARCHIVED = "obra__superpowers"
SHARDS = 3


def commit_copy(library: Path, repository: Path) -> None:
    shutil.copytree(library, repository)
    git: list[str | Path] = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in ("init -q -b main", "add -A -f", "commit -q -m Import"):
        run([*git, *command.split()])


@contextmanager
def git_server(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # `git daemon` would start this as a child, which outlives it.
    daemon = Path(run(["git", "--exec-path"]).stdout.strip()) / "git-daemon"
    options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", f"--base-path={folder}"]
    with subprocess.Popen([daemon, *options], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"git://127.0.0.1:{port}"
        finally:
            server.terminate()


def index(*flags: str | Path) -> Json:
    report: Json = json.loads(run([SKILLDB, "index", "--json", *flags]).stdout)
    return report


def night(name: str, requests: list[Json], answers: list[Json]) -> list[object]:
    """Runs one night in shards, with Dask and as a whole, each from the last night's file."""
    shutil.copy("skills.db", "last.db")
    shutil.copy("skills.db", "dask.db")
    run(
        [
            sys.executable,
            PROJECT / "scripts/index_with_dask.py",
            "--skilldb",
            SKILLDB,
            f"--shards={SHARDS}",
            "--db=dask.db",
        ]
    )
    for shard in range(1, SHARDS + 1):
        index("--shard", f"{shard}/{SHARDS}", "--db", f"{shard}.db")
    run([SKILLDB, "merge", *(f"{shard}.db" for shard in range(1, SHARDS + 1)), "--db", "merged.db"])
    report = index()
    same = sum(now == was for now, was in zip(ask(Path("skills.db"), requests), answers, strict=True))
    alike = [filecmp.cmp("skills.db", other, shallow=False) for other in ("last.db", "merged.db", "dask.db")]
    return [name, report["embedded"], len(report["stale"]), f"{same} of {len(requests)}", *alike]


def sources(bench: Bench) -> None:
    folder = bench.empty("sources").absolute()
    for library in SKILL_LIBRARIES:
        commit_copy(bench.corpus / library, folder / "served" / library)
    shutil.make_archive(str(folder / ARCHIVED), "gztar", bench.corpus, ARCHIVED)
    copy_documents(bench.corpus, folder / "docs")
    requests = test_questions() + from_lines((bench.data / "queries.jsonl").read_text())[::10]
    # The `documents` part has embedded most of this text.
    earlier = [f"--reuse-from={file.absolute()}" for file in bench.work.glob("documents.db")]
    cache = patch.dict("os.environ", SKILLDB_CACHE=str(folder / "cache"))
    with git_server(folder / "served") as server, cache, chdir(folder):
        roots = [*(f"{server}/{library}#main" for library in SKILL_LIBRARIES), f"{ARCHIVED}.tar.gz"]
        Path("skilldb.toml").write_text(f'roots = {roots}\ndocs = ["docs"]\nembed = "skill"\non_broken = "keep"\n')
        first = index(*earlier)
        counts = ["skills", "documents", "chunks"]
        table(["sources", *counts], [[len(first["sources"]), *(first[count] for count in counts)]])
        answers = ask(Path("skills.db"), requests)
        rows = [night("Nothing changed", requests, answers)]
        (folder / "served" / SKILL_LIBRARIES[0]).rename(folder / "away")
        rows.append(night("One repository out of reach", requests, answers))
        (folder / "away").rename(folder / "served" / SKILL_LIBRARIES[0])
    same_bytes = [f"Same bytes as {other}" for other in ("last night", "merged shards", "Dask")]
    table(["Night", "Embedded", "Stale", "Same answers", *same_bytes], rows)
