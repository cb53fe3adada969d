"""A fitted estimator seen as a function on plain arrays, with the data that bound it."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

TINY = np.finfo(float).tiny


def scores(model: Any, points: np.ndarray, reference: int | None = None) -> np.ndarray:
    """Predictions, or each class's log-odds against the rest, as (n, outputs).

    Two classes have one output, the second's. With the position of a ``reference`` class, the
    outputs are the log-odds of each other class against that one.
    """
    if not is_classifier(model):
        return model.predict(points)[:, None]
    chances = model.predict_proba(points)
    logs = np.log(chances.clip(TINY))
    if reference is not None:
        return np.delete(logs - logs[:, [reference]], reference, axis=1)
    # Summing the others keeps the digits that 1 - p would lose.
    odds = logs - np.log((chances @ (1 - np.eye(chances.shape[1]))).clip(TINY))
    return odds[:, 1:] if odds.shape[1] == 2 else odds


@dataclass(frozen=True)
class Surface:
    """``model`` takes arrays, ``X`` holds the caller's rows, and ``seen`` the training rows."""

    model: Any
    X: np.ndarray
    seen: np.ndarray
    names: pd.Index

    def gradient(self, points: np.ndarray) -> np.ndarray:
        """The gradient as (n, outputs, p)."""
        return self.model.gradient(points).reshape(len(points), -1, points.shape[1])

    def leading(self, count: int) -> np.ndarray:
        """The columns that move the prediction most per standard deviation, strongest first."""
        rows = spread_rows(self.X)
        sizes = (self.gradient(rows) ** 2).sum(axis=(0, 1)) * self.X.var(axis=0)
        order = np.argsort(-sizes, kind="stable")
        return order[np.ptp(self.X, axis=0)[order] > 0][:count]

    def columns(self, chosen: Any, argument: str) -> np.ndarray:
        """The positions of columns given by name, by position or as a mask."""
        chosen = [chosen] if np.isscalar(chosen) else list(chosen)
        p = len(self.names)
        if len(chosen) == p and np.asarray(chosen).dtype == bool:
            chosen = list(self.names[np.asarray(chosen)])
        if not chosen:
            raise ValueError(f"{argument} names no variable.")
        positions = []
        for name in chosen:
            if name in self.names:
                positions.append(self.names.get_loc(name))
            elif isinstance(name, int | np.integer) and -p <= name < p:
                positions.append(name % p)
            else:
                raise ValueError(f"{argument} holds {name!r}, which is not a column of X.")
        return pd.unique(np.array(positions))


def spread_rows(X: np.ndarray, most: int = 300) -> np.ndarray:
    """All rows, or a fixed sample of them where there are more than an average needs."""
    return X if len(X) <= most else X[np.random.default_rng(0).choice(len(X), most, replace=False)]


def surface(model: Any, X: Any) -> Surface:
    """Check X against the fitted model."""
    if not (hasattr(model, "gradient") and hasattr(model, "predict")):
        raise TypeError(
            f"model must be a gradlearn estimator, not a {type(model).__name__}. From a pipeline "
            "pass the last step and the transformed X, and from a search its best_estimator_."
        )
    check_is_fitted(model)
    rows = validate_data(model, X, dtype=np.float64, reset=False)
    plain = copy(model)
    names = vars(plain).pop("feature_names_in_", range(rows.shape[1]))
    seen = getattr(model, "X_fit_", rows)
    return Surface(plain, rows, seen, pd.Index(getattr(X, "columns", names)))
