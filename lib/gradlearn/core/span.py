"""Coordinates in the span of the centred samples, after which no solve touches p again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

CHUNK_CELLS = 1 << 20
CACHED_COLUMNS = 512


def chunks(length: int, width: int) -> Iterator[slice]:
    """Slices of ``range(length)`` that keep a temporary of ``width`` columns small."""
    step = max(CHUNK_CELLS // max(width, 1), 256)
    return (slice(start, start + step) for start in range(0, length, step))


def centre(X: np.ndarray) -> np.ndarray:
    """Subtract the column means, twice: the rounding of a large offset would add a rank."""
    centred = X - X.mean(axis=0)
    centred -= centred.mean(axis=0)
    return centred


def varies(X: np.ndarray) -> np.ndarray:
    """Which columns (p) differ by more than the rounding of their values."""
    low, high = X.min(axis=0), X.max(axis=0)
    return high - low > 1e-14 * np.maximum(high, -low)


def standard_scales(X: np.ndarray) -> np.ndarray:
    """The columns' standard deviations (p), with 1 for those that do not vary."""
    return np.where(varies(X), centre(X).std(axis=0), 1.0)


def column_spreads(X: np.ndarray) -> np.ndarray:
    """The standard deviations (p) by which variables are compared; 0 for a constant column.

    A value that lies more than five widths beyond the central 90% of its column counts as if it
    lay just there, so that one mistyped cell cannot make a variable important.
    """
    spreads = np.empty(X.shape[1])
    for columns in chunks(*X.shape[::-1]):
        low, high = np.quantile(X[:, columns], [0.05, 0.95], axis=0)
        reach = np.where(high > low, 5 * (high - low), np.inf)
        spreads[columns] = centre(X[:, columns].clip(low - reach, high + reach)).std(axis=0)
    return spreads * varies(X)


def significant_eigenpairs(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of a Gram matrix that exceed its rounding, descending, and their vectors."""
    values, vectors = np.linalg.eigh(gram)
    keep = np.flatnonzero(values > 1e-13 * values.max(initial=0.0))[::-1]
    return values[keep], vectors[:, keep]


def positive_peaks(rows: np.ndarray) -> np.ndarray:
    """Each row with its largest entry positive. Of near ties the first decides, not rounding."""
    sizes = np.abs(rows)
    peaks = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1, keepdims=True)
    return rows * np.sign(np.take_along_axis(rows, peaks, axis=1))


def thin_factor(factor: np.ndarray) -> np.ndarray:
    """A factor with the same ``factor @ factor.T``, and no more columns than rows."""
    return np.transpose(np.linalg.qr(factor.T, mode="r"))


@dataclass(frozen=True)
class Span:
    """The affine span of some samples: their ``mean`` (p) and an orthonormal ``basis`` (p, r)."""

    mean: np.ndarray
    basis: np.ndarray

    def project(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Coordinates (n, r) of new points, and their squared distances (n) from the span."""
        centred = X - self.mean
        Z = centred @ self.basis
        outside = np.einsum("ij,ij->i", centred, centred) - np.einsum("ij,ij->i", Z, Z)
        return Z, np.maximum(outside, 0.0)


def sample_span(X: np.ndarray) -> tuple[Span, np.ndarray]:
    """The span of the rows of X (n, p) and their coordinates Z (n, r), r <= min(p, n - 1).

    The smaller Gram matrix is diagonalised, which is several times faster than an SVD. Wide X is
    centred a chunk at a time, so that the basis is the only array as large as X.
    """
    n, p = X.shape
    if p < n:
        centred = centre(X)
        _, basis = significant_eigenpairs(centred.T @ centred)
        return Span(X.mean(axis=0), basis), centred @ basis
    mean, Z, duals = wide_coordinates(X)
    basis = np.empty((p, Z.shape[1]))
    for columns, centred in _centred_chunks(X, mean):
        np.matmul(centred.T, duals, out=basis[columns])
    return Span(mean, basis), Z


def _centred_chunks(X: np.ndarray, mean: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """X - mean, in slices of columns that are narrow enough to stay in the processor's cache."""
    for start in range(0, len(mean), CACHED_COLUMNS):
        columns = slice(start, start + CACHED_COLUMNS)
        yield columns, X[:, columns] - mean[columns]


def wide_coordinates(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, Z, and ``duals`` (n, r) such that the basis is (X - mean)' duals."""
    mean, gram = X.mean(axis=0), np.zeros((len(X), len(X)))
    for _, centred in _centred_chunks(X, mean):
        gram += centred @ centred.T
    # The second centring costs n^2 here, and not np.
    values, vectors = significant_eigenpairs(centre(centre(gram).T))
    return mean, vectors * np.sqrt(values), centre(vectors) / np.sqrt(values)
