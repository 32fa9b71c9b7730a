"""Tests the Dask driver against a scheduler and workers that run as programs of their own, on loopback."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

import psutil
from distributed import Client

from harness import PROJECT, SKILLDB, index
from index_with_dask import index_in_shards

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# A shard fails for good once it has been on more than this many workers that died.
ALLOWED_FAILURES = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}


@contextmanager
def dask(folder: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a Dask program in `folder`, from where it cannot import the driver."""
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    environment = os.environ | ALLOWED_FAILURES | {"PYTHONPATH": ""}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(folder: Path, size: int) -> Iterator[tuple[Client, list[psutil.Process]]]:
    contact = ["--scheduler-file", str(folder / "scheduler.json")]
    with ExitStack() as stack:
        stack.enter_context(dask(folder, "scheduler", "--port", "0", *contact))
        arguments = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(folder), *contact]
        workers = [stack.enter_context(dask(folder, *arguments)) for _ in range(size)]
        client = stack.enter_context(Client(scheduler_file=contact[1], timeout=120))
        client.wait_for_workers(size, timeout=120)
        yield client, [psutil.Process(worker.pid) for worker in workers]


def driver(client: Client, program: Path, shards: int, root: str) -> list[str]:
    address = client.scheduler_info()["address"]
    options = ["--skilldb", str(program), "--shards", str(shards), "--scheduler", address]
    return [sys.executable, str(PROJECT / "scripts/index_with_dask.py"), *options, "--", root]


def check_a_call_from_python(client: Client, expected: bytes) -> None:
    assert index_in_shards(client, str(SKILLDB), Path("skills.db"), 2, ["skills"]) == 0
    assert Path("skills.db").read_bytes() == expected
    Path("skills.db").unlink()


def check_a_killed_worker_is_replaced(client: Client, workers: list[psutil.Process], expected: bytes) -> None:
    job = subprocess.Popen(driver(client, SKILLDB, 4, "skills"))
    while not (busy := [worker for worker in workers if worker.children()]):
        assert job.poll() is None, "the job ended before a worker could be killed"
        time.sleep(0.005)
    busy[0].kill()
    assert job.wait(timeout=300) == 0
    assert Path("skills.db").read_bytes() == expected
    assert sorted(os.listdir()) == ["skills", "skills.db"]


def check_a_failure_is_reported(command: list[str], cause: str, expected: bytes) -> None:
    failed = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    assert failed.returncode == 2 and cause in failed.stderr and "Traceback" not in failed.stderr, failed.stderr
    assert Path("skills.db").read_bytes() == expected


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        index(shutil.copytree(PROJECT / "examples/skills", folder / "job/skills"), folder / "single.db")
        expected = (folder / "single.db").read_bytes()
        # This stands in for a shard that takes down each worker that runs it.
        fatal = folder / "fatal"
        fatal.write_text('#!/bin/sh\nkill -9 "$PPID"\n')
        fatal.chmod(0o755)
        with cluster(folder, 3) as (client, workers), chdir(folder / "job"):
            check_a_call_from_python(client, expected)
            check_a_killed_worker_is_replaced(client, workers, expected)
            check_a_failure_is_reported(driver(client, SKILLDB, 2, "absent"), "absent: No such file", expected)
            check_a_failure_is_reported(driver(client, fatal, 1, "skills"), "workers died", expected)
    print("dask: ok")


if __name__ == "__main__":
    main()
