"""The fewest samples that can be split."""

import numpy as np
from numpy.typing import ArrayLike

from gradlearn.estimators.times import as_records, is_times

LEAST_UNITS = 8
LEAST_UNITS_A_CLASS = 4
LEAST_UNITS_WITH_EVENTS = 12


def check_enough(y: ArrayLike, groups: ArrayLike | None, classes: bool) -> None:
    """Refuse data too few to split: every half must hold every class, events or a spread."""
    y = as_records(y) if is_times(y) else np.asarray(y)
    units = np.arange(len(y)) if groups is None else np.asarray(groups)
    noun = "samples" if groups is None else "groups"
    if (found := len(set(units))) < LEAST_UNITS:
        raise ValueError(f"validation needs at least {LEAST_UNITS} {noun}, and there are {found}")
    if is_times(y):
        if (found := len(set(units[y["event"]]))) < LEAST_UNITS_WITH_EVENTS:
            raise ValueError(
                f"validation needs at least {LEAST_UNITS_WITH_EVENTS} {noun} with an event, "
                f"and there are {found}"
            )
        return
    values, counts = np.unique(y, return_counts=True)
    usual = values[counts.argmax()]
    if not classes and (found := len(set(units[y != usual]))) < LEAST_UNITS_A_CLASS:
        raise ValueError(
            f"validation needs at least {LEAST_UNITS_A_CLASS} {noun} whose target is not "
            f"{usual:g}, and there are {found}"
        )
    for label in values if classes else []:
        if (found := len(set(units[y == label]))) < LEAST_UNITS_A_CLASS:
            raise ValueError(
                f"validation needs at least {LEAST_UNITS_A_CLASS} {noun} in each class, "
                f"and {str(label)!r} has {found}"
            )
