"""Apply a saved model to a second cohort, prepared as the first was."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gradlearn.plots.rendering import render
from gradlearn.study.curves import round_times
from gradlearn.study.design import in_one_case
from gradlearn.study.notes import InputError, Notes, count, listing, option, quote
from gradlearn.study.observed import observed_columns, outcome_in
from gradlearn.study.options import Options
from gradlearn.study.preparation import check_gaps
from gradlearn.study.procedure import Procedure, SavedModel
from gradlearn.study.reading.cohort import Cohort
from gradlearn.study.reading.counts import check_counts
from gradlearn.study.recoding import measurements
from gradlearn.study.report import figures
from gradlearn.study.scores import SCORES

# A cohort is on another scale if this share of the variables, or of their importance, is.
OFF_SCALE = 0.05
SPREAD_RATIO = 5
LEAST_FOR_SPREAD = 10


@dataclass(frozen=True, repr=False, eq=False)
class Predictions:
    """A cohort's predictions by sample, and `notes` that end with its scores if it has labels."""

    table: pd.DataFrame
    notes: list[str]
    drawing: Callable[[], Figure] | None

    def figure(self, width: float | None = None, **look: Any) -> Figure:
        """The predictions against the labels. The options are those of `Findings.figure`."""
        if self.drawing is None:
            raise InputError("no sample has a label that the model knows, so there is no figure")
        return render(self.drawing, width=width, **look)

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def reading_options(saved: SavedModel, given: Mapping[str, Any]) -> dict[str, Any]:
    """The caller's options for reading a cohort, and what the reader must know of the study."""
    if (event := given.get("event")) is not None and saved.event is None:
        raise InputError(f"{option('event')} is for times, and {quote(saved.target)} is none")
    options, columns = Options.of(given), saved.procedure.columns
    categories = {name: known for name, known in columns.covariates.items() if known}
    return {
        **given,
        **{name: (*own, *getattr(options, name)) for name, own in saved.reading.items()},
        "variables": columns.names,
        "categories": saved.categories | categories,
        "numeric": [name for name in columns.covariates if name not in categories],
        "event": saved.event if event is None else event,
        "task": saved.task,
        "classes": saved.classes,
    }


def apply_model(saved: SavedModel, cohort: Cohort, impute: bool, accept: Any) -> Predictions:
    fitted, columns = saved.procedure, saved.procedure.columns
    notes = Notes(list(cohort.notes))
    _check_missing(saved, cohort, impute, notes)
    if not saved.validated:
        notes.check("the model's own study was too small to show whether it can predict.")
    if fitted.counts:
        check_counts(measurements(cohort.X, columns.indicators), notes)
    values = saved.recoding.apply(cohort.X, columns.indicators, notes)
    seen, doubtful = fitted.adjust(X := columns.join(values, cohort.covariates))
    _check_batches(saved, cohort, doubtful, "batch" in Options(accept=accept).accept, notes)
    # Adjusted, so that a batch whose shift has been removed raises no alarm.
    _check_scale(saved, np.where(np.isnan(fitted.normalised(X)), np.nan, seen), notes)

    table, drawing = _predictions(fitted, X), None
    if cohort.y is not None:
        table = table.assign(**observed_columns(cohort.y).set_axis(table.index))
        known = table.dropna(subset="observed")
        if len(known := known[known["observed"].isin(saved.classes)] if saved.classes else known):
            outcome = outcome_in(known, saved.task, saved.classes, saved.reference)
            notes.lines += SCORES[saved.task](known, outcome)
            drawing = partial(figures.cohort, known, outcome, saved.target)
    return Predictions(table, notes.lines, drawing)


