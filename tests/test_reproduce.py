import hashlib
import json
import runpy
from pathlib import Path
from shutil import unpack_archive

import pytest
import yaml

from gradlearn.cli import main, reproduce

CONFIGS = ["config.yaml", "workflow/small.yaml"]
STYLE = "lib/gradlearn/plots/style.mplstyle"


# Part of a folder in which version 0.1.0 ran `linear`, after a change to config.yaml.
RELEASED = Path(__file__).parent / "fixtures" / "released_copy.tar.xz"
# The same for version 0.2.0, at commit 5df0192, which ran it with --small.
RELEASED_2 = RELEASED.with_name("released_copy_2.tar.xz")


def lay_out(folder):
    return main(["reproduce", str(folder), "--no-run"])


def test_the_copy_holds_the_sources_and_no_results(tmp_path):
    assert lay_out(tmp_path) == 0
    for name in ["Snakefile", "notebooks/linear.ipynb", "data/prostate/samples.csv", STYLE]:
        assert (tmp_path / name).read_bytes() == (reproduce.SOURCES / name).read_bytes()
    for name in ["data/downloads", "docs/results.md", "figures", "notebooks/executed"]:
        assert not (tmp_path / name).exists()


def test_a_second_call_keeps_edits_restores_deletions_and_updates_the_rest(
    tmp_path, monkeypatch, capsys
):
    copy, newer = tmp_path / "copy", tmp_path / "newer"
    lay_out(copy)
    (copy / "config.yaml").write_text("mine")
    (copy / STYLE).unlink()
    newer.write_text("a later release")
    monkeypatch.setattr(
        reproduce, "source_files", lambda: dict.fromkeys(["config.yaml", "Snakefile"], newer)
    )
    assert lay_out(copy) == 0
    assert (copy / "config.yaml").read_text() == "mine"
    assert "Kept your config.yaml" in capsys.readouterr().out
    assert (copy / "Snakefile").read_text() == "a later release"
    assert (copy / STYLE).is_file()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("README.md", "already holds README.md"),
        ("figures", "already holds figures"),
        (reproduce.MANIFEST, "damaged"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, capsys, name, message):
    (tmp_path / name).write_text("mine")
    assert lay_out(tmp_path) == 1
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_a_file_is_not_a_folder(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    assert lay_out(tmp_path / "file") == 1
    assert "is a file" in capsys.readouterr().err


def test_an_edited_result_is_saved_before_the_workflow_replaces_it(tmp_path):
    (tmp_path / "build").mkdir()
    files = dict.fromkeys(["same.csv", "edited.csv"], hashlib.sha256(b"ours").hexdigest())
    (tmp_path / "build/one.receipt").write_text(json.dumps({"format": 1, "files": files}))
    (tmp_path / "same.csv").write_text("ours")
    (tmp_path / "edited.csv").write_text("mine")
    saved = reproduce.save_edited_results(tmp_path)
    assert list(saved) == ["edited.csv"]
    assert (tmp_path / saved["edited.csv"]).read_text() == "mine"


def test_a_released_copy_is_upgraded_and_runs_with_its_own_configuration(tmp_path):
    unpack_archive(RELEASED, tmp_path)
    config = (tmp_path / "config.yaml").read_text()
    (tmp_path / "figures/linear/noise.csv").write_text("mine")
    assert main(["reproduce", str(tmp_path), "linear", "--cores", "1"]) == 0
    assert (tmp_path / "config.yaml").read_text() == config
    assert not (tmp_path / "workflow/report.py").exists()
    assert [path.read_text() for path in tmp_path.glob("edited/*")] == ["mine"]
    assert (tmp_path / "build/removed/linear/projection.csv").is_file()
    errors = (tmp_path / "figures/linear/errors.csv").read_text().splitlines()[1:]
    assert len(errors) == 4 and all(row.startswith("5,0,") for row in errors)


def test_a_copy_of_the_second_release_runs_with_the_chapter_that_its_user_edited(tmp_path):
    unpack_archive(RELEASED_2, tmp_path)
    edited = ["config.yaml", "notebooks/linear.ipynb", "notebooks/draw/linear.py"]
    for name in edited:
        with (tmp_path / name).open("a") as file:
            file.write("\n")
    before = [(tmp_path / name).read_text() for name in edited]
    assert main(["reproduce", str(tmp_path), "linear", "--small", "--cores", "1"]) == 0
    assert [(tmp_path / name).read_text() for name in edited] == before
    assert (tmp_path / "build/small/figures/linear/noise.pdf").is_file()


LINEAR = ["notebooks/linear.ipynb", "notebooks/measure/linear.py", "notebooks/draw/linear.py"]


@pytest.mark.parametrize("edited", LINEAR)
def test_an_edited_chapter_stays_whole_while_the_rest_is_upgraded(tmp_path, edited):
    unpack_archive(RELEASED_2, tmp_path)
    with (tmp_path / edited).open("a") as file:
        file.write("\n")
    before = [(tmp_path / name).read_bytes() for name in LINEAR]
    for _ in range(2):
        assert lay_out(tmp_path) == 0
        assert [(tmp_path / name).read_bytes() for name in LINEAR] == before
    assert (tmp_path / "Snakefile").read_bytes() == (reproduce.SOURCES / "Snakefile").read_bytes()


@pytest.mark.parametrize(
    ("chapter", "changed", "text"),
    [
        ("linear", "notebooks/measure/_studies.py", "# without the names that linear imports"),
        ("linear", "config.yaml", "experiments: {linear: {parameters: {unheard_of: 1}}}"),
        ("comparison", "benchmarks/results/fields.csv", "other,columns"),
    ],
)
def test_a_copy_stays_at_its_version_if_an_edited_chapter_could_not_run_in_the_new(
    tmp_path, monkeypatch, capsys, chapter, changed, text
):
    copy, newer = tmp_path / "copy", tmp_path / "newer"
    lay_out(copy)
    with (copy / f"notebooks/draw/{chapter}.py").open("a") as file:
        file.write("\n")
    newer.write_text(text)
    files = reproduce.source_files() | dict.fromkeys([changed, "Snakefile"], newer)
    monkeypatch.setattr(reproduce, "source_files", lambda: dict(files))
    assert lay_out(copy) == 0
    assert f"changes {changed}, which your {chapter} needs" in capsys.readouterr().out
    assert text not in [(copy / name).read_text() for name in (changed, "Snakefile")]


@pytest.mark.parametrize("edited", ["config.yaml", "notebooks/linear.ipynb"])
def test_every_released_parameter_is_still_taken(tmp_path, monkeypatch, edited):
    unpack_archive(RELEASED, tmp_path)
    released = [yaml.safe_load((tmp_path / name).read_bytes()) for name in CONFIGS]
    with (tmp_path / edited).open("a") as file:
        file.write("\n")
    assert lay_out(tmp_path) == 0
    monkeypatch.chdir(tmp_path)
    plan = runpy.run_path("workflow/plan.py")
    for config in released:
        linear = next(run for run in plan["runs"](config) if run.name == "linear")
        # An edited notebook is kept, and goes on measuring and drawing by itself.
        assert ("measure" in linear.inputs) == (edited == "config.yaml")


def test_a_copy_whose_code_was_edited_is_not_mixed_with_a_new_version(tmp_path, capsys):
    unpack_archive(RELEASED, tmp_path)
    with (tmp_path / "Snakefile").open("a") as snakefile:
        snakefile.write("# mine\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert lay_out(tmp_path) == 0
    assert "changes Snakefile, as you did" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
