"""A study's plain results, which figures, report and folder take: a record, tables and a graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import pandas as pd

from gradlearn._outcome import Outcome
from gradlearn.study.notes import CHECK, count, quote
from gradlearn.study.observed import outcome_in
from gradlearn.study.record import FIGURES
from gradlearn.trust.performance import Performance


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """`Findings` describes the fields."""

    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    graph: nx.Graph | None

    @property
    def ranking(self) -> pd.DataFrame:
        """``ranking.csv``: each variable's importance and test, the most important first."""
        return self.tables["ranking"]

    @property
    def listed(self) -> pd.DataFrame:
        """The rows of `ranking` that are listed at the false discovery rate, strongest first."""
        if "q_value" not in self.ranking:
            return self.ranking.head(0)
        listed = self.ranking[self.ranking["q_value"] <= self.record["settings"]["fdr"]]
        return listed.sort_values("p_value", kind="stable")

    @property
    def notes(self) -> list[str]:
        """What was read and done. Those that begin with "Check:" need a second look."""
        return self.record["notes"]

    @property
    def checks(self) -> list[str]:
        return [note for note in self.notes if note.startswith(CHECK)]

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return [name for name in FIGURES if f"figures/{name}" in self.tables]

    @property
    def facts(self) -> dict[str, Any]:
        """The part of the record that describes the study and its resampling."""
        return self.record["study"]

    @cached_property
    def performance(self) -> Performance | None:
        """The held-out ``table`` and ``predictions``; None if the study was too small to split."""
        if "performance" not in self.tables:
            return None
        return Performance(
            self.tables["performance"].set_index("method"),
            self.tables["predictions"].set_index("sample"),
            self.record["signal"],  # as judged by the run, and not anew by a later release
            self.record["verdict"],
            self.facts["enough_samples"],
            bool(self.facts["covariates"]),
        )

    @cached_property
    def outcome(self) -> Outcome:
        """In the order of the rows of ``projection.csv``."""
        return self.outcome_in(self.tables["projection"])

    def outcome_in(self, table: pd.DataFrame) -> Outcome:
        classes, reference = self.facts["classes"], self.facts["reference"]
        return outcome_in(table, self.record["task"], classes, reference)

    @cached_property
    def labels(self) -> dict[str, str]:
        """By id, the names that variables were given, each with its id after it."""
        pairs = zip(self.ranking["feature"], self.ranking.get("name", []), strict=False)
        return {key: f"{name} ({key})" for key, name in pairs if name}

    @property
    def are_logs(self) -> bool:
        return any(self.record["settings"].get(option) for option in ("counts", "log"))

    def conclusions(self) -> list[str]:
        """The list and the verdict on prediction, in a sentence or two each."""
        verdict = self.record["verdict"]
        if self.performance is not None and not self.record["signal"]:
            verdict += (
                " The list stands on its own tests; do not interpret the ranking or the directions."
                if len(self.listed)
                else " Do not interpret the variables, directions or graph."
            )
        return [self._list_in_words(), verdict] if "q_value" in self.ranking else [verdict]

    def _list_in_words(self) -> str:
        found, tested = len(self.listed), f"{len(self.ranking):,} tested"
        rate = self.record["settings"]["fdr"]
        level = f"the outcome at a false discovery rate of {100 * rate:g}%"
        if self.facts["covariates"]:
            level += f", given {', '.join(map(quote, self.facts['covariates']))}"
        if not found:
            return (
                f"No variable is listed: none of the {tested} goes with {level}. That does not "
                "show that none matters."
            )
        return (
            f"{count(found, 'variable')} listed: of the {tested}, "
            f"{'these go' if found > 1 else 'this one goes'} with {level}. On average, at most "
            "that share of such a list is there by chance."
        )

    def __repr__(self) -> str:
        return "\n".join([*self.conclusions(), *self.checks])
