"""The shift of a batch, or of any other category of a covariate, that training never saw.

A new batch's mean differs from the training mean for three reasons: its own shift, chance, and its
mix of outcomes. A batch of cases alone has the mean of cases, and centring it would erase that. So
only the expected value of the shift is removed. Training shows how large shifts are. The part of
the mean that the mix can explain shows in the batch's spread, since the variance along the outcome
that it lacks has gone into its mean.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtr, chdtri

from gradlearn.core.residuals import new_directions, norms, residual

CHANCE, HINT = 0.01, 0.1  # the levels at which a test settles a question, or only raises it
HARMLESS = 0.1  # a variance of shifts, as a share of that which the outcome causes


@dataclass(frozen=True)
class Batches:
    """What training shows, with each variable in units of its ``noise`` (p).

    The outcome moves the variables along ``axes`` (k, p), and so causes the variances ``signal``
    (k) of the ``totals`` (k) within a batch. Shifts have the ``variances`` (covariates, p). A row
    tells as much of a total as ``worth`` (k) normal values would; more, if classes form clumps.
    """

    noise: np.ndarray
    axes: np.ndarray
    signal: np.ndarray
    totals: np.ndarray
    variances: np.ndarray
    worth: np.ndarray

    @classmethod
    def learn(
        cls, X: np.ndarray, targets: np.ndarray, design: np.ndarray, codes: np.ndarray
    ) -> Self:
        """From X (n, p), ``targets`` (n, k), and the covariates' ``design`` and ``codes``."""
        (n, p), X = X.shape, X - X.mean(axis=0)
        basis = new_directions(np.c_[np.ones(n), design], np.empty((n, 0)))
        left, y = residual(X, basis), residual(targets, basis)
        fitted = y @ (slopes := np.linalg.pinv(y, 1e-7) @ left)
        noise = norms(left - fitted) / np.sqrt(max(n - basis.shape[1] - 1, 1))
        noise = np.where(X.any(axis=0), noise.clip(1e-6 * X.std(axis=0)), 1.0)
        clear = norms(fitted / noise) ** 2 > chdtri(y.shape[1], CHANCE / p)
        along_y = new_directions(y, basis).T @ fitted * clear / noise
        _, sizes, axes = np.linalg.svd(along_y, full_matrices=False)
        beyond, variances = (X - (targets - targets.mean(axis=0)) @ slopes) / noise, []
        for column in codes.T:
            members = column == np.unique(column)[:, None]
            squares = 1 / members.sum(axis=1) @ (members @ beyond) ** 2
            squares = np.maximum(squares, np.median(squares))  # a few batches may agree by chance
            df = max(len(members) - 1, 1)
            variances.append((squares - chdtri(df, CHANCE)).clip(0) * (df + 1) / (df * n))
        along = (left / noise @ axes.T) ** 2 + 1e-12
        worth = 2 / (along / along.mean(axis=0)).var(axis=0).clip(0.5)
        return cls(noise, axes, sizes**2 / n, along.mean(axis=0), np.array(variances), worth)

    def shift(self, rows: np.ndarray, covariate: int, batches: int) -> tuple[np.ndarray, bool]:
        """The expected shift (p) of ``rows``, which are measured from the training mean.

        And whether it is in doubt: its outcomes are not mixed as in training, beyond what chance
        does to one of so many new ``batches``, and shifts are large enough to pass for that.
        """
        m, z = len(rows), rows / self.noise
        mean = z.mean(axis=0)
        # A batch may be shifted more than those of training were, which shows off the axes.
        own = np.median((mean - self.axes @ mean @ self.axes) ** 2) - chdtri(1, CHANCE) / m
        variances = np.maximum(self.variances[covariate], own)
        lacking = (self.totals - (z @ self.axes.T).var(axis=0)).clip(0, self.signal)
        chance = chdtr((m - 1) * self.worth, m * self.worth * (1 - lacking / self.totals))
        mix = np.sqrt(lacking * (chance < HINT))[:, None] * self.axes
        weights = 1 / (variances + 1 / m)
        amounts = np.linalg.solve(np.eye(len(mix)) + mix * weights @ mix.T, mix * weights @ mean)
        doubt = (chance < CHANCE / batches) & (self.axes**2 @ variances > HARMLESS * lacking)
        return variances * weights * (mean - amounts @ mix) * self.noise, bool(doubt.any())
