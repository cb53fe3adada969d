"""A posterior for the gradient, and credible intervals for what is read from it."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import BaseEstimator, RegressorMixin, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlearn._stored import Stored
from gradlearn.core.checks import check_count
from gradlearn.core.covariance import Surface
from gradlearn.core.kernels import median_distance, squared_distances
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import canonical_order
from gradlearn.core.span import centre, chunks
from gradlearn.estimators.fixed import GradientRegressor
from gradlearn.extensions._sampling import Evidence, Posterior
from gradlearn.extensions._shared import fresh, mean_outer_product

MAX_SAMPLES = 1000
MAX_WIDTHS, MAX_LOADINGS = 10, 50
KERNELS = 50


@dataclass(eq=False, repr=False)
class BayesianGradientRegressor(Stored, RegressorMixin, BaseEstimator):
    """The posterior of the gradient of f, for y = f(x) + Gaussian noise and f a Gaussian process.

    Each response enters the likelihood once. The Taylor objective reuses it in n pairs, and would
    give intervals that are too narrow. The Gaussian kernel has a width for each variable, and
    ``n_components`` oblique axes, without which the posterior of a direction that mixes correlated
    variables would be confident and wrong. All these, the noise and the amplitude are integrated
    out by sampling. The ten variables that ``estimator`` ranks highest have a width each and the
    others share one. Only the first fifty can load on an axis.

    Intervals are wider than they need be for variables without effect, and too narrow at a sharp
    corner, which a smooth process cannot follow.

    Parameters
    ----------
    estimator : GradientRegressor or GradientRegressorCV, optional
        By default ``GradientRegressor()``. If it standardises, so does the prior, and relevance and
        directions are per standard deviation. If it is self-tuned, importances and the order of
        the directions are per standard deviation, as its own are.
    n_components : int
        The number of directions, and of the kernel's axes.
    n_draws : int
        Draws of the gradient field, from which relevance and directions get their intervals.
    random_state : int, RandomState or None

    Attributes
    ----------
    relevance_ : array of shape (p,)
        The posterior median of each partial derivative's root mean square over the samples.
    outer_product_, feature_importances_, components_
        The mean outer product of the posterior mean gradient, its diagonal scaled to sum to 1, and
        its top eigenvectors (n_components, p).
    relevance_draws_, component_draws_ : arrays (n_draws, p) and (n_draws, n_components, p)
        Each draw's directions are rotated within their span to lie nearest to ``components_``.
    noise_ : float
        The posterior mean of the noise's standard deviation.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(60, 3))
    >>> model = BayesianGradientRegressor().fit(X, 2 * X[:, 0] + rng.normal(0, 0.3, 60))
    >>> lower, upper = model.gradient_interval([[0, 0, 0]], level=0.99)
    >>> bool(1.5 < lower[0, 0] < 2 < upper[0, 0] < 2.5)
    True
    """

    estimator: Any = None
    n_components: int = 1
    _: KW_ONLY
    n_draws: int = 200
    random_state: Any = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples X (n, p) and numbers y (n), for n up to 1,000."""
        check_count(self.n_components, "n_components")
        check_count(self.n_draws, "n_draws", 20)
        screen = GradientRegressor() if self.estimator is None else fresh(self.estimator)
        if not is_regressor(screen):
            raise ValueError("The noise is Gaussian, so estimator must be a regressor.")
        samples, response = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=3)
        n, p = samples.shape
        if n > MAX_SAMPLES:
            raise ValueError(f"The posterior takes at most {MAX_SAMPLES:,} samples; got {n:,}.")
        if self.n_components > min(n, p):
            raise ValueError(f"n_components={self.n_components} exceeds n={n} or n_features={p}.")
        gamma = screen.fit(X, y).outer_product_
        response, legacy = response.astype(float), check_random_state(self.random_state)
        order = canonical_order(samples / screen.scale_, response, legacy)
        random = np.random.default_rng(legacy.randint(2**31))
        Z = centre(samples[order]) / screen.scale_
        unit = median_distance(Z)
        self._mean, self._units, self._Z = screen.mean_, screen.scale_ * unit, Z / unit
        self._offset, self._spread = response.mean(), response.std()
        self._y = (response[order] - self._offset) / self._spread
        self._sample_kernels(gamma, random)
        self.noise_ = float(self._parameters[:, 1].mean() * self._spread)
        self._summarise(self._spread / unit, gamma.spreads, random)
        return self

    def _sample_kernels(self, screened: OuterProduct, random: np.random.Generator) -> None:
        p, ranking = self._Z.shape[1], screened.ranking()
        own, leading = np.sort(ranking[:MAX_WIDTHS]), np.sort(ranking[:MAX_LOADINGS])
        self._groups = np.zeros(p, dtype=int)
        self._groups[own] = np.arange(len(own)) + (p > len(own))
        parts = (self._Z[:, self._groups == group] for group in range(self._groups.max() + 1))
        squared = np.stack([squared_distances(part, part) for part in parts])
        evidence = Evidence(squared, self._Z[:, leading], self._groups[leading], self._y)
        draws = evidence.sample(screened.directions(self.n_components)[:, leading], KERNELS, random)
        sizes, axes = zip(*map(evidence.unpack, draws), strict=True)
        self._parameters, self._axes = np.array(sizes), np.zeros((KERNELS, p, self.n_components))
        self._axes[:, leading] = axes

    def _processes(self) -> Iterator[Posterior]:
        for row, axes in zip(self._parameters, self._axes, strict=True):
            kernel = Surface(row[2:][self._groups], axes, row[0] ** 2)
            yield Posterior(self._Z, self._y, kernel, row[1])

    def _summarise(self, scale: float, spreads: Any, random: np.random.Generator) -> None:
        mean = self._average(Posterior.gradient_mean, self._Z)
        self.outer_product_ = mean_outer_product(scale * mean, spreads)
        self.feature_importances_ = self.outer_product_.importances()
        self.components_ = self.outer_product_.directions(self.n_components)
        relevance, components = [], []
        shares = np.diff(np.arange(KERNELS + 1) * self.n_draws // KERNELS)
        for process, share in zip(self._processes(), shares, strict=True):
            for _ in range(share):
                gamma = mean_outer_product(scale * process.draw_gradients(random), spreads)
                directions = gamma.directions(self.n_components)
                left, _, right = np.linalg.svd(self.components_ @ directions.T)
                components.append(left @ right @ directions)
                relevance.append(np.sqrt(gamma.diagonal()))
        self.relevance_draws_, self.component_draws_ = np.array(relevance), np.array(components)
        self.relevance_ = np.median(relevance, axis=0)

    def _coordinates(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "relevance_")
        return (validate_data(self, X, dtype=np.float64, reset=False) - self._mean) / self._units

    def _average(self, method: Any, Z: np.ndarray) -> np.ndarray:
        """The mean of ``method(process, Z)`` over the sampled processes."""
        total = sum(
            np.concatenate([method(process, Z[rows]) for rows in chunks(len(Z), len(self._y))])
            for process in self._processes()
        )
        return np.asarray(total) / len(self._parameters)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The posterior mean of f (n)."""
        return self._average(Posterior.mean, self._coordinates(X)) * self._spread + self._offset

    def gradient(self, X: ArrayLike) -> np.ndarray:
        """The posterior mean of the gradient (n, p), in the user's units."""
        slopes = self._average(Posterior.gradient_mean, self._coordinates(X))
        return slopes * self._spread / self._units

    def gradient_interval(self, X: ArrayLike, level: float = 0.9) -> np.ndarray:
        """Lower and upper ends (2, n, p) for each partial derivative at each row, one at a time.

        They are those of the normal law with the posterior's mean and variance.
        """
        scores, Z = ndtri(self._tails(level))[:, None, None], self._coordinates(X)
        mean = self._average(Posterior.gradient_mean, Z)
        square = self._average(lambda f, z: f.gradient_mean(z) ** 2 + f.gradient_variance(z), Z)
        return (mean + scores * np.sqrt((square - mean**2).clip(0))) * self._spread / self._units

    def relevance_interval(self, level: float = 0.9) -> np.ndarray:
        """Lower and upper ends (2, p) for ``relevance_``.

        A root mean square is never 0, so read the upper end as a bound, not the lower as a test.
        """
        tails = self._tails(level)
        return np.quantile(self.relevance_draws_, tails, axis=0)

    def component_interval(self, level: float = 0.9) -> np.ndarray:
        """Lower and upper ends (2, n_components, p) for each entry of ``components_``."""
        tails = self._tails(level)
        return np.quantile(self.component_draws_, tails, axis=0)

    def credible_angle(self, level: float = 0.9) -> float:
        """The credible bound, in degrees, on the largest angle to the span of ``components_``."""
        self._tails(level)
        cosines = np.linalg.svd(self.component_draws_ @ self.components_.T, compute_uv=False)
        share = min(level * (1 + 1 / KERNELS), 1)  # the truth is one more draw than those at hand
        return float(np.quantile(np.degrees(np.arccos(cosines[:, -1].clip(0, 1))), share))

    def _tails(self, level: float) -> np.ndarray:
        check_is_fitted(self, "relevance_")
        if not (isinstance(level, Real) and 0 < level < 1):
            raise ValueError(f"level must lie between 0 and 1, such as 0.9; got {level!r}.")
        return np.array([1 - level, 1 + level]) / 2
