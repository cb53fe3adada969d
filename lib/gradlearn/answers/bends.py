"""How far a model's curve may be from the truth, judged by its residuals and not by its prior.

A process's own error bars take its smoothness as known. Where the data are too few to show a bend
it is fitted as a line, with a line's narrow band, and a prior also shrinks log-odds towards zero.
"""

import numpy as np
from numpy.polynomial.legendre import legvander

DEGREE = 3


def missed_bend(
    x: np.ndarray, residuals: np.ndarray, at: np.ndarray, contrasts: np.ndarray, prior: float
) -> np.ndarray:
    """The mean square (c, k) of ``contrasts @ h(at)``, for h a cubic in the ranks of x (n).

    h is one Newton step from the fit: ``residuals`` (n, k) are the slopes of the log likelihood,
    and their squares stand in for its curvature. Each coefficient has the variance ``prior``.
    """
    levels, counts = np.unique(x, return_counts=True)
    ranks = (2 * counts.cumsum() - counts) / len(x) - 1
    degree = min(DEGREE, len(levels) - 1)
    seen, new = (legvander(np.interp(values, levels, ranks), degree) for values in (x, at))
    sums, squares = contrasts @ new, []
    for residual in residuals.T:
        pulls = seen * residual[:, None]
        covariance = prior * np.linalg.pinv(prior * pulls.T @ pulls + np.eye(degree + 1))
        step = sums @ covariance @ pulls.sum(axis=0)
        squares.append(step**2 + np.sum(sums @ covariance * sums, axis=1))
    return np.transpose(squares)
