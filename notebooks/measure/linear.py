"""The linear example: the tables of the notebook's fits, and test errors as the noise grows."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import make_linear

from ._rows import tidy
from ._studies import entries, neighbours_error, stacked

VARIABLES = np.arange(1, 81)
RELEVANT = np.isin((VARIABLES - 1) // 20, [0, 2])
LEVEL = {"noise_sd": "Standard deviation of the noise"}


def samples(data):
    """``data`` maps a noise level to its training samples."""
    frame = stacked({level: entries(X.round(2)) for level, X in data.items()}, "noise_sd")
    columns = {"row": "The sample", "column": "The variable", "value": "Its value"}
    return Table("samples", frame, "The training data, class -1 first.", LEVEL | columns)


def importances(scores):
    """``scores`` maps a noise level and a method to its score for each variable."""
    known = {"variable": VARIABLES, "relevant": RELEVANT}
    frames = [
        pd.DataFrame({"noise_sd": level, "method": method, **known, "share": each / each.sum()})
        for (level, method), each in scores.items()
    ]
    columns = {
        "method": "How the variables were scored",
        "variable": "Number of the variable, from 1",
        "relevant": "Whether the variable's mean differs between the classes",
        "share": "The variable's share of the method's total score",
    }
    about = "A row per noise level, method and variable."
    return Table("importances", pd.concat(frames), about, LEVEL | columns)


def outer_product(fits):
    """``fits`` maps a noise level to its Taylor fit."""
    gammas = {level: fit.outer_product_.block(VARIABLES - 1) for level, fit in fits.items()}
    frames = {level: entries((gamma / gamma.trace()).round(5)) for level, gamma in gammas.items()}
    columns = {"row": "One variable", "column": "The other", "value": "The entry over the trace"}
    about = "The Taylor fit's outer product: a row per noise level and pair of variables."
    return Table("outer_product", stacked(frames, "noise_sd"), about, LEVEL | columns)


def spectrum(model):
    eigenvalues = model.outer_product_.eigenvalues
    shares = (eigenvalues / eigenvalues.sum())[:10]
    frame = pd.DataFrame({"direction": np.arange(1, len(shares) + 1), "share": shares})
    columns = {"direction": "Rank of the eigenvalue", "share": "The eigenvalue over the trace"}
    return Table("spectrum", frame, "The leading eigenvalues of the Taylor fit.", columns)


def new_samples(model, X, y):
    columns = {
        "label": "The true class",
        "first": "Coordinate along the first direction",
        "second": "Coordinate along the second direction",
        "probability": "Predicted probability of class +1",
    }
    values = [y, *model.transform(X)[:, :2].T, model.predict_proba(X)[:, 1]]
    frame = pd.DataFrame(dict(zip(columns, values, strict=True)))
    return Table("new_samples", frame, "A row per sample that the fit did not see.", columns)


def noise_sweep(methods, noise_levels, n_per_class, n_seeds, seed):
    """Fit each method to the same data sets, and classify new samples along its one direction."""
    rows = []
    for level in noise_levels:
        for repeat in range(n_seeds):
            rng = np.random.default_rng([seed, repeat])
            X, y = make_linear(n_per_class, noise=level, random_state=rng)
            X_test, y_test = make_linear(500, noise=level, random_state=rng)
            for name, method in methods.items():
                fit = clone(method).fit(X, y)
                error = neighbours_error(fit.transform(X), y, fit.transform(X_test), y_test)
                rows.append((level, repeat, name, error))
    columns = LEVEL | {
        "repeat": "Number of the simulated data set",
        "method": "How the one direction was found",
        "error": "Error of five nearest neighbours along it on 1,000 new samples, in percent",
    }
    return tidy("errors", rows, "A row per noise level, data set and method.", columns)


def join(method, seed, n_per_class, noise, low_noise, noise_levels, n_seeds):
    """The rows of a reader's method, on the data sets of the sweep and of the notebook."""
    yield noise_sweep({method.name: method(1)}, noise_levels, n_per_class, n_seeds, seed)
    rng = np.random.default_rng(seed)
    X, y = make_linear(n_per_class, noise=noise, random_state=rng)
    make_linear(100, noise=noise, random_state=rng)  # the notebook draws its new samples here
    X_quiet, _ = make_linear(n_per_class, noise=low_noise, signal_sd=low_noise, random_state=rng)
    scores = {
        (level, method.name): importances_of(method(1).fit(data, y))
        for level, data in {low_noise: X_quiet, noise: X}.items()
    }
    if scores[noise, method.name] is not None:
        yield importances(scores)
