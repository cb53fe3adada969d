"""Read new samples of the variables that a model was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, count, listing, option, quote
from gradlearn.study.options import FILES, TABLE, Options, takes_options
from gradlearn.study.reading import columns
from gradlearn.study.reading.covariates import covariates_of
from gradlearn.study.reading.doubts import check_codes
from gradlearn.study.reading.events import split_event, times_of
from gradlearn.study.reading.files import read_files
from gradlearn.study.reading.memory import read_memory
from gradlearn.study.reading.numbers import is_text
from gradlearn.study.reading.request import File, Request
from gradlearn.study.reading.table import Table, spelled_as
from gradlearn.study.reading.target import class_labels

Categories = Mapping[str, Sequence[str]]
AS_IN_TRAINING = ["target", "event", "classes", "covariates", "numeric"]


@dataclass(frozen=True)
class Cohort:
    """New samples, as `read_cohort` understood them.

    Attributes
    ----------
    X : DataFrame of shape (n, p)
        The training variables in their order. Missing values are NaN.
    absent : list of str
        The variables that the files lack. Their columns of `X` are NaN.
    y : Series of shape (n,), DataFrame of shape (n, 2), or None
        The labels, if any sample has one, and NaN for the others. For survival, the columns
        ``time`` and ``event``, with a time of NaN where either is missing.
    covariates : DataFrame or None
    notes : list of str
    """

    X: pd.DataFrame
    absent: list[str]
    y: pd.Series | pd.DataFrame | None
    covariates: pd.DataFrame | None
    notes: list[str]


@takes_options(FILES, TABLE, *AS_IN_TRAINING, "counts")
def read_cohort(
    tables: File | Sequence[File],
    variables: Sequence[str],
    *,
    categories: Categories | None = None,
    task: str | None = None,
    **options: Any,
) -> Cohort:
    """Read any number of samples, with or without labels, matching variables by name.

    Parameters
    ----------
    tables : path or sequence of paths
    variables, categories, task
        Those of the training study, as are the options from ``target`` on. A covariate that is also
        a key of `categories` is text.
    {options}
    """
    given = Options(**options)
    request = _request(given, variables, categories or {}, given.covariates)
    with request.notes.stopping():
        return _cohort_of(read_files(tables, request), request, variables, categories or {}, task)


@takes_options(TABLE, *AS_IN_TRAINING)
def make_cohort(
    X: Any,
    variables: Sequence[str],
    *,
    y: Any = None,
    adjusted: Sequence[str] = (),
    categories: Categories | None = None,
    task: str | None = None,
    **options: Any,
) -> Cohort:
    """Make the cohort that `read_cohort` would read from a file of the same data.

    Parameters
    ----------
    X, y
        As in `make_study`, and so are ``covariates`` and ``event``. Values without names are taken
        in the training order.
    variables, adjusted, categories, task
        Those of the training study, whose covariates `adjusted` names.
    {options}
    """
    request = _request(given := Options(**options), variables, categories or {}, adjusted)
    with request.notes.stopping():
        table = read_memory(X, given.target if y is None else y, request, variables, adjusted)
        return _cohort_of(table, request, variables, categories or {}, task)


def _request(
    options: Options, variables: Sequence[str], categories: Categories, adjusted: Sequence[str]
) -> Request:
    """Ask for the measured variables, and for the columns that the 0/1 ones were made from."""
    coded = {name: known for name, known in categories.items() if name not in adjusted}
    made = {x for name, known in coded.items() for x in columns.indicator_names(name, known)}
    measured = [name for name in variables if name not in made]
    return Request(replace(options, categorical=tuple(categories)), variables=measured)


def _cohort_of(
    table: Table, request: Request, variables: Sequence[str], categories: Categories, task: Any
) -> Cohort:
    notes, adjusted, wanted = request.notes, request.options.covariates, request.variables or []
    is_wanted = spelled_as(wanted, table.columns[:0]).columns.isin(wanted)
    frame = columns.all_numbers(table.columns.loc[:, is_wanted])
    for name in frame.columns[np.isinf(frame).any()][:5]:
        notes.stop(table.no_number(name))
    check_codes(frame, f"and {option('impute', True)}", request)
    blocks = [spelled_as(wanted, frame)]
    absent = [name for name in wanted if name not in blocks[0]]
    for name in (name for name in categories if name not in adjusted):
        if (column := table.find(name)) is None or column.isna().all():
            absent.append(name)
            continue
        cells = columns.respelled(columns.levels(column), categories[name])
        if len(unseen := cells[~cells.isin(categories[name])].dropna()):
            notes.check(f"{listing(unseen)} in {quote(name)} is new, and counts as missing.")
        blocks.append(columns.indicators(cells, name, categories[name]))
    if (X := pd.concat(blocks, axis=1)).empty:
        raise InputError(f"{table.source} has none of the model's variables: {listing(absent)}")
    notes.say(f"Read {count(len(X), 'sample')}.")
    # A covariate is typed as in training, whatever the few values at hand.
    given = [table.field(name, "the covariate").rename(name) for name in adjusted]
    numeric = [x.name for x in given if x.name not in categories and not is_text(columns.labels(x))]
    numeric += request.options.numeric
    if (covariates := covariates_of(given, numeric, categories, request)) is not None:
        for name in covariates.columns.intersection(list(categories)):
            covariates[name] = columns.respelled(covariates[name], categories[name])
    y = _outcome(table, task, request)
    return Cohort(X.reindex(columns=list(variables)), absent, y, covariates, notes.lines)


def _outcome(table: Table, task: str | None, request: Request) -> Any:
    """The labels, or None if no sample has one."""
    options, notes, classes = request.options, request.notes, request.options.classes
    target = table.find(options.target) if options.target else None
    name, named = split_event(table, options.event or "")
    status = table.find(name) if name else None
    if options.event and (target is None) != (status is None):
        notes.check(
            f"the samples lack the time or its status, so the predictions cannot be scored; name "
            f"the status with {option('event')}, and the time as the target."
        )
    if target is None or (options.event and status is None):
        return None
    if status is not None:
        y = times_of(target, status, named, request)
        return y if y["time"].notna().any() else None
    y = columns.numbers(target)
    if task == "number":
        if len(words := target[np.isinf(y)]):
            notes.check(f"{listing(words)} in {quote(target.name)} count as missing.")
        check_codes((y := y.where(np.isfinite(y))).to_frame(), "to leave them unscored", request)
    elif task == "classes" or classes or np.isinf(y).any():
        y = class_labels(target)  # NA is a label only if it was a class in training
        y = columns.respelled(y.where(y.isin(classes) | columns.levels(target).notna()), classes)
        if classes and len(new := y[~y.isin(classes)].dropna()):
            notes.check(f"the model knows no class {listing(new)}.")
    return y if y.notna().any() else None
