"""Where the public data lies, and which part of it each step may see."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]
Part = Literal["encoder", "ranker", "test"]

WRITTEN = Path(__file__).resolve().parent / "data"
# No step trains on these repositories' skills. The real prompts and the hard requests are labelled against them.
EVALUATION_LIBRARY = ["anthropics__skills", "obra__superpowers", "wshobson__agents"]


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def real_prompts(data: Path, part: Part) -> list[Json]:
    """Every second repository, by size, is kept for testing.

    The encoder gets two thirds of the largest repository's conversations, and the ranker the rest of the others.
    The two never share a prompt, since the ranker would learn to trust vectors that had seen their labels.
    """
    prompts = read_lines(data / "prompts.jsonl")
    by_size = [source for source, _ in Counter(prompt["source"] for prompt in prompts).most_common()]

    def part_of(prompt: Json) -> Part:
        if prompt["source"] in by_size[1::2]:
            return "test"
        if prompt["source"] == by_size[0] and int(digest(prompt["session"]), 16) % 3:
            return "encoder"
        return "ranker"

    return [prompt for prompt in prompts if part_of(prompt) == part]


def relabelled(prompts: list[Json], library: str) -> list[Json]:
    """The prompts with our labels against another library. The labels name each prompt by its hash."""
    labels = {row["prompt"]: row for row in read_lines(WRITTEN / f"prompt-labels-{library}.jsonl")}
    unlabelled: Json = {"relevant": [], "acceptable": []}
    return [prompt | labels.get(digest(prompt["query"])[:12], unlabelled) for prompt in prompts]
