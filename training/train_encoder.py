"""Tunes all-MiniLM-L6-v2 for skills, and writes the update that models/ ships. README.md has the steps."""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from examples import Examples, Skill, add_arguments, load, words
from lora_bert import LoraBert
from teacher import Teacher

Item = TypeVar("Item")

# A batch holds this many groups of neighbouring skills, which are each other's hard negatives.
GROUPS = 8
GROUP_SKILLS = 5
NEIGHBOURHOOD = 8
REQUESTS_PER_SKILL = 5
SESSION_PROMPTS = 14
TALK = 28
NEAR_MISSES = 16
CHUNKS = 16
REQUEST_TOKENS = 48
CARD_TOKENS = 96
CHUNK_TOKENS = 88
# This share of requests gets a line of talk beside it, as prompts in a session do.
NOISY_SHARE = 0.08

# Cosines are multiplied by this before the softmax.
SCALE = 20.0
# "No skill" competes in every softmax with this cosine, which gives cosines a meaning of their own.
NO_SKILL_COSINE = 0.35
# Skills whose cards the teacher finds this alike are taken to do the same job, and are not each other's negatives.
SAME_JOB_COSINE = 0.74
CHUNK_WEIGHT = 0.4
HEADING_WEIGHT = 0.3
# A second run wins back what the first forgot of plain documents, starting from this share of its update.
RESTART_SCALE = 0.75
RETAINED_CHUNKS = 14
RETAINED_CHUNK_TOKENS = 200
RETAINED_PROMPTS = 32
QUESTION_FORMS = [
    "{}",
    "How do I do {}?",
    "What is {}?",
    "Why does {} not work?",
    "How can I use {}?",
    "Is there a way to {}?",
]
NO_SKILL = -1
EXCLUDED = -1e4


@dataclass
class Batch:
    skills: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    # For each request, its skill's place in `skills`, or NO_SKILL.
    targets: list[int] = field(default_factory=list)
    # For each request, which of all the skills may serve as its negatives.
    negatives: list[Tensor] = field(default_factory=list)

    def add(self, request: str, skill: str | None, negatives: Tensor) -> None:
        if skill is not None and skill not in self.skills:
            self.skills.append(skill)
        self.requests.append(request)
        self.targets.append(NO_SKILL if skill is None else self.skills.index(skill))
        self.negatives.append(negatives)


class Sampler:
    def __init__(self, examples: Examples, teacher: Teacher, seed: int) -> None:
        self.examples = examples
        self.dice = random.Random(seed)
        self.ids = list(examples.skills)
        self.place = {id: at for at, id in enumerate(self.ids)}
        cards = teacher.embed([skill.card() for skill in examples.skills.values()])
        self.cosines = cards @ cards.T
        self.unused = {id: self.endless(skill.requests) for id, skill in examples.skills.items()}
        self.prompts = self.endless(examples.prompts)
        self.talk = self.endless(examples.talk)
        self.waiting: list[str] = []

    def endless(self, items: list[Item]) -> Iterator[Item]:
        while items:
            yield from self.dice.sample(items, len(items))

    def unlike(self, ids: list[str]) -> Tensor:
        """Which skills do a different job from all of these."""
        return (self.cosines[[self.place[id] for id in ids]] < SAME_JOB_COSINE).all(0)

    def group(self) -> list[str]:
        """Neighbours that have not had their turn in this pass over the skills."""
        if not self.waiting:
            self.waiting = [id for id in self.ids if self.examples.skills[id].requests]
            self.dice.shuffle(self.waiting)
        first = self.waiting.pop()
        cosines = self.cosines[self.place[first]].tolist()
        others = [id for id in self.waiting if cosines[self.place[id]] < SAME_JOB_COSINE]
        nearest = sorted(others, key=lambda id: -cosines[self.place[id]])[:NEIGHBOURHOOD]
        chosen = self.dice.sample(nearest, min(len(nearest), GROUP_SKILLS - 1))
        self.waiting = [id for id in self.waiting if id not in chosen]
        return [first, *chosen]

    def batch(self) -> Batch:
        batch = Batch()
        for id in (id for _ in range(GROUPS) for id in self.group()):
            for _ in range(min(REQUESTS_PER_SKILL, len(self.examples.skills[id].requests))):
                batch.add(next(self.unused[id]), id, self.unlike([id]))
        missed = [(id, text) for id in batch.skills for text in self.examples.skills[id].near_misses]
        for id, text in self.dice.sample(missed, min(len(missed), NEAR_MISSES)):
            # Another skill may well be right for it.
            batch.add(text, None, torch.arange(len(self.ids)) == self.place[id])
        for prompt in (next(self.prompts) for _ in range(SESSION_PROMPTS)):
            present = [id for id in prompt.relevant if id in batch.skills]
            skill = self.dice.choice(present or prompt.relevant)
            batch.add(prompt.text, skill, self.unlike(prompt.relevant + prompt.acceptable))
        for prompt in (next(self.talk) for _ in range(TALK)):
            batch.add(prompt.text, None, self.unlike(prompt.acceptable))
        return batch

    def noisy(self, request: str) -> str:
        if self.dice.random() >= NOISY_SHARE:
            return request
        aside = " ".join(self.dice.choice(self.examples.talk).text.split()[:14])
        return ". ".join(self.dice.sample([request, aside], 2))

    def chunk(self, skill: Skill, requests: list[str]) -> tuple[str, str]:
        """One of the three chunks that share most words with the requests."""
        asked = words(" ".join(requests))
        ranked = sorted(skill.chunks, key=lambda chunk: -len(asked & words(chunk[0] + " " + chunk[1][:400])))
        return self.dice.choice(ranked[:3] or [(skill.name, skill.description)])


