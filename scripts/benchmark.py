"""Measures skilldb beside a peer and release 0.1, in interleaved runs, and prints the tables of docs/performance.md.

    benchmark.py --peer PROGRAM --released PROGRAM --data FOLDER --corpus FOLDER --work FOLDER [PART...]

The peer has `embed [--precision f32]`, `index ROOT --db FILE` and `query TEXT|--batch --db FILE`. The data folder holds
chunks.jsonl and queries.jsonl. Indexes of the whole corpus take long to build, and are kept in the work folder.
Run it on a quiet Linux machine, after `cargo build --release`. `SKILLDB_BINARY` names another build.
"""

import argparse
import re
from pathlib import Path

from bench import Bench
from bench.agents import freshness, http
from bench.answering import query, serve
from bench.documents import documents
from bench.encoding import encoder
from bench.from_python import python
from bench.gpu import gpu
from bench.indexing import job
from bench.inputs import inputs
from bench.nights import nights
from bench.scale import scale
from bench.sources import sources
from harness import PROJECT, index, report

SPEED_PARTS = {part.__name__: part for part in (encoder, job, nights, query, scale)}
OTHER_PARTS = {part.__name__: part for part in (freshness, serve, http, inputs, documents, sources, python, gpu)}


def describe_machine(bench: Bench) -> None:
    """This also downloads the model, so that no timed run does."""
    db = bench.empty("seed") / "skills.db"
    index(PROJECT / "examples/skills", db, "--embed", "cards")
    names = re.findall(r"^(?:model name|cpu family|model)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(f"Processor: {', '.join(dict.fromkeys(names))}. Kernel: {report('info', '--db', db)['kernel']}.\n")


def main() -> None:
    parts = SPEED_PARTS | OTHER_PARTS
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for flag in ("--peer", "--released"):
        parser.add_argument(flag, type=Path, default=Path(flag[2:]), help="for the parts that compare with it")
    for flag in ("--data", "--corpus", "--work"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3, help="of each library's first run")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="for the part `gpu`")
    about = f"by default {', '.join(SPEED_PARTS)}; the others are {', '.join(OTHER_PARTS)}"
    parser.add_argument("parts", nargs="*", metavar="PART", help=about)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    args.work.mkdir(parents=True, exist_ok=True)
    programs = args.peer.absolute(), args.released.absolute()
    bench = Bench(*programs, args.data, args.corpus, args.work, args.rounds, args.device)
    describe_machine(bench)
    for name in args.parts or SPEED_PARTS:
        parts[name](bench)


if __name__ == "__main__":
    main()
