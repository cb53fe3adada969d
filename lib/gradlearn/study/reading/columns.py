"""A typed column, and its cells as labels, as numbers or as 0/1 variables.

A column holds floats, whole numbers, booleans, declared categories or text, with NaN for a gap.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gradlearn.study.reading.numbers import Parser, measured, mostly_text, parse_number
from gradlearn.study.reading.words import WHOLE, gap_codes, level_key, printable, spelled_like


def typed(cells: Sequence[str], parse: Parser = parse_number) -> pd.Series:
    """Type a file's column. One with a few words among numbers keeps both, to be refused later."""
    values, text = pd.Series(map(parse, cells), dtype=float), pd.Series(cells, dtype=object)
    if (values.abs().fillna(0) < 1e15).all():  # longer numbers are ids, and would lose digits
        return _whole(values)
    if mostly_text(values.to_numpy()):
        return text.mask(text == "")
    return text.mask(~(values.abs() >= 1e15), values)


def declared(column: pd.Series) -> pd.Series:
    """Keep the type of a DataFrame's column. Digits kept as text, such as 007, are categories."""
    column = column.infer_objects()
    if column.dtype.kind == "f":  # gaps make floats of whole numbers
        return _whole(column.astype(float)) if column.hasnans else column.astype(float)
    if column.dtype.kind in "iub" or is_categorical(column):
        return column
    if pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean")
    if all(isinstance(x, str) and WHOLE.fullmatch(x) for x in column.dropna()):
        return column.astype(pd.CategoricalDtype(sorted(set(column.dropna()), key=parse_number)))
    return typed(labels(column)).set_axis(column.index).rename(column.name)


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def labels(column: pd.Series | pd.Index) -> list[str]:
    """The cells as text, with "" for a gap."""
    cells = zip(column, pd.isna(column.to_numpy()), strict=True)
    written = ("" if gap else f"{x:.15g}" if isinstance(x, float) else str(x) for x, gap in cells)
    return printable(list(map(str.strip, written)))


def numbers(column: pd.Series) -> pd.Series:
    """The cells as floats, with NaN for a gap and an infinity for what is no number."""
    if column.dtype.kind in "fiub":
        return column.astype(float)
    parsed = measured([str(x).strip() for x in column])
    return pd.Series(parsed, column.index, float, column.name).mask(column.isna())


def all_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The `numbers` of every column."""
    is_plain = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], bool)
    values = np.empty(frame.shape)
    values[:, is_plain] = frame.loc[:, is_plain].to_numpy(float, na_value=np.nan)
    for j in np.flatnonzero(~is_plain):
        values[:, j] = numbers(frame.iloc[:, j])
    return pd.DataFrame(values, frame.index, frame.columns, copy=False)


def levels(column: pd.Series) -> pd.Series:
    """The cells as categories: text with NaN for gaps, each level in its most common spelling."""
    cells = pd.Series(labels(column), column.index, object, column.name)
    if is_categorical(column):  # declared levels are neither misspelled nor gaps
        return cells.mask(cells == "")
    times, usual = Counter(sorted(cells)), dict[str, str]()
    spelled = {x: usual.setdefault(level_key(x), x) for x, _ in times.most_common()}
    return cells.map(spelled).mask(cells.isin(gap_codes(times)))


def respelled(cells: pd.Series, known: Sequence[str]) -> pd.Series:
    """Spell a second cohort's labels as the training study did, where it had them."""
    return cells.map({x: spelled_like(x, known) or x for x in cells.dropna().unique()})


def indicator_names(name: str, known: Sequence[str]) -> dict[str, str]:
    """Map a category's 0/1 columns to their levels. Two levels need only one column."""
    return {f"{name}={level}": level for level in (known[1:] if len(known) == 2 else known)}


def indicators(cells: pd.Series, name: str, known: Sequence[str]) -> pd.DataFrame:
    """Code a category as 0/1 columns, with NaN for a gap or a level that is not known."""
    names, is_known = indicator_names(name, known), cells.isin(known).to_numpy()[:, None]
    members = cells.to_numpy()[:, None] == np.array(list(names.values()), object)
    return pd.DataFrame(np.where(is_known, members, np.nan), cells.index, list(names))


def _whole(values: pd.Series) -> pd.Series:
    known = values.dropna()
    return values.astype("Int64") if ((known.abs() < 1e15) & (known % 1 == 0)).all() else values
