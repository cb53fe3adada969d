"""The model of the covariates: functions of them that are rich enough to leave no confounding.

Categories enter as indicators, and numbers as smooth curves if the rows allow. Finer curves, steps,
products of two covariates and a curve in the fitted y then enter for as long as they explain y or
the first principal component of X. A function of the covariates confounds only if it is in both.
The fit, the validation and the list of variables all allow for these same functions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from gradlearn.core.residuals import extend, new_directions, norms, residual, t_tail, unit

SPLINE_SIZES = (3, 6, 12, 24)
ROWS_PER_TERM = 8
ENTRY_LEVEL, SHOWING_LEVEL = 0.05, 0.01
MOST_CODES = 200  # numbers that repeat may be the codes of batches


@dataclass(frozen=True)
class Bend:
    """Functions of x = columns @ weights, tabulated at the training values of x.

    They hold no straight line in x and are constant beyond the table, so a new row outside the
    training range is adjusted along the overall trend.
    """

    weights: np.ndarray
    knots: np.ndarray
    table: np.ndarray

    @classmethod
    def through(cls, weights: np.ndarray, x: np.ndarray, values: np.ndarray) -> Self:
        n, x = len(x), x - x.mean()
        line = extend(np.full((n, 1), n**-0.5), x[:, None])
        knots, first = np.unique(x, return_index=True)
        return cls(weights, knots, np.sqrt(n) * new_directions(values, line)[first])

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        x = columns[:, : len(self.weights)] @ self.weights
        values = [np.interp(x, self.knots, column) for column in self.table.T]
        return np.reshape(values, (len(values), len(x))).T


@dataclass(frozen=True)
class Product:
    """Each of the columns ``first`` times each of ``second``, less its training mean."""

    first: np.ndarray
    second: np.ndarray
    centre: np.ndarray | float = 0.0

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        products = columns[:, self.first, None] * columns[:, None, self.second]
        return products.reshape(len(columns), -1) - self.centre


@dataclass(frozen=True)
class Design:
    """Covariates as centred columns, learned on some rows and applicable to any others.

    Covariates come as ``codes`` (n, c): a number as itself, and a category as any number that
    stands for it. ``seen`` holds each covariate's categories, or None if it is a number.
    """

    seen: list[np.ndarray | None]
    centre: np.ndarray
    scale: np.ndarray
    terms: tuple[Bend | Product, ...] = ()

    @classmethod
    def straight(cls, codes: np.ndarray, categorical: Sequence[bool]) -> Self:
        """A line for each number, and an indicator for each category."""
        pairs = zip(codes.T, categorical, strict=True)
        seen = [np.unique(column) if is_category else None for column, is_category in pairs]
        raw = cls(seen, np.zeros(1), np.ones(1)).matrix(codes)
        return cls(seen, raw.mean(axis=0), np.where(np.ptp(raw, axis=0) > 0, raw.std(axis=0), 1))

    @classmethod
    def learn(
        cls, codes: np.ndarray, categorical: Sequence[bool], X: np.ndarray, targets: np.ndarray
    ) -> Self:
        """With whatever else of the covariates shows in X (n, p) or in ``targets`` (n, k)."""
        design = cls.straight(codes, categorical)
        return replace(design, terms=_grow(design, codes, X, targets, np.ones((len(X), 1)))[0])

    def matrix(self, codes: np.ndarray) -> np.ndarray:
        """A category that was never seen counts as the average of those that were."""
        blocks = [np.empty((len(codes), 0))]
        for column, seen in zip(codes.T, self.seen, strict=True):
            if seen is None:
                blocks.append(column[:, None])
            else:
                is_new = ~np.isin(column, seen)[:, None]
                blocks.append(np.where(is_new, np.nan, column[:, None] == seen))
        columns = np.nan_to_num((np.hstack(blocks) - self.centre) / self.scale)
        for term in self.terms:
            columns = np.hstack([columns, term(columns)])
        return columns

    def slopes(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Least squares: ``matrix(codes) @ slopes`` is the covariates' part of ``values``.

        A column in which the added terms do not show is fitted without them. Removing them would
        only put their estimation error into it, which blurs any nonlinear effect that it has.
        """
        n, columns, lines = len(codes), self.matrix(codes), len(self.centre)
        centred = (values - values.mean(axis=0)).reshape(n, -1)
        slopes = np.linalg.pinv(columns, 1e-7) @ centred
        if self.terms:
            basis = extend(np.full((n, 1), n**-0.5), columns[:, :lines])
            added = new_directions(columns[:, lines:], basis)
            shown = norms(added.T @ unit(residual(centred, basis)))
            straight = t_tail(shown, n - basis.shape[1], added.shape[1]) > SHOWING_LEVEL
            slopes[:, straight] = 0
            on_lines = np.linalg.pinv(columns[:, :lines], 1e-7)
            slopes[:lines, straight] = on_lines @ centred[:, straight]
        return slopes.reshape(columns.shape[1], *values.shape[1:])

    def new_categories(self, codes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """The covariate and rows of each unseen category that has several, such as a new batch."""
        for k, (column, seen) in enumerate(zip(codes.T, self.seen, strict=True)):
            for code in [] if seen is None else np.setdiff1d(column, seen):
                if len(rows := np.flatnonzero(column == code)) > 1:
                    yield k, rows


def covariate_basis(
    X: np.ndarray, targets: np.ndarray, codes: np.ndarray, categorical: Any, fixed: np.ndarray
) -> np.ndarray:
    """An orthonormal basis of ``fixed`` and the learned design, for use on these rows alone."""
    return _grow(Design.straight(codes, categorical), codes, X, targets, fixed)[1]


def indicators(codes: np.ndarray) -> np.ndarray:
    return (codes[:, None] == np.unique(codes)).astype(float)


def spline(x: np.ndarray, size: int) -> np.ndarray:
    """A parabola, and cosines of the ranks of x: ``size`` columns, or one for each value."""
    values, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(values) <= size + 1:
        return indicators(codes)
    ranks = ((counts.cumsum() - counts / 2) / len(x))[codes]
    centred = x - x.mean()
    waves = np.cos(np.pi * ranks[:, None] * np.arange(1, size - 1))
    return np.column_stack([centred, centred**2, waves])


def best_step(x: np.ndarray, left: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The indicator of x above the threshold that explains most of a column of ``left``."""
    order = np.argsort(x)
    lengths = np.arange(1, len(x) + 1) - (basis[order].cumsum(axis=0) ** 2).sum(axis=1)
    gains = (left[order].cumsum(axis=0) ** 2).max(axis=1) / lengths.clip(1e-6)
    return 1.0 * (x > x[order][np.argmax(gains[:-1] * (np.diff(x[order]) > 0))])[:, None]


def _grow(
    design: Design, codes: np.ndarray, X: np.ndarray, targets: np.ndarray, fixed: np.ndarray
) -> tuple[tuple[Bend | Product, ...], np.ndarray]:
    """The terms to add to a straight design, and an orthonormal basis of all with ``fixed``."""
    n, columns = len(codes), design.matrix(codes)
    basis = new_directions(np.hstack([fixed, columns]), np.empty((n, 0)))
    free = n - basis.shape[1]
    sizes = [1 if seen is None else len(seen) for seen in design.seen]
    places = np.split(np.arange(sum(sizes)), np.cumsum(sizes, dtype=int))[:-1]
    numbers = [
        (1.0 * (np.arange(at[0] + 1) == at[0]), columns[:, at[0]])
        for at, seen in zip(places, design.seen, strict=True)
        if seen is None
    ]
    if not (free and (numbers or len(places) > 1)):
        return (), basis

    # A candidate is a term with its values on these rows.
    def bend(weights: np.ndarray, x: np.ndarray, values: np.ndarray) -> tuple[Bend, np.ndarray]:
        return Bend.through(weights, x, values), values

    terms: list[Bend | Product] = []

    def enter(term: Bend | Product, values: np.ndarray) -> None:
        nonlocal basis, columns
        terms.append(term)
        basis, columns = extend(basis, values), np.hstack([columns, term(columns)])

    candidates: list[tuple[Bend | Product, np.ndarray]] = []
    for weights, x in numbers:
        if free >= ROWS_PER_TERM * SPLINE_SIZES[0] * len(numbers):
            enter(*bend(weights, x, spline(x, SPLINE_SIZES[0])))
        candidates += [bend(weights, x, spline(x, size)) for size in SPLINE_SIZES]
        if len(np.unique(x)) <= min(n / 2, MOST_CODES):
            candidates.append(bend(weights, x, indicators(x)))
    for first, second in combinations(places, 2):
        if len(first) * len(second) <= free / 2:
            values = Product(first, second)(columns)
            candidates.append((Product(first, second, values.mean(axis=0)), values))

    component = randomized_svd(unit(residual(X - X[0], basis)), 1, random_state=0)[0]
    while True:
        df = n - basis.shape[1]
        left = unit(residual(np.hstack([targets, component]), basis))
        steps = [bend(weights, x, best_step(x, left, basis)) for weights, x in numbers]
        links = []
        if len(places) > 1:
            fitted = unit(targets - residual(targets, basis)).round(9)
            slopes = np.linalg.lstsq(columns, fitted - fitted.mean(axis=0), rcond=1e-7)[0]
            pairs = zip(slopes.T, fitted.T, strict=True)
            links = [bend(weights, x, spline(x, SPLINE_SIZES[1])) for weights, x in pairs]
        best, level = None, ENTRY_LEVEL / (left.shape[1] * len(places))
        for k, (term, values) in enumerate([*steps, *candidates, *links]):
            added = new_directions(values, basis)
            if 0 < added.shape[1] <= df - free / 2:
                p = t_tail(norms(added.T @ left), df, added.shape[1]).min()
                p *= n / 5 if k < len(steps) else 1  # the threshold was chosen too
                if p < level:
                    best, level = (term, values), p
        if best is None:
            return tuple(terms), basis
        enter(*best)
