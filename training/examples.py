"""The encoder's training examples: skills, and requests that should or should not reach them."""

import argparse
import random
import re
import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from corpus import WRITTEN, read_lines, real_prompts, relabelled

# A few repositories hold most of the authors' requests, and would otherwise set the style.
REQUESTS_PER_SKILL = 4
REQUESTS_PER_REPOSITORY = 400
# These repositories' requests are strings of keywords, or hold a trigger by design.
UNNATURAL = ("PranavNagrecha__", "garrytan__")
# A description that shares this much of its words with a held-out one is taken for a reworded copy.
COPY_JACCARD = 0.45

REFUSAL = re.compile(
    r"\b(not for|do not use|don't use|do not trigger|does not cover|skip when)\b.*?(\. |$)", re.IGNORECASE
)
WHEN_TO_USE = re.compile(r"when to (use|apply|activate)|use cases|use when", re.IGNORECASE)


@dataclass
class Skill:
    name: str
    description: str
    # Each is a heading path and the text under it.
    chunks: list[tuple[str, str]] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    near_misses: list[str] = field(default_factory=list)

    def card(self) -> str:
        """Close to the card that the indexer embeds."""
        return f"{re.sub('[-_]', ' ', self.name)}: {REFUSAL.sub('', self.description)}"


@dataclass
class Prompt:
    """A prompt from a working session. With no relevant skill, it is talk."""

    text: str
    relevant: list[str]
    acceptable: list[str]


@dataclass
class Examples:
    skills: dict[str, Skill]
    prompts: list[Prompt]
    talk: list[Prompt]


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", text.lower()))


def read_skills(index: Path) -> dict[str, Skill]:
    connection = sqlite3.connect(index)
    rows = connection.execute("SELECT id, name, description FROM skills")
    skills = {id: Skill(name, " ".join(description.split())) for id, name, description in rows}
    for id, heading, text in connection.execute("SELECT skill, heading, text FROM chunks WHERE file = 'SKILL.md'"):
        skills[id].chunks.append((heading, re.sub(r"\A(#.*\n+)+", "", text)))
    return skills


def without_copies(skills: dict[str, Skill], held_out: dict[str, Skill]) -> dict[str, Skill]:
    names = {skill.name for skill in held_out.values()}
    descriptions = [words(skill.description) for skill in held_out.values()]

    def is_copy(skill: Skill) -> bool:
        own = words(skill.description)
        return skill.name in names or any(len(own & other) > COPY_JACCARD * len(own | other) for other in descriptions)

    return {id: skill for id, skill in skills.items() if not is_copy(skill)}


def add_written_requests(skills: dict[str, Skill]) -> None:
    for row in read_lines(WRITTEN / "skills.jsonl"):
        if skill := skills.get(row.pop("skill")):
            skill.near_misses += row.pop("near_miss", [])
            skill.requests += [text for texts in row.values() for text in texts]


def add_authors_requests(skills: dict[str, Skill], data: Path, dice: random.Random) -> None:
    rows = [row for row in read_lines(data / "train.jsonl") if is_english(row["query"])]
    dice.shuffle(rows)
    taken: Counter[str] = Counter()
    for row in rows:
        for id in row["not_relevant"][:1]:
            if id in skills and len(skills[id].near_misses) < REQUESTS_PER_SKILL:
                skills[id].near_misses.append(row["query"])
        for id in row["relevant"][:1]:
            repository = id.split("/")[0]
            has_room = taken[id] < REQUESTS_PER_SKILL and taken[repository] < REQUESTS_PER_REPOSITORY
            if id in skills and has_room and not id.startswith(UNNATURAL):
                skills[id].requests.append(row["query"])
                taken.update([id, repository])


def add_mined_requests(skill: Skill, dice: random.Random) -> None:
    """An item of a "When to use" list is a request in the author's words, and is not on the card."""
    lists = [text for heading, text in skill.chunks if WHEN_TO_USE.search(heading) and "not" not in words(heading)]
    items = [item for text in lists for item in re.findall(r"^[-*] (.{25,160})$", text, re.MULTILINE)]
    skill.requests += dice.sample(items, min(len(items), 1))


def is_english(text: str) -> bool:
    return sum(not letter.isascii() for letter in text) < 0.02 * len(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The three paths that `load` takes, and the file for the trained update."""
    parser.add_argument("data", type=Path, help="the folder with train.jsonl and prompts.jsonl")
    parser.add_argument("training_index", type=Path, help="an index of the training skills")
    parser.add_argument("held_out_index", type=Path, help="an index of the evaluation library, to drop its copies")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")


def load(data: Path, training_index: Path, held_out_index: Path) -> Examples:
    dice = random.Random(0)
    skills = without_copies(read_skills(training_index), read_skills(held_out_index))
    add_written_requests(skills)
    add_authors_requests(skills, data, dice)
    for skill in skills.values():
        if skill.requests:
            add_mined_requests(skill, dice)

    prompts = [Prompt(text, [], []) for text in (WRITTEN / "talk.txt").read_text().splitlines()]
    for topic in read_lines(WRITTEN / "topics.jsonl"):
        prompts += [Prompt(text, topic["skills"], []) for text in topic["requests"]]
    for row in relabelled(real_prompts(data, "encoder"), "training"):
        prompts.append(Prompt(row["query"], row["relevant"], row["acceptable"]))

    named = {id for prompt in prompts for id in prompt.relevant + prompt.acceptable}
    skills = {id: skill for id, skill in skills.items() if len(skill.requests) > 2 or id in named}
    for prompt in prompts:
        prompt.relevant = [id for id in prompt.relevant if id in skills]
        prompt.acceptable = [id for id in prompt.acceptable if id in skills]
    return Examples(skills, [p for p in prompts if p.relevant], [p for p in prompts if not p.relevant])
