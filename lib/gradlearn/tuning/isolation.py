"""Which few values lie far beyond all the others."""

import numpy as np

ISOLATION = 2.0  # an isolated value is more than so many times as far out as any other


def few(n: int) -> int:
    """The most rows, of n, that are set aside: 3 of 100, and 8 of 1,000."""
    return int(np.ceil(np.sqrt(n) / 4)) if n >= 10 else 0


def isolated(values: np.ndarray, most: int) -> np.ndarray:
    """The positions of at most so many values that lie far beyond all the others."""
    sizes = np.abs(values - np.median(values))
    order = np.argsort(-sizes, kind="stable")[: most + 1]
    ordered = sizes[order]
    breaks = np.flatnonzero((ordered[:-1] > ISOLATION * ordered[1:]) & (ordered[1:] > 0))
    return order[: breaks.max(initial=-1) + 1]
