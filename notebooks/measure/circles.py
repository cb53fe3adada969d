"""Circles among noise variables: rankings, directions, probabilities and two controls."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import ortho_group
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from gradlearn import GradientClassifierCV
from gradlearn.compendium import Table
from gradlearn.compendium.methods import directions_of, importances_of
from gradlearn.datasets import make_circles

from ._studies import TAYLOR, TUNED, GradientsOnly, entries, neighbours_error, stacked

LABEL = {"label": "The class: +1 for the disc, -1 for the ring"}
METHOD = {"method": "The estimator"}
REPEAT = {"repeat": "Number of the data set"}
NOISE = {"noise_sd": "Standard deviation of the noise variables"}


def data_set(seed, n_per_class, n_features, repeat, level):
    """A training set and a test set. Those of the notebook are repeat 0."""
    rng = np.random.default_rng([seed, repeat])
    options = {"n_features": n_features, "noise": level, "random_state": rng}
    return *make_circles(n_per_class, **options), *make_circles(250, **options)


def measure(
    seed,
    n_per_class,
    n_features,
    noise,
    kernel_widths,
    penalties,
    noise_levels,
    n_seeds,
    n_ranking_seeds,
):
    """The search for the Taylor fit's settings, the sweep over noise, and the rankings."""
    draw = partial(data_set, seed, n_per_class, n_features)
    X, y, _, _ = draw(0, noise)
    search = GridSearchCV(
        Pipeline([("fit", GradientsOnly(2, residual="taylor")), ("vote", KNeighborsClassifier(5))]),
        {"fit__kernel_width": kernel_widths, "fit__lambda_g": penalties},
        scoring="neg_brier_score",
        cv=StratifiedKFold(5, shuffle=True, random_state=seed),
    )
    taylor = search.fit(X, y).best_estimator_["fit"]
    yield Table(
        "settings",
        pd.DataFrame({"kernel_width": [taylor.kernel_width], "lambda_g": [taylor.lambda_g]}),
        "What cross-validation chose for the Taylor fit.",
        {"kernel_width": "In median distances", "lambda_g": "The penalty on the gradient"},
    )
    methods = {
        TUNED: GradientClassifierCV(2, verbose=False, random_state=seed),
        TAYLOR: taylor,
        "PCA": PCA(2, svd_solver="full"),
        "Highest variance": SelectKBest(lambda X, y: X.var(axis=0), k=2),
    }
    yield noise_sweep(methods, draw, noise_levels, n_seeds, seed)
    yield rankings(draw, noise, n_ranking_seeds, taylor)


def join(method, seed, n_per_class, n_features, noise, noise_levels, n_seeds):
    """A reader's method, on the data sets of the sweep and of the notebook."""
    draw = partial(data_set, seed, n_per_class, n_features)
    yield noise_sweep({method.name: method(2)}, draw, noise_levels, n_seeds, seed)
    X, y, _, _ = draw(0, noise)
    if (shares := importances_of(method(2).fit(X, y))) is not None:
        yield importances({method.name: shares})


def importances(shares):
    frames = {
        method: pd.DataFrame({"variable": range(1, len(values) + 1), "share": values})
        for method, values in shares.items()
    }
    return Table(
        "importances",
        stacked(frames, "method"),
        "One row per estimator and variable.",
        METHOD | {"variable": "Its number", "share": "Its share of the outer product's trace"},
    )


def relevance(tuned, taylor, X, y):
    yield Table(
        "samples",
        pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "label": y}),
        "One row per training sample.",
        {"x1": "First variable", "x2": "Second variable"} | LABEL,
    )
    yield importances({TAYLOR: taylor.feature_importances_, TUNED: tuned.feature_importances_})
    gamma = taylor.outer_product_
    yield Table(
        "outer_product",
        entries(gamma.block(np.arange(min(10, X.shape[1]))) / gamma.diagonal().sum()),
        "The Taylor fit's outer product on the first ten variables.",
        {"row": "One variable", "column": "The other", "value": "The entry, over the trace"},
    )


