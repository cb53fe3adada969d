"""The one solver: Newton's method whose steps are preconditioned conjugate gradients."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from gradlearn.core.operator import TaylorOperator

NEWTON_STEPS = 60


@dataclass(frozen=True)
class Solution:
    """Coefficients T (m, 1 + r), the conjugate-gradient steps taken, and whether they sufficed."""

    coefficients: np.ndarray
    n_iter: int
    converged: bool


@dataclass(frozen=True)
class Problem:
    """sum_ij w_ij loss(y_j, P_ij) + lambda_f |T[:, 0]|^2 + lambda_g |T[:, 1:]|^2, P = operator T.

    ``weights`` are (blocks, size, size), and each loss takes y as (blocks, size).
    """

    operator: TaylorOperator
    weights: np.ndarray
    lambda_f: float
    lambda_g: float

    @property
    def penalties(self) -> np.ndarray:
        return np.r_[self.lambda_f, np.full(self.operator.Z.shape[2], self.lambda_g)]


def solve_normal_equations(
    problem: Problem, right_side: np.ndarray, tol: float, max_iter: int
) -> Solution:
    """Solve (A' W A + penalties) T = right_side, for A the operator and W the weights.

    With every sample's local second moment replaced by their average, the system is diagonal in
    the eigenbases of two small matrices. That diagonal is the preconditioner.
    """
    operator, penalties = problem.operator, problem.penalties
    feature_moment, step_moment = operator.moments(problem.weights)
    feature_values, left = np.linalg.eigh(feature_moment)
    step_values, right = np.linalg.eigh(step_moment)
    features = (operator.flat_features @ left).reshape(operator.features.shape)
    rotated = replace(operator, features=features, Z=operator.Z @ right)
    diagonal = np.outer(feature_values.clip(0), np.r_[1.0, step_values.clip(0)]) + penalties
    scale = diagonal**-0.5
    n_iter = 0

    def multiply(vector: np.ndarray) -> np.ndarray:
        nonlocal n_iter
        n_iter += 1
        T = vector.reshape(scale.shape) * scale
        predictions = rotated.apply(T)
        predictions *= problem.weights
        return ((rotated.adjoint(predictions) + penalties * T) * scale).ravel()

    target = left.T @ right_side
    target[:, 1:] = target[:, 1:] @ right
    system = LinearOperator((scale.size, scale.size), matvec=multiply, dtype=float)
    vector, unfinished = cg(system, (target * scale).ravel(), rtol=tol, maxiter=max_iter)
    T = left @ (vector.reshape(scale.shape) * scale)
    T[:, 1:] = T[:, 1:] @ right.T
    return Solution(T, n_iter, not unfinished)


def minimise_squared(problem: Problem, y: np.ndarray, tol: float, max_iter: int) -> Solution:
    """The loss (y_j - P_ij)^2, for which one Newton step is exact."""
    right_side = problem.operator.adjoint(problem.weights * y[:, None, :])
    return solve_normal_equations(problem, right_side, tol, max_iter)


def minimise_differences(problem: Problem, y: np.ndarray, tol: float, max_iter: int) -> Solution:
    """The loss (y_j - y_i - P_ij)^2: f is y itself, plus a fitted correction."""
    differences = y[:, None, :] - y[:, :, None]
    right_side = problem.operator.adjoint(problem.weights * differences)
    return solve_normal_equations(problem, right_side, tol, max_iter)


def minimise_logistic(problem: Problem, y: np.ndarray, tol: float, max_iter: int) -> Solution:
    """The loss log(1 + exp(-y_j P_ij)) for y = -1 or +1, by damped Newton steps."""
    operator, weights, penalties = problem.operator, problem.weights, problem.penalties
    signs = y[:, None, :]

    def objective(T: np.ndarray, margins: np.ndarray) -> float:
        losses = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        return float(np.vdot(weights, losses) + np.vdot(T, penalties * T))

    T = np.zeros((operator.features.shape[2], len(penalties)))
    margins = np.zeros_like(weights)
    value, n_iter, progress = objective(T, margins), 0, 1.0
    for _ in range(NEWTON_STEPS):
        wrong = expit(-margins)
        descent = operator.adjoint(weights * wrong * signs) / 2 - penalties * T
        curved = replace(problem, weights=weights * wrong * (1 - wrong) / 2)
        # Early steps need not be solved well; the last ones must only reach ``tol`` overall.
        step_tol = min(0.1, max(progress**2, tol / progress / 10))
        step = solve_normal_equations(curved, descent, step_tol, max_iter)
        n_iter += step.n_iter
        decrease = 2 * np.vdot(descent, step.coefficients)
        change, length = signs * operator.apply(step.coefficients), 1.0
        while True:
            moved = T + length * step.coefficients, margins + length * change
            reached = objective(*moved)
            if reached <= value * (1 + 1e-12) - 1e-4 * length * decrease or length < 1e-8:
                break
            length /= 2
        (T, margins), value = moved, reached
        progress = np.sqrt(decrease / value) if decrease > 0 else 0.0
        if progress**2 <= tol:  # convergence is quadratic: the step just taken squared the error
            return Solution(T, n_iter, step.converged)
    return Solution(T, n_iter, False)


LOSSES = {"squared": minimise_squared, "logistic": minimise_logistic}


def warn_unconverged(max_iter: int) -> None:
    warnings.warn(
        f"The solver stopped at max_iter={max_iter} before reaching its tolerance, so the gradient "
        "may be far off. Raise max_iter, widen the weights or raise the penalties.",
        ConvergenceWarning,
        stacklevel=3,
    )
