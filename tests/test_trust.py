"""Held-out performance, the verdict on signal, and the stability of rankings."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, pearsonr
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from gradlearn import (
    AdjustedEstimator,
    GradientClassifier,
    GradientRegressor,
    nested_performance,
    ranking_stability,
)
from gradlearn._outcome import outcome_of
from gradlearn.trust.scores import measures
from gradlearn.trust.significance import agreement, agreement_p_value
from gradlearn.trust.verdict import judge


def noise(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def test_agreement_has_twice_the_permutation_variance():
    scores, truth = noise(6, 3), np.eye(3)[[0, 0, 0, 1, 1, 2]]
    found = [
        agreement(scores, truth[list(order)], np.zeros(6), np.arange(6))
        for order in permutations(range(6))
    ]
    correlations, variances = np.transpose(found)
    assert correlations.mean() == pytest.approx(0, abs=1e-12)
    np.testing.assert_allclose(variances, 2 * (correlations * 6 / 5).var())


def test_the_p_value_is_that_of_a_correlation():
    x, y = noise(2, 12)
    expected = pearsonr(x, y, alternative="greater")
    assert agreement_p_value(expected.statistic, 1 / 11) == pytest.approx(expected.pvalue)


def test_constant_predictions_show_no_signal():
    found = agreement(np.ones((8, 1)), noise(8, 1), np.arange(8) % 2, np.arange(8))
    assert agreement_p_value(*found) == 1


def test_intervals_are_wilsons_and_cover_the_true_rmse():
    wilson = binomtest(3, 20).proportion_ci(method="wilson")
    y = np.arange(20) % 2
    found = measures(outcome_of(y), np.eye(2)[y ^ (np.arange(20) < 3)], np.arange(20))
    assert (found["low"], found["high"]) == pytest.approx(wilson)
    units = np.arange(120) // 3
    rows = [measures(outcome_of(e[units]), np.zeros((120, 1)), units) for e in noise(500, 40)]
    bounds = np.array([(row["low"], row["high"]) for row in rows])
    assert 0.91 < np.mean((bounds[:, 0] < 1) & (bounds[:, 1] > 1)) < 0.98


def test_eight_samples_far_apart_are_too_few_and_not_noise():
    y = np.arange(8) % 2
    result = nested_performance(GradientClassifier(), noise(8, 50) + 10 * y[:, None], y)
    assert str(result).startswith("Too few samples to tell: held-out error is 0.0%")


def test_repeats_steady_the_predictions():
    y = np.arange(24) % 2
    X = noise(24, 10) + 0.6 * y[:, None]

    def spread(repeats):
        runs = [
            nested_performance(GaussianNB(), X, y, n_repeats=repeats, random_state=seed)
            for seed in range(3)
        ]
        held_out = runs[0].predictions
        assert ((held_out["probability_1"] > 0.5) == held_out["model"]).all()
        assert runs[0].table.at["model", "error"] == (held_out["model"] != y).mean()
        return np.var([run.predictions["probability_1"] for run in runs], axis=0).mean()

    assert spread(6) < spread(1) / 2


def test_false_alarms_are_rare_with_replicates_and_rare_classes():
    groups = np.arange(60) // 3
    y = groups < 5
    alarms = 0
    for seed in range(40):
        X = noise(20, 10, seed)[groups] + 0.1 * noise(60, 10, seed + 100)
        alarms += nested_performance(KNeighborsClassifier(3), X, y, groups).signal
    assert alarms <= 4
    # Without the groups, replicates leak and the same data look like signal.
    assert nested_performance(KNeighborsClassifier(3), X, y).signal


def test_signal_that_the_baseline_misses():
    X = noise(100, 4)
    result = nested_performance(GradientRegressor(), X, X[:, 0] * X[:, 1])
    assert str(result).startswith("Signal")
    assert result.table.at["model", "r2"] > 0.7
    assert result.table.at["baseline", "r2"] < 0.1


def test_no_signal_is_said_plainly():
    result = nested_performance(GradientClassifier(), noise(40, 100), np.arange(40) % 4 == 0)
    assert str(result).startswith("No signal")
    assert result.table.loc["chance", ["error", "balanced_error"]].tolist() == [0.25, 0.5]


def test_paired_samples_show_a_signal_within_pairs():
    groups, y = np.arange(30) // 2, np.arange(30) % 2
    X = 5 * noise(15, 1)[groups] + y[:, None]
    assert nested_performance(Ridge(), X, y, groups).signal


def test_predictions_match_a_plain_loop_with_imputing_inside_the_folds():
    X = noise(30, 3)
    y = X[:, 0] + 0.3 * noise(30, 1, 1)[:, 0]
    X[::4, 0] = np.nan
    model = make_pipeline(SimpleImputer(), Ridge())
    predictions = nested_performance(model, X, y).predictions
    for _, fold in predictions.groupby("fold"):
        train = predictions.index.difference(fold.index)
        assert np.allclose(fold["model"], model.fit(X[train], y[train]).predict(X[fold.index]))
        assert np.allclose(fold["chance"], y[train].mean())


class WholeGroups(RegressorMixin, BaseEstimator):
    """Fails unless it is given groups of three that agree with column 0."""

    def fit(self, X, y, groups):
        assert (pd.Series(X[:, 0]).groupby(groups).agg(["size", "nunique"]) == [3, 1]).all(
            axis=None
        )
        self.feature_importances_ = X.var(axis=0)
        return self

    def predict(self, X):
        return X[:, 1]


def test_groups_stay_whole_and_reach_the_estimator():
    X, groups = noise(36, 2), np.arange(36) // 3
    X[:, 0] = groups
    model = make_pipeline(SimpleImputer(), WholeGroups())
    folds = nested_performance(model, X, X[:, 1], groups).predictions["fold"]
    assert (folds.groupby(groups).nunique() == 1).all()
    assert ranking_stability(model, X, X[:, 1], groups, n_splits=2)["feature"].tolist() == [0, 1]


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_stay_whole_in_a_search(cv):
    X, groups = noise(48, 2), np.arange(48) // 3
    X[:, 0] = groups
    model = make_pipeline(SimpleImputer(), WholeGroups())
    search = GridSearchCV(model, {"simpleimputer__strategy": ["mean"]}, cv=cv, error_score="raise")
    assert nested_performance(search, X, X[:, 1], groups, n_folds=2).signal


@pytest.mark.parametrize("requested", [True, None])
def test_groups_arrive_under_metadata_routing(requested):
    X, groups = noise(48, 2), np.arange(48) // 3
    X[:, 0] = groups
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(SimpleImputer(), WholeGroups().set_fit_request(groups=requested))
        assert nested_performance(model, X, X[:, 1], groups, n_folds=2).signal


def test_column_names_and_text_reach_a_pipeline():
    X = pd.DataFrame(noise(40, 2), columns=["dose", "weight"]).assign(site=["a", "b"] * 20)
    columns = make_column_transformer((OneHotEncoder(), ["site"]), ("passthrough", ["dose"]))
    y = X["dose"] + 3 * (X["site"] == "a")
    table = nested_performance(make_pipeline(columns, Ridge(1e-6)), X, y).table
    assert table.loc[["model", "baseline"], "r2"].min() > 0.999


def test_ranking_separates_true_variables_from_noise():
    X = pd.DataFrame(noise(80, 12)).add_prefix("g")
    table = ranking_stability(GradientRegressor(), X, 2 * X["g7"] + X["g3"], top=2, n_splits=4)
    assert table.iloc[:2, [0, 2, 3, 4, 5]].to_numpy().tolist() == [
        ["g7", 1, 1, 1, 1],
        ["g3", 1, 2, 2, 2],
    ]
    assert (table["rank_high"] - table["rank_low"])[2:].median() >= 3


def test_row_order_changes_nothing():
    X = pd.DataFrame(noise(32, 6))
    y, groups = (X[0] > 0).map({True: "a", False: "b"}), pd.Series(np.arange(32) // 2)
    order = np.random.default_rng(1).permutation(32)
    model, shuffled = GradientClassifier(), (X.iloc[order], y.iloc[order], groups.iloc[order])
    first, second = nested_performance(model, X, y, groups), nested_performance(model, *shuffled)
    pd.testing.assert_frame_equal(first.table, second.table)
    pd.testing.assert_frame_equal(first.predictions, second.predictions.sort_index())
    pd.testing.assert_frame_equal(
        ranking_stability(model, X, y, groups, n_splits=1),
        ranking_stability(model, *shuffled, n_splits=1),
    )


@pytest.mark.parametrize("function", [nested_performance, ranking_stability])
def test_too_few_samples_are_refused(function):
    with pytest.raises(ValueError, match="'rare' has 3"):
        function(GradientClassifier(), noise(20, 2), ["rare"] * 3 + ["common"] * 17)
    with pytest.raises(ValueError, match="8 groups, and there are 5"):
        function(GradientRegressor(), noise(20, 2), np.arange(20), np.arange(20) % 5)


def test_the_baseline_does_not_depend_on_the_columns_units():
    X = noise(40, 4)
    y, units = X[:, 0] + noise(40, 1, 1)[:, 0], np.array([1e-4, 1e4, 1, 1])
    plain, mixed = (nested_performance(DummyRegressor(), rows, y).table for rows in (X, X * units))
    assert mixed.at["baseline", "rmse"] == pytest.approx(plain.at["baseline", "rmse"])
    assert plain.at["baseline", "r2"] > 0.2


def test_a_covariate_labelled_by_a_number_is_not_taken_for_a_position():
    X = pd.DataFrame(noise(60, 4), columns=[3, 2, 1, 0])
    model = AdjustedEstimator(GradientRegressor(), 0)
    assert ranking_stability(model, X, 3 * X[0] + X[2], n_splits=1).at[0, "feature"] == 2
    assert not nested_performance(model, X, X[0] + noise(60, 1, seed=1)[:, 0] / 10).signal


def test_columns_may_share_a_name():
    X = pd.DataFrame(noise(30, 3), columns=["A", "B", "A"])
    table = ranking_stability(GradientRegressor(), X, X["B"], n_splits=1)
    assert table["feature"].tolist() == ["B", "A", "A"]


@pytest.mark.parametrize(
    ("p_values", "rmse", "enough", "adjusted", "signal", "words"),
    [
        ([0.005, 0.5], 0.8, True, False, True, "Signal"),
        ([0.005, 0.5], 0.8, True, True, True, "Signal beyond the covariates"),
        ([0.03, 0.5], 0.8, True, False, True, "Weak evidence of signal"),
        ([0.005, 0.5], 1.1, True, False, True, "Weak signal, too weak to predict with"),
        ([0.005, 0.5], 1.1, True, True, True, "Weak signal, too weak to add to the covariates"),
        ([0.03, 0.5], 1.1, True, False, False, "No signal found"),
        ([0.3, 0.03], 0.8, True, True, False, "No signal found beyond the covariates"),
        ([0.3, 0.5], 0.8, False, False, False, "Too few samples to tell"),
        (
            [0.3, 0.005],
            0.8,
            False,
            False,
            False,
            "No signal found by this model, though the baseline finds one",
        ),
    ],
)
def test_each_verdict(p_values, rmse, enough, adjusted, signal, words):
    columns = {"rmse": [rmse, 0.9, 1.0], "r2": 0.0, "p_value": [*p_values, np.nan]}
    table = pd.DataFrame(columns, ["model", "baseline", "chance"]).assign(low=0.5, high=1.5)
    blind = "from the covariates alone" if adjusted else "by chance"
    assert judge(table, enough, adjusted) == (
        signal,
        f"{words}: held-out RMSE is {rmse} (95% interval 0.5 to 1.5), against 0.9 for ridge "
        f"regression and 1 {blind} (p = {p_values[0]}).",
    )
