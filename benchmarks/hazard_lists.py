"""The list for a censored time, beside a Cox model of each variable with the covariates.

    python benchmarks/hazard_lists.py [--repeats 50] [PROBLEM ...]

There are 300 samples of 200 variables, and 40% of the times are censored. The log hazard has a
slope, a bend and a product in the first four variables, or none of them.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from discoveries import normal, run
from numpy.random import Generator
from scipy import stats

from gradlearn.core.cox import Cox

N = 300
CENSORED = 0.4


def bent(X: np.ndarray) -> np.ndarray:
    return 0.6 * X[:, 0] + 0.6 * X[:, 1] ** 2 + X[:, 2] * X[:, 3]


def cohort(
    rng: Generator,
    censoring: str,
    signal: bool = True,
    years: bool = False,
    log_hazard: Callable[[np.ndarray], np.ndarray] = bent,
) -> tuple:
    """Censoring is "random", or depends on a "covariate", or on ten harmless "variables"."""
    X, age, options = normal(rng, N), rng.normal(size=N), {}
    f = signal * log_hazard(X)
    leaving = np.zeros(N)
    if censoring == "covariate":
        # Age sets the hazard and the censoring, and the mean and the spread of the decoys.
        f, leaving, options = f + 0.7 * age, 1.5 * age, {"covariates": age}
        X[:, 4:] = X[:, 4:] * np.exp(-0.3 * age)[:, None] + np.outer(age, rng.normal(size=196))
    if censoring == "variables":
        leaving, X[:, 4:14] = 1.5 * age, age[:, None] + 0.3 * X[:, 4:14]
    failure, end = rng.exponential(np.exp(-f)), rng.exponential(np.exp(-leaving))
    end *= np.quantile(failure / end, 1 - CENSORED)
    time = np.minimum(failure, end)
    time = np.floor(4 * time) if years else time
    return X, pd.DataFrame({"time": time, "event": failure <= end}), options, 4 * signal


PROBLEMS = {
    "random censoring": partial(cohort, censoring="random"),
    "random censoring, tied times": partial(cohort, censoring="random", years=True),
    "censoring by a covariate": partial(cohort, censoring="covariate"),
    "censoring by a covariate, noise": partial(cohort, censoring="covariate", signal=False),
    "censoring by variables": partial(cohort, censoring="variables"),
    "censoring by variables, noise": partial(cohort, censoring="variables", signal=False),
}


def wald_tests(X: np.ndarray, y: pd.DataFrame, covariates: Any = None) -> np.ndarray:
    designs = X.T[:, :, None]
    if covariates is not None:
        designs = np.dstack([X.T, np.broadcast_to(covariates, X.T.shape)])
    b, covariance = Cox(y["time"].to_numpy(), y["event"].to_numpy()).fit(designs)
    return stats.false_discovery_control(stats.chi2.sf(b[:, 0] ** 2 / covariance[:, 0, 0], 1))


if __name__ == "__main__":
    run("hazard_lists", PROBLEMS, {"Cox": wald_tests}, repeats=50)
