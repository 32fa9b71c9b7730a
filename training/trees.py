"""Boosted trees for a yes-or-no decision, in the form that src/search/trees.rs reads."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from regression import Flags, Floats

Tree = float | list["str | Tree"]

TREES = 150
LEARNING_RATE = 0.1
# Deeper trees learn the habits of the few projects that the real prompts come from.
DEPTH = 2
FEWEST_IN_A_LEAF = 60


def fit_trees(features: Floats, is_yes: Flags, shares: Floats, signs: Floats) -> HistGradientBoostingClassifier:
    """More of a feature whose sign is 1 never lowers the odds, and more of one whose sign is -1 never raises them."""
    model = HistGradientBoostingClassifier(
        max_iter=TREES,
        learning_rate=LEARNING_RATE,
        max_depth=DEPTH,
        min_samples_leaf=FEWEST_IN_A_LEAF,
        monotonic_cst=signs.astype(int),
        early_stopping=False,
    )
    return model.fit(features, is_yes, sample_weight=shares)


def written_trees(model: HistGradientBoostingClassifier, names: list[str], scale: float) -> list[Tree]:
    """The model's trees, with their leaves multiplied by `scale`. scikit-learn has no public way to read them."""

    def subtree(nodes: np.typing.NDArray[np.void], at: int) -> Tree:
        node = nodes[at]
        if node["is_leaf"]:
            return round(scale * float(node["value"]), 4)
        bound = round(float(node["num_threshold"]), 4)
        return [names[node["feature_idx"]], bound, subtree(nodes, node["left"]), subtree(nodes, node["right"])]

    constant = round(scale * model._baseline_prediction.item(), 4)
    return [constant, *(subtree(predictor.nodes, 0) for (predictor,) in model._predictors)]
