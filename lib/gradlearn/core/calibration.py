"""Turn held-out class scores into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax


def class_targets(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """-1/+1 columns: one a class against the rest, or for two classes only the second's."""
    targets = np.where(codes[:, None] == np.arange(n_classes), 1.0, -1.0)
    return targets[:, 1:] if n_classes == 2 else targets


def score_per_class(scores: np.ndarray) -> np.ndarray:
    return np.hstack([-scores, scores]) / 2 if scores.shape[1] == 1 else scores


def variances_against(variances: np.ndarray, reference: int | None) -> np.ndarray:
    """From those (c, k) of each class's score, those of the others' log-odds against one class."""
    if reference is None or variances.shape[1] == 1:
        return variances
    return np.delete(variances + variances[:, [reference]], reference, axis=1)


@dataclass(frozen=True)
class Calibration:
    """softmax(slope * scores + intercepts), which for two classes is Platt's sigmoid."""

    slope: float
    intercepts: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.slope * score_per_class(scores) + self.intercepts, axis=1)


def calibrate(scores: np.ndarray, codes: np.ndarray) -> Calibration:
    """Fit to out-of-fold ``scores`` (n, k) of the classes ``codes`` (n).

    Platt's smoothed labels keep the slope finite when the scores separate the classes. The slope
    stays positive, because without signal held-out scores run against the labels.
    """
    scores = score_per_class(scores)
    n, n_classes = scores.shape
    spread = float(scores.std(axis=0).mean()) or 1.0
    doubt = 1 / (np.bincount(codes)[codes, None] + 2)
    labels = np.where(codes[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(parameters[0] * scores / spread + parameters[1:], axis=1)
        excess = (np.exp(logs) - labels) / n
        return -np.vdot(labels, logs) / n, np.r_[np.vdot(excess, scores) / spread, excess.sum(0)]

    best = minimize(
        loss,
        np.r_[1.0, np.zeros(n_classes)],
        jac=True,
        method="L-BFGS-B",
        bounds=[(1e-3, None)] + [(None, None)] * n_classes,
        options={"ftol": 1e-14, "gtol": 1e-9},
    ).x
    return Calibration(best[0] / spread, best[1:])
