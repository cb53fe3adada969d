"""The site's pages on figures: the gallery, and for each chapter its code and its tables."""

import ast
import json
import re
from pathlib import Path

INTRODUCTION = """\
# Gallery

Each figure is one function of a few tables, so you can draw it again at your own width, in your own
font and colours, without fitting anything. [Adapting a figure](/docs/figures.md) shows how.
"""
SCRIPTS = {
    "measure": "runs the sweeps, and turns the notebook's fits into tables",
    "draw": "draws each figure from those tables",
    "claims": "tests the chapter's claims against them",
}


def gallery_page(root: Path, runs: list[dict]) -> str:
    """Return a card for each figure, linked to its function, its tables and its chapter."""
    lines = [INTRODUCTION]
    for run in runs:
        name, details = run["name"], f"/figures/{run['name']}/README.md"
        cards = []
        for figure, entry in _figures(root, name).items():
            tables = ", ".join(f"[{table}]({details}#table-{table})" for table in entry["tables"])
            cards.append(
                f":::{{container}} figure-card\n"
                f"[![{name}/{figure}](/figures/{name}/{figure}.png)]({details}#figure-{figure})\n\n"
                f"**{figure}** · [function]({details}#figure-{figure}) · "
                f"[chapter](/notebooks/executed/{name}.ipynb) · tables: {tables}\n:::"
            )
        if cards:
            lines += [f"## {run['title']}", "::::{container} gallery", *cards, "::::"]
    return "\n\n".join(lines)


def details_page(root: Path, run: dict) -> str:
    """Return the page that gives each of a chapter's figures its code, and explains its tables."""
    name, folder = run["name"], f"/figures/{run['name']}"
    script = f"notebooks/draw/{run['chapter']}.py"
    source = Path(script).read_text(encoding="utf-8")
    functions = {
        node.name: ast.get_source_segment(source, node)
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }
    parts = [
        f"# Figures and tables: {run['title']}",
        f"These belong to [the chapter](/notebooks/executed/{name}.ipynb). The tables are made by "
        f"[`measure/{run['chapter']}.py`](/notebooks/measure/{run['chapter']}.py), and the figures "
        f"by [`draw/{run['chapter']}.py`](/{script}), which also holds the functions' helpers.",
    ]
    for figure, entry in _figures(root, name).items():
        tables = ", ".join(f"[{table}](#table-{table})" for table in entry["tables"])
        parts += [
            f"## Figure `{figure}`",
            f"![{name}/{figure}]({folder}/{figure}.png){{w={round(120 * entry['width'])}px}}",
            re.sub(r"\[([^]]*)\]\(#references\)", r"\1", entry["caption"]),
            f"[PDF]({folder}/{figure}.pdf) · [PNG]({folder}/{figure}.png) · tables: {tables}",
            f"```sh\ngradlearn draw {name}/{figure} --width 89mm --out {figure}.pdf\n```",
            f"```python\n{functions.get(figure, '')}\n```",
        ]
    index = json.loads((root / "figures" / name / "tables.json").read_bytes())
    for table, entry in index["tables"].items():
        rows = [f"| `{column}` | {_cell(text)} |" for column, text in entry["columns"].items()]
        origin = " It comes from a fit in the notebook." if entry.get("in_notebook") else ""
        parts += [
            f"## Table `{table}`",
            f"{entry['description']}{origin} [Download the CSV file]({folder}/{table}.csv).",
            "\n".join(["| Column | Meaning |", "| --- | --- |", *rows]),
        ]
    return "\n\n".join(parts)


def code_page(run: dict) -> str:
    """Return the page that lists a chapter's scripts, and the helpers that they import."""
    parts = [f"# The code behind: {run['title']}"]
    for folder, purpose in SCRIPTS.items():
        script = Path("notebooks", folder, f"{run['chapter']}.py")
        if script.is_file():
            source = script.read_text(encoding="utf-8")
            helpers = re.findall(r"^from \.(\w+) import", source, re.MULTILINE)
            links = ", ".join(f"[`{name}.py`](/notebooks/{folder}/{name}.py)" for name in helpers)
            about = f"`{script.as_posix()}` {purpose}." + (f" It uses {links}." if links else "")
            parts += [f"## {folder.capitalize()}", about, f"```python\n{source}```"]
    return "\n\n".join(parts)


def has_figures(root: Path, name: str) -> bool:
    return bool(_figures(root, name))


def _figures(root: Path, name: str) -> dict[str, dict]:
    index = root / "figures" / name / "figures.json"
    return json.loads(index.read_bytes())["figures"] if index.is_file() else {}


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
