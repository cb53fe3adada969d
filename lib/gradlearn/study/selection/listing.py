"""A list of variables with an error rate."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control
from sklearn.utils import check_array, check_random_state

from gradlearn._ids import check_ids
from gradlearn._outcome import Outcome, outcome_of
from gradlearn.estimators.adjusted import covariate_codes, covariate_levels
from gradlearn.estimators.validation import check_groups
from gradlearn.study.reading.counts import log_depths, looks_like_reads
from gradlearn.study.selection.comparisons import comparisons
from gradlearn.study.selection.evidence import VariableTests

SMALLEST = 1e-300  # so that the logarithm of a p-value is finite
# Genes follow the depth, so they reach a list together if its p-value is near the list's rate.
DEPTH_LEVEL = 0.2
PLAIN_RATE = 0.1  # a shift that would be listed at this rate by itself needs no other explanation


def select_variables(
    X: Any,
    y: Any,
    *,
    covariates: Any = None,
    groups: Any = None,
    reference: Any = None,
    weights: Any = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Test every variable, and give the false discovery rate at which each joins the list.

    The null hypothesis for a variable is that, given the covariates, it is independent of y and of
    the variables that drive y, apart from noise that all variables share. So a correlated partner
    of a true variable is a fair discovery. The test looks for a shift, a bend and a product with
    another variable, and it learns the noise of each sample and variable from the whole table.
    ``docs/answers.md`` gives the method and its limits.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        NaN is a gap, which is left out for that variable alone.
    y : array of shape (n,), or DataFrame with the columns ``time`` and ``event``
        Numbers, classes or censored times. Text, booleans, categoricals, any two values, and
        integers from -1 to 10 that each occur three times or more, are classes, as in ``analyze``.
        Times may also be scikit-survival's structured array.
    covariates : DataFrame, Series or array with n rows, optional
        What to adjust for. Text and categoricals are categories; numbers may act nonlinearly.
    groups : array of shape (n,), optional
        The subject of each row. Replicates are averaged, and where y varies within subjects, as in
        a paired design, rows are compared within them.
    reference : class, optional
        The class that effects are measured against. Of two classes it is by default the first, in
        sorted or category order.
    weights : array of shape (n, p), optional
        The precision of each cell, relative to the others in its column, where that is known.
    random_state : int, RandomState or None
        Matters only where X is too wide to try every pair, and partners are sampled.

    Returns
    -------
    DataFrame
        One row for each column of X, in X's order, with these columns.

        - ``p_value`` and ``q_value``. The variables with ``q_value <= 0.1`` are a list of which at
          most a tenth is expected to be false.
        - ``effect``, adjusted for the covariates, and its 95% interval from ``low`` to ``high``.
          For numbers it is the slope of y on the variable, and for times the log hazard ratio for
          one unit of it. For two classes it is the variable's mean in ``attrs["towards"]`` minus
          that in ``attrs["reference"]``. For more it is the largest such difference, and the
          columns ``towards`` and ``reference`` name the two classes.
        - ``test``, the reason for the p-value: "shift", "bend" (or a difference in spread) or
          "product". The last two can come with no effect, and are named only if the shift alone
          would not list the variable at a rate of 0.1.
        - ``partner``, the other variable of a product.
        - ``given_others``, whether that test first took the strongest other variables out of y.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(150, 200))
    >>> y = X[:, 0] + X[:, 1] ** 2 + 2 * X[:, 2] * X[:, 3] + 0.5 * rng.normal(size=150)
    >>> select_variables(X, y).query("q_value <= 0.01")[["test", "partner"]]
          test partner
    0    shift    None
    1     bend    None
    2  product       3
    3  product       2
    """
    check_ids(X=X, y=y, covariates=covariates, groups=groups, weights=weights)
    values, cells = _cells(X, weights)
    n, p = values.shape
    outcome = y if isinstance(y, Outcome) else outcome_of(y, reference=reference)
    if outcome is not y and looks_like_reads(values):  # a study has settled this already
        _check_depths(values, outcome, covariates=covariates, groups=groups)
    known = pd.DataFrame(index=range(n)) if covariates is None else pd.DataFrame(covariates)
    for name, size in [("y", len(outcome.values)), ("covariates", len(known))]:
        if size != n:
            raise ValueError(f"{name} must hold one value for each of {n} rows; got {size}.")
    if (outcome.values == outcome.values[0]).all():
        raise ValueError(f"y is constant ({outcome.values[0]}), so no variable can go with it.")
    levels = covariate_levels(known, range(known.shape[1]))
    categorical = np.array([found is not None for found in levels.values()], dtype=bool)
    codes, subjects = covariate_codes(known, levels), check_groups(X, groups, n)
    parts = comparisons(values, cells, outcome, codes, categorical, subjects)

    # Comparisons between and within subjects share the level as they share the variation of y.
    shares = np.array([part.variation() for part in parts])
    if not shares.any():
        raise ValueError(
            "Nothing is left to test: the covariates determine y, or there are too few "
            "samples or subjects for so many classes and covariates."
        )
    random = check_random_state(random_state)
    found: dict[str, np.ndarray] = {}
    for k in np.argsort(-shares)[: np.count_nonzero(shares)]:
        new = VariableTests(parts[k], random).results()
        for name in ["p_value", "shift"]:
            new[name] = (new[name].clip(SMALLEST) * shares.sum() / shares[k]).clip(max=1)
        better = new["p_value"] < found.get("p_value", np.inf)
        found = {name: np.where(better, new[name], found.get(name, new[name])) for name in new}

    table = _table(found, pd.Index(getattr(X, "columns", range(p))))
    table.attrs = {"towards": outcome.towards, "reference": outcome.reference}
    return table


