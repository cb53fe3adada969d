"""A censored time as the response: recognise it, check it and unpack it."""

from typing import Any

import numpy as np
import pandas as pd

from gradlearn.core.cox import Cox

LEAST_EVENTS = 5


def is_times(y: Any) -> bool:
    """Whether y is meant as censored times: a structured array, or a table that names them."""
    if isinstance(y, pd.DataFrame):
        return y.shape[1] > 1 and bool({"time", "event"} & set(y.columns))
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def check_times(y: Any, least_events: int = LEAST_EVENTS) -> tuple[np.ndarray, np.ndarray]:
    """The times as floats, and as booleans whether each ended in the event or was censored.

    y is a DataFrame with columns ``time`` and ``event``, or a structured array with those fields.
    As in scikit-survival, two fields of any names will do if the first is boolean.
    """
    table = pd.DataFrame(y) if is_times(y) else pd.DataFrame()
    if isinstance(y, np.ndarray) and table.shape[1] == 2 and table.dtypes.iloc[0].kind == "b":
        table.columns = ["event", "time"]
    if not {"time", "event"} <= set(table.columns):
        raise ValueError(
            "y must be a DataFrame with the columns 'time' and 'event', or a structured array of "
            "a boolean event and then a time, as scikit-survival makes."
        )
    time, event = table["time"].infer_objects(), table["event"]
    for name, column in [("time", time), ("event", event)]:
        if missing := column.isna().sum():
            raise ValueError(f"The {name} is missing in {missing} of y's rows. Drop those rows.")
    if time.dtype.kind not in "iuf":
        raise ValueError(f"The times must be numbers, such as days; got the type {time.dtype}.")
    times = time.to_numpy(float)
    if (wrong := (times < 0) | np.isinf(times)).any():
        raise ValueError(
            f"A time cannot be negative or infinite, but row {table.index[wrong][0]} of y has "
            f"{times[wrong][0]:g}."
        )
    if not set(codes := event.unique().tolist()) <= {0, 1}:
        raise ValueError(
            "The event must be 1 or True where it happened, and 0 or False where the time is "
            f"censored; got {', '.join(map(repr, codes[:5]))}. Say which value is the event, as "
            "in y['event'] = status == value."
        )
    events = event.to_numpy(bool)
    if events.sum() < least_events:
        raise ValueError(
            f"Too few events: y has {events.sum()} among {len(events)} rows, and at least "
            f"{least_events} are needed."
        )
    return times, events


def as_records(y: Any) -> np.ndarray:
    """Checked times as one structured array, whose rows can be taken like those of any other y."""
    time, event = check_times(y, least_events=0)
    records = np.empty(len(time), [("event", bool), ("time", float)])
    records["event"], records["time"] = event, time
    return records


def excess_events(y: Any) -> np.ndarray:
    """Times as one number that rises with the risk: the martingale residual of the null model.

    It is a sample's event, 1 or 0, less the events expected of an average sample by its time.
    """
    time, event = check_times(y, least_events=0)
    return Cox(time, event).residuals(np.zeros(len(time)))
