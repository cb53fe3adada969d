"""Which few values lie far beyond all the others."""

import numpy as np

ISOLATION = 2.0  # an isolated value is more than so many times as far out as any other


def few(n: int) -> int:
    """By how many rows, of n, those set aside may lean to one side: 3 of 100, and 8 of 1,000."""
    return int(np.ceil(np.sqrt(n) / 4))


def isolated(values: np.ndarray, lean: int) -> np.ndarray:
    """The positions of up to a tenth of the values, which lie far beyond all the others.

    Those on one side outnumber those on the other by at most ``lean``, so the mean hardly moves.
    """
    if len(values) < 10:
        return np.zeros(0, dtype=int)
    deviations = values - np.median(values)
    order = np.argsort(-np.abs(deviations), kind="stable")[: len(values) // 10 + 1]
    sizes, leans = np.abs(deviations[order]), np.abs(np.sign(deviations[order[:-1]]).cumsum())
    breaks = (sizes[:-1] > ISOLATION * sizes[1:]) & (sizes[1:] > 0) & (leans <= lean)
    return order[: np.flatnonzero(breaks).max(initial=-1) + 1]
