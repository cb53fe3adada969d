"""The false discovery rate and the power of ``select_variables``, beside t-tests.

    python benchmarks/discoveries.py [--repeats 30] [PROBLEM ...]

Each problem maps a generator to (X, y, options, k). The first k columns are real. The others are
independent of them and of y, given the covariates, so listing one is a false discovery.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from common import save, timed
from numpy.random import Generator
from scipy import stats
from scipy.special import expit

from gradlearn import select_variables
from gradlearn.datasets import load_prostate

LEVEL = 0.1
P = 200
Problem = tuple[np.ndarray, np.ndarray, dict[str, Any], int]
Columns = Callable[[Generator, int], np.ndarray]
prostate = cache(load_prostate)


def normal(rng: Generator, n: int) -> np.ndarray:
    return rng.normal(size=(n, P))


def lognormal(rng: Generator, n: int) -> np.ndarray:
    return rng.lognormal(size=(n, P))


def cauchy(rng: Generator, n: int) -> np.ndarray:
    return rng.standard_cauchy((n, P))


def coins(rng: Generator, n: int) -> np.ndarray:
    return rng.binomial(1, rng.uniform(0.2, 0.5, P), (n, P)).astype(float)


def mutations(rng: Generator, n: int) -> np.ndarray:
    return rng.binomial(1, rng.uniform(0.01, 0.08, P), (n, P)).astype(float)


def dropouts(rng: Generator, n: int) -> np.ndarray:
    return rng.poisson(rng.gamma(0.3, rng.uniform(0.3, 10, P), (n, P))).astype(float)


def blocks(rng: Generator, n: int) -> np.ndarray:
    """Blocks of ten columns with correlation 0.8."""
    return 0.8**0.5 * normal(rng, n)[:, np.arange(P) // 10] + 0.2**0.5 * normal(rng, n)


def planted(
    rng: Generator,
    columns: Columns = normal,
    n: int = 100,
    k: int = 4,
    link: Callable[[np.ndarray], np.ndarray] = lambda Z: Z.sum(axis=1),
    noise: float = 0.7,
    tails: float = 1000,
    cuts: tuple[float, ...] = (),
) -> Problem:
    """y is a link of k columns plus Student's noise, cut into classes at the quantiles ``cuts``."""
    X = columns(rng, n)
    signal = stats.zscore(link(X[:, :k])) if k else 0
    y = signal + noise * rng.standard_t(tails, n)
    return X, np.digitize(y, np.quantile(y, cuts)) if cuts else y, {}, k


def shifted(
    rng: Generator, sizes: tuple[int, ...], shift: float, columns: Columns = normal
) -> Problem:
    """Twenty columns differ between classes of the given sizes."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = columns(rng, len(y))
    means = rng.normal(size=(len(sizes), 20))
    X[:, :20] += shift * (stats.zscore(means) / 2)[y]
    return X, y, {}, 20


def genes(rng: Generator, k: int, link: Any = None) -> Problem:
    """Real genes of the prostate study. The decoys' rows are shuffled together."""
    study = prostate()
    X = stats.zscore(study.X.to_numpy()[:, rng.choice(study.X.shape[1], 500, replace=False)])
    X[:, k:] = rng.permutation(X[:, k:])
    if link is None:
        return X, study.y.to_numpy(), {}, k
    return X, stats.zscore(link(X[:, :k].clip(-2, 2))) + 0.5 * rng.normal(size=len(X)), {}, k


def unequal_noise(rng: Generator) -> Problem:
    X = normal(rng, 150)
    return X, X[:, :3].sum(axis=1) + np.exp(X[:, 0]) * rng.normal(size=150), {}, 3


def confounded(
    rng: Generator, link: Any, m: int = 1, n: int = 150, warp: Any = lambda X: X
) -> Problem:
    """A function of m numeric covariates moves y and every column."""
    Z = rng.normal(size=(n, m))
    common, own = stats.zscore(link(Z)), normal(rng, n)
    y = own[:, :3].sum(axis=1) + 3 * common + rng.normal(size=n)
    return warp(own + common[:, None] * rng.normal(size=P)), y, {"covariates": Z}, 3


