"""Columns with few values, or with gaps: no sample shows what happens between their levels."""

import numpy as np

MOST_LEVELS = 10


def tails(n: int) -> int:
    """How many of n sorted values lie beyond each end of the central 90%."""
    return min(n // 20 + 1, (n - 1) // 2)


def find_levels(X: np.ndarray) -> np.ndarray:
    """The levels (MOST_LEVELS, p) of each column that has gaps, ascending and padded with NaN.

    A column with few values has a gap between any two. Otherwise a gap is an empty third of the
    central 90% of the values, and the levels are the medians between the gaps.
    """
    n, ordered = len(X), np.sort(X, axis=0)
    spacings, tail = np.diff(ordered, axis=0), tails(n)
    gaps = spacings > 1e-9 * np.ptp(X, axis=0)
    many = gaps.sum(axis=0) >= min(MOST_LEVELS, n // 2)
    wide = 3 * spacings > ordered[-1 - tail] - ordered[tail]
    wide[:tail] = wide[len(wide) - tail :] = False
    gaps[:, many] &= wide[:, many]
    levels = np.full((MOST_LEVELS, X.shape[1]), np.nan)
    cuts = np.vstack([gaps.any(axis=0), gaps, gaps.any(axis=0)])
    column, edge = np.nonzero(cuts.T)  # each column's edges, from 0 to n
    inner = np.flatnonzero(edge < n)
    column, middle = column[inner], (edge[inner] + edge[inner + 1]) // 2
    place = np.arange(len(column)) - np.searchsorted(column, column)
    levels[place, column] = ordered[middle, column]
    return levels


def chord_ends(X: np.ndarray, levels: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The two values (2, n, p) between which each slope is taken.

    They are the levels on either side of a value's own, which itself serves at the two extremes.
    A column without levels moves by its tiny ``steps`` (p), which gives the derivative.
    """
    ends = np.stack([X - steps, X + steps])
    gapped = np.flatnonzero(~np.isnan(levels[0]))
    table = levels[:, gapped]
    own = (X[:, None, gapped] > (table[:-1] + table[1:]) / 2).sum(axis=1)
    for side, step in enumerate((-1, 1)):
        neighbour = (own + step).clip(0, np.isfinite(table).sum(axis=0) - 1)
        ends[side][:, gapped] = np.take_along_axis(table, neighbour, axis=0)
    return ends


def find_gaps(X: np.ndarray) -> np.ndarray:
    """The lower and the upper edges (2, gaps, p) of each column's widest gaps between values."""
    ordered = np.sort(X, axis=0)
    widest = np.argsort(-np.diff(ordered, axis=0), axis=0, kind="stable")[: MOST_LEVELS - 1]
    return np.stack([np.take_along_axis(ordered, widest + side, axis=0) for side in (0, 1)])


def gap_edges(X: np.ndarray, levels: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The nearer and the farther edge (2, n, p) of the gap that a value lies in, or else itself.

    ``gaps`` are those of the columns that have ``levels``.
    """
    gapped, edges = np.isfinite(levels[0]), np.stack([X, X])
    values, found = X[:, gapped], edges[..., gapped]
    for low, high in zip(*gaps, strict=True):
        sides = np.where(2 * values < low + high, [[low], [high]], [[high], [low]])
        found = np.where((low < values) & (values < high), sides, found)
    edges[..., gapped] = found
    return edges
