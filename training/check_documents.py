"""Checks that tuning has not hurt the retrieval of plain documents, on questions that people wrote.

Each question of the Perl and Python FAQs is put to all the answers of its FAQ. Debian has their sources in the
packages perl-doc and python3-doc.
"""

import argparse
import re
from pathlib import Path

import torch

from lora_bert import LoraBert

WINDOW = 256
# For each FAQ, its files, and a pattern for the heading that asks a question.
FAQS = {"Perl": ("perlfaq?.pod", r"^=head2 (.+)\n"), "Python": ("faq/*.rst.txt", r"^(.+\?)\n[-=]{4,}\n")}


def questions_and_answers(folder: Path, files: str, heading: str) -> tuple[list[str], list[str]]:
    questions, answers = [], []
    for path in sorted(folder.rglob(files)):
        parts = re.split(heading, path.read_text(errors="replace"), flags=re.MULTILINE)
        questions += parts[1::2]
        answers += parts[2::2]
    return questions, answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that holds both FAQs, at any depth")
    parser.add_argument("deltas", type=Path, nargs="+", help="what train_encoder.py wrote")
    args = parser.parse_args()
    for delta in [None, *args.deltas]:
        model = LoraBert(rank=1)
        if delta:
            model.load(delta)
        for name, (files, heading) in FAQS.items():
            with torch.no_grad():
                questions, answers = (
                    model.embed([model.tokens(text, WINDOW) for text in texts])
                    for texts in questions_and_answers(args.folder, files, heading)
                )
            cosines = questions @ answers.T
            ranks = (cosines >= cosines.diagonal()[:, None]).sum(1).float()
            rates = f"hit@1 {(ranks == 1).float().mean():.3f}, hit@5 {(ranks <= 5).float().mean():.3f}"
            print(f"{delta or 'stock'}, {len(ranks)} {name} questions: {rates}", flush=True)


if __name__ == "__main__":
    main()
