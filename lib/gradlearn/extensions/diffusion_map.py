"""A diffusion map whose random walk is slow where the response changes."""

import warnings
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlearn.core.kernels import squared_distances
from gradlearn.core.sampling import canonical_order
from gradlearn.core.span import chunks, positive_peaks, sample_span
from gradlearn.estimators import validation
from gradlearn.extensions._shared import affinities, column_scales, fresh, mean_outer_product, reach

SHIFT = 1 + 1e-8
WELL_CONNECTED = 0.98  # the share of the samples that reach n_neighbors at the common width


def slowest_modes(affinity: sparse.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues (k) and right eigenvectors (n, k) of the walk, without the constant one.

    Each vector has variance 1 under the walk's stationary law, and its largest entry positive.
    """
    degrees = affinity.sum(axis=1)
    n, root = len(degrees), np.sqrt(degrees / degrees.sum())
    # Each piece of the graph repeats the eigenvalue 1, which would leave the modes to rounding.
    # So they are built to set one piece after another apart, from the largest down.
    pieces = connected_components(affinity, directed=False)[1]
    by_size = np.argsort(-np.bincount(pieces), kind="stable")
    apart = pieces[:, None] == by_size[:-1][:k]
    still = np.linalg.qr(np.column_stack([root, root[:, None] * apart]))[0]
    values, vectors = np.ones(apart.shape[1]), still[:, 1:]

    if len(values) < k:
        scaling, start = sparse.diags_array(degrees**-0.5), np.random.default_rng(0).normal(size=n)
        # The eigenvalues crowd under 1; inverting about 1 spreads them apart.
        more, moving = eigsh((scaling @ affinity @ scaling).tocsc(), k + 1, sigma=SHIFT, v0=start)
        new = [i for i in np.argsort(-more) if np.linalg.norm(moving[:, i] @ still) < 0.5]
        values, vectors = np.r_[values, more[new]][:k], np.c_[vectors, moving[:, new]][:, :k]

    return values, positive_peaks(vectors.T / root).T


@dataclass(eq=False, repr=False)
class GradientDiffusionMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Nonlinear coordinates that follow the response, for training samples and new points.

    A step d = x_j - x_i has squared length ``|d|^2 + stretch^2 change / mean |g|^2``. The
    coordinates are the slowest modes of a walk between neighbours in that length. As in Coifman and
    Lafon (2006), the kernel has one width and is divided by the density at both ends of a step, so
    the modes follow the surface's shape and not where it was sampled most. New points are placed
    by Nystrom's formula and need no y.

    Parameters
    ----------
    estimator : gradient estimator
        A copy is fitted for g, unless ``stretch`` is 0. Wrap a fitted one in scikit-learn's
        ``FrozenEstimator`` to reuse it. If it standardises the columns, so does the map.
    n_components : int
    n_neighbors : int
        The kernel is as wide as 98% of the samples need to reach this many others. The remotest
        2% reach further, or they would be the slowest modes. With too few neighbours the graph
        breaks, and a warning says so. With too many the walk jumps between folds, with no warning.
    stretch : float
        How much longer a step along the gradient counts; 0 gives the plain diffusion map.
    affinity : "outer_product" or "pointwise"
        ``change`` is the mean of (g.d)^2 over all samples, or ((g(x_i) + g(x_j)).d / 2)^2 as in Wu,
        Guinney, Maggioni and Mukherjee (2010). As there, the second only weakens the steps between
        Euclidean neighbours. The first discounts a direction only if the response ignores it
        everywhere. Classes' changes are summed.

    Attributes
    ----------
    embedding_ : array of shape (n, n_components)
        The training samples' coordinates: each mode times its eigenvalue.
    eigenvalues_ : array of shape (n_components,)
    estimator_ : the fitted copy, or None

    Examples
    --------
    >>> from gradlearn import GradientRegressor
    >>> X = np.random.default_rng(0).uniform(size=(200, 2)) * [3, 1]
    >>> first = GradientDiffusionMap(GradientRegressor()).fit_transform(X, X[:, 1])[:, 0]
    >>> bool(abs(np.corrcoef(first, X[:, 1])[0, 1]) > 0.9)
    True
    """

    estimator: Any
    n_components: int = 2
    _: KW_ONLY
    n_neighbors: int = 15
    stretch: float = 20.0
    affinity: str = "outer_product"

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit to samples X (n, p) and the responses or labels y (n)."""
        validation.check_parameters(self.get_params(deep=False), optional=())
        if not (isinstance(self.stretch, int | float | np.number) and 0 <= self.stretch < np.inf):
            raise ValueError(f"stretch must be a number, 0 or more; got {self.stretch!r}.")
        samples = validate_data(self, X, dtype=np.float64, ensure_min_samples=self.n_components + 2)
        validation.check_spread(samples)
        self._scale = column_scales(self.estimator, samples)
        samples = samples / self._scale
        order = canonical_order(samples, np.zeros(len(samples)), np.random.RandomState(0))
        self._span, Z = sample_span(samples)
        self._points = Z[order]
        self.estimator_ = fresh(self.estimator).fit(X, y) if self.stretch else None
        gradients = self._gradients(X, len(Z))[order]
        self._gain = float(self.stretch / (np.linalg.norm(gradients) / np.sqrt(len(Z)) or 1.0))
        self._slopes = self._gain * gradients
        self._factor = mean_outer_product(self._slopes).factor

        own = (self._points, np.zeros(len(Z)))
        reaches = np.concatenate([reach(d, self.n_neighbors) for _, d in self._lengths(*own)])
        # The degrees measure the density only if all samples have the same width.
        self._reaches = np.maximum(reaches, np.quantile(reaches, WELL_CONNECTED))
        graph = self._graph(*own, self._slopes)
        if (pieces := connected_components(graph, directed=False)[0]) > 1:
            warnings.warn(
                f"The neighbour graph falls into {pieces} pieces, so the first coordinates only "
                "tell them apart. Raise n_neighbors or lower stretch.",
                stacklevel=2,
            )
        self._sparsity = sparse.diags_array(1 / graph.sum(axis=1))
        even = self._sparsity @ graph @ self._sparsity
        self.eigenvalues_, self._modes = slowest_modes(even, self.n_components)
        self.embedding_ = (self._modes * self.eigenvalues_)[np.argsort(order)]
        self._n_features_out = self.n_components
        return self

    def _gradients(self, X: ArrayLike, n: int) -> np.ndarray:
        """g at the n rows of X in span coordinates, as (n, outputs, r)."""
        p, r = self._span.basis.shape
        if self.estimator_ is None:
            return np.zeros((n, 1, r))
        gradients = self.estimator_.gradient(X).reshape(-1, p) * self._scale
        return (gradients @ self._span.basis).reshape(n, -1, r)

    def _lengths(self, Z: np.ndarray, outside: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """The squared lengths that decide who is a neighbour, a block of rows at a time."""
        for rows in chunks(len(Z), len(self._points)):
            squared = squared_distances(Z[rows], self._points) + outside[rows, None]
            if self.affinity == "outer_product":
                squared += squared_distances(Z[rows] @ self._factor, self._points @ self._factor)
            yield rows, squared

    def _tolls(self, Z: np.ndarray, slopes: np.ndarray) -> np.ndarray | None:
        """((g(z) + g(x)).(x - z) / 2)^2 from each row of Z to each sample."""
        if self.affinity != "pointwise":
            return None
        tolls = np.zeros((len(Z), len(self._points)))
        for here, there in zip(slopes.swapaxes(0, 1), self._slopes.swapaxes(0, 1), strict=True):
            change = np.hstack([here, -Z]) @ np.hstack([self._points, there]).T
            change += (there * self._points).sum(axis=1) - (here * Z).sum(axis=1)[:, None]
            tolls += change**2 / 4
        return tolls

    def _graph(self, Z: np.ndarray, outside: np.ndarray, slopes: np.ndarray) -> sparse.csr_array:
        blocks = [
            affinities(squared, self._reaches, self.n_neighbors, self._tolls(Z[rows], slopes[rows]))
            for rows, squared in self._lengths(Z, outside)
        ]
        return sparse.vstack(blocks, "csr")

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Place points (n, n_components) at the mean of the modes after one step of the walk."""
        check_is_fitted(self, "embedding_")
        points = validate_data(self, X, dtype=np.float64, reset=False)
        Z, outside = self._span.project(points / self._scale)
        steps = self._graph(Z, outside, self._gain * self._gradients(X, len(Z))) @ self._sparsity
        return steps @ self._modes / steps.sum(axis=1)[:, None]
