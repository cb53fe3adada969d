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
from gradlearn.datasets.tables import CLASS_TABLES, NUMERIC_TABLES, load_table

from ._recorded import recorded_table
from ._studies import stacked

ERRORS = {
    "subspaces": "Subspace error, from 0 (exact) to 1 (orthogonal)",
    "fields": "Root mean square error of the gradient at new points, over that of a zero gradient",
    "tables": "Root mean square error over the response's sd, or the Brier score for classes",
    "cancer": "Share of the samples misclassified in five folds",
    "permuted": "Share of the samples misclassified in five folds, with the labels permuted",
    "spectra": "Root mean square error on new samples",
}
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
CIRCLES = "Radius of $(x_1, x_2)$ in [0, 1] or [2, 3]; the other variables have sd {}"
TALK_EXAMPLES = {
    "circles": CIRCLES.format(0.2),
    "noisy circles": CIRCLES.format(1),
    "mixed circles": CIRCLES.format(0.2),
    "linear": "Two normal classes whose means differ in 40 variables",
}
FRIEDMAN = r"$10 \sin(\pi x_1 x_2) + 20 (x_3 - 0.5)^2 + 10 x_4 + 5 x_5$ on $[0, 1]^p$"
FIELD_FORMULAS = {
    "borehole": r"$2 \pi x_3 (x_4 - x_6) / (\ln(x_2 / x_1) (1 + x_3 / x_5) + 2 x_7 x_3 / "
    r"(x_1^2 x_8))$, the flow through a borehole",
    "piston": r"$2 \pi \sqrt{x_1 / (x_4 + x_2^2 c / v^2)}$, a piston's cycle time, with "
    r"$c = x_3 x_5 x_6 / x_7$, $v = x_2 (\sqrt{a^2 + 4 x_4 c} - a) / (2 x_4)$ and "
    r"$a = x_2 x_5 + 19.62 x_1 - x_3 x_4 / x_2$",
    "friedman": FRIEDMAN,
    "wide friedman": FRIEDMAN,
    "ishigami": r"$\sin x_1 + 7 \sin^2 x_2 + 0.1 x_3^4 \sin x_1$ on $[-\pi, \pi]^p$",
    "additive": r"Four terms each of $\sin 3x_j$, $2 x_j^2$ and $\tanh 3x_j$, on $[-1, 1]^p$",
    "two ridges": r"$\sin 1.5u + uv / 2$ on $[-1, 1]^p$, where $2u = x_1 + \dots + x_{10}$ and "
    r"$2v = x_1 - x_2 + \dots - x_{10}$",
}


def measure(seed, n_seeds, problems, recorded):
    for name, error in ERRORS.items():
        yield recorded_table(recorded, name, error)
    columns = {
        "benchmark": "The recorded table that has this problem",
        "problem": "Its name",
        "n": "Number of training samples",
        "p": "Number of variables",
        "response": "How the response is made, in Markdown",
    }
    frame = pd.DataFrame(definitions(), columns=list(columns))
    yield Table("definitions", frame, "One row per problem.", columns)

    runs = product(problems or PROBLEMS, range(seed, seed + n_seeds))
    columns = {
        "problem": "The simulation",
        "seed": "Its seed",
        "error": "The self-tuned estimator's subspace error in this run",
    }
    frame = pd.DataFrame([(*run, refit(*run)) for run in runs], columns=list(columns))
    yield Table("refits", frame, "One row per recorded fit that is made again.", columns)


def join(method, recorded):
    """A reader's method, on the data sets and splits that the peers were recorded on."""
    for name, score in {"subspaces": joined_subspace, "tables": joined_prediction}.items():
        table = recorded_table(recorded, name, ERRORS[name])
        runs = table.frame[["set", "problem", "seed"]].drop_duplicates()
        rows = []
        for group, problem, seed in runs.to_numpy():
            with method.attempt(f"the problem “{problem}”"):
                rows.append((group, problem, seed, method.name, score(method, problem, seed), True))
        columns = {key: table.columns[key] for key in [*runs, "method", "error"]}
        columns["yours"] = "Marks a reader's method, which is not counted among the peers"
        frame = pd.DataFrame(rows, columns=list(columns))
        yield Table(table.name, frame, "One row per fit.", columns)


def joined_subspace(method, name, seed):
    problem = make_problem(name, seed)
    fit = method(len(problem.truth)).fit(problem.X, problem.y)
    if (directions := directions_of(fit, len(problem.truth))) is None:
        raise ValueError(
            "It has no components_ or feature_importances_, so no directions to score."
        )
    return subspace_error(directions, problem.truth)


def joined_prediction(method, name, seed):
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


def one_problem(fits, problem):
    found = {"Truth": problem.truth} | {name: fit.components_ for name, fit in fits.items()}
    frames = {
        name: pd.DataFrame(problem.X @ directions[:2].T)
        .reindex(columns=[0, 1], fill_value=0)
        .set_axis(["first", "second"], axis=1)
        .assign(y=problem.y, error=subspace_error(directions, problem.truth))
        for name, directions in found.items()
    }
    columns = {
        "method": "How the directions were found",
        "first": "Coordinate along the first direction",
        "second": "Coordinate along the second direction",
        "y": "The response",
        "error": ERRORS["subspaces"] + "; the same for all samples",
    }
    yield Table("projections", stacked(frames, "method"), "One row per fit and sample.", columns)


def definitions():
    for name, shape in (PROBLEMS | FURTHER_PROBLEMS).items():
        yield "subspaces", name, *shape, TALK_EXAMPLES.get(name) or formula(name.split()[-1])
    for name, (_, n, p, noise) in FIELDS.items():
        yield "fields", name, n, p, f"{FIELD_FORMULAS[name]}; noise {noise:.0%}"
    for name in NUMERIC_TABLES + CLASS_TABLES:
        table = load_table(name)
        response = "A number" if name in NUMERIC_TABLES else f"{table['y'].nunique()} classes"
        yield "tables", name, min(200, 2 * len(table) // 3), table.shape[1] - 1, response


def formula(function):
    _, _, noise, correlation = FUNCTIONS[function]
    text = rf"${FORMULAS[function]} + {noise:g}\,\varepsilon$"
    text = f"The sign of {text}" if function == "xor" else text
    return text + (f"; neighbouring variables correlate by {correlation:g}" if correlation else "")


def refit(name, seed):
    problem = make_problem(name, seed)
    estimator = GradientClassifierCV if problem.classes else GradientRegressorCV
    model = estimator(verbose=False).fit(problem.X, problem.y)
    return subspace_error(model.outer_product_.directions(len(problem.truth)), problem.truth)
