"""The build backend: maturin's, with the `skilldb` binary among the wheel's scripts.

maturin packs a module or a binary, but not both. A console entry point would start Python for every prompt that the
hook sees, and `setup` would write the interpreter's path into agents' settings.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

# pyproject.toml gives maturin the same folder.
DATA = Path("python/wheel-data")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_command() -> str:
    """Returns the binary's path. The module is then linked against the same build of the crate."""
    if not shutil.which("cargo"):
        raise SystemExit("Building skilldb needs Rust's `cargo` on the PATH. https://rustup.rs installs it.")
    command = ["cargo", "build", "--release", "--locked", "--bin=skilldb", "--message-format=json-render-diagnostics"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise SystemExit(done.returncode)
    (binary,) = filter(None, (json.loads(message).get("executable") for message in done.stdout.splitlines()))
    return str(binary)


@contextmanager
def data_folder(with_command: bool) -> Iterator[None]:
    shutil.rmtree(DATA, ignore_errors=True)
    (DATA / "scripts").mkdir(parents=True)
    try:
        if with_command:
            shutil.copy(build_command(), DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def hook(name: str, with_command: bool) -> Callable[..., Any]:
    own: Callable[..., Any] = getattr(maturin, name)
    return data_folder(with_command)(own)


build_wheel = hook("build_wheel", with_command=True)
build_editable = hook("build_editable", with_command=True)
prepare_metadata_for_build_wheel = hook("prepare_metadata_for_build_wheel", with_command=False)
build_sdist = hook("build_sdist", with_command=False)
