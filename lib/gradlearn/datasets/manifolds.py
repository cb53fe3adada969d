"""Simulations whose true gradient is known: curved manifolds, related tasks, smooth functions."""

from dataclasses import dataclass

import numpy as np

from gradlearn.datasets.talk import Seed


@dataclass(frozen=True)
class Simulation:
    """Samples ``X`` (n, p) and responses ``y`` (n), with the truth behind them.

    ``values`` (n) and ``gradients`` (n, p) are those of the regression function, and ``latent``
    holds each row's coordinates on the manifold, or its task.
    """

    X: np.ndarray
    y: np.ndarray
    values: np.ndarray
    gradients: np.ndarray
    latent: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Simulation":
        return Simulation(*(array[rows] for array in vars(self).values()))


class Manifold:
    """The cube [-1, 1]^d, bent into R^p without stretching: u -> (cos Wu, sin Wu) / c.

    W is random, of shape (p / 2, d), with W'W = c^2 I for c = bend sqrt(p / 2). The image lies in
    no proper subspace, so a larger p is another manifold and not the same one padded with zeros.
    """

    def __init__(
        self, dimension: int, n_features: int, *, bend: float = 1.0, random_state: Seed = None
    ) -> None:
        if n_features % 2 or not 1 <= dimension <= n_features // 2:
            raise ValueError(
                "n_features must be even and at least twice a positive dimension; "
                f"got dimension={dimension} and n_features={n_features}."
            )
        rng = np.random.default_rng(random_state)
        self._axes = np.linalg.qr(rng.normal(size=(n_features // 2, dimension)))[0]
        self._frequency = bend * np.sqrt(n_features // 2)

    def embed(self, latent: np.ndarray) -> np.ndarray:
        """The points (n, p) with coordinates ``latent`` (n, d)."""
        phases = self._frequency * latent @ self._axes.T
        return np.hstack([np.cos(phases), np.sin(phases)]) / self._frequency

    def _turned(self, points: np.ndarray) -> np.ndarray:
        cosines, sines = np.hsplit(points * self._frequency, 2)
        return np.hstack([-sines, cosines])

    def push(self, points: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Vectors (n, d) of the cube as tangent vectors (n, p) at ``points`` of the manifold."""
        return self._turned(points) * np.tile(vectors @ self._axes.T, 2)

    def pull(self, points: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The tangential part (n, d) of ``vectors`` (n, p): the dual of ``push``."""
        return np.add(*np.hsplit(self._turned(points) * vectors, 2)) @ self._axes

    def sample(
        self,
        n: int,
        *,
        noise: float = 0.1,
        along: float = 0.0,
        across: float = 0.0,
        random_state: Seed = None,
    ) -> Simulation:
        """Draw uniform u and y = sum_k sin(pi u_k) / sqrt(d), plus noise of sd ``noise``.

        X is then moved ``along`` the manifold and ``across`` it by Gaussian noise of those root
        mean square lengths. The truth returned is that of the point before it moved.
        A seed gives the same u and y on every manifold of this dimension.
        """
        rng = np.random.default_rng(random_state)
        half, d = self._axes.shape
        latent = rng.uniform(-1, 1, (n, d))
        values = np.sin(np.pi * latent).sum(axis=1) / np.sqrt(d)
        y = values + noise * rng.normal(size=n)
        X = self.embed(latent)
        gradients = self.push(X, np.pi * np.cos(np.pi * latent) / np.sqrt(d))
        if along:
            X = self.embed(latent + rng.normal(0, along / np.sqrt(d), (n, d)))
        if across:
            moves = rng.normal(0, across / np.sqrt(2 * half - d), X.shape)
            X = X + moves - self.push(X, self.pull(X, moves))
        return Simulation(X, y, values, gradients, latent)


def make_swiss_roll(
    n: int,
    *,
    height: float = 150.0,
    half_waves: float = 5.0,
    noise: float = 0.0,
    random_state: Seed = None,
) -> Simulation:
    """Draw (t cos t, height h, t sin t), t = 1.5 pi (1 + 2u), with y = sin(half_waves pi u).

    ``latent`` is (u, h), uniform on the unit square. Unrolled, the sheet is 89 long.
    """
    rng = np.random.default_rng(random_state)
    latent = rng.uniform(size=(n, 2))
    u, h = latent.T
    t = 1.5 * np.pi * (1 + 2 * u)
    X = np.column_stack([t * np.cos(t), height * h, t * np.sin(t)])
    velocity = np.column_stack([np.cos(t) - t * np.sin(t), 0 * t, np.sin(t) + t * np.cos(t)])
    values = np.sin(half_waves * np.pi * u)
    slope = half_waves * np.cos(half_waves * np.pi * u) / 3  # with respect to t
    gradients = (slope / (1 + t**2))[:, None] * velocity
    return Simulation(X, values + noise * rng.normal(size=n), values, gradients, latent)


def make_related_tasks(
    n_per_task: int,
    *,
    n_tasks: int = 4,
    n_features: int = 10,
    own_share: float = 0.25,
    noise: float = 0.2,
    random_state: Seed = None,
) -> Simulation:
    """Draw tasks t = 0, 1, ... that mix one shared function with one of their own.

    f_t = sqrt(1 - own_share) (sin(2 x_0) + 2 x_1 x_2) + sqrt(own_share) 1.6 sin(1.5 x_(3 + t)),
    for X uniform on [-1, 1]^p. ``latent`` is the task, and rows take the tasks in turn.
    """
    if n_features < 3 + n_tasks:
        raise ValueError(f"{n_tasks} tasks need {3 + n_tasks} variables; got {n_features}.")
    rng = np.random.default_rng(random_state)
    rows = np.arange(n_per_task * n_tasks)
    tasks = rows % n_tasks
    X = rng.uniform(-1, 1, (len(rows), n_features))
    shared, own = np.sqrt(1 - own_share), 1.6 * np.sqrt(own_share)
    angle = 1.5 * X[rows, 3 + tasks]
    values = shared * (np.sin(2 * X[:, 0]) + 2 * X[:, 1] * X[:, 2]) + own * np.sin(angle)
    gradients = np.zeros_like(X)
    gradients[:, :3] = 2 * shared * np.column_stack([np.cos(2 * X[:, 0]), X[:, 2], X[:, 1]])
    gradients[rows, 3 + tasks] = 1.5 * own * np.cos(angle)
    return Simulation(X, values + noise * rng.normal(size=len(X)), values, gradients, tasks)


FUNCTIONS = {
    "additive": lambda x: np.sin(3 * x[0]) + x[1] ** 2 + x[2] / 2,
    "interaction": lambda x: np.sin(2 * x[0]) * np.exp(x[1] / 2) + x[1] * x[2],
    "ridge": lambda x: np.tanh(1.5 * x[0] + x[1] - x[2] / 2),
    "bump": lambda x: 2 * np.exp(-2 * x[0] ** 2 - x[1] ** 2 - x[2] ** 2 / 2),
    "kink": lambda x: 2 * np.sqrt(x[0] ** 2) + x[1] - x[2] / 2,
}


def make_function(
    name: str, n: int, *, n_features: int = 5, noise: float = 0.2, random_state: Seed = None
) -> Simulation:
    """Draw X uniform on [-1, 1]^p and one of ``FUNCTIONS`` of its first three columns."""
    if name not in FUNCTIONS or n_features < 3:
        raise ValueError(f"Choose one of {list(FUNCTIONS)} and at least 3 variables.")
    rng = np.random.default_rng(random_state)
    X = rng.uniform(-1, 1, (n, n_features))
    function, inputs = FUNCTIONS[name], X[:, :3].T
    gradients = np.zeros_like(X)
    for k, step in enumerate(1e-20j * np.eye(3)):  # a complex step is exact to rounding
        gradients[:, k] = function(inputs + step[:, None]).imag / 1e-20
    values = function(inputs)
    return Simulation(X, values + noise * rng.normal(size=n), values, gradients, X[:, :3])


def relative_error(estimate: np.ndarray, truth: np.ndarray) -> float:
    """|estimate - truth| / |truth| over all entries: 1 for an estimate of zero."""
    return float(np.linalg.norm(estimate - truth) / np.linalg.norm(truth))
