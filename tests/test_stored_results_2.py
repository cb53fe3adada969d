"""Results folders that gradlearn 0.2.0 wrote stay usable.

The fixture was made at commit 5df0192 on two simulated tables, in which g0 and g1 decide the
outcome. Its PNG and PDF files are left out. With `--adjust age batch --splits 2 --jobs 1`:

    gradlearn analyze counts.csv --target state --counts --out classes
    gradlearn analyze levels.csv --target level --impute --categorical diet --out numbers

`classes.csv` and `numbers.csv` are what `gradlearn predict` then gave for the `_new` tables.
"""

import json
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from gradlearn.cli import main

STUDIES = [("classes", "counts"), ("numbers", "levels")]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    archive = Path(__file__).parent / "fixtures" / "results-0.2.0.tar.xz"
    shutil.unpack_archive(archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("folder", "table"), STUDIES)
def test_the_saved_model_predicts_as_before(stored, folder, table):
    assert main(["predict", folder, f"{table}_new.csv", "--out", "now.csv"]) == 0
    before = pd.read_csv(f"{folder}.csv")
    pd.testing.assert_frame_equal(pd.read_csv("now.csv")[before.columns], before, rtol=1e-4)


@pytest.mark.parametrize(("folder", "table"), STUDIES)
def test_the_notebook_still_runs(stored, monkeypatch, folder, table):
    monkeypatch.chdir(folder)
    names = {}
    for cell in nbformat.read("analysis.ipynb", 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
            names["tables"] = [stored / f"{table}.csv"]
    record = json.loads(Path("settings.json").read_text())
    for name in set(record["outputs"]) - {"report.html", "analysis.ipynb"}:
        assert Path("rerun", name).stat().st_size
    assert set(pd.read_csv("rerun/ranking.csv")["feature"][:2]) == {"g0", "g1"}
