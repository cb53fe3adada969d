"""One fit at given settings."""

from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gradlearn.core.calibration import calibrate
from gradlearn.core.field import Settings, TaylorFit, fit_field
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import deal_folds
from gradlearn.core.solver import warn_unconverged
from gradlearn.core.span import sample_span
from gradlearn.estimators import validation
from gradlearn.estimators.base import Classifier, GradientEstimator, Regressor, Training

# The solver's default tolerance without and with landmarks
TOLERANCE = {False: 1e-8, True: 1e-4}
DEFAULT_COMPONENTS = 10
CALIBRATION_FOLDS = 5
CALIBRATION_ROWS = 400


@dataclass(eq=False, repr=False)
class FixedEstimator(GradientEstimator):
    n_components: int | None = None
    _: KW_ONLY
    kernel: str = "gaussian"
    residual: str = "trapezoid"
    kernel_width: float = 1.0
    weight_width: float | None = None
    lambda_f: float | None = None
    lambda_g: float | None = None
    outer_product: str = "hilbert"
    standardize: bool = False
    solver: str = "auto"
    tol: float | None = None
    max_iter: int = 2000
    random_state: Any = 0

    @property
    def _function(self) -> TaylorFit:
        return TaylorFit(self._span, self._field)

    def without_training_rows(self) -> Self:
        """A copy of the fit whose effect curves get no bands, and so cost no self-tuned fit."""
        lean = copy(self)
        lean.__dict__.pop("_training", None)
        return lean

    def _fit(self, data: Training, loss: str) -> np.ndarray:
        """Make the fit, and return the coordinates that it used, in ``data.order``."""
        n, p = data.X.shape
        lambda_g = self.lambda_g or 0.01 / n
        # Among many variables all distances are alike, and narrow weights only drop pairs.
        wide = loss == "logistic" and self.residual == "trapezoid" and n < p
        settings = Settings(
            self.kernel,
            self.residual,
            loss,
            self.kernel_width,
            self.weight_width or (1.0 if wide else 0.25),
            self.lambda_f or lambda_g / 100,
            lambda_g,
            data.landmarks,
            self.tol or TOLERANCE[data.landmarks],
            self.max_iter,
        )
        if not self.standardize:
            validation.warn_of_dominance(data.X, getattr(self, "feature_names_in_", None))
        self._span, Z = sample_span(data.X)
        Z = Z[data.order]
        self._field = fit_field(Z, data.targets[data.order], settings)
        if not self._field.converged:
            warn_unconverged(self.max_iter)
        self.n_iter_ = self._field.n_iter
        gamma = OuterProduct(self._span.basis, self._field.factors[self.outer_product])
        self._summarise(gamma, DEFAULT_COMPONENTS)
        return Z


class GradientRegressor(Regressor, FixedEstimator):
    """Learn a regression function f and its gradient g at given settings.

    Minimises ``sum_ij w_ij (y_j - f(x_i) - h_ij.(x_j - x_i))^2 + lambda_f |f|^2 + lambda_g |g|^2``,
    with lengths in median distances between samples and weights w that sum to 1.

    Parameters
    ----------
    n_components : int, optional
        The number of directions to keep; by default up to ten.
    kernel : "gaussian" or "linear"
        The kernel whose Hilbert space holds f and each coordinate of g.
    residual : "trapezoid" or "taylor"
        h_ij is (g(x_i) + g(x_j)) / 2, which is exact for quadratic f, or the talk's g(x_i).
    kernel_width, weight_width : float
        Standard deviations of the kernel and of the Gaussian weights, in median distances. The
        weights' default is 0.25, or 1 for a trapezoid classifier of more variables than samples.
    lambda_f, lambda_g : float
        The penalties; by default ``lambda_g`` is 0.01 / n and ``lambda_f`` a hundredth of it.
    outer_product : "hilbert" or "empirical"
        Gamma holds inner products of the partial derivatives in the Hilbert space, as in the
        talk, or their mean products over the samples.
    standardize : bool
        Divide each column by its standard deviation. Importances, directions and the outer
        product are then per standard deviation; ``gradient`` stays in the user's units.
    solver : "auto", "exact" or "landmark"
        All pairs and kernel functions, or a number linear in n; "auto" is exact to 1,500 samples.
    tol, max_iter
        The solver's relative tolerance (1e-8, or 1e-4 with landmarks) and step limit.
    random_state : int, RandomState or None
        Seeds partners, landmarks and the classifier's calibration folds.

    Attributes
    ----------
    feature_importances_ : array of shape (p,)
        The diagonal of the outer product, scaled to sum to 1.
    components_, eigenvalues_ : arrays of shape (n_components_, p) and (n_components_,)
        Its top eigenvectors, orthonormal with fixed signs, and their eigenvalues.
    outer_product_ : OuterProduct
    mean_, scale_, n_components_, n_iter_, solver_, n_features_in_, feature_names_in_

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 8))
    >>> model = GradientRegressor(n_components=2).fit(X, X[:, 2] * X[:, 5])
    >>> sorted(model.outer_product_.ranking()[:2].tolist())
    [2, 5]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples X (n, p) and numbers y (n)."""
        self._fit(self._prepare(X, y), "squared")
        return self


class GradientClassifier(Classifier, FixedEstimator):
    """Learn class scores and their gradients at given settings, with the logistic loss.

    Parameters and attributes are those of ``GradientRegressor``, plus ``classes_``. More than two
    classes are each fitted against the rest, and their outer products are summed. The sigmoid of
    the score is badly calibrated, so probabilities are fitted to scores held out in five folds.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 8))
    >>> model = GradientClassifier().fit(X, np.where(X[:, 3] > 0, "tumour", "benign"))
    >>> int(model.feature_importances_.argmax()), model.predict(2 * np.eye(8)[[3]]).tolist()
    (3, ['tumour'])
    """

    _calibrates = True

    def skip_calibration(self) -> Self:
        """Let later fits give gradients but no predictions, which spares most of their cost."""
        self._calibrates = False
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples X (n, p) and labels y (n) of any type."""
        data = self._prepare(X, y)
        Z = self._fit(data, "logistic")
        if not self._calibrates:
            return self
        codes, targets = data.y[data.order], data.targets[data.order]
        loose = replace(self._field.settings, tol=max(self._field.settings.tol, 1e-3))
        held_out, scores = np.empty(0, dtype=int), []
        for train, test in deal_folds(self._strata(codes), CALIBRATION_FOLDS):
            scores.append(fit_field(Z[train], targets[train], loose).predict(Z[test]))
            held_out = np.r_[held_out, test]
            if len(held_out) >= CALIBRATION_ROWS and np.isin(codes, codes[held_out]).all():
                break
        self._calibration = calibrate(np.vstack(scores), codes[held_out])
        return self
