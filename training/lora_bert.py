"""MiniLM with a low-rank update on its linear layers, written for training on a few CPU cores.

Texts of similar length run together, and the frozen weights are in bfloat16 where the CPU is quick at it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

HEADS = 12
WIDTH = 384
LINEAR_LAYERS = [
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *(f"{name}.dense" for name in ("attention.output", "intermediate", "output")),
]
# This many texts of similar length run at once, padded to the longest.
GROUP = 16
PRECISION = torch.bfloat16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else torch.float32


@dataclass(frozen=True)
class Base:
    """A public model, and the layers of it that are tuned. They are its last ones."""

    name: str
    revision: str
    tuned_layers: range


ENGLISH = Base("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", range(6))
# Its first layers align the languages, and stay as they are so that those without training data keep working.
MULTILINGUAL = Base(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    range(6, 12),
)


def is_token(texts: list[list[int]]) -> Tensor:
    return torch.arange(max(map(len, texts))) < torch.tensor([len(text) for text in texts])[:, None]


def padding_of(texts: list[list[int]]) -> Tensor:
    """Added to attention scores, this hides the padding."""
    return torch.where(is_token(texts), 0.0, -1e4)[:, None, None]


class LoraBert:
    def __init__(self, rank: int, base: Base = ENGLISH) -> None:
        self.tuned_layers: Sequence[int] = base.tuned_layers
        self.untuned_states: dict[tuple[int, ...], Tensor] = {}
        weights = load_file(hf_hub_download(base.name, "model.safetensors", revision=base.revision))
        self.frozen = {name: tensor.to(PRECISION) for name, tensor in weights.items()}
        self.tokenizer = Tokenizer.from_file(hf_hub_download(base.name, "tokenizer.json", revision=base.revision))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.delta: dict[str, Tensor] = {}
        for name in (f"encoder.layer.{layer}.{linear}" for layer in base.tuned_layers for linear in LINEAR_LAYERS):
            outputs, inputs = weights[f"{name}.weight"].shape
            self.delta[f"{name}.lora_a"] = (torch.randn(rank, inputs) / inputs**0.5).requires_grad_()
            self.delta[f"{name}.lora_b"] = torch.zeros(outputs, rank, requires_grad=True)

    def save(self, path: Path) -> None:
        """A weight's tuned value is its public one plus `lora_b @ lora_a`."""
        save_file({name: tensor.detach().half() for name, tensor in self.delta.items()}, path)

    def load(self, path: Path, scale: float = 1.0) -> None:
        self.delta = {name: (tensor.float() * scale**0.5).requires_grad_() for name, tensor in load_file(path).items()}

    def start_from(self, path: Path, layers: Sequence[int]) -> None:
        """Makes an earlier update part of the frozen weights, and keeps only these layers."""
        earlier = load_file(path)
        for name in (name.removesuffix(".lora_a") for name in earlier if name.endswith(".lora_a")):
            self.frozen[f"{name}.weight"] += earlier[f"{name}.lora_b"].float() @ earlier[f"{name}.lora_a"].float()
        self.tuned_layers = layers
        self.delta = {name: tensor for name, tensor in self.delta.items() if int(name.split(".")[2]) in layers}

    def tokens(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text[: 8 * limit]).ids
        return ids[: min(limit, len(ids)) - 1] + ids[-1:]

    def embed(self, texts: Sequence[list[int]]) -> Tensor:
        """Unit vectors of tokenised texts."""
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        groups = [order[start : start + GROUP] for start in range(0, len(order), GROUP)]
        vectors = torch.cat([self.embed_group([texts[at] for at in group]) for group in groups])
        return functional.normalize(vectors[torch.tensor(order).argsort()], dim=1)

    def embed_group(self, texts: list[list[int]]) -> Tensor:
        return (self.states(texts)[-1].float() * is_token(texts)[..., None]).sum(1)

    def states(self, texts: list[list[int]]) -> list[Tensor]:
        """Each tuned layer's output, by text and token. Shorter texts are padded."""
        hidden, padding = self.tuned_layers_input(texts), padding_of(texts)
        outputs = []
        for number in self.tuned_layers:
            hidden = self.layer(f"encoder.layer.{number}", hidden, padding)
            outputs.append(hidden)
        return outputs

    def tuned_layers_input(self, texts: list[list[int]]) -> Tensor:
        """The layers before them never change, so each text passes through those once."""
        if self.tuned_layers[0] == 0:
            return self.embeddings(texts)
        if new := [text for text in texts if tuple(text) not in self.untuned_states]:
            hidden = self.embeddings(new)
            for number in range(self.tuned_layers[0]):
                hidden = self.layer(f"encoder.layer.{number}", hidden, padding_of(new))
            for text, rows in zip(new, hidden, strict=True):
                self.untuned_states[tuple(text)] = rows[: len(text)].half()
        return pad_sequence([self.untuned_states[tuple(text)] for text in texts], batch_first=True).to(PRECISION)

    def embeddings(self, texts: list[list[int]]) -> Tensor:
        ids = pad_sequence([torch.tensor(text) for text in texts], batch_first=True)
        hidden = self.frozen["embeddings.word_embeddings.weight"][ids]
        hidden = hidden + self.frozen["embeddings.position_embeddings.weight"][: ids.shape[1]]
        return self.norm("embeddings", hidden + self.frozen["embeddings.token_type_embeddings.weight"][0])

    def layer(self, name: str, hidden: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            self.linear(f"{name}.attention.self.{part}", hidden).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # On a CPU this is several times as fast as the fused routine, whose backward pass is slow.
        scores = query.float() @ key.float().mT * (WIDTH // HEADS) ** -0.5 + padding
        context = (scores.softmax(3) @ value.float()).to(PRECISION)
        attended = self.linear(f"{name}.attention.output.dense", context.transpose(1, 2).flatten(2))
        hidden = self.norm(f"{name}.attention.output", hidden + attended)
        inner = functional.gelu(self.linear(f"{name}.intermediate.dense", hidden))
        return self.norm(f"{name}.output", hidden + self.linear(f"{name}.output.dense", inner))

    def linear(self, name: str, rows: Tensor) -> Tensor:
        flat = rows.flatten(0, 1)
        public = functional.linear(flat, self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"])
        if f"{name}.lora_a" not in self.delta:
            return public.unflatten(0, rows.shape[:2])
        narrow = functional.linear(flat, self.delta[f"{name}.lora_a"].to(PRECISION))
        return torch.addmm(public, narrow, self.delta[f"{name}.lora_b"].to(PRECISION).T).unflatten(0, rows.shape[:2])

    def norm(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = self.frozen[f"{name}.LayerNorm.weight"], self.frozen[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(rows, (WIDTH,), weight, bias, 1e-12)
