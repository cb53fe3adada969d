"""A function of two variables, learned on its own and among many irrelevant ones."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV

from gradlearn import GradientRegressor, GradientRegressorCV
from gradlearn.compendium import Table

from ._studies import TUNED, stacked

PLANE = {"x1": "First variable", "x2": "Second variable"}
GRADIENT = {"g1": "Partial derivative along x1", "g2": "Partial derivative along x2"}
FIT = {"fit": "Truth, or the self-tuned fit to the two variables alone or among many"}


def hill_and_hollow(X):
    """f and its gradient, which involve the first two columns only."""
    slope, plane = np.array([2.0, 1.0]), X[:, :2]
    envelope = np.exp(-(plane**2).sum(axis=1) / 2)
    f = plane @ slope * envelope
    gradient = np.zeros_like(X)
    gradient[:, :2] = np.outer(envelope, slope) - f[:, None] * plane
    return f, gradient


def draw(rng, n_samples, n_features, noise):
    """Samples whose first two columns and response do not depend on ``n_features``."""
    plane = rng.uniform(-2, 2, (n_samples, 2))
    y = hill_and_hollow(plane)[0] + rng.normal(0, noise, n_samples)
    return np.hstack([plane, rng.uniform(-2, 2, (n_samples, n_features - 2))]), y


def grid(count, reach):
    steps = np.linspace(-reach, reach, count)
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def measure(seed, n_samples, noise, feature_counts, n_seeds):
    """The gradient's error as irrelevant variables are added."""
    tuned = {"n_components": 2, "verbose": False, "random_state": seed}
    rows = []
    for count in feature_counts:
        for repeat in range(n_seeds):
            rng = np.random.default_rng([seed, 2, repeat])
            X, y = draw(rng, n_samples, count, noise)
            new = rng.uniform(-2, 2, (500, count))
            slopes = truth(new)
            estimates = {
                TUNED: GradientRegressorCV(**tuned).fit(X, y).gradient(new),
                "Default fit": GradientRegressor(tol=1e-4).fit(X, y).gradient(new),
                "Ridge": RidgeCV(np.logspace(-2, 5, 15)).fit(X, y).coef_,
            }
            for method, estimate in estimates.items():
                error = np.linalg.norm(estimate - slopes) / np.linalg.norm(slopes)
                rows.append((count, repeat, method, error))
    columns = {
        "variables": "Number of variables, of which two matter",
        "repeat": "Number of the data set",
        "method": "How the gradient was estimated",
        "error": "Root mean square error of the gradient at new points, over the gradient's own",
    }
    errors = pd.DataFrame(rows, columns=list(columns))
    yield Table("errors", errors, "One row per size, data set and method.", columns)


def truth(points):
    return hill_and_hollow(points)[1]


def gradients_at(points, fits):
    """The two first partial derivatives by each of the named functions."""
    frames = {
        fit: pd.DataFrame(
            np.c_[points[:, :2], gradient(points)[:, :2]], columns=[*PLANE, *GRADIENT]
        )
        for fit, gradient in fits.items()
    }
    return stacked(frames, "fit")


def field(model, X, y):
    yield Table(
        "samples",
        pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "y": y}),
        "One row per training sample.",
        PLANE | {"y": "The response, with its noise"},
    )
    points = grid(41, 2)
    yield Table(
        "surface",
        pd.DataFrame(points, columns=list(PLANE)).assign(f=hill_and_hollow(points)[0]),
        "The true function on a fine grid.",
        PLANE | {"f": "The function's value"},
    )
    arrows = gradients_at(grid(11, 1.8), {"Truth": truth, "Alone": model.gradient})
    yield Table("arrows", arrows, "The gradient on a coarse grid.", FIT | PLANE | GRADIENT)


def directions(model, X):
    frame = gradients_at(X, {"Truth": truth, "Alone": model.gradient})
    yield Table("gradients", frame, "The gradient at each training sample.", FIT | PLANE | GRADIENT)

    slopes = truth(X)
    products = {"Truth": slopes.T @ slopes / len(X), "Alone": model.outer_product_.block([0, 1])}
    rows = []
    for fit, gamma in products.items():
        values, vectors = np.linalg.eigh(gamma)
        for number, k in enumerate((1, 0), 1):
            vector = vectors[:, k] * np.sign(vectors[np.abs(vectors[:, k]).argmax(), k])
            rows.append((fit, number, values[k], *vector))
    columns = FIT | {
        "direction": "Number of the eigenvector",
        "eigenvalue": "Mean square of the slope along it",
        "u1": "Its component along x1",
        "u2": "Its component along x2",
    }
    eigenvectors = pd.DataFrame(rows, columns=list(columns))
    yield Table("eigenvectors", eigenvectors, "The outer product's two directions.", columns)


def many_variables(among, X, y, noise, seed):
    """What the fit among many variables ranks first, its field, and how it projects new samples."""
    points = np.pad(grid(11, 1.8), ((0, 0), (0, X.shape[1] - 2)))
    yield Table(
        "wide_arrows",
        gradients_at(points, {"Among many": among.gradient}),
        "The gradient on a coarse grid, with the other variables at zero.",
        FIT | PLANE | GRADIENT,
    )
    X_new, y_new = draw(np.random.default_rng([seed, 1]), 400, X.shape[1], noise)
    shares = {TUNED: among, "Default fit": GradientRegressor(tol=1e-4).fit(X, y)}
    frames = {
        method: pd.DataFrame(
            {"variable": range(1, X.shape[1] + 1), "share": fit.feature_importances_}
        )
        for method, fit in shares.items()
    }
    columns = {
        "method": "The estimator",
        "variable": "Number of the variable; 1 and 2 matter",
        "share": "Its share of the outer product's trace",
    }
    yield Table("importances", stacked(frames, "method"), "One row per fit and variable.", columns)

    frames = {
        method: pd.DataFrame(fit.transform(X_new), columns=["first", "second"]).assign(y=y_new)
        for method, fit in {TUNED: among, "PCA": PCA(2, svd_solver="full").fit(X)}.items()
    }
    columns = {
        "method": "How the two directions were found",
        "first": "Coordinate along the first direction",
        "second": "Coordinate along the second direction",
        "y": "The response",
    }
    yield Table("new_samples", stacked(frames, "method"), "New samples, projected.", columns)
