"""Builds the wheel, and tests it in a clean virtual environment: python/tests, its types, Dask, and the sdist's files."""

import os
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

from harness import PROJECT, SKILLDB, index, run
from wheels import build_sdist, build_wheel, install


def check_types(programs: Path) -> None:
    """A user's mypy sees the installed types, and the stub of the native module is true."""
    example = shutil.copy(PROJECT / "examples/agent_tool.py", ".")
    subprocess.run([programs / "mypy", "--strict", example], check=True)
    subprocess.run([programs / "stubtest", "skilldb._native"], check=True)


def check_the_manual(programs: Path) -> None:
    """Runs the page's examples, one after another."""
    blocks = [block.split("```")[0] for block in (PROJECT / "docs/python.md").read_text().split("```python\n")[1:]]
    shutil.copytree(PROJECT / "examples/skills", "examples/skills")
    index(Path("examples/skills"), Path("yesterday.db"), "--embed", "cards", "--exclude", "git-bisect")
    printed = run([programs / "python", "-c", "".join(blocks)]).stdout
    assert "operations/k8s-crash-loops" in printed and "['engineering/git-bisect']" in printed, printed


def check_dask(programs: Path) -> None:
    """The driver finds the wheel's command, although that is not on the PATH."""
    flags = [str(PROJECT / "examples/skills"), "--embed", "cards"]
    driver = [str(programs / "python"), "-m", "skilldb.dask", "--shards", "2", "--db", "dask.db", "--", *flags]
    subprocess.run(driver, env=os.environ | {"PATH": ""}, check=True)
    run([SKILLDB, "index", *flags, "--db", "single.db"])
    assert Path("dask.db").read_bytes() == Path("single.db").read_bytes()


def check_sdist(folder: Path) -> None:
    """It has every file that a build reads. A whole build would take minutes, so check_installs.py does that."""
    # The files get the present time, so that Cargo cannot take them for ones that it has checked.
    run(["tar", "-xmzf", build_sdist(folder), "-C", folder])
    (unpacked,) = (path for path in folder.iterdir() if path.is_dir())
    needed = ["python/backend.py", "python/skilldb", "pyproject.toml", "LICENSE-*"]
    tracked = run(["git", "-C", PROJECT, "ls-files", *needed]).stdout.splitlines()
    missing = [name for name in tracked if not (unpacked / name).exists()]
    assert tracked and not missing, missing
    with chdir(unpacked):
        run(["cargo", "check", "--release", "--locked", "--workspace", "--target-dir", PROJECT / "target"])


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary):
        folder = Path(temporary)
        wheel = build_wheel(folder / "wheel")
        assert "-abi3-" in wheel.name, wheel
        programs = install(wheel, folder / "venv")
        # So all that tests/cli shows of signals, exit statuses and `setup` holds for the wheel's command too.
        assert (programs / "skilldb").read_bytes() == SKILLDB.read_bytes()
        subprocess.run([programs / "python", "-m", "unittest", "discover", "-s", PROJECT / "python/tests"], check=True)
        check_the_manual(programs)
        run([programs / "pip", "install", f"{wheel}[dask]", "mypy"])
        check_types(programs)
        check_dask(programs)
        check_sdist(folder / "sdist")
    print("wheel: ok")


if __name__ == "__main__":
    main()
