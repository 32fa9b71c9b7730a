"""A random one-layer BERT. Its vectors mean little, but it is so cheap that it hides no other cost."""

import json
import math
import random
import string
from array import array
from pathlib import Path

# The narrowest model that every kernel takes.
WIDTH = 32
WINDOW = 64
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]


def write_tiny_model(folder: Path) -> None:
    pieces = [*SYLLABLES, *string.ascii_lowercase, *string.digits]
    vocabulary = ["[UNK]", "[CLS]", "[SEP]", *pieces, *(f"##{piece}" for piece in pieces)]
    config = {
        "vocab_size": len(vocabulary),
        "max_position_embeddings": WINDOW,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
    }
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
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "model.safetensors").write_bytes(safetensors(tensor_shapes(len(vocabulary))))


def tensor_shapes(vocabulary: int) -> dict[str, list[int]]:
    tables = {"word": vocabulary, "position": WINDOW, "token_type": 2}
    shapes = {f"embeddings.{table}_embeddings.weight": [rows, WIDTH] for table, rows in tables.items()}
    outputs = ["encoder.layer.0.attention.output", "encoder.layer.0.output"]
    linear = [f"encoder.layer.0.attention.self.{part}" for part in ("query", "key", "value")]
    for name in [*linear, *(f"{part}.dense" for part in [*outputs, "encoder.layer.0.intermediate"])]:
        shapes |= {f"{name}.weight": [WIDTH, WIDTH], f"{name}.bias": [WIDTH]}
    for name in ["embeddings", *outputs]:
        shapes |= {f"{name}.LayerNorm.weight": [WIDTH], f"{name}.LayerNorm.bias": [WIDTH]}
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
