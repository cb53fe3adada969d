"""A chapter's tidy tables, and ``tables.json``, which explains their columns."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gradlearn._csv import unguard, write_table
from gradlearn.compendium.scripts import project_root

INDEX, FIGURES = "tables.json", "figures.json"
FINDINGS, PUBLISHED = "results", "published_results"


@dataclass(frozen=True)
class Table:
    """One table that a chapter's measuring returns, to be saved as ``name.csv``.

    Parameters
    ----------
    name : str
        An identifier, which no other table of the chapter has.
    frame : DataFrame
        Its index is not saved.
    description : str
        What a row is.
    columns : dict
        The meaning of every column.
    timings : list of str
        The columns that depend on the machine, and are not compared between runs.
    """

    name: str
    frame: pd.DataFrame
    description: str
    columns: Mapping[str, str]
    timings: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.name in (FINDINGS, PUBLISHED):
            raise ValueError(f"{self.name!r} cannot name a table.")
        if unexplained := [name for name in self.frame.columns if not self.columns.get(name)]:
            raise ValueError(f"The table {self.name} does not explain its columns {unexplained}.")
        if absent := [name for name in [*self.columns, *self.timings] if name not in self.frame]:
            raise ValueError(f"The table {self.name} has no columns {absent}.")


def save(tables: Iterable[Table], folder: Path) -> dict[str, dict[str, Any]]:
    """Write each table, and return their entries for the index."""
    folder.mkdir(parents=True, exist_ok=True)
    explained: dict[str, dict[str, Any]] = {}
    for table in tables:
        if table.name in explained:
            raise ValueError(f"Two tables are named {table.name}.")
        write_table(table.frame.reset_index(drop=True), folder / f"{table.name}.csv")
        explained[table.name] = {
            "description": table.description,
            "columns": {name: table.columns[name] for name in table.frame.columns},
            "timings": list(table.timings),
        }
    return explained


def read_table(folder: Path, name: str) -> pd.DataFrame:
    """Read a table back. Only an empty cell is missing: NA may be a gene."""
    options: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
    return unguard(pd.read_csv(folder / f"{name}.csv", skip_blank_lines=False, **options))


def measured_runs() -> dict[str, Path]:
    """Find each run's tables: in ``figures/``, or else among those that came with the package."""
    tops = (project_root() / top for top in ("reference", "figures"))
    folders = [path.parent for top in tops for path in sorted(top.glob(f"*/{INDEX}"))]
    # An updated copy may still hold an earlier release's results, which its code cannot draw.
    return {folder.name: folder for folder in sorted(folders, key=is_current)}


def is_current(folder: Path) -> bool:
    """Tell whether a folder of tables was made since release 0.3."""
    return "sweeps" in read_index(folder)


def read_index(folder: Path, name: str = INDEX) -> dict[str, Any]:
    """Return what a folder says of its tables, or of its figures; {} if it has none."""
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def parameters_of(folder: Path) -> dict[str, Any]:
    """Return the parameters of the run that made a folder. Release 0.3 kept them in two parts."""
    index = read_index(folder)
    return index.get("settings", {}) | index["parameters"]


def write_json(content: object, path: Path) -> None:
    text = json.dumps(content, indent=1, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")
