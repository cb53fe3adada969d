"""The variables and directions that one set of training rows suggests."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from gradlearn.core.span import Span, sample_span, varies
from gradlearn.tuning.columns import tame
from gradlearn.tuning.index_model import IndexModel, refine
from gradlearn.tuning.starts import (
    ladder_scales,
    linear_direction,
    masked_evidence,
    screen,
    sharpen_directions,
    sharpen_scales,
)

SHARPENED, SHORTLIST = 500, 20
MOST_LOADINGS = 600
ROWS_PER_DIRECTION = 8

Refiner = Callable[[np.ndarray], IndexModel]


class Directions:
    """Screens X (n, p) and fits index models, for standardised Y (n, k), sharing the work."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, least_noise: float) -> None:
        self.X, self.Y, self.least_noise = (X - X.mean(axis=0)) * varies(X), Y, least_noise
        self.spreads = self.X.std(axis=0)
        self.deviations = np.where(self.spreads > 0, self.spreads, np.inf)

    @property
    def _standardised(self) -> np.ndarray:
        return self.X / self.deviations

    @cached_property
    def _tame(self) -> np.ndarray:
        """Y without its far tails, for first guesses, which have no defence against them."""
        Y = tame(self.Y)
        return Y - Y.mean(axis=0)

    @property
    def ladder(self) -> np.ndarray:
        return ladder_scales(self.X, self.Y) if self.spreads.any() else self.spreads

    @cached_property
    def screened(self) -> tuple[np.ndarray, np.ndarray]:
        """Each variable's marginal evidence, and whether it passes at 5% false discoveries."""
        X = self._standardised
        evidence, significant = screen(X, self._tame)
        if self.Y.shape[1] == 1:
            unmasked, passed = masked_evidence(X, self._tame[:, 0])
            evidence, significant = np.maximum(evidence, unmasked), significant | passed
        return evidence, significant

    @cached_property
    def _relevance(self) -> np.ndarray:
        prior = (self.screened[0] + 1) / (self.screened[0].max() + 1)
        top, scales = np.argsort(-prior, kind="stable")[:SHARPENED], np.zeros(len(prior))
        X = self.X[:, top] / self.deviations[top]
        scales[top] = sharpen_scales(X, self._tame, prior[top], steps=5)
        return np.maximum(scales, prior**2) * np.isfinite(self.deviations)

    def shortlist(self, size: int) -> np.ndarray:
        """The likeliest variables, best first."""
        best = np.argsort(-self._relevance, kind="stable")[:size]
        return best[self._relevance[best] > 0]

    @cached_property
    def _sparse_start(self) -> np.ndarray:
        shortlist = self.shortlist(SHORTLIST)
        scales = np.sqrt(self._relevance[shortlist]) / self.deviations[shortlist]
        start = np.zeros((self.X.shape[1], len(shortlist)))
        directions = sharpen_directions(self.X[:, shortlist] * scales, self._tame, steps=3)
        start[shortlist] = scales[:, None] * directions
        return start

    @cached_property
    def _span(self) -> tuple[Span, np.ndarray]:
        return sample_span(self.X)

    @cached_property
    def _dense_start(self) -> np.ndarray:
        span, Z = self._span
        leading = min(Z.shape[1], MOST_LOADINGS, max(len(Z) // 2, 50))
        return span.basis[:, :leading] @ sharpen_directions(Z[:, :leading], self._tame, steps=6)

    def _sparse_starts(self, d: int) -> list[np.ndarray]:
        leading = np.argsort(-self.screened[0], kind="stable")[:d]
        axes = (np.arange(len(self.spreads))[:, None] == leading) / self.deviations[:, None]
        return [self._sparse_start[:, :d], axes]

    def _dense_starts(self, d: int) -> list[np.ndarray]:
        starts, (span, Z) = [self._dense_start[:, :d]], self._span
        if d == 1 == self.Y.shape[1]:  # a kernel misses the faint axes of collinear data
            starts.append(span.basis @ linear_direction(Z, self._tame[:, 0])[:, None])
        return starts

    def _refine_sparse(self, start: np.ndarray) -> IndexModel:
        start = start * self.spreads[:, None]
        model = refine(self._standardised, self.Y, start, sparse=True, least_noise=self.least_noise)
        return replace(model, directions=model.directions / self.deviations[:, None])

    def _refine_dense(self, start: np.ndarray) -> IndexModel:
        span, Z = self._span
        # More loadings than samples cannot be told apart: the least variable axes go first.
        loadings = min(max(len(Z), 200), MOST_LOADINGS)
        basis, Z = (matrix[:, : loadings // start.shape[1]] for matrix in (span.basis, Z))
        unit, inner = np.sqrt(np.mean(Z**2)), basis.T @ start
        model = refine(Z / unit, self.Y, inner, sparse=False, least_noise=self.least_noise)
        return replace(model, directions=basis @ model.directions / unit)

    def _grow(self, refiner: Refiner, starts: Callable[[int], list[np.ndarray]]) -> np.ndarray:
        """Directions (p, d), added while the criterion falls."""
        (n, k), best = self.Y.shape, None
        for d in range(1, n // (ROWS_PER_DIRECTION * k) * self.spreads.any() + 1):
            model = _best(refiner, [start for start in starts(d) if start.shape[1] == d])
            if model and (best is None or model.criterion < best.criterion):
                best = model
            elif d > 1:
                break
        return np.zeros((len(self.spreads), 0)) if best is None else best.directions

    def sparse_index(self) -> np.ndarray:
        """The directions of an index model in which each variable must earn its place."""
        return self._grow(self._refine_sparse, self._sparse_starts)

    def dense_index(self) -> np.ndarray:
        """The directions of an index model in all variables."""
        return self._grow(self._refine_dense, self._dense_starts)


def _best(refiner: Refiner, starts: list[np.ndarray]) -> IndexModel | None:
    models = []
    for start in starts:
        with suppress(np.linalg.LinAlgError):  # these rows cannot carry that many directions
            models.append(refiner(start))
    return min(models, key=lambda model: model.criterion, default=None)
