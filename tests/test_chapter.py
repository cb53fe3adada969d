"""A chapter's parts, called as a user calls them: without the workflow."""

import ast
import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
import toy_chapter
from matplotlib.colors import to_hex

from gradlearn._sources import SOURCES
from gradlearn.cli import main
from gradlearn.compendium import Chapter, Table, draw_figure, figures, tables


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy_chapter.write_scripts(tmp_path)
    tables.measure("toy", tmp_path / "figures" / "toy", {"n": 3})
    (tmp_path / "runs.txt").write_text("")
    return tmp_path


@pytest.mark.parametrize(
    ("columns", "message"), [({}, "does not explain"), ({"a": "A", "b": "B"}, "no columns")]
)
def test_every_column_of_a_table_is_explained(columns, message):
    with pytest.raises(ValueError, match=message):
        Table("table", pd.DataFrame({"a": [1]}), "A row.", columns)


def test_text_reads_back_as_it_was_written(tmp_path):
    frame = pd.DataFrame(
        {"name": ["NA", "None", "=1", "-A1", "'quoted"], "value": [1, None, 3, 4, 5]}
    )
    tables.write_table(frame, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(tables.read_table(tmp_path, "table"), frame)


def test_a_notebook_measures_only_for_new_parameters_and_spares_the_committed_tables(
    root, monkeypatch
):
    monkeypatch.chdir(root / "notebooks")
    assert len(Chapter("toy", {"output_dir": "mine", "n": 3}).table("points")) == 3
    assert (root / "runs.txt").read_text() == ""
    chapter = Chapter("toy", {"output_dir": "mine", "n": 5})
    assert chapter.table("points")["y"].tolist() == [0, 2, 4, 6, 8]
    assert len(tables.read_table(root / "figures/toy", "points")) == 3
    chapter.show("line")
    assert (root / "notebooks/mine/line.pdf").read_bytes().startswith(b"%PDF")


def test_the_notebooks_fit_makes_its_figure_and_its_finding_each_time(root, monkeypatch):
    parameters, said = {"output_dir": "figures/toy", "n": 3, "bar": 4}, []
    chapter = Chapter("toy", parameters)
    monkeypatch.setattr(chapter, "say", said.append)
    for slope in (5, 3):
        chapter.show("fitted", slope)
        chapter.state("steep")
        assert draw_figure("toy/fitted").axes[0].lines[0].get_ydata()[1] == slope
    assert said[:3] == [
        "**Figure.** The notebook's fit, held to 4.",
        "> **It is steep.** It is 5.",
        "And so on.",
    ]
    assert said[4].startswith("> **Not found in this run:**")
    assert (root / "runs.txt").read_text() == ""
    with pytest.raises(ValueError, match="No table 'slopes'"):
        Chapter("toy", parameters).state("steep")  # an earlier run's fit must not pass for this one


def test_a_claim_that_fails_is_not_stated_as_found(root, monkeypatch):
    chapter, said = Chapter("toy", {"output_dir": "figures/toy", "n": 3}), []
    monkeypatch.setattr(chapter, "say", said.append)
    chapter.finding("It falls", "It rose by 4.", holds=False)
    assert said == ["> **Not found in this run:** “It falls.” It rose by 4."]
    assert chapter.folder.joinpath("results.csv").read_text().count("Not found in this run") == 1


def test_a_caption_takes_the_parameters_and_leaves_mathematics(root):
    folder = root / "figures/toy"
    function = figures.drawing_functions(folder)["line"]
    assert figures.caption(function, folder) == "A line through 3 points, $y_{i}$."


def test_a_figure_takes_the_width_font_and_palette_and_leaves_the_settings_alone(root):
    before = dict(plt.rcParams)
    figure = draw_figure("toy/line", width=3, font="DejaVu Serif", palette=["#112233", "red"])
    first, second = (ax.get_position() for ax in figure.axes)
    assert figure.get_figwidth() == 3 and second.y1 < first.y0
    assert to_hex(figure.axes[0].lines[0].get_color()) == "#112233"
    assert figure.axes[0].xaxis.label.get_fontname() == "DejaVu Serif"
    assert [key for key in before if key != "backend" and before[key] != plt.rcParams[key]] == []
    assert (root / "runs.txt").read_text() == "draw\n"


def test_the_command_lists_and_draws(root, capsys):
    assert main(["draw"]) == 0
    assert capsys.readouterr().out.split() == ["toy/line", "toy/blank"]
    assert main(["draw", "toy/line", "--out", "new/line.svg", "--width", "8.89cm"]) == 0
    assert 'width="252pt"' in (root / "new/line.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tot/line", "There are: toy"),
        ("toy/lime", "It has: line, blank"),
        ("toy/line --out f.doc", "must end in"),
        ("toy/line --width 89", "2 to 40 inches"),
        ("toy/line --font Nonesuch", "not installed"),
        ("toy/line --palette rainbw", "Dark2"),
        ("toy/line --tables notebooks", "does not hold"),
    ],
)
def test_a_wrong_request_names_its_fault_and_writes_nothing(root, capsys, arguments, message):
    assert main(["draw", "--out", "f.pdf", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(root.glob("f.*"))


@pytest.mark.parametrize(
    "script", sorted(SOURCES.glob("notebooks/draw/[!_]*.py")), ids=lambda path: path.stem
)
def test_each_figure_has_a_caption_that_outlives_a_change_of_palette(script):
    colour = r"\b(blue|red|orange|green|yellow|purple|pink|vermilion)\b"
    for node in ast.parse(script.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            caption = ast.get_docstring(node)
            assert caption and not re.search(colour, caption, re.IGNORECASE), node.name
