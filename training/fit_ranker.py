"""Fits the ranker's weights for one model. README.md has the steps.

The signals come from `skilldb query --explain`, so what is fitted is what runs. The hard requests and the test
repositories' prompts are never read here. Beside the weights, the work folder gets a set for each fold of the
authors' repositories, fitted without that fold, for measure.py.
"""

import argparse
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from corpus import Json
from libraries import FOLDS, PROJECT, Workbench, folds_by_size, skilldb
from regression import EXCLUDED, Flags, Floats, fit_listwise, fit_logistic, sigmoid
from request_sets import (
    SAMPLE_SIZES,
    Asked,
    authors_sets,
    crowded_set,
    keyword_sets,
    prompt_sets,
    samples,
    small_library_sets,
    with_a_skill,
    written_sets,
)
from trees import fit_trees, written_trees

# The scores are fitted on this many of each request's best skills.
DEPTH = 20
# Each trait of a request, with a typical value and spread. A signal's weight may vary with each.
TRAITS = {"word_share": (0.4, 0.2), "request_length": (2.5, 0.6), "nearest_card": (1.0, 0.3), "crowding": (7.0, 1.5)}
TRAIT_RIDGE = 10.0
# Too few labelled requests have these signals to fit them. Authors expect their triggers to count, and someone who
# looks up a rare word expects the one skill that has it.
# An example request must win outright, and carry its rewordings along.
SET_WEIGHTS = {"whole_trigger": 0.3, "like_an_example": 15.0, "is_an_example": 40.0, "words_only_here": 10.0}
# Up to `--embed skill`, this is the same as `meaning_of_main_chunk`.
UNUSED = {"meaning_of_chunk"}
CHUNK_MEANINGS = ("meaning_of_main_chunk", "meaning_of_body")
AGAINST = {"refused", "ruled_out", "name_ruled_out", "other_technology", "unasked_technology", "missing_technology"}
IN_FAVOUR = ("meaning", "words_", "whole", "same")

FALSE_FITS = 0.085
# Requests that were written to fit nothing lie close to skills, and count this much beside each other group.
NONE_SHARE = 1.5
KEYWORD_EVIDENCE = {
    "constant",
    "request_length",
    "words_on_card",
    "words_covered",
    "word_share",
    "library_size",
    "refused",
}
# The limit is 5 in 100. The margin is for people whose prompts the fit has not seen.
WRONG_OFFERS = 0.04
# In the fit of offers, the written requests together count as this share of the real prompts.
WRITTEN_SHARE = 0.08
# The trees' share in the log-odds of an offer. The weighted sum has the rest, and carries on past what the trees saw.
TREES_SHARE = 0.5
# The trees know a library's size only by these steps, or they would tell the few libraries apart by it.
# The last is near the least size that the ranker gives a library when it judges an offer.
SIZE_STEPS = np.log([*SAMPLE_SIZES, 125])


def answers(sets: list[Asked], depth: int, weights: Path) -> list[tuple[Json, Json]]:
    """Each request, with its answer."""
    pairs: list[tuple[Json, Json]] = []
    for asked in sets:
        command = ["query", "--db", str(asked.db), "--batch", "--explain", "-k", str(depth)]
        found = skilldb(*command, lines=asked.requests, weights=weights)
        pairs += zip(asked.requests, found, strict=True)
    return pairs


def values(signals: list[Json]) -> dict[str, float]:
    return {signal["name"]: signal["value"] for signal in signals if signal["name"] != "best_for_a_task"}


def is_among(hit: Json, ids: list[str]) -> bool:
    return not {hit["id"], *hit["copies"]}.isdisjoint(ids)


def signs_of(names: list[str]) -> Floats:
    return np.array([-1.0 if name in AGAINST else float(name.startswith(IN_FAVOUR)) for name in names])


def rounded(names: list[str], weights: Floats) -> Json:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True) if abs(weight) >= 5e-4}


