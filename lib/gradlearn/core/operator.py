"""The linear map from the coefficients of f and g to the predictions of all pairs."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TaylorOperator:
    """P_ij = f(z_i) + h_ij . (z_j - z_i) within each block, where [f, g] = features @ T.

    h_ij is g(z_i) for the talk's residual and (g(z_i) + g(z_j)) / 2 for the trapezoid. ``features``
    are (blocks, size, m), ``Z`` is (blocks, size, r) and T is (m, 1 + r). The map and its adjoint
    cost two matrix products each; no array of pairwise differences is ever formed.
    """

    features: np.ndarray
    Z: np.ndarray
    trapezoid: bool

    @property
    def flat_features(self) -> np.ndarray:
        blocks, size, m = self.features.shape
        return self.features.reshape(blocks * size, m)

    def apply(self, T: np.ndarray) -> np.ndarray:
        field = (self.flat_features @ T).reshape(*self.Z.shape[:2], -1)
        steps = field[..., 1:] @ self.Z.swapaxes(1, 2)
        own = steps.diagonal(axis1=1, axis2=2)[..., None]
        if not self.trapezoid:
            steps += field[..., :1] - own
            return steps
        steps -= own.copy()
        steps = steps - steps.swapaxes(1, 2)
        steps *= 0.5
        steps += field[..., :1]
        return steps

    def adjoint(self, residuals: np.ndarray) -> np.ndarray:
        blocks, size, r = self.Z.shape
        field = np.empty((blocks, size, 1 + r))
        ones = np.ones(size)  # a product sums rows several times faster than ``sum``
        field[..., 0] = residuals @ ones
        steps = (residuals - residuals.swapaxes(1, 2)) / 2 if self.trapezoid else residuals.copy()
        diagonals = np.einsum("bii->bi", steps)
        diagonals -= steps @ ones
        np.matmul(steps, self.Z, out=field[..., 1:])
        return self.flat_features.T @ field.reshape(blocks * size, 1 + r)

    def moments(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The Kronecker factors that approximate the weighted normal equations of g.

        They are the features' Gram matrix under the row sums of the weights (m, m), and the
        average second moment of the steps z_j - z_i (r, r).
        """
        blocks, size, r = self.Z.shape
        symmetric = weights + weights.swapaxes(1, 2)
        spread = symmetric.sum(axis=2)[..., None] * self.Z - symmetric @ self.Z
        steps = self.Z.reshape(blocks * size, r).T @ spread.reshape(blocks * size, r)
        mass = weights.sum(axis=2).reshape(-1, 1)
        scaled = np.sqrt(mass) * self.flat_features
        return scaled.T @ scaled, steps / (mass.sum() or 1.0)
