"""The steps from the talk's estimator to the self-tuned one, and the recorded ablation."""

from itertools import product

import numpy as np
import pandas as pd

from gradlearn import GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import make_function, relative_error

from ._recorded import recorded_table

N_TEST = 100
RESIDUALS = {"Taylor, squared loss": "taylor", "Trapezoid": "trapezoid"}
ERROR = "Root mean square error of the gradient at new points, over that of a zero gradient"


def measure(seed, n_seeds, n_samples, weight_widths, feature_counts, recorded):
    def draw(p, repeat):
        data = make_function(
            "interaction", n_samples + N_TEST, n_features=p, random_state=seed + repeat
        )
        return data[:n_samples], data[n_samples:]

    yield chord()
    settings = [("width", width, 3) for width in weight_widths]
    settings += [("p", 0.25, p) for p in feature_counts]
    rows = []
    for (varied, width, p), repeat in product(settings, range(n_seeds)):
        train, test = draw(p, repeat)
        for name, residual in RESIDUALS.items():
            fit = GradientRegressor(residual=residual, weight_width=width, tol=1e-3)
            slopes = fit.fit(train.X, train.y).gradient(test.X)
            rows.append((varied, width, p, repeat, name, relative_error(slopes, test.gradients)))
    columns = {
        "varied": "Which setting this sweep varies, width or p",
        "width": "Width of the pairs' weights, in median distances between samples",
        "p": "Number of variables, of which three are relevant",
        "repeat": "Number of the data set",
        "method": "The residual of the fit",
        "gradient_error": ERROR,
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("one_fit_errors", frame, "One row per setting, data set and residual.", columns)

    yield recorded_table(recorded, "ablation", "The error that the set names; lower is better")


def chord():
    """What each rule predicts from x = 0 for a function whose values and slopes are known."""
    x = np.linspace(0, 1, 41)
    values, slopes = np.sin(2 * x), 2 * np.cos(2 * x)
    predictions = {
        "Truth": values,
        "Taylor, squared loss": slopes[0] * x,
        "Trapezoid": (slopes[0] + slopes) / 2 * x,
    }
    columns = {
        "method": "The rule",
        "step": "Distance from the first sample of a pair to the second",
        "value": "The rule's prediction of sin(2 step), from the true slopes",
    }
    rows = [(name, *row) for name, y in predictions.items() for row in zip(x, y, strict=True)]
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("chord", frame, "One row per rule and step.", columns)


def recovery(self_tuned, one_fit, test):
    fits = {
        "Trapezoid": (one_fit.gradient(test.X), np.nan),
        "Self-tuned": self_tuned.gradient(test.X, return_std=True),
    }
    point, variable = np.indices(test.X.shape).reshape(2, -1) + 1
    shared = pd.DataFrame({"point": point, "variable": variable, "truth": test.gradients.ravel()})
    parts = [
        shared.assign(method=name, estimate=slopes.ravel(), sd=np.resize(sd, slopes.size))
        for name, (slopes, sd) in fits.items()
    ]
    yield Table(
        "derivatives",
        pd.concat(parts),
        "One row per method, new point and variable, for the first data set.",
        {
            "point": "Number of the new point",
            "variable": "Number of the variable; the first three are relevant",
            "truth": "The true partial derivative",
            "method": "The estimator",
            "estimate": "The fitted partial derivative",
            "sd": "Its posterior standard deviation, if the estimator has one",
        },
    )


def weights(models):
    rows = [
        (name, candidate, weight)
        for name, model in models.items()
        for candidate, weight in zip(
            model.cv_results_["metric"], model.cv_results_["weight"], strict=True
        )
    ]
    columns = {
        "function": "The regression function",
        "candidate": "The kind of candidate, as the column metric of cv_results_ names it",
        "weight": "Its weight in the average, summed over the ways to measure the columns",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    frame = frame.groupby(["function", "candidate"], sort=False, as_index=False).sum()
    yield Table("candidate_weights", frame, "One row per function and kind.", columns)
