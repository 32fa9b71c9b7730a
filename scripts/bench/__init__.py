"""The parts of benchmark.py, and how they time a command."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import from_lines, run


@dataclass
class Bench:
    peer: Path
    released: Path
    data: Path
    corpus: Path
    work: Path
    rounds: int
    device: str

    def requests(self) -> list[str]:
        return [line["query"] for line in from_lines((self.data / "queries.jsonl").read_text())]

    def empty(self, name: str) -> Path:
        """A new, empty folder."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name


def timed(command: Sequence[str | Path], stdin: str = "", timeout: float | None = None) -> float:
    start = time.perf_counter()
    run(command, stdin, timeout)
    return time.perf_counter() - start


def timed_with_memory(command: Sequence[str | Path], worst_exit: int = 0) -> tuple[float, float]:
    """Seconds, and peak resident MiB. A child's peak starts at its parent's size, so keep this process small."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if not 0 <= os.waitstatus_to_exitcode(status) <= worst_exit:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def medians(runs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return median(seconds for seconds, _ in runs), median(memory for _, memory in runs)
