"""A model of what the variables say beyond some covariates, such as batch, age or the subject."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from gradlearn._outcome import Outcome, is_times, outcome_of
from gradlearn._stored import Stored
from gradlearn.core.adjustment import Design
from gradlearn.core.batches import Batches
from gradlearn.core.cox import Cox, concordance, survival_curves
from gradlearn.core.ridge import ridge_by_leave_one_out
from gradlearn.estimators.times import check_times, working_response
from gradlearn.estimators.tuned import TunedEstimator
from gradlearn.estimators.validation import check_complete, check_rows
from gradlearn.estimators.wrappers import fit_grouped
from gradlearn.tuning.responses import Times

ODDS_PENALTIES = np.logspace(0, 6, 13)


def _model_has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.model, method))


class Adjusting(Stored, BaseEstimator):
    """Remove the covariates' part from each variable, fit ``model``, and add their part of y back.

    A subclass says how its input holds the variables and the covariates.
    """

    model: Any
    use_covariates: bool
    batches_: Batches | None
    refuses_doubt = True

    def learn_input(self, X: Any, y: np.ndarray) -> list[bool]:
        """Learn what `split` needs, and say of each covariate whether it is a category."""
        raise NotImplementedError

    def split(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The variables (n, p) without gaps, and the covariates as `Design` takes them."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Fit to X and y (n). Rows of one of the ``groups`` share a fold in any tuning."""
        outcome = outcome_for(self, y)
        check_rows(X, y=y, groups=groups)
        y, timed = outcome.values, outcome.kind == "survival"
        categorical = self.learn_input(X, y)
        (raw, codes), targets = self.split(X), working_response(outcome)
        self.design_ = Design.learn(codes, categorical, raw, targets)
        values, removed = raw, self.design_.matrix(codes)
        if codes.size:
            self.means_, self.slopes_ = raw.mean(axis=0), self.design_.slopes(codes, raw)
            # Of a variable that the covariates explain in full, only rounding is left.
            self.varies_ = (raw - removed @ self.slopes_).std(axis=0) > 1e-9 * raw.std(axis=0)
            self.batches_ = Batches.learn(raw, targets, removed, codes * categorical)
            values = self._adjust(raw, codes)[0]
        if timed:  # the covariates' log hazard, just as a self-tuned model allows for it
            known = Times.of(*check_times(y), removed if codes.size else None).known
            self.target_slopes_ = np.linalg.pinv(removed, 1e-7) @ known
        elif not outcome.classes:
            self.target_slopes_ = self.design_.slopes(codes, y)
            y = y - removed @ self.target_slopes_
        has_odds = outcome.classes and codes.size and self.use_covariates
        self.odds_slopes_ = _odds(removed, y) if has_odds else None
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

    def _adjust(self, values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        left = values - self.design_.matrix(codes) @ self.slopes_
        doubtful = np.zeros(codes.shape, dtype=bool)
        for k, rows in (new := list(self.design_.new_categories(codes))):
            batch = left[rows] - self.means_
            shift = batch.mean(axis=0)  # all that a model stored by 0.3 or earlier knows
            if self.batches_ is not None:
                shift, doubtful[rows, k] = self.batches_.shift(batch, k, len(new))
            left[rows] -= shift
        return np.where(self.varies_, left, self.means_), doubtful

    def adjust(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The adjusted variables; and by row and covariate, whether a new shift is in doubt."""
        check_is_fitted(self, "model_")
        values, codes = self.split(X)
        return self._adjust(values, codes) if codes.size else (values, codes > 0)

    def prepared(self, X: Any) -> np.ndarray:
        """The adjusted variables, which are what ``model_`` takes."""
        return self.adjust(X)[0]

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
        check_rows(X, y=y)
        if outcome_for(self, y).kind == "survival":
            return concordance(*check_times(y, least_events=0), self.predict(X))
        return float((accuracy_score if is_classifier(self) else r2_score)(y, self.predict(X)))

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def __sklearn_tags__(self) -> Tags:
        own = get_tags(self.model)
        kind = ["estimator_type", "classifier_tags", "regressor_tags", "target_tags"]
        return replace(super().__sklearn_tags__(), **{name: getattr(own, name) for name in kind})


def outcome_for(estimator: Any, y: Any) -> Outcome:
    """y, of the kind that the estimator predicts."""
    timed = is_times(y) and not is_regressor(estimator)
    return outcome_of(y, "classes" if is_classifier(estimator) else None if timed else "number")


def _odds(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The log-odds that the covariates add: slopes (c, classes), and a last row of intercepts.

    The logistic regression borrows its penalty from ridge regression of the classes' indicators,
    so that covariates that say nothing about the class add next to nothing.
    """
    members = 1.0 * (y[:, None] == np.unique(y))
    penalty = ridge_by_leave_one_out(design, members, ODDS_PENALTIES)[0]
    logistic = LogisticRegression(C=1 / (penalty * members.var(axis=0).mean()), max_iter=1000)
    slopes = np.vstack([logistic.fit(design, y).coef_.T, logistic.intercept_])
    slopes = np.hstack([0 * slopes, slopes]) if slopes.shape[1] == 1 else slopes
    slopes[-1] -= np.log(members.mean(axis=0))
    return slopes


class AdjustedEstimator(Adjusting):
    """Fit a model to what the variables say beyond some covariates, which are columns of X.

    The part of each variable that the covariates explain is learned on the training rows, and
    removed from those and from new ones. Numbers may act through curves, steps and products. Use
    this in place of a ``Pipeline`` step that removes covariates: from adjusted 0/1 variables a
    flexible model can guess the batch back, unless it is told what was removed.

    The shift of a category that training lacked, such as a new batch, is estimated from its own
    rows, if it has several. Where training showed no shifts, none is removed. Where it did, and
    the new rows clearly lack the usual mix of outcomes, the two cannot be told apart and
    prediction is refused.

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
        return columns.delete(positions(columns, self.covariates, "covariates"))

    def learn_input(self, X: Any, y: np.ndarray) -> list[bool]:
        table = pd.DataFrame(X)
        self.columns_, self.n_features_in_ = table.columns, table.shape[1]
        chosen = positions(table.columns, self.covariates, "covariates")
        declared = positions(table.columns, self.categorical, "categorical")
        if not set(declared) <= set(chosen):
            raise ValueError("categorical must name columns that are among the covariates.")
        self.levels_ = covariate_levels(table, chosen, declared)
        self.variables_ = table.columns.delete(chosen).to_numpy(object)
        self.X_fit_ = self.split(X)[0]
        return [levels is not None for levels in self.levels_.values()]

    def split(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        table = pd.DataFrame(X)
        renamed = isinstance(X, pd.DataFrame) and not table.columns.equals(self.columns_)
        if renamed or table.shape[1] != self.n_features_in_:
            raise ValueError("X must have the columns that it had in fit, in the same order.")
        values = table.iloc[:, np.delete(np.arange(table.shape[1]), list(self.levels_))]
        codes = covariate_codes(table, self.levels_)
        return check_array(values.to_numpy(float), input_name="X"), codes

    def prepared(self, X: Any) -> np.ndarray:
        values, doubtful = self.adjust(X)
        for row, k in np.argwhere(doubtful & self.refuses_doubt)[:1]:
            column = pd.DataFrame(X).iloc[:, list(self.levels_)[k]]
            raise ValueError(
                f"The {column.name} {column.iloc[row]} is new, and its rows lack the usual mix of "
                "outcomes, so its shift cannot be told from theirs. Predict it together with other "
                f"outcomes from that {column.name}, or one row at a time to remove no shift."
            )
        return values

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

    feature_importances_ = property(lambda self: self.model_.feature_importances_)
    components_ = property(lambda self: self.model_.components_)
    outer_product_ = property(lambda self: self.model_.outer_product_)


def positions(columns: pd.Index, chosen: Any, argument: str) -> list[int]:
    """The positions of the columns that an ``argument`` gives by name, by position or as a mask."""
    found, chosen = [], [chosen] if np.isscalar(chosen) else list(chosen)
    if len(chosen) == len(columns) and np.asarray(chosen).dtype == bool:
        return np.flatnonzero(chosen).tolist()
    for name in chosen:
        if name in columns:
            found += columns.get_indexer_for([name]).tolist()
        elif isinstance(name, int | np.integer) and -len(columns) <= name < len(columns):
            found.append(int(name) % len(columns))
        else:
            raise ValueError(f"{name!r} is not a column of X, so {argument} cannot name it.")
    return list(dict.fromkeys(found))


def covariate_levels(
    table: pd.DataFrame, chosen: Iterable[int], declared: Iterable[int] = ()
) -> dict[int, pd.Index | None]:
    """By position, each covariate's categories, or None if it holds numbers or dates."""
    columns = {j: table.iloc[:, j].infer_objects() for j in chosen}
    numeric = {j for j in columns if columns[j].dtype.kind in "iufmM"} - set(declared)
    return {
        j: None if j in numeric else pd.Index(columns[j].astype(object).unique()) for j in columns
    }


def covariate_codes(table: pd.DataFrame, levels: dict[int, Any]) -> np.ndarray:
    """The covariates as `Design` takes them. New categories are numbered after the known ones."""
    codes = np.empty((len(table), len(levels)))
    for k, (j, known) in enumerate(levels.items()):
        column, name = table.iloc[:, j].infer_objects(), f"covariate {table.columns[j]!r}"
        check_complete(column, name)
        if known is not None:
            codes[:, k] = pd.factorize(np.r_[known, column.astype(object)])[0][len(known) :]
        elif column.dtype.kind in "mM":
            codes[:, k] = column.dt.as_unit("s").astype("int64")
        else:
            codes[:, k] = check_array(column.to_numpy(), ensure_2d=False, input_name=name)
    return codes
