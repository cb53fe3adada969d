"""Cox's partial likelihood for censored times, and Harrell's concordance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

RIDGE = 1e-4  # keeps a coefficient finite when its variable orders the events perfectly
MOST_STEPS = 50
TOLERANCE = 1e-9
NOBODY = 1e-150  # the least total risk, which an empty risk set has too


@dataclass(frozen=True)
class Cox:
    """The loss of log hazards f: the sum over events i of log(sum of exp(f_k), t_k >= t_i) - f_i.

    Tied events share one risk set, which is Breslow's rule. The times are sorted once, and all
    else is cumulative sums. Leading axes of f, of a design and of ``event`` hold separate problems.
    """

    time: np.ndarray
    event: np.ndarray

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.time, kind="stable")

    @cached_property
    def _ties(self) -> tuple[np.ndarray, np.ndarray]:
        """For each sample, the first and the last place of its time among the sorted times."""
        ordered = self.time[self._order]
        return ordered.searchsorted(self.time), ordered.searchsorted(self.time, "right") - 1

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each sample, the sum of the values at its time or later."""
        return values[..., self._order[::-1]].cumsum(axis=-1)[..., -1 - self._ties[0]]

    def _so_far(self, values: np.ndarray) -> np.ndarray:
        """For each sample, the sum of the values at its time or earlier."""
        return values[..., self._order].cumsum(axis=-1)[..., self._ties[1]]

    def _risks(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """exp(f) and its sum over each risk set, both over the largest exp(f)."""
        risks = np.exp(f - f.max(axis=-1, keepdims=True))
        return risks, self._at_risk(risks).clip(NOBODY)

    def loss(self, f: np.ndarray) -> np.ndarray:
        """The negative log partial likelihood."""
        totals = np.logaddexp.accumulate(f[..., self._order[::-1]], axis=-1)
        return (self.event * (totals[..., -1 - self._ties[0]] - f)).sum(axis=-1)

    def expected(self, f: np.ndarray) -> np.ndarray:
        """Each sample's cumulative hazard at its own time: the events expected of it."""
        risks, totals = self._risks(f)
        return risks * self._so_far(self.event / totals)

    def residuals(self, f: np.ndarray) -> np.ndarray:
        """The martingale residuals, observed minus expected events: minus the loss's gradient."""
        return self.event - self.expected(f)

    def information(self, f: np.ndarray, design: np.ndarray) -> np.ndarray:
        """F'HF for a design F (n, m), where H is the loss's Hessian, which is never formed."""
        risks, totals = self._risks(f)
        rows = design.swapaxes(-1, -2)
        means = self._at_risk(rows * risks[..., None, :]) * (self.event / totals)[..., None, :]
        weighted = rows * np.sqrt(self.expected(f))[..., None, :]
        return weighted @ weighted.swapaxes(-1, -2) - means @ means.swapaxes(-1, -2)

    def baseline(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct times of events, and Breslow's cumulative hazard H at each, for f = 0.

        A sample with log hazard f outlives such a time with probability exp(-H exp(f)).
        """
        events = np.flatnonzero(self.event)
        times, first = np.unique(self.time[events], return_index=True)
        hazards = self._so_far(self.event / self._risks(f)[1])
        return times, hazards[events[first]] * np.exp(-f.max())

    def fit(
        self, design: np.ndarray, offset: np.ndarray | float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The b that minimises the loss of ``offset + design @ b``, and its covariance.

        The design's columns should have a spread near one, for which the ridge is negligible.
        """
        b = np.zeros((*design.shape[:-2], design.shape[-1]))

        def hazards(b: np.ndarray) -> np.ndarray:
            return offset + (design @ b[..., None])[..., 0]

        def objective(b: np.ndarray) -> np.ndarray:
            return self.loss(hazards(b)) + RIDGE * (b**2).sum(axis=-1) / 2

        value = objective(b)
        for _ in range(MOST_STEPS):
            f = hazards(b)
            covariance = np.linalg.inv(self.information(f, design) + RIDGE * np.eye(b.shape[-1]))
            downhill = (self.residuals(f)[..., None, :] @ design)[..., 0, :] - RIDGE * b
            step = (covariance @ downhill[..., None])[..., 0]
            if (step * downhill).sum(axis=-1).max() < TOLERANCE:
                break
            while (worse := (reached := objective(b + step)) > value + TOLERANCE).any():
                step = np.where(worse[..., None], step / 2, step)
            b, value = b + step, reached
        return b, covariance


def survival_curves(
    baseline: tuple[np.ndarray, np.ndarray], f: np.ndarray, times: ArrayLike
) -> np.ndarray:
    """The chance (n, times) of outliving each time, for log hazards f (n) and a ``baseline``."""
    asked = np.atleast_1d(np.asarray(times, dtype=float))
    if asked.ndim > 1 or not (asked >= 0).all():
        raise ValueError("times must be a list of numbers, none of them negative or missing.")
    hazards = np.r_[0.0, baseline[1]][baseline[0].searchsorted(asked, "right")]
    return np.exp(-np.outer(np.exp(f.clip(max=300)), hazards))


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Harrell's C: of the pairs in which one is known to fail first, the share where it is riskier.

    Equal risks count a half. A sample censored at the time of an event outlived it, and two events
    at one time are no pair. With no pair at all the result is NaN.
    """
    events, rows = np.flatnonzero(event), max(1, 2**22 // len(time))
    pairs = agreement = 0
    for start in range(0, len(events), rows):
        first = events[start : start + rows, None]
        later = (time > time[first]) | ((time == time[first]) & (event == 0))
        pairs += later.sum()
        agreement += (later & (risk < risk[first])).sum() - (later & (risk > risk[first])).sum()
    return float(0.5 + agreement / (2 * pairs)) if pairs else np.nan
