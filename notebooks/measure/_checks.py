"""The table in which a chapter holds its own NumPy against the library."""

import numpy as np
import pandas as pd

from gradlearn.compendium import Table


def checks(pairs):
    """``pairs`` maps the name of a quantity to the notebook's value and the library's."""
    rows = [
        # Rounding error differs between machines, so only what is larger is recorded.
        (name, round(np.abs(ours - theirs).max() / np.abs(theirs).max(), 5))
        for name, (ours, theirs) in pairs.items()
    ]
    columns = {
        "quantity": "What was computed twice",
        "difference": "Largest difference from the library over the largest entry, to 5 decimals",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("differences", frame, "A row per quantity.", columns)
