"""Times one-off queries of several binaries or indexes in turns, and prints each one's ratio to the first.

    cd scripts && python3 -m bench.one_off REQUESTS.jsonl BINARY:INDEX BINARY:INDEX...

Run it on a quiet Linux machine.
"""

import argparse
from pathlib import Path
from statistics import median

from bench import timed_with_memory
from harness import from_lines, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("requests", type=Path, help="JSON lines with `query`")
    parser.add_argument("setups", nargs="+", metavar="BINARY:INDEX")
    args = parser.parse_args()
    runs: dict[str, list[tuple[float, float]]] = {setup: [] for setup in args.setups}
    for number, request in enumerate(from_lines(args.requests.read_text())):
        # Whichever goes later finds the caches warm, so they take turns.
        for setup in args.setups[:: -1 if number % 2 else 1]:
            binary, db = setup.split(":")
            runs[setup].append(timed_with_memory([binary, "query", "--db", db, "--", request["query"]]))
    rows = []
    for setup, own in runs.items():
        seconds, mebibytes = zip(*own, strict=True)
        ratio = median(taken / first for taken, (first, _) in zip(seconds, runs[args.setups[0]], strict=True))
        rows.append([setup, f"{median(seconds) * 1000:.1f}", f"{ratio:.2f}", f"{max(mebibytes):.0f}"])
    table(["", "Median ms", "Times the first", "Most MiB"], rows)


if __name__ == "__main__":
    main()
