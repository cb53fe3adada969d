"""Cross-validated performance beside a simple baseline and chance."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.dummy import DummyClassifier, DummyRegressor

from gradlearn._outcome import Outcome
from gradlearn.core.checks import check_count
from gradlearn.core.residuals import new_directions, residual
from gradlearn.estimators.adjusted import Adjusting, outcome_for
from gradlearn.estimators.times import working_response
from gradlearn.estimators.wrappers import last_step
from gradlearn.trust.baseline import EqualHazards, RidgeOnClasses, RidgeOnNumbers, RidgeOnTimes
from gradlearn.trust.resampling import Samples, check_samples, random_folds, run_all
from gradlearn.trust.scores import are_probabilities, measures, predicted_scores, ranking
from gradlearn.trust.significance import agreement, agreement_p_value
from gradlearn.trust.verdict import LEVEL, judge
from gradlearn.trust.wrappers import last_input, with_model

TESTED = ["model", "baseline"]
# Samples are too few to tell if predictions that correlate this well with y would not pass LEVEL.
GOOD_AGREEMENT = 0.7


@dataclass(frozen=True)
class Performance:
    """What `nested_performance` found. `str()` gives the verdict in words.

    Attributes
    ----------
    table : DataFrame
        Rows `model`, `baseline` and `chance`. Columns `error` and `balanced_error` (the mean of
        the classes' error rates) for classes, or `rmse` and `r2` for a number; then `p_value`,
        and `low` and `high`, an approximate 95% interval for the first column. Classes also
        have `auc`, the area under the ROC curve, with `auc_low` and `auc_high`, and `brier`, the
        mean squared error of the probabilities. If they are predicted with covariates, the row
        `covariates` uses those alone, and `gain` (`gain_low`, `gain_high`) is the area added to it.
        Censored times have `concordance` and the number of `events` in place of the errors, and
        with covariates that row and those gains too.
    predictions : DataFrame
        In the order of X: `fold` (of the first repeat), `observed`, the held-out `model`,
        `baseline` and `chance`, and `probability_<class>` if the model gives probabilities.
        Of times, `observed` is followed by `event`, and the predictions are log relative hazards.
    signal : bool
        Whether p < 0.01, or p < 0.05 and the model predicts better than it could without X.
    verdict : str
    enough_samples : bool
        Whether the test would notice good predictions.
    adjusted : bool
        Whether the signal is that beyond some covariates.
    inspected : list
        What `inspect` returned for each fold of the first repeat.
    """

    table: pd.DataFrame
    predictions: pd.DataFrame
    signal: bool
    verdict: str
    enough_samples: bool
    adjusted: bool
    inspected: list[Any] = field(default_factory=list, repr=False)

    @property
    def p_value(self) -> float:
        """For the hypothesis that the model's held-out predictions are unrelated to y."""
        return float(self.table.at["model", "p_value"])

    def __str__(self) -> str:
        return self.verdict


def nested_performance(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    n_folds: int = 5,
    n_repeats: int = 1,
    inspect: Callable[[Any], Any] | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: int | None = 0,
) -> Performance:
    """Predict each sample from fits that never saw it, and test for signal.

    All that `estimator` tunes or learns is redone in every fold. The baseline is ridge regression
    (on -1/+1 for classes) of the standardised variables, after the same preprocessing, with its
    penalty chosen by leave-one-out. Chance predicts the commonest class, or the training folds'
    mean. For censored times the baseline is Cox's regression with a ridge penalty, and chance gives
    all samples one risk.

    Parameters
    ----------
    estimator : classifier, regressor, model of times, Pipeline or search
        Put an imputer in a pipeline, so that it learns from the training folds alone. If the last
        step is an `AdjustedEstimator`, the signal is that beyond its covariates.
    X : array or DataFrame of shape (n, p)
        A DataFrame reaches the estimator with its column names.
    y : array of shape (n,)
        Folds are balanced in y. There must be 8 independent samples, and 4 in each class.
        Censored times are as `GradientSurvivalCV` takes them, with 12 events or more.
    groups : array of shape (n,), optional
        A group stays in one fold, also of a search, and counts as one independent sample.
        Copies of a row of X are one group.
    n_folds : int
        Fewer are used if a fold would hold under four independent samples.
    n_repeats : int
        Deal the folds this many times, and average each sample's held-out predictions. With few
        samples, that keeps the verdict from depending on the seed.
    inspect : callable, optional
        Called with each fitted estimator of the first repeat; see `Performance.inspected`.
    n_jobs : int, optional
    verbose : bool
        Show a progress bar.
    random_state : int or None
        Seeds the folds, which do not depend on the order of the rows.

    Returns
    -------
    Performance

    Examples
    --------
    >>> from gradlearn import GradientRegressor
    >>> X = np.random.default_rng(0).normal(size=(60, 5))
    >>> nested_performance(GradientRegressor(), X, X[:, 0] * X[:, 1]).signal
    True
    """
    check_count(n_folds, "n_folds", least=2)
    check_count(n_repeats, "n_repeats")
    outcome = outcome_for(estimator, y)
    data = check_samples(X, y, groups, bool(outcome.classes), random_state)
    n, outcome = len(data.y), replace(outcome, values=outcome.values[data.order])
    ridge, blind = {
        "number": (RidgeOnNumbers(), DummyRegressor()),
        "classes": (RidgeOnClasses(), DummyClassifier(strategy="prior")),
        "survival": (RidgeOnTimes(), EqualHazards()),
    }[outcome.kind]
    methods = {"model": estimator, "baseline": with_model(estimator, ridge), "chance": blind}
    known = _confounders(estimator, blind, data)
    adjusted = known.shape[1] > 0
    if adjusted and (not outcome.classes or last_step(estimator).use_covariates):
        row = "chance" if outcome.kind == "number" else "covariates"
        methods[row] = with_model(estimator, blind)

    n_folds = min(n_folds, (data.units.max() + 1) // 4)
    rng = np.random.default_rng(random_state)
    deals = [random_folds(data.strata, data.units, n_folds, rng) for _ in range(n_repeats)]
    tasks = [
        (methods, outcome, data, folds == fold, None if repeat else inspect)
        for repeat, folds in enumerate(deals)
        for fold in range(n_folds)
    ]
    results = run_all(_hold_out, tasks, n_jobs, "Cross-validation" if verbose else None)

    def gathered(key: str) -> np.ndarray:
        """The folds' results as (repeats, n, ...), by position."""
        values = np.concatenate([result[key] for result in results])
        place = np.argsort(np.argsort(deals, axis=1, kind="stable"), axis=1)
        return values[place + n * np.arange(n_repeats)[:, None]]

    truth = _beyond(known, working_response(outcome))
    truth = rankdata(truth, axis=0) if outcome.kind == "number" else truth
    p_values = {}
    for method in TESTED:
        found = [
            agreement(_beyond(known, repeat), truth, folds, data.units)
            for repeat, folds in zip(gathered(f"{method} of X"), deals, strict=True)
        ]
        p_values[method] = agreement_p_value(*np.mean(found, axis=0))
    scores = {method: gathered(method).mean(axis=0) for method in methods}
    table, predicted = _compare(outcome, scores, data.units)
    table.insert(2, "p_value", pd.Series(p_values))

    predictions = pd.DataFrame({"fold": deals[0] + 1}).join(predicted).iloc[np.argsort(data.order)]
    predictions.index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(n)
    _, variance = agreement(truth, truth, deals[0], data.units)
    enough = agreement_p_value(GOOD_AGREEMENT, variance) < LEVEL
    inspected = [result["inspected"] for result in results[:n_folds]] if inspect else []
    signal, verdict = judge(table, enough, adjusted)
    return Performance(table, predictions, signal, verdict, enough, adjusted, inspected)


def _confounders(estimator: Any, blind: Any, data: Samples) -> np.ndarray:
    """The design of any covariates, through which agreement with y is no signal."""
    everyone = np.arange(len(data.y))
    if isinstance(last_step(estimator), Adjusting):
        fitted = data.fit(with_model(estimator, blind), everyone)
        last, rows = last_step(fitted), last_input(fitted, data.rows(everyone))
        return last.design_.matrix(last.split(rows)[1])
    if any(isinstance(part, Adjusting) for part in estimator.get_params().values()):
        raise ValueError(
            "An AdjustedEstimator may stand alone, end a Pipeline or be searched over. Elsewhere "
            "its covariates would pass for signal, so put it around the other estimators."
        )
    return np.empty((len(everyone), 0))


def _hold_out(
    methods: dict[str, Any],
    outcome: Outcome,
    data: Samples,
    held: np.ndarray,
    inspect: Callable[[Any], Any] | None,
) -> dict[str, Any]:
    """Each method's scores for one held-out fold; as "... of X", without the covariates' part."""
    train, test = np.flatnonzero(~held), data.rows(np.flatnonzero(held))
    results = {}
    # One method at a time, because a fit to a wide table is as large as the table.
    for method, unfitted in methods.items():
        last = last_step(fitted := data.fit(unfitted, train, predicts=True))
        if adjusts := isinstance(last, Adjusting):
            last.refuses_doubt = False  # here a poor guess is scored, and misleads nobody
        results[method] = results[f"{method} of X"] = predicted_scores(fitted, test, outcome)
        if adjusts and method in TESTED and last.design_.seen:
            variables = last.prepared(last_input(fitted, test))
            results[f"{method} of X"] = predicted_scores(last.model_, variables, outcome)
        if inspect and method == "model":
            results["inspected"] = inspect(fitted)
        del fitted, last
    return results


def _beyond(confounders: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What the confounders leave unexplained, so that agreeing through them counts for nothing."""
    if not confounders.shape[1]:
        return values
    basis = new_directions(np.c_[np.ones(len(values)), confounders], confounders[:, :0])
    return (residual(values, basis) / (np.abs(values).max() or 1.0)).round(10)


def _compare(
    outcome: Outcome, scores: dict[str, np.ndarray], units: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row of measures for each method, and a row of predictions for each sample."""
    y, classes = outcome.values, pd.Index(outcome.classes).to_numpy()
    # A fold's class shares run against those held out, and so do covariates that say nothing.
    # Both would flatter the model by ranking worse than chance.
    if outcome.classes:
        scores["chance"] = np.tile(outcome.members.mean(axis=0), (len(y), 1))
    if "covariates" in scores and ranking(outcome, scores["covariates"])[0] < 0.5:
        scores["covariates"] = scores["chance"]
    others = {"model": scores.get("covariates")}
    table = pd.DataFrame({k: measures(outcome, scores[k], units, others.get(k)) for k in scores}).T
    table.loc["chance", table.filter(like="auc_").columns] = np.nan  # its area is a half exactly
    columns = {"observed": y["time"], "event": 1 * y["event"]} if y.dtype.names else {"observed": y}
    for method, found in scores.items():
        columns[method] = classes[found.argmax(axis=1)] if outcome.classes else found[:, 0]
    if outcome.classes and are_probabilities(scores["model"]):
        columns.update(zip((f"probability_{c}" for c in classes), scores["model"].T, strict=True))
    return table.rename_axis("method"), pd.DataFrame(columns)
