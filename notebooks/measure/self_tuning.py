"""The steps from the talk's estimator to the self-tuned one."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone

from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import make_function, relative_error

from ._rows import tidy
from ._studies import stacked


def data_set(n_samples, n_features, seed):
    """Training samples of the running example, and 100 new ones, with their true gradients."""
    data = make_function("interaction", n_samples + 100, n_features=n_features, random_state=seed)
    return data[:n_samples], data[n_samples:]


def chord():
    """What each rule predicts from x = 0 for a function whose values and slopes are known."""
    x = np.linspace(0, 1, 41)
    values, slopes = np.sin(2 * x), 2 * np.cos(2 * x)
    predictions = {
        "Truth": values,
        "Taylor, squared loss": slopes[0] * x,
        "Trapezoid": (slopes[0] + slopes) / 2 * x,
    }
    frames = {name: pd.DataFrame({"step": x, "value": y}) for name, y in predictions.items()}
    columns = {
        "method": "The rule",
        "step": "Distance from the first sample of a pair to the second",
        "value": "The rule's prediction of sin(2 step), from the true slopes",
    }
    return Table("chord", stacked(frames, "method"), "A row per rule and step.", columns)


def rule_sweep(methods, weight_widths, feature_counts, n_samples, n_seeds, seed):
    """The gradient's error as the weights widen, and as irrelevant variables are added."""
    settings = [("width", width, 3) for width in weight_widths]
    settings += [("p", 0.25, p) for p in feature_counts]
    rows = []
    for (varied, width, p), repeat in product(settings, range(n_seeds)):
        train, new = data_set(n_samples, p, seed + repeat)
        for name, method in methods.items():
            fit = clone(method).set_params(weight_width=width).fit(train.X, train.y)
            error = relative_error(fit.gradient(new.X), new.gradients)
            rows.append((varied, width, p, repeat, name, error))
    columns = {
        "varied": "Which setting this sweep varies, width or p",
        "width": "Width of the pairs' weights, in median distances between samples",
        "p": "Number of variables, of which three are relevant",
        "repeat": "Number of the data set",
        "method": "The rule between two samples",
        "error": "Root mean square error of the gradient at new points, over the gradient's own",
    }
    return tidy("rule_errors", rows, "A row per setting, data set and rule.", columns)


def derivatives(estimates, truth):
    """``estimates`` maps a method to its gradients at the points of ``truth``."""
    point, variable = np.indices(truth.shape).reshape(2, -1) + 1
    known = pd.DataFrame({"point": point, "variable": variable, "truth": truth.ravel()})
    frames = {name: known.assign(estimate=each.ravel()) for name, each in estimates.items()}
    columns = {
        "method": "The estimator",
        "point": "Number of the new point",
        "variable": "Number of the variable; the first three are relevant",
        "truth": "The true partial derivative",
        "estimate": "The fitted partial derivative",
    }
    about = "A row per method, new point and variable."
    return Table("derivatives", stacked(frames, "method"), about, columns)


def candidate_weights(models):
    frames = {}
    for name, model in models.items():
        results = pd.DataFrame(model.cv_results_)
        principal = results["columns"].str.startswith("principal")
        kinds = results["metric"].mask(principal, "any, on principal coordinates")
        frames[name] = results.groupby(kinds.rename("candidate"), sort=False)["weight"].sum()
    columns = {
        "function": "The regression function",
        "candidate": "The kind of candidate, as the column metric of cv_results_ names it",
        "weight": "Its weight in the average, summed over the ways to measure the columns",
    }
    frame = pd.concat(frames, names=["function"]).reset_index()
    return Table("candidate_weights", frame, "A row per function and kind.", columns)
