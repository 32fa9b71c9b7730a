"""Building the wheel, and installing it where nothing else is."""

import sys
from pathlib import Path

from harness import PROJECT, run


def build_wheel(folder: Path, source: Path = PROJECT) -> Path:
    """Builds it as a user's pip would, from a checkout or an sdist, in a new folder."""
    run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", "--wheel-dir", folder, source])
    (wheel,) = folder.glob("skilldb-*.whl")
    return wheel


def build_sdist(folder: Path) -> Path:
    run([sys.executable, "-m", "build", "--sdist", "--outdir", folder, PROJECT])
    (sdist,) = folder.glob("skilldb-*.tar.gz")
    return sdist


def install(wheel: Path, folder: Path) -> Path:
    """Makes a virtual environment with only the wheel in it, and returns the folder of its programs."""
    run([sys.executable, "-m", "venv", "--clear", folder])
    run([folder / "bin/pip", "install", "--no-index", wheel])
    return folder / "bin"
