"""How well the first coordinate of three diffusion maps follows the length of a Swiss roll."""

import warnings
from itertools import product

import pandas as pd
from scipy.stats import spearmanr
from sklearn.frozen import FrozenEstimator

from gradlearn import GradientDiffusionMap, GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import make_swiss_roll

N_TEST = 500
PUBLISHED_HEIGHT = 70
MAPS = [("Outer-product map", {}), ("Plain diffusion map", {"stretch": 0})]


def measure(seed, n_seeds, n_samples, height, neighbours, pointwise_stretches):
    def draw(tall, repeat):
        data = make_swiss_roll(
            n_samples + N_TEST, height=tall, noise=0.1, random_state=[seed, repeat]
        )
        train, test = data[N_TEST:], data[:N_TEST]
        fit = GradientRegressor(solver="landmark").fit(train.X, train.y)
        return train, test, FrozenEstimator(fit)

    maps = MAPS + [
        ("Pointwise map", {"affinity": "pointwise", "stretch": s}) for s in pointwise_stretches
    ]
    widths = sorted({*neighbours, GradientDiffusionMap(None).n_neighbors})
    rows = []
    for tall, repeat in product(dict.fromkeys([height, PUBLISHED_HEIGHT]), range(n_seeds)):
        train, test, gradient = draw(tall, repeat)
        for k, (name, options) in product(widths, maps):
            model = GradientDiffusionMap(gradient, 1, n_neighbors=k, **options)
            rows.append((tall, repeat, k, name, model.stretch, score(model, train, test)))
    columns = {
        "height": "Height of the roll, whose length is 89",
        "repeat": "Number of the data set",
        "neighbours": "Number of neighbours that each step of the walk can reach",
        "method": "The diffusion map",
        "stretch": "s, the weight of the gradient in the length of a step",
        "correlation": "Absolute rank correlation of the first coordinate with u, at new points",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    setting = ["height", "neighbours", "method"]
    mean = frame.groupby([*setting, "stretch"])["correlation"].transform("mean")
    frame["best"] = mean == mean.groupby([frame[key] for key in setting]).transform("max")
    columns["best"] = "Whether this stretch has the map's highest mean; only those are drawn"
    yield Table("correlations", frame, "One row per data set, width, map and stretch.", columns)


def score(model, train, test):
    with warnings.catch_warnings():
        # The sweep goes down to widths that break the graph on purpose; the scores show it.
        warnings.filterwarnings("ignore", "The neighbour graph falls")
        model.fit(train.X, train.y)
    # On a broken graph the coordinate is constant on each piece; rounding keeps those ties.
    return abs(spearmanr(model.transform(test.X)[:, 0].round(9), test.latent[:, 0]).statistic)


def embedding(model, plain, test):
    points = pd.DataFrame(
        {"x1": test.X[:, 0], "x3": test.X[:, 2], "u": test.latent[:, 0], "y": test.y}
    )
    for column, fit in {"outer_product_map": model, "plain_map": plain}.items():
        points[column] = fit.transform(test.X)[:, 0]
    yield Table(
        "new_points",
        points,
        "One row per new point of the first roll.",
        {
            "x1": "First variable",
            "x3": "Third variable; the second is the roll's height",
            "u": "Position along the roll, from 0 to 1",
            "y": "The response, which the maps were not given",
            "outer_product_map": "First coordinate of the outer-product map",
            "plain_map": "First coordinate of the plain diffusion map",
        },
    )
