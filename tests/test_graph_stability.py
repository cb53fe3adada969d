"""Stability tells real structure, a restated ranking and noise apart; and graphs can be drawn."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from gradlearn import (
    AdjustedEstimator,
    GradientClassifier,
    GradientRegressor,
    GradientRegressorCV,
    OuterProduct,
    gradient_graph,
    graph_stability,
)
from gradlearn.datasets.networks import make_planted_modules
from gradlearn.estimators.active import ActiveSubspace
from gradlearn.plots.graphs import network, stability


def shifted_classes(shift):
    y = np.repeat(["ill", "well"], 30)
    X = np.random.default_rng(0).standard_normal((60, 40))
    X[:30, :20] += shift * np.linspace(1, 0.1, 20)
    return pd.DataFrame(X).add_prefix("g"), y


def test_planted_structure_is_stable():
    data = make_planted_modules(600, n_irrelevant=0, random_state=0)
    estimator = GradientRegressor(kernel="linear", lambda_g=1e-5, weight_width=1)
    result = graph_stability(estimator, data.X, data.y, n_modules=2, n_splits=2)
    assert result.verdict == "stable"
    assert result.splits["modules"].min() > 0.7 > result.splits["modules_permuted"].max()
    assert np.mean([share for *_, share in result.graph.edges(data="frequency")]) > 0.7


@pytest.mark.parametrize("n_edges", [None, 30])
@pytest.mark.parametrize("shift", [0, 10])
def test_two_shifted_classes_give_no_trusted_edge(shift, n_edges):
    estimator = GradientClassifier(outer_product="empirical")
    result = graph_stability(estimator, *shifted_classes(shift), n_edges=n_edges, n_splits=3)
    assert result.verdict == "not reproducible" and not result.edges["trusted"].any()
    assert str(result).startswith("not reproducible")


@pytest.mark.parametrize("noise", [0, 1])
def test_the_edges_of_a_linear_function_repeat_but_restate_the_ranking(noise):
    X, errors = np.random.default_rng(0).standard_normal((2, 400, 20))
    gradients = 4 * 0.7 ** np.arange(20) + noise * errors
    result = graph_stability(ActiveSubspace(), X, gradients, n_edges=8)
    assert result.overlap > 0.5
    assert result.verdict == "restates the ranking" and not result.edges["trusted"].any()


class IgnoresLabels(BaseEstimator):
    def fit(self, X, y, groups=None):
        assert groups is None or (np.unique(groups, return_counts=True)[1] == 2).all()
        self.outer_product_ = OuterProduct.from_factor(X.T)
        return self


def test_edges_that_repeat_whatever_the_labels_are_not_credited():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 8)).cumsum(axis=1)
    result = graph_stability(IgnoresLabels(), X, rng.random(400), np.arange(400) // 2, n_edges=7)
    assert result.overlap > 0.7
    assert result.verdict == "not reproducible" and not result.edges["trusted"].any()


def test_row_order_and_parallel_fits_change_nothing():
    X, y = shifted_classes(2)
    groups, rows = np.arange(60) // 2, np.random.default_rng(1).permutation(60)
    a = graph_stability(GradientClassifier(), X, y, groups, n_splits=2)
    b = graph_stability(
        GradientClassifier(), X.iloc[rows], y[rows], groups[rows], n_splits=2, n_jobs=2
    )
    pd.testing.assert_frame_equal(a.splits, b.splits)
    assert list(a.graph.edges(data="frequency")) == list(b.graph.edges(data="frequency"))
    assert "g0" in a.graph


def test_labels_that_groups_share_are_permuted_group_by_group():
    class SeesWholeGroups(IgnoresLabels):
        def fit(self, X, y, groups=None):
            assert (pd.Series(y).groupby(groups).nunique() == 1).all()
            seen.append(np.corrcoef(X[:, 0], y)[0, 1])
            return super().fit(X, y, groups)

    X, groups, seen = np.random.default_rng(0).standard_normal((200, 3)), np.arange(200) // 2, []
    X[:, 0] = X[::2, 0][groups]
    graph_stability(SeesWholeGroups(), X, X[:, 0], groups, n_splits=2)
    assert len(seen) == 9 and min(seen[:5]) > 0.99 and max(np.abs(seen[5:])) < 0.5


@pytest.mark.parametrize("shape", [(20, 3), (30, 6), (60, 15)])
def test_gradients_that_are_noise_get_no_trusted_edge(shape):
    for X, gradients in np.random.default_rng(0).standard_normal((8, 2, *shape)):
        assert not graph_stability(ActiveSubspace(), X, gradients).edges["trusted"].any()


def test_a_response_that_is_noise_gets_no_trusted_edge_from_correlated_variables():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((60, 8)).cumsum(axis=1), rng.standard_normal(60)
    result = graph_stability(GradientRegressorCV(), X, y, n_splits=2)
    assert result.verdict == "not reproducible" and not result.edges["trusted"].any()


def test_a_rare_class_and_a_reordered_index_are_named():
    X, y = shifted_classes(1)
    with pytest.raises(ValueError, match="'well' has 3"):
        graph_stability(GradientClassifier(), X[:33], y[:33])
    with pytest.raises(ValueError, match="index"):
        graph_stability(GradientClassifier(), X, pd.Series(y)[::-1])


def test_names_are_drawn_as_text_and_every_edge_and_split_appears():
    X = np.random.default_rng(0).standard_normal((20, 4))
    table = pd.DataFrame(X, columns=[r"$\nope{$", "_a", "=1+1", "x" * 200])
    result = graph_stability(IgnoresLabels(), table, X[:, 0], n_edges=4, n_modules=2, n_splits=3)
    figure = Figure()
    left, right = figure.subplots(1, 2)
    network(left, result.graph)
    stability(right, result)
    figure.savefig(io.BytesIO())  # would raise if the first name were parsed as mathematics
    assert len(left.texts) == len(left.patches) == 4
    assert list(right.lines[0].get_ydata()) == list(result.splits["edges"])


def test_two_spots_of_one_gene_are_two_nodes():
    X = pd.DataFrame(np.random.default_rng(0).standard_normal((20, 3)), columns=["A", "B", "A"])
    result = graph_stability(GradientRegressor(), X, X["B"], n_splits=2)
    assert set(result.graph) == {"A [0]", "B", "A [2]"}


@pytest.mark.parametrize(
    ("table", "covariate", "nodes"),
    [(True, "b", ["d", "a", "c"]), (False, 1, ["x3", "x0", "x2"])],
)
def test_covariates_are_no_nodes(table, covariate, nodes):
    X = np.random.default_rng(0).standard_normal((40, 4))
    y, model = X @ [2, 5, 1, 4], AdjustedEstimator(GradientRegressor(), covariate)
    X = pd.DataFrame(X, columns=list("abcd")) if table else X
    assert list(graph_stability(model, X, y, n_splits=2).graph) == nodes


def test_a_single_relevant_variable_is_a_graph_without_edges():
    graph = gradient_graph(OuterProduct.from_factor(np.array([[0.0], [2.0]])))
    ax = network(Figure().subplots(), graph)
    assert [text.get_text() for text in ax.texts] == ["x1"] and not ax.patches


def test_edges_forced_on_a_linear_fit_are_not_trusted():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 12))
    y = X @ np.linspace(1, 0.3, 12) + 0.3 * rng.standard_normal(100)
    options = {"n_variables": 12, "n_edges": 18, "n_splits": 2, "permute_if": lambda _: False}
    assert not graph_stability(GradientRegressorCV(), X, y, **options).edges["trusted"].any()


def test_two_groups_are_more_than_a_ranking_even_if_the_larger_one_leads():
    X, curves = np.random.default_rng(0).standard_normal((2, 100, 6))
    result = graph_stability(
        ActiveSubspace(), X, curves[:, [0, 0, 0, 0, 1, 1]] * [3, 3, 3, 3, 1, 1]
    )
    assert result.ranking_overlap > 0.7
    assert result.verdict == "stable" and result.edges["trusted"].sum() == 7
