"""Draws from a Gaussian process: of its gradient, and of its own parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import minimize

from gradlearn.core.covariance import SHAPES, Covariance, Surface, gaussian
from gradlearn.core.posterior import ridge
from gradlearn.core.process import Process, condition

WAVES = 64
STEP = 1e-6  # in median distances
BURN_IN, THINNING = 20, 5
# Independent normal priors on the logarithms of: amplitude, noise, each inverse width.
PRIOR_MEANS, PRIOR_SPREADS = (0.0, -1.5, 0.0), (1.0, 1.5, 1.0)
NOISE_FLOOR = 1e-4  # of the amplitude; keeps the covariance invertible for noiseless y


def covariance(squared: np.ndarray, amplitude: float, noise: float) -> np.ndarray:
    """Of y, given scaled squared distances. The 1 is the prior variance of the intercept."""
    matrix = gaussian(squared, amplitude**2) + 1
    matrix.flat[:: len(matrix) + 1] += noise**2 + (NOISE_FLOOR * amplitude) ** 2
    return matrix


def _slopes(process: Process, Z: np.ndarray) -> np.ndarray:
    return process.rises(Z, np.stack([Z, Z + STEP]))[:, 0] / STEP


class Posterior:
    """f given y (n) at Z (n, p), for the prior amplitude^2 exp(-|rates (z - z')|^2 / 2) + 1."""

    def __init__(
        self, Z: np.ndarray, y: np.ndarray, amplitude: float, noise: float, rates: np.ndarray
    ) -> None:
        self.Z, self.y, self.rates = Z, y, rates
        self.amplitude, self.noise = amplitude, np.hypot(noise, NOISE_FLOOR * amplitude)
        surface = Surface(rates, np.zeros((len(rates), 0)), amplitude**2)
        no_curves = np.zeros(0, dtype=int), np.zeros((2, 0)), np.zeros((0, SHAPES))
        prior = Covariance(1.0, np.zeros(len(rates)), *no_curves, surface)
        self.process = condition(
            prior, Z, lambda features: ridge(features, y, self.noise**2), len(Z)
        )

    def mean(self, Z: np.ndarray) -> np.ndarray:
        return self.process.mean(Z)[:, 0]

    def gradient_mean(self, Z: np.ndarray) -> np.ndarray:
        return _slopes(self.process, Z)

    def gradient_variance(self, Z: np.ndarray) -> np.ndarray:
        """Of each partial derivative at each row of Z, as (rows, p)."""
        rises = [self.process.rise_variances(z, np.stack([z, z + STEP])) for z in Z[:, None]]
        return np.vstack(rises)[:, 0] / STEP**2

    @cached_property
    def _smoother(self) -> np.ndarray:
        """The matrix that takes any responses to the process's weights."""
        process = self.process
        features = process.covariance(self.Z, process.centres) @ process.basis
        return process.basis @ cho_solve((process.roots[0], True), features.T) / self.noise**2

    def draw_gradients(self, random: np.random.Generator) -> np.ndarray:
        """One joint draw (n, p) at the samples, without their np x np covariance.

        A prior draw is corrected by the fit to its own error (Matheron's rule). It is a sum of
        random waves, new each time, so the draws have exactly the posterior mean and covariance.
        """
        n, p = self.Z.shape
        frequencies = random.normal(size=(WAVES, p))
        phases = self.Z * self.rates @ frequencies.T + random.uniform(0, 2 * np.pi, WAVES)
        heights = random.normal(0, self.amplitude * np.sqrt(2 / WAVES), WAVES)
        responses = np.cos(phases) @ heights + random.normal() + random.normal(0, self.noise, n)
        weights = self._smoother @ (self.y - responses)[:, None]
        prior = -(np.sin(phases) * heights) @ frequencies * self.rates
        return prior + _slopes(replace(self.process, weights=weights), self.Z)


@dataclass(frozen=True)
class Evidence:
    """The posterior of the logarithms of (amplitude, noise, one inverse width a group).

    ``squared`` (groups, n, n) holds the squared distances within each group of variables.
    """

    squared: np.ndarray
    y: np.ndarray

    @property
    def prior(self) -> np.ndarray:
        return np.repeat([PRIOR_MEANS, PRIOR_SPREADS], [1, 1, len(self.squared)], axis=1)

    def _covariance(self, logs: np.ndarray) -> np.ndarray:
        return covariance(np.tensordot(np.exp(2 * logs[2:]), self.squared, 1), *np.exp(logs[:2]))

    def cost(self, logs: np.ndarray) -> float:
        """The negative log density, up to a constant."""
        (means, spreads), root = self.prior, np.linalg.cholesky(self._covariance(logs))
        scores = np.r_[solve_triangular(root, self.y, lower=True), (logs - means) / spreads]
        return scores @ scores / 2 + np.log(root.diagonal()).sum()

    def _derivatives(self, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse covariance, and the covariance's derivative in each parameter."""
        matrix, noise = self._covariance(logs), np.exp(2 * logs[1]) * np.eye(len(self.y))
        signal = matrix - 1 - noise
        widths = -np.exp(2 * logs[2:, None, None]) * self.squared * signal
        return np.linalg.inv(matrix), np.concatenate([[2 * signal, 2 * noise], widths])

    def slope(self, logs: np.ndarray) -> np.ndarray:
        """The gradient of ``cost``."""
        (means, spreads), (inverse, derivatives) = self.prior, self._derivatives(logs)
        excess = inverse - np.outer(inverse @ self.y, inverse @ self.y)
        return np.tensordot(derivatives, excess) / 2 + (logs - means) / spreads**2

    def sample(self, size: int, random: np.random.Generator) -> np.ndarray:
        """Draws (size, parameters) from a Markov chain that starts at the mode."""
        means, spreads = self.prior
        bounds = np.column_stack([means - 6 * spreads, means + 6 * spreads])
        mode = minimize(self.cost, means, jac=self.slope, bounds=bounds).x
        inverse, derivatives = self._derivatives(mode)
        relative = inverse @ derivatives
        fisher = np.einsum("aij,bji->ab", relative, relative) / 2 + np.diag(spreads**-2.0)
        root = np.linalg.cholesky(np.linalg.inv(fisher))
        steps = BURN_IN + THINNING * size
        chain = slice_chain(lambda z: self.cost(mode + root @ z), len(mode), steps, random)
        return mode + chain[BURN_IN::THINNING] @ root.T


def slice_chain(
    cost: Callable[[np.ndarray], float], dimension: int, steps: int, random: np.random.Generator
) -> np.ndarray:
    """Sample exp(-cost) by elliptical slices: fastest if it is nearly the standard normal."""

    def excess(z: np.ndarray) -> float:
        return cost(z) - z @ z / 2

    chain, z = np.empty((steps, dimension)), np.zeros(dimension)
    height = excess(z)
    for step in range(steps):
        other, ceiling = random.normal(size=dimension), height + random.exponential()
        angle = random.uniform(0, 2 * np.pi)
        low, high = angle - 2 * np.pi, angle
        while (height := excess(moved := z * np.cos(angle) + other * np.sin(angle))) > ceiling:
            low, high = (angle, high) if angle < 0 else (low, angle)
            angle = random.uniform(low, high)
        chain[step] = z = moved
    return chain
