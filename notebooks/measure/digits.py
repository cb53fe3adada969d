"""Directions that tell two handwritten digits apart, from few images and from all."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import train_test_split

from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import load_digits

from ._rows import tidy
from ._studies import TUNED, neighbours_error, stacked

PIXEL = {"row": "The pixel's row, from 0 at the top", "column": "Its column, from 0 at the left"}
PIXELS = pd.DataFrame(np.ndindex(28, 28), columns=list(PIXEL))
METHOD = {"method": "How the directions were found"}


class ClassMeans(BaseEstimator):
    """The one direction that joins the two classes' mean images."""

    def fit(self, X, y):
        direction = self.direction(X, y == y.max())
        self.components_ = np.atleast_2d(direction / np.linalg.norm(direction))
        return self

    def direction(self, X, second):
        return X[second].mean(axis=0) - X[~second].mean(axis=0)

    def transform(self, X):
        return X @ self.components_.T


class ShrinkageLDA(ClassMeans):
    """Fisher's direction with a shrunken covariance, which is that of a ridge regression."""

    def direction(self, X, second):
        return RidgeClassifierCV(np.logspace(0, 4, 9)).fit(X, second).coef_


def training_set(X_all, y_all, size, seed, repeat=0):
    """Training images, in the digits' overall proportions."""
    X, _, y, _ = train_test_split(
        X_all, y_all, train_size=size, stratify=y_all, random_state=1000 * seed + repeat
    )
    return X, y


def examples(X, y):
    images = [
        PIXELS.assign(digit=digit, image=number, ink=np.rint(255 * image).astype(int))[image > 0]
        for digit in np.unique(y)
        for number, image in enumerate(X[y == digit][:10])
    ]
    columns = {"digit": "The label", "image": "Number of the image", "ink": "Darkness, up to 255"}
    return Table("examples", pd.concat(images), "The inked pixels of some images.", PIXEL | columns)


def loadings(fits, X, y):
    images, rising = {}, ClassMeans().fit(X, y).components_[0]
    for name, fit in fits.items():
        sizes = getattr(fit, "eigenvalues_", getattr(fit, "explained_variance_", np.ones(3)))
        pictures = {
            f"Direction {k + 1}": PIXELS.assign(
                weight=direction * np.copysign(1, direction @ rising), size=sizes[k] / sizes.max()
            )
            for k, direction in enumerate(getattr(fit, "components_", [])[:3])
        }
        pictures["Importance"] = PIXELS.assign(weight=importances_of(fit), size=1.0)
        images[name] = stacked(pictures, "picture")
    columns = {
        "picture": "One of the leading directions, or the importance",
        "weight": "The pixel's weight in the direction, or its share of the importance",
        "size": "The direction's eigenvalue over the largest; 1 if there is none",
    }
    about = "A row per method, picture and pixel."
    return Table("loadings", stacked(images, "method"), about, METHOD | PIXEL | columns)


def test_images(fits, X_test, y_test):
    points = {}
    for name, fit in fits.items():
        Z = pd.DataFrame(np.asarray(fit.transform(X_test))).reindex(columns=[0, 1], fill_value=0)
        points[name] = pd.DataFrame({"digit": y_test, "first": Z[0], "second": Z[1]})
    columns = {
        "digit": "The true label",
        "first": "Coordinate along direction 1",
        "second": "Coordinate along direction 2",
    }
    about = "A row per method and test image."
    return Table("test_images", stacked(points, "method"), about, METHOD | columns)


def error_sweep(methods, pair, train_sizes, n_train, dimensions, n_draws, seed):
    """Test errors from one direction at each size, and from more directions at ``n_train``."""
    X_all, y_all, X_test, y_test = load_digits(pair)
    rows = []
    for size, repeat in product(sorted({*train_sizes, n_train}), range(n_draws)):
        X, y = training_set(X_all, y_all, size, seed, repeat)
        for name, method in methods.items():
            fit = clone(method).fit(X, y)
            Z, Z_test = np.asarray(fit.transform(X)), np.asarray(fit.transform(X_test))
            for k in sorted({1, *dimensions}) if size == n_train else [1]:
                error = neighbours_error(Z[:, :k], y, Z_test[:, :k], y_test)
                rows.append((size, k, repeat, name, error))
    columns = {
        "images": "Number of training images",
        "directions": "Number of directions allowed; the class means and LDA have only one",
        "repeat": "Number of the training set",
        **METHOD,
        "error": "Test error of five nearest neighbours on those directions, in percent",
    }
    return tidy("errors", rows, "A row per size, dimension, training set and method.", columns)


def all_images(classifiers, reduce, pair, n_all, seed):
    """Fit each classifier to the principal components of all the images, or of ``n_all``."""
    X, y, X_test, y_test = load_digits(pair)
    X, y = (X, y) if n_all is None else training_set(X, y, n_all, seed)
    reduce = clone(reduce).fit(X)
    Z, Z_test = reduce.transform(X), reduce.transform(X_test)
    fits = {name: clone(classifier).fit(Z, y) for name, classifier in classifiers.items()}
    rows = [
        (name, len(y), len(y_test), (fit.predict(Z_test) != y_test).sum())
        for name, fit in fits.items()
    ]
    columns = {
        "method": "The classifier",
        "images": "Number of training images",
        "tested": "Number of test images",
        "wrong": "Number of those misclassified",
    }
    yield tidy("large_errors", rows, "A row per classifier trained on all images.", columns)
    direction = fits[TUNED].components_[0] @ reduce.components_
    yield Table(
        "large_direction",
        PIXELS.assign(
            weight=direction * np.sign(direction @ ClassMeans().fit(X, y).components_[0])
        ),
        "The self-tuned estimator's first direction from all images.",
        PIXEL | {"weight": "The pixel's weight in it"},
    )


def join(method, seed, pair, n_train, train_sizes, dimensions, n_draws):
    """The rows of a reader's method. Its directions need not be nested, so each count is a fit."""
    frames = []
    for k in sorted({1, *dimensions}):
        with method.attempt(f"the fits of {k} directions"):
            sizes = train_sizes if k == 1 else []
            table = error_sweep({method.name: method(k)}, pair, sizes, n_train, [k], n_draws, seed)
            frames.append(table.frame[table.frame["directions"] == k])
    if frames:
        yield Table(table.name, pd.concat(frames), table.description, table.columns)

    X_all, y_all, X_test, y_test = load_digits(pair)
    X, y = training_set(X_all, y_all, n_train, seed)
    with method.attempt("the pictures"):
        fits = {method.name: method(3).fit(X, y)}
        if importances_of(fits[method.name]) is not None:
            yield loadings(fits, X, y)
        yield test_images(fits, X_test, y_test)
