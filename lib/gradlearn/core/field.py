"""Fit f and g to samples given in span coordinates, and evaluate them at new points."""

from dataclasses import dataclass

import numpy as np

from gradlearn.core.kernels import (
    evenly_spaced,
    kernel_basis,
    kernel_matrix,
    median_distance,
    squared_distances,
)
from gradlearn.core.operator import TaylorOperator
from gradlearn.core.pairs import local_weights, pair_weights, partner_blocks
from gradlearn.core.solver import LOSSES, Problem, minimise_differences
from gradlearn.core.span import Span, chunks, thin_factor

BLOCK_SIZE = 24
LANDMARKS = 200
ANCHORS = 2000


@dataclass(frozen=True)
class Settings:
    """One fit's settings. Widths are in median distances, and the weights sum to 1."""

    kernel: str
    residual: str
    loss: str
    kernel_width: float
    weight_width: float
    lambda_f: float
    lambda_g: float
    landmarks: bool
    tol: float
    max_iter: int

    def gram(self, A: np.ndarray, B: np.ndarray, outside: np.ndarray | float = 0.0) -> np.ndarray:
        return kernel_matrix(self.kernel, self.kernel_width, A, B, outside)


@dataclass(frozen=True)
class Field:
    """Fitted f and g for k outputs.

    [f, g](z) = K(z / unit, centres) @ coefficients, with ``coefficients`` (k, m, 1 + r).
    ``planes`` (k, anchors, 1 + r) hold them at the ``anchors``, whose planes make predictions.
    ``factors`` maps "hilbert" and "empirical" to the (r, columns) factor of that outer product.
    """

    settings: Settings
    unit: float
    centres: np.ndarray
    coefficients: np.ndarray
    anchors: np.ndarray
    planes: np.ndarray
    factors: dict[str, np.ndarray]
    n_iter: int
    converged: bool

    def gradient(self, Z: np.ndarray, outside: np.ndarray | float = 0.0) -> np.ndarray:
        """g at the rows of Z, as (n, k, r); ``outside`` is as in ``Span.project``."""
        kernel = self.settings.gram(Z / self.unit, self.centres, outside / self.unit**2)
        return (kernel @ self.coefficients[..., 1:]).swapaxes(0, 1) / self.unit

    def predict(self, Z: np.ndarray, outside: np.ndarray | float = 0.0) -> np.ndarray:
        """The locally weighted average (n, k) of what the objective predicts from each anchor."""
        values, slopes = self.planes[..., 0], self.planes[..., 1:]
        share = 0.5 if self.settings.residual == "trapezoid" else 1.0
        intercepts = values - share * np.einsum("kir,ir->ki", slopes, self.anchors)
        predictions = np.empty((len(Z), len(values)))
        for rows in chunks(len(Z), len(self.anchors)):
            points = Z[rows] / self.unit
            squared = squared_distances(points, self.anchors)
            weights = local_weights(squared, self.settings.weight_width)
            predictions[rows] = weights @ intercepts.T
            predictions[rows] += share * np.einsum("knr,nr->nk", weights @ slopes, points)
            if share < 1:
                gradient = self.gradient(Z[rows], np.broadcast_to(outside, len(Z))[rows])
                steps = (points - weights @ self.anchors) * self.unit
                predictions[rows] += (1 - share) * np.einsum("nkr,nr->nk", gradient, steps)
        return predictions


@dataclass(frozen=True)
class TaylorFit:
    """A field in the coordinates of a span, read as k functions of the user's columns."""

    span: Span
    field: Field

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.field.predict(*self.span.project(X))

    def slopes(self, X: np.ndarray) -> np.ndarray:
        return np.tensordot(self.field.gradient(*self.span.project(X)), self.span.basis, (2, 1))


def fit_field(Z: np.ndarray, targets: np.ndarray, settings: Settings) -> Field:
    """Fit each column of ``targets`` (n, k) on Z (n, r), whose rows are in random order."""
    n = len(Z)
    unit = median_distance(Z)
    Z = Z / unit
    if settings.landmarks:
        rows = partner_blocks(Z, BLOCK_SIZE, settings.weight_width)
        centres, anchors = Z[evenly_spaced(n, LANDMARKS)], evenly_spaced(n, ANCHORS)
    else:
        rows, centres, anchors = np.arange(n)[None], Z, np.arange(n)

    basis = kernel_basis(settings.gram(centres, centres), precision=max(settings.tol**2, 1e-12))
    centres = centres[basis.pivots]
    features = settings.gram(Z[rows.ravel()], centres) @ basis.coefficients
    operator = TaylorOperator(
        features.reshape(*rows.shape, -1), Z[rows], settings.residual == "trapezoid"
    )
    weights = pair_weights(operator.Z, settings.weight_width)
    problem = Problem(operator, weights, settings.lambda_f, settings.lambda_g)
    # A few landmarks can carry g but not f, which has one more degree of curvature. A poor f would
    # halve the trapezoid's gradient, so there y stands in for f, as in Mukherjee and Zhou (2006).
    from_y = settings.landmarks and settings.loss == "squared"
    minimise = minimise_differences if from_y else LOSSES[settings.loss]
    solutions = [minimise(problem, y[rows], settings.tol, settings.max_iter) for y in targets.T]

    T = np.stack([solution.coefficients for solution in solutions])
    coefficients = basis.coefficients @ T
    planes = settings.gram(Z[anchors], centres) @ coefficients
    if from_y:
        planes[..., 0] += targets[anchors].T
    values, vectors = np.linalg.eigh(features.T @ features / len(features))
    gradients = {
        "hilbert": T[..., 1:],
        "empirical": (vectors * values.clip(0) ** 0.5).T @ T[..., 1:],
    }
    return Field(
        settings,
        unit,
        centres,
        coefficients,
        Z[anchors],
        planes,
        {name: thin_factor(np.vstack(g).T) / unit for name, g in gradients.items()},
        max(solution.n_iter for solution in solutions),
        all(solution.converged for solution in solutions),
    )


def bytes_needed(n: int, p: int, outputs: int, landmarks: bool) -> int:
    """About the peak memory of a fit, X aside."""
    r = min(n, p)
    partners, functions = (BLOCK_SIZE, LANDMARKS) if landmarks else (n, n)
    per_row = 8 * partners + 3 * functions + 7 * r + p
    return 8 * (n * per_row + (10 + 4 * outputs) * functions * r + 5 * (functions**2 + r**2))
