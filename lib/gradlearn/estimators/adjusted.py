"""A model of what the variables say beyond some covariates, such as batch, age or the subject."""

from copy import copy, deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    has_fit_parameter,
)

from gradlearn.core.adjustment import Design, indicators
from gradlearn.core.cox import Cox, concordance, survival_curves
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.ridge import ridge_by_leave_one_out
from gradlearn.estimators.times import as_records, check_times, excess_events, is_times
from gradlearn.estimators.tuned import TunedEstimator
from gradlearn.estimators.validation import check_aligned, check_complete
from gradlearn.estimators.wrappers import fit_grouped
from gradlearn.tuning.responses import Times

ODDS_PENALTIES = np.logspace(0, 6, 13)


def _model_has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.model, method))


class Adjusting(BaseEstimator):
    """Remove the covariates' part from each variable, fit ``model``, and add their part of y back.

    A subclass says how its input holds the variables and the covariates.
    """

    model: Any
    use_covariates: bool = False
    odds_slopes_: np.ndarray | None = None

    def learn_input(self, X: Any, y: np.ndarray) -> list[bool]:
        """Learn what `split` needs, and say of each covariate whether it is a category."""
        raise NotImplementedError

    def split(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The variables (n, p) without gaps, and the covariates as `Design` takes them."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Fit to X and y (n). Rows of one of the ``groups`` share a fold in any tuning."""
        check_consistent_length(X, y, groups)
        for name, column in (("y", y), ("groups", groups)):
            check_aligned(X, column, name)
            check_complete(column, name)
        timed = takes_times(self, y)
        y = (
            as_records(y)
            if timed
            else column_or_1d(y, dtype=None if is_classifier(self) else float)
        )
        raw, codes, self.design_ = _learn_design(self, X, y)
        values, removed = raw, self.design_.matrix(codes)
        if codes.size:
            self.means_, self.slopes_ = raw.mean(axis=0), self.design_.slopes(codes, raw)
            # Of a variable that the covariates explain in full, only rounding is left.
            self.varies_ = (raw - removed @ self.slopes_).std(axis=0) > 1e-9 * raw.std(axis=0)
            values = self._adjust(raw, codes)
        if timed:  # the covariates' log hazard, just as a self-tuned model allows for it
            known = Times.of(*check_times(y), removed if codes.size else None).known
            self.target_slopes_ = np.linalg.pinv(removed, 1e-7) @ known
        elif not is_classifier(self):
            self.target_slopes_ = self.design_.slopes(codes, y)
            y = y - removed @ self.target_slopes_
        else:
            self.odds_slopes_ = _odds(removed, y) if codes.size and self.use_covariates else None
        units = None if groups is None else np.asarray(groups)
        self.model_: Any = deepcopy(self.model)
        if codes.size and isinstance(self.model, TunedEstimator):
            self.model_._fit(values, y, units, raw=raw, removed=removed)  # noqa: SLF001
        elif timed and has_fit_parameter(self.model, "log_hazard_offset"):
            self.model_.fit(values, y, log_hazard_offset=known)
        else:
            fit_grouped(self.model_, values, y, units)
        if timed and hasattr(self.model, "predict_survival"):
            self.baseline_ = Cox(*check_times(y)).baseline(known + self.model_.predict(values))
        return self

    def _adjust(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        left = values - self.design_.matrix(codes) @ self.slopes_
        for rows in self.design_.new_categories(codes):  # centred on themselves, without labels
            left[rows] += self.means_ - left[rows].mean(axis=0)
        return np.where(self.varies_, left, self.means_)

    def prepared(self, X: Any) -> np.ndarray:
        """The adjusted variables, which are what ``model_`` takes."""
        check_is_fitted(self, "model_")
        values, codes = self.split(X)
        return self._adjust(values, codes) if codes.size else values

    def _covariates_part(self, X: Any, slopes: np.ndarray) -> np.ndarray:
        return self.design_.matrix(self.split(X)[1]) @ slopes

    def predict(self, X: Any) -> np.ndarray:
        """The predicted number or log relative hazard, or the most probable class."""
        if self.odds_slopes_ is not None and hasattr(self.model, "predict_proba"):
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        values = self.prepared(X)
        if is_classifier(self):
            return self.model_.predict(values)
        return self.model_.predict(values) + self._covariates_part(X, self.target_slopes_)

    @_model_has("predict_survival")
    def predict_survival(self, X: Any, times: ArrayLike) -> np.ndarray:
        """The probability (n, times) that each row is still free of the event at each time."""
        hazards = self.predict(X)
        return survival_curves(self.baseline_, hazards, times)

    @_model_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        """The model's probabilities, with their odds multiplied by those of the covariates."""
        values = self.prepared(X)
        chances = self.model_.predict_proba(values)
        if self.odds_slopes_ is None:
            return chances
        logs = np.log(chances.clip(np.finfo(float).tiny))
        slopes, intercepts = self.odds_slopes_[:-1], self.odds_slopes_[-1]
        return softmax(logs + self._covariates_part(X, slopes) + intercepts, axis=1)

    @available_if(lambda self: hasattr(self.model, "decision_function") and not self.use_covariates)
    def decision_function(self, X: Any) -> np.ndarray:
        values = self.prepared(X)
        return self.model_.decision_function(values)

    def score(self, X: Any, y: ArrayLike) -> float:
        """The accuracy for classes, R^2 for a number, and the concordance for times."""
        if takes_times(self, y):
            check_consistent_length(X, y)
            check_aligned(X, y, "y")
            return concordance(*check_times(y, least_events=0), self.predict(X))
        return float((accuracy_score if is_classifier(self) else r2_score)(y, self.predict(X)))

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def with_model(self, model: Any) -> Self:
        """An unfitted copy with another model: how validation makes its baselines."""
        return clone(self).set_params(model=model)

    def confounders(self, X: Any, y: np.ndarray) -> np.ndarray:
        """The covariates' design on these rows, through which agreement with y is no signal."""
        _, codes, design = _learn_design(copy(self), X, y)
        return design.matrix(codes)

    def __sklearn_tags__(self) -> Tags:
        own = get_tags(self.model)
        kind = ["estimator_type", "classifier_tags", "regressor_tags", "target_tags"]
        return replace(super().__sklearn_tags__(), **{name: getattr(own, name) for name in kind})


def takes_times(estimator: Any, y: Any) -> bool:
    """Whether y holds censored times, which no classifier or regressor may be given."""
    if is_times(y) and (is_classifier(estimator) or is_regressor(estimator)):
        raise ValueError(
            "y holds times to an event, which need a model such as GradientSurvivalCV."
        )
    return is_times(y)


def _learn_design(
    estimator: Adjusting, X: Any, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Design]:
    categorical = estimator.learn_input(X, y)
    values, codes = estimator.split(X)
    y = excess_events(y) if is_times(y) else y
    targets = indicators(y) if is_classifier(estimator) else (y - y.mean())[:, None]
    return values, codes, Design.learn(codes, categorical, values, targets)


def _odds(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The log-odds that the covariates add: slopes (c, classes), and a last row of intercepts.

    The logistic regression borrows its penalty from ridge regression of the classes' indicators,
    so that covariates that say nothing about the class add next to nothing.
    """
    members = indicators(y)
    penalty = ridge_by_leave_one_out(design, members, ODDS_PENALTIES)[0]
    logistic = LogisticRegression(C=1 / (penalty * members.var(axis=0).mean()), max_iter=1000)
    slopes = np.vstack([logistic.fit(design, y).coef_.T, logistic.intercept_])
    slopes = np.hstack([0 * slopes, slopes]) if slopes.shape[1] == 1 else slopes
    slopes[-1] -= np.log(members.mean(axis=0))
    return slopes


class AdjustedEstimator(Adjusting):
    """Fit a model to what the variables say beyond some covariates, which are columns of X.

    The part of each variable that the covariates explain is learned on the training rows, and
    removed from those and from new ones. Numbers may act through curves, steps and products. A
    category that training lacked, such as a new batch, is centred on its own rows. Use this in
    place of a ``Pipeline`` that removes covariates: from adjusted 0/1 variables a flexible model
    can guess the batch back, unless it is told what was removed.

    Parameters
    ----------
    model : classifier, regressor or model of a time to an event
        One of gradlearn's, or any other.
    covariates : names or positions of columns of X
        Text, booleans and pandas categoricals are categories, and numbers are quantities.
    categorical : names or positions
        Those of the ``covariates`` that hold numbers which stand for categories.
    use_covariates : bool
        Whether class probabilities draw on the covariates too, as a number or a hazard always does.

    Attributes
    ----------
    model_ : the fitted model, which takes ``prepared(X)``
    variables_ : array of shape (p,)
        The other columns of X. The attributes below, and ``gradient``, follow these.
    feature_importances_, components_, outer_product_ : those of ``model_``

    Examples
    --------
    >>> from gradlearn import GradientRegressor
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(80, 3)), columns=["age", "follows_age", "cause"])
    >>> X["follows_age"] += 2 * X["age"] ** 2
    >>> model = AdjustedEstimator(GradientRegressor(), "age").fit(X, X["age"] ** 2 + X["cause"])
    >>> model.variables_[model.feature_importances_.argmax()]
    'cause'
    """

    def __init__(
        self, model: Any, covariates: Any, *, categorical: Any = (), use_covariates: bool = True
    ) -> None:
        self.model = model
        self.covariates = covariates
        self.categorical = categorical
        self.use_covariates = use_covariates

    def variables_in(self, columns: pd.Index) -> pd.Index:
        """Those of the columns that are not covariates."""
        return columns.delete(_positions(columns, self.covariates))

    def learn_input(self, X: Any, y: np.ndarray) -> list[bool]:
        table = pd.DataFrame(X).infer_objects()
        self.columns_, self.n_features_in_ = table.columns, table.shape[1]
        positions = _positions(table.columns, self.covariates)
        declared = _positions(table.columns, self.categorical)
        if not set(declared) <= set(positions):
            raise ValueError("categorical must name columns that are among the covariates.")
        self.levels_ = {
            j: pd.Index(column.astype(object).unique())
            if j in declared or column.dtype.kind not in "iufmM"
            else None
            for j in positions
            for column in [table.iloc[:, j]]
        }
        self.variables_ = self.variables_in(table.columns).to_numpy(object)
        return [levels is not None for levels in self.levels_.values()]

    def split(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        table = pd.DataFrame(X).infer_objects()
        renamed = isinstance(X, pd.DataFrame) and not table.columns.equals(self.columns_)
        if renamed or table.shape[1] != self.n_features_in_:
            raise ValueError("X must have the columns that it had in fit, in the same order.")
        codes = np.empty((len(table), len(self.levels_)))
        for k, (j, levels) in enumerate(self.levels_.items()):
            column, name = table.iloc[:, j], f"covariate {self.columns_[j]!r}"
            check_complete(column, name)
            if levels is not None:  # new categories follow on
                codes[:, k] = pd.factorize(np.r_[levels, column.astype(object)])[0][len(levels) :]
            elif column.dtype.kind in "mM":
                codes[:, k] = column.dt.as_unit("s").astype("int64")
            else:
                codes[:, k] = check_array(column.to_numpy(), ensure_2d=False, input_name=name)
        others = np.delete(np.arange(table.shape[1]), list(self.levels_))
        return check_array(table.iloc[:, others].to_numpy(float), input_name="X"), codes

    @_model_has("transform")
    def transform(self, X: Any) -> np.ndarray:
        """The adjusted samples along the model's directions."""
        values = self.prepared(X)
        return self.model_.transform(values)

    @_model_has("gradient")
    def gradient(self, X: Any, **options: Any) -> Any:
        """The model's gradient along ``variables_``, with the covariates held fixed."""
        values = self.prepared(X)
        return self.model_.gradient(values, **options)

    @property
    def feature_importances_(self) -> np.ndarray:
        return self.model_.feature_importances_

    @property
    def components_(self) -> np.ndarray:
        return self.model_.components_

    @property
    def outer_product_(self) -> OuterProduct:
        return self.model_.outer_product_


def _positions(columns: pd.Index, chosen: Any) -> list[int]:
    positions = []
    for name in [chosen] if np.isscalar(chosen) else chosen:
        if name in columns:
            positions += np.flatnonzero(columns == name).tolist()
        elif isinstance(name, int | np.integer) and -len(columns) <= name < len(columns):
            positions.append(int(name) % len(columns))
        else:
            raise ValueError(f"{name!r} is not a column of X, which must hold the covariates too.")
    return list(dict.fromkeys(positions))
