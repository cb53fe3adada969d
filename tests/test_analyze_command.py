"""`gradlearn analyze` from end to end."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from html import escape
from pathlib import Path
from unittest.mock import Mock

import nbformat
import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest

import gradlearn
from gradlearn.cli import main
from gradlearn.study import plan, record as results

COMMAND = [Path(sys.executable).with_name("gradlearn"), "analyze"]
TARGET = "<i>state</i> ${x}$"
MARKUP, DOLLARS, FORMULA = "<script>alert(1)</script>", r"$\broken{$ cost", "=1+1"
CLASSES = ["<b>ill</b> $a^^$", "=NA"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Three variables with awkward names decide the class; five more are noise."""
    X = np.random.default_rng(0).normal(size=(40, 8))
    X[::2, :3] += 2.5
    frame = pd.DataFrame(X, columns=[MARKUP, DOLLARS, FORMULA, "NA", "基因", "a", "b", "c"])
    frame.insert(0, "serial", np.arange(101, 141))
    frame[TARGET] = CLASSES * 20
    path = tmp_path_factory.mktemp("analyze") / "my {study} <u>.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def finished(table):
    """The folder and the printed text of a self-tuned run."""
    out = table.with_name("out {0}")
    options = ["--target", TARGET, "--out", out, "--splits", "2", "--jobs", "1", "--fdr", "0.001"]
    (deep := table.with_name("too long for a socket " * 5)).mkdir()
    done = subprocess.run(
        [*COMMAND, table, *options],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"TMPDIR": str(deep)},
    )
    assert done.returncode == 0, done.stderr
    return out, done.stdout


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_outputs_and_record(table, finished):
    out, printed = finished
    record = json.loads((out / "settings.json").read_text(encoding="utf-8"))
    absent = {"missing.csv", *(f"figures/survival.{kind}" for kind in ("pdf", "png", "csv"))}
    assert set(record["outputs"]) == set(results.OUTPUTS) - absent
    assert record["inputs"][0]["sha256"] == hashlib.sha256(table.read_bytes()).hexdigest()
    assert record["estimator"] == "GradientClassifierCV"
    assert record["signal"]
    assert record["versions"]["numpy"] == np.__version__
    for words in ["named in column 'serial'", "as classes", "Signal: held-out error", DOLLARS]:
        assert words in printed

    ranking = pd.read_csv(out / "ranking.csv", keep_default_na=False)
    assert list(ranking)[:4] == ["feature", "importance", "selection_frequency", "rank_low"]
    assert set(ranking["feature"][:3]) == {MARKUP, DOLLARS, f"'{FORMULA}"}
    assert set(ranking["highest_in"][:3]) == {CLASSES[0]}
    assert len(ranking) == 8
    assert (ranking["effect"][:3] < -1.5).all()  # '=NA' sorts last, and has the lower values
    assert {MARKUP, DOLLARS, FORMULA} <= set(nx.read_graphml(out / "graph.graphml"))

    X = pd.read_csv(table, index_col=0).iloc[:, :-1]
    loadings = pd.read_csv(out / "loadings.csv")["direction_1"].to_numpy()
    projected = pd.read_csv(out / "projection.csv", index_col="sample")["direction_1"]
    np.testing.assert_allclose(projected[X.index], (X - X.mean()) @ loadings, atol=1e-4)


def test_report_opens_with_the_list_and_needs_no_network(finished):
    report = (finished[0] / "report.html").read_text(encoding="utf-8")
    assert re.findall("<blockquote.*?<strong>(.*?):", report)[:2] == [
        "3 variables listed",
        "Signal",
    ]
    images = re.findall(r'src="(.*?)"', report)
    assert len(images) >= 6 and all(image.startswith("data:") for image in images)
    assert re.findall(r"<b>Figure (\d+)", report) == [str(k + 1) for k in range(len(images))]
    links = re.findall(r'href="(.*?)"', report)
    assert "figures/ranking.pdf" in links and all((finished[0] / link).is_file() for link in links)
    assert "Warning" not in report


def test_names_stay_text(finished):
    report = (finished[0] / "report.html").read_text(encoding="utf-8")
    for name in [MARKUP, DOLLARS, TARGET, CLASSES[0]]:
        assert escape(name, quote=False) in report
    assert not re.search("<script|<i>|<b>ill|<u>", report)
    for path in finished[0].rglob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False).stack()
        assert not cells.str.startswith("=").any(), path.name


def test_predict_repeats_the_saved_model(table, finished, tmp_path, capsys):
    out = tmp_path / "predicted.csv"
    assert main(["predict", str(finished[0]), str(table), "--out", str(out)]) == 0
    assert "Score: 0 of 40 labelled samples misclassified" in capsys.readouterr().out
    assert pd.read_csv(out)["predicted"][:2].tolist() == [CLASSES[0], "'=NA"]


