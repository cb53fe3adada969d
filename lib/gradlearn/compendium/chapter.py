"""Telling: what a chapter's notebook needs to show its figures and state its findings."""

import contextlib
import inspect
import json
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display

from gradlearn.compendium import tables
from gradlearn.compendium.scripts import load_script, project_root

# Set by the workflow, which puts the figures in afterwards, so that restyling starts no kernel.
DRAW_LATER = "GRADLEARN_DRAW_LATER"
NOT_FOUND = "Not found in this run"


@dataclass(frozen=True)
class Finding:
    """A claim with its test, as a function in ``notebooks/claims/`` yields it.

    Parameters
    ----------
    claim : str
        What was found, as a sentence.
    evidence, baseline, published : str
        Sentences on this run's numbers, on a simple method's, and on those in the literature.
    holds : bool
        The test of the claim against this run. If it fails, the heading says so.
    key : bool
        Whether the finding goes on the page of results.
    """

    claim: str
    evidence: str
    _: KW_ONLY
    holds: bool
    baseline: str = ""
    published: str = ""
    key: bool = False


class Chapter:
    """A notebook's access to its tables, figures and findings.

    Sweeps that were measured with the same parameters are used as they are, whether they are in
    ``output_dir`` or committed. Otherwise they are measured now, into ``output_dir``. The tables of
    the notebook's own fits are made afresh each time that it shows them.

    Parameters
    ----------
    name : str
        The chapter, whose scripts are ``NAME.py`` in ``notebooks/measure/``, ``draw/`` and
        ``claims/``.
    parameters : mapping
        The notebook's parameters, ``output_dir`` among them; ``globals()`` will do.
    """

    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        self.name, self.folder = name, Path(parameters["output_dir"]).absolute()
        self._variables = parameters
        self._findings: dict[str, dict[str, Any]] = {}
        wanted = tables.measured_with(name, parameters)
        if not (os.environ.get(DRAW_LATER) and wanted):  # or else the workflow has just measured
            self._provide_tables(wanted)
        tables.start_notebook(self.folder, _settings(parameters))
        (self.folder / f"{tables.FINDINGS}.csv").unlink(missing_ok=True)

    def has(self, name: str) -> bool:
        """Tell whether this run made a table: a study may lack what a section needs."""
        return name in tables.read_index(self.folder)["tables"]

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the measured tables."""
        if name not in (known := tables.read_index(self.folder)["tables"]):
            raise ValueError(f"No table {name!r} was measured. There are: {', '.join(known)}.")
        return tables.read_table(self.folder, name)

    def tabulate(self, name: str, /, *fits: Any, **named: Any) -> None:
        """Save the tables that the measuring script's function ``name`` yields for these fits."""
        with contextlib.chdir(project_root()):
            made = list(self._function("measure", name)(*fits, **named))
        tables.add_from_notebook(made, self.folder)

    def show(self, name: str, /, *fits: Any, **named: Any) -> None:
        """Show a figure with its caption, and save it as PDF and PNG.

        Any further arguments are the fits and data that it is to show, and go to `tabulate` first.
        """
        if fits or named:
            self.tabulate(name, *fits, **named)
        if os.environ.get(DRAW_LATER):
            display({"text/plain": name}, raw=True, metadata={"figure": name})
            return
        from gradlearn.compendium import figures

        functions = figures.drawing_functions(self.folder)
        if name not in functions:
            raise ValueError(
                f"There is no figure {name!r}, or an earlier cell has yet to make its tables. "
                f"There are: {', '.join(functions)}."
            )
        pdf, png = self.folder / f"{name}.pdf", self.folder / f"{name}.png"
        figure = figures.render(functions[name], self.folder, [pdf, png])
        display(Image(png.read_bytes(), width=round(120 * figure.get_figwidth()), alt=name))
        self.say(f"**Figure.** {figures.caption(functions[name], self.folder)}")

    def state(self, name: str) -> None:
        """Show what the claims script's function ``name`` yields: a `Finding`, prose or a table.

        Each of the function's arguments names a table, or else a parameter of the notebook.
        """
        function, known = self._function("claims", name), tables.read_index(self.folder)["tables"]
        arguments = {
            key: self._variables[key]
            if key in self._variables and key not in known
            else self.table(key)
            for key in inspect.signature(function).parameters
        }
        for item in function(**arguments):
            if isinstance(item, Finding):
                self.finding(**vars(item))
            elif isinstance(item, str):
                self.say(item)
            else:
                display(item)

    def say(self, markdown: str) -> None:
        """Show prose that holds numbers from the run."""
        display(Markdown(markdown))

    def finding(
        self,
        claim: str,
        evidence: str,
        *,
        holds: bool,
        baseline: str = "",
        published: str = "",
        key: bool = False,
    ) -> None:
        """State a finding, and add it to ``results.csv``. The arguments are those of `Finding`."""
        claim = claim.rstrip(".")
        self._findings[claim] = {  # a cell run twice replaces its row
            "claim": claim,
            "published": published,
            "ours": evidence,
            "baseline": baseline,
            "verdict": "Found" if holds else NOT_FOUND,
            "key": key,
        }
        frame = pd.DataFrame(self._findings.values())
        tables.write_table(frame, self.folder / f"{tables.FINDINGS}.csv")
        heading = f"**{claim}.**" if holds else f"**{NOT_FOUND}:** “{claim}.”"
        text = f"> {heading} {evidence} {baseline}".rstrip()
        self.say(text + (f"\n>\n> *In the literature:* {published}" if published else ""))

    def _function(self, part: str, name: str) -> Callable[..., Any]:
        if not callable(function := getattr(load_script(part, self.name), name, None)):
            raise ValueError(f"notebooks/{part}/{self.name}.py has no function {name!r}.")
        return function

    def _provide_tables(self, wanted: dict[str, Any]) -> None:
        for folder in (self.folder, tables.measured_runs().get(self.name, self.folder)):
            if wanted and tables.read_index(folder).get("parameters") == wanted:
                if folder != self.folder:
                    self.folder.mkdir(parents=True, exist_ok=True)
                    for path in tables.table_files(folder):
                        shutil.copyfile(path, self.folder / path.name)
                return
        tables.measure(self.name, self.folder, wanted)


def _settings(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the parameters, for the captions: so far a notebook has no other plain values."""
    plain = {
        name: value
        for name, value in variables.items()
        if isinstance(value, int | float | str | list | tuple | None)
        and not name.startswith("_")
        and name not in ("In", "output_dir")
    }
    return json.loads(json.dumps(plain, default=lambda value: type(value).__name__))