def fit_scores(pairs: list[tuple[Json, Json]]) -> list[Json]:
    """Weights for each fold, fitted without it, and last those fitted on everything."""
    pairs = [(request, answer) for request, answer in pairs if "groups" not in request]
    pairs = [pair for pair in pairs if any(is_among(hit, pair[0]["relevant"]) for hit in pair[1]["results"])]
    names = [name for name in values(pairs[0][1]["results"][0]["signals"]) if name not in {*SET_WEIGHTS, *UNUSED}]
    signals = np.zeros((len(pairs), DEPTH, len(names)))
    offsets = np.full((len(pairs), DEPTH), EXCLUDED)
    relevant = np.zeros((len(pairs), DEPTH), dtype=bool)
    for row, (request, answer) in enumerate(pairs):
        for place, hit in enumerate(answer["results"]):
            measured = values(hit["signals"])
            signals[row, place] = [measured[name] for name in names]
            relevant[row, place] = is_among(hit, request["relevant"])
            # An acceptable skill is neither demanded nor blamed.
            if relevant[row, place] or not is_among(hit, request.get("acceptable", [])):
                offsets[row, place] = sum(weight * measured[name] for name, weight in SET_WEIGHTS.items())
    typical, spread = np.array(list(TRAITS.values())).T
    traits = (
        np.array([[values(answer["evidence"])[name] for name in TRAITS] for _, answer in pairs]) - typical
    ) / spread
    features = np.concatenate([signals, *(signals * trait[:, None, None] for trait in traits.T)], axis=2)
    ridge = np.repeat([0.3] + [TRAIT_RIDGE] * len(TRAITS), len(names))
    signs = np.concatenate([signs_of(names), np.zeros(len(TRAITS) * len(names))])
    shares = np.array([request.get("share", 1.0) for request, _ in pairs])
    folds = np.array([request.get("fold", -1) for request, _ in pairs])

    fitted = []
    for fold in range(FOLDS + 1):
        weights = fit_listwise(features, offsets, relevant, shares * (folds != fold), ridge, signs).reshape(
            -1, len(names)
        )
        slopes = weights[1:] / spread[:, None]
        table = np.vstack([weights[0] - typical @ slopes, slopes]).T
        score = {name: rounded(["constant", *TRAITS], row) for name, row in zip(names, table, strict=True)}
        fitted.append(score | {name: {"constant": weight} for name, weight in SET_WEIGHTS.items()})
    return fitted


@dataclass
class Judged:
    """Requests with the evidence on their best skill, and whether a decision on each should be yes."""

    requests: list[Json]
    names: list[str]
    evidence: Floats
    is_right: Flags

    @staticmethod
    def of(sets: list[Asked], weights: Path) -> "Judged":
        pairs = answers(sets, 1, weights)
        names = [name for name in values(pairs[0][1]["evidence"]) if name not in {*UNUSED, "crowding"}]
        evidence = np.array(
            [[measured[name] for name in names] for measured in (values(a["evidence"]) for _, a in pairs)]
        )
        is_right = [is_among(answer["results"][0], r["relevant"] + r.get("acceptable", [])) for r, answer in pairs]
        return Judged([request for request, _ in pairs], names, evidence, np.array(is_right))

    def field(self, name: str, default: object) -> np.typing.NDArray[np.generic]:
        return np.array([request.get(name, default) for request in self.requests])

    def is_large(self) -> Flags:
        """Whether each request's library is a whole one, and no sample."""
        return np.asarray(self.evidence[:, self.names.index("library_size")] > np.log(max(SAMPLE_SIZES) * 2))

    def coarse_evidence(self, without: tuple[str, ...]) -> Floats:
        """The evidence with each library's size rounded to a step, and with zeros for the names in `without`."""
        coarse = np.where(np.isin(self.names, without), 0.0, self.evidence)
        sizes = coarse[:, self.names.index("library_size")]
        sizes[:] = SIZE_STEPS[np.abs(sizes[:, None] - SIZE_STEPS).argmin(1)]
        return coarse

    def fit(self, is_yes: Flags, shares: Floats, without: tuple[str, ...] = ()) -> Floats:
        ridge = np.array([1e-3 if name == "constant" else 1e9 if name in without else 0.5 for name in self.names])
        return fit_logistic(self.evidence, is_yes, shares, ridge, signs_of(self.names))

    def decision(self, ways: list[Floats], threshold: float) -> Json:
        return {"log_odds": [rounded(self.names, way) for way in ways], "threshold": round(float(threshold), 3)}


def fit_keywords(keywords: Judged, requests: Judged) -> Floats:
    """A few keywords are little evidence beside a whole request, so they get their own way to `fits`.

    Whole requests count as a no here, which keeps this way to short searches.
    """
    is_yes = np.array([bool(request["relevant"]) for request in keywords.requests])
    whole = requests.evidence[requests.field("fold", -1) == -1]
    shares = np.concatenate([np.where(is_yes, 1000 / is_yes.sum(), 1000 / (~is_yes).sum()), np.ones(len(whole))])
    both = replace(keywords, evidence=np.vstack([keywords.evidence, whole]))
    without = tuple(name for name in keywords.names if name not in KEYWORD_EVIDENCE)
    return both.fit(np.concatenate([is_yes, np.zeros(len(whole), dtype=bool)]), shares, without)


def fit_fits(judged: Judged, keywords: Judged) -> list[Json]:
    """A decision for each fold, and a last one for everything. Half of all searches are taken to have a skill."""
    is_yes = np.array([bool(request["relevant"] or request.get("acceptable")) for request in judged.requests])
    is_foreign = judged.field("is_foreign", False).astype(bool)
    is_written = judged.field("fold", -1) == -1
    is_none = (judged.field("kind", "") == "none") & judged.is_large()
    by_keywords = fit_keywords(keywords, judged)
    decisions = []
    for fold in range(FOLDS + 1):
        kept = (judged.field("fold", -1) != fold) & (judged.field("library_fold", -1) != fold)
        shares = np.zeros(len(is_yes))
        for group in (is_yes & is_written, is_yes & ~is_written, ~is_yes & is_written, ~is_yes & ~is_written):
            shares[group & kept] = 1000 / (group & kept).sum()
        shares[is_none] += NONE_SHARE * 1000 / is_none.sum()
        # Someone who searches wants a skill, however they put it.
        weights = judged.fit(is_yes, shares, without=("needs_a_skill", "needs_a_specialist", "is_question"))
        foreign = judged.evidence[is_foreign & kept]
        threshold = np.quantile(sigmoid(np.logaddexp(foreign @ weights, foreign @ by_keywords)), 1 - FALSE_FITS)
        decisions.append(judged.decision([weights, by_keywords], threshold))
    return decisions


