"""Recognise raw counts, which must be normalised before samples can be compared."""

import numpy as np


def looks_like_counts(values: np.ndarray) -> bool:
    """Many variables of whole numbers from 0 up, and more than scores or genotypes reach."""
    if values.shape[1] < 20 or (values < 0).any() or not (values >= 50).any():
        return False
    return are_whole(values)


def are_whole(values: np.ndarray) -> bool:
    return not any((row > np.floor(row)).any() for row in values)
