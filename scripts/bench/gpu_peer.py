"""The stack that one would assemble for a GPU: sentence-transformers in half precision, sqlite-vec and FTS5."""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# sentence-transformers sorts all the texts by length before it makes batches of this many.
BATCH = {"cuda": 512, "cpu": 32}
CHUNK_CHARS = 900


def chunks_of(text: str) -> Iterator[str]:
    """Sections, cut between paragraphs."""
    for section in re.split(r"\n(?=#+ )", re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)):
        chunk = ""
        for paragraph in section.split("\n\n"):
            if chunk.strip() and len(chunk) + len(paragraph) > CHUNK_CHARS:
                yield chunk
                chunk = ""
            chunk += paragraph + "\n\n"
        if chunk.strip():
            yield chunk


def load_model(device: str) -> Any:
    from sentence_transformers import SentenceTransformer  # type: ignore[import-not-found, unused-ignore]

    model = SentenceTransformer(MODEL, device=device)
    # Few processors are quick at half precision.
    return model.half() if device == "cuda" else model


def embed(device: str) -> None:
    texts = [json.loads(line)["text"] for line in sys.stdin]
    model = load_model(device)
    model.encode(texts[:8])
    start = time.perf_counter()
    vectors = model.encode(texts, batch_size=BATCH[device])
    seconds = time.perf_counter() - start
    tokens = sum(map(len, model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]))
    print(f"{tokens} tokens, {tokens / seconds:.0f} tokens/s", file=sys.stderr)
    for vector in vectors:
        print(json.dumps({"vector": vector.tolist()}))


def index(device: str, root: Path, target: Path) -> None:
    import apsw
    import sqlite_vec  # type: ignore[import-untyped]

    files = sorted({file for main in root.rglob("SKILL.md") for file in main.parent.rglob("*.md")})
    rows = [(str(file), chunk) for file in files for chunk in chunks_of(file.read_text(errors="replace"))]
    vectors = load_model(device).encode([text for _, text in rows], batch_size=BATCH[device]).astype("float32")
    db = apsw.Connection(str(target))
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    with db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5(file UNINDEXED, text, tokenize=porter)")
        db.execute("CREATE VIRTUAL TABLE vectors USING vec0(vector float[384])")
        db.executemany("INSERT INTO words VALUES (?, ?)", rows)
        db.executemany("INSERT INTO vectors (vector) VALUES (?)", ([vector.tobytes()] for vector in vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=BATCH, required=True)
    parser.add_argument("command", choices=["embed", "index"])
    parser.add_argument("paths", type=Path, nargs="*", help="for `index`, the library and the file to write")
    args = parser.parse_args()
    if args.command == "embed":
        embed(args.device)
    else:
        index(args.device, *args.paths)


if __name__ == "__main__":
    main()
