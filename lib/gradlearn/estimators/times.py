"""A censored time as the response of a model."""

from typing import Any

import numpy as np

from gradlearn._outcome import Outcome, as_records
from gradlearn.core.cox import Cox

LEAST_EVENTS = 5


def check_times(y: Any, least_events: int = LEAST_EVENTS) -> tuple[np.ndarray, np.ndarray]:
    """The times as floats, and as booleans whether each ended in the event or was censored."""
    records = as_records(y)
    if (events := records["event"].sum()) < least_events:
        raise ValueError(
            f"Too few events: y has {events} among {len(records)} rows, and at least "
            f"{least_events} are needed."
        )
    return records["time"].copy(), records["event"].copy()


def excess_events(y: Any) -> np.ndarray:
    """Times as one number that rises with the risk: the martingale residual of the null model.

    It is a sample's event, 1 or 0, less the events expected of an average sample by its time.
    """
    return Cox(*check_times(y, least_events=0)).residuals(np.zeros(len(y)))


def working_response(outcome: Outcome) -> np.ndarray:
    """The outcome as columns that a regression can take."""
    return excess_events(outcome.values)[:, None] if outcome.kind == "survival" else outcome.columns
