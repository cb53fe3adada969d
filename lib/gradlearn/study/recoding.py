"""Clipping and logarithms: chosen once, without the target, and repeated for a second cohort."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, Notes, count, option, quote
from gradlearn.study.reading.study import Study


@dataclass(frozen=True)
class Recoding:
    """Clip to `low` and `high`, then take log2(x + offset) unless `offset` is None."""

    low: float
    high: float
    offset: float | None
    smallest: float  # of the positive values; a later zero takes its place if there is no offset

    @classmethod
    def choose(cls, study: Study, clip: list[float | None] | None, log: bool) -> Self:
        """Zeros need an offset: 1, unless that would flatten the values, as it does proportions.

        It is then a low quantile of the positive values: the fewer the zeros, the lower.
        """
        low, high = clip or (None, None)
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        if not log or len(study.indicators) == study.X.shape[1]:
            return cls(low, high, None, 0.0)
        values = measurements(study.X, study.indicators).to_numpy().clip(low, high)
        zeros, smallest = (values == 0).mean(), float(values.min(where=values > 0, initial=np.inf))
        offset = float(zeros > 0)
        if zeros and smallest < 1:
            small = np.quantile(values[values > 0], min(zeros, 0.1), method="lower")
            offset = min(offset, float(f"{small:.1g}"))
        return cls(low, high, offset, smallest)

    def apply(self, X: pd.DataFrame, indicators: dict[str, str], notes: Notes) -> pd.DataFrame:
        """Recode a table, and note each step. Indicators of categories stay 0 and 1."""
        clips = np.isfinite([self.low, self.high]).any()
        if not clips and self.offset is None:
            return X
        measured = measurements(X, indicators)
        values = measured.to_numpy().clip(self.low, self.high)
        if clips:
            changed = ((values != measured.to_numpy()) & ~np.isnan(values)).mean()
            limits = f"{self.low:g} to {self.high:g}"
            notes.say(f"Clipped to {limits}, which changed {changed:.1%} of the values.")
        if self.offset is not None:
            if (negative := values < 0).any():
                raise InputError(
                    f"{option('log', True)} meets {count(int(negative.sum()), 'negative value')}: "
                    f"{places(measured, negative)}; they may be logs already, or else set a floor "
                    f"with {option('clip')}"
                )
            shifted = f"Took log2(x + {self.offset:g}), as some values are 0."
            notes.say(shifted if self.offset else "Took log2(x).")
            values += self.offset
            if (zeros := values == 0).any():
                values[zeros] = self.smallest
                notes.check(
                    f"the training data had no zeros, so {count(int(zeros.sum()), 'zero')} "
                    f"here took their smallest value, {self.smallest:g}."
                )
            np.log2(values, out=values)
        recoded = pd.DataFrame(values, X.index, measured.columns, copy=False)
        return recoded.join(X[list(indicators)])[X.columns] if indicators else recoded


def measurements(X: pd.DataFrame, indicators: dict[str, str]) -> pd.DataFrame:
    return X.drop(columns=list(indicators)) if indicators else X


def one_column_each(X: pd.DataFrame, indicators: dict[str, str]) -> pd.DataFrame:
    """For counting gaps: a categorical variable's first indicator stands for it, under its name."""
    named = X.rename(columns=indicators) if indicators else X
    return named.loc[:, ~named.columns.duplicated()] if indicators else X


def places(X: pd.DataFrame, mask: np.ndarray) -> str:
    """Name the first three marked cells."""
    rows = np.flatnonzero(mask.any(axis=1))[:3]
    cells = [(i, j) for i in rows for j in np.flatnonzero(mask[i])[:3]][:3]
    named = [f"sample {quote(X.index[i])}, variable {quote(X.columns[j])}" for i, j in cells]
    return "; ".join(named) + ("; and more" if mask.sum() > 3 else "")