def _predictions(fitted: Procedure, X: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame({"predicted": fitted.predict(X)}, X.index)
    if hasattr(fitted, "predict_proba"):
        table[[f"probability_{label}" for label in fitted.classes_]] = fitted.predict_proba(X)
    if hasattr(fitted, "predict_survival"):
        if fitted.columns.covariates:
            table["covariates"] = fitted.covariates_part(X)
        times = round_times(fitted.baseline_[0][-1])[1:]
        table[[f"survival_{time:g}" for time in times]] = fitted.predict_survival(X, times)
    return table


def _check_missing(saved: SavedModel, cohort: Cohort, impute: bool, notes: Notes) -> None:
    """Only what the model uses can be missing: a gene that was filtered out is not."""
    fitted = saved.procedure
    owners = fitted.kept_owners
    absent = owners.isin(cohort.absent)
    if absent.any():
        importances = fitted.model_.feature_importances_[absent]
        names = owners[absent][np.argsort(-importances, kind="stable")].unique()
        found = (
            f"the table lacks {len(names):,} of the model's {owners.nunique():,} variables, with "
            f"{importances.sum():.1%} of its importance: {listing(names, 10)}"
        )
        if not impute:
            raise InputError(f"{found}; {option('impute', True)} gives them their training means")
        notes.check(f"{found}. They take their training means.")
    present = cohort.X.iloc[:, fitted.kept_[~absent]]
    if imputed := check_gaps(present, fitted.columns.indicators, impute or saved.imputes):
        notes.say(f"{imputed}.")


def _check_scale(saved: SavedModel, values: np.ndarray, notes: Notes) -> None:
    """A variable is off scale if its median is out of the training range, or its spread unlike."""
    fitted = saved.procedure
    judged = ~np.isnan(values).all(axis=0) & (saved.quantiles[0] < saved.quantiles[-1])
    judged &= fitted.columns.measured[fitted.kept_]
    least, lower, _, upper, most = saved.quantiles[:, judged]
    new = pd.DataFrame(values[:, judged]).quantile(np.linspace(0, 1, 5)).to_numpy()
    few = len(values) < LEAST_FOR_SPREAD
    slack = (most - least) / 2 if few else 0.0  # a lone sample may well be extreme
    off = (new[2] < least - slack) | (new[2] > most + slack)
    if not few:
        off |= new[3] - new[1] > SPREAD_RATIO * (most - least)
        off |= SPREAD_RATIO * (new[4] - new[0]) < upper - lower
    importances = fitted.model_.feature_importances_[judged]
    if off.any() and max(off.mean(), importances[off].sum()) > OFF_SCALE:
        order = np.flatnonzero(off)[np.argsort(-importances[off], kind="stable")]
        names = fitted.kept_names[judged][order]
        j = order[0]
        notes.check(
            f"the values of {count(len(names), 'variable')} lie on another scale than in "
            f"training: {listing(names)}. As prepared, {quote(names[0])} runs from "
            f"{new[0, j]:.3g} to {new[4, j]:.3g} here, and ran from {least[j]:.3g} to "
            f"{most[j]:.3g}. With other units or another normalisation, the predictions are wrong."
        )


def _check_batches(
    saved: SavedModel, cohort: Cohort, doubtful: np.ndarray, accepted: bool, notes: Notes
) -> None:
    """Name the covariates' new categories, and stop where one's shift cannot be known."""
    for k, (name, known) in enumerate(saved.procedure.columns.covariates.items()):
        if known is None or cohort.covariates is None:
            continue
        column = cohort.covariates[name]
        if doubtful[:, k].any() and not accepted:
            raise InputError(
                f"{quote(name)} is new in {listing(column[doubtful[:, k]])}, whose samples lack "
                "the usual mix of outcomes, so their shift cannot be told from their outcomes. "
                "Predict them together with samples of other outcomes from there, or take our "
                f"best estimate with {option('accept', ['batch'])}"
            )
        if len(new := column[~in_one_case(cohort.covariates)[name].isin(known)]):
            note = f"{quote(name)} has new values: {listing(new)}. The shift of each is estimated"
            if saved.procedure.batches_ is None:
                notes.check(f"{note} by its mean, which needs the usual mix of outcomes.")
            elif len(lone := new.drop_duplicates(keep=False)):
                notes.check(f"{note}, but a lone sample, as of {listing(lone)}, is not adjusted.")
            else:
                notes.say(f"{note} from its own samples and those of training.")
