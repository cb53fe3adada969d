"""`gradlearn.analyze` from Python, and its findings."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import gradlearn
from gradlearn.cli import main
from gradlearn.readers import InputError

QUICK = {"quick": True, "splits": 2, "jobs": 1}
LONG = "a protein whose name is far too long for any one line of a figure, isoform 2"


def patients(seed, n=48):
    """Ids and variables that look like numbers, gaps or our own columns."""
    rng = np.random.default_rng(seed)
    ids = [f"{i:03}" for i in range(n)]
    X = pd.DataFrame(rng.normal(size=(n, 5)).round(3), ids, ["NA", "007", "class", "=b", "e"])
    sheet = pd.DataFrame({"ill": np.arange(n) % 2, "site": np.repeat(["x", "y"], n // 2)}, ids)
    X["NA"] += 3 * sheet["ill"]
    X["007"] -= 2 * sheet["ill"]
    return X.add(4.0 * (sheet["site"] == "y"), axis=0).round(3).rename_axis("id"), sheet


@pytest.fixture(scope="module")
def found():
    X, sheet = patients(0)
    return gradlearn.analyze(
        X, sheet["ill"], covariates=sheet["site"], reference=1, names={"NA": LONG}, **QUICK
    )


@pytest.fixture(scope="module")
def folder(found, tmp_path_factory):
    found.save(path := tmp_path_factory.mktemp("findings") / "results")
    return path


def texts(figure):
    return [text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text"))]


def test_the_command_gives_the_same_numbers(folder, tmp_path):
    X, sheet = patients(0)
    X.join(sheet).to_csv(tmp_path / "study.csv")
    (tmp_path / "names.csv").write_text(f'id,name\nNA,"{LONG}"\n')
    options = "--target ill --adjust site --reference 1 --quick --splits 2 --jobs 1".split()  # noqa: SIM905
    assert main(["analyze", str(tmp_path / "study.csv"), *options, "--out", str(tmp_path)]) == 0
    for name in ["ranking", "performance", "predictions", "gradients", "figures/effects"]:
        theirs = pd.read_csv(tmp_path / f"{name}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(folder / f"{name}.csv")[theirs.columns], theirs)


def test_everything_signed_is_measured_against_the_reference(found):
    row = found.listed.iloc[0]
    assert row["feature"] == "NA" and row["low"] < -3 < row["high"] and row["test"] == "shift"
    assert found.tables["gradients"]["NA"].median() < 0
    curve = found.tables["figures/effects"].query("feature == 'NA'")["effect"]
    assert curve.iloc[0] > 0 > curve.iloc[-1]
    assert set(found.tables["figures/probabilities"]["class"].dropna()) == {"0"}
    assert (
        found.figure("discoveries")
        .axes[0]
        .get_xlabel()
        .startswith("Difference in means, 0 minus 1")
    )


def test_a_folder_comes_back_as_it_was_saved(found, folder):
    loaded = gradlearn.load_findings(folder)
    assert repr(loaded) == repr(found) and str(loaded.performance) == str(found.performance)
    assert loaded.tables.keys() == found.tables.keys()
    for name, table in found.tables.items():
        ours, theirs = (t.astype(object).where(t.notna()) for t in (loaded.tables[name], table))
        pd.testing.assert_frame_equal(
            ours.infer_objects(), theirs.infer_objects(), check_dtype=False, rtol=1e-5
        )
    X, sheet = patients(1)
    pd.testing.assert_frame_equal(loaded.predict(X, samples=sheet), found.predict(X, samples=sheet))


def test_figures_take_a_width_and_cut_no_name(found):
    for name in ["discoveries", "ranking", "values", "leading"]:
        figure = found.figure(name, width=3.5)
        assert figure.get_figwidth() == 3.5
        assert any(LONG in " ".join(text.split()) for text in texts(figure)), name


def test_a_new_batch_is_predicted_without_a_false_alarm(found):
    X, sheet = patients(1)
    site = pd.Series("z", X.index, name="site")
    X = X.sub(4.0 * (sheet["site"] == "y"), axis=0) + 30
    with warnings.catch_warnings(action="error", category=UserWarning):
        predicted = found.predict(X, covariates=site)
        score = found.score(X, sheet["ill"], covariates=site)
    assert (predicted["predicted"] == sheet["ill"]).mean() > 0.9  # as numbers, as y was given
    assert re.search("(?s)'site' has new values.*ROC curve is .*'0', the sensitivity", str(score))
    assert len(score.figure().axes) == 3
    with pytest.warns(UserWarning, match="another scale"):
        found.predict(100 * X, covariates=site)


def test_a_new_batch_of_cases_stops_the_prediction_where_batches_are_shifted(found):
    X, sheet = patients(1)
    cases = X[(sheet["ill"] == 1) & (sheet["site"] == "x")]
    cases = pd.concat([cases, cases.rename(index="b{}".format) + 0.01]).assign(site="z")
    with pytest.raises(InputError, match=r"'site' is new in 'z'.*accept=\['batch'\]"):
        found.predict(cases)
    assert len(found.predict(cases, accept="batch")) == len(cases)


def test_a_new_batch_of_cases_is_predicted_as_cases_where_batches_are_alike():
    rng, y = np.random.default_rng(3), np.arange(90) % 2
    X = pd.DataFrame(rng.normal(size=(120, 4)), columns=list("abcd"))
    X = X.assign(a=X["a"] + 3 * np.r_[y, np.ones(30)], lab=np.repeat(list("pqrs"), 30))
    trained = gradlearn.analyze(X[:90], y, covariates="lab", **QUICK)
    assert trained.predict(X[90:])["predicted"].mean() > 0.8


def test_a_second_cohorts_covariates_are_taken_as_in_training():
    X, sheet = patients(0)
    X = X.assign(age=np.linspace(20, 70, 48), site=sheet["site"])
    trained = gradlearn.analyze(X, sheet["ill"], covariates=["site", "age"], **QUICK)
    shouted = X.assign(site=X["site"].str.upper()).iloc[:, ::-1]
    pd.testing.assert_frame_equal(trained.predict(shouted), trained.predict(X))
    with pytest.raises(InputError, match="'age' is taken as a number, but sample '000' has 'old'"):
        trained.predict(X.assign(age="old"))


def test_the_studys_codes_for_a_gap_hold_for_a_second_cohort():
    X, sheet = patients(0)
    X.iloc[:3, 4] = -999
    trained = gradlearn.analyze(X, sheet["ill"], missing=-999, impute=True, **QUICK)
    pd.testing.assert_frame_equal(trained.predict(X), trained.predict(X.mask(X == -999)))


@pytest.mark.parametrize(
    "y",
    [
        np.tile([10, 20, 30, 40], 12),
        np.tile([1, 2, 3, 4], 12),
        pd.Categorical(["low", "low", "high", "high"] * 12, ["low", "high"]),
        np.tile([2, 2, 10, 10], 12),
    ],
)
def test_the_effects_are_those_of_select_variables_and_the_gradients_agree(y):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(48, 3)), columns=list("abc"))
    X["a"] += np.tile([0, 1, 2, 3], 12)
    study = gradlearn.analyze(X, y, **QUICK)
    effects = study.ranking.set_index("feature")["effect"]
    np.testing.assert_allclose(effects[X.columns], gradlearn.select_variables(X, y)["effect"])
    if "class" not in study.tables["gradients"]:
        curve = study.tables["figures/effects"].query("feature == 'a'")["effect"]
        assert min(effects["a"], study.tables["gradients"]["a"].mean(), curve.iloc[-1]) > 0


def test_predict_draws_its_scores_but_over_no_file_of_the_users(folder, tmp_path):
    X, sheet = patients(1)
    X.join(sheet).to_csv(table := tmp_path / "second.csv")
    (tmp_path / "out-scores.png").write_text("mine")
    command = ["predict", str(folder), str(table), "--out", str(tmp_path / "out.csv")]
    assert main(command) == 0 and (tmp_path / "out-scores.pdf").stat().st_size
    X.join(sheet["site"]).to_csv(table)
    assert main(command) == 0 and not (tmp_path / "out-scores.pdf").exists()
    assert (tmp_path / "out-scores.png").read_text() == "mine"


@pytest.mark.parametrize("size", [2, 3])
def test_a_study_too_small_to_validate_gets_its_list_and_figures(size):
    X, y = np.random.default_rng(0).normal(0, 0.2, (2 * size, 300)), np.tile(["a", "b"], size)
    X[y == "b", :10] += 3
    small = gradlearn.analyze(X, y)
    assert {f"x{j}" for j in range(10)} <= set(small.listed["feature"]) and len(small.listed) < 15
    assert small.performance is None and small.figures == ["discoveries", "leading", "values"]
    assert small._repr_html_().count("Prediction cannot be judged") == 1
    with pytest.warns(UserWarning, match="too small to show whether it can predict"):
        small.predict(X)


def test_sections_with_nothing_to_say_show_no_figure():
    rng = np.random.default_rng(0)
    noise = gradlearn.analyze(rng.normal(size=(70, 20)), rng.normal(size=70), **QUICK)
    assert re.findall('id="figure-(.*?)"', noise._repr_html_()) == ["performance"]
    assert {"discoveries", "ranking", "projection", "graph"} < set(noise.figures)


def test_genes_are_compared_with_the_clinic():
    rng = np.random.default_rng(0)
    age, X = rng.uniform(20, 80, 200), rng.normal(size=(200, 3))
    X[:, 0] += ((age - 50) / 15) ** 2
    risk = ((age - 50) / 15) ** 2 - 1.5
    rows = {}
    for weight in [0, 2]:
        y = rng.random(200) < expit(risk + weight * X[:, 1])
        rows[weight] = gradlearn.analyze(X, y, covariates={"age": age}, **QUICK)
    assert rows[0].listed.empty and not rows[0].performance.signal
    assert rows[0].performance.table.at["covariates", "auc"] > 0.7
    assert rows[2].performance.table.at["model", "gain_low"] > 0
    assert "Signal beyond the covariates" in repr(rows[2])


def test_three_classes_against_a_reference():
    y = np.repeat(["high", "low", "none"], 14)
    X = np.random.default_rng(0).normal(0, 0.5, (42, 4))
    X[:, 0] += np.repeat([4, 2, 0], 14)
    three = gradlearn.analyze(X, y, reference="NONE", **QUICK)
    assert three.listed.iloc[0][["towards", "reference"]].tolist() == ["high", "none"]
    for name in ["effects", "probabilities"]:
        assert set(three.tables[f"figures/{name}"]["class"].dropna()) == {"high", "low"}
    assert "high − none" in three._repr_html_()


def test_copied_samples_are_named_and_no_signal():
    X, y = np.random.default_rng(0).normal(size=(30, 6)), np.arange(30) % 2
    twice = gradlearn.analyze(np.vstack([X, X]), np.r_[y, y], **QUICK)
    assert "exactly the same values" in " ".join(twice.notes)
    assert not twice.performance.signal and twice.listed.empty


def test_an_outcome_that_rules_the_fit_is_named_once():
    X, _ = patients(0)
    y = X["NA"].to_numpy() + 0.1 * np.random.default_rng(1).normal(size=len(X))
    y[17] = 900
    with warnings.catch_warnings(action="error", category=UserWarning):
        (check,) = gradlearn.analyze(X, y, **QUICK).checks
    assert "017 (y = 900" in check


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": "2"}, "no class of 'ill', which has '0', '1'"),
        ({"reference": 1, "task": "number"}, "not taken as classes"),
        ({"fdr": 5}, "fdr= must lie between 0 and 1"),
        ({"splits": 1}, "splits= must be a whole number from 2"),
        ({"clip": 3}, "clip= must be a pair"),
    ],
)
def test_bad_options_are_refused_by_name(options, cause):
    X, sheet = patients(0)
    with pytest.raises(InputError, match=cause):
        gradlearn.analyze(X, sheet["ill"], **options)
