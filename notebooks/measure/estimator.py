"""The tables of the estimator that the notebook builds. The chapter has no sweep."""

import numpy as np
import pandas as pd

from gradlearn.compendium import Table

from ._checks import checks  # noqa: F401 - the notebook calls it by name

PLANE = {"x1": "First variable, in median distances", "x2": "Second variable, likewise"}
LABEL = {"label": "The response: 1 on the disc, -1 on the ring"}


def norms(line, waves):
    """``waves`` maps a frequency to its bumps along the line, and to its squared norm."""
    rows = [
        (frequency, norm, number, x, value)
        for frequency, (bumps, norm) in waves.items()
        for number, bump in enumerate(bumps.T, start=1)
        for x, value in zip(line[:, 0], bump.round(4), strict=True)
    ]
    columns = {
        "frequency": "Frequency of the sine wave that the bumps add up to",
        "squared_norm": "Squared kernel norm of their sum",
        "bump": "Number of the bump",
        "x": "Position",
        "value": "The bump times its coefficient",
    }
    yield _table("bumps", rows, "A row per wave, bump and position.", columns)


def field(X, y, f_and_g):
    yield _table("samples", np.c_[X, y], "A row per sample.", PLANE | LABEL)
    side = 1.15 * np.abs(X).max() * np.linspace(-1, 1, 33)
    points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    fitted = {"f": "The fitted function", "g1": "Fitted slope along x1", "g2": "And along x2"}
    rows = np.column_stack([points, *f_and_g(points)])
    yield _table("plane", rows, "A row per point of a grid.", PLANE | fitted)


def summary(X, y, diagonal, eigenvalues, directions):
    columns = {
        "variable": "Number of the variable; the circles are in 1 and 2",
        "share": "Its diagonal entry of c'Kc, over the trace",
    }
    rows = enumerate(diagonal / diagonal.sum(), start=1)
    yield _table("importances", rows, "A row per variable.", columns)

    columns = {"direction": "Number of the eigenvector", "share": "Its eigenvalue over the trace"}
    rows = enumerate(eigenvalues / diagonal.sum(), start=1)
    yield _table("spectrum", rows, "A row per leading eigenvalue.", columns)

    leading = directions[:, :2]
    signs = np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
    columns = {"first": "Position along the first direction", "second": "And along the second"}
    yield _table("coordinates", np.c_[X @ leading * signs, y], "New samples.", columns | LABEL)


def _table(name, rows, description, columns):
    return Table(name, pd.DataFrame(list(rows), columns=list(columns)), description, columns)
