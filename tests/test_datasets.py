import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gradlearn import datasets


def test_linear_has_the_talks_means_and_spreads():
    X, y = datasets.make_linear(4000, noise=2, signal_sd=0.5, random_state=0)
    for label, start in [(-1, 0), (1, 40)]:
        mean, spread = np.zeros(80), np.full(80, 2.0)
        mean[start : start + 20], spread[start : start + 20] = [1.5] * 10 + [-3] * 10, 0.5
        assert_allclose(X[y == label].mean(axis=0), mean, atol=0.15)
        assert_allclose(X[y == label].std(axis=0), spread, rtol=0.06)


def test_circles_are_a_ring_around_a_disc():
    X, y = datasets.make_circles(2000, n_features=5, noise=0.3, random_state=0)
    radius = np.hypot(X[:, 0], X[:, 1])
    assert_allclose(np.quantile(radius[y == 1], [0, 0.5, 1]), [0, 0.5, 1], atol=0.04)
    assert_allclose(np.quantile(radius[y == -1], [0, 0.5, 1]), [2, 2.5, 3], atol=0.04)
    assert_allclose(X.mean(axis=0), 0, atol=0.08)
    assert_allclose(X[:, 2:].std(axis=0), 0.3, rtol=0.05)
    with pytest.raises(ValueError, match="at least 2"):
        datasets.make_circles(n_features=1)


@pytest.mark.parametrize("make", [datasets.make_linear, datasets.make_circles])
def test_a_seed_fixes_the_draw(make):
    assert_array_equal(make(random_state=1)[0], make(random_state=1)[0])
    assert not np.array_equal(make(random_state=1)[0], make(random_state=2)[0])


def test_digits_have_mnists_counts():
    X, y, X_test, y_test = datasets.load_digits((9, 6))
    assert (X.shape, X_test.shape) == ((11867, 784), (1967, 784))
    assert [(y == 6).sum(), (y_test == 6).sum(), X.min(), X.max()] == [5918, 958, 0, 1]
    # A six has its loop below, so images and labels are in step.
    lower_ink = X[:, 392:].sum(axis=1) / X.sum(axis=1)
    assert lower_ink[y == 6].mean() > lower_ink[y == 9].mean() + 0.03


@pytest.mark.parametrize("digits", [(6, 6), (1, 7), ()])
def test_digits_that_are_not_bundled_are_refused(digits):
    with pytest.raises(ValueError, match="among"):
        datasets.load_digits(digits)


def test_leukemia_has_golubs_split_and_markers():
    study = datasets.load_leukemia()
    assert study.X.shape == (72, 1868)
    assert study.samples.groupby(["split", "label"]).size().to_dict() == {
        ("train", "ALL"): 27,
        ("train", "AML"): 11,
        ("test", "ALL"): 20,
        ("test", "AML"): 14,
    }
    assert study.features["name"].notna().all()
    assert "Zyxin" in study.features.loc["X95735_at", "name"]
    zyxin = study.X["X95735_at"].groupby(study.y).median()
    assert zyxin["AML"] > 3 * zyxin["ALL"]


def test_prostate_has_four_stages_and_groups_its_replicates():
    study = datasets.load_prostate()
    assert study.X.shape == (92, 2315)
    assert study.X.index.equals(study.samples.index)
    assert study.samples.groupby(["stage", "label"]).size().to_dict() == {
        (0, "benign"): 27,
        (1, "PIN"): 13,
        (2, "primary"): 32,
        (3, "metastatic"): 20,
    }
    assert list(study.samples.groupby("group")["label"].nunique()) == [1] * 89


@pytest.mark.parametrize(
    ("name", "shape", "events"),
    [("GBSG2", (686, 9), 299), ("DBCD", (295, 1000), 79), ("nki70", (144, 76), 48)],
)
def test_survival_tables_keep_the_outcome_out_of_the_variables(name, shape, events):
    X, y = datasets.load_survival(name)
    assert (X.shape, y["event"].sum()) == (shape, events)
    assert y.dtypes.to_dict() == {"time": float, "event": bool}
    assert (y["time"] > 0).all()


def test_a_sets_score_is_the_mean_rank_of_its_merged_genes():
    X = pd.DataFrame([[1, 9, 4, 2, 3], [8, 8, 1, 2, 3]], ["s", "t"], list("pqrst"))
    samples = pd.DataFrame({"label": ["late", "on time"], "stage": [1, 0]}, X.index)
    features = pd.DataFrame({"name": ["Ar", "Ar", "Myc", "Erg", "Tp63"]}, X.columns)
    study = datasets.ExpressionStudy(X, samples, features)
    scored = study.by_set({"two": ["AR", "MYC", "ABSENT"], "one": ["ERG", "ABSENT"]}, least=2)
    assert scored.X.to_dict("list") == {"two": [(4 + 3) / 8, (4 + 1) / 8]}
    assert scored.features["genes"].to_dict() == {"two": ["Ar", "Myc"]}
    assert study.classes == ["on time", "late"]
    assert list(study.of("late").groups) == ["s"]
