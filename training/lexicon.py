"""Writes models/lexicon.txt: what kind of word each common word is, judged by its neighbours in skills' prose.

lexicon.py LIBRARIES
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "models/lexicon.txt"
HEADER = """\
# The words that many libraries of skills write in lower case, made by training/lexicon.py. Each line has a word, the
# percentage of libraries that use it, and its kinds: `n` can end a noun phrase, `m` can do so in the singular with no
# article, and `v` mostly takes an object.
"""
# No library gives more files than this, so that the largest do not speak for all.
MAX_FILES = 150
MIN_LIBRARIES = 5

INDEFINITE = {"a", "an"}
ARTICLES = INDEFINITE | {"the", "your", "their", "its", "each", "every", "any"}
PREPOSITIONS = {"of", "for", "with", "about", "on", "in", "from", "without", "during", "via"}
# What follows a whole noun phrase. A comma or "and" follows adjectives too.
ENDS = PREPOSITIONS | {".", "is", "are", "was", "has", "that", "can", "must", "should", "to", "before", "when"}
NOT_BEFORE_NOUNS = re.compile(
    r"is|are|was|were|be|been|being|not|to|and|or|but|as|if|when|too|very|more|less|most|it|them|they|you|that|which"
    r"|(?:stay|remain|look|feel|become)s?|can|will|must|should|may|never|always|\w*ly"
)
NOUN_ENDINGS = ("tion", "sion", "ment", "ity", "ness", "ance", "ence", "ency")

CODE = re.compile(r"^\s*```.*?^\s*```|https?://\S+", re.DOTALL | re.MULTILINE)
TOKEN = re.compile(r"`[^`\n]*`|[\w/]+(?:[-.'’][\w/]+)*|\n(?=\s*[-*#\d\n])|[^\s*]")


def tokens_of(library: Path) -> Iterator[list[str]]:
    files = sorted(library.rglob("SKILL.md"))
    for file in random.Random(1).sample(files, min(MAX_FILES, len(files))):
        prose = CODE.sub(" ", file.read_text(errors="replace"))
        yield ["." if token in ":;?()|—\n" else token for token in TOKEN.findall(prose)]


def count(libraries: list[Path]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for library in libraries:
        used = set()
        for tokens in tokens_of(library):
            for earlier, before, word, after in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
                if not (word.isascii() and word.isalpha()):
                    continue
                seen = counts[word.lower()]
                if not word.islower():
                    seen["capitals"] += before.islower() and before.isalpha()
                    continue
                used.add(word)
                seen["uses"] += 1
                seen["objects"] += after in ARTICLES
                before = before.lower()
                if after in ENDS and before.isalpha() and not NOT_BEFORE_NOUNS.fullmatch(before):
                    opener = before if before in ARTICLES | PREPOSITIONS else earlier.lower()
                    seen["ends"] += 1
                    seen["opened"] += opener in ARTICLES | PREPOSITIONS
                    seen["bare"] += opener in PREPOSITIONS
                    seen["counted"] += opener in INDEFINITE
        for word in used:
            counts[word]["libraries"] += 1
    return counts


def is_noun(word: str, counts: dict[str, Counter[str]]) -> bool:
    seen = counts.get(word, Counter())
    ends_phrases = seen["ends"] > 0.1 * seen["uses"] and seen["opened"] > 0.02 * seen["uses"]
    is_plural = word.endswith("s") and not word.endswith("ss") and is_noun(word[:-1], counts)
    is_modifier = len(word) > 5 and word.endswith(("ed", "ly")) and not word.endswith(("eed", "maly", "mily", "mbly"))
    return (ends_phrases or is_plural or word.endswith(NOUN_ENDINGS)) and not is_modifier


def kinds(word: str, counts: dict[str, Counter[str]]) -> str:
    seen = counts[word]
    is_mass = is_noun(word, counts) and seen["bare"] > 2 * seen["counted"]
    is_verb = seen["objects"] >= 0.08 * seen["uses"]
    return "n" * is_noun(word, counts) + "m" * is_mass + "v" * is_verb or "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", type=Path, help="a folder with one library in each of its folders")
    libraries = sorted(path for path in parser.parse_args().libraries.iterdir() if path.is_dir())
    counts = count(libraries)
    lines = [
        f"{word} {100 * seen['libraries'] // len(libraries)} {kinds(word, counts)}\n"
        for word, seen in sorted(counts.items())
        if seen["libraries"] >= MIN_LIBRARIES and seen["uses"] > seen["capitals"]
    ]
    OUTPUT.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    main()
