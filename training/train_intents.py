"""Trains the classifier that tells a prompt's everyday intent, and writes models/intents.safetensors.

The encoder's last layers keep a text's subject and lose its manner, and "the totals are still off" is a bug report by
its manner alone. So one head reads the tokens after a middle layer. Another reads the final vector, and serves alone
for text in other languages. The prompts that the ranker is fitted on stay unseen.
"""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from corpus import WRITTEN, read_lines, real_prompts
from libraries import PROJECT, skilldb
from lora_bert import GROUP, PRECISION, WIDTH, LoraBert

# These two classes come first, and have no typical request.
TALK = "talk"
SPECIALIST = "specialist"
# src/search/intents/classifier.rs has the same numbers.
LAYERS_READ = 4
GATES = 4
HIDDEN = 128
ASK_TOKENS = 128
BACKGROUND_TOKENS = 64
# Real prompts count most, and the short written ones that the encoder was trained on least.
REAL_SHARE = 2.0
SEEN_SHARE = 0.5
# The real prompts' labels name skills. Each of these stands for an everyday intent.
INTENT_OF_SKILL = {
    "systematic-debugging": "debug",
    "debugging-strategies": "debug",
    "code-review-excellence": "review",
    "requesting-code-review": "review",
    "receiving-code-review": "feedback",
    "brainstorming": "brainstorm",
    "writing-plans": "plan",
    "executing-plans": "execute",
    "test-driven-development": "tests",
    "e2e-testing-patterns": "e2e",
    "git-advanced-workflows": "git",
    "finishing-a-development-branch": "pr",
    "changelog-automation": "changelog",
    "github-actions-templates": "ci",
    "skill-creator": "skill",
}
EPOCHS = 5
BATCH = 32


@dataclass
class Example:
    text: str
    # A text with several intents has an equal part in each.
    intents: list[str]
    share: float


@dataclass
class Encoded:
    # A row for each token of the ask and the background. A last column is 1 for the background's.
    states: Tensor
    vector: Tensor


