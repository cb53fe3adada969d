"""On any finite table that it accepts, a self-tuned fit ends with finite results."""

import os
import warnings

import numpy as np
import pytest

from gradlearn import GradientClassifierCV, GradientRegressorCV

TABLES = int(os.environ.get("GRADLEARN_TABLES", 30))
COLUMNS = [
    lambda random, n: random.normal(size=n),
    lambda random, n: np.full(n, 0.1),
    lambda random, n: 1.0 * (np.arange(n) == random.integers(n)),
    lambda random, n: 1.0 * (random.random(n) < random.random()),
    lambda random, n: random.choice([0, 1, 100.0], n),
    lambda random, n: np.exp(4 * random.normal(size=n)),
    lambda random, n: random.normal(size=n) * (random.random(n) < 0.1),
    lambda random, n: 1e9 + np.arange(n),
    lambda random, n: 1e-12 * random.standard_cauchy(n),
]


def table(random):
    n, p = random.choice([2, 3, 5, 12, 30, 60]), random.choice([1, 2, 4, 8, 70])
    kinds = random.choice(len(COLUMNS), random.integers(1, 5))
    X = np.column_stack([COLUMNS[random.choice(kinds)](random, n) for _ in range(p)])
    if random.random() < 0.3:  # copies of rows and of columns
        X = X[random.integers(n, size=n)][:, random.integers(p, size=p)]
    y = X[:, 0] if random.random() < 0.4 else COLUMNS[random.integers(len(COLUMNS))](random, n)
    return X, y


@pytest.mark.parametrize("seed", range(TABLES))
def test_results_are_finite(seed):
    random = np.random.default_rng(seed)
    X, y = table(random)
    while not (np.ptp(y) and np.ptp(X, axis=0).any()):
        X, y = table(random)
    model = GradientRegressorCV(standardize=bool(seed % 3))
    if seed % 2:
        model, y = GradientClassifierCV(), np.unique(y, return_inverse=True)[1] % (2 + seed % 3)
    groups = np.arange(len(y)) % max(len(y) // 2, 2) if seed % 5 == 0 else None
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        warnings.simplefilter("error", RuntimeWarning)
        model.fit(X, y, groups)
        new = np.vstack([X, X.mean(axis=0), 2 * X[0]])
        predicted = getattr(model, "predict_proba", model.predict)(new)
        results = predicted, *model.gradient(new, return_std=True), model.transform(new)
    for values in (*results, model.best_score_, model.eigenvalues_):
        assert np.isfinite(values).all()
    assert model.feature_importances_.sum() == pytest.approx(1)
