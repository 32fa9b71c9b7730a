"""A larger model, which finds false negatives and gives soft targets."""

from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

TEACHER = "sentence-transformers/all-mpnet-base-v2"
MAX_TOKENS = 56
BATCH = 32


class Teacher:
    """It is eight times as slow as the student, so its vectors are kept in a file."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.known: dict[str, Tensor] = torch.load(cache) if cache.exists() else {}
        self.tokenizer = AutoTokenizer.from_pretrained(TEACHER)
        self.model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()

    def embed(self, texts: list[str]) -> Tensor:
        missing = sorted(set(texts) - set(self.known), key=len)
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            inputs = self.tokenizer(batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
            with torch.no_grad():
                hidden = self.model(**inputs).last_hidden_state.float()
            vectors = torch.nn.functional.normalize((hidden * inputs["attention_mask"][..., None]).sum(1), dim=1)
            self.known.update(zip(batch, vectors, strict=True))
        return torch.stack([self.known[text] for text in texts])

    def save(self) -> None:
        torch.save(self.known, self.cache)
