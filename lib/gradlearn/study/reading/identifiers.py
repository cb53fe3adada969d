"""Find the sample ids of a table, and join other values to it by them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, option
from gradlearn.study.reading.columns import labels
from gradlearn.study.reading.grid import Grid
from gradlearn.study.reading.numbers import is_text
from gradlearn.study.reading.words import (
    ID_NAME,
    QUANTITY,
    SUBJECT_WORDS,
    WHOLE,
    fold,
    is_serial,
    loosen,
    names_a,
    names_ids,
)

# What pandas, R and readr call a column of row numbers.
ROW_COUNTER = re.compile(r"|Unnamed: 0(\.\d)?|X(\.\d)?|\.\.\.1")
# An Ensembl or RefSeq accession, whose version changes with each release of the annotation.
VERSIONED = re.compile(r"^(ENS[A-Z]+\d+|[NX][MRP]_\d+)\.\d+", re.IGNORECASE)

FEW_LEVELS = 10
Rows = list[int | None]


def counts_rows(cells: list[str]) -> bool:
    """Tell whether cells are 1, 2, 3, ... or 0, 1, 2, ..."""
    return all(loosen(cell) == str(i) for i, cell in enumerate(cells, int(cells[0] != "0")))


def is_row_counter(grid: Grid, j: int) -> bool:
    """Recognise the unnamed row numbers that pandas and R write."""
    if not ROW_COUNTER.fullmatch(grid.header[j]):
        return False
    if counts_rows(cells := grid.column(j)) or grid.header[j].startswith("X"):
        return counts_rows(cells)
    # Of a subset of the rows, only the ids beside them show what the numbers are.
    has_ids = j + 1 < len(grid.header) and _holds_named_ids(grid, j + 1)
    return is_serial(cells) or (has_ids and all(map(WHOLE.fullmatch, cells)))


def _holds_named_ids(grid: Grid, j: int) -> bool:
    if not ID_NAME.fullmatch(grid.header[j]) or len(set(cells := grid.column(j))) < len(cells):
        return False
    return names_ids(grid.header[j]) or is_text(cells) or all(map(WHOLE.fullmatch, cells))


def default_id_column(grid: Grid, taken: set[int]) -> int | None:
    """Take a first column of unique text or serial numbers, or else one named like an id."""
    free = [j for j in range(len(grid.header)) if j not in taken]

    def is_id(j: int) -> bool:
        name, cells = grid.header[j], grid.column(j)
        is_unique = len(set(cells)) == len(cells)
        if names_a(SUBJECT_WORDS, name) and not is_unique:
            return False
        if not name or names_ids(name) or _holds_named_ids(grid, j):
            return any(cells)
        if is_serial(cells):  # a repeat is a mistake in a list that is in order, and else a tie
            is_list = is_unique or cells == sorted(cells, key=lambda x: x.zfill(30))
            return is_list and not QUANTITY.fullmatch(name)
        return is_text(cells) and len(set(cells)) > len(cells) / 2

    if len(free) > 1 and is_row_counter(grid, free[0]):
        return free[1] if is_id(free[1]) else free[0]
    named = (j for j in free if _holds_named_ids(grid, j))
    return next(filter(is_id, free[:1]), next(named, None))


def identifies(cells: pd.Series) -> bool:
    """Whether a column holds the ids of samples or of subjects, by its heading.

    A few words under "donor" are kinds of donor, and a few numbers under "arm_id" are arms.
    """
    name, known = str(cells.name), cells.dropna().unique()
    if len(known) < 3 or any("." in x and x.strip("-").replace(".", "").isdigit() for x in known):
        return False
    if names_a(SUBJECT_WORDS, name) or fold(name) == "id":
        return len(known) > FEW_LEVELS or not any(x.isalpha() and len(x) > 2 for x in known)
    is_unique = len(known) == len(cells) and fold(name) in {"index", "obs", "case", "no", "nr"}
    return is_unique or (names_ids(name) and len(known) > min(FEW_LEVELS, len(cells) / 2))


def check_ids(ids: list[str], where: str) -> None:
    if "" in ids:
        raise InputError(f"{where}: sample number {ids.index('') + 1} has no id")
    if repeated := [name for name, times in Counter(ids).items() if times > 1]:
        raise InputError(
            f"{where} has repeated sample ids: {listing(repeated)}. Give each sample its own id, "
            f"or number the samples with {option('id_column', 'none')} and name the subjects in "
            f"{option('groups')}"
        )


def match(ids: list[str], keys: list[str]) -> Rows:
    """Give each id's position among the keys, or None."""
    exact = {key: i for i, key in enumerate(keys) if key}
    if exact.keys() >= set(ids):
        return [exact[name] for name in ids]
    # A loose match must be the only candidate on both sides.
    times = Counter(map(loosen, exact)) + Counter(map(loosen, set(ids)))
    loose = {loosen(key): i for key, i in exact.items() if times[loosen(key)] == 2}
    return [exact.get(name, loose.get(loosen(name))) for name in ids]


