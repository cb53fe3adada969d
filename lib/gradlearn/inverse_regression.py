"""Inverse regression: Omega = cov(E[X | Y]), SIR, SAVE, and their link to the outer product."""

import warnings
from numbers import Integral, Real
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_X_y, validate_data

from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.span import centre, positive_peaks, standard_scales, varies
from gradlearn.estimators.base import Projection
from gradlearn.estimators.validation import check_rows


def _slices(y: np.ndarray, n_slices: int) -> np.ndarray:
    """Number the slices of y. Equal values share one, so row order cannot matter."""
    check_scalar(n_slices, "n_slices", Integral, min_val=2)
    values, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(values) == 1:
        raise ValueError("y is constant (one class), so there is nothing to slice.")
    if len(values) <= n_slices or isinstance(values[0], str):
        return codes
    # As R's dr does: equal slices, the remainder spread over the first, each extended over ties.
    size, remainder = divmod(len(y), n_slices)
    ends, end = np.cumsum(counts), 0
    cuts: list[int] = []
    while end + size < len(y):
        cut = int(np.searchsorted(ends, end + size + (len(cuts) < remainder)))
        end = ends[cut]
        if end < len(y) - 1:
            cuts.append(cut)
    # A large tie at the top can swallow every cut: then make the most even one.
    return np.searchsorted(cuts or [int(np.abs(ends[:-1] - len(y) / 2).argmin())], codes)


def _between_slices(centred: np.ndarray, slices: np.ndarray) -> np.ndarray:
    """F of shape (p, slices), with F F' the covariance of the slice means."""
    n = len(slices)
    membership = csr_array((np.ones(n), (slices, np.arange(n))))
    return (membership @ centred).T / np.sqrt(np.bincount(slices) * n)


def _whiten(X: np.ndarray, slices: np.ndarray, ridge: float | str) -> tuple[np.ndarray, np.ndarray]:
    """Z (n, r) and W (p, r): Z = (X - mean) W, and W W' inverts Sigma plus the ridge.

    Each column is measured in its spread within slices. Its whole spread would count the signal
    against it. One sample's share of the signal stays, for a column that only y moves.
    """
    between = np.sum(_between_slices(centre(X), slices) ** 2, axis=1)
    spreads = np.sqrt(standard_scales(X) ** 2 - between * (1 - 1 / len(X)))
    u, s, vt = np.linalg.svd(centre(X) * varies(X) / spreads, full_matrices=False)
    keep = s > s[0] * max(X.shape) * np.finfo(float).eps
    if not keep.any():
        raise ValueError("Every column of X is constant.")
    if ridge == "auto":
        ridge = 0.0 if len(X) >= 10 * keep.sum() else keep.sum() / len(X)
    if not isinstance(ridge, Real) or not 0 <= float(ridge) < np.inf:
        raise ValueError(f"ridge must be 'auto' or a number of at least 0, not {ridge!r}.")
    variances = s[keep] ** 2 / len(X)
    scale = np.sqrt(variances + ridge * variances.mean())
    return u[:, keep] * (s[keep] / scale), (vt[keep] / spreads).T / scale


