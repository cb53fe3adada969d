"""Try the candidates on folds that learn everything anew, and refit those that earn a weight."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from joblib import Parallel, delayed

from gradlearn.tuning.average import Member
from gradlearn.tuning.candidates import Learner, Observations
from gradlearn.tuning.columns import Warp
from gradlearn.tuning.folds import Folds
from gradlearn.tuning.kinds import KINDS, LINES, NATS, SCOUTS
from gradlearn.tuning.responses import Numbers, Rows
from gradlearn.tuning.weights import gain, weigh

# The most rows that the evidence sees in a fold, and in the final fit.
FOLD_ROWS, FINAL_ROWS = 400, 800
# After one fold, a candidate stops if it trails the leader by MARGIN * sqrt(rows) nats.
MARGIN = 2.5
# Several responses are emphasised if their noises differ by the first ratio, and up to the second.
UNEVEN_NOISE = 2.0, 100.0


@dataclass(frozen=True, eq=False)
class Trial:
    """A ``kind`` of candidate on one way to measure the ``columns``, and how it did when held out.

    Its held-out ``scores`` include the ``gain``.
    """

    kind: str
    columns: str
    cost: float
    gain: float
    scores: np.ndarray


@dataclass(eq=False)
class Search:
    """Holds the folds of some data, and the trials in the order in which they were made."""

    data: Observations
    warps: dict[str, Warp]
    folds: Folds
    parallel: Parallel
    progress: Callable[[], object]

    def __post_init__(self) -> None:
        self.held_out_rows = np.concatenate([test for _, test in self.folds])
        self.held_out = self.data.response.take(self.held_out_rows)
        self.trials: list[Trial] = []
        self.finished: list[Trial] = []
        self._learners: dict[tuple[str, int], Learner] = {}

    def _learner(self, columns: str, rows: Rows, *sizes: int) -> Learner:
        part = self.data.take(rows)
        part = replace(part, X=self.warps[columns](part.X))
        return Learner(part, "principal" in columns, *sizes)

    def _fold(self, kind: str, columns: str, fold: int) -> np.ndarray:
        train, test = self.folds[fold]
        if (columns, fold) not in self._learners:
            self._learners[columns, fold] = self._learner(columns, train, FOLD_ROWS, FOLD_ROWS)
        learner = self._learners[columns, fold]
        process = learner.fit(kind)
        return learner.data.response.null + process.mean(self.warps[columns](self.data.X[test]))

    def _cost(self, kind: str, columns: str) -> float:
        """The user's units are the first guess, since a wide spread may itself be informative."""
        first_guess = "given" if "given" in self.warps else "standardised"
        aspect = self.data.X.shape[1] / len(self.data.X)
        if "principal" in columns:  # among so few coordinates richness is no risk
            second = first_guess == "given" and columns == "principal"
            return KINDS["linear"].cost(aspect, other_columns=False) + NATS * second
        return KINDS[kind].cost(aspect, other_columns=columns != first_guess)

    def _trial(self, kind: str, columns: str, folds: list[np.ndarray]) -> Trial:
        scores = np.vstack(folds)
        held_out = self.held_out.take(slice(len(scores)))
        factor = gain(scores - held_out.null, held_out)
        scores = held_out.null + factor * (scores - held_out.null)
        return Trial(kind, columns, self._cost(kind, columns), factor, scores)

    def _total(self, trial: Trial, rows: int | None = None) -> float:
        """The loss on the first held-out ``rows``, and their share of the cost."""
        scores = trial.scores[:rows]
        share = len(scores) / len(self.held_out_rows)
        return self.held_out.take(slice(rows)).loss(scores) + share * trial.cost

    def _leader(self) -> Trial:
        return min(self.finished, key=self._total)

    def _hopeless(self, trial: Trial) -> bool:
        rows = len(trial.scores)
        return self._total(trial, rows) > self._total(self._leader(), rows) + MARGIN * rows**0.5

    def attempt(self, kind: str, columns: str) -> None:
        if self.finished and self._cost(kind, columns) > self._total(self._leader()):
            return  # it would trail even with no loss at all
        if (columns, 0) not in self._learners:
            self._learners.clear()  # each holds a copy of X
        folds = [self._fold(kind, columns, 0)]
        trial = self._trial(kind, columns, folds)
        if not (self.finished and self._hopeless(trial)):
            others = range(1, len(self.folds))
            folds += self.parallel(delayed(self._fold)(kind, columns, fold) for fold in others)
            trial = self._trial(kind, columns, folds)
            self.finished.append(trial)
        self.trials.append(trial)
        self.progress()

    def run(self) -> None:
        """The scouts see every way to measure the columns, and the other kinds the best of them."""
        for columns in (way for way in self.warps if "principal" not in way):
            for kind in SCOUTS:
                self.attempt(kind, columns)
        columns = self._leader().columns
        for kind in (name for name in KINDS if name not in SCOUTS):
            if not (KINDS[kind].follows and self._leader().kind in LINES):  # nothing bends
                self.attempt(kind, columns)
        for columns in (way for way in self.warps if "principal" in way):
            self.attempt("euclidean", columns)
        if principal := [trial for trial in self.finished if "principal" in trial.columns]:
            self.attempt("dense", min(principal, key=self._total).columns)

    @cached_property
    def weights(self) -> dict[Trial, float]:
        """The trials that make up the average."""
        scores = np.array([trial.scores for trial in self.finished])
        costs = np.array([trial.cost for trial in self.finished])
        picks = np.array([KINDS[t.kind].picks or "principal" in t.columns for t in self.finished])
        weights = weigh(scores, costs, picks, self.held_out)
        return {t: w for t, w in zip(self.finished, weights.tolist(), strict=True) if w}

    @property
    def scores(self) -> np.ndarray:
        """The average's, on the held-out rows."""
        return np.sum([weight * trial.scores for trial, weight in self.weights.items()], axis=0)

    @property
    def nats(self) -> float:
        """The log likelihood that the average gains over a constant, on the held-out rows."""
        constant = np.broadcast_to(self.held_out.null, self.scores.shape)
        return self.held_out.loss(constant) - self.held_out.loss(self.scores)

    def refit(self, n_centres: int) -> Iterator[Member]:
        """Fit the trials that have a weight to all rows."""
        self._learners.clear()
        for columns in dict.fromkeys(trial.columns for trial in self.weights):
            learner = self._learner(columns, slice(None), FINAL_ROWS, n_centres)
            for t in (trial for trial in self.weights if trial.columns == columns):
                yield Member(self.weights[t], t.gain, self.warps[columns], learner.fit(t.kind))


def searched(data: Observations, *settings: Any) -> Search:
    """A finished ``Search``. The first shows how noisy each of several responses is."""
    (search := Search(data, *settings)).run()
    if isinstance(search.held_out, Numbers):
        noises = search.held_out.noises(search.scores)
        if noises.max() > UNEVEN_NOISE[0] * noises.min():
            emphasis = noises.clip(noises.max() / UNEVEN_NOISE[1]) ** -0.5
            response = Numbers(cast(Numbers, data.response).Y, emphasis / emphasis.mean())
            (search := Search(replace(data, response=response), *settings)).run()
    return search
