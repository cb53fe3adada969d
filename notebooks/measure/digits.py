"""Directions that tell two handwritten digits apart, from few images and from all."""

import warnings
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from gradlearn import GradientClassifier, GradientClassifierCV
from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import load_digits

from ._studies import TAYLOR, TUNED, GradientsOnly, neighbours_error, stacked

PIXEL = {"row": "The pixel's row, from 0 at the top", "column": "Its column, from 0 at the left"}
PIXELS = pd.DataFrame(np.ndindex(28, 28), columns=list(PIXEL))
METHOD = {"method": "How the directions were found"}
PAPERS_WIDTHS = {"residual": "taylor", "weight_width": 1.0, "tol": 1e-4}


def draw(X_all, y_all, seed, size, repeat):
    """Training images, in the digits' overall proportions; the notebook's is repeat 0."""
    X, _, y, _ = train_test_split(
        X_all, y_all, train_size=size, stratify=y_all, random_state=1000 * seed + repeat
    )
    return X, y


def measure(seed, pair, n_train, train_sizes, dimensions, n_draws, n_all, n_principal):
    """Test errors by number of images and of directions, and from all the images."""
    warnings.filterwarnings("ignore", "The ranking depends on the columns' units")  # they share one
    X_all, y_all, X_test, y_test = load_digits(pair)
    most = max(3, *dimensions)
    methods = {
        TUNED: GradientClassifierCV(most, verbose=False, random_state=seed),
        TAYLOR: GradientsOnly(most, **PAPERS_WIDTHS),
        "Default fit": GradientsOnly(most, tol=1e-4),
        "PCA": PCA(most, random_state=seed),
        "LDA": LinearDiscriminantAnalysis(),
        "Shrinkage LDA": LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.5),
    }
    rows = []
    for size, repeat, counts in settings(n_train, train_sizes, dimensions, n_draws):
        X, y = draw(X_all, y_all, seed, size, repeat)
        for name, method in methods.items():
            Z, Z_test = method.fit(X, y).transform(X), method.transform(X_test)
            for k in counts:  # the first k of these directions are those of a fit with k
                error = neighbours_error(Z[:, :k], y, Z_test[:, :k], y_test)
                rows.append((size, k, repeat, name, error))
    yield errors(rows)

    X, y = (X_all, y_all) if n_all is None else draw(X_all, y_all, seed, n_all, 0)
    yield from all_images(X, y, X_test, y_test, n_principal, seed)


def join(method, seed, pair, n_train, train_sizes, dimensions, n_draws):
    """A reader's method, on the training images of the sweep and of the notebook."""
    X_all, y_all, X_test, y_test = load_digits(pair)
    rows = []
    for size, repeat, counts in settings(n_train, train_sizes, dimensions, n_draws):
        X, y = draw(X_all, y_all, seed, size, repeat)
        for k in counts:
            with method.attempt(f"the fits of {k} directions"):
                fit = method(k).fit(X, y)
                error = neighbours_error(fit.transform(X), y, fit.transform(X_test), y_test)
                rows.append((size, k, repeat, method.name, error))
    yield errors(rows)

    X, y = draw(X_all, y_all, seed, n_train, 0)
    with method.attempt("the pictures"):
        fits = {method.name: method(3).fit(X, y)}
        if importances_of(fits[method.name]) is not None:
            yield from directions(fits, X)
        yield from projection(fits, X_test, y_test)


def settings(n_train, train_sizes, dimensions, n_draws):
    """Each training set's size and number, and the numbers of directions to try on it."""
    for size, repeat in product(sorted({*train_sizes, n_train}), range(n_draws)):
        yield size, repeat, sorted({1, *dimensions}) if size == n_train else [1]


def errors(rows):
    columns = {
        "images": "Number of training images",
        "directions": "Number of directions allowed; LDA has only one",
        "repeat": "Number of the training set",
        **METHOD,
        "error": "Test error of five nearest neighbours on those directions, in percent",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("errors", frame, "One row per size, dimension, training set and method.", columns)


def samples(X, y):
    examples = [
        PIXELS.assign(digit=digit, image=number, ink=np.rint(255 * image).astype(int))[image > 0]
        for digit in np.unique(y)
        for number, image in enumerate(X[y == digit][:10])
    ]
    columns = {"digit": "The label", "image": "Number of the image", "ink": "Darkness, up to 255"}
    yield Table(
        "examples", pd.concat(examples), "The inked pixels of some images.", PIXEL | columns
    )


def directions(fits, X):
    images = {}
    for name, fit in fits.items():
        importance = X.var(axis=0) if type(fit) is PCA else importances_of(fit)
        loadings = dict(enumerate(getattr(fit, "components_", [])))
        leading = {f"direction_{k + 1}": loadings.get(k, np.nan) for k in range(3)}
        images[name] = PIXELS.assign(**leading, importance=importance / importance.sum())
    columns = {f"direction_{k}": f"The pixel's weight in direction {k}" for k in (1, 2, 3)}
    columns["importance"] = "Its share of the outer product's trace, or for PCA of the variance"
    frame = stacked(images, "method")
    yield Table("loadings", frame, "One row per method and pixel.", METHOD | PIXEL | columns)


def projection(fits, X_test, y_test):
    points = {}
    for name, fit in fits.items():
        Z = pd.DataFrame(np.asarray(fit.transform(X_test))).reindex(columns=[0, 1], fill_value=0)
        points[name] = pd.DataFrame({"digit": y_test, "first": Z[0], "second": Z[1]})
    columns = {
        "digit": "The true label",
        "first": "Coordinate along direction 1",
        "second": "Coordinate along direction 2",
    }
    frame = stacked(points, "method")
    yield Table("test_images", frame, "One row per method and test image.", METHOD | columns)


def all_images(X, y, X_test, y_test, n_principal, seed):
    reduce = PCA(n_principal, random_state=seed)
    tuned = GradientClassifierCV(verbose=False, random_state=seed)
    classifiers = {
        TUNED: make_pipeline(reduce, tuned),
        TAYLOR: make_pipeline(clone(reduce), GradientClassifier(**PAPERS_WIDTHS)),
        "LDA": LinearDiscriminantAnalysis(),
        "Five nearest neighbours": KNeighborsClassifier(5),
    }
    rows = [
        (name, len(y), len(y_test), (classifier.fit(X, y).predict(X_test) != y_test).sum())
        for name, classifier in classifiers.items()
    ]
    columns = {
        "method": "The classifier",
        "images": "Number of training images",
        "tested": "Number of test images",
        "wrong": "Number of those misclassified",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("large_errors", frame, "One row per classifier trained on all images.", columns)
    yield Table(
        "large_direction",
        PIXELS.assign(weight=tuned.components_[0] @ reduce.components_),
        "The self-tuned estimator's first direction from all images.",
        PIXEL | {"weight": "The pixel's weight in it"},
    )
