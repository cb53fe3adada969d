"""The gradient outer product, kept as a product of thin matrices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gradlearn.core.span import chunks, positive_peaks, significant_eigenpairs, thin_factor


@dataclass(frozen=True, eq=False, repr=False)
class OuterProduct:
    """The p x p matrix Gamma = factor @ factor.T, which is formed only by ``block``.

    Its entries are in the units of the variables. With ``spreads`` (p), whatever compares variables
    does so per spread: the importances, ranking, eigenvalues and effective rank are those of
    S Gamma S, for S = diag(spreads), and so are the choice and the order of the directions.
    ``error`` is the share of the response that the fit behind the gradients failed to predict on
    held-out rows. It is 0 where that is unknown, or the gradients are exact.

    Examples
    --------
    >>> gamma = OuterProduct.from_factor([[1.0, 0.0], [0.0, 3.0], [0.0, 0.0]])
    >>> gamma.ranking().tolist(), gamma.eigenvalues.tolist()
    ([1, 0, 2], [9.0, 1.0])
    >>> gamma.per([6.0, 1.0, 1.0]).importances().tolist()
    [0.8, 0.2, 0.0]
    """

    # The factor is _basis @ _core. An estimator shares its basis, the one array as large as X.
    _basis: np.ndarray
    _core: np.ndarray
    spreads: np.ndarray | None = None
    error: float = 0.0

    @classmethod
    def from_factor(cls, factor: ArrayLike) -> "OuterProduct":
        """Gamma = factor @ factor.T, for a factor of shape (p, k)."""
        matrix = np.asarray(factor, dtype=float)
        if matrix.ndim != 2 or not np.isfinite(matrix).all():
            raise ValueError("factor must be a finite array of shape (p, k).")
        if matrix.shape[1] > len(matrix):
            matrix = thin_factor(matrix)
        return cls(matrix, np.eye(matrix.shape[1]))

    def per(self, spreads: ArrayLike) -> "OuterProduct":
        """The same entries, with the variables compared per these ``spreads`` (p)."""
        return replace(self, spreads=np.asarray(spreads, dtype=float))

    def standardised(self) -> "OuterProduct":
        """S Gamma S, whose entries and directions are per spread too."""
        if self.spreads is None:
            return self
        return replace(self, _basis=self._basis * self.spreads[:, None], spreads=None)

    def __repr__(self) -> str:
        return f"OuterProduct({len(self._basis)} variables, rank {len(self.eigenvalues)})"

    @property
    def factor(self) -> np.ndarray:
        """The (p, k) factor; k is at most the number of samples."""
        return self._basis @ self._core

    def rows(self, indices: ArrayLike) -> np.ndarray:
        """The factor's rows for the given variables."""
        return self._basis[np.asarray(indices)] @ self._core

    def block(self, indices: ArrayLike) -> np.ndarray:
        """The square block of Gamma for the given variables."""
        rows = self.rows(indices)
        return rows @ rows.T

    def diagonal(self) -> np.ndarray:
        """The squared norm of each partial derivative (p)."""
        pieces = (self._basis[part] @ self._core for part in chunks(*self._basis.shape))
        return np.concatenate([np.einsum("ij,ij->i", piece, piece) for piece in pieces])

    def importances(self) -> np.ndarray:
        """Each variable's share (p) of the trace. They are equal if it is zero."""
        norms = self.standardised().diagonal()
        return norms / norms.sum() if norms.any() else np.full(len(norms), 1 / len(norms))

    def ranking(self) -> np.ndarray:
        """The indices of the variables, most relevant first."""
        return np.argsort(-self.importances(), kind="stable")

    @cached_property
    def _eigenpairs(self) -> tuple[np.ndarray, np.ndarray]:
        basis = self._basis if self.spreads is None else self._basis * self.spreads[:, None]
        return significant_eigenpairs(self._core.T @ (basis.T @ basis) @ self._core)

    @property
    def eigenvalues(self) -> np.ndarray:
        """The positive eigenvalues, descending."""
        return self._eigenpairs[0]

    @property
    def effective_rank(self) -> float:
        """The exponential of the spectrum's entropy: k for k equal eigenvalues."""
        shares = self.eigenvalues / self.eigenvalues.sum()
        return float(np.exp(-shares @ np.log(shares))) if shares.size else 0.0

    def directions(self, k: int) -> np.ndarray:
        """The top k eigenvectors as orthonormal rows (k, p), each with its largest entry positive.

        With ``spreads``, an eigenvector v of S Gamma S is the combination v / spreads of the
        variables. The first d rows span the first d of those, for every d.
        Rows beyond the rank complete the set arbitrarily.
        """
        p = len(self._basis)
        if not 1 <= k <= p:
            raise ValueError(f"The number of directions must be between 1 and {p}; got {k}.")
        vectors = self._eigenpairs[1][:, :k]
        padded = np.pad(vectors, ((0, 0), (0, k - vectors.shape[1])))
        return positive_peaks(np.linalg.qr(self._basis @ (self._core @ padded))[0].T)
