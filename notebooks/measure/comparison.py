"""The benchmarks' problems and recorded errors, and a few of those fits made again."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.preprocessing import StandardScaler

from gradlearn import GradientClassifierCV, GradientRegressorCV
from gradlearn.compendium import Table
from gradlearn.compendium.methods import directions_of
from gradlearn.datasets.benchmark import (
    FUNCTIONS,
    FURTHER_PROBLEMS,
    PROBLEMS,
    make_problem,
    subspace_error,
)
from gradlearn.datasets.fields import FIELDS
from gradlearn.datasets.tables import CLASS_TABLES, load_table

from ._recorded import ERRORS, recorded_table
from ._rows import tidy
from ._studies import TUNED, stacked

FORMULAS = {
    "ratio": "x_1 / (0.5 + (x_2 + 1.5)^2)",
    "product": "x_1 x_2",
    "sine": r"\sin x_1 + x_2^2",
    "wave": r"\sin 2x_1 + x_1 / 2",
    "bump": r"2 \exp(-(x_1^2 + x_2^2) / 2)",
    "triple": r"x_1 x_2 + 2 \tanh x_3",
    "kink": r"\lvert x_1 \rvert + \max(x_2, 0)",
    "growth": r"\exp(x_1 / 1.5)",
    "xor": "x_1 x_2",
}
TALK_EXAMPLES = {
    "circles": "a disc inside a ring, among noise variables of sd 0.2, or of sd 1 if *noisy*",
    "linear": "two normal classes whose means differ in 40 variables",
}
FIELD_FORMULAS = {
    "borehole": r"$2 \pi x_3 (x_4 - x_6) / (\ln(x_2 / x_1) (1 + x_3 / x_5) + 2 x_7 x_3 / "
    r"(x_1^2 x_8))$, the flow through a borehole",
    "piston": r"$2 \pi \sqrt{x_1 / (x_4 + x_2^2 c / v^2)}$, a piston's cycle time, with "
    r"$c = x_3 x_5 x_6 / x_7$, $v = x_2 (\sqrt{a^2 + 4 x_4 c} - a) / (2 x_4)$ and "
    r"$a = x_2 x_5 + 19.62 x_1 - x_3 x_4 / x_2$",
    "friedman": r"$10 \sin(\pi x_1 x_2) + 20 (x_3 - 0.5)^2 + 10 x_4 + 5 x_5$ on $[0, 1]^p$",
    "wide friedman": "the same function",
    "ishigami": r"$\sin x_1 + 7 \sin^2 x_2 + 0.1 x_3^4 \sin x_1$ on $[-\pi, \pi]^p$",
    "additive": r"four terms each of $\sin 3x_j$, $2 x_j^2$ and $\tanh 3x_j$, on $[-1, 1]^p$",
    "two ridges": r"$\sin 1.5u + uv / 2$ on $[-1, 1]^p$, where $2u = x_1 + \dots + x_{10}$ and "
    r"$2v = x_1 - x_2 + \dots - x_{10}$",
}


def subspace_problems():
    """A Markdown list of the functions, each with the problems that use it."""
    problems, lines = PROBLEMS | FURTHER_PROBLEMS, []
    for function, text in (TALK_EXAMPLES | {key: _formula(key) for key in FORMULAS}).items():
        sizes = [f"{key} {n} × {p}" for key, (n, p) in problems.items() if key.endswith(function)]
        lines.append(f"- **{function}**: {text} ({', '.join(sizes)}).")
    return "\n".join(lines)


def _formula(function):
    _, _, noise, correlation = FUNCTIONS[function]
    text = rf"${FORMULAS[function]} + {noise:g}\,\varepsilon$"
    text = f"the sign of {text}" if function == "xor" else text
    return text + (f"; neighbouring variables correlate by {correlation:g}" if correlation else "")


def field_problems():
    """A Markdown list of the functions whose gradient is known."""
    return "\n".join(
        f"- **{name}** ({n} × {p}, noise {noise:.0%}): {FIELD_FORMULAS[name]}."
        for name, (_, n, p, noise) in FIELDS.items()
    )


def projections(fits, problem):
    found = {"Truth": problem.truth} | {name: fit.components_ for name, fit in fits.items()}
    columns = {"first": "Coordinate along direction 1", "second": "Coordinate along direction 2"}
    frames = {
        name: pd.DataFrame(problem.X @ directions.T, columns=list(columns)).assign(
            y=problem.y, error=subspace_error(directions, problem.truth)
        )
        for name, directions in found.items()
    }
    columns = {"method": "How the directions were found"} | columns
    columns |= {"y": "The response", "error": ERRORS["subspaces"] + "; the same for all samples"}
    return Table("projections", stacked(frames, "method"), "A row per fit and sample.", columns)


def refits(problems, n_seeds, seed):
    """Make some of the recorded self-tuned fits again."""
    rows = []
    for name, own_seed in product(problems or PROBLEMS, range(seed, seed + n_seeds)):
        problem = make_problem(name, own_seed)
        estimator = GradientClassifierCV if problem.classes else GradientRegressorCV
        gamma = estimator(verbose=False).fit(problem.X, problem.y).outer_product_
        error = subspace_error(gamma.directions(len(problem.truth)), problem.truth)
        rows.append((name, own_seed, error))
    columns = {"problem": "The simulation", "seed": "Its seed", "now": "This run's subspace error"}
    return tidy("refits", rows, "A row per recorded fit that is made again.", columns)


def with_best_peer(errors):
    """Mean errors, a row for each problem and a column for each method, and the row's best peer."""
    means = errors.pivot_table("error", "problem", "method", sort=False)
    return means.assign(**{"Best peer": means.drop(columns=TUNED).min(axis=1)})


