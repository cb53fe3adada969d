"""The arrows on the circle, and errors on a manifold as samples, variables and noise grow."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV

from gradlearn import GradientRegressor, TangentGradient
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import Manifold, relative_error

from ._rows import tidy

N_TEST = 200
TOLERANCE = 1e-3  # far below the statistical error
ERROR = "Root mean square error at new points, over that of an estimate of zero"
DATA_SET = {"repeat": "Number of the data set", "d": "Dimension of the manifold"}
KINDS = {"across": "off the manifold", "along": "along the manifold", "noise": "in the response"}


def arrows(name, points, fields):
    """``fields`` maps a function or fit to its ambient and its tangential gradient."""
    columns = {
        "source": "The function or fit whose gradient this is",
        "part": "The whole gradient in the plane, or its part along the circle",
        "x1": "First coordinate of the point",
        "x2": "Second coordinate of the point",
        "g1": "First component of the gradient",
        "g2": "Second component of the gradient",
    }
    rows = [
        (source, part, *row)
        for source, pair in fields.items()
        for part, vectors in zip(("Ambient", "Tangential"), pair, strict=True)
        for row in np.c_[points, vectors]
    ]
    return tidy(name, rows, "A row per gradient and point of the circle.", columns)


def data_set(d, p, n, noise, seed, repeat):
    manifold = Manifold(d, p, random_state=[seed, repeat, 0])
    train = manifold.sample(n, noise=noise, random_state=[seed, repeat, 1])
    return manifold, train, manifold.sample(N_TEST, random_state=[seed, repeat, 2])


def sample_sweep(dimensions, sample_sizes, n_features, noise, n_seeds, seed):
    rows = [
        (repeat, d, n, *errors)
        for d, n, repeat in product(dimensions, sample_sizes, range(n_seeds))
        for errors in three_methods(*data_set(d, n_features, n, noise, seed, repeat))
    ]
    columns = DATA_SET | {"n": "Number of samples", "method": "The estimator"}
    columns["error"] = f"Of the gradient's part along the manifold: {ERROR.lower()}"
    return tidy("errors_by_n", rows, "A row per data set and method.", columns)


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
        yield name, relative_error(slopes, truth)


def variable_sweep(dimensions, feature_counts, n_samples, noise, n_seeds, seed):
    rows = [
        (repeat, d, p, *error)
        for d, p, repeat in product(dimensions, feature_counts, range(n_seeds))
        for error in three_cases(*data_set(d, p, n_samples, noise, seed, repeat), [seed, repeat, 3])
    ]
    columns = DATA_SET | {"p": "Number of variables", "case": "The samples, and the part scored"}
    frame = pd.DataFrame(rows, columns=[*columns, "error"])
    about = "A row per data set and case, for a default fit's gradient."
    return Table("errors_by_p", frame, about, columns | {"error": ERROR})


def three_cases(manifold, train, test, seed):
    (n, p), d = train.X.shape, train.latent.shape[1]
    truth = manifold.pull(test.X, test.gradients)
    slopes = GradientRegressor(tol=TOLERANCE).fit(train.X, train.y).gradient(test.X)
    cube = np.random.default_rng(seed).uniform(-1, 1, (n + N_TEST, p))
    cube[:, :d] = np.vstack([train.latent, test.latent])
    in_cube = GradientRegressor(tol=TOLERANCE).fit(cube[:n], train.y).gradient(cube[n:])
    yield "Manifold, tangential part", relative_error(manifold.pull(test.X, slopes), truth)
    yield "Manifold, whole gradient", relative_error(slopes, test.gradients)
    yield "Filled cube", relative_error(in_cube, np.pad(truth, ((0, 0), (0, p - d))))


def noise_sweep(levels, d, n_features, n_samples, noise, n_seeds, seed):
    @cache  # the three sweeps have a point in common
    def fit(repeat, **sizes):
        manifold = Manifold(d, n_features, random_state=[seed, repeat, 0])
        data = manifold.sample(n_samples + 100, random_state=[seed, repeat, 1], **sizes)
        return projections(manifold, data[100:], data[:100])

    errors, spectra = [], []
    for kind, level, repeat in product(KINDS, levels, range(n_seeds)):
        model, found = fit(repeat, **{"across": 0, "along": 0, "noise": noise} | {kind: level})
        errors += [(repeat, d, level, KINDS[kind], *error) for error in found.items()]
        if kind == "across":
            spreads = enumerate(np.sqrt(model.local_spectrum_[:6]), 1)
            spectra += [(repeat, d, level, model.dimension_, *spread) for spread in spreads]
    shared = DATA_SET | {"level": "Root mean square size of the noise"}
    columns = shared | {"kind": "Where it acts", "method": "What the gradient is projected on"}
    frame = pd.DataFrame(errors, columns=[*columns, "error"])
    yield Table("noise_errors", frame, "A row per fit and projection.", columns | {"error": ERROR})
    columns = shared | {"found": "The estimated dimension", "axis": "Number of the principal axis"}
    columns["spread"] = "Square root of the neighbourhoods' mean share of variance on that axis"
    yield tidy("spectra", spectra, "A row per axis, under noise off the manifold.", columns)


def projections(manifold, train, test):
    model = TangentGradient(GradientRegressor(tol=TOLERANCE)).fit(train.X, train.y)
    whole, clean = model.estimator_.gradient(test.X), manifold.embed(test.latent)
    slopes = {
        "Estimated tangents": model.gradient(test.X),
        "True tangents": manifold.push(clean, manifold.pull(clean, whole)),
        "No projection": whole,
    }
    return model, {name: relative_error(each, test.gradients) for name, each in slopes.items()}


def premise_sweep(methods, feature_counts, scatter, n_samples, noise, n_seeds, seed):
    """Every variable gets noise of its own, ``scatter`` times as large as its spread."""
    rows = []
    for p, repeat in product(feature_counts, range(n_seeds)):
        _, train, test = data_set(2, p, n_samples, noise, seed, repeat)
        rng, size = np.random.default_rng([seed, repeat, 3]), scatter * train.X.std(axis=0)
        X, X_test = (rng.normal(each.X, size) for each in (train, test))
        for name, method in methods.items():
            error = relative_error(clone(method).fit(X, train.y).predict(X_test), test.values)
            rows.append((repeat, 2, p, name, error))
    columns = DATA_SET | {"p": "Number of variables", "method": "The estimator"}
    columns["error"] = f"Of the prediction: {ERROR.lower()}"
    return tidy("premise_errors", rows, "A row per data set and method.", columns)
