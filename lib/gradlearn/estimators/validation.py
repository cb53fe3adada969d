"""Checks that turn bad input and impossible settings into messages that name the cause."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import psutil
from sklearn.utils.validation import check_consistent_length

from gradlearn._ids import check_ids
from gradlearn.core.field import bytes_needed
from gradlearn.core.span import varies

EXACT_LIMIT = 1500
DOMINANCE = 1e4
CHOICES = {
    "kernel": ("gaussian", "linear"),
    "residual": ("trapezoid", "taylor"),
    "outer_product": ("hilbert", "empirical"),
    "solver": ("auto", "exact", "landmark"),
    "standardize": (False, True),
    "affinity": ("outer_product", "pointwise"),
}
POSITIVE = {
    **dict.fromkeys(["kernel_width", "weight_width", "lambda_f", "lambda_g", "tol"], Real),
    **dict.fromkeys(["n_components", "max_iter", "n_neighbors"], Integral),
}
OPTIONAL = ("n_components", "weight_width", "lambda_f", "lambda_g", "tol")


def check_parameters(parameters: dict[str, Any], optional: tuple[str, ...] = OPTIONAL) -> None:
    """Refuse unknown choices and numbers that are not positive; ``optional`` ones may be None."""
    for name, value in parameters.items():
        if name in CHOICES and value not in CHOICES[name]:
            raise ValueError(f"{name} must be one of {CHOICES[name]}; got {value!r}.")
        if name not in POSITIVE or (value is None and name in optional):
            continue
        if not (isinstance(value, POSITIVE[name]) and 0 < value < np.inf):  # type: ignore[operator]
            kind = "integer" if POSITIVE[name] is Integral else "number"
            raise ValueError(f"{name} must be a positive {kind}; got {value!r}.")


def check_complete(values: Any, name: str) -> None:
    """Refuse missing labels, which would otherwise fail in sorting or become a class."""
    if values is not None and np.any(pd.isna(np.asarray(values, dtype=object))):
        raise ValueError(f"Input {name} contains NaN or another missing value. Drop those rows.")


def check_rows(X: Any, **columns: Any) -> None:
    """Refuse a column, such as y or groups, that has gaps or does not match the rows of X."""
    check_ids(X=X, **columns)
    for name, column in columns.items():
        check_complete(column, name)
    check_consistent_length(X, *columns.values())


def check_labels(X: Any, labels: Any, name: str, n: int) -> np.ndarray:
    """Refuse anything but one label for each of the n rows of X."""
    if np.shape(labels) != (n,):
        raise ValueError(f"{name} needs one label for each of {n} rows; got {np.shape(labels)}.")
    check_rows(X, **{name: labels})
    return np.asarray(labels)


def check_groups(X: Any, groups: Any, n: int) -> np.ndarray | None:
    """One integer code per row, for group labels of any type."""
    return None if groups is None else pd.factorize(check_labels(X, groups, "groups", n))[0]


def check_spread(X: np.ndarray) -> None:
    """Refuse X without variation."""
    widest = np.ptp(X, axis=0).max()
    if not varies(X).any():
        raise ValueError("Every column of X is constant, so there is no gradient to learn.")
    if not 1e-100 < widest < 1e100:
        raise ValueError(f"X spans {widest:.0e}, too extreme to square. Change its units.")


def warn_of_dominance(X: np.ndarray, names: np.ndarray | None) -> None:
    """Warn if one column's units hide all the others from a Euclidean distance."""
    ranges = np.ptp(X, axis=0)
    widest, typical = int(ranges.argmax()), np.quantile(ranges[varies(X)], 0.5, method="lower")
    if ranges[widest] > DOMINANCE * typical:
        name = widest if names is None else repr(names[widest])
        warnings.warn(
            f"Column {name} spreads {ranges[widest] / typical:.0e} times as wide "
            "as the typical column and hides the others. Rescale it, or set standardize=True.",
            stacklevel=4,
        )


def wild_response(X: Any, y: np.ndarray) -> str:
    """Name a row that holds nearly all of the variance of y (n) or (n, k), and so rules the fit."""
    squares = ((y - y.mean(axis=0)) ** 2).reshape(len(y), -1)
    shares = (squares / squares.sum(axis=0)).max(axis=1)
    if len(y) < 20 or shares[row := shares.argmax()] <= 0.8:
        return ""
    name = X.index[row] if isinstance(X, pd.DataFrame) else row
    return (
        f"Row {name} (y = {y[row]}) holds {shares[row]:.0%} of the response's variance, and counts "
        "in full. Check it for a typing error; if the response has a long tail, fit its logarithm."
    )


def use_landmarks(solver: str, n: int, p: int, outputs: int) -> bool:
    """Choose the path by size, and refuse one that cannot fit in this machine's memory."""
    landmarks = solver == "landmark" or (solver == "auto" and n > EXACT_LIMIT)
    needed, total = bytes_needed(n, p, outputs, landmarks), psutil.virtual_memory().total
    if needed > total:
        fits = bytes_needed(n, p, outputs, landmarks=True) <= total
        raise ValueError(
            f"{n:,} samples of {p:,} variables need about {needed / 1e9:,.0f} GB of memory with "
            f"solver={solver!r}, and this machine has {total / 1e9:.0f} GB. "
            + ("Use solver='landmark'." if fits else "Use fewer samples or variables.")
        )
    return landmarks
