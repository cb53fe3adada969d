"""The fields of several tasks, from one call of the solver."""

from dataclasses import dataclass

import numpy as np

from gradlearn.core.field import Field, Settings
from gradlearn.core.kernels import kernel_basis, median_distance
from gradlearn.core.operator import TaylorOperator
from gradlearn.core.pairs import pair_weights
from gradlearn.core.solver import Problem, minimise_squared


@dataclass(frozen=True)
class TaskFields:
    """The shared field, each task's whole field, and each task's mean response."""

    shared: Field
    tasks: list[Field]
    offsets: np.ndarray

    def predict(self, Z: np.ndarray, outside: np.ndarray, tasks: np.ndarray) -> np.ndarray:
        predictions = self.offsets[tasks]
        for task, field in enumerate(self.tasks):
            rows = tasks == task
            predictions[rows] += field.predict(Z[rows], outside[rows])[:, 0]
        return predictions


def fit_tasks(
    Z: np.ndarray, y: np.ndarray, tasks: np.ndarray, sharing: float, settings: Settings
) -> TaskFields:
    """One solve, with the kernel K(x, x') (sharing + (1 - sharing) [same task])."""
    unit = median_distance(Z)
    Z = Z / unit
    members = tasks == np.arange(tasks.max() + 1)[:, None]
    offsets = members @ y / members.sum(axis=1)
    weights = np.zeros((len(Z), len(Z)))
    for rows in members:
        weights[np.ix_(rows, rows)] = pair_weights(Z[None, rows], settings.weight_width)[0]
    kernel = settings.gram(Z, Z)
    coupling = sharing + (1 - sharing) * members
    gram = kernel * coupling[tasks]
    basis = kernel_basis(gram)
    features = gram[:, basis.pivots] @ basis.coefficients
    operator = TaylorOperator(features[None], Z[None], settings.residual == "trapezoid")
    problem = Problem(operator, weights[None], settings.lambda_f, settings.lambda_g)
    centred = y - offsets[tasks]
    solution = minimise_squared(problem, centred[None], settings.tol, settings.max_iter)
    expansion = basis.coefficients @ solution.coefficients

    def field(shares: np.ndarray, rows: np.ndarray) -> Field:
        coefficients = (shares[basis.pivots, None] * expansion)[None]
        planes = kernel[np.ix_(rows, basis.pivots)] @ coefficients
        factors = {"empirical": planes[0, :, 1:].T / (unit * np.sqrt(rows.sum()))}
        progress = solution.n_iter, solution.converged
        centres = Z[basis.pivots]
        return Field(settings, unit, centres, coefficients, Z[rows], planes, factors, *progress)

    shared = field(coupling.mean(axis=0), members.any(axis=0))
    return TaskFields(shared, list(map(field, coupling, members)), offsets)
