"""Fits the ranker's weights on labelled requests, and reports them cross-validated by repository.

    fit_ranker.py CORPUS QUERIES --work FOLDER [--levels skill] [--model NAME] [--write]

Each folder directly below CORPUS is a repository. The signals come from `skilldb query --explain`, so
what is fitted is what runs. Indexes are kept in the work folder, and later runs reuse their vectors.
After `--write`, rebuild and run once more: the weights also pick the shortlist.
"""

import argparse
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import PROJECT, SKILLDB, Json, from_lines, index, run, table, to_lines

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

WEIGHTS = PROJECT / "models/ranker.json"
SHORTLIST = 48
SMALL_LIBRARY = 60
FOLDS = 5
# A repository indexed alone is asked its own requests, and one in this many of the others'.
FOREIGN_STEP = 3
# The labelled requests nearly always share words with their skill. People's often do not, so this
# share of them is assumed to be recognisable by meaning alone.
PARAPHRASED = 0.3
# The limit is 10%; the margin is for repositories that the fit has not seen.
FALSE_FIRES = 0.09
# Too few labelled repositories declare triggers to fit this, yet authors expect theirs to count.
SET_WEIGHTS = {"whole_trigger": 0.3}


@dataclass
class Rankings:
    """Requests put to one index. Arrays are by request, then by shortlisted skill."""

    names: list[str]
    signals: Floats
    present: Flags
    relevant: Flags
    forbidden: Flags
    evidence_names: list[str]
    evidence: Floats
    repository: NDArray[np.str_]

    def scores(self, weights: Floats) -> Floats:
        """`weights` is one row, or a row for each request."""
        return np.where(self.present, (self.signals * weights[..., None, :]).sum(-1), -1e9)

    def ranks(self, weights: Floats) -> NDArray[np.int64]:
        order = np.argsort(-self.scores(weights), axis=1, kind="stable")
        hits = np.take_along_axis(self.relevant, order, axis=1)
        return np.where(hits.any(1), hits.argmax(1) + 1, SHORTLIST + 1)


def repository_of(request: Json) -> str:
    return str((request["relevant"] or request["not_relevant"])[0].split("/")[0])


def ask(db: Path, requests: list[Json], prefix: str = "") -> Rankings:
    command = [str(SKILLDB), "query", "--db", str(db), "--batch", "--explain", "-k", str(SHORTLIST)]
    answers = from_lines(run(command, to_lines(requests)).stdout)
    names = [signal["name"] for signal in answers[0]["results"][0]["signals"]]
    signals = np.zeros((len(requests), SHORTLIST, len(names)))
    present, relevant, forbidden = np.zeros((3, len(requests), SHORTLIST), dtype=bool)
    for row, (request, answer) in enumerate(zip(requests, answers, strict=True)):
        for place, hit in enumerate(answer["results"]):
            ids = {prefix + skill for skill in [hit["id"], *hit["copies"]]}
            signals[row, place] = [signal["value"] for signal in hit["signals"]]
            present[row, place] = True
            relevant[row, place] = not ids.isdisjoint(request["relevant"])
            forbidden[row, place] = not ids.isdisjoint(request["not_relevant"])
    evidence_names = [signal["name"] for signal in answers[0]["evidence"]]
    evidence = np.array([[signal["value"] for signal in answer["evidence"]] for answer in answers])
    repository = np.array([repository_of(request) for request in requests])
    return Rankings(names, signals, present, relevant, forbidden, evidence_names, evidence, repository)


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def fit_score(sets: list[Rankings], keep: Flags, without: tuple[str, ...] = ()) -> Floats:
    """Maximises the softmax probability of the relevant skill, by Newton's method."""
    names = sets[0].names
    usable = [keep & ranked.relevant.any(1) for ranked in sets]
    signals, present, relevant = (
        np.concatenate([getattr(ranked, field)[rows] for ranked, rows in zip(sets, usable, strict=True)])
        for field in ("signals", "present", "relevant")
    )
    weights = np.array([0.0 if name in without else SET_WEIGHTS.get(name, 0.0) for name in names])
    free = np.array([name not in without and name not in SET_WEIGHTS for name in names])
    values, ridge = signals[..., free], 0.1
    for _ in range(10):
        scores = np.where(present, signals @ weights, -1e9)
        chances, wanted = softmax(scores), softmax(np.where(relevant, scores, -1e9))
        gradient = np.einsum("rs,rsv->v", chances - wanted, values) + ridge * weights[free]
        spread = (values - np.einsum("rs,rsv->rv", chances, values)[:, None]) * np.sqrt(chances)[..., None]
        spread = spread.reshape(-1, free.sum())
        weights[free] -= np.linalg.solve(spread.T @ spread + ridge * np.eye(free.sum()), gradient)
    return weights


