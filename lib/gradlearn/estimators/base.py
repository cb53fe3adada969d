"""What the estimators share: validation, coordinates, fitted attributes and predictions."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gradlearn._ids import check_ids
from gradlearn._stored import Stored
from gradlearn.core.calibration import Calibration, class_targets
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.sampling import canonical_order, first_seen_codes
from gradlearn.core.span import standard_scales
from gradlearn.estimators import validation

KEPT_CELLS = 20_000_000


@dataclass(frozen=True)
class Training:
    """Checked data. ``y`` holds numbers, class codes or times, and ``targets`` what is fitted.

    All are in the user's row order; ``order`` is the random one in which rows must be used.
    """

    X: np.ndarray
    y: np.ndarray
    targets: np.ndarray
    order: np.ndarray
    landmarks: bool


class Function(Protocol):
    """k fitted functions of the scaled columns: their values (n, k) and gradients (n, k, p)."""

    def scores(self, X: np.ndarray) -> np.ndarray: ...
    def slopes(self, X: np.ndarray) -> np.ndarray: ...


class Projection(Stored, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """What follows from an outer product: importances, directions and the projection on them."""

    n_components: int | None
    mean_: np.ndarray
    scale_: np.ndarray

    def _summarise(self, outer_product: OuterProduct, default_components: int) -> None:
        self.outer_product_ = outer_product
        self.feature_importances_ = outer_product.importances()
        eigenvalues = outer_product.eigenvalues
        k = self.n_components or max(min(default_components, len(eigenvalues)), 1)
        self.n_components_ = self._n_features_out = k
        self.components_ = self.outer_product_.directions(k)
        self.eigenvalues_ = np.pad(eigenvalues, (0, k))[:k]

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "components_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Project: ``(X - mean_) / scale_ @ components_.T``, of shape (n, n_components_)."""
        return (self._checked(X) - self.mean_) / self.scale_ @ self.components_.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class GradientEstimator(Projection):
    standardize: bool
    solver: str
    random_state: Any
    _units = np.ones(1)  # of the k fitted functions

    @property
    def _function(self) -> Function:
        raise NotImplementedError

    @property
    def X_fit_(self) -> np.ndarray:
        """The training rows. They are not kept beyond 20 million values."""
        return self._training[0]

    @property
    def y_fit_(self) -> np.ndarray:
        """The training responses; classes are positions in ``classes_``, times (time, event)."""
        return self._training[1]

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """y as numbers or class codes, and the target columns."""
        raise NotImplementedError

    def _strata(self, y: np.ndarray) -> np.ndarray:
        """The values that each fold should cover evenly."""
        raise NotImplementedError

    def _validate(self, X: ArrayLike, y: Any) -> tuple[np.ndarray, np.ndarray]:
        validation.check_complete(y, "y")
        if isinstance(getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype):
            y = np.array(pd.Series(y).tolist())  # validation would turn nullable labels into floats
        several = get_tags(self).target_tags.multi_output
        return validate_data(self, X, y, dtype=float, ensure_min_samples=2, multi_output=several)

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> Training:
        validation.check_parameters(self.get_params(deep=False))
        check_ids(X=X, y=y)
        samples, response = self._validate(X, y)
        n, p = samples.shape
        if (self.n_components or 1) > p:
            raise ValueError(f"n_components={self.n_components} exceeds n_features={p}.")
        response, targets = self._encode(response)
        landmarks = validation.use_landmarks(self.solver, n, p, targets.shape[1])
        self.solver_ = "landmark" if landmarks else "exact"
        validation.check_spread(samples)
        if samples.size <= KEPT_CELLS:  # for the range of a prescription, and bands by refitting
            self._training = samples.copy(), response
        else:
            self.__dict__.pop("_training", None)
        self.mean_ = samples.mean(axis=0)
        self.scale_ = np.ones(p)
        if self.standardize:
            self.scale_ = standard_scales(samples)
            samples = samples / self.scale_
        order = canonical_order(samples, response, check_random_state(self.random_state))
        return Training(samples, response, targets, order, landmarks)

    def _points(self, X: ArrayLike) -> np.ndarray:
        return self._checked(X) / self.scale_

    def _scores(self, X: ArrayLike) -> np.ndarray:
        points = self._points(X)
        return self._function.scores(points) * self._units

    def _in_user_units(self, slopes: np.ndarray) -> np.ndarray:
        slopes = slopes * (self._units[:, None] / self.scale_)
        return slopes[:, 0] if slopes.shape[1] == 1 else slopes

    def gradient(self, X: ArrayLike) -> np.ndarray:
        """The fitted gradient at the rows of X, in the user's columns and units.

        The shape is (n, p) for regression and for two classes (towards ``classes_[1]``), and
        (n, classes, p) for more, each class against the rest.
        """
        points = self._points(X)
        return self._in_user_units(self._function.slopes(points))


class Regressor(RegressorMixin, GradientEstimator):
    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        try:
            y = y.astype(float)
        except ValueError as error:
            raise ValueError(f"y must be numbers; for labels use a classifier ({error}).") from None
        Y = y.reshape(len(y), -1)
        if len(constant := Y[0, np.ptp(Y, axis=0) == 0]):
            name = "y" if Y.shape[1] == 1 else "A column of y"
            raise ValueError(f"{name} is constant ({constant[0]:g}), so its gradient is zero.")
        self._offset = Y.mean(axis=0)
        self._units = Y.std(axis=0) if Y.shape[1] > 1 else np.ones(1)
        return Y if Y.shape[1] > 1 else Y[:, 0], (Y - self._offset) / self._units

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return y.reshape(len(y), -1)[:, 0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The fitted function at the rows of X, as (n), or (n, k) for k responses."""
        predictions = self._scores(X) + self._offset
        return predictions[:, 0] if predictions.shape[1] == 1 else predictions


class Classifier(ClassifierMixin, GradientEstimator):
    _calibration: Calibration

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y holds only one class, {y[0]}; at least two are needed.")
        return codes, class_targets(codes, len(self.classes_))

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return first_seen_codes(y)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Probabilities (n, classes), calibrated on scores that were held out in training."""
        scores = self._scores(X)
        return self._calibration.probabilities(scores)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable label of each row of X."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]
