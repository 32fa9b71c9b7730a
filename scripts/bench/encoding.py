"""The encoder's speed and accuracy, and the speed of each kernel. The first kernel is the one in use."""

import math
import re
from pathlib import Path
from statistics import mean, median

from bench import Bench
from harness import PROJECT, SKILLDB, from_lines, run, table

ROUNDS = 7
# MiniLM's linear layers, a multiply and an add for each weight.
OPERATIONS_A_TOKEN = 2 * 6 * 384 * (4 * 384 + 2 * 1536)


def encoder(bench: Bench) -> None:
    chunks = (bench.data / "chunks.jsonl").read_text()

    def embed(program: Path, *flags: str) -> tuple[float, list[list[float]]]:
        done = run([program, "embed", *flags], chunks)
        speed = float(re.findall(r"(\d+) tokens/s", done.stderr)[-1])
        return speed, [line["vector"] for line in from_lines(done.stdout)]

    rounds = [(embed(bench.peer), embed(SKILLDB, "--device", "cpu")) for _ in range(ROUNDS)]
    results = {
        "Peer, int8": [theirs for theirs, _ in rounds],
        "skilldb, int8": [ours for _, ours in rounds],
        "Peer, f32": [embed(bench.peer, "--precision", "f32")],
        "skilldb, f32": [embed(SKILLDB, "--precision", "f32")],
    }
    reference, baseline = results["Peer, f32"][0][1], median(speed for speed, _ in results["Peer, int8"])
    rows = []
    for name, runs in results.items():
        pairs = zip(runs[0][1], reference, strict=True)
        cosines = [math.fsum(a * b for a, b in zip(*pair, strict=True)) for pair in pairs]
        speed = median(speed for speed, _ in runs)
        rows.append([name, f"{speed:,.0f}", f"{speed / baseline:.2f}", f"{mean(cosines):.5f}", f"{min(cosines):.5f}"])
    table(["Encoder", "Tokens/s", "Times the peer's int8", "Mean cosine", "Least cosine"], rows)

    test = ["cargo", "test", "--manifest-path", str(PROJECT / "Cargo.toml"), "--release", "--lib", "kernel_speed"]
    printed = run([*test, "--", "--ignored", "--nocapture"]).stdout
    speeds = {name: float(speed) for name, speed in re.findall(r"([\w-]+): (\d+) GOP/s", printed)}
    one_core = median(embed(SKILLDB, "--device", "cpu", "--threads", "1")[0] for _ in range(3))
    speeds["whole encoder"] = one_core * OPERATIONS_A_TOKEN / 1e9
    table(["One core", "GOP/s"], [[name, f"{speed:.0f}"] for name, speed in speeds.items()])