def noisy_batches(rng: Generator) -> Problem:
    """The batch sets the level and the noise of y and of every column."""
    batch = rng.integers(4, size=120)
    own, spread = normal(rng, 120), np.array([0.5, 1, 1, 3])[batch]
    y = 2 * batch + spread * (own[:, :3].sum(axis=1) + rng.normal(size=120))
    X = 2 * normal(rng, 4)[batch] + spread[:, None] * own
    return X, y, {"covariates": pd.Series(batch, dtype="category")}, 3


def ancestry(rng: Generator) -> Problem:
    """A numeric covariate sets the frequencies of 0/1 columns and of the disease."""
    z = rng.normal(size=400)
    X = rng.binomial(1, expit(np.outer(z, rng.normal(size=P)) - 2)).astype(float)
    return X, rng.binomial(1, expit(2 * z + 2 * X[:, :3].sum(axis=1) - 3)), {"covariates": z}, 3


def replicated(rng: Generator, counts: tuple[int, int]) -> Problem:
    """Forty subjects, whose number of replicates depends on their class."""
    X, y, _, k = shifted(rng, (20, 20), 1.5)
    subject = np.repeat(np.arange(40), np.array(counts)[y])
    return X[subject] + normal(rng, len(subject)), y[subject], {"groups": subject}, k


def paired(rng: Generator, kept: float = 1.0) -> Problem:
    """Twenty subjects in both classes, of whose samples a share is ``kept``."""
    X, y, _, k = shifted(rng, (20, 20), 1.3)
    subject, rows = np.tile(np.arange(20), 2), rng.random(40) < kept
    return (X + 3 * normal(rng, 20)[subject])[rows], y[rows], {"groups": subject[rows]}, k


def visits(rng: Generator) -> Problem:
    """Thirty subjects, in each of whom y and every column drift over six visits."""
    subject = np.repeat(np.arange(30), 6)
    X = rng.normal(size=(30, 6, P + 1)).cumsum(axis=1).reshape(180, -1)
    return X[:, :P], X[:, :3].sum(axis=1) + X[:, P], {"groups": subject}, 3


def product(Z: np.ndarray) -> np.ndarray:
    return Z.prod(axis=1)


def squares(Z: np.ndarray) -> np.ndarray:
    return (Z**2).sum(axis=1)


PROBLEMS: dict[str, Callable[[Generator], Problem]] = {
    "noise": partial(planted, k=0),
    "noise, heavy tails": partial(planted, k=0, columns=cauchy, tails=1),
    "noise, rare 0/1 and a rare class": partial(planted, k=0, columns=mutations, cuts=(0.9,)),
    "noise, counts and a rare class": partial(planted, k=0, columns=dropouts, cuts=(0.9,)),
    "noise, skewed, 4 v 12": partial(planted, k=0, columns=lognormal, n=16, cuts=(0.75,)),
    "noise, correlated blocks": partial(planted, k=0, columns=blocks),
    "sum of four": planted,
    "sum of twelve": partial(planted, k=12, n=150, noise=0.5),
    "sum, skewed columns": partial(planted, columns=lognormal),
    "sum, heavy-tailed noise": partial(planted, tails=1.5, noise=0.5),
    "sum, unequal noise": unequal_noise,
    "sum, 0/1": partial(planted, columns=coins),
    "sum, rare 0/1": partial(planted, columns=mutations, n=200),
    "sum, rare 0/1 and a rare class": partial(planted, columns=mutations, n=300, cuts=(0.9,)),
    "sum, correlated blocks": partial(planted, columns=blocks, k=20, noise=2),
    "wave": partial(planted, k=1, link=lambda Z: np.sin(3 * Z[:, 0])),
    "product": partial(planted, k=2, link=product),
    "classes by a product": partial(planted, k=2, link=product, noise=0.1, cuts=(0.5,)),
    "classes by a radius": partial(planted, k=2, link=squares, noise=0.1, cuts=(0.5,)),
    "classes by two 0/1, either-or": partial(
        planted, columns=coins, k=2, link=lambda Z: Z.sum(axis=1) % 2, cuts=(0.5,)
    ),
    "two classes, 30 v 30": partial(shifted, sizes=(30, 30), shift=0.8),
    "two classes, 4 v 4": partial(shifted, sizes=(4, 4), shift=4),
    "two classes, 4 v 8": partial(shifted, sizes=(4, 8), shift=3),
    "two classes, skewed, 10 v 50": partial(shifted, sizes=(10, 50), shift=2, columns=lognormal),
    "five classes": partial(shifted, sizes=(30, 20, 15, 10, 5), shift=1),
    "genes, four stages": partial(genes, k=250),
    "genes, squares": partial(genes, k=2, link=squares),
    "genes, product": partial(genes, k=2, link=product),
    "confounder, linear": partial(confounded, link=lambda Z: Z.sum(axis=1), m=3),
    "confounder, square": partial(confounded, link=squares),
    "confounder, wave": partial(confounded, link=lambda Z: np.sin(3 * Z[:, 0])),
    "confounder, step": partial(confounded, link=lambda Z: 1.0 * (Z[:, 0] > 0.5)),
    "confounder, product": partial(confounded, link=product, m=2),
    "confounder, skewed columns": partial(confounded, link=squares, m=2, warp=np.exp),
    "confounder, 30 samples": partial(confounded, link=squares, n=30),
    "confounder, 0/1 and classes": ancestry,
    "batches of unequal noise": noisy_batches,
    "replicates": partial(replicated, counts=(3, 3)),
    "replicates, 1 v 4": partial(replicated, counts=(1, 4)),
    "pairs": paired,
    "pairs, a quarter missing": partial(paired, kept=0.75),
    "repeated visits": visits,
}


