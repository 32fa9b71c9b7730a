"""Distils the default model into the passage encoder, which has half its layers and reads only a passage's gist.

The student is to give the teacher's vector for the whole passage. README.md has the steps.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from examples import add_arguments, load
from libraries import PROJECT, skilldb
from lora_bert import WIDTH, LoraBert

# These three are the same in src/model/passages.rs.
LAYERS = [0, 2, 5]
MOST_REPEATS = 2
LONGEST_WORD = 30

PASSAGES = 36000
REQUESTS = 6000
WINDOW = 256
BATCH = 32
# Passages are sorted by length within this many batches, so that little of a batch is padding.
SORTED_BATCHES = 32
# The projection starts as a ridge regression on this many passages, which pulls it towards the identity.
FIRST_PASSAGES = 2000
RIDGE = 0.5
HELD_OUT = 400
# Cosines are multiplied by this before the softmax over requests.
SCALE = 20.0
ORDER_WEIGHT = 0.15


def gist(text: str) -> str:
    seen: Counter[str] = Counter()
    kept = []
    for word in re.findall(r"[^\W_]+", text.lower()):
        seen[word] += 1
        is_hash = len(word) > LONGEST_WORD and word.isascii()
        if seen[word] <= MOST_REPEATS and not is_hash and not word.isnumeric():
            kept.append(word)
    return " ".join(kept)


def teachers_vectors(texts: list[str], kept: Path) -> Tensor:
    if not kept.exists():
        lines = skilldb("embed", "--model", "skills-v1", lines=[{"text": text} for text in texts])
        torch.save(torch.tensor([line["vector"] for line in lines]), kept)
    vectors: Tensor = torch.load(kept)
    return vectors


def batches(tokens: list[list[int]], dice: random.Random) -> list[list[int]]:
    """One pass over the passages that are not held out, as lists of their numbers."""
    order = dice.sample(range(HELD_OUT, len(tokens)), len(tokens) - HELD_OUT)
    found = []
    for start in range(0, len(order), BATCH * SORTED_BATCHES):
        run = sorted(order[start : start + BATCH * SORTED_BATCHES], key=lambda at: len(tokens[at]))
        found += [run[at : at + BATCH] for at in range(0, len(run), BATCH)]
    return dice.sample(found, len(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--work", type=Path, required=True, help="where the teacher's vectors are kept")
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--rank", type=int, default=40)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    dice = random.Random(0)

    skills = load(args.data, args.training_index, args.held_out_index).skills.values()
    passages = dice.sample(sorted({f"{head}\n{text}" for skill in skills for head, text in skill.chunks}), PASSAGES)
    # A section on when not to use a skill is embedded as no text at all.
    passages[-20:] = [""] * 20
    requests = dice.sample([text for skill in skills for text in skill.requests], REQUESTS)
    wanted = teachers_vectors(passages, args.work / "passages.pt")
    asked = teachers_vectors(requests, args.work / "requests.pt")

    student = LoraBert(args.rank)
    student.start_from(PROJECT / "models/skills-v1.safetensors", LAYERS)
    tokens = [student.tokens(gist(text), WINDOW) for text in passages]
    first = slice(HELD_OUT, HELD_OUT + FIRST_PASSAGES)
    with torch.no_grad():
        given = student.embed(tokens[first])
    ridge = RIDGE * torch.eye(WIDTH)
    projection = torch.linalg.solve(given.T @ given + ridge, given.T @ wanted[first] + ridge).T.contiguous()
    student.delta["projection"] = projection.requires_grad_()

    def vectors_of(numbers: list[int]) -> Tensor:
        return functional.normalize(student.embed([tokens[at] for at in numbers]) @ projection.T, dim=1)

    steps = [batch for _ in range(args.passes) for batch in batches(tokens, dice)]
    optimiser = torch.optim.AdamW(student.delta.values(), args.rate, betas=(0.9, 0.98), weight_decay=0.0)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 20, 1 - step / len(steps)))
    for step, batch in enumerate(steps, 1):
        vectors = vectors_of(batch)
        cosine = (vectors * wanted[batch]).sum(1).mean()
        # Which requests a passage is near matters more than the rest of its vector.
        order = functional.kl_div(
            (vectors @ asked.T * SCALE).log_softmax(1),
            (wanted[batch] @ asked.T * SCALE).softmax(1),
            reduction="batchmean",
        )
        optimiser.zero_grad()
        (1 - cosine + ORDER_WEIGHT * order).backward()
        torch.nn.utils.clip_grad_norm_(student.delta.values(), 1.0)
        optimiser.step()
        schedule.step()
        if step % 200 == 0 or step == len(steps):
            with torch.no_grad():
                held_out = (vectors_of(list(range(HELD_OUT))) * wanted[:HELD_OUT]).sum(1).mean()
            print(f"step {step} of {len(steps)}: held-out cosine {held_out:.4f}", flush=True)
            student.save(args.output)


if __name__ == "__main__":
    main()
