"""Related tasks: one shared gradient field, and one more for each task."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlearn._ids import check_ids
from gradlearn.core.checks import check_count
from gradlearn.core.field import Settings
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import canonical_order, deal_folds, first_seen_codes
from gradlearn.core.solver import warn_unconverged
from gradlearn.core.span import sample_span
from gradlearn.estimators import validation
from gradlearn.estimators.validation import check_labels
from gradlearn.extensions._task_fields import TaskFields, fit_tasks

MAX_ITER = 2000
SEARCH_TOL, FINAL_TOL = 1e-3, 1e-8


@dataclass(eq=False, repr=False)
class MultiTaskGradientRegressor(RegressorMixin, BaseEstimator):
    """Learn the gradients of several responses on the same variables, borrowing between them.

    Task t has the field g_0 + g_t. The objective sums ``GradientRegressor``'s loss over the tasks,
    with the penalty ``lambda_g (|g_0|^2 / sharing + sum_t |g_t|^2 / (1 - sharing))`` and a
    hundredth of it on f. Pairs never cross tasks, and each task has its own intercept. Give the
    tasks' y a common scale, and code two classes as -1 and +1. Sharing helps only where the tasks'
    gradients point the same way. For several responses of the same samples that share directions
    and not gradients, give ``GradientRegressorCV`` a matrix y.

    Parameters
    ----------
    sharing : float or sequence
        From 0, separate fits, to 1, a single field.
    kernel_width, lambda_g : float or sequence
        As in ``GradientRegressor``. Among sequences, the least cross-validated error decides.
    kernel, weight_width
        As in ``GradientRegressor``.
    cv : int
        The number of folds.
    random_state : int, RandomState or None
        Seeds the folds.

    Attributes
    ----------
    tasks_ : array of the task labels, sorted
    outer_product_, feature_importances_
        The mean outer product of the shared gradient, which is the mean of the tasks' gradients,
        and its diagonal scaled to sum to 1.
    task_outer_products_ : dict
        From each task to the mean outer product of its whole gradient at its own samples.
    best_params_ : dict
    cv_results_ : DataFrame
        Each setting and its held-out mean squared ``error``, which is NaN if there was no choice.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(80, 4))
    >>> tasks = np.repeat(["a", "b"], 40)
    >>> y = 2 * X[:, 0] + np.where(tasks == "a", X[:, 1], X[:, 2])
    >>> model = MultiTaskGradientRegressor().fit(X, y, tasks)
    >>> model.task_outer_products_["b"].ranking()[:2].tolist()
    [0, 2]
    """

    sharing: float | Sequence[float] = (0.0, 0.5, 0.9, 1.0)
    _: KW_ONLY
    kernel: str = "gaussian"
    kernel_width: float | Sequence[float] = 1.0
    weight_width: float = 0.5
    lambda_g: float | Sequence[float] = (1e-4, 1e-3, 1e-2)
    cv: int = 5
    random_state: Any = 0

    def _candidates(self) -> list[dict[str, float]]:
        check_count(self.cv, "cv", 2)
        names = ("sharing", "kernel_width", "lambda_g")
        candidates = list(ParameterGrid({k: np.ravel(getattr(self, k)).tolist() for k in names}))
        for choice in candidates:
            validation.check_parameters(self.get_params() | choice, optional=())
            if not (isinstance(choice["sharing"], int | float) and 0 <= choice["sharing"] <= 1):
                raise ValueError(f"sharing must lie between 0 and 1; got {self.sharing!r}.")
        return candidates

    def _solve(
        self, Z: np.ndarray, y: np.ndarray, tasks: np.ndarray, choice: dict[str, float], tol: float
    ) -> TaskFields:
        widths = choice["kernel_width"], self.weight_width
        penalties = choice["lambda_g"] / 100, choice["lambda_g"]
        settings = Settings(
            self.kernel, "trapezoid", "squared", *widths, *penalties, False, tol, MAX_ITER
        )
        return fit_tasks(Z, y, tasks, choice["sharing"], settings)

    def fit(self, X: ArrayLike, y: ArrayLike, tasks: Any = None, groups: Any = None) -> Self:
        """Fit to the stacked rows X (n, p) and y (n) of all ``tasks`` (n), labels of any type.

        Without ``tasks`` there is one task, 0. There may be 1,500 rows. Rows with the same label
        in ``groups`` (n) stay in one fold; by default, identical rows do.
        """
        candidates = self._candidates()
        check_ids(X=X, y=y, tasks=tasks, groups=groups)
        samples, response = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        n, response = len(samples), response.astype(float)
        if n > validation.EXACT_LIMIT:
            raise ValueError(f"At most {validation.EXACT_LIMIT:,} rows in all tasks; got {n:,}.")
        validation.check_spread(samples)
        validation.warn_of_dominance(samples, getattr(self, "feature_names_in_", None))
        labels = np.zeros(n, dtype=int) if tasks is None else check_labels(X, tasks, "tasks", n)
        self.tasks_, codes = np.unique(labels, return_inverse=True)
        for code, task in enumerate(self.tasks_):
            if np.ptp(response[codes == code]) == 0:
                raise ValueError(f"Task {task} has only one value of y, so it has no gradient.")
        if groups is None:
            groups = np.unique(samples, axis=0, return_inverse=True)[1].ravel()
        # A row that serves two tasks with the same y is told apart by its task.
        random = check_random_state(self.random_state)
        order = canonical_order(samples, np.c_[codes, response], random)
        self._span, Z = sample_span(samples)
        Z, response, codes = Z[order], response[order], codes[order]

        errors = np.full(len(candidates), np.nan)
        if len(candidates) > 1:
            errors[:] = 0
            for train, test in self._folds(codes, check_labels(X, groups, "groups", n)[order]):
                for k, choice in enumerate(candidates):
                    fit = self._solve(Z[train], response[train], codes[train], choice, SEARCH_TOL)
                    predictions = fit.predict(Z[test], np.zeros(len(test)), codes[test])
                    errors[k] += np.sum((predictions - response[test]) ** 2) / n
        self.cv_results_ = pd.DataFrame(candidates).assign(error=errors)
        self.best_params_ = candidates[int(errors.argmin())]
        self._fields = self._solve(Z, response, codes, self.best_params_, FINAL_TOL)
        if not self._fields.shared.converged:
            warn_unconverged(MAX_ITER)
        self.outer_product_, *per_task = (
            OuterProduct(self._span.basis, field.factors["empirical"])
            for field in (self._fields.shared, *self._fields.tasks)
        )
        self.task_outer_products_ = dict(zip(self.tasks_.tolist(), per_task, strict=True))
        self.feature_importances_ = self.outer_product_.importances()
        return self

    def _folds(self, codes: np.ndarray, groups: np.ndarray) -> Sequence[tuple]:
        """Training and held-out rows: whole groups, dealt evenly over the tasks."""
        folds = deal_folds(first_seen_codes(codes), self.cv, groups)
        for code, task in enumerate(self.tasks_):
            if any(np.sum(codes[train] == code) < 2 for train, _ in folds):
                raise ValueError(
                    f"Task {task} has too few rows or groups to cross-validate. "
                    "Give sharing, kernel_width and lambda_g one value each."
                )
        return folds

    def _coordinates(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self, "outer_product_")
        return self._span.project(validate_data(self, X, dtype=np.float64, reset=False))

    def _codes(self, tasks: Any, X: ArrayLike, n: int) -> np.ndarray:
        if tasks is None and len(self.tasks_) > 1:
            raise ValueError(f"Give tasks: one of {self.tasks_.tolist()}, or one for each row.")
        tasks = self.tasks_[0] if tasks is None else tasks
        labels = check_labels(X, [tasks] * n if np.ndim(tasks) == 0 else tasks, "tasks", n)
        codes = pd.Index(self.tasks_).get_indexer(labels)
        if (codes < 0).any():
            unknown = labels[codes < 0].tolist()[0]
            raise ValueError(f"Unknown task {unknown!r}; fitted were {self.tasks_.tolist()}.")
        return codes

    def predict(self, X: ArrayLike, tasks: Any = None) -> np.ndarray:
        """Predictions (n) for one task, or for each row's own."""
        Z, outside = self._coordinates(X)
        return self._fields.predict(Z, outside, self._codes(tasks, X, len(Z)))

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, tasks: Any = None) -> float:
        """R^2 of ``predict`` over all rows."""
        return float(r2_score(y, self.predict(X, tasks), sample_weight=sample_weight))

    def gradient(self, X: ArrayLike, tasks: Any = None) -> np.ndarray:
        """The gradient (n, p) of one task or of each row's own; by default the shared one."""
        Z, outside = self._coordinates(X)
        slopes = self._fields.shared.gradient(Z, outside)
        if tasks is not None:
            codes = self._codes(tasks, X, len(Z))
            for code, field in enumerate(self._fields.tasks):
                slopes[codes == code] = field.gradient(Z[codes == code], outside[codes == code])
        return slopes[:, 0] @ self._span.basis.T
