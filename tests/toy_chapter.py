"""A chapter of one sweep and a few figures, whose parts note in ``runs.txt`` when they run."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

MEASURE = """
import pandas as pd
from gradlearn.compendium import Table
from ._slope import SLOPE

def measure(n):
    print("measure", file=open("runs.txt", "a"))
    frame = pd.DataFrame({"x": range(n), "y": [SLOPE * x for x in range(n)], "gene": "NA"})
    columns = {"x": "Input", "y": "Output", "gene": "A name", "method": "Its maker"}
    yield Table("points", frame.assign(method="PCA"), "A row a point.", columns)

def join(method, n):
    print(method.name, file=open("runs.txt", "a"))
    y = method(1).fit([[0.0], [1.0]], [0, 1]).transform([[x] for x in range(n)])[:, 0]
    frame = pd.DataFrame({"x": range(n), "y": y, "method": method.name})
    yield Table("points", frame, "A row a point.", {"x": "Input", "y": "Output", "method": "Maker"})

def fitted(slope):
    yield Table("slopes", pd.DataFrame({"slope": [slope]}), "The fit.", {"slope": "Its slope"})
"""
DRAW = '''
from gradlearn import plots

def line(points):
    """A line through {n} points, $y_{i}$."""
    print("draw", file=open("runs.txt", "a"))
    figure, axes = plots.panels(1, 2)
    for method, rows in points.groupby("method", sort=False):
        own = {} if method == "PCA" else plots.look(method)
        axes[0].plot(rows["x"], rows["y"], label=method, **own)
    axes[0].set_title("Title")
    axes[1].axis("off")
    return figure

def fitted(slopes):
    """The notebook's fit, held to {bar}."""
    figure, ax = plots.panels()
    ax.plot([0, 1], [0, slopes["slope"][0]])
    return figure

def blank(points):
    """Nothing."""
    figure, ax = plots.panels()
    ax.axis("off")
    return figure
'''
CLAIMS = """
from gradlearn.compendium import Finding

def steep(slopes, bar):
    yield Finding("It is steep", f"It is {slopes['slope'][0]}.", holds=slopes["slope"][0] > bar)
    yield "And so on."
"""
FINDING = """
top = chapter.table("points")["y"].max()
chapter.finding("The line rises", f"It reaches {top}.", holds=top > bar, key=True)
chapter.finding("A lesser matter", "", holds=True)
print("tell", file=open("runs.txt", "a"))
"""


def write_scripts(root):
    for name, text in {
        "measure/toy": MEASURE,
        "measure/_slope": "SLOPE = 2",
        "draw/toy": DRAW,
        "claims/toy": CLAIMS,
    }.items():
        path = root / "notebooks" / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_notebook(root, figures=("line", "blank")):
    cells = [
        new_markdown_cell("# A toy\n\nAs @li1991 says of $\\Gamma$, see [it](../docs/method.md)."),
        new_code_cell("output_dir = ''\nn = 3\nbar = 0", metadata={"tags": ["parameters"]}),
        new_code_cell(
            "from gradlearn.compendium import Chapter\nchapter = Chapter('toy', globals())"
        ),
        *(new_code_cell(f"chapter.show({name!r})") for name in figures),
        new_code_cell(FINDING),
    ]
    nbformat.write(new_notebook(cells=cells), root / "notebooks" / "toy.ipynb")
