"""Another study's files, in the form in which the leukemia and prostate chapters take a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from gradlearn.datasets.studies import ExpressionStudy
from gradlearn.study.notes import InputError, Notes, count, listing, quote
from gradlearn.study.reading.counts import CountScale, check_counts, least_samples
from gradlearn.study.reading.names import REPEAT, read_names
from gradlearn.study.reading.study import read_study
from gradlearn.study.reading.words import spelled_like


def load_expression(
    table: str | Path | Sequence[str | Path],
    target: str | None = None,
    *,
    classes: Sequence[object] | Mapping[object, str] = (),
    names: str | Path | None = None,
    split: str | None = None,
    log: bool = False,
    counts: bool = False,
    random_state: int = 0,
    **reading: Any,
) -> ExpressionStudy:
    """Read an expression study with classes from any files that `read_study` can read.

    Missing values are filled with their gene's median, and genes that never vary are left out.
    ``samples`` has ``label``, ``stage`` (the class's place in ``classes``), ``group`` and
    ``split``.

    Parameters
    ----------
    table, target
        The file or files of measurements, and the column or sample field that holds the classes.
    classes : list or mapping
        The classes to keep, from the earliest stage to the latest. A mapping also renames them,
        and merges those that get one name. Two classes need no order.
    names : path, optional
        A table that gives each probe's gene. By default the table's own descriptions serve.
    split : str, optional
        A sample field that says "train" or "test". By default a random third is for testing.
    log : bool
        Take log2(1 + x) of the values.
    counts : bool
        The values are RNA-seq counts: leave out the barely read genes, and take the logarithm
        of the counts per million.
    random_state : int
        Decides the random third.
    **reading
        Passed to `read_study`, such as ``samples`` for a sample sheet, or ``groups``.
    """
    if isinstance(classes, str):
        raise InputError(f"classes must be a list, such as [normal, tumour], not {quote(classes)}")
    if "covariates" in reading:
        raise InputError("covariates are not removed here: `gradlearn analyze` does that")
    labels = classes.values() if isinstance(classes, Mapping) else classes
    renamed = {str(old): str(new) for old, new in zip(classes, labels, strict=True)}
    if split:  # as a covariate it is set aside, whether it stands in the table or in the sheet
        reading["covariates"] = split
    read = read_study(table, target, task="classes", classes=list(renamed), **reading)
    notes = Notes(read.notes)
    genes = read.X.drop(columns=list(read.indicators))

    samples = _classes(pd.Series(read.y, dtype=object), renamed)
    samples["group"] = samples.index if read.groups is None else read.groups
    samples["split"] = _split(read.covariates) if split else _third(samples, random_state)

    X = _on_a_log_scale(genes, samples["stage"].to_numpy(), log, counts, notes)
    varies = X.max() > X.min()
    notes.left_out("variable", X.columns[~varies], " with a single value")
    X = X.loc[:, varies]
    if gaps := int(X.isna().to_numpy().sum()):
        notes.say(f"Filled {count(gaps, 'missing value')} with the variable's median.")
        X = X.fillna(X.median())

    found = read.descriptions[X.columns]
    if names:
        found, said = read_names(names, list(X.columns), encoding=reading.get("encoding"))
        notes.lines += said
    ids = X.columns.to_series()
    bare = ids.str.replace(REPEAT, "", regex=True)
    features = found.mask(found == "", bare.where(bare.isin(read.X.columns), ids)).to_frame("name")
    return ExpressionStudy(X, samples, features, tuple(notes.lines))


def _classes(labels: pd.Series, renamed: dict[str, str]) -> pd.DataFrame:
    if not renamed:
        renamed = {label: label for label in sorted(set(labels))}
        if len(renamed) > 2:
            raise InputError(f"give `classes`, in order of stage, from {listing(set(labels), 12)}")
    labels = labels.map(lambda label: renamed[spelled_like(label, renamed) or label])
    order = list(dict.fromkeys(renamed.values()))
    return pd.DataFrame({"label": labels, "stage": labels.map(order.index)})


def _split(field: pd.DataFrame) -> pd.Series:
    cells = field.iloc[:, 0].map(str)
    sides = cells.str.lower().str.extract(r"^\s*(train|test)", expand=False)
    if sides.isna().any() or sides.nunique() < 2:
        raise InputError(f"split {listing(field)} must say train or test, and has {listing(cells)}")
    return sides


def _third(samples: pd.DataFrame, random_state: int) -> np.ndarray:
    folds = StratifiedGroupKFold(3, shuffle=True, random_state=random_state)
    _, test = next(folds.split(samples, samples["stage"], samples["group"]))
    return np.where(np.isin(range(len(samples)), test), "test", "train")


def _on_a_log_scale(
    X: pd.DataFrame, stages: np.ndarray, log: bool, counts: bool, notes: Notes
) -> pd.DataFrame:
    if counts:
        check_counts(X, notes)
        scale = CountScale.learn(X.to_numpy(), least_samples(stages, True))
        notes.say(f"Took log counts per million of {scale.expressed.sum():,} expressed genes.")
        return pd.DataFrame(scale.apply(X.to_numpy()), X.index, X.columns[scale.expressed])
    if log:
        if X.min(axis=None) < 0:
            raise InputError("`log` needs values of at least 0: are these logarithms already?")
        return np.log2(1 + X)
    if X.max(axis=None) > 1000:
        notes.check("the values exceed 1,000 and are not logged. Set `log` or `counts`.")
    return X
