"""Set aside a few isolated responses, such as typing errors, if the other rows are better for it.

The model estimates a mean, so large values that come in numbers, on one side, are signal and stay.
"""

from collections.abc import Callable

import numpy as np

from gradlearn.tuning.isolation import few, isolated
from gradlearn.tuning.search import Search

AGREEMENT = 2.0  # the nats that the other held-out rows must gain


def _suspects(search: Search, lean: int) -> np.ndarray:
    """Rows that are isolated in their held-out miss or, if never held out, in their response."""
    y = search.data.response.targets[:, 0]
    scores = np.full(len(y), np.nan)
    scores[search.held_out_rows] = search.scores[:, 0]
    # Where most responses are equal, as zero costs are, the others are judged among themselves.
    rows = np.flatnonzero(y != np.median(y))
    held_out = rows[np.isfinite(scores[rows])]
    missed = held_out[isolated((y - scores)[held_out], lean)]
    unseen = np.setdiff1d(rows[isolated(y[rows], lean)], held_out)
    return unseen if unseen.size else missed


def without_outliers(
    search_rows: Callable[[np.ndarray], Search], n: int
) -> tuple[Search, np.ndarray]:
    """The search on the rows that are kept, and those rows. ``search_rows`` runs one."""
    kept = np.arange(n)
    search = search_rows(kept)
    while search.data.response.can_be_wild:
        suspects = _suspects(search, max(few(n) - (n - len(kept)), 0))
        if not suspects.size:
            break
        fewer = np.delete(kept, suspects)
        second = search_rows(fewer)
        before = search.scores[np.isin(kept[search.held_out_rows], fewer[second.held_out_rows])]
        if second.held_out.loss(second.scores) + AGREEMENT > second.held_out.loss(before):
            break
        search, kept = second, fewer
    return search, kept
