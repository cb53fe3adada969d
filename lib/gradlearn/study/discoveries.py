"""The tests of a study's variables, as ranking.csv gives them."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from gradlearn._outcome import is_times
from gradlearn.study.design import in_one_case
from gradlearn.study.effects import Fit
from gradlearn.study.notes import InputError
from gradlearn.study.observed import one_column
from gradlearn.study.reading.study import Study
from gradlearn.study.selection.listing import select_variables

RATIOS = ["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "hazard_ratio_per_sd"]


def tested_variables(study: Study, fit: Fit, titles: pd.Series, seed: int) -> pd.DataFrame:
    """A row for each variable that passed any filter: `select_variables`' columns, and its trend.

    `titles` are the names that the user gave. A categorical variable is tested once, by its best
    `level` with Bonferroni's correction.
    """
    names, owners, outcome = fit.procedure.kept_names, fit.procedure.kept_owners, fit.outcome
    covariates = None if study.covariates is None else in_one_case(study.covariates)
    cells, weights = fit.procedure.weighted(fit.X)
    values = pd.DataFrame(cells, study.X.index, names, copy=False)
    try:
        table = select_variables(
            values,
            outcome,
            covariates=covariates,
            groups=study.groups,
            weights=weights,
            random_state=seed,
        )
    except ValueError as error:  # such as no degree of freedom left beside the covariates
        raise InputError(str(error)) from error
    # A difference between class means is in the variable's unit, and a slope is per that unit.
    table["effect_per_sd"] = table["effect"] * values.std() ** (-1 if outcome.classes else 1)
    if is_times(outcome.values):
        # A standard deviation is no step that a variable with two values can take.
        steps = table["effect_per_sd"].where(values.nunique() > 2)
        with np.errstate(over="ignore"):
            table[RATIOS] = np.exp(table[["effect", "low", "high"]].join(steps))
    table = table.join(trend(fit.prepared, one_column(outcome, "")).set_axis(names))
    for column, texts in [("name", titles), ("description", study.descriptions)]:
        if texts.any():
            table[column] = owners.map(texts).fillna("")
    if not study.indicators:
        return table
    table["level"] = [name[len(owner) + 1 :] for name, owner in zip(names, owners, strict=True)]
    by_variable = table["p_value"].groupby(owners, sort=False)
    table = table.loc[by_variable.idxmin()].set_axis(owners.unique())
    table["p_value"] = (table["p_value"] * by_variable.size()).clip(upper=1)
    table["q_value"] = false_discovery_control(table["p_value"])
    return table


def trend(values: np.ndarray, y: pd.Series) -> pd.Series:
    """Each column on its own: the class with its highest mean, or its correlation with y."""
    varies = np.ptp(values, axis=0) > 0
    if y.dtype == "category":
        members = pd.get_dummies(y, dtype=float)
        means = (members / members.sum()).to_numpy().T @ values
        return pd.Series(y.cat.categories[means.argmax(axis=0)], name="highest_in").where(varies)
    scores = ((y - y.mean()) / y.std(ddof=0)).to_numpy()
    covariances = pd.Series(scores @ values / len(y), name="correlation")
    return covariances.where(varies) / values.std(axis=0)
