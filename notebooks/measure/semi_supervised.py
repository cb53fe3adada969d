"""Fits with and without unlabelled samples, on a Swiss roll and on digits."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading

from gradlearn import (
    GradientClassifier,
    GradientRegressor,
    SemiSupervisedClassifier,
    SemiSupervisedRegressor,
)
from gradlearn.compendium import Table
from gradlearn.datasets import load_digits
from gradlearn.datasets.manifolds import make_swiss_roll, relative_error

METHOD = "The estimator; Default fit and Logistic regression see the labelled samples only"


def measure(seed, n_seeds, n_roll, roll_labels, n_images, pairs, labels_per_digit):
    yield from roll(seed, n_seeds, n_roll, roll_labels)
    yield digits(seed, n_seeds, n_images, pairs, labels_per_digit)


def roll(seed, n_seeds, n_roll, roll_labels):
    rows = []
    for repeat in range(n_seeds):
        data = make_swiss_roll(
            n_roll + 300, height=20, half_waves=2, noise=0.05, random_state=[seed, repeat]
        )
        train, test = data[:n_roll], data[n_roll:]
        steepness = np.linalg.norm(test.gradients, axis=1)
        everything = GradientRegressor(tol=1e-3).fit(train.X, train.y)
        for count in roll_labels:
            y = np.where(np.arange(n_roll) < count, train.y, np.nan)
            semi = SemiSupervisedRegressor(GradientRegressor(tol=1e-3)).fit(train.X, y)
            models = {
                "Semi-supervised": semi,
                "Default fit": GradientRegressor().fit(train.X[:count], y[:count]),
                "Every sample labelled": everything,
            }
            for name, model in models.items():
                along = np.sum(model.gradient(test.X) * test.gradients, axis=1) / steepness
                value_error = relative_error(model.predict(test.X), test.values)
                rows.append((count, repeat, name, value_error, relative_error(along, steepness)))
    columns = {
        "labelled": "Number of samples with a known response",
        "repeat": "Number of the data set",
        "method": METHOD,
        "function_error": "Root mean square error of f at new points, over that of predicting 0",
        "gradient_error": "The same for the derivative along the roll",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("roll_errors", frame, "One row per label count, data set and method.", columns)


def filled_in(model, alone, data, y):
    t = np.hypot(data.X[:, 0], data.X[:, 2])  # the roll is (t cos t, height, t sin t)
    outwards = np.column_stack([np.cos(t) - t * np.sin(t), 0 * t, np.sin(t) + t * np.cos(t)])
    gradients = {"true_slope": data.gradients, "slope": model.gradient(data.X)}
    gradients["slope_alone"] = alone.gradient(data.X)
    slopes = {name: (g * outwards).sum(axis=1) / np.hypot(1, t) for name, g in gradients.items()}
    samples = {"x1": data.X[:, 0], "x3": data.X[:, 2], "labelled": ~np.isnan(y)}
    yield Table(
        "roll_samples",
        pd.DataFrame(samples | {"y": model.transduction_, "u": data.latent[:, 0]} | slopes),
        "One row per sample of the notebook's data set.",
        {
            "x1": "First coordinate",
            "x3": "Third coordinate; the second is the roll's height",
            "labelled": "Whether the response was given",
            "y": "The response, given or filled in",
            "u": "Position along the roll, from 0 at its centre to 1",
            "true_slope": "The true derivative along the roll",
            "slope": "The same by the semi-supervised fit",
            "slope_alone": "The same by the fit to the labelled samples alone",
        },
    )


def digits(seed, n_seeds, n_images, pairs, labels_per_digit):
    rows = []
    for pair in pairs:
        images, labels, test_images, test_labels = load_digits(pair)
        for repeat in range(n_seeds):
            drawn = np.random.default_rng([seed, repeat]).permutation(len(images))[:n_images]
            pca = PCA(30, random_state=seed).fit(images[drawn])
            X, y, X_test = pca.transform(images[drawn]), labels[drawn], pca.transform(test_images)
            for count in labels_per_digit:
                labelled = pd.Series(y).groupby(y).cumcount().to_numpy() < count
                for name, model in classifiers(X, y, labelled).items():
                    error = 100 * (1 - model.score(X_test, test_labels))
                    rows.append((" against ".join(map(str, pair)), count, repeat, name, error))
    columns = {
        "pair": "The two digits",
        "labelled": "Number of labelled images of each digit",
        "repeat": "Number of the draw of training images",
        "method": METHOD,
        "error": "Error on MNIST's test images, in percent",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("digit_errors", frame, "One row per pair, label count, draw and method.", columns)


def classifiers(X, y, labelled):
    marked = np.where(labelled, y, -1)
    semi = SemiSupervisedClassifier(GradientClassifier(solver="landmark", tol=1e-2))
    spreading = LabelSpreading("knn", n_neighbors=8, alpha=0.9, max_iter=500)
    return {
        "Semi-supervised": semi.fit(X, marked),
        "Default fit": GradientClassifier(tol=1e-3).fit(X[labelled], y[labelled]),
        "Label spreading": spreading.fit(X, marked),
        "Logistic regression": LogisticRegression().fit(X[labelled], y[labelled]),
    }
