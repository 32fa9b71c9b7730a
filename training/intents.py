"""What a prompt's vector alone says, in any library: whether it needs a skill, and for which everyday intent.

Both are learnt from the encoder's own training text, so the prompts that the ranker is fitted on stay unseen.
"""

import numpy as np

from corpus import WRITTEN, Json, read_lines, real_prompts, relabelled
from libraries import Workbench, skilldb
from regression import Floats, fit_logistic, fit_softmax

TALK = "talk"
SPECIALIST = "specialist"
# A real prompt counts as this many written ones.
REAL_SHARE = 3.0


def examples(bench: Workbench) -> list[tuple[str, str, float]]:
    """Each text, with its class and how much it counts."""
    topics = read_lines(WRITTEN / "topics.jsonl")
    rows = [(text, TALK, 1.0) for text in (WRITTEN / "talk.txt").read_text().splitlines()]
    rows += [(text, topic["topic"], 1.0) for topic in topics for text in topic["requests"]]
    general = {id for topic in topics for id in topic["skills"]}
    for row in read_lines(WRITTEN / "skills.jsonl")[::4]:
        if row["skill"] not in general:
            rows += [(text, SPECIALIST, 1.0) for text in row["casual"] + row["symptom"] + row["plain"][:1]]
    for prompt in relabelled(real_prompts(bench.data, "encoder"), "training"):
        served = [topic["topic"] for topic in topics if set(topic["skills"]) & set(prompt["relevant"])]
        if served or not (prompt["relevant"] or prompt["acceptable"]):
            rows.append((prompt["query"], served[0] if served else TALK, REAL_SHARE))
    return rows


def short(vector: Floats, digits: int) -> list[float]:
    return [round(float(value), digits) for value in vector]


def fit_intents(bench: Workbench) -> Json:
    texts, labels, counts = zip(*examples(bench), strict=True)
    lines = [{"text": text[:400]} for text in texts]
    embedded = skilldb("embed", "--db", bench.evaluation_library(), "--role", "query", lines=lines)
    vectors = np.array([[*line["vector"], 1.0] for line in embedded])
    classes, shares = np.array(labels), np.array(counts)
    names = sorted(set(labels))
    weights = fit_softmax(vectors, classes[:, None] == np.array(names), shares, ridge=0.1)
    intents = []
    for name, column in zip(names, weights.T, strict=True):
        intent: Json = {"name": name, "bias": round(float(column[-1]), 2), "weights": short(column[:-1], 1)}
        if name not in (TALK, SPECIALIST):
            intent["centre"] = short(vectors[classes == name, :-1].mean(0), 3)
        intents.append(intent)
    width = vectors.shape[1]
    direction = fit_logistic(vectors, classes != TALK, shares, np.ones(width), np.zeros(width))
    return {"needs_a_skill": short(direction[:-1], 2), "intents": intents}
