"""Installs skilldb in each way that a user can. Outside the checkout, each then indexes a library and answers.

    check_installs.py [--library FOLDER --request TEXT --expect ID] [WAY...]

Each way compiles the crate once. They share a target folder, so its dependencies are compiled once for all.
The Git way installs what is committed, and the others what is on the disk.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import PROJECT, run, table
from wheels import build_sdist, build_wheel, install

FROM_PYTHON = """
import sys, skilldb
skilldb.build("python.db", ["library"], embed="cards")
print(skilldb.Index("python.db").search(sys.argv[1]).results[0].id)
"""


def wheel(folder: Path) -> Path:
    return install(build_wheel(folder / "built"), folder / "installed")


def sdist(folder: Path) -> Path:
    return install(build_wheel(folder / "built", build_sdist(folder)), folder / "installed")


def crate(folder: Path) -> Path:
    run(["cargo", "package", "--no-verify", "--allow-dirty", "--locked", "--manifest-path", PROJECT / "Cargo.toml"])
    tarball = max(Path(os.environ["CARGO_TARGET_DIR"]).glob("package/skilldb-*.crate"), key=os.path.getmtime)
    # The files get the present time, so that Cargo cannot take them for ones that it has built.
    run(["tar", "-xmzf", tarball, "-C", folder])
    return cargo_install(folder, "--path", str(folder / tarball.stem))


def git(folder: Path) -> Path:
    return cargo_install(folder, "--git", PROJECT.as_uri())


def cargo_install(folder: Path, *source: str) -> Path:
    run(["cargo", "install", "--locked", "--root", folder / "installed", *source])
    return folder / "installed/bin"


WAYS = {way.__name__: way for way in (wheel, sdist, crate, git)}


def use(programs: Path, home: Path, request: str) -> tuple[int, list[str]]:
    """Gives the number of skills, and the first result by the command and by any Python. The model is downloaded."""
    network = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
    environment = {name: value for name, value in os.environ.items() if name.upper().startswith(network)}
    environment.pop("HF_HUB_CACHE", None)
    environment |= {"HOME": str(home), "PATH": str(programs)}

    def output(*command: str) -> str:
        return subprocess.check_output(command, cwd=home, env=environment, text=True)

    skills = json.loads(output("skilldb", "index", "library", "--embed", "cards", "--json"))["skills"]
    firsts = [json.loads(output("skilldb", "query", "--json", "--", request))["results"][0]["id"]]
    if (programs / "python").exists():
        firsts.append(output("python", "-c", FROM_PYTHON, request).strip())
    return skills, firsts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--library", type=Path, default=PROJECT / "examples/skills")
    parser.add_argument("--request", default="my pods keep crashing")
    parser.add_argument("--expect", default="operations/k8s-crash-loops", metavar="ID", help="the first result")
    parser.add_argument("ways", nargs="*", metavar="WAY", help=f"any of {', '.join(WAYS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.ways) - set(WAYS):
        parser.error(f"no such way: {', '.join(sorted(unknown))}")
    os.environ["CARGO_TARGET_DIR"] = os.path.abspath(os.environ.get("CARGO_TARGET_DIR", PROJECT / "target"))
    rows = []
    for name in args.ways or WAYS:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            shutil.copytree(args.library, folder / "home/library", symlinks=True)
            skills, firsts = use(WAYS[name](folder), folder / "home", args.request)
        if set(firsts) != {args.expect}:
            raise SystemExit(f"{name}: expected {args.expect}, and got {firsts}")
        rows.append([name, skills, args.expect])
    table(["Installed from", "Skills indexed", "First result"], rows)


if __name__ == "__main__":
    main()
