"""CPU time and memory of the dense solve, the matrix-free one, and the landmark path."""

import time
import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import euclidean_distances

from gradlearn import GradientRegressor, solve_taylor
from gradlearn.compendium import Table
from gradlearn.core.reference import solve_dense
from gradlearn.datasets.manifolds import make_function, relative_error

COSTS = {
    "seconds": "CPU time, in seconds",
    "megabytes": "Peak size of the arrays that the call allocates, in megabytes",
}


def measure(
    seed,
    n_seeds,
    sample_sizes,
    largest_dense,
    n_features,
    feature_counts,
    n_samples,
    large_sizes,
    largest_exact,
):
    shapes = [("n", n, n_features) for n in sample_sizes]
    shapes += [("p", n_samples, p) for p in feature_counts]
    columns = {
        "varied": "Which size this sweep varies, n or p",
        "n": "Number of samples",
        "p": "Number of variables",
        "repeat": "Number of the data set",
        "method": "The computation",
        **COSTS,
        "difference": "Relative difference of the dense solve's gradients from the matrix-free",
    }
    rows = [
        (varied, n, p, repeat, *row)
        for (varied, n, p), repeat in product(shapes, range(n_seeds))
        for row in solvers(n, p, [seed, repeat], dense=n <= largest_dense)
    ]
    frame = pd.DataFrame(rows, columns=list(columns))
    about = "One row per data set and computation."
    yield Table("solver_costs", frame, about, columns, timings=[*COSTS, "difference"])

    columns = {
        "n": "Number of samples; there are ten variables",
        "repeat": "Number of the data set",
        "method": "Whether the fit uses all pairs of samples or landmarks",
        **COSTS,
        "gradient_error": "Root mean square error at new points, over that of a zero gradient",
    }
    rows = [
        (n, repeat, *row)
        for n, repeat in product(large_sizes, range(n_seeds))
        for row in whole_fits(n, [seed, repeat], exact=n <= largest_exact)
    ]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("fit_costs", frame, "One row per data set and path.", columns, timings=list(COSTS))


def same_answer(dense, matrix_free):
    columns = {
        "dense": "A partial derivative by the dense solve",
        "difference": "The matrix-free solve's minus that",
    }
    values = np.column_stack([dense.ravel(), (matrix_free - dense).ravel()])
    about = "One row per sample and variable."
    frame = pd.DataFrame(values, columns=list(columns))
    # The differences are rounding, which is the machine's.
    yield Table("solutions", frame, about, columns, timings=["difference"])


def cost_of(call, *arguments, **options):
    """The call's result, and its seconds and megabytes."""
    tracemalloc.start()
    start = time.process_time()
    result = call(*arguments, **options)
    cost = time.process_time() - start, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return result, cost


def solvers(n, p, seed, dense):
    data = make_function("interaction", n, n_features=p, random_state=seed)
    squared = euclidean_distances(data.X, squared=True)
    unit = np.median(squared[squared > 0])
    gram = np.exp(-squared / (2 * unit))
    problem = (data.X / np.sqrt(unit), data.y, gram / gram.sum(), gram, 1e-5, 1e-3)
    fit, cost = cost_of(solve_taylor, *problem)
    yield "Matrix-free solve", *cost, np.nan
    if dense:
        (_, gradients), cost = cost_of(solve_dense, *problem)
        yield "Dense solve", *cost, relative_error(gradients, fit.gradients)
    _, cost = cost_of(np.linalg.svd, data.X, full_matrices=False)
    yield "PCA", *cost, np.nan


def whole_fits(n, seed, exact):
    data = make_function("interaction", n + 200, n_features=10, random_state=seed)
    train, test = data[200:], data[:200]
    paths = {"Landmarks": "landmark"} | ({"All pairs": "exact"} if exact else {})
    for name, solver in paths.items():
        model, cost = cost_of(GradientRegressor(solver=solver).fit, train.X, train.y)
        yield name, *cost, relative_error(model.gradient(test.X), test.gradients)
