"""Circles among noise variables: rankings, directions, probabilities and two controls."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import ortho_group
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest

from gradlearn.compendium import Table
from gradlearn.compendium.methods import directions_of, importances_of
from gradlearn.datasets import make_circles

from ._rows import tidy
from ._studies import entries, neighbours_error, stacked

LABEL = {"label": "The class: +1 for the disc, -1 for the ring"}
METHOD = {"method": "The estimator"}
REPEAT = {"repeat": "Number of the data set"}


class HighestVariance(SelectKBest):
    """Keep the ``k`` columns that vary most, whatever the labels."""

    def __init__(self, k=2):
        super().__init__(lambda X, y: X.var(axis=0), k=k)


def data_set(n_per_class, n_features, noise, seed, repeat=0):
    """A training set, and a test set of 500 samples."""
    rng = np.random.default_rng([seed, repeat])
    options = {"n_features": n_features, "noise": noise, "random_state": rng}
    return *make_circles(n_per_class, **options), *make_circles(250, **options)


def samples(X, y):
    frame = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "label": y})
    columns = {"x1": "First variable", "x2": "Second variable"}
    return Table("samples", frame, "A row per training sample.", columns | LABEL)


def importances(fits):
    frames = {
        name: pd.DataFrame({"variable": range(1, len(shares) + 1), "share": shares})
        for name, fit in fits.items()
        if (shares := importances_of(fit)) is not None
    }
    columns = {"variable": "Its number", "share": "Its share of the importance"}
    about = "A row per estimator and variable."
    return Table("importances", stacked(frames, "method"), about, METHOD | columns)


def outer_product(fit):
    gamma, leading = fit.outer_product_, np.arange(min(10, fit.n_features_in_))
    frame = entries(gamma.block(leading) / gamma.diagonal().sum())
    columns = {"row": "One variable", "column": "The other", "value": "The entry, over the trace"}
    return Table("outer_product", frame, "The outer product of the first ten variables.", columns)


def spectrum(fits):
    frames = {}
    for name, fit in fits.items():
        gamma = fit.outer_product_
        shares = gamma.eigenvalues / gamma.eigenvalues.sum()
        count = np.clip((shares > 1e-6).sum(), 2, 6)  # later ones may be rounding
        in_plane = (gamma.directions(count)[:, :2] ** 2).sum(axis=1)
        frames[name] = pd.DataFrame(
            {"direction": range(1, count + 1), "share": shares[:count], "in_plane": in_plane}
        )
    columns = {
        "direction": "Number of the direction",
        "share": "Its eigenvalue's share of their sum",
        "in_plane": "Its squared length within the plane of the circles",
    }
    return Table("spectrum", stacked(frames, "method"), "Leading directions.", METHOD | columns)


def new_samples(fits, X, y):
    columns = {"first": "Coordinate along direction 1", "second": "Coordinate along direction 2"}
    frames = {
        name: pd.DataFrame(fit.transform(X), columns=list(columns)).assign(label=y)
        for name, fit in fits.items()
    }
    about = "New samples, projected."
    return Table("new_samples", stacked(frames, "method"), about, METHOD | columns | LABEL)


def predictions(probabilities, X, y):
    new = pd.DataFrame({"radius": np.hypot(*X[:, :2].T), "label": y})
    frames = {name: new.assign(probability=each[:, 1]) for name, each in probabilities.items()}
    columns = {
        "fit": "The classifier, and the variables that it was given",
        "radius": "Distance from the centre in the plane of the circles",
        "probability": "Predicted probability of the disc",
    }
    about = "A row per classifier and new sample."
    return Table("predictions", stacked(frames, "fit"), about, columns | LABEL)


def noise_sweep(methods, noise_levels, n_per_class, n_features, n_seeds, seed):
    """Fit each method to the same data sets, as they are and after a random rotation."""
    rows = []
    for level, repeat in product(noise_levels, range(n_seeds)):
        X, y, X_test, y_test = data_set(n_per_class, n_features, level, seed, repeat)
        turned = ortho_group.rvs(n_features, random_state=np.random.default_rng([seed, repeat, 1]))
        for axes, rotation in {"original": np.eye(n_features), "rotated": turned}.items():
            seen, new = X @ rotation, X_test @ rotation
            for name, method in methods.items():
                fit = clone(method).fit(seen, y)
                error = neighbours_error(fit.transform(seen), y, fit.transform(new), y_test)
                rows.append((axes, level, repeat, name, error, _in_plane(fit, rotation)))
    columns = {
        "axes": "Whether the variables were first mixed by a random rotation",
        "noise_sd": "Standard deviation of the noise variables",
        **REPEAT,
        "method": "How two directions were found",
        "error": "Test error of five nearest neighbours on them, in percent",
        "in_plane": "Their mean squared length within the plane of the circles",
    }
    return tidy("errors", rows, "A row per rotation, noise level, data set and method.", columns)


def _in_plane(fit, rotation):
    """The share of the circles' plane that a fit's directions hold; NaN if it has none."""
    if (directions := directions_of(fit, 2)) is None:
        return np.nan
    return ((rotation @ orth(directions.T))[:2] ** 2).sum() / 2


def ranking_sweep(methods, n_per_class, n_features, noise, n_seeds, seed):
    """The paper's ratio for each fit's derivatives, and for the columns' own spreads."""
    rows = []
    for repeat in range(n_seeds):
        X, y, _, _ = data_set(n_per_class, n_features, noise, seed, repeat)
        norms = {
            name: np.sqrt(clone(method).fit(X, y).feature_importances_)
            for name, method in methods.items()
        }
        norms["The columns' standard deviations"] = X.std(axis=0)
        rows += [(name, repeat, each[:2].min() / each[2:].max()) for name, each in norms.items()]
    columns = {"method": "What scored the variables"} | REPEAT
    columns["ratio"] = "The smaller norm of the two true variables, over the largest of the others"
    return tidy("ranking", rows, "A row per method and data set.", columns)


def join(method, seed, n_per_class, n_features, noise, noise_levels, n_seeds):
    """The rows of a reader's method, on the data sets of the sweep and of the notebook."""
    methods = {method.name: method(2)}
    yield noise_sweep(methods, noise_levels, n_per_class, n_features, n_seeds, seed)
    X, y, _, _ = data_set(n_per_class, n_features, noise, seed)
    if importances_of(fit := method(2).fit(X, y)) is not None:
        yield importances({method.name: fit})
