"""`gradlearn predict`: apply a run's saved model to a second cohort."""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

from gradlearn.cli.options import add_reading, settings_of
from gradlearn.study.notes import InputError, listing

HEADER = b"sample,predicted"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", metavar="DIR", type=Path, help="the --out of gradlearn analyze")
    add("--out", metavar="FILE", type=Path, required=True, help="CSV file for the predictions")
    add("--target", metavar="COLUMN", help="the labels, if their column has another name here")
    add("--event", metavar="COLUMN[=VALUE]", help="a time's status, if named or coded otherwise")
    add("--impute", action="store_true", help="give missing variables and gaps the training means")
    add_reading(parser)


def run(args: argparse.Namespace) -> None:
    settings, out = settings_of(args), args.out.expanduser()
    _check_replaceable(out)
    # Imported here, so that --help and the refusals above do not wait for scikit-learn.
    from gradlearn._csv import write_table
    from gradlearn.study.cohort import apply_model, reading_options
    from gradlearn.study.reading.cohort import read_cohort
    from gradlearn.study.storage.folder import read_model

    saved = read_model(settings.pop("results").expanduser())
    impute, settings["target"] = settings.pop("impute"), args.target or saved.target
    options, fitted = reading_options(saved, settings), saved.procedure
    cohort = read_cohort(**options, covariates=[*fitted.columns.covariates], counts=fitted.counts)
    if cohort.y is None and (args.target or args.event):
        columns = listing(filter(None, [options["target"], options["event"]]))
        advice = "--target and --event name" if saved.event else "--target names"
        raise InputError(f"no sample has an outcome in {columns}: {advice} another column")
    predictions = apply_model(saved, cohort, impute, settings.get("accept"))
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:  # whole, or not at all
        write_table(predictions.table, Path(scratch, out.name))
        Path(scratch, out.name).replace(out)
    print(*predictions.notes, f"\nPredictions: {out}", sep="\n")
    _draw(predictions, out)


def _draw(predictions: Any, out: Path) -> None:
    """Put the scores' figure beside the predictions, in place of no file but an earlier one."""
    from gradlearn.plots.rendering import SIGNATURE, save

    figure = predictions.drawing and predictions.figure()
    for path in (out.with_name(f"{out.stem}-scores.{kind}") for kind in ("pdf", "png")):
        if path.is_file() and not path.is_symlink() and SIGNATURE.encode() in path.read_bytes():
            path.unlink()  # also if these predictions have no scores: it would pass for theirs
        if figure and os.path.lexists(path):
            print(f"Left {path} as it is, since gradlearn did not draw it.")
        elif figure:
            save(figure, path)
            print(f"Figure: {path}")


def _check_replaceable(out: Path) -> None:
    """Only earlier predictions may be overwritten: a slip must not cost anyone their data."""
    for parent in out.parents:
        if parent.exists() and not parent.is_dir():
            raise InputError(f"{parent} is not a folder: choose another --out")
    if out.is_file():
        with out.open("rb") as stream:
            if stream.read(len(HEADER)) not in (b"", HEADER):
                raise InputError(f"{out} exists and holds no predictions: choose another --out")
    elif out.exists():
        raise InputError(f"{out} is not a file: give --out a file name, such as predictions.csv")
