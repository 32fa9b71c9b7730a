"""Checks `audit` and `map` on real libraries, and prints the tables of their pages in docs/.

    check_audit.py CORPUS PART... [--work FOLDER]

`counts` compares findings with the figures known for one library. `validator` needs the `skills-ref` package.
The other parts need the work folder of training/fit_ranker.py, for its indexes.
"""

import argparse
import importlib
import re
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from harness import Json, index, report, table

LIBRARY = "paulpas__agent-skill-router/skills"
# Counted independently of skilldb, on frontmatter alone.
FINDINGS = {
    "frontmatter-invalid": 0, "frontmatter-stranded": 40, "name-collision": 16, "name-mismatch": 248,
    "body-duplicate": 1, "trigger-missing": 0, "trigger-too-few": 28, "trigger-too-many": 1, "tier-missing": 277,
    "tier-minimum": 262, "trigger-generic": 12, "trigger-identifier": 0, "trigger-grammar": 1, "trigger-too-long": 0,
    "calibration-failed": 2, "trigger-slug-echo": 828, "trigger-broad": 325, "trigger-crowded": 56,
    "overlap-jaccard": 406, "related-dangling": 225, "related-ambiguous": 0, "related-self": 1,
    "related-not-reciprocal": 525, "skill-isolated": 75, "related-too-few": 236, "related-too-many": 0,
    "related-tangential": 294, "layering-missing": 27,
}  # fmt: skip
SKILLS = {
    "name-collision": 32,
    "body-duplicate": 215,
    "trigger-generic": 11,
    "trigger-slug-echo": 207,
    "trigger-broad": 198,
}
SPEC_RULES = {
    "frontmatter-invalid",
    "spec-name",
    "spec-description",
    "spec-compatibility",
    "key-unknown",
    "name-mismatch",
}
LINKED = [
    LIBRARY,
    "NVIDIA__skills",
    "coreyhaines31__marketingskills",
    "petrkindlmann__qa-skills",
    "samber__cc-skills-golang",
]


def counts(args: argparse.Namespace) -> None:
    findings = report("audit", "--root", args.corpus / LIBRARY, "--profile", "two-tier")["findings"]

    def of(rule: str, test: Callable[[Json], bool] = lambda _: True) -> list[Json]:
        return [finding for finding in findings if finding["rule"] == rule and test(finding)]

    def skills(found: list[Json]) -> int:
        return len({skill for finding in found for skill in finding["skills"]})

    rows = [(rule, expected, len(of(rule))) for rule, expected in FINDINGS.items()]
    rows += [(f"{rule}, skills", expected, skills(of(rule))) for rule, expected in SKILLS.items()]
    rows += [
        ("trigger-variant, skills", 328, skills(of("trigger-variant", lambda f: not f["fixable"]))),
        ("trigger-variant, repeating skills", 13, skills(of("trigger-variant", lambda f: f["fixable"]))),
        ("overlap-jaccard, linked", 42, len(of("overlap-jaccard", lambda f: f["severity"] == "error"))),
        ("overlap-jaccard, crowded terms only", 372, len(of("overlap-jaccard", lambda f: bool(f["cause"])))),
    ]
    # The known figure tests a one-way link only from the side that wrote it. The rule tests both sides.
    one_way = {tuple(finding["skills"]) for finding in of("related-not-reciprocal")}
    forwards = of("overlap-words", lambda finding: tuple(reversed(finding["skills"])) not in one_way)
    rows.append(("overlap-words, along the link", 384, len(forwards)))
    # The known figures include the linked pairs that are reported under overlap-jaccard instead.
    folded = Counter(
        "error" if len(re.findall("`[^`]*`", finding["message"].split(";")[0])) >= 4 else "warning"
        for finding in of("overlap-jaccard", lambda f: f["severity"] == "error")
    )
    own = Counter(finding["severity"] for finding in of("overlap-shared-terms")) + folded
    rows += [
        (f"overlap-shared-terms, {band}", n, own[band]) for band, n in [("info", 37), ("warning", 22), ("error", 41)]
    ]
    differing = [row for row in rows if row[1] != row[2]]
    print(f"{len(rows) - len(differing)} of {len(rows)} counts agree.\n")
    if differing:
        table(["count", "known", "found"], differing)
        raise SystemExit(1)


def validator(args: argparse.Namespace) -> None:
    validate = importlib.import_module("skills_ref").validate
    findings = report("audit", "--root", args.corpus, "--strict-spec")["findings"]
    ours: dict[str, set[str]] = {}
    for finding in findings:
        if finding["rule"] in SPEC_RULES | {"lenient-only", "spec-types"}:
            ours.setdefault(finding["skills"][0], set()).add(finding["rule"])
    outcomes: Counter[str] = Counter()
    for path in sorted(args.corpus.rglob("SKILL.md")):
        theirs, rules = validate(path.parent), ours.get(path.parent.relative_to(args.corpus).as_posix(), set())
        if bool(theirs) == bool(rules):
            outcomes["both refuse" if theirs else "both accept"] += 1
        elif theirs:
            outcomes["only skills-ref refuses: " + re.sub(r"\s+", " ", theirs[0])[:60]] += 1
        else:
            outcomes["only skilldb refuses: " + ", ".join(sorted(rules))] += 1
    table(["verdict", "skills"], outcomes.most_common())


def repairs(args: argparse.Namespace) -> None:
    root = args.work / "repaired"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(args.corpus / LIBRARY, root)
    changes = report("audit", "--root", root, "--profile", "two-tier", "--diff")["changes"]
    added = [step for change in changes for step in change["steps"] if step.startswith("linked to")]
    print(f"`--fix` changes {len(changes)} files, and adds {sum(step.count(',') + 1 for step in added)} back-links.\n")
    rows = []
    for stage, flags in [("before", []), ("after `--fix`", ["--fix"])]:
        findings = report("audit", "--root", root, "--profile", "two-tier", *flags)["findings"]
        clusters = report("map", "--root", root, "--profile", "two-tier")["clusters"]
        rules = Counter(finding["rule"] for finding in findings)
        errors = Counter(finding["rule"] for finding in findings if finding["severity"] == "error")
        edges = sum(len(skill["related"]) for cluster in clusters for skill in cluster["skills"])
        links = [rules[rule] for rule in ("related-dangling", "related-not-reciprocal", "skill-isolated")]
        rows.append([stage, edges, *links, errors["overlap-jaccard"], errors.total()])
    table(["", "edges", "dangling", "one-way", "isolated", "linked pairs over the limit", "errors"], rows)


def proposals(args: argparse.Namespace) -> None:
    """Nearness never reads links, so the real ones are as good as hidden."""
    rows, db = [], args.work / "proposals.db"
    for repository in LINKED:
        index(
            args.corpus / repository,
            shutil.copy(args.work / "skills-v1-cards-whole.db", db),
            "--embed",
            "cards",
            "--allow-shrink",
        )
        shares = []
        for source in (["--root", args.corpus / repository], ["--db", db]):
            skills = [skill for cluster in report("map", *source)["clusters"] for skill in cluster["skills"]]
            found = [target in skill["nearest"] for skill in skills for target in skill["related"]]
            shares.append(sum(found) / len(found))
        rows.append([repository, len(found), *shares])
    table(["repository", "links", "concept words", "concept words and vectors"], rows)


PARTS = {part.__name__: part for part in (counts, validator, repairs, proposals)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="+", metavar="PART", choices=list(PARTS))
    parser.add_argument("--work", type=Path)
    args = parser.parse_args()
    for name in args.parts:
        PARTS[name](args)


if __name__ == "__main__":
    main()
