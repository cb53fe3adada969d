"""Make a study of a typed table, whether that came from files or from memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from gradlearn.study.notes import InputError, Notes, count, listing, option, quote
from gradlearn.study.options import DESIGN, FILES, TABLE, Options, takes_options
from gradlearn.study.reading import doubts, target as targets, variables
from gradlearn.study.reading.columns import declared, indicator_names, indicators, levels
from gradlearn.study.reading.covariates import as_covariate, covariates_of
from gradlearn.study.reading.events import split_event, status_gaps, times_of
from gradlearn.study.reading.files import read_files
from gradlearn.study.reading.identifiers import identifies
from gradlearn.study.reading.limits import check_size
from gradlearn.study.reading.memory import read_memory
from gradlearn.study.reading.request import File, Request
from gradlearn.study.reading.table import Table
from gradlearn.study.reading.variables import MAX_LEVELS, Columns
from gradlearn.study.reading.words import BATCH_WORDS, loosen, names_a, telling


@dataclass(frozen=True)
class Study:
    """A study as `read_study` or `make_study` understood it.

    Attributes
    ----------
    X : DataFrame of shape (n, p)
        A row for each sample, indexed by id. Missing values are NaN.
    y : Series of shape (n,), or DataFrame of shape (n, 2)
        Text for classes and floats for a number. For survival, the float column ``time`` and the
        boolean column ``event``, which is False where the time is censored.
    task : {"classes", "number", "survival"}
    groups : Series of shape (n,) or None
    descriptions : Series of shape (p,)
        Each variable's description, or "" if the file has none.
    notes : list of str
        Every choice made while reading. Those that begin with "Check:" need a second look.
    categories : dict
        The levels of each categorical variable. `X` holds it as 0/1 columns, such as "sex=male".
    covariates : DataFrame or None
        The fields to adjust for, without gaps: quantities as floats and categories as text.
    annotations : DataFrame
        The other sample fields that vary, typed in the same way.
    target : str
        The name of the column that holds `y`, or its times.
    event : str or None
        For survival, the `event` option that reads a second cohort's status in the same way.
    labels : dict
        For classes that were given as numbers or booleans, the value behind each one's text.
    options : Options
        Those that the study was read with.
    """

    X: pd.DataFrame
    y: pd.Series | pd.DataFrame
    task: str
    groups: pd.Series | None
    descriptions: pd.Series
    notes: list[str]
    categories: dict[str, list[str]] = field(default_factory=dict)
    covariates: pd.DataFrame | None = None
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    target: str = ""
    event: str | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    options: Options = field(default_factory=Options)

    @property
    def indicators(self) -> dict[str, str]:
        """Map each 0/1 column of a categorical variable to that variable's name."""
        pairs = self.categories.items()
        return {x: name for name, known in pairs for x in indicator_names(name, known)}


@takes_options(FILES, TABLE, DESIGN)
def read_study(
    tables: File | Sequence[File],
    target: str | None = None,
    *,
    limited: bool = False,
    **options: Any,
) -> Study:
    """Read measurements and a target from CSV, TSV, xlsx, GCT, a GEO series matrix or h5ad.

    Parameters
    ----------
    tables : path or sequence of paths
        Several tables hold different samples of the same variables. Text may be gzipped.
    target : str
        The column, row or sample field to predict, in any letter case. Optional with CLS labels.
    limited : bool
        Refuse a study too large for `gradlearn.analyze`, if possible before it is parsed.
    {options}

    Raises
    ------
    ValueError
        With a line for each cause, if a file is faulty or ambiguous.
    """
    request = Request(Options(target=target, **options), limited=limited)
    with request.notes.stopping():
        return study_from_files(tables, request)


@takes_options(TABLE, DESIGN)
def make_study(X: Any, y: Any, *, limited: bool = True, **options: Any) -> Study:
    """Make the study that `read_study` would read from a file of the same data.

    Parameters
    ----------
    X, y
        As in `gradlearn.analyze`, where ``event``, ``groups``, ``covariates`` and ``samples`` may
        also be data in place of names.
    limited : bool
        Refuse a study too large for `gradlearn.analyze`.
    {options}
    """
    request = Request(Options(**options), limited=limited)
    with request.notes.stopping():
        return study_from_memory(X, y, request)


def study_from_files(tables: File | Sequence[File], request: Request) -> Study:
    return replace(study_of(read_files(tables, request), request), labels={})


def study_from_memory(X: Any, y: Any, request: Request) -> Study:
    if y is None:
        raise InputError("give y: the outcome's values, or the name of its column")
    return study_of(read_memory(X, y, request), request)


