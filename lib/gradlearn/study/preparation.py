"""Decide what the data settle about a study, stop at what they do not, and recode it as asked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gradlearn.core.sampling import group_copies
from gradlearn.study import design
from gradlearn.study.confounding import check_batches, find_subjects
from gradlearn.study.notes import InputError, Notes, count, listing, option, quote
from gradlearn.study.options import Options
from gradlearn.study.reading import counts
from gradlearn.study.reading.request import Request
from gradlearn.study.reading.study import Study, grouped_by
from gradlearn.study.recoding import Recoding, measurements, one_column_each, places

LEAST_TO_LIST, MAX_CLASSES = 3, 30
HAZARD_LIMITS = (
    "Hazards are taken to be proportional. Competing risks, late entry and variables that change "
    "over time are not supported."
)


def prepare(study: Study, request: Request) -> tuple[Study, Recoding]:
    """The study as it is fitted. Every cause for a stop goes to the notes.

    Clipping and logarithms do not look at the target, so they may come before the folds. Filling
    gaps, normalising counts and adjusting are learned inside each fold, and only checked here.
    """
    options, notes = request.options, request.notes
    if study.task == "survival":
        notes.say(HAZARD_LIMITS)
    with notes.gathering():
        if imputed := check_gaps(study.X, study.indicators, options.impute):
            notes.say(f"{imputed}, and the list leaves it out; missing.csv names them.")
    X, recoding = study.X, Recoding.choose(study, options.clip, options.log)
    if not (X.max() > X.min()).any():
        raise InputError("every variable has one value for all samples")
    with notes.gathering():
        X = recoding.apply(study.X, study.indicators, notes)
    measured = measurements(study.X, study.indicators)
    values = measured.to_numpy() if measured.size else X.to_numpy()
    with notes.gathering():
        if measured.empty and (options.counts or options.log or options.clip):
            raise InputError("every variable is categorical, so there is nothing to clip or log")
        if options.counts:
            values = _normalised(study, measured, options, notes)
        elif not options.clip and counts.looks_like_reads(values):
            values = _without_depth(study, values, request)
    study = replace(study, X=X, groups=_with_covariates(study, notes))
    is_open = study.groups is None and "repeats" not in options.accept
    if is_open and (subjects := find_subjects(study, values)) is not None:
        study = replace(study, groups=grouped_by(subjects, True, notes))
    check_batches(study, values, request)
    study = replace(study, groups=_with_copies(study, notes), notes=notes.lines)
    _check_enough(study)
    return study, recoding


def check_gaps(X: pd.DataFrame, indicators: dict[str, str], impute: bool) -> str:
    """Refuse missing values that may not or cannot be filled; otherwise say where they are."""
    X = one_column_each(X, indicators)
    if not (gaps := np.isnan(X.to_numpy())).any():
        return ""
    found = f"{count(int(gaps.sum()), 'missing value')}: {places(X, gaps)}"
    if blank := list(X.index[gaps.all(axis=1)]):
        way = "" if impute else f", and accept any other gaps with {option('impute', True)}"
        raise InputError(
            f"samples {listing(blank)} have no values: name them in {option('drop')}{way}"
        )
    if not impute:
        raise InputError(
            f"found {found}. Add {option('impute', True)}, or name them in {option('drop')}"
        )
    return f"Imputed {found}. For the model, each takes its variable's mean in the training samples"


def _normalised(study: Study, measured: pd.DataFrame, options: Options, notes: Notes) -> np.ndarray:
    if options.log or options.clip:
        raise InputError(
            f"{option('counts', True)} takes logarithms itself: leave out {option('log', True)} "
            f"and {option('clip')}"
        )
    counts.check_counts(measured, notes)
    least = counts.least_samples(study.y, study.task == "classes")
    scale = counts.CountScale.learn(measured.to_numpy(), least)
    notes.say(scale.note(least))
    return scale.apply(measured.to_numpy())


def _without_depth(study: Study, reads: np.ndarray, request: Request) -> np.ndarray:
    """Stop at reads that are not normalised. Their logarithm will do unless depth has a trend."""
    depths, way = counts.log_depths(reads), f"normalise them with {option('counts', True)}"
    trend = abs(np.corrcoef(depths, design.outcome_columns(study).T)[0, 1:]).max()
    if not request.options.log:
        found = "the values look like raw counts, whose depths differ and could make the list"
        request.doubt("reads", found, way)
    elif trend > 2 / np.sqrt(len(depths)):
        found = "the values look like counts whose depths go with the target, even as logarithms"
        request.doubt("reads", found, f"{way} in place of {option('log', True)}")
    return np.log1p(reads) - depths[:, None]


def _with_covariates(study: Study, notes: Notes) -> pd.Series | None:
    """Check and note the covariates, and give the groups, which keep a covariate's pairs whole."""
    if study.covariates is None:
        return study.groups
    if cause := design.refusal(study, study.covariates):
        notes.stop(cause)
    kinds = (
        f"{quote(name)} ({'a number' if known is None else f'{len(known)} categories'})"
        for name, known in design.find_levels(study.covariates).items()
    )
    notes.say(f"Adjusted for {', '.join(kinds)}, as learned from the training samples.")
    if study.groups is not None or not (names := design.subjects_among(study.covariates)):
        return study.groups
    notes.say(f"Samples with the same {quote(names[0])} are compared with each other.")
    return grouped_by(study.covariates[names[0]].str.casefold(), False, notes)


def _with_copies(study: Study, notes: Notes) -> pd.Series | None:
    before = np.arange(len(study.X)) if study.groups is None else pd.factorize(study.groups)[0]
    after = group_copies(study.X.to_numpy(), before)
    joined = pd.Series(before).groupby(after).transform("nunique").to_numpy() > 1
    if not joined.any():
        return study.groups
    notes.say(
        f"Samples with exactly the same values stay together in every split, and count as one: "
        f"{listing(study.X.index[joined])}."
    )
    return pd.Series(after, study.X.index, name="copies")


def _check_enough(study: Study) -> None:
    """The list needs two independent samples a class. Validation, if any, needs more."""
    units = study.X.index.to_series() if study.groups is None else study.groups
    noun = "samples" if study.groups is None else f"values of {quote(study.groups.name)}"
    if study.task != "classes":
        if units.nunique() < LEAST_TO_LIST:
            raise InputError(f"{LEAST_TO_LIST} {noun} are needed, and there are {units.nunique()}")
        return
    sizes = units.groupby(study.y, observed=True).nunique()
    if len(sizes) > MAX_CLASSES:
        raise InputError(f"the limit is {MAX_CLASSES} classes, and this study has {len(sizes):,}")
    if len(rare := sizes.index[sizes < 2]):
        raise InputError(
            f"each class needs at least 2 {noun}, and {quote(rare[0])} has 1: relabel the samples "
            f"{listing(study.y.index[study.y.isin(rare)])}, or name them in {option('drop')}"
        )
