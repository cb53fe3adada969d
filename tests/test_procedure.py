"""What a study learns inside each fold, and how much it resamples."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from gradlearn import GradientClassifier, GradientClassifierCV, analyze, nested_performance
from gradlearn._outcome import outcome_of
from gradlearn.study.design import find_levels
from gradlearn.study.discoveries import trend
from gradlearn.study.effects import Fit
from gradlearn.study.options import Options
from gradlearn.study.plan import Plan
from gradlearn.study.procedure import Columns, Procedure


def procedure(model, X, covariates=None, indicators=None):
    """A procedure, and its input."""
    X = pd.DataFrame(X, dtype=float).rename(columns=str)
    covariates = None if covariates is None else pd.DataFrame(covariates)
    columns = Columns(list(X.columns), indicators or {}, find_levels(covariates))
    return Procedure(model, columns), columns.join(X, covariates)


@pytest.mark.parametrize("seed", range(3))
def test_adjusting_is_the_joint_least_squares_fit_of_the_training_rows(seed):
    rng = np.random.default_rng(seed)
    covariates = pd.DataFrame({"age": rng.normal(size=60), "site": rng.choice([*"abc"], 60)})
    design = pd.get_dummies(covariates, dtype=float).to_numpy()
    values = rng.normal(size=(60, 3)) + design @ rng.normal(size=(4, 3))
    y = values[:, 0] + design @ rng.normal(size=4) + rng.normal(size=60)
    model, X = procedure(LinearRegression(), values, covariates)
    joint = np.hstack([values, design])
    expected = LinearRegression().fit(joint[:40], y[:40]).predict(joint[40:])
    np.testing.assert_allclose(model.fit(X[:40], y[:40]).predict(X[40:]), expected)


@pytest.mark.parametrize("classes", [True, False])
def test_a_batch_is_no_signal_once_adjusted_for_but_a_real_one_stays(classes):
    batch, false_signals = np.arange(90) % 3, 0
    sheet = {"batch": batch.astype(str)}
    for rng in map(np.random.default_rng, range(8)):
        y = batch + 0.7 * rng.normal(size=90)
        y, model = (y > 1, LogisticRegression()) if classes else (y, LinearRegression())
        X = rng.normal(size=(90, 8)) + 3 * rng.normal(size=(3, 8))[batch]
        false_signals += nested_performance(*procedure(model, X, sheet), y).signal
    assert false_signals <= 2  # at a level of 5%, three in eight have a chance of 0.6%
    assert nested_performance(*procedure(model, X), y).signal
    X[:, 0] += 3 * y
    assert nested_performance(*procedure(model, X, sheet), y).signal


def test_pairs_are_compared_within_themselves():
    rng = np.random.default_rng(0)
    patient, y = np.arange(32) // 2, np.arange(32) % 2
    X, sheet = 10 * rng.normal(size=(16, 30))[patient], {"patient": patient.astype(str)}
    X += rng.normal(size=(32, 30))
    assert not nested_performance(*procedure(LogisticRegression(), X, sheet), y, patient).signal
    X[:, :5] += 2.5 * y[:, None]
    result = nested_performance(*procedure(LogisticRegression(), X, sheet), y, patient)
    assert result.p_value < 0.001 and result.table.at["model", "error"] == 0


def test_curves_of_a_large_table_spare_the_refits():
    values = np.random.default_rng(0).normal(size=(30, 3))
    (model, X), y = procedure(GradientClassifier(), values), values[:, 1] > 0
    curves = Fit(model.fit(X, y), X, outcome_of(y), X[[]]).curves(pd.Series(["1"]), refits=False)
    assert set(curves["feature"]) == {"1"} and curves["low"].isna().all()
    assert curves["effect"].iloc[0] < 0 < curves["effect"].iloc[-1]


@pytest.mark.parametrize("model", [GradientClassifier(), GradientClassifierCV()])
def test_a_categorical_variable_has_the_importance_of_all_its_levels(model):
    rng = np.random.default_rng(0)
    pain, levels = rng.choice([*"abc"], 60), {f"pain={level}": "pain" for level in "abc"}
    table = {"x": rng.uniform(1, 9, 60)} | {name: pain == name[-1] for name in levels}
    model, X = procedure(model, table, indicators=levels)
    inner = model.fit(X, (pain == "b") ^ (rng.random(60) < 0.1)).model_
    assert model.feature_importances_[1] == pytest.approx(inner.feature_importances_[1:].sum())
    np.testing.assert_allclose(model.outer_product_.importances(), model.feature_importances_)


@pytest.mark.parametrize("share", [0.25, 0.04])
def test_adjusted_mutations_do_not_hand_the_batch_back_to_the_model(share):
    rng = np.random.default_rng(0)
    X, batch = rng.random((600, 12)) < share, rng.random(600) < 0.5
    X = np.c_[rng.normal(size=600), X]
    y = 1.5 * X[:, 0] + 3 * (batch - 0.5) + rng.logistic(size=600) > 0
    sheet = {"batch": np.where(batch, "a", "b")}
    model, table = procedure(GradientClassifierCV(standardize=True), X, sheet)
    model.fit(table[:200], y[:200])
    assert model.feature_importances_[0] > 0.5
    chance = model.predict_proba(table[200:])[:, 1]
    assert abs(np.corrcoef(chance, batch[200:])[0, 1]) < 0.2


def test_trend():
    X = pd.DataFrame({"up": [1, 2, 4, 9.0], "down": [5, 6, 1, 2.0], "flat": 0.1})
    highest = trend(X.to_numpy(), pd.Series(["a", "a", "a", "NA"], dtype="category"))
    assert highest.fillna("").tolist() == ["NA", "a", ""]
    y = pd.Series([3, 1, 4, 8.0])
    np.testing.assert_allclose(trend(X.to_numpy(), y), [*X[["up", "down"]].corrwith(y), np.nan])


def plan(n, p, quick=False, **options):
    return Plan((n, p), n, 2, quick, Options(**options))


def test_larger_studies_are_resampled_less_unless_told_otherwise():
    small, clinical, wide, genome = plan(22, 5), plan(700, 9), plan(72, 2000), plan(1000, 60_000)
    assert small.repeats > wide.repeats == 1
    assert small.splits > clinical.splits >= genome.splits >= 2
    assert small.folds > clinical.folds >= genome.folds >= 2
    assert wide.half_tuning and not small.half_tuning
    assert plan(1000, 60_000, quick=True).jobs == 1
    assert plan(700, 9, splits=7).splits == 7


def test_genotypes_are_adjusted_for_as_three_categories():
    rng = np.random.default_rng(0)
    copies = np.tile([0, 1, 2], 12)
    X = pd.DataFrame(rng.normal(size=(36, 3)) + 2 * copies[:, None], columns=[*"abc"])
    y, found = 2 * copies + rng.normal(size=36), []
    for spelling in [["AA", "Aa", "aa"], ["common", "mixed", "rare"]]:
        known = pd.DataFrame({"locus": np.take(spelling, copies)})
        findings = analyze(X, y, covariates=known, quick=True, splits=2, jobs=1)
        found.append((findings.ranking["p_value"], findings.predict(X, covariates=known)))
        assert findings.listed.empty
    for genotypes, words in zip(*found, strict=True):
        np.testing.assert_allclose(genotypes, words, atol=1e-8)
