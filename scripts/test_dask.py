"""Tests the Dask driver on a real cluster on loopback, with a worker killed in the middle of a shard."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from distributed import LocalCluster

from harness import PROJECT, SKILLDB, index


def busy_worker(cluster: LocalCluster) -> psutil.Process | None:
    workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
    return next((worker for worker in workers if worker.children()), None)


def main() -> None:
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with tempfile.TemporaryDirectory() as temporary, LocalCluster(**settings, silence_logs=50) as cluster:
        folder = Path(temporary)
        root = shutil.copytree(PROJECT / "examples/skills", folder / "skills")
        driver = [sys.executable, str(PROJECT / "scripts/index_with_dask.py"), "--skilldb", str(SKILLDB)]
        driver += ["--shards", "4", "--scheduler", cluster.scheduler_address, "--"]
        job = subprocess.Popen([*driver, "skills"], cwd=folder)
        while not (worker := busy_worker(cluster)):
            assert job.poll() is None, "the job ended before a worker could be killed"
        worker.kill()
        assert job.wait(timeout=300) == 0
        index(root, folder / "single.db")
        assert (folder / "skills.db").read_bytes() == (folder / "single.db").read_bytes()
        assert sorted(path.name for path in folder.iterdir()) == ["single.db", "skills", "skills.db"]

        failed = subprocess.run([*driver, "absent"], cwd=folder, capture_output=True, text=True, check=False)
        assert failed.returncode == 2 and "absent: No such file" in failed.stderr, failed.stderr
        assert (folder / "skills.db").read_bytes() == (folder / "single.db").read_bytes()
    print("dask: ok")


if __name__ == "__main__":
    main()
