"""What every chapter of the book must be like."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from gradlearn._sources import SOURCES
from gradlearn.compendium.notebooks import execute

NOTEBOOKS = sorted(SOURCES.glob("notebooks/*.ipynb"))
# CI makes the small run before the tests, so there a new warning shows before it is committed.
EXECUTED = [
    path
    for top in (".", "build/small")
    for path in SOURCES.glob(f"{top}/notebooks/executed/*.ipynb")
]


def cells(path, kind):
    return [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == kind]


def text(path, kind):
    return "\n".join("".join(cell["source"]) for cell in cells(path, kind))


def standard_error(path):
    outputs = [output for cell in cells(path, "code") for output in cell["outputs"]]
    return ["".join(output["text"]) for output in outputs if output.get("name") == "stderr"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_shows_its_own_fit_and_links_to_the_rest_of_its_code(path):
    code, prose = text(path, "code"), text(path, "markdown")
    assert re.search(r'chapter\.(show|tabulate)\(\s*"\w+",', code)
    assert not re.search(r"chapter\.(finding|say)\(|filterwarnings", code)
    for script in SOURCES.glob(f"notebooks/*/{path.stem}.py"):
        assert f"]({script.parent.name}/{script.name})" in prose


def test_no_chapter_shows_a_warning():
    assert EXECUTED
    assert {str(path): shown for path in EXECUTED if (shown := standard_error(path))} == {}


def test_nothing_that_a_chapter_imports_warns_in_a_kernel(tmp_path):
    sources = [text(path, "code") for path in NOTEBOOKS]
    sources += [path.read_text("utf-8") for path in SOURCES.glob("notebooks/measure/*.py")]
    imports = set(re.findall(r"^from \w[\w.]* import [\w, ]+$", "\n".join(sources), re.MULTILINE))
    assert len(imports) > 20
    notebook = new_notebook(cells=[new_code_cell("\n".join(sorted(imports)))])
    nbformat.write(notebook, tmp_path / "imports.ipynb")
    execute(tmp_path / "imports.ipynb", tmp_path / "executed.ipynb", {})
    assert standard_error(tmp_path / "executed.ipynb") == []
