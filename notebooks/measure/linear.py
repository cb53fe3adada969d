"""The linear example: test errors as the noise grows, and the tables of the notebook's fits."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from gradlearn import GradientClassifierCV
from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import make_linear

from ._studies import TAYLOR, TUNED, GradientsOnly, neighbours_error

VARIABLES = np.arange(1, 81)
RELEVANT = np.isin((VARIABLES - 1) // 20, [0, 2])
LEVEL = {"noise_sd": "Standard deviation of the noise"}
VARIABLE = {"variable": "Number of the variable, from 1"}


def measure(seed, n_per_class, noise_levels, n_seeds):
    """The sweep, which the workflow runs before the notebook."""
    methods = {
        TAYLOR: GradientsOnly(1, kernel="linear", residual="taylor", weight_width=1.0),
        TUNED: GradientClassifierCV(1, verbose=False, random_state=seed),
        "PCA": PCA(1),
        "Shrinkage LDA": LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto"),
    }
    yield _errors(methods, seed, n_per_class, noise_levels, n_seeds)


def join(method, seed, n_per_class, noise, low_noise, noise_levels, n_seeds):
    """A reader's method, on the data sets of the sweep and of the notebook."""
    yield _errors({method.name: method(1)}, seed, n_per_class, noise_levels, n_seeds)
    rng = np.random.default_rng(seed)
    X, y = make_linear(n_per_class, noise=noise, random_state=rng)
    make_linear(100, noise=noise, random_state=rng)  # the notebook draws its new samples here
    X_quiet, _ = make_linear(n_per_class, noise=low_noise, signal_sd=low_noise, random_state=rng)
    shares = {
        (level, method.name): importances_of(method(1).fit(data, y))
        for level, data in {low_noise: X_quiet, noise: X}.items()
    }
    if shares[noise, method.name] is not None:
        yield _importances(shares)


def relevance(y, fits):
    """``fits`` maps a noise level to its data, its Taylor fit and its self-tuned fit."""
    samples, shares, products = [], {}, []
    for level, (X, model, tuned) in fits.items():
        squares = (X[y == 1].mean(axis=0) - X[y == -1].mean(axis=0)) ** 2
        shares[level, TAYLOR] = model.feature_importances_
        shares[level, TUNED] = tuned.feature_importances_
        shares[level, "Difference of means"] = squares / squares.sum()
        gamma = model.outer_product_.block(VARIABLES - 1)
        samples.append(_long(X.round(2), level, "sample", "variable"))
        products.append(_long((gamma / np.trace(gamma)).round(5), level, "row", "column"))
    yield Table(
        "samples",
        pd.concat(samples),
        "The training data: a row per noise level, sample and variable.",
        LEVEL
        | VARIABLE
        | {"sample": "Number of the sample; the first half are class -1", "value": "Its value"},
    )
    yield _importances(shares)
    yield Table(
        "outer_product",
        pd.concat(products),
        "The Taylor fit's outer product: a row per noise level and pair of variables.",
        LEVEL | {"row": "One variable", "column": "The other", "value": "The entry over the trace"},
    )


def _importances(shares):
    known = {"variable": VARIABLES, "relevant": RELEVANT}
    frames = [
        pd.DataFrame({"noise_sd": level, "method": method} | known | {"share": values})
        for (level, method), values in shares.items()
    ]
    columns = {
        "method": "How the variables were scored",
        "relevant": "Whether the variable's mean differs between the classes",
        "share": "The variable's share of the outer product's trace, or of the squared "
        "distance between the class means",
    }
    about = "A row per noise level, method and variable."
    return Table("importances", pd.concat(frames), about, LEVEL | VARIABLE | columns)


def _long(matrix, level, row, column):
    rows, columns = np.indices(matrix.shape).reshape(2, -1) + 1
    return pd.DataFrame({"noise_sd": level, row: rows, column: columns, "value": matrix.ravel()})


def projection(model, X_new, y_new):
    eigenvalues = model.outer_product_.eigenvalues
    shares = (eigenvalues / eigenvalues.sum())[:10]
    yield Table(
        "spectrum",
        pd.DataFrame({"direction": np.arange(1, len(shares) + 1), "share": shares}),
        "The leading eigenvalues of the Taylor fit's outer product.",
        {"direction": "Rank of the eigenvalue", "share": "The eigenvalue over the trace"},
    )
    first, second = model.transform(X_new)[:, :2].T
    probability = model.predict_proba(X_new)[:, 1]
    yield Table(
        "new_samples",
        pd.DataFrame(
            {"label": y_new, "first": first, "second": second, "probability": probability}
        ),
        "A row per sample that the fit did not see.",
        {
            "label": "The true class",
            "first": "Coordinate along the first direction",
            "second": "Coordinate along the second direction",
            "probability": "Predicted probability of class +1",
        },
    )


def _errors(methods, seed, n_per_class, noise_levels, n_seeds):
    rows = []
    for level in noise_levels:
        for repeat in range(n_seeds):
            rng = np.random.default_rng([seed, repeat])
            X, y = make_linear(n_per_class, noise=level, random_state=rng)
            X_test, y_test = make_linear(500, noise=level, random_state=rng)
            for name, method in methods.items():
                method.fit(X, y)
                error = neighbours_error(method.transform(X), y, method.transform(X_test), y_test)
                rows.append((level, repeat, name, error))
    columns = {
        "noise_sd": "Standard deviation of the noise",
        "repeat": "Number of the simulated data set",
        "method": "How the one direction was found",
        "error": "Error of five nearest neighbours along it on 1,000 new samples, in percent",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("errors", frame, "A row per noise level, data set and method.", columns)