class Heads(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(WIDTH + 1, HIDDEN)
        self.gates = nn.Linear(HIDDEN, GATES)
        self.by_tokens = nn.Linear(HIDDEN, classes)
        self.by_vector = nn.Linear(WIDTH, classes)

    def forward(self, texts: list[Encoded]) -> tuple[Tensor, Tensor]:
        """Each gate weighs the tokens for its own share of the hidden units."""
        states = nn.utils.rnn.pad_sequence([text.states for text in texts], batch_first=True).float()
        is_padding = torch.arange(states.shape[1]) >= torch.tensor([len(text.states) for text in texts])[:, None]
        hidden = self.hidden(states).relu()
        attention = self.gates(hidden).masked_fill(is_padding[..., None], -1e4).softmax(1)
        pooled = (hidden * attention.repeat_interleave(HIDDEN // GATES, 2)).sum(1)
        by_tokens = self.by_tokens(functional.dropout(pooled, 0.2, self.training))
        return by_tokens, self.by_vector(torch.stack([text.vector for text in texts]))


def written_examples() -> list[Example]:
    rows = [line.split("\t", 1) for line in (WRITTEN / "sessions.tsv").read_text().split("\n") if line]
    examples = [Example(text.replace("\\n", "\n"), [intent], 1.0) for intent, text in rows]
    examples += [Example(text, [TALK], SEEN_SHARE) for text in (WRITTEN / "talk.txt").read_text().splitlines()]
    topics = read_lines(WRITTEN / "topics.jsonl")
    examples += [Example(text, [topic["topic"]], SEEN_SHARE) for topic in topics for text in topic["requests"]]
    general = {id for topic in topics for id in topic["skills"]}
    for row in read_lines(WRITTEN / "skills.jsonl")[::4]:
        if row["skill"] not in general:
            texts = row["casual"] + row["symptom"] + row["plain"][:1]
            examples += [Example(text, [SPECIALIST], SEEN_SHARE) for text in texts]
    return examples


def real_examples(data: Path) -> list[Example]:
    examples = []
    for prompt in real_prompts(data, "encoder"):
        # A relevant skill counts twice.
        names = [id.split("/")[-1] for id in 2 * prompt["relevant"] + prompt["acceptable"]]
        intents = [INTENT_OF_SKILL[name] for name in names if name in INTENT_OF_SKILL]
        examples.append(Example(prompt["query"], intents or [SPECIALIST if prompt["relevant"] else TALK], REAL_SHARE))
    return examples


def encode(texts: list[str], model: LoraBert, index: Path) -> list[Encoded]:
    """The binary splits each text into its ask and its background, as it will when it runs."""
    answers = skilldb("query", "--db", index, "--batch", "--explain", "-k", "1", lines=[{"query": t} for t in texts])
    asks = [tuple(model.tokens(answer["reading"]["ask"], ASK_TOKENS)) for answer in answers]
    pastes = [answer["reading"]["background"] for answer in answers]
    backgrounds = [tuple(model.tokens(paste, BACKGROUND_TOKENS)) if paste else () for paste in pastes]
    distinct = sorted({*asks, *backgrounds} - {()}, key=len)
    states: dict[tuple[int, ...], Tensor] = {(): torch.zeros(0, WIDTH, dtype=PRECISION)}
    vectors = {}
    for start in range(0, len(distinct), GROUP):
        group = distinct[start : start + GROUP]
        layers = model.states([list(tokens) for tokens in group])
        for at, tokens in enumerate(group):
            states[tokens] = layers[LAYERS_READ - 1][at, : len(tokens)].clone()
            vectors[tokens] = functional.normalize(layers[-1][at, : len(tokens)].float().sum(0), dim=0)
    encoded = []
    for ask, background in zip(asks, backgrounds, strict=True):
        flagged = [functional.pad(states[tokens], (0, 1), value=flag) for tokens, flag in ((ask, 0), (background, 1))]
        encoded.append(Encoded(torch.cat(flagged), vectors[ask]))
    return encoded


def train(examples: list[Example], encoded: list[Encoded], classes: list[str]) -> Heads:
    targets = torch.tensor([[e.intents.count(name) / len(e.intents) for name in classes] for e in examples])
    shares = torch.tensor([example.share for example in examples])
    order = sorted(range(len(examples)), key=lambda at: (len(encoded[at].states), random.random()))
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    heads = Heads(len(classes))
    # A unit vector's values are small, so its head needs larger steps.
    token_parameters = [value for name, value in heads.named_parameters() if not name.startswith("by_vector")]
    optimiser = torch.optim.AdamW(
        [
            {"params": token_parameters, "weight_decay": 0.05},
            {"params": heads.by_vector.parameters(), "weight_decay": 0},
        ]
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [3e-3, 2e-2], EPOCHS * len(batches), pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in random.sample(batches, len(batches)):
            logits = torch.cat(heads([encoded[at] for at in batch]))
            losses = functional.cross_entropy(logits, targets[batch].repeat(2, 1), reduction="none")
            optimiser.zero_grad()
            (losses * shares[batch].repeat(2)).mean().backward()
            optimiser.step()
            schedule.step()
    heads.eval()
    return heads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with prompts.jsonl")
    parser.add_argument("index", type=Path, help="an index of a few hundred skills, whose words correct typing slips")
    args = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    model = LoraBert(rank=1)
    model.load(PROJECT / "models/skills-v1.safetensors")

    examples = written_examples() + real_examples(args.data)
    with torch.no_grad():
        encoded = encode([example.text for example in examples], model, args.index)
    centres = {}
    for name in sorted({example.intents[0] for example in examples} - {TALK, SPECIALIST}):
        vectors = [text.vector for example, text in zip(examples, encoded, strict=True) if example.intents == [name]]
        centres[name] = functional.normalize(torch.stack(vectors).sum(0), dim=0)
    classes = [TALK, SPECIALIST, *centres]
    tensors = train(examples, encoded, classes).state_dict() | {"centres": torch.stack(list(centres.values()))}
    save_file(tensors, PROJECT / "models/intents.safetensors", {"classes": " ".join(classes)})


if __name__ == "__main__":
    main()