def ratio_summary(errors, yardstick="Best peer"):
    """Each method's errors over the yardstick's: their geometric mean, median and largest."""
    means = with_best_peer(errors)
    ratios = means.drop(columns="Best peer").div(means[yardstick], axis=0)
    summary = {"Geometric mean": np.exp(np.log(ratios).mean()), "Median": ratios.median()}
    return pd.DataFrame(summary | {"Worst": ratios.max(), "Worst on": ratios.idxmax()})


def join(method, recorded):
    """The rows of a reader's method, on the data sets and splits of the recorded peers."""
    for name, score in {"subspaces": _joined_subspace, "tables": _joined_prediction}.items():
        table = recorded_table(recorded, name)
        runs = table.frame[["set", "problem", "seed"]].drop_duplicates()
        rows = []
        for group, problem, seed in runs.to_numpy():
            with method.attempt(f"the problem “{problem}”"):
                rows.append((group, problem, seed, method.name, score(method, problem, seed), True))
        columns = {key: table.columns[key] for key in [*runs, "method", "error"]}
        columns["yours"] = "Marks a reader's method, which is not counted among the peers"
        yield tidy(table.name, rows, "A row per fit.", columns)


def _joined_subspace(method, name, seed):
    problem = make_problem(name, seed)
    fit = method(len(problem.truth)).fit(problem.X, problem.y)
    if (directions := directions_of(fit, len(problem.truth))) is None:
        raise ValueError(
            "It has no components_ or feature_importances_, so no directions to score."
        )
    return subspace_error(directions, problem.truth)


def _joined_prediction(method, name, seed):
    """Extra trees on three coordinates; the split and the loss are those of benchmarks/tasks.py."""
    table, classes = load_table(name), name in CLASS_TABLES
    X, y = table.drop(columns="y").to_numpy(float), table["y"].to_numpy()
    order = np.random.default_rng(seed).permutation(len(y))
    train, test = np.split(order, [min(200, 2 * len(y) // 3)])
    if classes:
        y = np.unique(y, return_inverse=True)[1]
    X = StandardScaler().fit(X[train]).transform(X)
    Z = np.asarray(method(3).fit(X[train], y[train]).transform(X))
    trees = (ExtraTreesClassifier if classes else ExtraTreesRegressor)(random_state=0)
    trees.fit(Z[train], y[train])
    if not classes:
        return np.sqrt(np.mean((trees.predict(Z[test]) - y[test]) ** 2) / y[test].var())
    misses = trees.predict_proba(Z[test]) - (y[test, None] == trees.classes_)
    return np.sum(misses**2) / len(test)
