"""SIR and SAVE against R, and the two formulas that turn inverse regression into Gamma."""

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz
from sklearn.decomposition import PCA

from gradlearn import SAVE, SIR, GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.benchmark import subspace_error
from gradlearn.datasets.manifolds import relative_error
from gradlearn.inverse_regression import linear_outer_product, omega, partitioned_outer_product

PRINTED_BY_R = {"SIR": [0.9380, 0.2046, 0.0929, 0.06665], "SAVE": [0.9175, 0.4866, 0.4328, 0.3691]}
SEED = {"seed": "Seed of the data set"}
GAMMA_ERROR = "Frobenius distance from the true outer product, over the norm of the true one"


def measure(seed, n_seeds, sample_sizes, noise_levels, dimensions):
    seeds = range(seed, seed + n_seeds)
    yield linear_case(seeds, sample_sizes, noise_levels)
    yield from nonlinear_case(seeds, sample_sizes)
    yield wide_data(seeds, dimensions)


def athletes(sir, save, X, y):
    points, eigenvalues = [], []
    for name, fit in {"SIR": sir, "SAVE": save}.items():
        first = fit.transform(X)[:, 0]
        points.append(pd.DataFrame({"method": name, "coordinate": first, "lean_body_mass": y}))
        for k, printed in enumerate(PRINTED_BY_R[name]):
            eigenvalues.append((name, k + 1, fit.eigenvalues_[k], printed))
    yield Table(
        "athlete_coordinates",
        pd.concat(points),
        "One row per method and athlete.",
        {
            "method": "How the direction was found",
            "coordinate": "The athlete's position along the first direction",
            "lean_body_mass": "The response, in kilograms",
        },
    )
    columns = {
        "method": "Whose eigenvalue it is",
        "direction": "Number of the direction",
        "eigenvalue": "The eigenvalue that gradlearn finds",
        "printed_by_r": "The eigenvalue in the worked example of R's dr package",
    }
    frame = pd.DataFrame(eigenvalues, columns=list(columns))
    yield Table("eigenvalues", frame, "One row per method and direction.", columns)


def linear_case(seeds, sample_sizes, noise_levels):
    w, variables = np.array([1.0, -0.5, 0, 0.5, 0]), np.arange(5)
    rows = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for n in sample_sizes:
            X = rng.multivariate_normal(np.zeros(5), toeplitz(0.5**variables), n, method="cholesky")
            sigma, n_slices = np.cov(X.T, bias=True), round(n ** (1 / 3))
            inverse = np.linalg.inv(sigma)
            for noise in noise_levels:
                y = X @ w + noise * rng.standard_normal(n)
                within = sigma - omega(X, y, n_slices=n_slices).block(variables)
                estimates = {
                    "between": linear_outer_product(X, y, n_slices=n_slices).block(variables),
                    "within": y.var() * inverse @ within @ inverse,
                }
                for reading, estimate in estimates.items():
                    rows.append((seed, n, noise, reading, relative_error(estimate, np.outer(w, w))))
    columns = SEED | {
        "n": "Number of samples",
        "noise_sd": "Standard deviation of the noise in y",
        "omega": "between: cov E[X given Y]; within: the mean of cov(X given Y), as on the slides",
        "error": GAMMA_ERROR,
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("linear_errors", frame, "One row per data set and reading of Omega.", columns)


def nonlinear_case(seeds, sample_sizes):
    truth, variables = np.diag([4 / 3, 1, 0]), np.arange(3)
    rows, shown = [], {"Truth": truth}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for n in sorted(sample_sizes):
            X = rng.uniform(-1, 1, (n, 3))
            y = X[:, 0] ** 2 + X[:, 1] + 0.1 * rng.standard_normal(n)
            pieces, n_slices = round(0.8 * n ** (1 / 6)), round(n ** (1 / 3))
            cells = np.floor((X + 1) * pieces / 2) @ pieces**variables
            estimates = {
                "SIR": linear_outer_product(X, y, n_slices=n_slices),
                "SIR in cells": partitioned_outer_product(
                    X, y, cells, n_slices=round(n_slices / pieces)
                ),
            }
            if seed == seeds[0]:
                shown |= {name: gamma.block(variables) for name, gamma in estimates.items()}
            if n == min(sample_sizes):
                fit = GradientRegressor(outer_product="empirical", tol=1e-4).fit(X, y)
                estimates["Default fit"] = fit.outer_product_
            for name, gamma in estimates.items():
                rows.append((seed, n, name, relative_error(gamma.block(variables), truth)))
    method = {"method": "How the outer product was estimated"}
    columns = SEED | {"n": "Number of samples"} | method | {"error": GAMMA_ERROR}
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("nonlinear_errors", frame, "One row per data set and method.", columns)

    entries = [
        (name, i + 1, j + 1, value)
        for name, matrix in shown.items()
        for (i, j), value in np.ndenumerate(matrix)
    ]
    columns = method | {"row": "First variable", "column": "Second variable", "value": "The entry"}
    frame = pd.DataFrame(entries, columns=list(columns))
    yield Table("outer_products", frame, "The matrices of the first seed's largest n.", columns)


def wide_data(seeds, dimensions):
    methods = {
        "SIR": SIR(1),
        "SIR, no ridge": SIR(1, ridge=0),
        "SAVE": SAVE(1),
        "PCA": PCA(1, svd_solver="full"),
    }
    rows = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for p in dimensions:
            y, direction = np.arange(100) % 2, 1.0 * (np.arange(p) < 5)
            X = rng.standard_normal((100, p)) + 2 * np.outer(y, direction)
            X[:, 5:10] *= 3
            for name, method in methods.items():
                error = subspace_error(method.fit(X, y).components_, direction[None])
                rows.append((seed, p, name, error))
    columns = SEED | {
        "p": "Number of variables; there are 100 samples",
        "method": "How the direction was found",
        "error": "Sine of the angle to the true direction",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("wide_errors", frame, "One row per data set and method.", columns)
