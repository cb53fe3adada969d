"""What the fit to all samples does with its variables, as tables under the study's own names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gradlearn._outcome import Outcome
from gradlearn.answers.effects import effect_curves, interactions
from gradlearn.answers.surface import scores, spread_rows
from gradlearn.estimators.fixed import FixedEstimator
from gradlearn.study.observed import one_column
from gradlearn.study.procedure import Procedure
from gradlearn.trust.performance import Performance

# Curves and pairs average over a sample of the rows that holds about so many values.
CURVE_VALUES, PAIR_VALUES, LEAST_ROWS = 400_000, 100_000, 50


@dataclass(frozen=True)
class Fit:
    """A fitted `procedure`, with the input `X` and the `outcome` that it was fitted to.

    A table of samples begins with their `observed` columns.
    """

    procedure: Procedure
    X: pd.DataFrame
    outcome: Outcome
    observed: pd.DataFrame

    @cached_property
    def prepared(self) -> np.ndarray:
        """What the procedure's model saw."""
        return self.procedure.prepared(self.X)

    def columns(self, rows: pd.DataFrame) -> pd.Index:
        """The model's columns for these rows of the ranking; a categorical variable has several."""
        owners = self.procedure.kept_owners
        positions = [j for variable in rows["feature"] for j in np.flatnonzero(owners == variable)]
        return self.procedure.kept_names[positions]

    def leading(self, listed: pd.DataFrame) -> pd.DataFrame:
        """The values of listed variables; of a categorical one, only the level that it names."""
        level = listed.get("level", pd.Series("", listed.index))
        columns = pd.Index(listed["feature"] + ("=" + level).where(level != "", ""))
        # Times are drawn by groups of values, and the treated and untreated must stay two groups.
        values = self._values(columns, adjusted=self.outcome.kind != "survival")
        return pd.concat([self.observed, values], axis=1)

    def z_scores(self, columns: pd.Index) -> pd.DataFrame:
        """With the samples in order of their outcome."""
        values, y = self._values(columns), one_column(self.outcome, "").set_axis(self.X.index)
        scores = pd.concat([self.observed, (values - values.mean()) / values.std()], axis=1)
        return scores.loc[y.sort_index().sort_values(kind="stable").index]

    def gradients(self, columns: pd.Index) -> pd.DataFrame:
        """A row for each sample, or for each sample and class if there are over two classes."""
        model, index = self.procedure.model_, self.X.index
        positions = self.procedure.kept_names.get_indexer(columns)
        # In pieces, because all gradients together are larger than the table.
        pieces = np.array_split(self.prepared, -(-len(index) // 200))
        slopes = np.concatenate([model.gradient(piece)[..., positions] for piece in pieces])
        if slopes.ndim == 3:
            index = pd.MultiIndex.from_product([index, model.classes_], names=["sample", "class"])
        elif self.outcome.classes and model.classes_[1] == self.outcome.reference:
            slopes = -slopes
        return pd.DataFrame(slopes.reshape(len(index), -1), index, columns)

    def curves(self, variables: pd.Series, *, refits: bool = True) -> pd.DataFrame:
        """One curve a variable: of a categorical one, that of its most important level.

        A fixed estimator's bands cost a self-tuned fit; without `refits` it has none.
        """
        model, names = self.procedure.model_, self.procedure.kept_names
        importances = pd.Series(model.feature_importances_).groupby(self.procedure.kept_owners)
        columns = [int(importances.get_group(name).idxmax()) for name in variables]
        if isinstance(model, FixedEstimator) and not refits:
            model = model.without_training_rows()
        rows, reference = self._rows(CURVE_VALUES), self.outcome.reference
        curves = effect_curves(model, rows, columns, reference=reference)
        return curves.assign(feature=names[curves["feature"]])

    def pairs(self) -> pd.DataFrame:
        """`interactions` by variable, each also as a `share` of the prediction's variance."""
        model, owners = self.procedure.model_, self.procedure.kept_owners
        pairs = interactions(model, rows := self._rows(PAIR_VALUES))
        pairs = pairs.assign(a=owners[pairs["a"]], b=owners[pairs["b"]]).query("a != b")
        pairs = pairs.groupby(["a", "b"], as_index=False)["strength"].sum()
        variance = scores(model, spread_rows(rows)).var(axis=0).sum()
        pairs["share"] = pairs["strength"] / (variance or 1.0)
        return pairs.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    def loadings(self) -> pd.DataFrame:
        names = self.procedure.kept_names.rename("feature")
        per_unit, per_sd = (_by_direction(weights, names) for weights in self.procedure.loadings())
        return per_unit.join(per_sd.add_suffix("_per_sd"))

    def projection(self, performance: Performance | None) -> pd.DataFrame:
        """Each sample along the directions, and along those of a fit that never saw it.

        `performance.inspected` holds all samples' coordinates in each fold's fit. The linear map
        from those to the common axes is found from the fold's training samples.
        """
        seen = self.procedure.project(self.X)
        table, unseen = self.observed.join(_by_direction(seen, self.X.index)), np.empty_like(seen)
        if performance is None:
            return table
        for fold, own in enumerate(performance.inspected, start=1):
            held = performance.predictions["fold"].to_numpy() == fold
            own, centre = own - own[~held].mean(axis=0), seen[~held].mean(axis=0)
            mapping = np.linalg.lstsq(own[~held], seen[~held] - centre, rcond=1e-6)[0]
            unseen[held] = centre + own[held] @ mapping
        return table.join(_by_direction(unseen, self.X.index).add_prefix("held_out_"))

    def _values(self, columns: pd.Index, adjusted: bool = True) -> pd.DataFrame:
        """As the model sees them, or before the adjustment, but with their gaps."""
        positions = self.procedure.kept_names.get_indexer(columns)
        raw = self.procedure.normalised(self.X)[:, positions]
        values = self.prepared[:, positions] if adjusted else raw
        return pd.DataFrame(values, self.X.index, columns).mask(np.isnan(raw))

    def _rows(self, values: int) -> np.ndarray:
        return spread_rows(self.prepared, max(values // self.prepared.shape[1], LEAST_ROWS))


def _by_direction(values: np.ndarray, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(values, index).rename(columns=lambda k: f"direction_{k + 1}")