class _SlicedReduction(Projection):
    def __init__(
        self, n_components: int | None = None, *, n_slices: int = 10, ridge: float | str = "auto"
    ) -> None:
        self.n_components = n_components
        self.n_slices = n_slices
        self.ridge = ridge

    def _candidate(self, whitened: np.ndarray, slices: np.ndarray) -> np.ndarray:
        """The r x r matrix whose top eigenvectors are the whitened directions."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the directions from X (n, p) and y (n,), classes or numbers."""
        check_rows(X, y=y)
        if self.n_components is not None:
            check_scalar(self.n_components, "n_components", Integral, min_val=1)
        data, target = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        slices = _slices(target, self.n_slices)
        whitened, whitener = _whiten(data, slices, self.ridge)
        eigenvalues, vectors = np.linalg.eigh(self._candidate(whitened, slices))
        eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]

        # Directions of eigenvalue zero are arbitrary: two classes give SIR only one.
        found = max(int((eigenvalues > 1e-12 * eigenvalues[0]).sum()), 1)
        self.n_components_ = self._n_features_out = min(self.n_components or found, found)
        if self.n_components_ < (self.n_components or 0):
            message = f"These data give {found} of the {self.n_components} directions asked for."
            warnings.warn(message, stacklevel=2)
        directions = whitener @ vectors[:, : self.n_components_]
        self.directions_ = positive_peaks((directions / np.linalg.norm(directions, axis=0)).T)
        self.components_ = positive_peaks(np.linalg.qr(directions)[0].T)
        self.eigenvalues_ = eigenvalues[:found]
        self.slice_sizes_ = np.bincount(slices)
        self.mean_ = data.mean(axis=0)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Project centred X on `directions_`, giving shape (n, n_components_)."""
        return (self._checked(X) - self.mean_) @ self.directions_.T


class SIR(_SlicedReduction):
    """Sliced inverse regression (Li 1991): the top solutions of Omega b = lambda Sigma b.

    It misses any direction along which f is symmetric. All covariances divide by n.

    Parameters
    ----------
    n_components : int, optional
        By default every direction of positive eigenvalue; never more than those.
    n_slices : int, default=10
        Text labels, and numbers with at most this many values, get a slice each.
    ridge : float or "auto", default="auto"
        Added to Sigma, in units of its mean positive eigenvalue, once each column has been divided
        by its standard deviation within slices. So the columns' units do not matter. "auto" is
        rank(X) / n, or 0 once n is ten times the rank. No p x p matrix is formed when p > n.

    Attributes
    ----------
    directions_ : ndarray of shape (n_components_, p)
        The solutions b at unit length, as R's dr prints them.
    components_ : ndarray of shape (n_components_, p)
        Orthonormal rows; the first k span the first k directions.
    eigenvalues_ : ndarray
        All that are positive, decreasing.
    slice_sizes_ : ndarray
    """

    def _candidate(self, whitened: np.ndarray, slices: np.ndarray) -> np.ndarray:
        factor = _between_slices(whitened, slices)
        return factor @ factor.T


class SAVE(_SlicedReduction):
    """Sliced average variance estimation (Cook and Weisberg 1991).

    The top eigenvectors of sum_h m_h (cov Z - cov(Z | slice h))^2, for whitened Z and slice
    masses m_h. It sees symmetric dependence, but needs many samples in each slice. Parameters
    and attributes are those of `SIR`.
    """

    def _candidate(self, whitened: np.ndarray, slices: np.ndarray) -> np.ndarray:
        total = whitened.T @ whitened / len(whitened)
        candidate = np.zeros_like(total)
        for h, mass in enumerate(np.bincount(slices) / len(slices)):
            gap = total - np.cov(whitened[slices == h], rowvar=False, bias=True)
            candidate += mass * gap @ gap
        return candidate


def omega(X: ArrayLike, y: ArrayLike, *, n_slices: int = 10) -> OuterProduct:
    """Omega = cov(E[X | Y]), estimated from the slice means and held in factored form."""
    check_rows(X, y=y)
    data, target = check_X_y(X, y, dtype=np.float64)
    return OuterProduct.from_factor(_between_slices(centre(data), _slices(target, n_slices)))


def linear_outer_product(
    X: ArrayLike, y: ArrayLike, *, n_slices: int = 10, ridge: float | str = "auto"
) -> OuterProduct:
    """var(Y) Sigma^-1 Omega Sigma^-1, for numeric y.

    In the population this is Gamma = w w' when y = w.x + noise with Gaussian X and noise, at any
    noise level. `n_slices` and `ridge` are as in `SIR`.
    """
    one_cell = np.zeros(np.shape(y)[0])
    return partitioned_outer_product(X, y, one_cell, n_slices=n_slices, ridge=ridge)


def partitioned_outer_product(
    X: ArrayLike,
    y: ArrayLike,
    cells: ArrayLike,
    *,
    n_slices: int = 10,
    ridge: float | str = "auto",
) -> OuterProduct:
    """sum_i m_i var(Y_i) Sigma_i^-1 Omega_i Sigma_i^-1, over the cells of a partition of X.

    This approximates Gamma when f is nearly linear in each cell and each cell holds many samples.

    Parameters
    ----------
    X : array of shape (n, p)
    y : numeric array of shape (n,)
    cells : array of shape (n,)
        Each sample's cell, from k-means for instance. A cell of constant y adds nothing.
    n_slices, ridge
        As in `SIR`, applied in each cell.
    """
    check_rows(X, y=y, cells=cells)
    data, target = check_X_y(X, y, dtype=np.float64, y_numeric=True)
    if target.dtype.kind not in "biuf":
        raise ValueError("y must be numeric, because the formula uses its variance.")
    factors = []
    for rows in pd.Series(target).groupby(np.asarray(cells)).indices.values():
        if target[rows].min() < target[rows].max():
            slices = _slices(target[rows], n_slices)
            whitened, whitener = _whiten(data[rows], slices, ridge)
            weight = np.sqrt(target[rows].var() * len(rows) / len(data))
            factors.append(weight * whitener @ _between_slices(whitened, slices))
    if not factors:
        raise ValueError("y is constant in every cell, so there is nothing to slice.")
    return OuterProduct.from_factor(np.hstack(factors))
