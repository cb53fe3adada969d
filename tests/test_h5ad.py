"""AnnData files. These tests need the extra `h5ad`, which `.ci/run` installs for them."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from gradlearn.readers import InputError, read_cohort, read_study
from gradlearn.study.reading import limits

anndata = pytest.importorskip("anndata")

X = np.random.default_rng(0).gamma(1, size=(12, 4)).astype(np.float32)
OBS = pd.DataFrame(
    {
        "state": pd.Categorical(["ill", "well", None] * 4),
        "cluster": pd.Categorical([11, 12, 30] * 4),
        "age": np.arange(12) * 1.125,
    },
    [f"c{i}" for i in range(12)],
)
VAR = pd.DataFrame({"about": list("wxyz"), "n_cells": [3, 9, 1, 2]}, ["TP53", "NA", "MYC", "7"])


@pytest.fixture(params=[np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def path(request, tmp_path):
    data = anndata.AnnData(request.param(X), OBS.copy(), VAR.copy(), layers={"counts": X * 2})
    data.write_h5ad(tmp_path / "a.h5ad")
    return tmp_path / "a.h5ad"


def test_matrix_and_fields(path):
    study = read_study(path, "age", covariates="cluster")
    assert study.X.equals(pd.DataFrame(X.astype(float), OBS.index, VAR.index))
    assert list(study.y) == list(OBS["age"])
    assert list(study.descriptions) == list("wxyz")
    assert "read 'X' of the matrices 'X', 'counts'" in study.notes[0]
    assert read_study(path, "cluster").task == "classes"
    assert list(read_study(path, "state", drop_unlabelled=True).y) == ["ill", "well"] * 4
    assert read_cohort(path, ["MYC", "TP53"]).X.equals(study.X[["MYC", "TP53"]])


def write(tmp_path, X, obs, var=VAR, raw=None, **parts):
    data = anndata.AnnData(X, obs.copy(), var.copy(), **parts)
    data.raw = raw
    data.write_h5ad(tmp_path / "b.h5ad")
    return tmp_path / "b.h5ad"


def test_names_labels_and_types_are_as_declared(tmp_path):
    obs = OBS.assign(kind=pd.Categorical(["1.1", "1.10", "01"] * 4), dose=[0.0, 1.0, 2.0] * 4)
    obs = obs.set_axis(["start", "length", *obs.index[2:]])
    var = pd.DataFrame({"symbol": list("abcd")}, ["0", "1", "kind x", "Total"])
    study = read_study(write(tmp_path, X, obs, var), "kind", covariates=["cluster", "dose"])
    assert study.X.equals(pd.DataFrame(X.astype(float), obs.index, var.index))
    assert list(study.y) == list(obs["kind"]) and list(study.descriptions) == list("abcd")
    assert study.covariates.iloc[1].tolist() == ["12", 1.0]
    assert list(read_cohort(tmp_path / "b.h5ad", ["d"]).X["d"]) == list(X[:, 3])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_matrix_of_counts_is_found(tmp_path, form):
    counts, logs = np.ceil(10 * X), form(X)
    for parts in [
        {"X": logs, "layers": {"scaled": logs, "spliced": form(counts + 1), "UMI": form(counts)}},
        {"X": None, "layers": {"reads": form(counts)}},
        {"X": logs, "raw": anndata.AnnData(form(counts), OBS.copy(), VAR.copy())},
        {"X": form(counts), "layers": {"counts": form(counts + 1)}},
    ]:
        path = write(tmp_path, obs=OBS, **parts)
        assert (counts == read_study(path, "age", counts=True).X).all(axis=None)
        assert (counts == read_cohort(path, VAR.index, counts=True).X).all(axis=None)
    path = write(tmp_path, logs, OBS, layers={"a": form(counts), "b": form(counts + 1)})
    assert (counts + 1 == read_study(path, "age", layer="B").X).all(axis=None)
    with pytest.raises(InputError, match="'a', 'b': name one with layer="):
        read_study(path, "age", counts=True)
    with pytest.raises(InputError, match="layer 'c' is not in"):
        read_study(path, "age", layer="c")


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_repeated_barcodes(tmp_path):
    path = write(tmp_path, X, OBS.assign(cell=OBS.index).set_axis(["AC-1", "GT-1"] * 6))
    with pytest.raises(InputError, match="repeated sample ids.*id_column='none'"):
        read_study(path, "age")
    assert list(read_study(path, "age", id_column="none").y) == list(OBS["age"])
    assert read_study(path, "age", id_column="cell").y.equals(OBS["age"])


def test_with_a_sample_sheet_and_as_one(path, tmp_path):
    OBS[["age"]].add_prefix("new_")[::-1].to_csv(tmp_path / "s.csv")
    study = read_study(path, "new_age", samples=tmp_path / "s.csv", covariates="cluster")
    assert list(study.y) == list(OBS["age"])
    study.X[::-1].to_csv(tmp_path / "t.csv")
    other = read_study(tmp_path / "t.csv", "age", samples=path, covariates="cluster")
    assert other.covariates[::-1].equals(study.covariates)


def test_refusals(path, monkeypatch):
    with pytest.raises(InputError, match="did you mean 'state'"):
        read_study(path, "stat")
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read_study(path, "age")
    path.write_text("id,x\n")
    with pytest.raises(InputError, match="as an AnnData file"):
        read_study(path, "age")
