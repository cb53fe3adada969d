"""The gradient's error under three kinds of noise, with and without projection on tangents."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from gradlearn import GradientRegressor, TangentGradient
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import Manifold, relative_error

N_TEST = 100
N_AXES = 6
BASE_NOISE = {"across": 0, "along": 0, "noise": 0.1}
KINDS = {"across": "off the manifold", "along": "along the manifold", "noise": "in the response"}


def measure(seed, n_seeds, n_samples, dimension, n_features, levels):
    @cache  # the three sweeps have a point in common
    def fit(repeat, **noise):
        manifold = Manifold(dimension, n_features, random_state=[seed, repeat, 0])
        data = manifold.sample(n_samples + N_TEST, random_state=[seed, repeat, 1], **noise)
        return three_projections(manifold, data[N_TEST:], data[:N_TEST])

    errors, spectra = [], []
    for kind, level, repeat in product(KINDS, levels, range(n_seeds)):
        found, spectrum, by_method = fit(repeat, **BASE_NOISE | {kind: level})
        errors += [(KINDS[kind], level, repeat, *error) for error in by_method.items()]
        if kind == "across":
            spreads = enumerate(np.sqrt(spectrum[:N_AXES]), 1)
            spectra += [(level, repeat, found, *spread) for spread in spreads]

    columns = {
        "kind": "Where the noise acts",
        "level": "Root mean square size of the noise",
        "repeat": "Number of the data set",
        "method": "What a default fit's gradient is projected on",
        "gradient_error": "Root mean square error at new points, over that of a zero gradient",
    }
    frame = pd.DataFrame(errors, columns=list(columns))
    yield Table("errors", frame, "One row per data set and projection.", columns)
    columns = {
        "level": "Root mean square size of the noise off the manifold",
        "repeat": "Number of the data set",
        "dimension": "The estimated dimension of the manifold",
        "axis": "Number of the neighbourhoods' principal axis",
        "spread": "Square root of the mean share of variance on that axis",
    }
    frame = pd.DataFrame(spectra, columns=list(columns))
    yield Table("spectra", frame, "One row per data set and axis.", columns)


def three_projections(manifold, train, test):
    model = TangentGradient(GradientRegressor(tol=1e-3)).fit(train.X, train.y)
    whole, clean = model.estimator_.gradient(test.X), manifold.embed(test.latent)
    slopes = {
        "Estimated tangents": model.gradient(test.X),
        "True tangents": manifold.push(clean, manifold.pull(clean, whole)),
        "No projection": whole,
    }
    errors = {name: relative_error(slope, test.gradients) for name, slope in slopes.items()}
    return model.dimension_, model.local_spectrum_, errors


def ring(model):
    grid = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    points = np.column_stack([np.cos(grid), np.sin(grid)])
    fields = {
        "No projection": model.estimator_.gradient(points),
        "Estimated tangents": model.gradient(points),
        "Truth": np.sin(grid)[:, None] * np.column_stack([np.sin(grid), -np.cos(grid)]),
    }
    columns = {
        "method": "Which gradient; Truth is the derivative along the ring",
        "x1": "First coordinate of a point of the ring",
        "x2": "Second coordinate",
        "g1": "First component of the gradient",
        "g2": "Second component",
    }
    rows = [(name, *row) for name, field in fields.items() for row in np.hstack([points, field])]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("arrows", frame, "One row per gradient field and point.", columns)
