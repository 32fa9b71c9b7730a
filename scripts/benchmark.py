"""Measures skilldb beside a peer, in interleaved runs, and prints the tables of docs/performance.md.

    benchmark.py --peer PROGRAM --data FOLDER --corpus FOLDER --work FOLDER [PART...]

The peer has `embed [--precision f32]`, `index ROOT --db FILE [--skill-only]` and `query TEXT|--batch --db FILE`.
The data folder holds chunks.jsonl and queries.jsonl. Indexes of the whole corpus take long to build, and are kept in
the work folder. Run it on a quiet Linux machine, after `cargo build --release`.
"""

import argparse
from pathlib import Path

from bench import Bench
from bench.agents import freshness, http
from bench.answering import query, serve
from bench.documents import documents
from bench.encoding import encoder
from bench.from_python import python
from bench.indexing import job, nightly
from bench.inputs import inputs
from bench.scale import scale
from bench.sources import sources

PARTS = {
    part.__name__: part
    for part in (encoder, job, nightly, query, freshness, serve, http, scale, inputs, documents, sources, python)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", type=Path, default=Path("peer"), help="for the parts that compare with it")
    for flag in ("--data", "--corpus", "--work"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3, help="of each library's first run")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.parts or PARTS:
        PARTS[name](Bench(args.peer.absolute(), args.data, args.corpus, args.work, args.rounds))


if __name__ == "__main__":
    main()