def t_tests(X: np.ndarray, y: np.ndarray, covariates: Any = None, groups: Any = None) -> np.ndarray:
    """q-values of t- or F-tests in a linear model, with replicates averaged or subjects fixed."""
    Y = pd.get_dummies(y, drop_first=True).to_numpy(float) if y.dtype.kind != "f" else y[:, None]
    if groups is not None and pd.Series(y).groupby(groups).nunique().max() == 1:
        X, Y = (pd.DataFrame(values).groupby(groups).mean().to_numpy() for values in (X, Y))
    elif groups is not None:
        covariates = pd.Series(groups, dtype="category")
    null = np.ones((len(X), 1))
    if covariates is not None:
        null = np.c_[null, pd.get_dummies(pd.DataFrame(covariates), drop_first=True).astype(float)]
    full = np.c_[null, Y]
    before, after = (((X - D @ np.linalg.lstsq(D, X)[0]) ** 2).sum(axis=0) for D in (null, full))
    df = len(X) - full.shape[1]
    F = (before - after) / Y.shape[1] / (after / df).clip(1e-12)
    return stats.false_discovery_control(stats.f.sf(F, Y.shape[1], df))


def listed(X: np.ndarray, y: np.ndarray, **options: Any) -> np.ndarray:
    return select_variables(X, y, **options)["q_value"].to_numpy()


def score(
    name: str, draw: Callable[[Generator], Any], methods: dict[str, Any], repeats: int
) -> list[dict[str, object]]:
    rows = []
    for method, q_values in methods.items():
        runs = []
        for seed in range(repeats):
            X, y, options, k = draw(np.random.default_rng([seed, *name.encode()]))
            q, seconds = timed(partial(q_values, X, y, **options))
            chosen = q <= LEVEL
            found = chosen[:k].mean() if k else np.nan
            runs.append((chosen[k:].sum() / max(chosen.sum(), 1), found, seconds))
        false, found, seconds = np.transpose(runs)
        rows.append(
            {"problem": name, "n": len(X), "p": X.shape[1], "method": method, "repeats": repeats}
            | {"false": false.mean(), "false_se": stats.sem(false), "found": found.mean()}
            | {"seconds": seconds.mean()}
        )
    return rows


def run(file: str, problems: dict[str, Any], baseline: dict[str, Any], repeats: int = 30) -> None:
    """Score the problems that the command line names, or all of them, which are then saved."""
    parser = argparse.ArgumentParser()
    parser.add_argument("problems", nargs="*", help="print only those that start so; save nothing")
    parser.add_argument("--repeats", type=int, default=repeats)
    arguments, results = parser.parse_args(), []
    for name, draw in problems.items():
        if name.startswith(tuple(arguments.problems) or ""):
            rows = score(name, draw, {"select_variables": listed} | baseline, arguments.repeats)
            line = "{method}: false {false:.3f} ({false_se:.3f}), found {found:.2f}"
            print(f"{name:34}", "; ".join(line.format(**row) for row in rows), flush=True)
            results += rows
    if not arguments.problems:
        save(file, results)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "X looks like raw counts")  # these need no normalising
    run("discoveries", PROBLEMS, {"t-tests": t_tests})
