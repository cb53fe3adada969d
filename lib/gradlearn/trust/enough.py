"""The fewest samples that can be split."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gradlearn._outcome import as_records, is_times

LEAST_UNITS = 8
LEAST_UNITS_A_CLASS = 4
LEAST_UNITS_WITH_EVENTS = 12


def check_enough(y: ArrayLike, groups: ArrayLike | None, classes: bool) -> None:
    """Refuse data too few to split: every half must hold every class, events or a spread."""
    y = as_records(y) if is_times(y) else np.asarray(y)
    units = np.arange(len(y)) if groups is None else np.asarray(groups)
    needs: list[tuple[int, str, Any]] = [(LEAST_UNITS, ", and there are", slice(None))]
    if is_times(y):
        needs.append((LEAST_UNITS_WITH_EVENTS, " with an event, and there are", y["event"]))
    elif classes:
        for label in np.unique(y):
            words = f" in each class, and {str(label)!r} has"
            needs.append((LEAST_UNITS_A_CLASS, words, y == label))
    elif len(y):
        values, counts = np.unique(y, return_counts=True)
        words = f" whose target is not {(usual := values[counts.argmax()]):g}, and there are"
        needs.append((LEAST_UNITS_A_CLASS, words, y != usual))
    for least, words, rows in needs:
        if (found := len(set(units[rows]))) < least:
            noun = "samples" if groups is None else "groups"
            raise ValueError(f"validation needs at least {least} {noun}{words} {found}")