def card_loss(cosines: Tensor, allowed: Tensor, targets: Tensor) -> Tensor:
    scores = torch.cat([cosines, torch.full((len(cosines), 1), NO_SKILL_COSINE)], 1) * SCALE
    scores = scores.masked_fill(~functional.pad(allowed, (0, 1), value=True), EXCLUDED)
    return functional.cross_entropy(scores, targets % scores.shape[1])


def teacher_loss(cosines: Tensor, teachers: Tensor) -> Tensor:
    """How far the order of the cards is from the teacher's."""
    return functional.kl_div((cosines * SCALE).log_softmax(1), (teachers * SCALE).softmax(1), reduction="batchmean")


def loss_of(model: LoraBert, sampler: Sampler, teacher: Teacher, teacher_weight: float) -> Tensor:
    batch = sampler.batch()
    skills = [sampler.examples.skills[id] for id in batch.skills]
    targets = torch.tensor(batch.targets)
    allowed = torch.stack(batch.negatives)[:, [sampler.place[id] for id in batch.skills]]
    allowed |= targets[:, None] == torch.arange(len(skills))
    chunks = [
        sampler.chunk(skill, [text for text, target in zip(batch.requests, batch.targets, strict=True) if target == at])
        for at, skill in enumerate(skills[:CHUNKS])
    ]
    texts = [
        [model.tokens(sampler.noisy(text), REQUEST_TOKENS) for text in batch.requests],
        [model.tokens(skill.card(), CARD_TOKENS) for skill in skills],
        [model.tokens(f"{heading}\n{text}", CHUNK_TOKENS) for heading, text in chunks],
        [model.tokens(heading.split(" > ")[-1], REQUEST_TOKENS) for heading, _ in chunks],
    ]
    vectors = model.embed([text for part in texts for text in part])
    requests, cards, passages, headings = vectors.split([len(part) for part in texts])

    cosines = requests @ cards.T
    loss = card_loss(cosines, allowed, targets)
    # Talk stays away from chunks too.
    on_chunks = targets < len(chunks)
    loss += CHUNK_WEIGHT * card_loss(
        requests[on_chunks] @ passages.T, allowed[on_chunks, : len(chunks)], targets[on_chunks]
    )
    # A chunk keeps its own subject, and does not melt into its skill's.
    loss += HEADING_WEIGHT * functional.cross_entropy(headings @ passages.T * SCALE, torch.arange(len(chunks)))
    taught = [at for at, target in enumerate(batch.targets) if target != NO_SKILL]
    if teacher_weight:
        asked = teacher.embed([batch.requests[at] for at in taught])
        teachers = asked @ teacher.embed([skill.card() for skill in skills]).T
        loss += teacher_weight * teacher_loss(cosines[taught], teachers)
    return loss


def retention_loss(model: LoraBert, stock: LoraBert, sampler: Sampler) -> Tensor:
    """How far passages, questions about them and talk have moved from the stock model's vectors."""
    dice = sampler.dice
    skills = [skill for skill in sampler.examples.skills.values() if skill.chunks]
    chunks = [dice.choice(skill.chunks) for skill in dice.sample(skills, RETAINED_CHUNKS + RETAINED_PROMPTS)]
    passages = [model.tokens(text, RETAINED_CHUNK_TOKENS) for _, text in chunks[:RETAINED_CHUNKS]]
    questions = [dice.choice(QUESTION_FORMS).format(heading.split(" > ")[-1].lower()) for heading, _ in chunks]
    talk = [prompt.text for prompt in dice.sample(sampler.examples.talk, RETAINED_PROMPTS)]
    loss = torch.zeros(())
    for weight, texts in [
        (1.0, passages),
        (1.0, [model.tokens(text, REQUEST_TOKENS) for text in questions]),
        # Talk must still be free to move away from every skill.
        (0.4, [model.tokens(text, REQUEST_TOKENS) for text in talk]),
    ]:
        with torch.no_grad():
            wanted = stock.embed(texts)
        loss = loss + weight * (1 - (model.embed(texts) * wanted).sum(1)).mean()
    return loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--steps", type=int, default=420)
    parser.add_argument("--rank", type=int, default=32)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--teacher-weight", type=float, default=0.0)
    parser.add_argument("--restart", type=Path, help="an earlier output to go on from")
    parser.add_argument("--retention-weight", type=float, default=0.0)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)

    examples = load(args.data, args.training_index, args.held_out_index)
    skills = examples.skills.values()
    requests = [text for skill in skills for text in skill.requests]
    print(f"{len(skills)} skills, {len(requests)} requests, {len(examples.prompts)} prompts, {len(examples.talk)} talk")
    teacher = Teacher(args.output.parent / "teacher.pt")
    sampler = Sampler(examples, teacher, seed=1 if args.restart else 0)
    teacher.save()
    model = LoraBert(args.rank)
    stock = LoraBert(rank=1)
    if args.restart:
        model.load(args.restart, RESTART_SCALE)
    optimiser = torch.optim.AdamW(model.delta.values(), args.rate, betas=(0.9, 0.98), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 10, 1 - step / args.steps))
    losses = []
    for step in range(1, args.steps + 1):
        loss = loss_of(model, sampler, teacher, args.teacher_weight)
        if args.retention_weight:
            loss += args.retention_weight * retention_loss(model, stock, sampler)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.delta.values(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 20 == 0 or step == args.steps:
            print(f"step {step}: loss {sum(losses[-20:]) / len(losses[-20:]):.3f}", flush=True)
            model.save(args.output)
            teacher.save()


if __name__ == "__main__":
    main()