def _check_depths(reads: np.ndarray, outcome: Outcome, **design: Any) -> None:
    """Refuse raw counts whose depth could make the list. Otherwise it only hides real effects."""
    way = "Use gradlearn.analyze(X, y, counts=True), or pass normalised logarithms."
    if select_variables(log_depths(reads)[:, None], outcome, **design)["p_value"][0] < DEPTH_LEVEL:
        raise ValueError(
            f"X looks like raw counts, whose depths could pass for effects of y. {way} To take the "
            "counts as they stand, use gradlearn.analyze(X, y, accept='reads')."
        )
    warnings.warn(f"X looks like raw counts, whose depths differ. {way}", stacklevel=3)


def _table(found: dict[str, np.ndarray], names: pd.Index) -> pd.DataFrame:
    p, tested = found.pop("p_value"), found["test"] != ""
    q = np.ones_like(p)
    q[tested] = false_discovery_control(p[tested])
    enough = PLAIN_RATE * np.sum(q <= PLAIN_RATE) / max(tested.sum(), 1)
    plain = tested & (found.pop("shift") <= enough)
    found["test"][plain], found["given_others"][plain] = "shift", False
    partners = np.where(found["test"] == "product", names.to_numpy(object)[found["partner"]], None)
    classes = {name: found.pop(name) for name in ["towards", "reference"] if name in found}
    columns = {"p_value": p, "q_value": q} | found | {"partner": pd.Series(partners, dtype=object)}
    return pd.DataFrame(columns | classes).set_axis(names)


def _cells(X: Any, weights: Any) -> tuple[np.ndarray, np.ndarray]:
    """The values, and their weights, which are zero at the gaps."""
    # Gene names repeat, which scikit-learn refuses.
    unnamed = X.set_axis(range(X.shape[1]), axis=1) if isinstance(X, pd.DataFrame) else X
    values = check_array(
        unnamed, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=3, input_name="X"
    )
    if weights is None:
        return values, 1.0 * ~np.isnan(values)
    if isinstance(X, pd.DataFrame) and isinstance(weights, pd.DataFrame):
        check_ids(**{"X.T": X.head(0).T, "weights.T": weights.head(0).T})
    if np.shape(weights) != values.shape:
        raise ValueError(f"weights must have X's shape {values.shape}; got {np.shape(weights)}.")
    cells = np.where(np.isnan(values), 0.0, np.asarray(weights, dtype=float))
    if not (np.isfinite(cells) & (cells >= 0)).all():
        raise ValueError("weights must be finite and not negative wherever X has a value.")
    return values, cells
