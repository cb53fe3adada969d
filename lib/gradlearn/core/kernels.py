"""Distances, kernels, and the basis of kernel functions in which f and g are expanded."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

MEDIAN_SAMPLE = 1000


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """|a_i - b_j|^2 for (..., m, r) and (..., n, r), as (..., m, n)."""
    squared = A @ B.swapaxes(-1, -2)
    squared *= -2.0
    squared += np.einsum("...ij,...ij->...i", A, A)[..., :, None]
    squared += np.einsum("...ij,...ij->...i", B, B)[..., None, :]
    return np.maximum(squared, 0, out=squared)


def evenly_spaced(n: int, limit: int) -> np.ndarray:
    """At most ``limit`` indices spread over ``range(n)``."""
    return np.arange(min(n, limit)) * n // min(n, limit)


def median_distance(Z: np.ndarray) -> float:
    """The unit of length: the median positive distance between rows, or 1 if there is none."""
    Z = Z[evenly_spaced(len(Z), MEDIAN_SAMPLE)]
    squared = squared_distances(Z, Z)
    norms = np.einsum("ij,ij->i", Z, Z)
    rounding = 1e-12 * (norms[:, None] + norms) + 1e-22 * norms.max()
    positive = squared[np.triu(squared > rounding, 1)]
    return float(np.sqrt(np.median(positive))) if positive.size else 1.0


def kernel_matrix(
    kernel: str, width: float, A: np.ndarray, B: np.ndarray, outside: np.ndarray | float = 0.0
) -> np.ndarray:
    """exp(-|a - b|^2 / 2 width^2) or 1 + a.b / width^2, for each row a of A and b of B.

    ``outside`` is each a's squared distance from the space that the coordinates cover. Without
    its 1, the linear kernel could not express a constant gradient on centred data.
    """
    if kernel == "linear":
        return 1 + A @ B.T / width**2
    squared = squared_distances(A, B)
    squared += np.reshape(outside, (-1, 1))
    squared *= -0.5 / width**2
    return np.exp(squared, out=squared)


@dataclass(frozen=True)
class KernelBasis:
    """Functions, orthonormal in the kernel's Hilbert space, that span those at some centres.

    Function a is ``sum_i K(x, centres[pivots[i]]) * coefficients[i, a]``. The Hilbert norm of
    a combination is the Euclidean norm of its weights, and a singular kernel matrix is harmless.
    """

    pivots: np.ndarray
    coefficients: np.ndarray


def kernel_basis(gram: np.ndarray, precision: float = 1e-13) -> KernelBasis:
    """Orthonormalise by pivoted Cholesky, dropping centres that add less than ``precision``."""
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=precision * np.median(gram.diagonal()))
    return KernelBasis(pivots[:rank] - 1, solve_triangular(factor[:rank, :rank], np.eye(rank)))
