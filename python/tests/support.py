"""What the tests share. They test the installed wheel, with the real model."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sysconfig
import tempfile
import threading
import time
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import skilldb

PROJECT = Path(__file__).resolve().parents[2]
SKILLS = PROJECT / "examples/skills"
COMMAND = str(shutil.which("skilldb", path=sysconfig.get_path("scripts")))
REQUEST, BEST = "my pods keep crashing", "operations/k8s-crash-loops"

posix_only = unittest.skipUnless(os.name == "posix", "it needs signals, fork or a POSIX shell")


def new_folder() -> Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).resolve()


@cache
def example_index() -> Path:
    file = new_folder() / "skills.db"
    skilldb.build(file, [SKILLS], embed="cards")
    return file


def index_copy() -> Path:
    """An index to build over. It carries the model, which saves loading that again."""
    return Path(shutil.copy(example_index(), new_folder()))


def write_skill(root: Path, id: str, description: str, body: str = "Do it.", more: str = "") -> None:
    (root / id).mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {Path(id).name}\ndescription: {description}\n{more}---\n{body}\n"
    (root / id / "SKILL.md").write_text(text, encoding="utf-8")


def command_json(*arguments: str | Path, stdin: str = "") -> Any:
    """What the wheel's own command prints. Exit status 1 means findings."""
    done = subprocess.run([COMMAND, "--json", *arguments], input=stdin.encode(), capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


@contextmanager
def ctrl_c(when: Callable[[], object]) -> Iterator[None]:
    """Sends SIGINT from another thread, which can only run while the call under test has released the GIL."""
    has_ended = threading.Event()

    def send() -> None:
        while not when():
            if has_ended.is_set():
                return
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A job in the background of a shell starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=send).start()
    try:
        yield
    finally:
        has_ended.set()
