"""Questions about 2,000 documents beside the peer's method, and what the documents cost the skills next to them.

The documents are short reference files from nine libraries of the corpus. A model wrote each question in
questions.jsonl from one line drawn at random, before any search was run. Those marked `tuning` set the weights.
"""

import random
import re
import shutil
import sqlite3
from collections import Counter
from pathlib import Path

from bench import Bench
from bench.gpu_peer import chunks_of
from harness import SKILLDB, Json, from_lines, run, table, to_lines

DOCUMENT_LIBRARIES = [
    "AbsolutelySkilled__AbsolutelySkilled",
    "HoangNguyen0403__agent-skills-standard",
    "NVIDIA__skills",
    "UiPath__skills",
    "adobe__skills",
    "magnus919__agent-skills",
    "sickn33__antigravity-awesome-skills",
    "daymade__claude-code-skills",
    "wshobson__agents",
]
# The weights were set beside other skills than these.
SKILL_LIBRARIES = [
    "samber__cc-skills-golang",
    "product-on-purpose__pm-skills",
    "elastic__elastic-docs-skills",
    "iliaal__whetstone",
    "LambdaTest__agent-skills",
    "mongodb__agent-skills",
    "eliasstravik__skills",
    "resend__resend-skills",
    "luongnv89__skills",
    "dfinity__icskills",
]
NOT_DOCUMENTS = {"skill.md", "skill-card.md", "benchmark.md", "changelog.md", "readme.md"}
# A passage is right if it is from the right file and holds this much of the start of the right line.
ANSWER_CHARS = 70


def copy_documents(corpus: Path, folder: Path) -> None:
    by_text: dict[str, Path] = {}
    for path in (path for library in DOCUMENT_LIBRARIES for path in sorted((corpus / library).rglob("*.md"))):
        text = path.read_text(errors="replace")
        is_english = sum(ord(c) > 127 for c in text) <= 0.03 * len(text)
        is_test = {"fixtures", "evals", "test", "tests"} & set(path.relative_to(corpus).parts)
        if path.name.lower() not in NOT_DOCUMENTS and 900 < path.stat().st_size < 5000 and is_english and not is_test:
            by_text.setdefault(text, path)
    for path in random.Random(18).sample(list(by_text.values()), 2000):
        copy = folder / path.relative_to(corpus)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def test_questions() -> list[Json]:
    questions = from_lines(Path(__file__).with_name("questions.jsonl").read_text())
    return [question for question in questions if question["split"] == "test"]


def peer_passages(bench: Bench, folder: Path, questions: list[str]) -> list[list[tuple[str, str]]]:
    """The peer's vectors and FTS5's BM25, both over chunks, joined by reciprocal rank fusion."""
    import numpy  # Other parts measure memory, and need this process to stay small.

    files = sorted(folder.rglob("*.md"))
    chunks = [(path.relative_to(folder).as_posix(), chunk) for path in files for chunk in chunks_of(path.read_text())]
    kept = bench.work / "peer-document-vectors.jsonl"
    if not kept.exists():
        kept.write_text(run([bench.peer, "embed"], to_lines({"text": text} for _, text in chunks)).stdout)
    vectors = numpy.array([line["vector"] for line in from_lines(kept.read_text())])
    asked = from_lines(run([bench.peer, "embed"], to_lines({"text": text} for text in questions)).stdout)
    words = sqlite3.connect(":memory:")
    words.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize=porter)")
    words.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(text for _, text in chunks))
    answers = []
    for question, own in zip(questions, asked, strict=True):
        by_meaning = numpy.argsort(-(vectors @ own["vector"]))[:200].tolist()
        terms = " OR ".join(f'"{word}"' for word in set(re.findall(r"\w\w+", question.lower())))
        by_words = [row[0] for row in words.execute("SELECT rowid FROM words(?) ORDER BY rank LIMIT 50", [terms])]
        fused: Counter[int] = Counter()
        for ranking in (by_meaning, by_words):
            fused.update({chunk: 10**9 // (60 + place) for place, chunk in enumerate(ranking, 1)})
        answers.append([chunks[chunk] for chunk, _ in fused.most_common(5)])
    return answers


def ask(db: Path, questions: list[Json], *flags: str) -> list[Json]:
    lines = to_lines({"query": question["query"]} for question in questions)
    return from_lines(run([SKILLDB, "query", "--batch", "--db", db, *flags], lines).stdout)


def shown(answer: Json) -> list[tuple[str, str]]:
    """Passages in the order in which they are printed. A skill among the results takes one place."""
    passages = []
    for hit in answer["results"]:
        texts = [passage["text"] for passage in hit["passages"]] if hit["kind"] == "document" else [""]
        passages += [(hit["id"].removeprefix("docs/"), text) for text in texts]
    return passages


def documents(bench: Bench) -> None:
    folder, db = bench.empty("documents"), bench.work / "documents.db"
    copy_documents(bench.corpus, folder)
    roots = [f"{library}={bench.corpus / library}" for library in SKILL_LIBRARIES]
    run([SKILLDB, "index", *roots, "--docs", f"docs={folder}", "--embed", "skill", "--db", db])
    questions = test_questions()
    starts = [(folder / q["file"]).read_text().split("\n")[q["line"] - 1].strip()[:ANSWER_CHARS] for q in questions]
    methods = {
        "The peer's method, on the documents alone": peer_passages(bench, folder, [q["query"] for q in questions]),
        "skilldb, `--kind document`": [shown(answer) for answer in ask(db, questions, "--kind", "document")],
        "skilldb, among the skills": [shown(answer) for answer in ask(db, questions)],
    }
    rows = []
    for name, answers in methods.items():
        cases = zip(questions, starts, answers, strict=True)
        marks = [[file == q["file"] and start in text for file, text in passages] for q, start, passages in cases]
        rows.append([name, *(sum(any(mark[:depth]) for mark in marks) / len(marks) for depth in (1, 5))])
    table([f"{len(questions)} questions", "Right passage first", "In the first five"], rows)

    requests = from_lines((bench.data / "queries.jsonl").read_text())
    requests = [line for line in requests if line["relevant"] and line["relevant"][0].split("/")[0] in SKILL_LIBRARIES]
    rows = []
    for name, flags in {"Skills alone": ["--kind", "skill"], "With the documents among the results": []}.items():
        answers_with_labels = list(zip(ask(db, requests, *flags), requests, strict=True))
        marks = [
            [not {hit["id"], *hit["copies"]}.isdisjoint(request["relevant"]) for hit in answer["results"]]
            for answer, request in answers_with_labels
        ]
        rows.append([name, *(sum(any(mark[:depth]) for mark in marks) / len(marks) for depth in (1, 5))])
    table([f"{len(requests)} authors' requests", "Right skill first", "In the first five"], rows)
