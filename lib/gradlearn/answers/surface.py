"""A fitted estimator seen as a function on plain arrays, with the data that bound it."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlearn.estimators.adjusted import AdjustedEstimator, positions

TINY = np.finfo(float).tiny


def scores(model: Any, points: Any, reference: int | None = None, added: Any = 0.0) -> np.ndarray:
    """Predictions, or each class's log-odds against the rest, as (n, outputs).

    Two classes have one output, the second's. With the position of a ``reference`` class, the
    outputs are the log-odds of each other class against that one. The predictions, or the log
    probabilities, first have something ``added``.
    """
    logs = _outputs(model, points) + added
    if logs.shape[1] == 1:
        return logs
    if reference is not None or logs.shape[1] == 2:
        return np.delete(logs - logs[:, [reference or 0]], reference or 0, axis=1)
    # Summing the others keeps the digits that 1 - p would lose.
    return logs - np.log((np.exp(logs) @ (1 - np.eye(logs.shape[1]))).clip(TINY))


def _outputs(model: Any, points: Any) -> np.ndarray:
    if is_classifier(model):
        return np.log(model.predict_proba(points).clip(TINY))
    if (predicted := model.predict(points).reshape(len(points), -1)).shape[1] > 1:
        raise ValueError("This model predicts several responses. Fit one to each, and pass that.")
    return predicted


@dataclass(frozen=True)
class Surface:
    """``model`` takes arrays, ``X`` holds the caller's rows, and ``seen`` the training rows.

    Covariates are ``held`` at each row's own values. So their columns hold just the row's number,
    which finds what they add to its variables (``shifts``) and to the model's outputs (``parts``).
    """

    model: Any
    X: np.ndarray
    seen: np.ndarray
    names: pd.Index
    held: list[int] = field(default_factory=list)
    shifts: Any = None
    parts: Any = None

    def inputs(self, points: np.ndarray) -> np.ndarray:
        """The points as ``model`` takes them."""
        if not self.held:
            return points
        return np.delete(points, self.held, 1) + self.shifts[points[:, self.held[0]].astype(int)]

    def scores(self, points: np.ndarray) -> np.ndarray:
        added = self.parts[points[:, self.held[0]].astype(int)] if self.held else 0.0
        return scores(self.model, self.inputs(points), added=added)

    def gradient(self, points: np.ndarray) -> np.ndarray:
        """The gradient as (n, outputs, p), which is zero along the covariates."""
        slopes = self.model.gradient(self.inputs(points))
        return _widened(slopes.reshape(len(points), -1, slopes.shape[-1]), self.held, 0.0)

    def leading(self, count: int) -> np.ndarray:
        """The columns that move the prediction most per standard deviation, strongest first."""
        varying = np.setdiff1d(np.flatnonzero(np.ptp(self.X, axis=0)), self.held)
        if not len(varying):
            raise ValueError("X must hold rows that differ, such as the training rows.")
        sizes = (self.gradient(spread_rows(self.X)) ** 2).sum(axis=(0, 1)) * self.X.var(axis=0)
        return varying[np.argsort(-sizes[varying], kind="stable")[:count]]

    def columns(self, chosen: Any, argument: str) -> np.ndarray:
        """The positions of variables given by name, by position or as a mask."""
        found = positions(self.names, chosen, argument)
        if not found or set(found) & set(self.held):
            raise ValueError(f"{argument} names {'a covariate' if found else 'no variable'}.")
        return np.array(found)


def _widened(values: np.ndarray, held: list[int], fill: Any) -> np.ndarray:
    return np.insert(values, [j - k for k, j in enumerate(held)], fill, axis=-1) if held else values


def spread_rows(X: np.ndarray, most: int = 300) -> np.ndarray:
    """All rows, or a fixed sample of them where there are more than an average needs."""
    return X if len(X) <= most else X[np.random.default_rng(0).choice(len(X), most, replace=False)]


def surface(model: Any, X: Any) -> Surface:
    """Check X against the fitted model."""
    if isinstance(model, AdjustedEstimator):
        inputs, raw, held = model.prepared(X), model.split(X)[0], sorted(model.levels_)
        fit = surface(model.model_, inputs)
        parts = _outputs(model, X) - _outputs(model.model_, inputs)
        rows = _widened(raw, held, np.arange(len(raw))[:, None])
        seen = _widened(getattr(model, "X_fit_", raw), held, 0.0)
        return Surface(fit.model, rows, seen, model.columns_, held, inputs - raw, parts)
    if not (hasattr(model, "gradient") and hasattr(model, "predict")):
        raise TypeError(
            f"model must be a gradlearn estimator, not a {type(model).__name__}. From a pipeline "
            "pass the last step and the transformed X, and from a search its best_estimator_."
        )
    check_is_fitted(model)
    rows = validate_data(model, X, dtype=np.float64, reset=False)
    plain = copy(model)
    names = vars(plain).pop("feature_names_in_", range(rows.shape[1]))
    _outputs(plain, rows[:1])  # refuses several responses
    seen = getattr(model, "X_fit_", rows)
    return Surface(plain, rows, seen, pd.Index(getattr(X, "columns", names)))