def test_a_mistake_gets_one_line_and_leaves_earlier_results(table, finished, tmp_path, capfd):
    out = shutil.copytree(finished[0], tmp_path / "out")
    assert main(["analyze", str(table), "--target", TARGET, "--log", "--out", str(out)]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith("gradlearn analyze: error: --log meets")
    assert contents(out) == contents(finished[0])


def test_termination_leaves_earlier_results_and_no_worker(table, finished, tmp_path):
    out = shutil.copytree(finished[0], tmp_path / "out")
    command = [*COMMAND, table, "--target", TARGET, "--out", out, "--splits", "1000", "--jobs", "2"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert any(line.startswith(b"Self-tuned fit") for line in process.stdout)
        while len(workers := process.children(recursive=True)) < 3 and process.poll() is None:
            time.sleep(0.1)
        process.terminate()
        assert process.wait(120) == 130
    assert workers and not psutil.wait_procs(workers, timeout=30)[1]
    assert contents(out) == contents(finished[0])


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(plan, "MOST_REPEATS", 2)


def run_quickly(capsys, path, *options):
    quick = ["--out", str(out := path.with_suffix("")), "--quick", "--splits", "2", "--jobs", "1"]
    assert main(["analyze", str(path), *quick, *options]) == 0
    return out, capsys.readouterr().out


def test_the_notebook_repeats_the_run_with_public_names(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished[0], tmp_path / "out"))
    nbformat.validate(notebook := nbformat.read("analysis.ipynb", 4))
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert re.findall("^(?:import|from) .*", code, re.MULTILINE) == ["import gradlearn"]
    assert set(re.findall(r"gradlearn\.(\w+)", code)) <= set(gradlearn.__all__)
    exec(code, {})
    for name in ["ranking.csv", "gradients.csv"]:
        assert Path("rerun", name).read_bytes() == Path(name).read_bytes()


def test_draw_works_on_the_folder(finished, tmp_path, capsys):
    assert main(["draw", str(finished[0])]) == 0
    assert str(finished[0] / "ranking") in capsys.readouterr().out.splitlines()
    out = tmp_path / "new" / "ranking.png"
    assert main(["draw", str(finished[0] / "ranking"), "--out", str(out), "--width", "3in"]) == 0
    assert int.from_bytes(out.read_bytes()[16:20]) == 600
    assert main(["draw", str(finished[0] / "absent"), "--out", str(out)]) == 2
    assert "no figure 'absent', only discoveries" in capsys.readouterr().err


def test_permuted_labels_show_no_signal(table, tmp_path, capsys):
    frame = pd.read_csv(table)
    frame[TARGET] = np.random.default_rng(0).permutation(frame[TARGET])
    frame.to_csv(tmp_path / "permuted.csv", index=False)
    out, printed = run_quickly(capsys, tmp_path / "permuted.csv", "--target", TARGET)
    assert re.search("No signal found: .* Do not interpret the variables", printed)
    assert "No variable is listed" in printed and "No graph" in printed
    assert not (out / "figures" / "effects.png").exists()


def test_ages_with_every_option_and_in_any_row_order(tmp_path, capsys):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(2 ** rng.normal(size=(40, 4))).add_prefix("g").add_prefix("s", axis=0)
    frame["age"] = (50 + 10 * np.log2(frame["g2"])).round().astype(int)
    frame["patient"], frame["cost"] = np.arange(40) // 2, rng.random(40)
    frame.loc["s7", "g1"] = np.nan
    frame.to_csv(tmp_path / "clean.csv")
    frame[::-1].to_csv(tmp_path / "reversed.csv", sep=";", decimal=",")
    (tmp_path / "names.csv").write_text("id,symbol\ng2,ELOVL2\ng0,ACTB\n")
    options = ["--target", "Age", "--groups", "patient", "--drop", "cost"]
    options += ["--names", str(tmp_path / "names.csv"), "--log", "--impute", "--standardize"]
    out, printed = run_quickly(capsys, tmp_path / "clean.csv", *options)
    for words in ["as a number", "20 groups", "'cost'", "log2(x)", "Imputed 1"]:
        assert words in printed
    assert (out / "missing.csv").read_text() == "sample,feature\ns7,g1\n"
    best = pd.read_csv(out / "ranking.csv").iloc[0]
    assert (best["feature"], best["selection_frequency"]) == ("g2", 1)
    assert best["correlation"] > 0.99
    assert (best["name"], best["effect"]) == ("ELOVL2", pytest.approx(10, abs=0.3))
    assert pd.read_csv(out / "gradients.csv")["g2"].median() == pytest.approx(10, abs=1)
    projected = pd.read_csv(out / "projection.csv")
    assert projected["direction_1"].corr(projected["held_out_direction_1"]) > 0.95
    folds = pd.read_csv(out / "predictions.csv")["fold"].to_numpy()
    assert (folds[::2] == folds[1::2]).all()

    other, _ = run_quickly(capsys, tmp_path / "reversed.csv", *options)
    for name in ["ranking", "loadings", "projection", "performance"]:
        a, b = (pd.read_csv(o / f"{name}.csv", index_col=0).sort_index() for o in (out, other))
        pd.testing.assert_frame_equal(a, b, atol=1e-4)


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (gradlearn.readers.InputError("one\ntwo"), 2, ["one", "two"]),
        (OSError("the disk is full"), 1, ["the disk is full"]),
        (MemoryError(), 1, ["--jobs 1"]),
        (KeyError("x"), 1, ["failed with KeyError: 'x'"]),
    ],
)
def test_each_cause_of_a_failure_gets_one_line(table, monkeypatch, capsys, error, status, words):
    monkeypatch.setattr("gradlearn.study.entry.run", Mock(side_effect=error))
    assert main(["analyze", str(table), "--out", str(table.with_name("failed"))]) == status
    for line, cause in zip(capsys.readouterr().err.splitlines(), words, strict=True):
        assert line.startswith("gradlearn analyze: error: ") and cause in line