def projection(tuned, taylor, untuned, X_test, y_test):
    spectra, points = {}, {}
    for method, model in {TAYLOR: taylor, "Taylor, untuned": untuned, TUNED: tuned}.items():
        gamma = model.outer_product_
        shares = gamma.eigenvalues / gamma.eigenvalues.sum()
        shares = shares[: min(6, max(2, (shares > 1e-6).sum()))]  # later ones may be rounding
        in_plane = (gamma.directions(len(shares))[:, :2] ** 2).sum(axis=1)
        numbers = range(1, len(shares) + 1)
        spectra[method] = pd.DataFrame(
            {"direction": numbers, "share": shares, "in_plane": in_plane}
        )
        projected = pd.DataFrame(model.transform(X_test[::2]), columns=["first", "second"])
        points[method] = projected.assign(label=y_test[::2])
    columns = {
        "direction": "Number of the eigenvector",
        "share": "Its eigenvalue's share of the trace",
        "in_plane": "Its squared length within the plane of the circles",
    }
    yield Table("spectrum", stacked(spectra, "method"), "Leading directions.", METHOD | columns)
    columns = {"first": "Coordinate along direction 1", "second": "Coordinate along direction 2"}
    yield Table(
        "new_samples",
        stacked(points, "method"),
        "New samples, projected.",
        METHOD | columns | LABEL,
    )


def probabilities(fits, X_test, y_test):
    new = pd.DataFrame({"radius": np.hypot(*X_test[:, :2].T), "label": y_test})
    columns = {
        "fit": "The classifier, and the variables that it was given",
        "radius": "Distance from the centre in the plane of the circles",
        "probability": "Predicted probability of the disc",
    }
    frame = stacked({fit: new.assign(probability=p[:, 1]) for fit, p in fits.items()}, "fit")
    yield Table("predictions", frame, "One row per classifier and new sample.", columns | LABEL)


def in_plane(fit, rotation):
    """The share of the circles' plane that a fit's directions hold; NaN if it has none."""
    if (directions := directions_of(fit, 2)) is None:
        return np.nan
    return ((rotation @ orth(directions.T))[:2] ** 2).sum() / 2


def noise_sweep(methods, draw, levels, n_seeds, seed):
    rows = []
    for level in levels:
        for repeat in range(n_seeds):
            X, y, X_test, y_test = draw(repeat, level)
            identity = np.eye(X.shape[1])
            turned = ortho_group.rvs(
                X.shape[1], random_state=np.random.default_rng([seed, repeat, 1])
            )
            for axes, rotation in {"original": identity, "rotated": turned}.items():
                seen, new = X @ rotation, X_test @ rotation
                for name, method in methods.items():
                    method.fit(seen, y)
                    error = neighbours_error(
                        method.transform(seen), y, method.transform(new), y_test
                    )
                    rows.append((axes, level, repeat, name, error, in_plane(method, rotation)))
    columns = {"axes": "Whether the variables were first mixed by a random rotation"}
    columns |= NOISE | REPEAT
    columns |= {
        "method": "How two directions were found",
        "error": "Test error of five nearest neighbours on them, in percent",
        "in_plane": "Their mean squared length within the plane of the circles",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table(
        "errors", frame, "One row per rotation, noise level, data set and method.", columns
    )


def rankings(draw, noise, n_seeds, taylor):
    settings = {
        "Default fit": (GradientsOnly(), noise),
        "Taylor, untuned": (GradientsOnly(residual="taylor"), noise),
        "Taylor, the paper's widths": (GradientsOnly(residual="taylor", weight_width=1.0), noise),
        "Taylor, cross-validated": (clone(taylor), noise),
        "Taylor, cross-validated, less noise": (clone(taylor), noise**2),
    }
    rows = []
    for setting, (model, level) in settings.items():
        for repeat in range(n_seeds):
            X, y, _, _ = draw(repeat, level)
            norms = np.sqrt(model.fit(X, y).feature_importances_)
            first = [score[:2].min() > score[2:].max() for score in (norms, X.std(axis=0))]
            rows.append((setting, level, repeat, norms[:2].mean() / norms[2:].mean(), *first))
    columns = {"setting": "The estimator and its settings"} | NOISE | REPEAT
    columns |= {
        "ratio": "Mean norm of the two true partial derivatives, over that of the others",
        "both_first": "Whether the two true variables are ranked first",
        "by_variance": "Whether they also have the two highest variances",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("ranking", frame, "One row per setting and data set.", columns)
