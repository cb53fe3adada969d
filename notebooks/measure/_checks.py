"""The table in which a chapter holds its own NumPy against the library."""

import numpy as np

from ._rows import tidy
from ._words import listed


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
    return tidy("differences", rows, "A row per quantity.", columns)


def equality(differences):
    """The ``evidence`` and the test ``holds`` of a finding that the two are equal."""
    names = differences["quantity"].str.lower()
    differing = names[~(differences["difference"] < 1e-5)]
    if len(differing):
        return {"evidence": f"The two differ in their {listed(differing)}.", "holds": False}
    evidence = f"The two agree to five decimals of the largest entry in their {listed(names)}."
    return {"evidence": evidence, "holds": True}
