"""Indexes a library in shards on a Dask cluster, and merges them.

    python -m skilldb.dask --db skills.db --shards 32 [--scheduler ADDRESS] [-- ROOT... FLAG...]

All after `--` goes to `skilldb index`, which also reads skilldb.toml. Without --scheduler it starts a cluster on this
machine. For Slurm or Kubernetes, pass the address of a dask-jobqueue or dask-kubernetes cluster, or call
`index_in_shards` with its client.
Every worker needs skilldb, and the current folder, the roots and the index's folder at the same paths.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path

from distributed import Client, KilledWorker, LocalCluster

# scripts/index_with_dask.py loads this file alone, so it imports nothing from its package.


def index_in_shards(client: Client, skilldb: str, db: str | os.PathLike[str], shards: int, flags: Sequence[str]) -> int:
    """Returns the merge's exit status. A run that fails keeps its shards, and the next one resumes from them.

    `skilldb` is the program, usually "skilldb". Each machine looks for it beside its Python, and then on its PATH.
    """

    # Nested functions are pickled by value, so the scheduler and the workers need not be able to import this file.
    def program() -> str:
        return shutil.which(skilldb, path=sysconfig.get_path("scripts")) or skilldb

    def run_shard(arguments: list[str], folder: str) -> None:
        command = [program(), *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")

    db = Path(db)
    folder = Path(f"{db.absolute()}.shards")
    files = [str(folder / f"{number}-of-{shards}.db") for number in range(1, shards + 1)]
    reuse = ["--reuse-from", str(db.absolute())] if db.exists() else []
    # A dead worker's skilldb may still be running, so the one that takes over waits for it.
    commands = [
        ["index", *flags, *reuse, "--wait", "--shard", f"{number}/{shards}", "--db", file]
        for number, file in enumerate(files, 1)
    ]
    client.gather(client.map(run_shard, commands, folder=os.getcwd(), retries=1, pure=False))
    guards = [flag for flag in flags if flag == "--allow-shrink"]
    status = subprocess.run([program(), "merge", *files, *guards, "--db", db], check=False).returncode
    if status == 0:
        shutil.rmtree(folder)
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--db", type=Path, default=Path("skills.db"))
    parser.add_argument("--shards", type=int, required=True)
    parser.add_argument("--scheduler", metavar="ADDRESS")
    parser.add_argument("--skilldb", default="skilldb", metavar="PROGRAM")
    parser.add_argument("flags", nargs="*", metavar="ROOT or FLAG")
    args = parser.parse_args()
    # skilldb uses every core, so a worker takes one shard at a time.
    local = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    try:
        with Client(args.scheduler or LocalCluster(**local)) as client:
            return index_in_shards(client, args.skilldb, args.db, args.shards, args.flags)
    except (RuntimeError, OSError, KilledWorker, CancelledError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
