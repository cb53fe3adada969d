"""Effect curves, their bands, interactions and prescriptions, against a known function.

python benchmarks/effects.py [--repeats 10]
"""

import argparse
import warnings
from typing import Any

import numpy as np
from common import save
from scipy.special import expit

import gradlearn

N, P = 200, 8
# The product has no effect curve, since each factor is symmetric about zero and independent.
EFFECTS = {
    0: lambda x: np.sin(2 * x),
    1: lambda x: x**2 - x,
    2: lambda x: 1.5 * x,
    5: np.zeros_like,
}
PAIR = [3, 4]
ESTIMATORS = [
    f"Gradient{kind}{tuned}" for kind in ("Regressor", "Classifier") for tuned in ("CV", "")
]


def truth(X: np.ndarray) -> np.ndarray:
    """The mean of y, or its log-odds."""
    return (
        sum(effect(X[:, j]) for j, effect in EFFECTS.items()) + 1.5 * X[:, PAIR].prod(axis=1) - 1.5
    )


def trial(name: str, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (N, P))
    X[:, 1], X[:, 2] = 0.7 * X[:, 1] + 0.5 * X[:, 0], X[:, 2] > 0
    classes = "Classifier" in name
    y = rng.random(N) < expit(truth(X)) if classes else truth(X) + 0.5 * rng.normal(size=N)
    model = getattr(gradlearn, name)().fit(X, y)

    curves = gradlearn.effect_curves(model, X, list(EFFECTS))
    true = np.concatenate(
        [f(curves["value"][curves["feature"] == j]) - f(X[:, j]).mean() for j, f in EFFECTS.items()]
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The target cannot be reached")
        changed = gradlearn.prescribe(model, X[:20], expit(1) if classes else 1.0)
    return {
        "estimator": name,
        "seed": seed,
        "curve_error": np.sqrt(np.mean((curves["effect"] - true) ** 2)),
        "coverage": np.mean((curves["low"] <= true) & (true <= curves["high"])),
        "band_width": np.mean(curves["high"] - curves["low"]),
        "pair_first": gradlearn.interactions(model, X).loc[0, ["a", "b"]].tolist() == PAIR,
        "miss_before": np.mean(abs(truth(X[:20]) - 1)),
        "miss_after": np.mean(abs(truth(changed) - 1)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    seeds = range(parser.parse_args().repeats)
    table = save("effects", [trial(e, seed) for e in ESTIMATORS for seed in seeds])
    print(table.drop(columns="seed").groupby("estimator", sort=False).mean().round(2).to_string())
