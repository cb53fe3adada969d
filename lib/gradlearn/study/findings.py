"""What an analysis found, whether it was just made or is read from a results folder."""

import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from gradlearn.study.cohort import Predictions, apply_model, reading_options
from gradlearn.study.notes import CHECK, InputError
from gradlearn.study.procedure import SavedModel
from gradlearn.study.reading.cohort import make_cohort
from gradlearn.study.report import document, figures, tables
from gradlearn.study.results import Results
from gradlearn.study.storage.folder import NoModelError, read_model, read_results, write_folder


@dataclass(frozen=True, repr=False, eq=False)
class Findings(Results):
    """The result of `analyze`. Jupyter shows it as the report, and `print` gives its conclusions.

    Attributes
    ----------
    record : dict
        The settings, notes and verdicts, as in ``settings.json``.
    tables : dict of DataFrames
        Each CSV file of a results folder, under a name such as ``"predictions"``.
    graph : networkx.Graph or None
        As in ``graph.graphml``, whether or not it passed its check.
    """

    _saved: SavedModel | InputError  # why a folder's model cannot be used, which spoils no table

    @property
    def model(self) -> Any:
        """The fitted estimator. It takes the variables as prepared; `predict` takes them raw."""
        return self._usable().procedure.model_

    def figure(self, name: str, width: float | None = None, **look: Any) -> Figure:
        """Draw ``figures/NAME.pdf`` anew from its numbers, in a style that it keeps when saved.

        ``width`` is in inches, and panels that no longer fit side by side are rearranged. The other
        options are ``font``, ``font_size``, ``palette``, ``without``, ``panel`` and ``ax``, as in
        `compendium.draw_figure`.
        """
        return figures.draw(self, name, width=width, **look)

    def predict(self, X: Any, **options: Any) -> pd.DataFrame:
        """Predict new samples, given as raw as those that were analysed.

        Variables are matched by name. Any covariates are looked up in ``covariates``, in the sample
        sheet ``samples`` or in X. With ``impute``, missing variables and gaps take their training
        means. ``id_column``, ``missing`` and ``accept`` are as in `analyze`.

        The result has the columns of ``gradlearn predict``: ``predicted``, and each class's
        probability or the chances of survival. Whatever that command would flag with "Check:" is a
        warning.
        """
        table = self._applied(X, None, **options).table
        if labels := self.record.get("labels"):
            table["predicted"] = table["predicted"].map(labels)
        is_whole = isinstance(X, pd.DataFrame) and len(X) == len(table)
        return table.set_axis(X.index) if is_whole and not options.get("id_column") else table

    def score(self, X: Any, y: Any, **options: Any) -> Predictions:
        """Predict a second cohort whose outcomes y are known, as ``gradlearn predict`` does.

        Printing the result gives the scores. It also has a ``table`` and a ``figure(width)``. The
        options are those of `predict`, and for a time to an event, ``event`` as in `analyze`.
        """
        return self._applied(X, y, **options)

    def save(self, folder: str | Path) -> None:
        """Write the results folder of ``gradlearn analyze``.

        An earlier run's files are replaced, all at once, unless you have edited one of them.
        """
        model = None if isinstance(self._saved, NoModelError) else self._usable()
        write_folder(self, model, Path(folder).expanduser())

    def summary(self) -> str:
        """What the command prints: the conclusions, and the top of the list or of the ranking."""
        lines = self.conclusions() + ([] if self.graph is None else [self.graph.graph["verdict"]])
        if len(self.listed) or self.record["signal"]:
            top = tables.listed if len(self.listed) else tables.ranked
            lines += ["", tables.as_text(top(self, 10))]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return document.body(self, partial(document.picture, self), links=False)

    def _usable(self) -> SavedModel:
        if isinstance(self._saved, InputError):
            raise self._saved
        return self._saved

    def _applied(self, X: Any, y: Any, impute: bool = False, **given: Any) -> Predictions:
        saved = self._usable()
        options = reading_options(saved, given) | ({"event": None} if y is None else {})
        cohort = make_cohort(X, y=y, adjusted=list(saved.procedure.columns.covariates), **options)
        if y is not None and cohort.y is None and saved.event:
            raise InputError("no sample has both a time and a status: give y and event")
        predictions = apply_model(saved, cohort, impute, given.get("accept"))
        for note in predictions.notes:
            if note.startswith(CHECK):
                warnings.warn(note, stacklevel=3)
        return predictions


def load_findings(folder: str | Path) -> Findings:
    """Open a results folder that any version of gradlearn wrote. No code in it is run.

    All is read at once, so the findings stay as they are whatever becomes of the folder.
    """
    results = read_results(folder := Path(folder).expanduser())
    try:
        saved: SavedModel | InputError = read_model(folder)
    except InputError as error:
        saved = error
    return Findings(results.record, results.tables, results.graph, saved)
