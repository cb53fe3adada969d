"""Refine a few directions A by fitting y = link(A'x), a Taylor expansion at a time.

A change of A moves the prediction at x by g(x).(change' x), for g the link's gradient. So each
step is a linear regression on the products of x and g. Gaussian priors on A and on the link act
as ridge penalties, whose sizes follow from the data by MacKay's updates.

Where the loadings are many for the samples, each sample draws the directions towards itself, and
the link then fits what is only noise. So the link is fitted at the coordinates that each sample
would have if the directions had been fitted without it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import lapack
from scipy.stats import norm, qmc

from gradlearn.core.kernels import squared_distances
from gradlearn.core.span import significant_eigenpairs

STEPS = 14
EXACT = 0.007  # with less noise, half steps have further to go, and may be twice as many
LONGEST_STEP = 0.5
SETTLED = 0.004
LINK_VARIANCE = 4.0
SPARSITY = 3.0
RECRUITS = 5
CROWDED = 0.05  # loadings an observation, from which each sample's pull is undone
LONGEST_SHIFT = 1.5  # times the median, beyond which a tangent says little of the link


@cache
def _link_basis(d: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres that cover d whitened coordinates, and the orthonormaliser of their kernels."""
    centres = 1.5 * norm.ppf(qmc.Halton(d, scramble=False).random(1 + 20 * d)[1:])
    values, vectors = significant_eigenpairs(_cauchy(centres, centres))
    keep = values > 1e-9 * values[0]
    return centres, vectors[:, keep] / np.sqrt(values[keep])


