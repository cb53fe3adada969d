"""A function of two variables, alone and among many others, and one of three linear pieces."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import RidgeCV

from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import relative_error

from ._rows import tidy
from ._studies import entries, stacked

PLANE = {"x1": "First variable", "x2": "Second variable"}
GRADIENT = {"g1": "Partial derivative along x1", "g2": "Partial derivative along x2"}
METHOD = {"method": "The truth, or the estimator"}
ERROR = {
    "repeat": "Number of the data set",
    "method": "How the gradient was estimated",
    "error": "Root mean square error of the gradient at new points, over the gradient's own",
}


class Ridge(RidgeCV):
    """A linear regression, whose gradient is the same everywhere."""

    def __init__(self, alphas=(0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5)):
        super().__init__(alphas)

    def gradient(self, X):
        return np.tile(self.coef_, (len(X), 1))


def height(X):
    """The hill and the hollow, which involve the first two columns only."""
    return (2 * X[:, 0] + X[:, 1]) * np.exp(-(X[:, :2] ** 2).sum(axis=1) / 2)


def true_gradient(X):
    gradient, envelope = np.zeros_like(X), np.exp(-(X[:, :2] ** 2).sum(axis=1) / 2)
    gradient[:, :2] = np.outer(envelope, [2, 1]) - height(X)[:, None] * X[:, :2]
    return gradient


def hill_and_hollow(rng, n_samples, n_features, noise):
    """X, y and the true gradients. The first two columns and y do not depend on ``n_features``."""
    plane = rng.uniform(-2, 2, (n_samples, 2))
    y = height(plane) + rng.normal(0, noise, n_samples)
    X = np.hstack([plane, rng.uniform(-2, 2, (n_samples, n_features - 2))])
    return X, y, true_gradient(X)


def three_pieces(rng, n_samples, n_features, noise):
    """X, y and the true gradients of three equal groups, each with three variables of its own.

    A group's own variables have mean 4, and their sum raises its response, or in the second group
    lowers it. The response has mean 0 in every group.
    """
    group = np.arange(n_samples) * 3 // n_samples
    own = np.arange(n_features) // 3 == group[:, None]
    gradients = own * np.where(group == 1, -1.0, 1.0)[:, None]
    deviations = rng.normal(size=own.shape)
    y = (gradients * deviations).sum(axis=1) + rng.normal(0, noise, n_samples)
    return 4 * own + deviations, y, gradients


def _grid(count, reach):
    steps = np.linspace(-reach, reach, count)
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def surface(X, y):
    frame = pd.DataFrame(X, columns=list(PLANE)).assign(y=y)
    yield Table("samples", frame, "A row per sample.", PLANE | {"y": "The noisy response"})
    frame = pd.DataFrame(points := _grid(41, 2), columns=list(PLANE)).assign(f=height(points))
    yield Table("surface", frame, "The true function on a grid.", PLANE | {"f": "Its value"})


def _gradients_at(points, model):
    frames = {
        name: pd.DataFrame(np.c_[points[:, :2], slopes[:, :2]], columns=[*PLANE, *GRADIENT])
        for name, slopes in {
            "Exact": true_gradient(points),
            "Learned": model.gradient(points),
        }.items()
    }
    return stacked(frames, "field")


def arrows(model, name="arrows"):
    points = np.pad(_grid(11, 1.8), ((0, 0), (0, model.n_features_in_ - 2)))
    columns = {"field": "The true gradient or the learned one"} | PLANE | GRADIENT
    about = "The gradient on a coarse grid, with any other variables at zero."
    return Table(name, _gradients_at(points, model), about, columns)


def gradients(model, X):
    columns = {"field": "The true gradient or the learned one"} | PLANE | GRADIENT
    return Table("gradients", _gradients_at(X, model), "The gradient at each sample.", columns)


def importances(fits, name="importances"):
    frames = {
        method: pd.DataFrame(
            {"variable": range(1, fit.n_features_in_ + 1), "share": fit.feature_importances_}
        )
        for method, fit in fits.items()
    }
    columns = METHOD | {"variable": "Its number", "share": "Its share of the importance"}
    return Table(name, stacked(frames, "method"), "A row per fit and variable.", columns)


def new_samples(fits, X, y):
    columns = {"first": "Coordinate along direction 1", "second": "Coordinate along direction 2"}
    frames = {
        method: pd.DataFrame(fit.transform(X), columns=list(columns)).assign(y=y)
        for method, fit in fits.items()
    }
    columns = METHOD | columns | {"y": "The response"}
    return Table("new_samples", stacked(frames, "method"), "New samples, projected.", columns)


def piece_slopes(gradients):
    """``gradients`` maps a method to its gradient at each sample."""
    frame = stacked({name: entries(each.round(3)) for name, each in gradients.items()}, "method")
    columns = {"row": "The sample", "column": "The variable", "value": "The partial derivative"}
    return Table("piece_slopes", frame, "A row per method, sample and variable.", METHOD | columns)


def _errors(table_name, draw, methods, n_samples, feature_counts, noise, n_seeds, seed):
    rows = []
    for count, repeat in product(feature_counts, range(n_seeds)):
        rng = np.random.default_rng([seed, 2, repeat])
        X, y, _ = draw(rng, n_samples, count, noise)
        new, _, truth = draw(rng, 500, count, noise)
        for name, method in methods.items():
            estimate = clone(method).fit(X, y).gradient(new)
            rows.append((count, repeat, name, relative_error(estimate, truth)))
    columns = {"variables": "Number of variables"} | ERROR
    return tidy(table_name, rows, "A row per data set and method.", columns)


def hill_sweep(methods, n_samples, feature_counts, noise, n_seeds, seed):
    """The gradient's error on the hill and the hollow, as irrelevant variables are added."""
    return _errors(
        "errors", hill_and_hollow, methods, n_samples, feature_counts, noise, n_seeds, seed
    )


def pieces_sweep(methods, n_samples, n_features, noise, n_seeds, seed):
    """The gradient's error on the three pieces."""
    return _errors(
        "piece_errors", three_pieces, methods, n_samples, [n_features], noise, n_seeds, seed
    )
