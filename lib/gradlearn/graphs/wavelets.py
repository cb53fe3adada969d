"""Diffusion wavelets (Coifman and Maggioni 2006) of a symmetric operator."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from gradlearn.core.checks import check_count
from gradlearn.graphs.expansions import UNIT_MARGIN, divergence_error, symmetric_matrix
from gradlearn.graphs.modules import find_modules


class DiffusionWavelets:
    """Ever smaller orthonormal bases for the powers T, T^2, T^4, ... of an operator.

    From T_0 = T and Phi_0 = I, factor T_j = Q_j R_j by pivoted QR, keeping the pivots above
    `tol`. Then Phi_(j+1) = Phi_j Q_j, the wavelets span what was dropped, and
    T_(j+1) = R_j R_j', so that T^(2^j) is close to Phi_j T_j Phi_j'. The levels end when nothing
    is left, or only what T never damps.

    Parameters
    ----------
    operator : array of shape (m, m)
        T, symmetric with spectral radius at most 1. `diffusion_operator` makes one from any
        partial correlations.
    tol : float, default=1e-10
        The precision of each level. A larger one gives smaller bases and a rougher `solve`.

    Attributes
    ----------
    scaling_functions : list of ndarray of shape (m, m_j)
        Phi_j, orthonormal columns in the original coordinates.
    wavelets : list of ndarray of shape (m, m_j - m_(j+1))
        The orthonormal complement of level j + 1 in level j; the last has no columns. With the
        last scaling functions they form a basis of the whole space. Each is as concentrated on
        one variable as those before it allow, and positive there.
    operators : list of ndarray of shape (m_j, m_j)
        T_j, the compressed T^(2^j).

    Examples
    --------
    >>> from gradlearn import DiffusionWavelets
    >>> tree = DiffusionWavelets([[0.0, 0.5], [0.5, 0.0]])
    >>> tree.solve([3.0, 0.0]).round(6).tolist()
    [4.0, 2.0]
    """

    def __init__(self, operator: ArrayLike, tol: float = 1e-10) -> None:
        power = symmetric_matrix(operator, "operator")
        if not 0 < tol < 1:
            raise ValueError(f"tol must lie strictly between 0 and 1, not {tol!r}.")
        eigenvalues = np.abs(np.linalg.eigvalsh(power))
        self._radius = float(eigenvalues.max())
        if self._radius > 1 + UNIT_MARGIN:
            raise divergence_error(self._radius)
        undamped = int((eigenvalues > 1 - UNIT_MARGIN).sum())

        basis = np.eye(len(power))
        self.scaling_functions, self.operators = [basis], [power]
        self.wavelets: list[np.ndarray] = []
        while len(power) > undamped:
            q, r, _ = linalg.qr(power, pivoting=True)
            rank = max(int((np.abs(np.diag(r)) > tol).sum()), undamped)
            if rank == 0:
                break
            # Fix each sign by the pivot, so that a scaling function is positive where it peaks.
            signs = np.where(np.diag(r) < 0, -1.0, 1.0)
            q, r = q * signs, r * signs[:, None]
            self.wavelets.append(_localised(basis @ q[:, rank:]))
            basis, power = basis @ q[:, :rank], r[:rank] @ r[:rank].T
            self.scaling_functions.append(basis)
            self.operators.append(power)
        self.wavelets.append(basis[:, :0])

    def solve(self, b: ArrayLike, n_levels: int | None = None) -> np.ndarray:
        """Apply (I - T)^(-1) = prod_j (I + Phi_j T_j Phi_j').

        Parameters
        ----------
        b : array of shape (m,) or (m, k)
        n_levels : int, optional
            Use only the first factors, which cover paths shorter than 2^n_levels.

        Returns
        -------
        ndarray of the shape of `b`
        """
        if self._radius > 1 - UNIT_MARGIN:
            raise divergence_error(self._radius)
        if n_levels is not None:
            check_count(n_levels, "n_levels", least=0)
        x = np.array(b, dtype=float)
        size = len(self.operators[0])
        if x.ndim not in (1, 2) or len(x) != size:
            raise ValueError(f"b must have {size} rows, but has shape {x.shape}.")
        for basis, power in zip(self.scaling_functions[:n_levels], self.operators, strict=False):
            x += basis @ (power @ (basis.T @ x))
        return x

    def modules(self, n_modules: int | None = None) -> np.ndarray:
        """Group the variables so that a random walk along the strong ties seldom leaves a group.

        Parameters
        ----------
        n_modules : int, optional
            By default as many as stand clearly apart, which may be one.

        Returns
        -------
        ndarray of shape (m,)
            Module numbers from 0, in order of first appearance.
        """
        return find_modules(self.operators[0], n_modules)


def _localised(basis: np.ndarray) -> np.ndarray:
    """The orthonormal basis of the same span in which each function peaks at one variable."""
    turn, r, _ = linalg.qr(basis.T, mode="economic", pivoting=True)
    return basis @ turn * np.sign(np.diag(r))
