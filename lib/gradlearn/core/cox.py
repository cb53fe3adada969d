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
    """The loss of log hazards f: the sum over events i of log(sum of s_ik exp(f_k)) - f_i.

    s_ik is 1 if sample k outlives event i, and 0 if it left earlier. Events that are tied came in
    an unknown order, so by Efron's rule d of them count 1, (d - 1) / d, ..., 1 / d in their d sums.
    The times are sorted once, and all else is cumulative sums. Leading axes of f, of a design and
    of ``event`` hold separate problems.
    """

    time: np.ndarray
    event: np.ndarray

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, ...]:
        """The samples from last to first; and how many outlive each, without and with its ties."""
        censored = ~np.atleast_2d(self.event).any(axis=0)  # these outlive an event at their time
        keys = -2 * np.unique(self.time, return_inverse=True)[1] - censored
        order = keys.argsort()
        return order, keys[order].searchsorted(keys), keys[order].searchsorted(keys, "right")

    @cached_property
    def _shares(self) -> np.ndarray:
        """For each event, how much the events that are tied with it count in its sum."""
        order, later, tied = self._sorted
        counts = _running(self.event[..., order])
        own, others = counts[..., 1 + order.argsort()], counts[..., later]
        return (own - others).clip(1) / (counts[..., tied] - others).clip(1)

    def _risks(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """exp(f), and each event's step in the baseline hazard; as if the largest f were zero."""
        (order, later, tied), risks = self._sorted, np.exp(f - f.max(axis=-1, keepdims=True))
        sums = _running(risks[..., order])
        totals = (1 - self._shares) * sums[..., later] + self._shares * sums[..., tied]
        return risks, self.event / totals.clip(NOBODY)

    def loss(self, f: np.ndarray) -> np.ndarray:
        """The negative log partial likelihood."""
        order, later, tied = self._sorted
        logs = _running(f[..., order], np.logaddexp)
        outliving = np.exp(logs[..., later] - logs[..., tied])
        totals = logs[..., tied] + np.log(self._shares + (1 - self._shares) * outliving)
        return (self.event * (totals - f)).sum(axis=-1)

    def expected(self, f: np.ndarray) -> np.ndarray:
        """Each sample's cumulative hazard at its own time: the events expected of it."""
        (order, later, tied), (risks, steps) = self._sorted, self._risks(f)
        whole, shared = _running(np.array([steps, steps * self._shares])[..., order[::-1]])
        return risks * (whole[..., -1 - tied] + (shared[..., -1 - later] - shared[..., -1 - tied]))

    def residuals(self, f: np.ndarray) -> np.ndarray:
        """The martingale residuals, observed minus expected events: minus the loss's gradient."""
        return self.event - self.expected(f)

    def information(self, f: np.ndarray, design: np.ndarray) -> np.ndarray:
        """F'HF for a design F (n, m), where H is the loss's Hessian, which is never formed."""
        (order, later, tied), (risks, steps) = self._sorted, self._risks(f)
        rows, events = design.swapaxes(-1, -2), np.atleast_2d(self.event).any(axis=0)
        sums = _running(rows[..., order] * risks[..., None, order])
        means = sums[..., tied[events]] * (steps * self._shares)[..., None, events]
        means += sums[..., later[events]] * (steps * (1 - self._shares))[..., None, events]
        weighted = rows * np.sqrt(self.expected(f))[..., None, :]
        return weighted @ weighted.swapaxes(-1, -2) - means @ means.swapaxes(-1, -2)

    def baseline(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times at which the cumulative hazard H for f = 0 changes, and H from each one on.

        A sample with log hazard f outlives a time with probability exp(-H exp(f)). H rises at the
        events, and turns to NaN just after the last sample was seen.
        """
        events = np.flatnonzero(self.event)
        times, codes = np.unique(self.time[events], return_inverse=True)
        hazards = np.bincount(codes, self._risks(f)[1][events]).cumsum() * np.exp(-f.max())
        return np.r_[times, np.nextafter(self.time.max(), np.inf)], np.r_[hazards, np.nan]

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
            b, gain, value = b + step, (value - reached).max(), reached
            if gain < TOLERANCE:  # the risks are too far apart for the gradient to be computed
                break
        return b, covariance


def _running(values: np.ndarray, add: np.ufunc = np.add) -> np.ndarray:
    """The sums of the first 0, 1, ..., n values along the last axis."""
    shape = (*values.shape[:-1], values.shape[-1] + 1)
    sums = np.full_like(values, add.identity, float, shape=shape)
    add.accumulate(values, axis=-1, out=sums[..., 1:])
    return sums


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
    wins, pairs = ordered_pairs(time, event, risk).sum(axis=1)
    return float(wins / pairs) if pairs else np.nan


def ordered_pairs(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """Of the pairs (2, n) that each sample is in: those that ``risk`` orders rightly, and all."""
    events, counts = np.flatnonzero(event), np.zeros((2, len(time)))
    for first in np.array_split(events, 1 + len(events) * len(time) // 2**20):
        then = time[first, None]
        later = (time > then) | ((time == then) & (event == 0))
        found = np.array([later * (1 + np.sign(risk[first, None] - risk)) / 2, later])
        counts += found.sum(axis=1)
        counts[:, first] += found.sum(axis=2)
    return counts
