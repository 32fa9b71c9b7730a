"""The kinds of model that the ranker uses, and how each is fitted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

EXCLUDED = -1e9
MOST_HALVINGS = 16


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def newton_step(
    weights: Floats, gradient: Floats, curvature: Floats, signs: Floats, loss: Callable[[Floats], float]
) -> Floats:
    """A weight whose sign is 1 or -1 stays at zero rather than cross it. The step is halved until the loss falls."""
    free = (signs * weights > 0) | (signs * gradient <= 0)
    step = np.zeros(len(weights))
    step[free] = -np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
    before = loss(weights)
    for halvings in range(MOST_HALVINGS):
        stepped: Floats = weights + step / 2**halvings
        stepped[signs * stepped < 0] = 0.0
        if loss(stepped) <= before:
            return stepped
    return weights


def fit_listwise(
    features: Floats, offsets: Floats, relevant: Flags, shares: Floats, ridge: Floats, signs: Floats
) -> Floats:
    """Maximises the softmax probability of the relevant skills. Arrays are by request, and then by skill."""

    def loss(weights: Floats) -> float:
        found = (softmax(features @ weights + offsets) * relevant).sum(1)
        return float(ridge @ weights**2 / 2 - shares @ np.log(found + 1e-30))

    weights = np.zeros(features.shape[2])
    for _ in range(20):
        scores = features @ weights + offsets
        chances = softmax(scores)
        wanted = softmax(np.where(relevant, scores, EXCLUDED))
        gradient = np.einsum("rs,rsf->f", (chances - wanted) * shares[:, None], features) + ridge * weights
        centred = features - np.einsum("rs,rsf->rf", chances, features)[:, None]
        spread = (centred * np.sqrt(chances * shares[:, None])[..., None]).reshape(-1, len(weights))
        weights = newton_step(weights, gradient, spread.T @ spread + np.diag(ridge), signs, loss)
    return weights


def fit_logistic(features: Floats, is_yes: Flags, shares: Floats, ridge: Floats, signs: Floats) -> Floats:
    def loss(weights: Floats) -> float:
        log_odds = features @ weights
        return float(ridge @ weights**2 / 2 + shares @ (np.logaddexp(0, log_odds) - is_yes * log_odds))

    weights = np.zeros(features.shape[1])
    for _ in range(60):
        chances = sigmoid(features @ weights)
        gradient = features.T @ (shares * (chances - is_yes)) + ridge * weights
        curvature = (features.T * shares * chances * (1 - chances)) @ features + np.diag(ridge)
        weights = newton_step(weights, gradient, curvature, signs, loss)
    return weights
