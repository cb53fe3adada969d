"""Errors on a manifold as the samples and variables grow, and the arrows on the circle."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV

from gradlearn import GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import Manifold, relative_error

from ._checks import checks  # noqa: F401 - the notebook calls it by name

N_TEST = 200
TOLERANCE = 1e-3  # far below the statistical error


def measure(seed, n_seeds, noise, dimensions, sample_sizes, n_features, feature_counts, n_samples):
    def draw(d, p, n, repeat):
        manifold = Manifold(d, p, random_state=[seed, repeat, 0])
        train = manifold.sample(n, noise=noise, random_state=[seed, repeat, 1])
        return manifold, train, manifold.sample(N_TEST, random_state=[seed, repeat, 2])

    columns = {
        "d": "Dimension of the manifold",
        "n": "Number of samples",
        "repeat": "Number of the data set",
        "method": "The estimator",
        "function_error": "Root mean square error of f at new points, over that of predicting 0",
        "gradient_error": "The same for the gradient's part along the manifold",
    }
    rows = [
        (d, n, repeat, *errors)
        for d, n, repeat in product(dimensions, sample_sizes, range(n_seeds))
        for errors in three_methods(*draw(d, n_features, n, repeat))
    ]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("errors_by_n", frame, "One row per data set and method.", columns)

    columns = {
        "d": "Number of coordinates that the response depends on",
        "p": "Number of variables",
        "repeat": "Number of the data set",
        "case": "tangential or whole: that part of the gradient, on a manifold of dimension d; "
        "cube: the whole gradient, on samples that fill all p dimensions",
        "gradient_error": "Root mean square error at new points, over that of a zero gradient",
    }
    rows = [
        (d, p, repeat, *error)
        for d, p, repeat in product(dimensions, feature_counts, range(n_seeds))
        for error in three_cases(*draw(d, p, n_samples, repeat), [seed, repeat, 3]).items()
    ]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("errors_by_p", frame, "One row per data set and case, for a default fit.", columns)


def two_gradients(points, parts):
    """``parts`` maps a function's name to its ambient and its tangential gradient."""
    arrows = {
        (name, kind): vectors
        for name, pair in parts.items()
        for kind, vectors in zip(("Ambient", "Tangential"), pair, strict=True)
    }
    yield _arrows("exact_arrows", points, arrows)


def learned(points, ambient, tangential, truth):
    arrows = {
        ("Learned", "Ambient"): ambient,
        ("Learned", "Tangential"): tangential,
        ("Truth", "Tangential"): truth,
    }
    yield _arrows("learned_arrows", points, arrows)


def _arrows(name, points, arrows):
    columns = {
        "source": "The function or fit whose gradient this is",
        "part": "The whole gradient in the plane, or its part along the circle",
        "x1": "First coordinate of the point",
        "x2": "Second coordinate of the point",
        "g1": "First component of the gradient",
        "g2": "Second component of the gradient",
    }
    rows = [(*key, *row) for key, vectors in arrows.items() for row in np.c_[points, vectors]]
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table(name, frame, "A row per gradient and point of the circle.", columns)


def three_methods(manifold, train, test):
    n, d = train.latent.shape
    narrowing = 0.15 * (n / 50) ** (-1 / (d + 4))
    models = {
        "Default fit": GradientRegressor(tol=TOLERANCE),
        "Taylor, squared loss": GradientRegressor(
            residual="taylor", weight_width=narrowing, tol=TOLERANCE
        ),
        "Kernel ridge": GridSearchCV(
            KernelRidge(kernel="rbf", gamma=0.75 / d), {"alpha": [1e-3, 1e-2, 1e-1]}, cv=3
        ),
    }
    truth = manifold.pull(test.X, test.gradients)
    for name, model in models.items():
        values = model.fit(train.X, train.y).predict(test.X)
        if name == "Kernel ridge":
            moved = [manifold.embed(test.latent + step) for step in 1e-5 * np.eye(d)]
            slopes = np.column_stack([model.predict(X) - values for X in moved]) / 1e-5
        else:
            slopes = manifold.pull(test.X, model.gradient(test.X))
        yield name, relative_error(values, test.values), relative_error(slopes, truth)


def three_cases(manifold, train, test, seed):
    (n, p), d = train.X.shape, train.latent.shape[1]
    truth = manifold.pull(test.X, test.gradients)
    slopes = GradientRegressor(tol=TOLERANCE).fit(train.X, train.y).gradient(test.X)
    cube = np.random.default_rng(seed).uniform(-1, 1, (n + N_TEST, p))
    cube[:, :d] = np.vstack([train.latent, test.latent])
    in_cube = GradientRegressor(tol=TOLERANCE).fit(cube[:n], train.y).gradient(cube[n:])
    return {
        "tangential": relative_error(manifold.pull(test.X, slopes), truth),
        "whole": relative_error(slopes, test.gradients),
        "cube": relative_error(in_cube, np.pad(truth, ((0, 0), (0, p - d)))),
    }