def study_of(table: Table, request: Request) -> Study:
    """Choose the samples, and give each column its part. Causes for a stop go to the notes."""
    options, notes, table = request.options, request.notes, _labelled(table, request)
    target, status, named = _outcome_columns(table, options)
    outcome = {str(x.name): x for x in [target, status] if x is not None}
    adjusted = _columns(table, options.covariates, "the covariate")
    coded = _columns(table, options.categorical, "the category")
    grouped = _columns(table, [options.groups] if options.groups else [], "the column of groups")
    if twice := outcome.keys() & {*adjusted, *coded}:
        raise InputError(f"{listing(twice)} is the outcome, so it is no covariate or variable")
    if status is None:
        y, task = targets.interpret(target, request)
    else:
        y, task = times_of(target, status, named, request), "survival"

    asked = outcome | adjusted | coded | grouped
    X, texts, others = variables.split_columns(table, asked, request)
    if request.limited:
        check_size(*X.shape)
    if task != "number":
        texts = variables.without_outcome(texts, y if status is None else y["event"], request)
    texts |= {name: levels(column) for name, column in coded.items() if name not in adjusted}
    others |= dict(table.sheet.items())
    others = {name: declared(x) for name, x in others.items() if name not in asked}
    others = {name: column for name, column in others.items() if column.nunique() > 1}
    covariates = covariates_of(adjusted.values(), options.numeric, coded, request)
    _check_values(X, y, str(target.name), texts, others, request)

    if not X.shape[1] + len(texts):
        raise InputError(f"{table.source} has no variables left")
    notes.say(f"Read {count(len(X), 'sample')} of {count(X.shape[1] + len(texts), 'variable')}.")
    X, categories = _with_categories(X, texts, notes)
    described = pd.Series(dict(zip(table.columns, table.descriptions, strict=False)), dtype=object)
    return Study(
        X,
        y,
        task,
        _groups(grouped, others, request),
        described.reindex(X.columns, fill_value=""),
        notes.lines,
        categories,
        covariates,
        pd.DataFrame({name: as_covariate(x) for name, x in others.items()}, X.index),
        str(target.name),
        options.event,
        targets.own_labels(target) if task == "classes" else {},
        options,
    )


def _columns(table: Table, names: Sequence[str], role: str) -> Columns:
    return {str(x.name): x for x in (table.field(name, role) for name in names)}


def _outcome_columns(table: Table, options: Options) -> tuple[pd.Series, pd.Series | None, str]:
    """The target, any status, and the values that are named as its events."""
    target = table.field(options.target or "", "the target")
    if options.event is None:
        return target, None, ""
    name, named = split_event(table, options.event)
    return target, table.field(name, "the status"), named


def _labelled(table: Table, request: Request) -> Table:
    """Keep the samples of the chosen classes, or else those that have an outcome."""
    options = request.options
    target, status, _ = _outcome_columns(table, options)
    kinds = {"classes" if options.classes else None, options.task, options.event and "survival"}
    if len(kinds - {None}) > 1:
        raise InputError(f"{', '.join(map(option, ['event', 'classes', 'task']))} must agree")
    if options.classes:
        return table.at(targets.of_classes(target, request).to_numpy())
    kept = targets.labelled(target, targets.target_gaps(target, request), request)
    if status is not None:
        kept &= targets.labelled(status, status_gaps(status), request)
    return table.at(kept.to_numpy())


def _check_values(
    X: pd.DataFrame, y: Any, target: str, texts: Columns, others: Columns, request: Request
) -> None:
    first = y["time"] if isinstance(y, pd.DataFrame) else y
    doubts.check_codes(X, f"and {option('impute', True)}", request)
    if first.dtype == float:
        way = f"and {option('drop_unlabelled', True)}"
        doubts.check_codes(first.to_frame(target), way, request)
    doubts.check_copies(X, first, "target", request)
    doubts.check_record_numbers(X, request)
    named = {name: X[name] for name in telling(X.columns) if doubts.is_about_survival(name)} | texts
    if first is not y:
        doubts.check_copies(X, y["event"].astype(int), "status", request)
    if first is y and y.dtype == float:
        doubts.check_lone_time(y, named | others, request)
    elif first is not y or y.nunique() == 2:
        doubts.check_other_times(first, named, request)


def _with_categories(X: pd.DataFrame, texts: Columns, notes: Notes) -> tuple[pd.DataFrame, Any]:
    categories = {name: sorted(cells.dropna().unique()) for name, cells in texts.items()}
    for k, (name, known) in enumerate(categories.items()):
        if not 2 <= len(known) <= MAX_LEVELS:
            raise InputError(
                f"a category needs 2 to {MAX_LEVELS} values, and {quote(name)} has {len(known)}"
            )
        if k < 10:
            notes.say(f"Took {quote(name)} as categories: {listing(known)}.")
    X = pd.concat([X, *(indicators(texts[k], k, categories[k]) for k in texts)], axis=1)
    if len(twice := X.columns[X.columns.duplicated()]):
        raise InputError(f"a category makes {listing(twice)}, which is a variable already")
    return X, categories


def _groups(given: Columns, others: Columns, request: Request) -> pd.Series | None:
    """The groups that are asked for, or else the subjects, if a column's heading names them."""
    found = list(map(levels, given.values()))
    if found and len(gaps := found[0].index[found[0].isna()]):
        request.notes.stop(f"{option('groups', found[0].name)} has no value for {listing(gaps)}")
    if not found and "repeats" not in request.options.accept:
        named = (levels(x) for name, x in others.items() if not names_a(BATCH_WORDS, name))
        found = [x for x in named if identifies(x) and x.dropna().duplicated().any()]
    if not found:
        return None
    cells = min(found, key=pd.Series.nunique)
    cells = cells.where(cells.notna(), "sample " + cells.index)
    # Erring towards larger groups can only make the validation stricter.
    return grouped_by(cells.groupby(cells.map(loosen)).transform("min"), not given, request.notes)


def grouped_by(subjects: pd.Series, is_found: bool, notes: Notes) -> pd.Series:
    way = f"; {option('accept', ['repeats'])} takes the samples as independent" if is_found else ""
    notes.say(
        f"Samples with the same {quote(subjects.name)} stay together in every split, and count as "
        f"one ({count(subjects.nunique(), 'group')}){way}."
    )
    return subjects
