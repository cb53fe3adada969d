"""``docs/results.md``: the key findings of whichever runs are on disk.

Reading the disk, and not only the runs just made, is what keeps the committed full-data findings
when only the default target runs.
"""

import csv
from itertools import groupby
from pathlib import Path

import citations

INTRODUCTION = """\
# Results

The main findings of each chapter, beside what a simple method achieves. The chapters give the
methods, the figures and the other findings. The [workflow](workflow.md) writes this page from the
run, and a claim that fails its test there is marked as not found.
"""
COLUMNS = ("claim", "published", "ours", "baseline", "verdict")


def results_page(root: Path, runs: list[dict]) -> str:
    """Return the page for runs that each have a ``name``, a ``title`` and a ``part``."""
    lines = [INTRODUCTION.rstrip()]
    names = {run["name"] for run in runs}
    runs = [run for run in runs if run.get("stands_in_for") not in names]
    for part, members in groupby(runs, key=lambda run: run["part"]):
        lines += ["", f"## {part}"]
        for run in members:
            rows = _findings(root / "figures" / run["name"] / "results.csv")
            lines += ["", f"[{run['title']}](../notebooks/executed/{run['name']}.ipynb)", ""]
            if rows and "key" not in rows[0]:  # from `Record.result`, which ranks nothing
                lines += _table(rows)
            else:
                lines += map(_sentence, [row for row in rows if row["key"] == "True"] or rows[:1])
    cited: set[str] = set()
    page = citations.resolve("\n".join(lines), cited)
    return page + (f"\n\n## References\n\n{citations.listed(cited)}\n" if cited else "\n")


def _findings(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        # A leading apostrophe only guarded the cell against spreadsheets.
        return [
            {key: " ".join(cell.removeprefix("'").split()) for key, cell in row.items()}
            for row in csv.DictReader(file)
        ]


def _sentence(row: dict[str, str]) -> str:
    claim, verdict = row["claim"], row["verdict"]
    heading = f"**{claim}.**" if verdict == "Found" else f"**{verdict}:** “{claim}.”"
    return f"- {heading} {row['ours']} {row['baseline']}".rstrip()


def _table(rows: list[dict[str, str]]) -> list[str]:
    cells = [[row[key].replace("|", r"\|") for key in COLUMNS] for row in rows]
    header = [[key.capitalize() for key in COLUMNS], ["---"] * len(COLUMNS)]
    return [f"| {' | '.join(line)} |" for line in header + cells]