def match_variables(wanted: list[str], names: list[str]) -> Rows:
    """Match as ids are, and then the rest without the versions of their accessions."""
    places = match(wanted, names)
    if None not in places:
        return places
    used = set(places)
    free = _unique_stems(["" if j in used else name for j, name in enumerate(names)])
    lacking = _unique_stems([x if j is None else "" for x, j in zip(wanted, places, strict=True)])
    return [k if j is None else j for j, k in zip(places, match(lacking, free), strict=True)]


def _unique_stems(names: list[str]) -> list[str]:
    times = Counter(stems := [VERSIONED.sub(r"\1", name) for name in names])
    return [stem if times[stem] == 1 else "" for stem in stems]


def count_known(names: list[str], wanted: list[str]) -> int:
    return len(wanted) - match_variables(wanted, names).count(None)


def id_columns(frame: pd.DataFrame, asked: str | None) -> dict[int, list[str]]:
    """The column `asked` for, or those that may hold ids. Ages must not match numbered samples."""
    named = [j for j, name in enumerate(frame) if asked and fold(str(name)) == fold(asked)]
    if found := {j: labels(frame.iloc[:, j]) for j in named}:
        return found
    for j, name in enumerate(map(str, frame.columns[:50])):
        is_named = ID_NAME.fullmatch(name)
        if (is_named or frame.dtypes.iloc[j].kind not in "fiub") and (
            len(set(cells := labels(frame.iloc[:, j]))) > len(cells) / 2
            and (j == 0 or is_named or is_text(cells) or is_serial(cells))
        ):
            found[j] = cells
    return found


def joins(ours: Mapping[Any, list[str]], theirs: Mapping[Any, list[str]]) -> list[tuple[Any, Any]]:
    """The pairs of our and their lists of ids that match about as well as any, the best first."""
    scores = {}
    for place, ids in ours.items():
        loose = set(map(loosen, ids))
        for key, cells in theirs.items():
            if not loose.isdisjoint(map(loosen, cells)):  # far quicker than matching
                hits = len(set(match(ids, cells)) - {None})
                if hits > 1 or hits == len(set(ids)) == 1:
                    # Row numbers match each other by accident, so shared text counts for more.
                    scores[place, key] = not is_serial(cells), hits / len(set(ids))
    text, share = max(scores.values(), default=(False, 0))
    near = [pair for pair, score in scores.items() if score > (text, 0.8 * share)]
    return sorted(near, key=scores.__getitem__, reverse=True)


def at_rows(frame: pd.DataFrame, rows: Rows, key: int) -> pd.DataFrame:
    """Take rows by position, with an empty one for None, and without the column `key`."""
    others = frame.iloc[:, np.arange(frame.shape[1]) != key].reset_index(drop=True)
    return others.reindex([-1 if i is None else i for i in rows]).reset_index(drop=True)
