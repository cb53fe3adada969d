"""`analyze`: read and prepare a study, which is quick, and then hand over the fitting."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from gradlearn.study.notes import InputError, listing, option, quote
from gradlearn.study.options import DESIGN, FITTING, PREPARING, TABLE, Options, takes_options
from gradlearn.study.reading.limits import check_size
from gradlearn.study.reading.names import read_names
from gradlearn.study.reading.request import Request
from gradlearn.study.reading.study import Study, study_from_memory
from gradlearn.study.reading.words import spelled_like

if TYPE_CHECKING:
    from gradlearn.study.findings import Findings


@takes_options(TABLE, DESIGN, PREPARING, FITTING)
def analyze(X: Any, y: Any = None, *, verbose: bool = False, **options: Any) -> "Findings":
    """Find which variables go with y, how they act, and how well y can be predicted.

    This is the analysis of ``gradlearn analyze``, with its options under the same names. Like y,
    ``event``, ``groups`` and ``covariates`` may be values in place of the names of columns, and
    ``samples`` and ``names`` are DataFrames. Whatever carries sample ids is joined by them, and an
    array is taken in the order of X.

    Parameters
    ----------
    X : DataFrame or array of shape (n, p), or a study from ``read_study``
        A row for each sample. A study brings its own y, covariates and groups.
    y : n values, or the name of a column of X or of ``samples``
        Classes, numbers or times. Times with their status may also be a DataFrame with the columns
        ``time`` and ``event``, or scikit-survival's structured array.
    verbose : bool
        Print the notes on the study, and show progress.
    {options}

    Returns
    -------
    Findings

    Raises
    ------
    ValueError
        Before any fit, with a line for each cause and its ways on, if the study cannot be analysed
        as asked.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))
    >>> findings = analyze(X, np.where(X["c"] > 0, "high", "low"), quick=True, splits=2)
    >>> findings.ranking.loc[0, "feature"], findings.performance.signal
    ('c', True)
    """
    given = Options(**options)
    if not isinstance(X, Study):
        return run(partial(study_from_memory, X, y), given, verbose)
    late = given.changed(TABLE, DESIGN).keys() - {"counts", "accept", "encoding"}
    if late := late | ({"y"} if y is not None else set()):
        raise InputError(
            f"X is a study that has been read: give {listing(sorted(late))} to read_study"
        )
    added = given.changed(TABLE, DESIGN, PREPARING, FITTING)
    added["accept"] = X.options.accept + given.accept
    try:
        return run(partial(_as_read, X), replace(X.options, **added), verbose)
    except InputError as error:
        if not (early := [x for x in ["covariates=", "groups=", "drop="] if x in str(error)]):
            raise
        raise InputError(
            f"{error}\nGive {' or '.join(early)} to read_study, which made X"
        ) from None


def run(read: Callable[[Request], Study], options: Options, verbose: bool) -> "Findings":
    """Stop with all the causes that reading and preparing find, or else fit."""
    request = Request(options, limited=True)
    with (notes := request.notes).stopping():
        study = read(request)
        options, variables = request.options, study.X.rename(columns=study.indicators).columns
        names = pd.Series("", variables.unique())
        if study.task == "survival" and options.quick:
            notes.stop(
                f"a time to an event has only the self-tuned model: leave out "
                f"{option('quick', True)}, and use {option('splits', 2)} for a shorter run"
            )
        with notes.gathering():
            options = replace(options, reference=_reference(study, options.reference))
        with notes.gathering():
            if options.names is not None:
                names, said = read_names(options.names, names.index, encoding=options.encoding)
                notes.lines += said

        from gradlearn.study.preparation import prepare  # a faulty file does not wait for SciPy

        study, recoding = prepare(study, request)

    from gradlearn.study.measuring import measure  # nor any stop for scikit-learn

    # Self-tuned fits use one thread, and between them more would only spin.
    with threadpool_limits(None if options.quick else 1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Row .* holds")  # in the notes
        return measure(study, recoding, names, options, verbose)


def _as_read(study: Study, request: Request) -> Study:
    check_size(*study.X.shape)
    request.notes.lines += study.notes
    return study


def _reference(study: Study, reference: Any) -> str | None:
    """The class as the study spells it."""
    if reference is None:
        return None
    classes = list(study.y.unique()) if study.task == "classes" else []
    if (found := spelled_like(str(reference), classes)) is None:
        raise InputError(
            f"{option('reference', reference)} is no class of {quote(study.target)}, which "
            + (f"has {listing(classes, 12)}" if classes else "is not taken as classes")
        )
    return found
