"""The posterior of coefficients t (m, k) with standard normal priors, given scores ``F @ t``."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import cho_solve, cholesky

from gradlearn.core.span import chunks

NEWTON_STEPS = 30
SETTLED = 0.1  # twice the fall of the objective that a step promises
# The full step can overshoot, and where classes separate it falls far short.
LENGTHS = (0.01, 0.1, 0.4, 1.0, 1.5, 2.5, 4.0)


class Posterior(NamedTuple):
    """The ``mode`` (m, k), and the lower Cholesky factor (k, m, m) of each column's precision."""

    mode: np.ndarray
    roots: np.ndarray


class Likelihood(Protocol):
    """A ``loss`` of scores (n, k), minus its derivative, and F'HF for each of the k columns."""

    def loss(self, scores: np.ndarray) -> float: ...
    def residuals(self, scores: np.ndarray) -> np.ndarray: ...
    def information(self, scores: np.ndarray, features: np.ndarray) -> Iterable[np.ndarray]: ...


def weighted_gram(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """F' diag(weights) F, without a second copy of F."""
    gram = np.zeros((features.shape[1],) * 2)
    for rows in chunks(*features.shape):
        part = features[rows] * np.sqrt(weights[rows, None])
        gram += part.T @ part
    return gram


def _root(information: np.ndarray) -> np.ndarray:
    # Beside a huge information, rounding would swallow the prior's precision of 1.
    information.flat[:: len(information) + 1] += 1 + 1e-13 * information.diagonal()
    return cholesky(information, lower=True, check_finite=False)


def ridge(features: np.ndarray, y: np.ndarray, noise: float) -> Posterior:
    """Exact, for y (n) with normal noise of this variance."""
    root = _root(features.T @ features / noise)
    return Posterior(cho_solve((root, True), y @ features / noise)[:, None], root[None])


def laplace(features: np.ndarray, likelihood: Likelihood, null: np.ndarray) -> Posterior:
    """Laplace's approximation, by Newton's method with one block of the Hessian a column.

    The likelihood is that of ``null + F @ t``, for constant scores ``null`` (k).
    """
    mode, scores = np.zeros((features.shape[1], len(null))), np.tile(null, (len(features), 1))
    for _ in range(NEWTON_STEPS):
        roots = np.array([_root(block) for block in likelihood.information(scores, features)])
        descent = features.T @ likelihood.residuals(scores) - mode
        columns = zip(roots, descent.T, strict=True)
        step = np.transpose([cho_solve((r, True), d, check_finite=False) for r, d in columns])
        if len(null) > 1:  # what all logits share changes no probability
            step -= step.mean(axis=1, keepdims=True)
        moves = features @ step
        costs = [
            likelihood.loss(scores + length * moves) + np.sum((mode + length * step) ** 2) / 2
            for length in LENGTHS
        ]
        length = LENGTHS[np.argmin(costs)]
        mode, scores = mode + length * step, scores + length * moves
        if np.vdot(step, descent) < SETTLED:
            break
    return Posterior(mode, roots)
