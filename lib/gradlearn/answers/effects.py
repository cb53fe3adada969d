"""What a fitted model does with one variable, and with a pair."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from gradlearn._outcome import outcome_of
from gradlearn.answers.bends import missed_bend
from gradlearn.answers.surface import Surface, scores, spread_rows, surface
from gradlearn.core.calibration import variances_against
from gradlearn.core.intervals import Z_95
from gradlearn.estimators.tuned import GradientClassifierCV, GradientRegressorCV

CURVES = 20
BINS = 20
CURVE_ROWS = 1000
POSTERIOR_ROWS = 500
PAIRED_VARIABLES = 30
STEP = 0.25  # in standard deviations


def effect_curves(
    model: Any, X: Any, features: Any = None, *, reference: Any = None
) -> pd.DataFrame:
    """How the prediction changes along each variable, with a pointwise 95% band.

    The curves are accumulated local effects (Apley and Zhu 2020). Each row is moved across the
    narrow bin of the variable that it lies in, which integrates the slope there; the changes are
    averaged in each bin and added up. No row is moved far, so correlated variables do no harm.

    Parameters
    ----------
    model : fitted estimator
        Of an `AdjustedEstimator`, each row's covariates are held as they are.
    X : array or DataFrame of shape (n, p)
        The rows to average over, usually the training rows.
    features : names or positions, optional
        By default the 20 variables that move the prediction most, strongest first.
    reference : class, optional
        Give the log-odds of every other class against this one.

    Returns
    -------
    DataFrame
        ``feature``, ``value``, ``effect``, ``low`` and ``high``, at up to 21 values a variable.
        The effect averages zero over X. It is in the units of y, or for two classes in log-odds
        of ``classes_[1]``. More classes each get a curve, against the rest, and a column ``class``.
        ``attrs["towards"]`` names the class, or the classes, that a rise points to, and
        ``attrs["reference"]`` the one that it points away from, if there is one.
        The band is the self-tuned model's posterior, widened to hold any gentle bend that its
        residuals cannot rule out. A one-fit model has no posterior, so a self-tuned one is fitted
        to its training rows, and the band is stretched to hold the one-fit curve.

    Examples
    --------
    >>> from gradlearn import GradientRegressorCV
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(100, 3))
    >>> curve = effect_curves(GradientRegressorCV().fit(X, X[:, 0] ** 2), X, [0])
    >>> bool(abs(curve["value"][curve["effect"].idxmin()]) < 0.15)
    True
    """
    fit = surface(model, X)
    columns = fit.leading(CURVES) if features is None else fit.columns(features, "features")
    rows = spread_rows(fit.X, CURVE_ROWS)
    posterior = _posterior(fit.model)
    against, labels = _direction(model, reference)
    residuals = getattr(posterior, "residuals_", None)
    tables = []
    for column in columns:
        values, points, contrasts, bins = _accumulation(rows, column, fit.X[:, column])
        points, place = fit.inputs(points), column - np.searchsorted(fit.held, column)
        at_points = scores(fit.model, points, against)
        effect = contrasts @ at_points
        low = high = np.full_like(effect, np.nan)
        if posterior is not None:
            if posterior is not fit.model:
                at_points = scores(posterior, points, against)
            variance = posterior.contrast_std(points, contrasts, against) ** 2
            if residuals is not None:
                x, size = posterior.X_fit_[:, place], at_points.var(axis=0).mean()
                missed = missed_bend(x, residuals, points[:, place], contrasts, size)
                variance = np.maximum(variance, variances_against(missed, against))
            margin = Z_95 * np.sqrt(variance + _averaging_variance(at_points, contrasts, bins))
            low = np.minimum(contrasts @ at_points - margin, effect)
            high = np.maximum(contrasts @ at_points + margin, effect)
        for output in range(effect.shape[1]):
            table = {"feature": fit.names[column], "value": values, "effect": effect[:, output]}
            table |= {"low": low[:, output], "high": high[:, output]}
            if effect.shape[1] > 1:
                table["class"] = labels["towards"][output]
            tables.append(pd.DataFrame(table))
    curves = pd.concat(tables, ignore_index=True)
    curves.attrs.update(labels)
    return curves


def _direction(model: Any, reference: Any) -> tuple[int | None, dict[str, Any]]:
    """The position of the ``reference`` class, and the classes that signs point to and from."""
    if reference is None and not is_classifier(model):
        return None, {}
    classes = getattr(model, "classes_", None)
    if classes is None:
        raise ValueError("reference names a class, but this model predicts numbers.")
    outcome = outcome_of(pd.Categorical(classes, classes), reference=reference)
    if outcome.reference is None:
        return None, {"towards": list(outcome.classes), "reference": None}
    labels = {"towards": outcome.towards, "reference": outcome.reference}
    return outcome.classes.index(outcome.reference), labels


def _accumulation(
    rows: np.ndarray, column: int, observed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The grid, points and matrix for which the centred curve is ``contrasts @ f(points)``.

    The points are rows at the top of their bins, then at the bottom; ``bins`` numbers those rows.
    """
    values, counts = np.unique(observed, return_counts=True)
    if len(values) > BINS + 1:
        # A value that many rows share, such as zero, gets no more than one bin's worth of them.
        spread = np.repeat(values, counts.clip(max=max(len(values) // BINS, 1)))
        values = np.unique(np.quantile(spread, np.linspace(0, 1, BINS + 1), method="nearest"))
    if len(values) == 1:
        return values, rows[[0, 0]], np.zeros((1, 2)), np.zeros(1, dtype=int)
    # A row on an edge serves both bins, so both values of a 0/1 variable count.
    x = rows[:, column, None]
    away = np.maximum(values[:-1] - x, x - values[1:]).clip(0)
    members, bins = np.nonzero(away == away.min(axis=0))
    points = rows[np.r_[members, members]]
    points[:, column] = np.r_[values[bins + 1], values[bins]]
    sums = (np.arange(len(values))[:, None] > bins) / np.bincount(bins)[bins]
    shares = np.array([np.interp(observed, values, unit).mean() for unit in np.eye(len(values))])
    sums -= shares @ sums
    return values, points, np.hstack([sums, -sums]), bins


def _averaging_variance(
    at_points: np.ndarray, contrasts: np.ndarray, bins: np.ndarray
) -> np.ndarray:
    """The variance that comes from averaging each bin's changes over only a sample of rows."""
    changes = pd.DataFrame(at_points[: len(bins)] - at_points[len(bins) :])
    return contrasts[:, : len(bins)] ** 2 @ changes.groupby(bins).transform("var").fillna(0).values


def _posterior(model: Any) -> Any:
    """The model if it has a posterior; else a self-tuned fit to its training rows, if it kept any.

    Resampling a one-fit model would miss the bias of its smoothing, which is most of its error.
    """
    if hasattr(model, "contrast_std"):
        return model
    if not hasattr(model, "X_fit_"):
        return None
    X, y = model.X_fit_, model.y_fit_
    rows = spread_rows(np.arange(len(y)), POSTERIOR_ROWS)
    tuned: Any = GradientRegressorCV
    if is_classifier(model):
        rows, tuned = np.union1d(rows, np.unique(y, return_index=True)[1]), GradientClassifierCV
    with warnings.catch_warnings(action="ignore"):  # they would concern a fit that nobody asked for
        return tuned(standardize=model.standardize, verbose=False).fit(X[rows], y[rows])


def _between_classes(fit: Surface, points: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Gradients (n, outputs, columns), whose squares add up to the mean over pairs of classes.

    The log-odds of one class against the rest bend even where those between any two are linear.
    """
    slopes = fit.gradient(points)[..., columns]
    if (k := slopes.shape[1]) == 1:
        return slopes
    of_logs = slopes * (1 - fit.model.predict_proba(fit.inputs(points)))[..., None]
    return (of_logs - of_logs.mean(axis=1, keepdims=True)) * np.sqrt(2 / (k - 1))


def interactions(model: Any, X: Any) -> pd.DataFrame:
    """Rank pairs of variables by how much the slope of one depends on the other.

    ``strength`` is the mean square of the mixed second derivative, with both variables in standard
    deviations. It is zero exactly when the two act additively, and for ``c * a * b`` of independent
    variables it is the variance that the product adds. It describes the fit, and is not a test.

    Parameters
    ----------
    model : fitted estimator
        Of an `AdjustedEstimator`, each row's covariates are held as they are.
    X : array or DataFrame of shape (n, p)
        The rows to average over, usually the training rows.

    Returns
    -------
    DataFrame
        ``a``, ``b`` and ``strength``, strongest first, for the pairs among the 30 variables that
        move the prediction most. For classes the strength is in squared log-odds. With more
        than two it is the mean over the pairs of classes, of the log-odds between them.

    Examples
    --------
    >>> from gradlearn import GradientRegressorCV
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> model = GradientRegressorCV().fit(X, X[:, 0] + X[:, 1] * X[:, 3])
    >>> interactions(model, X).loc[0, ["a", "b"]].astype(int).tolist()
    [1, 3]
    """
    fit = surface(model, X)
    columns = np.sort(fit.leading(PAIRED_VARIABLES))
    rows, spreads = spread_rows(fit.X), fit.X.std(axis=0)
    mixed = []
    for column in columns:
        # Steps end on observed values, so they stay in range and cross a gap whole.
        values, step = np.unique(fit.X[:, column]), STEP * spreads[column]
        low, high = rows.copy(), rows.copy()
        low[:, column] = values[(values.searchsorted(rows[:, column] - step, "right") - 1).clip(0)]
        high[:, column] = values.take(values.searchsorted(rows[:, column] + step), mode="clip")
        change = _between_classes(fit, high, columns) - _between_classes(fit, low, columns)
        change *= spreads[columns]
        mixed.append(change * spreads[column] / (high - low)[:, column, None, None])
    second = np.stack(mixed, axis=2)
    strength = (((second + second.swapaxes(2, 3)) / 2) ** 2).sum(axis=1).mean(axis=0)
    a, b = np.triu_indices(len(columns), 1)
    names = fit.names[columns]
    pairs = pd.DataFrame({"a": names[a], "b": names[b], "strength": strength[a, b]})
    return pairs.sort_values("strength", ascending=False, kind="stable", ignore_index=True)
