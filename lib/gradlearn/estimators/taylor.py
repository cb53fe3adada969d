"""A fit to pairs of samples, read as a function of the user's columns."""

from dataclasses import dataclass

import numpy as np

from gradlearn.core.field import Field
from gradlearn.core.metric import Metric
from gradlearn.core.span import Span


@dataclass(frozen=True)
class TaylorFit:
    """Only self-tuned estimators that were stored by version 0.1 have a ``metric``."""

    span: Span
    field: Field
    metric: Metric | None = None

    def _coordinates(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.span.project(X if self.metric is None else self.metric.apply(X))

    def scores(self, X: np.ndarray) -> np.ndarray:
        """The k fitted functions (n, k) at the rows of X."""
        return self.field.predict(*self._coordinates(X))

    def slopes(self, X: np.ndarray) -> np.ndarray:
        """Their gradients (n, k, p)."""
        in_span = self.field.gradient(*self._coordinates(X))
        n, k, r = in_span.shape
        gradients = in_span.reshape(n * k, r) @ self.span.basis.T
        if self.metric is not None:
            gradients = self.metric.pull_back(gradients)
        return gradients.reshape(n, k, -1)
