"""What the two cancer studies share: gene lists at a stated error rate, and their baselines."""

import numpy as np
import pandas as pd
from scipy import stats

from gradlearn import select_variables

MEANS = "Difference of means"
LIST = {
    "p_value": "From select_variables",
    "q_value": "The lowest false discovery rate at which the gene is listed",
}
COUNTS = {
    "listed": "Number that select_variables lists",
    "by_t_tests": "Number that t-tests list, with Benjamini and Hochberg's rule",
    "by_both": "Number on both lists",
}
SHUFFLES = {"listed": "Number that select_variables lists with one permutation of the labels"}


def mean_shift(X, later):
    """Each column's mean in the rows marked `later`, minus its mean in the others."""
    X, later = np.asarray(X), np.asarray(later)
    return X[..., later, :].mean(axis=-2) - X[..., ~later, :].mean(axis=-2)


def averaged(X, y, groups):
    """One row for each group's samples of one class, so that no replicate counts twice."""
    means = pd.DataFrame(np.asarray(X)).groupby([np.asarray(groups), np.asarray(y)]).mean()
    return means.to_numpy(), means.index.get_level_values(1).to_numpy()


def averaged_pair(study, earlier, later):
    """Two classes with their replicates averaged, and a mask of the later one."""
    pair = study.of(earlier, later)
    return averaged(pair.X, pair.y == later, pair.groups)


def p_value(observed, null):
    """The share of the null's values, and the observed one, that are at least as large."""
    return (1 + (null >= observed).sum(axis=0)) / (1 + len(null))


def list_counts(tests, X, later, rate):
    """The counts of `COUNTS` for a result of `select_variables`, beside Student's t-tests."""
    varies, q = np.ptp(X, axis=0) > 1e-12, np.ones(X.shape[1])
    classes = X[later][:, varies], X[~later][:, varies]
    moments = [each for part in classes for each in (part.mean(0), part.std(0, ddof=1), len(part))]
    q[varies] = stats.false_discovery_control(stats.ttest_ind_from_stats(*moments).pvalue)
    listed, by_t_tests = tests["q_value"].to_numpy() <= rate, q <= rate
    counts = listed.sum(), by_t_tests.sum(), (listed & by_t_tests).sum()
    return dict(zip(COUNTS, counts, strict=True))


def shuffled_lists(X, later, rate, n_shuffles, seed):
    """The length of the list for each of some permutations of the labels."""
    rng = np.random.default_rng(seed)
    results = (
        select_variables(X, rng.permutation(later), random_state=seed) for _ in range(n_shuffles)
    )
    return pd.DataFrame({"listed": [(tests["q_value"] <= rate).sum() for tests in results]})
