"""Random one-layer BERTs. Their vectors mean little, but they are so cheap that they hide no other cost."""

import json
import math
import os
import random
import string
from array import array
from pathlib import Path
from typing import Any

# The narrowest model that every kernel takes.
WIDTH = 32
WINDOW = 64
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]


def write_tiny_model(folder: Path) -> None:
    pieces = [*SYLLABLES, *string.ascii_lowercase, *string.digits]
    vocabulary = ["[UNK]", "[CLS]", "[SEP]", *pieces, *(f"##{piece}" for piece in pieces)]
    tokenizer = {
        "normalizer": {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": {piece: number for number, piece in enumerate(vocabulary)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    write_model(folder, tokenizer, WIDTH, WINDOW)


def write_thin_model(folder: Path) -> None:
    """It has the stock model's tokenizer, window and width, so an index by it has the same chunks and sizes."""
    cache = os.environ.get("HF_HUB_CACHE", Path(os.environ.get("HF_HOME", "~/.cache/huggingface")) / "hub")
    stock = Path(cache).expanduser() / "models--sentence-transformers--all-MiniLM-L6-v2"
    write_model(folder, json.loads(next(stock.glob("snapshots/*/tokenizer.json")).read_text()), 384, 256)


def write_model(folder: Path, tokenizer: dict[str, Any], width: int, window: int) -> None:
    vocabulary = len(tokenizer["model"]["vocab"])
    config = {
        "vocab_size": vocabulary,
        "max_position_embeddings": window,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "hidden_size": width,
        "intermediate_size": WIDTH,
    }
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "model.safetensors").write_bytes(safetensors(tensor_shapes(vocabulary, width, window)))


def tensor_shapes(vocabulary: int, width: int, window: int) -> dict[str, list[int]]:
    tables = {"word": vocabulary, "position": window, "token_type": 2}
    shapes = {f"embeddings.{table}_embeddings.weight": [rows, width] for table, rows in tables.items()}
    linear = {f"attention.{part}": [width, width] for part in ("self.query", "self.key", "self.value", "output.dense")}
    for name, shape in (linear | {"intermediate.dense": [WIDTH, width], "output.dense": [width, WIDTH]}).items():
        shapes |= {f"encoder.layer.0.{name}.weight": shape, f"encoder.layer.0.{name}.bias": shape[:1]}
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]:
        shapes |= {f"{name}.LayerNorm.weight": [width], f"{name}.LayerNorm.bias": [width]}
    return shapes


def safetensors(shapes: dict[str, list[int]]) -> bytes:
    """Only the word embeddings are large, so that texts with the same words get similar vectors."""
    dice = random.Random(0)
    header = {}
    values = array("f")
    for name, shape in shapes.items():
        mean = 1.0 if name.endswith("LayerNorm.weight") else 0.0
        spread = 1.0 if "word_embeddings" in name else 0.01
        start = len(values)
        values.extend(dice.gauss(mean, spread) for _ in range(math.prod(shape)))
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [4 * start, 4 * len(values)]}
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + values.tobytes()
