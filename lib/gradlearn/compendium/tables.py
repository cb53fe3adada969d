"""Measuring: a chapter's tidy tables, and ``tables.json``, which explains their columns."""

import contextlib
import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gradlearn.compendium.scripts import load_script, project_root

INDEX = "tables.json"
FINDINGS = "results"
IN_NOTEBOOK = "in_notebook"  # marks the entry of a table that is no sweep's
FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))")


@dataclass(frozen=True)
class Table:
    """One table that a chapter's measuring script yields, to be saved as ``name.csv``.

    Parameters
    ----------
    name : str
        Also the name of the argument by which a drawing function asks for the table.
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
        if not self.name.isidentifier() or self.name == FINDINGS:
            raise ValueError(f"{self.name!r} cannot name a table.")
        present = set(self.frame.columns)
        if unexplained := [name for name in self.frame.columns if not self.columns.get(name)]:
            raise ValueError(f"The table {self.name} does not explain its columns {unexplained}.")
        if absent := [name for name in [*self.columns, *self.timings] if name not in present]:
            raise ValueError(f"The table {self.name} has no columns {absent}.")


def measured_with(chapter: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the parameters that the chapter's ``measure`` takes, as they read back from JSON."""
    names = inspect.signature(_sweeps(chapter)).parameters
    return json.loads(json.dumps({name: parameters[name] for name in names}, default=str))


def measure(chapter: str, folder: Path, parameters: Mapping[str, Any]) -> list[Path]:
    """Run a chapter's ``measure``, write its tables once all are made, and return the files."""
    with contextlib.chdir(project_root()):
        tables = list(_sweeps(chapter)(**parameters))
    before, sweeps = read_index(folder), save(tables, folder)
    # The notebook's tables stay listed until it runs again, so that its figures can be drawn.
    kept = {
        name: entry
        for name, entry in before.get("tables", {}).items()
        if IN_NOTEBOOK in entry and name not in sweeps
    }
    index = {"chapter": chapter, "parameters": dict(parameters), "tables": sweeps | kept}
    write_json(before | index, folder / INDEX)
    return [*(folder / f"{name}.csv" for name in sweeps), folder / INDEX]


def save(tables: Sequence[Table], folder: Path) -> dict[str, dict[str, Any]]:
    """Write each table, and return their entries for the index."""
    if len({table.name for table in tables}) < len(tables):
        raise ValueError(f"Two tables for {folder} have one name.")
    folder.mkdir(parents=True, exist_ok=True)
    explained = {}
    for table in tables:
        write_table(table.frame.reset_index(drop=True), folder / f"{table.name}.csv")
        explained[table.name] = {
            "description": table.description,
            "columns": {name: table.columns[name] for name in table.frame.columns},
            "timings": list(table.timings),
        }
    return explained


def start_notebook(folder: Path, settings: Mapping[str, Any]) -> None:
    """Note a notebook's parameters, and forget its earlier tables lest they pass for new ones."""
    index = read_index(folder)
    sweeps = {name: entry for name, entry in index["tables"].items() if IN_NOTEBOOK not in entry}
    write_json(index | {"tables": sweeps, "settings": settings}, folder / INDEX)


def add_from_notebook(tables: Sequence[Table], folder: Path) -> None:
    """Save the tables of a notebook's own fits beside those of the sweeps."""
    index = read_index(folder)
    for table in tables:
        if IN_NOTEBOOK not in index["tables"].get(table.name, [IN_NOTEBOOK]):
            raise ValueError(f"The sweeps already make a table {table.name!r}.")
    added = {name: entry | {IN_NOTEBOOK: True} for name, entry in save(tables, folder).items()}
    write_json(index | {"tables": index["tables"] | added}, folder / INDEX)


def measured_runs() -> dict[str, Path]:
    """Find each run's tables: in ``figures/``, or else among those that came with the package."""
    indexes = [sorted(project_root().glob(f"{top}/*/{INDEX}")) for top in ("reference", "figures")]
    return {path.parent.name: path.parent for paths in indexes for path in paths}


def read_index(folder: Path) -> dict[str, Any]:
    """Return the chapter's name, its parameters and its tables' explanations; {} if unmeasured."""
    return json.loads((folder / INDEX).read_bytes()) if (folder / INDEX).is_file() else {}


def table_files(folder: Path) -> list[Path]:
    """List the files that measuring left in a folder."""
    return [*(folder / f"{name}.csv" for name in read_index(folder)["tables"]), folder / INDEX]


def read_table(folder: Path, name: str) -> pd.DataFrame:
    """Read a table back. Only an empty cell is missing: NA may be a gene."""
    frame = pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])
    return _map_text(frame, _unguarded)


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Save a CSV file of six digits, with the index unless it only numbers the rows.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    guarded = _map_text(frame, _guarded)
    guarded.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def write_json(content: object, path: Path) -> None:
    text = json.dumps(content, indent=1, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _sweeps(chapter: str) -> Callable[..., Iterable[Table]]:
    """A chapter whose fits are all in its notebook needs no ``measure``."""
    return getattr(load_script("measure", chapter), "measure", lambda: [])


def _map_text(frame: pd.DataFrame, change: Any) -> pd.DataFrame:
    frame = frame.rename(columns=change)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].map(change))
    return frame


def _guarded(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.replace("\r", "\n")  # Python 3.11 leaves a lone \r unquoted, which splits the row
    return f"'{text}" if FORMULA.match(text) else text


def _unguarded(value: object) -> object:
    is_guarded = isinstance(value, str) and value.startswith("'") and FORMULA.match(value[1:])
    return str(value)[1:] if is_guarded else value
