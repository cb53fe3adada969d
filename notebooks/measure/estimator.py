"""The tables of the estimator that the notebook builds, and what the library's solvers cost."""

import time
import tracemalloc
from itertools import product

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from gradlearn import GradientRegressor, solve_taylor
from gradlearn.core.reference import solve_dense
from gradlearn.datasets.manifolds import make_function, relative_error

from ._rows import tidy

PLANE = {"x1": "First variable, in median distances", "x2": "Second variable, likewise"}
LABEL = {"label": "The response: 1 on the disc, -1 on the ring"}
RUN = {"n": "Number of samples", "repeat": "Number of the data set", "method": "The computation"}
COSTS = {
    "seconds": "CPU time, in seconds",
    "megabytes": "Peak size of the arrays that the call allocates, in megabytes",
}


def bumps(line, waves):
    """``waves`` maps a frequency to its bumps along the line, and to its squared norm."""
    rows = [
        (frequency, norm, number, x, value)
        for frequency, (bumps, norm) in waves.items()
        for number, bump in enumerate(bumps.T, start=1)
        for x, value in zip(line[:, 0], bump.round(4), strict=True)
    ]
    columns = {
        "frequency": "Frequency of the sine wave that the bumps add up to",
        "squared_norm": "Squared kernel norm of their sum",
        "bump": "Number of the bump",
        "x": "Position",
        "value": "The bump times its coefficient",
    }
    return tidy("bumps", rows, "A row per wave, bump and position.", columns)


def field(X, y, f_and_g):
    yield tidy("samples", np.c_[X, y], "A row per sample.", PLANE | LABEL)
    side = 1.15 * np.abs(X).max() * np.linspace(-1, 1, 33)
    points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    fitted = {"f": "The fitted function", "g1": "Fitted slope along x1", "g2": "And along x2"}
    rows = np.column_stack([points, *f_and_g(points)])
    yield tidy("plane", rows, "A row per point of a grid.", PLANE | fitted)


def summary(X, y, diagonal, eigenvalues, directions):
    columns = {
        "variable": "Number of the variable; the circles are in 1 and 2",
        "share": "Its diagonal entry of c'Kc, over the trace",
    }
    rows = enumerate(diagonal / diagonal.sum(), start=1)
    yield tidy("importances", rows, "A row per variable.", columns)

    columns = {"direction": "Number of the eigenvector", "share": "Its eigenvalue over the trace"}
    rows = enumerate(eigenvalues / diagonal.sum(), start=1)
    yield tidy("spectrum", rows, "A row per leading eigenvalue.", columns)

    leading = directions[:, :2]
    signs = np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
    columns = {"first": "Position along the first direction", "second": "And along the second"}
    yield tidy("coordinates", np.c_[X @ leading * signs, y], "New samples.", columns | LABEL)


def solver_sweep(shapes, largest_dense, n_seeds, seed):
    """``shapes`` holds what is varied, "n" or "p", and the numbers of samples and variables."""
    rows = [
        (varied, p, n, repeat, *row)
        for (varied, n, p), repeat in product(shapes, range(n_seeds))
        for row in _solve_each_way(n, p, [seed, repeat], dense=n <= largest_dense)
    ]
    columns = {"varied": "Which size is varied, n or p", "p": "Number of variables"} | RUN | COSTS
    columns["difference"] = "Relative difference of the gradients from the matrix-free solve's"
    about = "A row per data set and computation."
    return tidy("solver_costs", rows, about, columns, [*COSTS, "difference"])


def _solve_each_way(n, p, seed, dense):
    data = make_function("interaction", n, n_features=p, random_state=seed)
    squared = euclidean_distances(data.X, squared=True)
    unit = np.median(squared[squared > 0])
    gram = np.exp(-squared / (2 * unit))
    problem = (data.X / np.sqrt(unit), data.y, gram / gram.sum(), gram, 1e-5, 1e-3)
    fit, cost = _cost_of(solve_taylor, *problem)
    yield "Matrix-free solve", *cost, np.nan
    if dense:
        (_, gradients), cost = _cost_of(solve_dense, *problem)
        yield "Dense solve", *cost, relative_error(gradients, fit.gradients)
    _, cost = _cost_of(np.linalg.svd, data.X, full_matrices=False)
    yield "PCA", *cost, np.nan


def landmark_sweep(sizes, largest_exact, n_seeds, seed):
    """Default fits of ten variables, with landmarks and with all pairs of samples."""
    rows = []
    for n, repeat in product(sizes, range(n_seeds)):
        data = make_function("interaction", n + 200, n_features=10, random_state=[seed, repeat])
        train, test = data[200:], data[:200]
        paths = {"Landmarks": "landmark"} | ({"All pairs": "exact"} if n <= largest_exact else {})
        for name, solver in paths.items():
            model, cost = _cost_of(GradientRegressor(solver=solver).fit, train.X, train.y)
            error = relative_error(model.gradient(test.X), test.gradients)
            rows.append((n, repeat, name, *cost, error))
    error = {"gradient_error": "Root mean square error at new points, over the gradient's own"}
    about = "A row per data set and path."
    return tidy("fit_costs", rows, about, RUN | COSTS | error, list(COSTS))


def _cost_of(call, *arguments, **options):
    """The call's result, and its seconds and megabytes."""
    tracemalloc.start()
    start = time.process_time()
    result = call(*arguments, **options)
    cost = time.process_time() - start, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return result, cost


def powers(costs, method, size):
    """The powers of the size that time and memory follow, between the two largest sizes."""
    medians = costs[costs["method"] == method].groupby(size)[list(COSTS)].median().iloc[-2:]
    return np.polyfit(np.log(medians.index), np.log(medians.clip(1e-6)), 1)[0]