def fit_offers(judged: Judged, without: tuple[str, ...]) -> Json:
    """The threshold is set on chances that were estimated without the prompt's own repository."""
    sources = judged.field("source", "")
    is_real = sources != ""
    shares = np.where(is_real, 1.0, WRITTEN_SHARE * is_real.sum() / (~is_real).sum())
    folds = folds_by_size(sources[is_real].tolist())
    fold_of = np.array([folds.get(source, -1) for source in sources.tolist()])
    coarse = judged.coarse_evidence(without)

    def fit(shares: Floats) -> tuple[Floats, HistGradientBoostingClassifier]:
        weights = (1 - TREES_SHARE) * judged.fit(judged.is_right, shares, without)
        kept = shares > 0
        return weights, fit_trees(coarse[kept], judged.is_right[kept], shares[kept], signs_of(judged.names))

    chances = np.zeros(len(sources))
    for fold in range(FOLDS):
        unseen = fold_of == fold
        weights, trees = fit(shares * ~unseen)
        by_trees = TREES_SHARE * trees.decision_function(coarse[unseen])
        chances[unseen] = sigmoid(judged.evidence[unseen] @ weights + by_trees)
    # Wrong offers are likeliest in the largest libraries.
    threshold = np.quantile(np.where(judged.is_right, 0.0, chances)[is_real & judged.is_large()], 1 - WRONG_OFFERS)
    weights, trees = fit(shares)
    return judged.decision([weights], threshold) | {"trees": written_trees(trees, judged.names, TREES_SHARE)}


def with_reference_files(weights: Json) -> Json:
    """At `--embed all`, a reference file's meaning shares the weight of the best chunk of SKILL.md."""
    half = {trait: round(weight / 2, 3) for trait, weight in weights["score"]["meaning_of_main_chunk"].items()}
    return weights | {"score": weights["score"] | {"meaning_of_chunk": half, "meaning_of_main_chunk": half}}


def save(path: Path, weights: Json) -> Path:
    """Each innermost map and each tree goes on one line, which keeps the file short and its changes readable."""
    text = json.dumps(weights, indent=1)
    innermost = r"\{[^][{}]*\}|(?<=\n {5})\[\n {6}\"(?s:.*?)\n {5}\]"
    path.write_text(re.sub(innermost, lambda found: json.dumps(json.loads(found[0])), text) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Workbench.add_arguments(parser)
    parser.add_argument("--weights", type=Path, default=PROJECT / "models/rankers/skills.json", help="read and written")
    parser.add_argument("--offers-only", action="store_true", help="fit only offers, on cards, for every level")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    fitted = json.loads(args.weights.read_text())
    for level in ["cards"] if args.offers_only else args.levels:
        bench = Workbench(args.corpus, args.data, args.work, args.model, level)
        weights = fitted["levels"][level]
        trial = bench.path("trial.json")
        authors = [] if args.offers_only else authors_sets(bench)
        prompts, written = prompt_sets(bench), written_sets(bench)
        written_samples = samples(bench, written)
        if not args.offers_only:
            needy = [with_a_skill(asked) for asked in prompts + written]
            needy.append(crowded_set(bench, written))
            scores = fit_scores(answers(authors + needy, DEPTH, save(trial, fitted)))
            weights["score"] = scores[-1]
            requests = Judged.of(small_library_sets(bench) + written + written_samples, save(trial, fitted))
            fits = fit_fits(requests, Judged.of(keyword_sets(bench, written), trial))
            weights["fits"] = fits[-1]
            for fold in range(FOLDS):
                unseen = weights | {"score": scores[fold], "fits": fits[fold]}
                save(bench.path(f"fold-{fold}.json"), {"levels": {level: unseen}})
                if level == "skill":
                    path = replace(bench, level="all").path(f"fold-{fold}.json")
                    save(path, {"levels": {"all": with_reference_files(unseen)}})
        sessions = prompts + samples(bench, prompts) + written + written_samples
        without = CHUNK_MEANINGS if level == "cards" else ()
        weights["offer"] = fit_offers(Judged.of(sessions, save(trial, fitted)), without)
        if args.offers_only:
            for other in fitted["levels"].values():
                other["offer"] = weights["offer"]
        elif level == "skill":
            fitted["levels"]["all"] = with_reference_files(weights)
        save(args.weights, fitted)


if __name__ == "__main__":
    main()
