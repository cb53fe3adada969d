"""CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*$))")


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Save a CSV file of six digits, with the index unless it only numbers the rows.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    guarded = _map_text(frame, _guarded)
    guarded.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def unguard(frame: pd.DataFrame) -> pd.DataFrame:
    """Take the apostrophes of `write_table` off the cells and headings of a table read back."""
    return _map_text(frame, _unguarded)


def _map_text(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(value: object) -> object:
        return change(value) if isinstance(value, str) else value

    frame = frame.rename(columns=changed)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].map(changed))
    return frame


def _guarded(text: str) -> str:
    text = text.replace("\r", "\n")  # Python 3.11 leaves a lone \r unquoted, which splits the row
    return f"'{text}" if FORMULA.match(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text[1:]) else text
