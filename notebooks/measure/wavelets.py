"""The tables of the expansions that the notebook builds. The chapter has no sweep."""

from string import ascii_lowercase

import numpy as np

from ._rows import tidy

ROUNDING = 1e-12  # smaller errors differ between machines
LEVEL = {"level": "j, for the power 2^j"}


def paths(powers):
    rows = [
        (length, _name(row), _name(column), value)
        for length, power in powers.items()
        for (row, column), value in np.ndenumerate(power)
    ]
    columns = {
        "length": "Number of edges in a path, which is the power of R",
        "row": "The variable at one end",
        "column": "The variable at the other",
        "value": "The sum over those paths",
    }
    return tidy("powers", rows, "A row per power and pair of variables.", columns)


def expansions(inverse, approximations):
    rows = [
        (name, steps, max(np.abs(matrix - inverse).max(), ROUNDING))
        for name, matrices in approximations.items()
        for steps, matrix in enumerate(matrices, start=1)
    ]
    columns = {
        "expansion": "The series over paths, or the dyadic product",
        "steps": "Number of terms or factors",
        "error": f"Largest difference from the inverse of I - R, or {ROUNDING:g} if that is more",
    }
    return tidy("errors", rows, "A row per expansion and number of steps.", columns)


def levels(T, bases, tolerance):
    """``bases`` holds each level's scaling functions, and its compressed power."""
    eigenvalues = np.linalg.eigvalsh(T)[::-1].round(12)
    rows = [
        (level, value, value**2**level, tolerance)
        for level in range(len(bases))
        for value in eigenvalues
    ]
    columns = LEVEL | {
        "eigenvalue": "An eigenvalue of T",
        "size": "The same, raised to the level's power",
        "tolerance": "The length below which a direction is dropped",
    }
    yield tidy("decay", rows, "A row per level and eigenvalue.", columns)
    rows = [
        (level, function + 1, _name(variable), value)
        for level, (basis, _) in enumerate(bases)
        for (variable, function), value in np.ndenumerate(basis.round(12))
    ]
    columns = LEVEL | {
        "function": "Number of the scaling function",
        "variable": "The variable",
        "value": "The function's entry there",
    }
    yield tidy("scaling_functions", rows, "A row per level, function and variable.", columns)


def _name(index):
    return ascii_lowercase[index] if index < len(ascii_lowercase) else f"x{index + 1}"
