"""The claim that a chapter's own NumPy equals the library."""

from gradlearn.compendium import Finding

TOLERANCE = 1e-5


def equality(claim, differences, *, key=True):
    names = differences["quantity"].str.lower()
    differing = names[~(differences["difference"] < TOLERANCE)]
    evidence = f"The two agree to five decimals of the largest entry in their {_listed(names)}."
    if len(differing):
        evidence = f"The two differ in their {_listed(differing)}."
    return Finding(claim, evidence, holds=differing.empty, key=key)


def _listed(names):
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
