"""Find the 0/1 columns that together stand for one categorical variable."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd


def find_categories(X: np.ndarray, names: pd.Index) -> list[np.ndarray]:
    """The positions of each categorical variable's indicators.

    They are neighbours that sum to 1 in every row. Or they are never 1 together and are named
    alike, as "site=a" and "site=b" or "site_a" and "site_b" are, so that one level may be left out.
    """
    binary = ((X == 0) | (X == 1)).all(axis=0)
    found, start = [], 0
    while start < len(binary):
        end, total = start, np.zeros(len(X))
        while end < len(binary) and binary[end] and total.max() <= 1 and total.min() < 1:
            total, end = total + X[:, end], end + 1
        if end - start > 1 and (total == 1).all():
            found.append(np.arange(start, end))
            binary[start:end] = False
        start += 1
    stems = defaultdict(list)
    for j in np.flatnonzero(binary):
        if stem := re.match(r".+?=|.+_", str(names[j])):
            stems[stem[0]].append(j)
    alike = (np.array(columns) for columns in stems.values() if len(columns) > 1)
    return found + [columns for columns in alike if X[:, columns].sum(axis=1).max() <= 1]
