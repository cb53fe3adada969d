"""Random choices that do not depend on the order of the rows."""

from itertools import accumulate
from operator import mul

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gradlearn.core.span import centre, chunks


def canonical_order(X: np.ndarray, y: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """A random order of the rows that depends only on what they hold, not on units or offsets.

    Rows are sorted by their distance from the mean, then by a fixed projection, then by y, and
    shuffled from there. Keys are rounded so that the last bits of a sum decide nothing.
    """
    n, p = X.shape
    keys = np.zeros((2, n))
    probe = np.random.default_rng(0).random((p,))
    for columns in chunks(p, n):
        centred = centre(X[:, columns])
        keys[0] += centred @ probe[columns]
        keys[1] += np.einsum("ij,ij->i", centred, centred)
    sizes = np.abs(keys).max(axis=1, keepdims=True)
    rounded = (keys / np.where(sizes > 0, sizes, 1.0)).round(10)
    return np.lexsort((*y.reshape(n, -1).T, *rounded))[random.permutation(n)]


def deal_folds(
    strata: np.ndarray, n_folds: int, groups: np.ndarray | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """(train, test) folds dealt like cards from rows sorted by ``strata``; any class size works.

    Rows that share one of the ``groups`` are dealt together, by the stratum of the first.
    """
    units = np.arange(len(strata)) if groups is None else first_seen_codes(groups)
    first = np.unique(units, return_index=True)[1]
    n_folds = min(n_folds, len(first))
    fold = np.empty(len(first), dtype=int)
    fold[np.argsort(strata[first], kind="stable")] = np.arange(len(first)) % n_folds
    fold = fold[units]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]


def group_copies(X: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray | None:
    """``groups`` (n), or None, joined so that the copies of a row of X share a group.

    Where the columns have so few values that rows would coincide by chance, as in a designed
    experiment, equal rows are separate samples and the groups stay as they are.
    """
    n, seen = len(X), dict[bytes, int]()
    first = np.array([seen.setdefault(row.tobytes(), i) for i, row in enumerate(X + 0.0)])
    if len(seen) == n:
        return groups
    shares = (np.unique(column, return_counts=True)[1] / n for column in X.T)
    chances = accumulate((share @ share for share in shares), mul)
    if all(chance * n**2 > 1 for chance in chances):  # that two rows agree, column after column
        return groups
    codes = np.arange(n) if groups is None else first_seen_codes(np.asarray(groups))
    links = coo_array((np.ones(n), (codes, codes[first])), shape=(n, n))
    joined = connected_components(links, directed=False)[1][codes]
    return first_seen_codes(joined) if np.ptp(joined) else groups  # one group leaves no fold


def first_seen_codes(labels: np.ndarray) -> np.ndarray:
    """Number labels by first appearance, so that renaming them changes no fold."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