def _cauchy(Z: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A kernel that mixes all widths, so that none has to be chosen."""
    return 1 / (1 + squared_distances(Z, centres) / (4.5 * Z.shape[1]))


def link_features(Z: np.ndarray) -> np.ndarray:
    """The functions (n, m) that the link combines: kernels, then the coordinates themselves."""
    centres, orthonormaliser = _link_basis(Z.shape[1])
    return np.hstack([_cauchy(Z, centres) @ orthonormaliser, Z / 2])


def link_gradients(Z: np.ndarray, link: np.ndarray) -> np.ndarray:
    """The gradients (outputs, n, d) of ``link_features(Z) @ link``."""
    d = Z.shape[1]
    centres, orthonormaliser = _link_basis(d)
    weights = (orthonormaliser @ link[:-d]).T[..., None]
    slopes = _cauchy(Z, centres) ** 2 * (2 / (4.5 * d))
    return slopes @ (weights * centres) - (slopes @ weights) * Z + link[-d:].T[:, None] / 2


@dataclass(frozen=True)
class IndexModel:
    """``directions`` (p, d) whiten the samples, and the link is steepest along the first.

    The ``criterion`` is the deviance plus ``SPARSITY`` for each degree of freedom, and more as
    those use up the samples. ``shifts`` (n, d) undo each sample's pull on its own coordinates.
    """

    directions: np.ndarray
    shifts: np.ndarray
    criterion: float


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    """R with R'R the inverse of a positive definite matrix."""
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The directions are not identifiable.")
    return lapack.dtrtri(factor, lower=True)[0]


def _whiten(X: np.ndarray, A: np.ndarray, shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    Z = X @ A
    values, vectors = np.linalg.eigh(Z.T @ Z / len(Z))
    if not values[0] > 1e-12 * values[-1]:
        raise np.linalg.LinAlgError("The directions have collapsed.")
    root = vectors / np.sqrt(values) @ vectors.T
    return A @ root, shifts @ root


def _gauss_newton(
    X: np.ndarray,
    A: np.ndarray,
    gradients: np.ndarray,
    residuals: np.ndarray,
    smoother: np.ndarray,
    ridge: np.ndarray,
    crowded: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The change of A (p, d), and each row's degrees of freedom, under a ``ridge`` per row.

    ``smoother @ smoother.T`` is the link's hat matrix: what refitting the link absorbs is removed.
    If ``crowded``, the third result is how each sample's coordinates (n, d) move when this
    regression leaves the sample out.
    """
    (n, p), d = X.shape, A.shape[1]
    penalties, shifts = np.repeat(ridge, d), np.zeros((n, d))
    # Mixing the current directions changes nothing but the link, so such steps are ruled out.
    covariances = X.T @ (X @ A)
    system = np.diag(penalties) + np.kron(covariances @ covariances.T * (100 / n), np.eye(d))
    descent, designs = -penalties * A.ravel(), []
    for gradient, residual in zip(gradients, residuals.T, strict=True):
        design = (X[:, :, None] * gradient[:, None, :]).reshape(n, p * d)
        absorbed = smoother.T @ design
        system += design.T @ design - absorbed.T @ absorbed
        descent += residual @ design
        if crowded:
            designs.append((design - smoother @ absorbed, residual))
    inverse = (root := _inverse_root(system)).T @ root
    for design, residual in designs:
        pulls = design @ inverse
        room = 1 - (smoother**2).sum(axis=1) - np.einsum("ij,ij->i", pulls, design)
        pulls *= (residual / room.clip(0.05))[:, None]
        shifts -= (X[:, None] @ pulls.reshape(n, p, d))[:, 0]
    lengths = np.linalg.norm(shifts, axis=1, keepdims=True) + 1e-12
    shifts *= np.minimum(LONGEST_SHIFT * np.median(lengths) / lengths, 1)
    freedom = (1 - penalties * inverse.diagonal()).reshape(p, d).sum(axis=1).clip(1e-9)
    return (inverse @ descent).reshape(p, d), freedom, shifts


def _recruit(
    X: np.ndarray, support: np.ndarray, gradients: np.ndarray, residuals: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Standardised variables outside the support that pass a score test, with prior variances."""
    d = gradients.shape[2]
    scores = X.T @ np.einsum("knd,nk->nd", gradients, residuals)
    information = np.einsum("knd,kne->de", gradients, gradients) + 1e-9 * np.eye(d)
    loadings = scores @ np.linalg.inv(information)
    statistics = np.einsum("jd,jd->j", scores, loadings) / noise
    statistics[support] = 0.0
    best = np.argsort(-statistics, kind="stable")[:RECRUITS]
    best = best[statistics[best] > SPARSITY * d]
    return best, (loadings[best] ** 2).mean(axis=1)


def _trust(residuals: np.ndarray, noise: float) -> np.ndarray:
    """Factors (n, 1) that shrink a row's residual to at most three standard deviations."""
    return 1 / np.maximum(np.abs(residuals).max(axis=1, keepdims=True) / (3 * noise**0.5), 1)


def refine(
    X: np.ndarray, Y: np.ndarray, start: np.ndarray, sparse: bool, least_noise: float
) -> IndexModel:
    """Fit from the directions ``start`` (p, d), for centred X (n, p) and standardised Y (n, k).

    All variables share one prior variance, or with ``sparse`` each has its own, divided by
    ``SPARSITY`` so that only a squared t statistic above that survives. Sparse fits begin on the
    nonzero rows of ``start`` and need standardised X. Raises ``LinAlgError`` if the data cannot
    carry d directions.
    """
    (n, k), d = Y.shape, start.shape[1]
    support = np.flatnonzero(start.any(axis=1)) if sparse else np.arange(len(start))
    columns, crowded = X[:, support], not sparse and start.size > CROWDED * n * k
    A, shifts = _whiten(columns, start[support], np.zeros((n, d)))
    prior = np.full(len(A), np.mean(A**2))
    if sparse:
        prior = 0.1 * prior + np.mean(A**2, axis=1)
    noise, link_variance, moved = max(0.3, least_noise), LINK_VARIANCE, 1.0
    freedom, trust = np.zeros(1), _trust(Y, 1.0)
    for step in range(2 * STEPS + 1):
        Z = columns @ A + shifts
        features = link_features(Z) * trust
        penalty = noise / link_variance * np.eye(len(features.T))
        root = _inverse_root(features.T @ features + penalty)
        smoother = features @ root.T
        link = root.T @ (smoother.T @ (Y * trust))
        link_freedom = k * np.vdot(smoother, smoother)
        gradients = link_gradients(Z, link) * trust
        residuals = Y * trust - features @ link + np.einsum("knd,nd->nk", gradients, shifts)
        if step >= STEPS * (1 + (crowded and noise < EXACT)) or (step > 3 and moved < SETTLED):
            break
        if sparse and step in (2, 5, 8):
            recruits, variances = _recruit(X, support, gradients, residuals, noise)
            support, prior = np.r_[support, recruits], np.r_[prior, variances]
            A, columns = np.vstack([A, np.zeros((len(recruits), d))]), X[:, support]
        change, freedom, left_out = _gauss_newton(
            columns, A, gradients, residuals, smoother, noise / prior, crowded
        )
        moved = max(np.sqrt(np.mean((columns @ change) ** 2)), 1e-12)
        change *= min(1.0, LONGEST_STEP / moved)
        if crowded:  # whole steps in both would swing to and fro
            change, shifts = change / 2, (shifts + left_out) / 2
        A, shifts = _whiten(columns, A + change, shifts)

        left = max(n * k - link_freedom - freedom.sum() + d * d, 0.1 * n * k)
        noise = max(np.vdot(residuals, residuals) / left, least_noise)
        trust = _trust(residuals / trust, noise)
        link_variance = (np.vdot(link, link) + 2 * LINK_VARIANCE) / (link_freedom + 2)
        if not sparse:
            prior[:] = np.vdot(A, A) / freedom.sum()
            continue
        prior = np.einsum("jd,jd->j", A, A) / freedom / SPARSITY + 1e-30
        keep = freedom > 0.02 * d
        if not keep.all():
            support, prior, columns, moved = support[keep], prior[keep], columns[:, keep], 1.0
            A, shifts = _whiten(columns, A[keep], shifts)
    directions, turn = np.zeros_like(start), np.linalg.svd(np.vstack(gradients), False)[2].T
    directions[support] = A @ turn
    fit = n * k * np.log(np.mean(residuals**2) + least_noise) - 2 * np.log(trust).sum()
    left = max(1 - (link_freedom + freedom.sum()) / (n * k), 1e-3)
    return IndexModel(directions, shifts @ turn, fit - SPARSITY * n * k * np.log(left))
