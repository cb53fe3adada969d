"""Choose the variables of a table: its numbers, and its categories as 0/1 columns."""

import numpy as np
import pandas as pd

from gradlearn.study.notes import option, quote
from gradlearn.study.reading.columns import all_numbers, is_categorical, labels, levels
from gradlearn.study.reading.identifiers import FEW_LEVELS, identifies
from gradlearn.study.reading.numbers import mostly_text
from gradlearn.study.reading.request import Request, leaving_out
from gradlearn.study.reading.table import Table
from gradlearn.study.reading.words import COUNTER, fold, names_individuals, telling

MAX_LEVELS = 50

Columns = dict[str, pd.Series]


def split_columns(
    table: Table, asked: Columns, request: Request
) -> tuple[pd.DataFrame, Columns, Columns]:
    """Of the columns that no option has `asked` for: the numbers, the categories and the rest."""
    X, notes, categories, rest = all_numbers(table.columns), request.notes, Columns(), Columns()
    named = {fold(name): column for name, column in asked.items()}
    gone = {x for x in X if fold(x) in named and _is_copy(table.columns[x], named[fold(x)])}
    notes.left_out("column", sorted(gone & {*table.sheet}), " for its namesake beside the table")
    empty = [name for name in X.columns[X.isna().all()] if name not in gone]
    counters = [name for name in X if COUNTER.fullmatch(name)]
    is_odd = np.isinf(X).any() | (table.columns.dtypes == "category")
    is_odd |= X.columns.isin(filter(names_individuals, telling(X.columns)))
    for name in X.columns[is_odd].difference([*gone, *empty], sort=False):
        column, values = table.columns[name], X[name].to_numpy()
        kinds, words = (cells := levels(column)).nunique(), cells[np.isinf(values)]
        is_few = kinds <= min(FEW_LEVELS, len(cells) / 2) and 2 * words.nunique() >= kinds
        is_category = is_categorical(column) or (is_few and column.dtype != float)
        if identifies(cells):
            rest[name] = column
        elif is_category and 2 <= kinds <= MAX_LEVELS:
            categories[name] = cells
        elif is_categorical(column) or mostly_text(values):
            rest[name] = column
        elif len(words):
            gone.add(name)
            if len(notes.causes) < 5:
                notes.stop(table.no_number(name))
    notes.left_out("empty column", empty)
    notes.left_out("counter", counters, " of an aligner")
    notes.left_out("column", rest, " of ids or other text")
    is_gone = X.columns.isin([*gone, *empty, *counters, *categories, *rest])
    return X.loc[:, ~is_gone] if is_gone.any() else X, categories, rest


def without_outcome(categories: Columns, y: pd.Series, request: Request) -> Columns:
    """Leave out the text that only renames the classes, and stop at any that settles them."""
    kept, chance = dict(categories), (y.value_counts(normalize=True) ** 2).sum()
    for name, cells in categories.items():
        pairs = pd.DataFrame({"level": cells, "class": y}).dropna()
        kinds = pairs["level"].nunique()
        if len(pairs.drop_duplicates()) > kinds or pairs["class"].nunique() < y.nunique():
            continue
        if kinds == y.nunique():
            request.notes.say(f"Left out {quote(kept.pop(name).name)}: it renames the outcome.")
        elif chance ** (len(pairs) - kinds) < 0.01:
            found = f"each value of {quote(name)} has only one outcome, and so gives it away"
            is_enough = pairs.drop_duplicates()["class"].value_counts().min() >= 2
            subject = f"if it is the subject, add {option('groups', name)}" if is_enough else ""
            request.doubt("copy", found, leaving_out([name]), subject)
    return kept


def _is_copy(column: pd.Series, field: pd.Series) -> bool:
    """Whether a column is the field that it is named like. The gene KIT is not the field `kit`."""
    pairs = set(zip(labels(column), labels(field), strict=True))
    return column.name == field.name or len(pairs) <= field.nunique() < len(field)
