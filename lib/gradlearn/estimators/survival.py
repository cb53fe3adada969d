"""The self-tuned model of a time to an event, under Cox's partial likelihood."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.utils.validation import check_consistent_length, validate_data

from gradlearn.core.cox import Cox, concordance, survival_curves
from gradlearn.estimators.times import check_times
from gradlearn.estimators.tuned import TunedEstimator
from gradlearn.estimators.validation import check_rows
from gradlearn.tuning.responses import Response, Times


class GradientSurvivalCV(TunedEstimator):
    """Learn the log relative hazard f of a censored time, and its gradient.

    The hazard of a sample x at time t is ``h(t) * exp(f(x))``. So a gradient of 0.1 means that one
    more unit of that variable raises that sample's risk by about 10%. y is a DataFrame with the
    columns ``time`` and ``event`` (true where the event happened, false where the time is
    censored), or scikit-survival's structured array. Tied times follow Efron's rule. Competing
    risks, late entry and variables that change over time are not supported.

    Parameters and attributes are those of ``GradientRegressorCV``. ``best_score_`` is the share of
    the held-out deviance that the model explains.

    Examples
    --------
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(150, 5))
    >>> time = rng.exponential(np.exp(-X[:, 3]))
    >>> y = pd.DataFrame({"time": time.clip(max=2), "event": time < 2})
    >>> model = GradientSurvivalCV().fit(X, y)
    >>> int(model.feature_importances_.argmax()), model.predict_survival(X, [0.5, 1]).shape
    (3, (150, 2))
    """

    def _validate(self, X: ArrayLike, y: Any) -> tuple[np.ndarray, np.ndarray]:
        times = np.column_stack(check_times(y))
        check_consistent_length(X, times)
        return validate_data(self, X, dtype=np.float64, ensure_min_samples=2), times

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        targets = self._response(y, None).targets
        if np.allclose(targets, 0):
            raise ValueError("Nobody in y outlives an event, so no two risks can be compared.")
        return y, targets

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return y[:, 1] + rankdata(y[:, 0]) / len(y)

    def _response(self, y: np.ndarray, removed: np.ndarray | None) -> Response:
        return Times.of(y[:, 0], y[:, 1] > 0, removed)

    def _finish(self, X: np.ndarray, y: np.ndarray) -> None:
        scores = self._average.scores(X)[:, 0]
        self._offset = -scores.mean()
        self._baseline = Cox(y[:, 0], y[:, 1] > 0).baseline(scores + self._offset)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The log relative hazard: higher means an earlier event. It averages 0 in training."""
        return self._scores(X)[:, 0] + self._offset

    def predict_survival(self, X: ArrayLike, times: ArrayLike) -> np.ndarray:
        """The probability (n, times) that each row of X is still free of the event at each time.

        It is NaN beyond the longest follow-up in training, where the data say nothing.
        """
        hazards = self.predict(X)
        return survival_curves(self._baseline, hazards, times)

    def score(self, X: ArrayLike, y: Any) -> float:
        """Harrell's concordance: 1 if the riskier of a pair always fails first, 0.5 by chance."""
        check_rows(X, y=y)
        return concordance(*check_times(y, least_events=0), self.predict(X))
