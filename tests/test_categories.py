"""A prescription moves a categorical variable from one level to another."""

import numpy as np
import pandas as pd
import pytest

from gradlearn import GradientRegressorCV, prescribe
from gradlearn.answers.categories import find_categories

SITE = np.tile([*"abc"], 20)


def fitted(**options):
    rng = np.random.default_rng(0)
    X = pd.get_dummies(pd.DataFrame({"x": rng.uniform(size=60), "site": SITE}), **options)
    y = X["x"] + 1.5 * (SITE == "b") + 3 * (SITE == "c") + rng.normal(0, 0.05, 60)
    return X, GradientRegressorCV(standardize=True).fit(X, y)


def test_categories_are_found_by_their_sums_or_their_names():
    rng = np.random.default_rng(0)
    flags, levels = rng.random((60, 2)) < 0.4, SITE[:, None] == [*"abc"]
    X = np.c_[flags[:, 0], levels, rng.random(60), levels[:, 1], flags[:, 1], levels[:, 2]]
    names = pd.Index(["has_a", 1, 2, 3, "x", "arm=low_dose", "has_b", "arm=high"])
    assert [list(found) for found in find_categories(X, names)] == [[1, 2, 3], [5, 7]]


@pytest.mark.parametrize("drop_first", [False, True])
def test_a_row_never_gets_two_levels_or_none(drop_first):
    X, model = fitted(drop_first=drop_first)
    for start, step, end in [("a", 3, "c"), ("b", 1.5, "c"), ("c", -3, "a")]:
        rows = X[(start == SITE) & X["x"].between(0.2, 0.8)].head(3)
        changed = prescribe(model, rows, model.predict(rows) + step).drop(columns="x")
        assert (changed == X[end == SITE].iloc[0, 1:]).all(axis=None)


def test_a_level_that_may_not_change_holds_the_others():
    X, model = fitted()
    with pytest.warns(UserWarning, match="cannot be reached"):
        changed = prescribe(model, X.head(1), 3.5, vary=["x", "site_c"])
    assert changed.iloc[0, 1:].tolist() == [True, False, False]
