"""Distils the default model into a multilingual one, which then puts any language into the same space.

The student sees a text or its translation, and is to give the teacher's vector for the English. README.md has the steps.
"""

import argparse
import random

import torch
from torch import Tensor
from torch.nn import functional

from corpus import WRITTEN, read_lines
from examples import Examples, add_arguments, is_english, load
from libraries import skilldb
from lora_bert import MULTILINGUAL, WIDTH, LoraBert

# A batch holds this many texts of each sort, cut to this many tokens.
BATCH = {"translations": 96, "requests": 32, "cards": 10, "chunks": 4}
TOKENS = {"translations": 56, "requests": 48, "cards": 96, "chunks": 128}
CHUNKS = 1600
# The projection starts as a ridge regression on this many batches.
FIRST_BATCHES = 24
RIDGE = 0.05
# Cosines are multiplied by this before the softmax over cards.
SCALE = 20.0
ORDER_WEIGHT = 0.15

# What the student reads, and the English that the teacher reads.
Pair = tuple[str, str]


def pairs_by_sort(examples: Examples, dice: random.Random) -> dict[str, list[Pair]]:
    skills = [skill for skill in examples.skills.values() if is_english(skill.description)]
    requests = [text for skill in skills for text in skill.requests]
    requests += [prompt.text[:300] for prompt in examples.prompts + examples.talk]
    chunks = [f"{heading}\n{text}"[:450] for skill in skills for heading, text in skill.chunks]
    return {
        "translations": [(row["text"], row["english"]) for row in read_lines(WRITTEN / "translations.jsonl")],
        "requests": [(text, text) for text in dice.sample(requests, len(requests) // 2)],
        "cards": [(skill.card()[:400], skill.card()[:400]) for skill in skills],
        "chunks": [(text, text) for text in dice.sample(chunks, CHUNKS)],
    }


def teachers_vectors(pairs: dict[str, list[Pair]]) -> dict[str, Tensor]:
    texts = sorted({english for sort in pairs.values() for _, english in sort})
    lines = skilldb("embed", "--model", "skills-v1", lines=[{"text": text} for text in texts])
    return dict(zip(texts, torch.tensor([line["vector"] for line in lines]), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--steps", type=int, default=360)
    parser.add_argument("--rank", type=int, default=32)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    dice = random.Random(0)

    pairs = pairs_by_sort(load(args.data, args.training_index, args.held_out_index), dice)
    teacher = teachers_vectors(pairs)
    cards = torch.stack([teacher[english] for _, english in pairs["cards"]])
    student = LoraBert(args.rank, MULTILINGUAL)
    waiting: dict[str, list[Pair]] = {sort: [] for sort in pairs}

    def next_batch() -> tuple[Tensor, Tensor]:
        """The student's vectors before the projection, and the teacher's."""
        tokens, wanted = [], []
        for sort, count in BATCH.items():
            if len(waiting[sort]) < count:
                waiting[sort] = dice.sample(pairs[sort], len(pairs[sort]))
            for text, english in (waiting[sort].pop() for _ in range(count)):
                tokens.append(student.tokens(text, TOKENS[sort]))
                wanted.append(teacher[english])
        return student.embed(tokens), torch.stack(wanted)

    with torch.no_grad():
        given, wanted = (torch.cat(part) for part in zip(*(next_batch() for _ in range(FIRST_BATCHES)), strict=True))
    projection = torch.linalg.solve(given.T @ given + RIDGE * torch.eye(WIDTH), given.T @ wanted).T.contiguous()
    student.delta["projection"] = projection.requires_grad_()

    optimiser = torch.optim.AdamW(student.delta.values(), args.rate, betas=(0.9, 0.98), weight_decay=0.0)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 10, 1 - step / args.steps))
    cosines = []
    for step in range(1, args.steps + 1):
        given, wanted = next_batch()
        vectors = functional.normalize(given @ projection.T, dim=1)
        cosine = (vectors * wanted).sum(1).mean()
        # The order of the nearest cards matters more than the rest of the vector.
        order = functional.kl_div(
            (vectors @ cards.T * SCALE).log_softmax(1), (wanted @ cards.T * SCALE).softmax(1), reduction="batchmean"
        )
        optimiser.zero_grad()
        (1 - cosine + ORDER_WEIGHT * order).backward()
        torch.nn.utils.clip_grad_norm_(student.delta.values(), 1.0)
        optimiser.step()
        schedule.step()
        cosines.append(cosine.item())
        if step % 20 == 0 or step == args.steps:
            print(f"step {step}: cosine {sum(cosines[-20:]) / len(cosines[-20:]):.3f}", flush=True)
            student.save(args.output)


if __name__ == "__main__":
    main()
