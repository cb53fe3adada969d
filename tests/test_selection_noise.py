"""The list's weights and moderation against plain references, and in small or uneven studies."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from gradlearn import select_variables
from gradlearn.core.residuals import t_tail, unit
from gradlearn.study.reading.counts import CountScale, least_samples
from gradlearn.study.selection.correlation import as_if_normal
from gradlearn.study.selection.noise import variance_prior


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def listed(X, y, level=0.1, **options):
    return set(select_variables(X, y, **options).query("q_value <= @level").index)


def blocks(rng, n):
    return rng.normal(size=(n, 10)).repeat(10, axis=1) + 0.5 * rng.normal(size=(n, 100))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.booleans())
def test_effects_and_intervals_are_those_of_weighted_least_squares(seed, classes):
    rng = np.random.default_rng(seed)
    X, batch = rng.normal(size=(24, 4)), np.arange(24) // 8
    y = np.arange(24) % 2 if classes else rng.normal(size=24)
    weights = rng.uniform(0.2, 5, X.shape)
    X[rng.random(X.shape) < 0.15] = X[:8, 0] = np.nan  # one variable lacks a whole batch
    result = select_variables(X, y, covariates=batch.astype(str), weights=weights)
    for j, x in enumerate(X.T):
        rows = ~np.isnan(x)
        cause, outcome = (y, x) if classes else (x, y)
        roots = np.sqrt(weights[rows, j])
        design = roots[:, None] * np.c_[cause, batch[:, None] == np.unique(batch[rows])][rows]
        slopes, squares, rank, _ = np.linalg.lstsq(design, roots * outcome[rows], rcond=None)
        df = rows.sum() - rank
        error = np.sqrt(squares[0] / df * np.linalg.inv(design.T @ design)[0, 0])
        assert result["effect"][j] == pytest.approx(slopes[0])
        # The interval is wider where both sides are noisy in the same batches.
        assert 0.999 < (result["high"][j] - slopes[0]) / (stats.t.isf(0.025, df) * error) < 1.4


def test_a_gap_is_a_sample_left_out_of_that_variable(rng):
    X, y = rng.uniform(size=(12, 3)), np.arange(12) % 2
    X += y[:, None]
    X[[0, 1], 0] = X[y == 1, 1] = X[:, 2] = np.nan
    result, expected = select_variables(X, y), stats.ttest_ind(X[3::2, 0], X[2::2, 0])
    assert result["p_value"][0] == pytest.approx(expected.pvalue, rel=1e-3)
    assert tuple(result.loc[0, ["low", "high"]]) == pytest.approx(expected.confidence_interval())
    assert (result["test"][1:] == "").all() and (result["q_value"][1:] == 1).all()
    assert result["effect"][1:].isna().all()


def test_a_perfect_split_of_three_zeros_and_ones_is_no_evidence():
    X = np.array([0, 0, np.nan, 1, np.nan, np.nan])[:, None]
    assert select_variables(X, np.arange(6) > 2)["p_value"][0] > 0.3


def test_the_prior_of_the_variances_is_recovered_and_spares_other_units(rng):
    level = rng.uniform(size=20000)
    scale = 8 * np.exp(2 * level)
    squares = scale / rng.chisquare(8, 20000) * rng.chisquare(4, 20000)
    added_squares, added_df = variance_prior(squares, np.full(20000, 4.0), level, level >= 0)
    assert np.median(added_df) == pytest.approx(8, rel=0.15)
    assert np.median(added_squares / scale) == pytest.approx(1, rel=0.15)
    squares[:2] *= [1e6, 1e-6]
    added_df = variance_prior(squares, np.full(20000, 4.0), level, level >= 0)[1]
    assert not added_df[:2].any() and np.median(added_df) > 5


@pytest.mark.parametrize(("size", "paired"), [(2, False), (3, False), (3, True)])
def test_the_smallest_studies_borrow_from_other_variables(size, paired, rng):
    y, subject = np.repeat([0, 1], size), np.tile(np.arange(size), 2)
    X = rng.normal(size=(2 * size, 1000)) + paired * 5 * rng.normal(size=(size, 1000))[subject]
    X[size:, :50] += 5
    result = select_variables(X, y, groups=subject if paired else None)
    found, truth = result["q_value"] <= 0.1, 5 * (result.index < 50)
    assert found[:50].sum() >= 42 and found[50:].sum() <= 12
    assert 0.93 < ((result["low"] < truth) & (truth < result["high"])).mean() < 0.98


@pytest.mark.parametrize(("n", "cases"), [(12, 2), (12, 4), (15, 3), (24, 4)])
def test_a_variable_off_in_one_class_is_listed_unless_many_are_off_at_random(n, cases, rng):
    y = np.arange(n) < cases
    X, on = rng.normal(size=(n, 1000)), rng.normal(8, 0.3, (n, 1000))
    X[:, 0] = y * on[:, 0]
    assert 0 in listed(X, y, 0.01) & listed(40 - X, y, 0.01)
    assert not listed(on * (rng.random(X.shape) < cases / n), y)


def test_noise_in_all_variables_is_no_discovery_but_spread_in_two_is(rng):
    y = np.arange(160) < 60
    X = blocks(rng, 160) + 2 * y[:, None] * rng.normal(size=(160, 100))
    X[~y, :2] = 8 * rng.normal(size=(100, 2))
    result = select_variables(X, y).query("q_value <= 0.02")
    assert result["test"].to_dict() == {0: "bend", 1: "bend"}


def test_spread_in_a_fifth_of_the_variables_is_not_blamed_on_the_others(rng):
    X, y = rng.normal(size=(600, 25)), np.arange(600) % 2
    X[y == 1, :5] *= 4
    assert listed(X, y, 0.02) == set(range(5))


def test_a_poor_sample_neither_makes_nor_hides_discoveries(rng):
    X, y = rng.normal(size=(20, 300)), np.r_[6, rng.normal(size=19)]
    X[0] *= 8
    assert not listed(X, y)
    classes = np.arange(20) % 2
    X[:, :20] += 2.5 * classes[:, None]
    assert len(listed(X, classes) & set(range(20))) >= 19


def test_gaps_in_one_class_make_no_bends_or_products(rng):
    X, y = blocks(rng, 200), np.arange(200) % 2
    X[rng.random(X.shape) < 0.6 * y[:, None]] = np.nan
    assert not listed(X, y)


def test_a_class_with_a_fifth_of_the_reads_gives_no_list(rng):
    y = np.arange(200) % 2
    means = rng.lognormal(3, 1.5, 300) * rng.gamma(20, 0.05, (200, 300))
    counts = rng.poisson(means / (1 + 4 * y[:, None])).astype(float)
    scale = CountScale.learn(counts, least_samples(y, classes=True))
    (logs, weights), plain = scale.weighted(counts), scale.apply(counts)
    assert not listed(logs, y, 0.05, weights=weights)
    assert abs(np.mean(logs[1::2] - logs[::2])) < abs(np.mean(plain[1::2] - plain[::2])) / 2


def test_the_filter_is_edgers():
    sizes = [least_samples(np.repeat([0, 1], [size, 50]), True) for size in (3, 10, 11, 20, 30)]
    assert sizes == [3, 10, 11, 17, 24]
    assert least_samples(np.repeat([1.5, 4.0], [4, 8]), False) == 4
    counts = np.array([[14, 15, 9, 977], [0, 0, 9, 1006.0]])
    assert CountScale.learn(counts, 1).expressed.tolist() == [False, True, False, True]


def test_raw_counts_are_warned_of(rng, recwarn):
    counts, y = (
        rng.poisson(np.outer(rng.uniform(50, 150, 8), rng.uniform(1, 9, 30))),
        np.arange(8) % 2,
    )
    select_variables(np.log2(counts), y)
    select_variables(counts % 3, y)
    assert not recwarn.list
    with pytest.warns(UserWarning, match="looks like raw counts"):
        select_variables(pd.DataFrame(counts), y)


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_raw_counts_whose_depth_would_make_the_list_are_refused(rng, kind):
    y, batch = np.arange(40) % 2, np.arange(40) // 20
    y = np.where(rng.random(40) < 0.25, y, batch) + (kind == "number") * rng.normal(0, 0.2, 40)
    depths = rng.lognormal(0, 0.05, 40) * 2.0**batch
    counts = rng.poisson(np.outer(depths, rng.lognormal(4, 1, 200)))
    with pytest.raises(ValueError, match="depths could pass for effects of y.*counts=True"):
        select_variables(counts, y)
    with pytest.warns(UserWarning, match="looks like raw counts"):
        given_batch = select_variables(counts, y, covariates=batch.astype(str))
    assert (given_batch["p_value"] < 0.05).mean() < 0.1


@pytest.mark.parametrize(
    ("n", "design"), [(7, None), (12, None), (16, "covariates"), (14, "groups")]
)
def test_skewed_noise_in_few_samples_rarely_gets_a_list(n, design, rng):
    options = {design: np.arange(n) // 2 if design == "groups" else rng.random(n)} if design else {}
    draws = (rng.lognormal(0, 1.5, (n, 201)) for _ in range(30))
    assert sum(bool(len(listed(Z[:, 1:], Z[:, 0], **options))) for Z in draws) <= 4


def test_a_skewed_variable_that_follows_a_skewed_y_throughout_is_still_listed(rng):
    X, y = rng.lognormal(0, 1.5, (12, 300)), np.exp(np.r_[np.linspace(-2, 1.5, 11), 4])
    X[:, 0] = y * rng.lognormal(0, 0.1, 12)
    assert list(listed(X, y)) == [0]


def test_a_probe_at_its_floor_with_a_few_raised_values_keeps_its_own_shape(rng):
    y, X = np.arange(38) < 11, rng.normal(size=(38, 300))
    X[:, 0] = np.r_[np.linspace(1, 1.3, 5), np.zeros(33)]
    a, b = (unit(values - values.mean(axis=0)) for values in (X, np.outer(y, np.ones(300))))
    n, untied = np.full(300, 38), np.zeros(300, dtype=bool)
    r = as_if_normal(a, b, n, n - 1.0, (untied, True))[0]
    assert t_tail(r, 37) > stats.hypergeom.pmf(5, 38, 11, 5) / 4  # the chance by shuffling