def fit_logistic(evidence: Floats, own: Flags) -> Floats:
    """As if half of all requests had a skill that fits."""
    share = np.where(own, 1.0, own.sum() / (~own).sum())
    weights, ridge = np.zeros(evidence.shape[1]), 0.1
    for _ in range(15):
        chance = sigmoid(evidence @ weights)
        curvature = (evidence.T * share * chance * (1 - chance)) @ evidence + ridge * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, evidence.T @ (share * (chance - own)) + ridge * weights)
    return weights


def fit_evidence(evidence: Floats, own: Flags, names: list[str]) -> Floats:
    """Two rows of log-odds weights, whose odds add up: on all the evidence, and on meaning alone."""
    wordless = np.array([not name.startswith("words") for name in names])
    weights = np.array([fit_logistic(evidence, own), fit_logistic(evidence * wordless, own)])
    weights[:, names.index("constant")] += np.log([1 - PARAPHRASED, PARAPHRASED])
    return weights


def chance_of_fit(evidence: Floats, weights: Floats) -> Floats:
    """`weights` is one pair of rows, or a pair for each request."""
    return sigmoid(np.logaddexp.reduce((evidence[:, None] * weights).sum(-1), axis=1))


class Study:
    """The benchmark, put to indexes of one level: the whole corpus, and each labelled repository alone."""

    def __init__(self, corpus: Path, requests: list[Json], work: Path, flags: list[str]) -> None:
        positive = [request for request in requests if request["relevant"]]
        negative = [request for request in requests if request["not_relevant"]]
        whole = work.with_suffix(".db")
        index(corpus, whole, *flags)
        self.whole = ask(whole, positive)
        self.own = ask(whole, [{**request, "under": repository_of(request)} for request in positive])
        self.negatives = ask(whole, [{**request, "under": repository_of(request)} for request in negative])

        repositories, counts = np.unique(self.whole.repository, return_counts=True)
        self.fold_of: dict[str, int] = {}
        loads = np.zeros(FOLDS)
        for at in np.argsort(-counts, kind="stable"):
            self.fold_of[repositories[at]] = int(loads.argmin())
            loads[loads.argmin()] += counts[at]

        self.alone: dict[str, Rankings] = {}
        sizes = []
        for repository in repositories:
            db = work.with_suffix(f".{repository}.db")
            if not db.exists():
                shutil.copy(whole, db)
            sizes.append(index(corpus / repository, db, "--allow-shrink", *flags)["skills"])
            asked = [
                request
                for at, request in enumerate(positive)
                if repository_of(request) == repository or at % FOREIGN_STEP == 0
            ]
            self.alone[repository] = ask(db, asked, f"{repository}/")
        asked_counts = [len(ranked.repository) for ranked in self.alone.values()]
        self.library = np.repeat(repositories, asked_counts)
        self.small = np.repeat(np.array(sizes) <= SMALL_LIBRARY, asked_counts)
        self.asker = np.concatenate([ranked.repository for ranked in self.alone.values()])
        self.is_own = self.library == self.asker
        self.evidence = np.concatenate([ranked.evidence for ranked in self.alone.values()])

    def folds(self, repositories: NDArray[np.str_]) -> NDArray[np.int64]:
        return np.array([self.fold_of.get(repository, 0) for repository in repositories])

    def score_weights(self, without: tuple[str, ...] = ()) -> Floats:
        """A row for each fold, fitted without it, and a last row fitted on everything."""
        folds = self.folds(self.whole.repository)
        return np.array([fit_score([self.whole, self.own], folds != fold, without) for fold in range(FOLDS + 1)])

    def evidence_weights(self) -> tuple[Floats, Floats]:
        """Weights and thresholds, in rows as for `score_weights`."""
        libraries = self.folds(self.library)
        asked = self.folds(self.asker)
        weights, thresholds = [], []
        for fold in range(FOLDS + 1):
            keep = (libraries != fold) & (asked != fold)
            weights.append(fit_evidence(self.evidence[keep], self.is_own[keep], self.whole.evidence_names))
            foreign = chance_of_fit(self.evidence[keep & self.small & ~self.is_own], weights[-1])
            thresholds.append(np.quantile(foreign, 1 - FALSE_FIRES))
        return np.array(weights), np.array(thresholds)

    def hit_rates(self, weights: Floats) -> list[float]:
        unseen = weights[self.folds(self.whole.repository)]
        whole, own = self.whole.ranks(unseen), self.own.ranks(unseen)
        return [float(np.mean(hits)) for hits in (whole == 1, whole <= 10, own == 1)]

    def report(self) -> Json:
        """Prints the out-of-fold figures, and returns the weights fitted on everything."""
        score, (evidence, threshold) = self.score_weights(), self.evidence_weights()

        def judge(ranked: Rankings, folds: NDArray[np.int64]) -> tuple[Flags, Floats, Flags, Flags]:
            """For each request: `fits`, and the first result's confidence, relevance and prohibition."""
            scores, chance = ranked.scores(score[folds]), chance_of_fit(ranked.evidence, evidence[folds])
            first = np.arange(len(scores)), scores.argmax(1)
            confidence = chance * softmax(scores)[first]
            return chance >= threshold[folds], confidence, ranked.relevant[first], ranked.forbidden[first]

        judged = [judge(ranked, self.folds(np.full(len(ranked.evidence), name))) for name, ranked in self.alone.items()]
        fits, confidence, right, _ = (np.concatenate(part) for part in zip(*judged, strict=True))
        whole = judge(self.whole, self.folds(self.whole.repository))
        negatives = judge(self.negatives, self.folds(self.negatives.repository))
        own, foreign = self.small & self.is_own, self.small & ~self.is_own
        rates = [fits[own], fits[foreign], whole[0], negatives[0] & negatives[3]]
        table(
            ["hit@1", "hit@10", "own hit@1", "own fits", "foreign fits", "whole fits", "not_relevant fires"],
            [self.hit_rates(score) + [float(np.mean(rate)) for rate in rates]],
        )

        names = self.whole.names
        left_out = [(name,) for name in names] + [tuple(name for name in names if name.startswith("meaning"))]
        rows = [[" and ".join(without), *self.hit_rates(self.score_weights(without))] for without in left_out]
        table(["without", "hit@1", "hit@10", "own hit@1"], rows)

        share = (np.where(self.is_own, 1.0, own.sum() / foreign.sum()) * self.small).astype(np.float64)
        table(["confidence", "small libraries", "whole corpus"], calibration(confidence, right, share, whole[1:3]))
        return {
            "score": dict(zip(names, score[-1].round(3).tolist(), strict=True)),
            "evidence": [
                dict(zip(self.whole.evidence_names, row, strict=True)) for row in evidence[-1].round(3).tolist()
            ],
            "threshold": round(float(threshold[-1]), 3),
        }


def calibration(confidence: Floats, right: Flags, share: Floats, whole: tuple[Floats, Flags]) -> list[list[object]]:
    """How often the first result is the labelled skill, by fifths of its confidence."""
    rows: list[list[object]] = []
    for fifth in range(5):
        small, large = (np.minimum(values * 5, 4).astype(int) == fifth for values in (confidence, whole[0]))
        rates = np.average(right[small], weights=share[small]), whole[1][large].mean()
        rows.append([f"{fifth / 5:.1f} to {(fifth + 1) / 5:.1f}", *map(float, rates)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--levels", nargs="+", choices=["cards", "skill", "all"], default=["cards", "skill", "all"])
    parser.add_argument("--model", help="measure another model")
    parser.add_argument("--write", action="store_true", help="save the weights in models/ranker.json")
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    requests, weights = from_lines(args.queries.read_text()), json.loads(WEIGHTS.read_text())
    for level in args.levels:
        print(f"## --embed {level}\n")
        flags = ["--embed", level] + (["--model", args.model] if args.model else [])
        name = f"{level}-{Path(args.model).name}" if args.model else level
        weights[level] = Study(args.corpus, requests, args.work / name, flags).report()
    if args.write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
