"""SIR and SAVE against R, the formulas that turn them into Gamma, and what slices of y can see."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz
from sklearn.base import clone, is_classifier

from gradlearn import GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.benchmark import subspace_error
from gradlearn.datasets.manifolds import relative_error
from gradlearn.inverse_regression import linear_outer_product, omega, partitioned_outer_product

from ._rows import tidy
from ._studies import entries, stacked

METHOD = {"method": "How the direction or the outer product was found"}
DATA_SET = {"repeat": "Number of the data set", "n": "Number of samples"}
ERROR = {"error": "Frobenius distance from the true outer product, over the norm of the true one"}
TRUE_GAMMA = np.diag([4 / 3, 1, 0])


def along_first(name, fits, X, y):
    """``fits`` maps a method to its fit."""
    frames = {key: pd.DataFrame({"x": fit.transform(X)[:, 0], "y": y}) for key, fit in fits.items()}
    columns = METHOD | {"x": "The sample's position along the first direction", "y": "Its response"}
    return Table(name, stacked(frames, "method"), "A row per method and sample.", columns)


def linear_sweep(sample_sizes, noise_levels, n_seeds, seed):
    w, variables, rows = np.array([1.0, -0.5, 0, 0.5, 0]), np.arange(5), []
    for repeat, n, noise in product(range(n_seeds), sample_sizes, noise_levels):
        rng, n_slices = np.random.default_rng([seed, repeat]), round(n ** (1 / 3))
        X = rng.multivariate_normal(np.zeros(5), toeplitz(0.5**variables), n, method="cholesky")
        y, sigma = X @ w + noise * rng.standard_normal(n), np.cov(X.T, bias=True)
        within = sigma - omega(X, y, n_slices=n_slices).block(variables)
        estimates = {
            "cov E[X | Y]": linear_outer_product(X, y, n_slices=n_slices).block(variables),
            "cov(X | Y)": y.var() * np.linalg.inv(sigma) @ within @ np.linalg.inv(sigma),
        }
        for reading, estimate in estimates.items():
            rows.append((repeat, n, noise, reading, relative_error(estimate, np.outer(w, w))))
    columns = DATA_SET | {"noise_sd": "That of the noise in y", "omega": "The reading of Ω"} | ERROR
    return tidy("linear_errors", rows, "A row per data set and reading of Ω.", columns)


def partition_sweep(sample_sizes, n_seeds, seed):
    rows, variables = [], np.arange(3)
    for repeat, n in product(range(n_seeds), sorted(sample_sizes)):
        rng = np.random.default_rng([seed, repeat])
        X = rng.uniform(-1, 1, (n, 3))
        y = X[:, 0] ** 2 + X[:, 1] + 0.1 * rng.standard_normal(n)
        pieces, slices = round(0.8 * n ** (1 / 6)), round(n ** (1 / 3))
        cells = np.floor((X + 1) * pieces / 2) @ pieces**variables
        gammas = {
            "SIR": linear_outer_product(X, y, n_slices=slices),
            "SIR in cells": partitioned_outer_product(X, y, cells, n_slices=round(slices / pieces)),
        }
        if n == min(sample_sizes):
            fit = GradientRegressor(outer_product="empirical", tol=1e-4).fit(X, y)
            gammas["Default fit"] = fit.outer_product_
        found = {name: gamma.block(variables) for name, gamma in gammas.items()}
        rows += [(repeat, n, name, relative_error(found[name], TRUE_GAMMA)) for name in found]
    columns = DATA_SET | METHOD | ERROR
    yield tidy("nonlinear_errors", rows, "A row per data set and method.", columns)
    shown = {name: entries(matrix) for name, matrix in ({"Truth": TRUE_GAMMA} | found).items()}
    columns = METHOD | {"row": "One variable", "column": "The other", "value": "The entry"}
    yield Table("outer_products", stacked(shown, "method"), "From the last data set.", columns)


def spread_data(n, rng):
    """X, a response whose spread grows along one direction, and that direction."""
    X, direction = rng.standard_normal((n, 8)), rng.standard_normal(8)
    direction /= np.linalg.norm(direction)
    return X, np.exp(0.7 * X @ direction) * rng.standard_normal(n), direction


def spread_sweep(methods, n, n_seeds, seed):
    """A classifier is given the five slices of y as classes, and any other method y itself."""
    rows = []
    for repeat, (name, method) in product(range(n_seeds), methods.items()):
        X, y, direction = spread_data(n, np.random.default_rng([seed, repeat]))
        fit = clone(method).fit(X, pd.qcut(y, 5, labels=False) if is_classifier(method) else y)
        rows.append((repeat, n, name, subspace_error(fit.components_, direction[None])))
    columns = DATA_SET | METHOD | {"error": "Sine of the angle to the true direction"}
    return tidy("spread_errors", rows, "A row per data set and method.", columns)


def wide_sweep(methods, dimensions, n_seeds, seed):
    rows, y = [], np.arange(100) % 2
    for repeat, p, (name, method) in product(range(n_seeds), dimensions, methods.items()):
        direction = 1.0 * (np.arange(p) < 5)
        X = np.random.default_rng([seed, repeat]).standard_normal((100, p))
        X[:, 5:10] *= 3
        found = clone(method).fit(X + 2 * np.outer(y, direction), y).components_
        rows.append((repeat, len(y), p, name, subspace_error(found, direction[None])))
    columns = DATA_SET | {"p": "Number of variables"} | METHOD
    columns["error"] = "Sine of the angle to the true direction"
    return tidy("wide_errors", rows, "A row per data set and method.", columns)
