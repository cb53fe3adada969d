"""Decide whether a covariate is a quantity or a set of categories. No other code does."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, option, quote
from gradlearn.study.reading.columns import is_categorical, levels, numbers
from gradlearn.study.reading.doubts import check_codes
from gradlearn.study.reading.request import Request
from gradlearn.study.reading.words import fold, names_number


def covariates_of(
    columns: Iterable[pd.Series],
    numeric: Collection[str],
    categorical: Collection[str],
    request: Request,
) -> pd.DataFrame | None:
    """Give quantities as floats and categories as text. `numeric` and `categorical` say which."""
    given = {fold(str(column.name)): column for column in columns}
    if odd := [x for x in numeric if fold(x) not in given or fold(x) in map(fold, categorical)]:
        raise InputError(f"{option('numeric', odd)} must name covariates that are not categorical")
    kinds = dict.fromkeys(map(fold, numeric), True) | dict.fromkeys(map(fold, categorical), False)
    typed = {}
    for key, column in given.items():
        with request.notes.gathering():
            typed[column.name] = _covariate(column, kinds.get(key), request)
    check_codes(pd.DataFrame(typed).select_dtypes(float), "and fill in those gaps", request)
    return pd.DataFrame(typed) if typed else None


def _covariate(column: pd.Series, is_number: bool | None, request: Request) -> pd.Series:
    name, values, found = str(column.name), numbers(column), as_covariate(column, is_number)
    words = levels(column)[np.isinf(values)]
    is_open = is_number is None and not is_categorical(column)
    is_mistyped = is_open and words.nunique() < values[np.isfinite(values)].nunique() / 2
    if len(words) and (is_number or is_mistyped):
        may_be_labels = is_open and found.nunique() <= 10
        way = f", or add {option('categorical', [name])}" if may_be_labels else ""
        raise InputError(
            f"the covariate {quote(name)} is taken as a number, but sample {quote(words.index[0])} "
            f"has {quote(words.iloc[0])}: correct it{way}"
        )
    if len(gaps := found.index[found.isna()]):
        way = f"fill it in, or name those samples in {option('drop')}"
        raise InputError(f"the covariate {quote(name)} has no value for {listing(gaps)}: {way}")
    # With two values, a slope and two categories are the same model.
    is_open &= column.dtype.kind in "iu" and names_number(name) is None and found.nunique() > 2
    if is_open and (found.dtype != float or found.duplicated(False).all()):
        other = option("categorical" if found.dtype == float else "numeric", [name])
        request.notes.check(f"{quote(name)} could be a quantity or categories; {other} changes it.")
    return found


def as_covariate(column: pd.Series, is_number: bool | None = None) -> pd.Series:
    """Give floats or text, with NaN for gaps and without a word."""
    values = numbers(column)
    if is_number is None:
        is_number = not (is_categorical(column) or np.isinf(values).any() or column.dtype == bool)
        is_number &= column.dtype.kind not in "iu" or not _are_codes(values)
    return values if is_number else levels(column)


def _are_codes(values: pd.Series) -> bool:
    """Go by the name, or else take for codes what is numbered as batches and patients are."""
    sizes = values.value_counts()
    if len(sizes) < 3 or sizes.max() < 2:
        return False
    if (is_number := names_number(str(values.name))) is not None:
        return not is_number
    least, is_run = sizes.index.min(), len(sizes) >= 0.8 * (np.ptp(sizes.index) + 1)
    is_even = (sizes == max(2, sizes.mode().max())).mean() >= 0.75
    is_short_list = least in (0, 1) and len(sizes) <= 10
    return bool((is_run and (is_even or is_short_list)) or (is_even and least >= 1000))
