"""Estimators that learn their metric and smoothness from the data."""

import warnings
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from joblib import Parallel
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin
from sklearn.utils.metaestimators import available_if
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from gradlearn._ids import check_ids
from gradlearn._outcome import is_times
from gradlearn.core.calibration import Calibration
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import group_copies
from gradlearn.core.span import centre, standard_scales
from gradlearn.estimators import validation
from gradlearn.estimators.base import Classifier, GradientEstimator, Regressor
from gradlearn.tuning.average import Average
from gradlearn.tuning.candidates import Observations
from gradlearn.tuning.columns import Scales
from gradlearn.tuning.folds import search_folds
from gradlearn.tuning.responses import Classes, Numbers, Response
from gradlearn.tuning.search import Search, searched

COLUMN_ROWS = 20_000
LANDMARK_CELLS, LANDMARKS = 30_000_000, (300, 1000)
# The outer product costs the cube of the lesser of its gradients and its variables.
LARGEST_RANK, MOST_GRADIENTS = 600, 20_000
# A direction counts if it has this share of the first eigenvalue, and if its share of what the
# model gains on held-out rows comes to so many nats. Noise gains next to nothing.
FAINTEST, LEAST_GAIN = 0.02, 3.0
QUIET_SECONDS = 5
THREADS = ThreadpoolController()


