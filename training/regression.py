"""The kinds of model that the ranker uses, and how each is fitted."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

EXCLUDED = -1e9


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def newton_step(weights: Floats, gradient: Floats, curvature: Floats, signs: Floats) -> Floats:
    """A weight whose sign is 1 or -1 stays at zero rather than cross it."""
    free = (signs * weights > 0) | (signs * gradient <= 0)
    stepped = weights.copy()
    stepped[free] -= np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
    return np.where(signs * stepped < 0, 0.0, stepped)


def fit_listwise(
    features: Floats, offsets: Floats, relevant: Flags, shares: Floats, ridge: Floats, signs: Floats
) -> Floats:
    """Maximises the softmax probability of the relevant skills. Arrays are by request, and then by skill."""

    def loss(weights: Floats) -> float:
        found = (softmax(features @ weights + offsets) * relevant).sum(1)
        return float(ridge @ weights**2 / 2 - shares @ np.log(found + 1e-30))

    weights = np.zeros(features.shape[2])
    for _ in range(9):
        scores = features @ weights + offsets
        chances = softmax(scores)
        wanted = softmax(np.where(relevant, scores, EXCLUDED))
        gradient = np.einsum("rs,rsf->f", (chances - wanted) * shares[:, None], features) + ridge * weights
        centred = features - np.einsum("rs,rsf->rf", chances, features)[:, None]
        spread = (centred * np.sqrt(chances * shares[:, None])[..., None]).reshape(-1, len(weights))
        stepped = newton_step(weights, gradient, spread.T @ spread + np.diag(ridge), signs)
        # A whole step may overshoot, since the loss is not convex where several skills are relevant.
        weights = min((stepped, (stepped + weights) / 2, (stepped + 3 * weights) / 4), key=loss)
    return weights


def fit_logistic(features: Floats, is_yes: Flags, shares: Floats, ridge: Floats, signs: Floats) -> Floats:
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        chances = sigmoid(features @ weights)
        gradient = features.T @ (shares * (chances - is_yes)) + ridge * weights
        curvature = (features.T * shares * chances * (1 - chances)) @ features + np.diag(ridge)
        weights = newton_step(weights, gradient, curvature, signs)
    return weights
