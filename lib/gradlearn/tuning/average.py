"""The fitted model: a weighted average of processes, read in the user's columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from gradlearn._stored import Stored
from gradlearn.core.calibration import variances_against
from gradlearn.core.process import Process
from gradlearn.tuning.columns import Warp
from gradlearn.tuning.levels import chord_ends, gap_edges

BLOCK_CELLS = 1 << 21
STEP = 1e-5  # in standard deviations


@dataclass(frozen=True)
class Member:
    """One candidate's share of the average. Its score at x is ``gain * process(warp(x))``."""

    weight: float
    gain: float
    warp: Warp
    process: Process

    def scores(self, X: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
        """Between the ``edges`` (2, n, p) of a gap they follow a straight line, after the warp."""
        if edges is None or (edges[0] == X).all():
            return self.gain * self.process.mean(self.warp(X))
        near, far = ends = self.warp(edges)
        shares = (self.warp(X) - near) / np.where(far != near, far - near, np.inf)
        rises = np.einsum("nkp,np->nk", self.process.rises(near, ends), shares)
        return self.gain * (self.process.mean(near) + rises)

    def rises(self, X: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return self.gain * self.process.rises(self.warp(X), self.warp(ends))

    def rise_variances(self, X: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Log-odds that the gain had to shrink are no better known for it."""
        return max(self.gain, 1) ** 2 * self.process.rise_variances(self.warp(X), self.warp(ends))


def _log_odds(scores: np.ndarray) -> np.ndarray:
    """Of each class (axis 1) against the rest, under the softmax."""
    rest = [logsumexp(np.delete(scores, c, axis=1), axis=1) for c in range(scores.shape[1])]
    return scores - np.stack(rest, axis=1)


def _log_odds_jacobian(scores: np.ndarray) -> np.ndarray:
    own = np.eye(scores.shape[1])
    return own - softmax(np.where(own > 0, -np.inf, scores[:, None]), axis=2)


@dataclass(frozen=True)
class Average(Stored):
    """Scores are the members' average plus ``intercepts``: numbers, or the classes' ``logits``.

    ``levels`` are those of ``find_levels``, and ``spreads`` (p) the columns' standard deviations.
    A process can wave freely where there are no samples, so the average crosses the ``gaps`` of
    ``find_gaps`` in a straight line.
    """

    members: tuple[Member, ...]
    intercepts: np.ndarray
    levels: np.ndarray
    spreads: np.ndarray
    gaps: np.ndarray
    logits: bool

    def _in_blocks(self, function: Callable, X: np.ndarray, copies: int, *shape: int) -> np.ndarray:
        """``function(X)``, on as many rows at a time as leave room for so many ``copies``."""
        width = max(X.shape[1], *(len(member.process.centres) for member in self.members))
        size, found = BLOCK_CELLS // (width * copies) + 1, np.empty((len(X), *shape))
        for start in range(0, len(X), size):
            found[start : start + size] = function(X[start : start + size])
        return found

    def _scores(self, X: np.ndarray) -> np.ndarray:
        edges = gap_edges(X, self.levels, self.gaps)
        return sum((m.weight * m.scores(X, edges) for m in self.members), self.intercepts)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """The scores (n, k) at the rows of X."""
        return self._in_blocks(self._scores, X, 6 + (k := len(self.intercepts)), k)

    def _rises(self, X: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return np.sum([member.weight * member.rises(X, ends) for member in self.members], axis=0)

    def _slopes(self, X: np.ndarray) -> np.ndarray:
        X = gap_edges(X, self.levels, self.gaps)[0]
        ends = chord_ends(X, self.levels, STEP * self.spreads)
        rises = self._rises(X, ends)
        if self.logits:
            scores, gapped = self.scores(X), np.isfinite(self.levels[0])
            rises = _log_odds_jacobian(scores) @ rises
            if gapped.any():  # across a gap the log-odds are no longer linear in the scores
                moves = (self._rises(X, np.stack([X, end]))[..., gapped] for end in ends)
                low, high = (_log_odds(scores[..., None] + move) for move in moves)
                rises[..., gapped] = high - low
        return rises / _lengths(ends)

    def slopes(self, X: np.ndarray) -> np.ndarray:
        """The gradients (n, k, p) of f or of each log-odds; across a gap, the chord's slope."""
        return self._in_blocks(self._slopes, X, 4 + (k := len(self.intercepts)), k, X.shape[1])

    def _variances(self, means: list[np.ndarray], variances: list[np.ndarray]) -> np.ndarray:
        """Of the mixture: each member's own variance, and its disagreement with the average."""
        weights = [member.weight for member in self.members]
        mean = np.average(means, axis=0, weights=weights)
        return np.average(variances + (means - mean) ** 2, axis=0, weights=weights)

    def _slope_stds(self, X: np.ndarray) -> np.ndarray:
        ends = chord_ends(X, self.levels, STEP * self.spreads)
        own = [member.rise_variances(X, ends) for member in self.members]
        variances = self._variances([member.rises(X, ends) for member in self.members], own)
        if self.logits:
            variances = _log_odds_jacobian(self.scores(X)) ** 2 @ variances
        return np.sqrt(variances) / _lengths(ends)

    def slope_stds(self, X: np.ndarray) -> np.ndarray:
        """The posterior standard deviation (n, k, p) of each of the ``slopes``."""
        centres = max(len(member.process.centres) for member in self.members)
        return self._in_blocks(self._slope_stds, X, centres, len(self.intercepts), X.shape[1])

    def contrast_stds(
        self, X: np.ndarray, contrasts: np.ndarray, reference: int | None = None
    ) -> np.ndarray:
        """The posterior standard deviation (c, k) of ``contrasts @`` f, or the log-odds, at X.

        Log-odds are against the rest, or of each other class against the ``reference``.
        """
        variances = self._variances(
            [contrasts @ m.scores(X) for m in self.members],
            [m.gain**2 * m.process.contrast_variances(m.warp(X), contrasts) for m in self.members],
        )
        if self.logits and reference is None:
            variances = variances @ (_log_odds_jacobian(self.scores(X)) ** 2).mean(axis=0).T
        return np.sqrt(variances_against(variances, reference))


def _lengths(ends: np.ndarray) -> np.ndarray:
    """Of the chords, as (n, 1, p). A constant column has none, and no rise either."""
    return np.where(ends[1] > ends[0], ends[1] - ends[0], 1.0)[:, None]
