"""Estimators that learn their metric and smoothness from the data."""

from typing import Any, Literal, Self, overload

import numpy as np
from joblib import Parallel
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from gradlearn.core.calibration import Calibration
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import group_copies
from gradlearn.estimators import validation
from gradlearn.estimators.base import Classifier, GradientEstimator, Regressor
from gradlearn.estimators.taylor import TaylorFit
from gradlearn.tuning.average import Average, Member
from gradlearn.tuning.candidates import Fit, Observations
from gradlearn.tuning.columns import Scales
from gradlearn.tuning.folds import restricted, search_folds
from gradlearn.tuning.outliers import without_outliers
from gradlearn.tuning.responses import Classes, Numbers, Response
from gradlearn.tuning.search import Search, Trial

COLUMN_ROWS = 20_000
LANDMARK_CELLS, LANDMARKS = 30_000_000, (300, 1000)
# The outer product costs the cube of the lesser of its gradients and its variables.
LARGEST_RANK, MOST_GRADIENTS = 600, 20_000
FAINTEST = 0.02  # of the first eigenvalue, for a direction that counts
QUIET_SECONDS = 5
THREADS = ThreadpoolController()


class TunedEstimator(GradientEstimator):
    def __init__(
        self,
        n_components: int | None = None,
        *,
        cv: Any = None,
        standardize: bool = False,
        solver: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.cv = cv
        self.standardize = standardize
        self.solver = solver
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _response(self, y: np.ndarray, removed: np.ndarray | None) -> Response:
        raise NotImplementedError

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        """Set what this kind of response needs beside the average."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to samples X (n, p) and y (n). Rows of one group share a fold and some noise."""
        return self._fit(X, y, groups)

    def _fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        raw: np.ndarray | None = None,
        removed: np.ndarray | None = None,
    ) -> Self:
        """If centred covariates (n, c) were ``removed`` from X, ``raw`` is X as it was before."""
        checked = self._prepare(X, y)
        n, order = len(checked.X), checked.order
        labels = validation.check_groups(X, groups, n)
        labels = group_copies(np.column_stack([checked.X, checked.y]), labels)
        strata = self._strata(checked.y[order])
        folds = search_folds(self.cv, checked.X, checked.y, labels, order, strata)
        data = Observations(checked.X, self._response(checked.y, removed), labels).take(order)
        raw = None if raw is None else raw[order[:COLUMN_ROWS]] / self.scale_
        scales = Scales.learn(data.X[:COLUMN_ROWS], raw)
        n_centres = int(np.clip(LANDMARK_CELLS // n, *LANDMARKS)) if checked.landmarks else n
        self.solver_ = "landmark" if checked.landmarks else "exact"
        bar = tqdm(
            desc="Tuning",
            unit=" candidates",
            delay=QUIET_SECONDS,
            leave=False,
            disable=not self.verbose,
        )
        # One BLAS thread suits the small matrices, and makes the result the same for any n_jobs.
        with bar, THREADS.limit(limits=1), Parallel(self.n_jobs, require="sharedmem") as parallel:

            def search_rows(rows: np.ndarray) -> Search:
                part = data if len(rows) == n else data.take(rows)
                search = Search(part, scales.warps, restricted(folds, rows), parallel, bar.update)
                search.run()
                return search

            search, kept = without_outliers(search_rows, n)
            self._keep(search, search.refit(n_centres), scales)
            self._read_gradients(data.X)
            self._finish(checked.X, checked.y)
        self.set_aside_ = np.sort(np.delete(order, kept))
        validation.warn_of_set_aside(self.set_aside_, X, checked.y)
        if not self.standardize:
            names = getattr(self, "feature_names_in_", None)
            validation.warn_of_units(self.feature_importances_, scales.spreads, names)
        return self

    def _keep(self, search: Search, fits: dict[Trial, Fit], scales: Scales) -> None:
        """Set the average, and the table of candidates."""
        weights, held_out = search.weights, search.held_out
        members = tuple(
            Member(weight, trial.gain, search.warps[trial.columns], fits[trial].process)
            for trial, weight in weights.items()
        )
        null = search.data.response.null
        self._average = Average(members, null, scales.levels, scales.spreads, scales.gaps)
        rows = [
            {"metric": trial.kind, "columns": trial.columns}
            | fits.get(trial, trial).settings
            | {"error": errors.mean(), "standard_error": errors.std() / np.sqrt(len(errors))}
            | {"rows": len(errors), "weight": weights.get(trial, 0.0)}
            for trial in search.trials
            for errors in [held_out.take(slice(len(trial.scores))).errors(trial.scores)]
        ]
        self.cv_results_ = {key: np.array([row[key] for row in rows]) for key in rows[0]}
        self.cv_results_["weight_width"] = self.cv_results_["kernel_width"]
        self.best_score_ = 1 - held_out.errors(search.scores).mean()
        self.n_iter_ = fits[max(weights, key=weights.__getitem__)].n_iter

    def _read_gradients(self, X: np.ndarray) -> None:
        """Set the outer product, the dimension, and the description of the heaviest candidate."""
        (n, p), k = X.shape, len(self._average.intercepts)
        gradients = MOST_GRADIENTS if p < LARGEST_RANK else LARGEST_RANK
        X = X[: max(gradients // k, 20)]
        factor = self._average.slopes(X).reshape(-1, p).T / np.sqrt(len(X))
        unit_free = OuterProduct.from_factor(factor * self._average.spreads[:, None])
        energies = unit_free.eigenvalues
        dimension = max(int(np.sum(energies > FAINTEST * energies.max(initial=0.0))), 1)
        self._summarise(OuterProduct.from_factor(factor), dimension)
        self._complete_components(X)
        heaviest = self.cv_results_["weight"].argmax()
        best = {key: values[heaviest].item() for key, values in self.cv_results_.items()}
        self.best_params_ = {
            "metric": best["metric"],
            "dimension": dimension,
            **dict.fromkeys(["kernel_width", "weight_width"], best["kernel_width"]),
            **dict.fromkeys(["lambda_f", "lambda_g"], best["penalty"] / n),
        }

    def _complete_components(self, X: np.ndarray) -> None:
        """If the gradients span too few directions, add those in which X otherwise varies most."""
        found = self.components_[: len(self.outer_product_.eigenvalues)]
        if len(found) < self.n_components_:
            rest = X - X.mean(axis=0)
            rest -= rest @ found.T @ found
            factor = np.vstack([2 * found, rest / (np.linalg.norm(rest) or 1.0)]).T
            directions = OuterProduct.from_factor(factor).directions(self.n_components_)
            self.components_[len(found) :] = directions[len(found) :]

    @property
    def _function(self) -> Average | TaylorFit:
        if hasattr(self, "_average"):
            return self._average
        stored = vars(self)  # by version 0.1, whose self-tuned model was a fit to pairs
        return TaylorFit(stored["_span"], stored["_field"], stored.get("_metric"))

    @property
    def residuals_(self) -> np.ndarray:
        """The slope (n, k) of the log likelihood in each training row's fitted score.

        That is the residual over the noise's variance, or for classes the 0/1 label less its
        probability. It is 0 for a row that was set aside.
        """
        kept = np.delete(np.arange(len(self.X_fit_)), getattr(self, "set_aside_", []))
        scores = self._average.scores(self.X_fit_[kept] / self.scale_)
        residuals = np.zeros((len(self.X_fit_), scores.shape[1]))
        residuals[kept] = self._response(self.y_fit_, None).take(kept).residuals(scores)
        return residuals

    @available_if(lambda self: hasattr(self, "_average"))
    def contrast_std(
        self, X: ArrayLike, contrasts: np.ndarray, reference: int | None = None
    ) -> np.ndarray:
        """The posterior standard deviation of weighted sums of f over the n rows of X.

        Each row of ``contrasts`` (c, n) holds one sum's weights: (1, -1) gives the error of the
        difference between two rows. The result is (c, 1), or (c, classes) for the log-odds of
        more than two classes. With the position of a ``reference`` class, the log-odds are those
        of each other class against that one.
        """
        return self._average.contrast_stds(self._points(X), np.asarray(contrasts), reference)

    @overload
    def gradient(self, X: ArrayLike, return_std: Literal[False] = False) -> np.ndarray: ...
    @overload
    def gradient(
        self, X: ArrayLike, return_std: Literal[True]
    ) -> tuple[np.ndarray, np.ndarray]: ...
    def gradient(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The gradient at the rows of X, in the user's columns and units.

        It is that of ``predict``, or of the log-odds of ``predict_proba``. The shape is (n, p) for
        regression and for two classes (towards ``classes_[1]``), and (n, classes, p) for more,
        each class against the rest. For a variable with few values, or with a gap, it is the
        slope between the neighbouring levels.

        With ``return_std``, also return each entry's posterior standard deviation.
        """
        slopes = super().gradient(X)
        if not return_std:
            return slopes
        if not hasattr(self, "_average"):
            raise ValueError("This estimator was stored without a posterior. Fit it again.")
        return slopes, self._in_user_units(self._average.slope_stds(self._points(X)))


class GradientRegressorCV(Regressor, TunedEstimator):
    """Learn f and its gradient in a metric learned from the data, with nothing to set.

    The model is a weighted average of Gaussian processes that differ in their covariance. Each is
    fitted by its evidence, and weighted by how it predicts held-out rows. ``docs/self-tuning.md``
    states it.

    Parameters
    ----------
    n_components : int, optional
        The number of directions to report; by default the number chosen. It steers no choice.
        Any beyond those that the gradients span are principal components, with an eigenvalue of 0.
    cv : int, splitter or iterable of (train, test) rows, optional
        By default three folds, which keep ``groups`` whole.
    standardize : bool
        Report importances and directions per standard deviation, and not in the columns' units.
        Predictions do not need it.
    solver : "auto", "exact" or "landmark"
        Expand f at every sample, or at up to 1,000 of them; "auto" is exact to 1,500 samples.
    n_jobs : int, optional
        Threads that share the folds. The result is the same for any number.
    verbose : bool
        Count the candidates on standard error once the search has taken five seconds.
    random_state : int, RandomState or None
        Seeds the folds and landmarks.

    Attributes
    ----------
    cv_results_ : dict of arrays
        Each candidate in the order tried: its ``metric`` and ``columns``, its ``weight`` in the
        average, and its ``error`` (1 - R^2) and ``standard_error`` on so many held-out ``rows``.
    best_params_ : dict
        The heaviest candidate's ``metric``, its ``kernel_width`` in median distances and its ridge
        penalty ``lambda_f``, and the ``dimension`` of the model. ``weight_width`` and ``lambda_g``
        repeat the width and the penalty, since one process gives both f and its gradient.
    best_score_ : float
        The average's held-out R^2 (of the probabilities, for classes). The weights were chosen on
        the same rows, so it is optimistic; ``nested_performance`` is not.

    set_aside_ : array of int
        The positions of the few rows, if any, whose responses were so isolated that the fit left
        them out. A warning names them.

    The others are those of ``GradientRegressor``, from the empirical outer product.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(150, 20))
    >>> model = GradientRegressorCV().fit(X, X[:, 2] * X[:, 5])
    >>> model.n_components_, sorted(model.outer_product_.ranking()[:2].tolist())
    (2, [2, 5])
    """

    def _response(self, y: np.ndarray, removed: np.ndarray | None) -> Response:
        return Numbers(y - self._offset)

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        encoded = super()._encode(y)
        self._offset = np.median(encoded[0])  # one wild response would drag the mean far away
        return encoded


class GradientClassifierCV(Classifier, TunedEstimator):
    """Learn class scores and their gradients in a metric learned from the data.

    Parameters and attributes are those of ``GradientRegressorCV``, plus ``classes_``.
    The likelihood is logistic, and probabilities are calibrated on held-out rows. The gradient is
    that of the log-odds of ``predict_proba``.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 10))
    >>> model = GradientClassifierCV().fit(X, np.where(abs(X[:, 3]) > 0.7, "far", "near"))
    >>> int(model.feature_importances_.argmax()), model.predict(np.zeros((1, 10))).tolist()
    (3, ['near'])
    """

    def _response(self, y: np.ndarray, removed: np.ndarray | None) -> Response:
        return Classes.of(y, removed)

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        self._calibration = Calibration(1.0, np.zeros(len(self.classes_)))  # the gains do that