@dataclass(eq=False, repr=False)
class TunedEstimator(GradientEstimator):
    n_components: int | None = None
    _: KW_ONLY
    cv: Any = None
    standardize: bool = False
    solver: str = "auto"
    n_jobs: int | None = None
    verbose: bool = True
    random_state: Any = 0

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
        check_ids(y=y, groups=groups)
        labels = validation.check_groups(X, groups, n)
        labels = group_copies(np.column_stack([checked.X, checked.y]), labels)
        strata = self._strata(checked.y[order])
        folds = search_folds(self.cv, checked.X, checked.y, labels, order, strata)
        data = Observations(checked.X, self._response(checked.y, removed), labels).take(order)
        raw = None if raw is None else raw[order[:COLUMN_ROWS]] / self.scale_
        scales = Scales.learn(data.X[:COLUMN_ROWS], raw)
        n_centres = int(np.clip(LANDMARK_CELLS // n, *LANDMARKS)) if checked.landmarks else n
        bar = tqdm(
            desc="Tuning",
            unit=" candidates",
            delay=QUIET_SECONDS,
            leave=False,
            disable=not self.verbose,
        )
        # One BLAS thread suits the small matrices, and makes the result the same for any n_jobs.
        with bar, THREADS.limit(limits=1), Parallel(self.n_jobs, require="sharedmem") as parallel:
            search = searched(data, scales.warps, folds, parallel, bar.update)
            self._keep(search, n_centres, scales)
            self._read_gradients(data.X, search.nats)
            self._finish(checked.X, checked.y)
        if isinstance(data.response, Numbers) and (wild := validation.wild_response(X, checked.y)):
            warnings.warn(wild, stacklevel=3)
        return self

    def _keep(self, search: Search, n_centres: int, scales: Scales) -> None:
        """Set the average, and the table of candidates."""
        weights, held_out = search.weights, search.held_out
        members, null = tuple(search.refit(n_centres)), search.data.response.null
        logits = isinstance(held_out, Classes) and len(null) > 1
        self._average = Average(members, null, scales.levels, scales.spreads, scales.gaps, logits)
        rows = [
            {"metric": trial.kind, "columns": trial.columns}
            | {"error": errors.mean(), "standard_error": errors.std() / np.sqrt(len(errors))}
            | {"rows": len(errors), "weight": weights.get(trial, 0.0)}
            for trial in search.trials
            for errors in [held_out.take(slice(len(trial.scores))).errors(trial.scores)]
        ]
        self.cv_results_ = {key: np.array([row[key] for row in rows]) for key in rows[0]}
        self.best_score_ = 1 - held_out.errors(search.scores).mean()
        heaviest = max(weights, key=weights.__getitem__)
        self.best_params_: dict[str, Any] = {"metric": heaviest.kind, "columns": heaviest.columns}
        self.n_iter_ = len(rows)

    def _read_gradients(self, X: np.ndarray, nats: float) -> None:
        """Set the outer product and the dimension, for a model that gains ``nats`` held out."""
        p, k = X.shape[1], len(self._average.intercepts)
        gradients = MOST_GRADIENTS if p < LARGEST_RANK else LARGEST_RANK
        X = X[: max(gradients // k, 20)]
        factor = self._average.slopes(X).reshape(-1, p).T
        factor /= np.sqrt(len(X))
        gamma = OuterProduct.from_factor(factor).per(self._average.spreads)
        gamma = replace(gamma, error=float(np.clip(1 - self.best_score_, 0, 1)))
        sizes = gamma.eigenvalues
        counts = (sizes > FAINTEST * sizes[:1]) & (sizes * nats > LEAST_GAIN * sizes.sum())
        self.best_params_["dimension"] = max(int(counts.sum()), 1)
        self._summarise(gamma, self.best_params_["dimension"])
        if len(sizes) < self.n_components_:
            self._complete_components(X, len(sizes))

    def _complete_components(self, X: np.ndarray, rank: int) -> None:
        """After those that the gradients span, the directions in which X otherwise varies most."""
        scales = standard_scales(X)
        found, rest = np.linalg.qr((self.components_[:rank] * scales).T)[0].T, centre(X) / scales
        rest -= rest @ found.T @ found
        factor = np.vstack([2 * found, rest / (np.linalg.norm(rest) or 1.0)]) / scales
        completed = OuterProduct.from_factor(factor.T).per(scales).directions(self.n_components_)
        self.components_[rank:] = completed[rank:]

    @property
    def _function(self) -> Average:
        return self._average

    @property
    def residuals_(self) -> np.ndarray:
        """The slope (n, k) of the log likelihood in each training row's fitted score.

        That is the residual over the noise's variance, or for classes the 0/1 label less its
        probability.
        """
        scores = self._average.scores(self.X_fit_ / self.scale_)
        return self._response(self.y_fit_, None).residuals(scores) / self._units

    @available_if(lambda self: isinstance(self._average, Average))
    def contrast_std(
        self, X: ArrayLike, contrasts: np.ndarray, reference: int | None = None
    ) -> np.ndarray:
        """The posterior standard deviation of weighted sums of f over the n rows of X.

        Each row of ``contrasts`` (c, n) holds one sum's weights: (1, -1) gives the error of the
        difference between two rows. The result is (c, 1), or (c, classes) for the log-odds of
        more than two classes. With the position of a ``reference`` class, the log-odds are those
        of each other class against that one.
        """
        stds = self._average.contrast_stds(self._points(X), np.asarray(contrasts), reference)
        return stds * self._units

    def gradient(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The gradient at the rows of X, in the user's columns and units.

        It is that of ``predict``, or of the log-odds of ``predict_proba``. The shape is (n, p) for
        regression and for two classes (towards ``classes_[1]``), and (n, classes, p) for more,
        each class against the rest, or (n, k, p) for k responses. For a variable with few values,
        or with a gap, it is the slope between the neighbouring levels.

        With ``return_std``, also return each entry's posterior standard deviation.
        """
        slopes = super().gradient(X)
        if not return_std:
            return slopes
        return slopes, self._in_user_units(self._average.slope_stds(self._points(X)))


class GradientRegressorCV(MultiOutputMixin, Regressor, TunedEstimator):
    """Learn f and its gradient in a metric learned from the data, with nothing to set.

    The model is a weighted average of Gaussian processes that differ in their covariance. Each is
    fitted by its evidence, and weighted by how it predicts held-out rows. ``docs/self-tuning.md``
    states it. y may be a matrix (n, k) of responses in any units. They are then fitted together,
    and their outer products are summed, each in its response's standard deviation.

    Parameters
    ----------
    n_components : int, optional
        The number of directions to report; by default the number chosen. It steers no choice.
        Any beyond those that the gradients span are principal components, with an eigenvalue of 0.
    cv : int, splitter or iterable of (train, test) rows, optional
        By default three folds, which keep ``groups`` whole.
    standardize : bool
        Say that the columns' units mean nothing, so that no candidate reads anything into a wide
        spread. ``components_`` and ``outer_product_`` then refer to the standardised columns.
        Importances are per standard deviation either way.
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
        The heaviest candidate's ``metric`` and ``columns``, and the model's ``dimension``.
    n_iter_ : int
        The number of candidates tried.
    best_score_ : float
        The average's held-out R^2 (of the probabilities, for classes). The weights were chosen on
        the same rows, so it is optimistic; ``nested_performance`` is not.

    The others are those of ``GradientRegressor``, from the empirical outer product. Its entries are
    in the columns' units, but importances, eigenvalues and the choice and order of the directions
    are per standard deviation: see ``OuterProduct``.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(150, 20))
    >>> model = GradientRegressorCV().fit(X, X[:, 2] * X[:, 5])
    >>> model.n_components_, sorted(model.outer_product_.ranking()[:2].tolist())
    (2, [2, 5])
    """

    def _validate(self, X: ArrayLike, y: Any) -> tuple[np.ndarray, np.ndarray]:
        if is_times(y):  # it would pass for two responses
            raise ValueError(
                "For times to an event use GradientSurvivalCV; else pass y.to_numpy()."
            )
        return super()._validate(X, y)

    def _response(self, y: np.ndarray, removed: np.ndarray | None) -> Response:
        return Numbers((y.reshape(len(y), -1) - self._offset) / self._units)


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
