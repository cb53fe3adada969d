"""Fits with and without unlabelled samples, and joint, separate and pooled fits of tasks."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.semi_supervised import LabelSpreading

import gradlearn as gl
from gradlearn.compendium import Table
from gradlearn.datasets import load_digits, load_prostate
from gradlearn.datasets.manifolds import make_related_tasks, make_swiss_roll, relative_error

from ._rows import tidy
from ._studies import entries, stacked

REPEAT = {"repeat": "Number of the data set"}
METHOD = {"method": "The estimator"}
ERROR = "Root mean square error at new points, over that of an estimate of zero"
TRANSITIONS = np.array(["Benign to PIN", "PIN to primary", "Primary to metastatic"])


def filled_in(model, alone, roll, y):
    t = np.hypot(roll.X[:, 0], roll.X[:, 2])  # the roll is (t cos t, height, t sin t)
    outwards = np.column_stack([np.cos(t) - t * np.sin(t), 0 * t, np.sin(t) + t * np.cos(t)])
    gradients = roll.gradients, model.gradient(roll.X), alone.gradient(roll.X)
    slopes = [(each * outwards).sum(axis=1) / np.hypot(1, t) for each in gradients]
    columns = {
        "x1": "First coordinate",
        "x3": "Third coordinate; the second is the roll's height",
        "labelled": "Whether the response was given",
        "y": "The response, given or filled in",
        "u": "Position along the roll, from 0 at its centre to 1",
        "true_slope": "The true derivative along the roll",
        "slope": "The same by the semi-supervised fit",
        "slope_alone": "The same by the fit to the labelled samples alone",
    }
    values = [*roll.X.T[::2], ~np.isnan(y), model.transduction_, roll.latent[:, 0], *slopes]
    frame = pd.DataFrame(dict(zip(columns, values, strict=True)))
    return Table("roll_samples", frame, "A row per sample of the notebook's data set.", columns)


def roll_sweep(n_roll, roll_labels, n_seeds, seed):
    rows, shape = [], {"height": 20, "half_waves": 2, "noise": 0.05}
    for repeat in range(n_seeds):
        data = make_swiss_roll(n_roll + 300, random_state=[seed, repeat], **shape)
        train, test = data[:n_roll], data[n_roll:]
        steepness = np.linalg.norm(test.gradients, axis=1)
        everything = gl.GradientRegressor(tol=1e-3).fit(train.X, train.y)
        for count in roll_labels:
            y = np.where(np.arange(n_roll) < count, train.y, np.nan)
            semi = gl.SemiSupervisedRegressor(gl.GradientRegressor(tol=1e-3))
            models = {
                "Semi-supervised": semi.fit(train.X, y),
                "Default fit": gl.GradientRegressor().fit(train.X[:count], y[:count]),
                "Every sample labelled": everything,
            }
            for name, model in models.items():
                along = np.sum(model.gradient(test.X) * test.gradients, axis=1) / steepness
                rows.append((repeat, name, count, relative_error(along, steepness)))
    columns = REPEAT | METHOD | {"labelled": "Number of known responses"}
    columns["error"] = f"Of the derivative along the roll: {ERROR.lower()}"
    return tidy("roll_errors", rows, "A row per data set, label count and method.", columns)


def digit_sweep(pairs, labels_per_digit, n_images, n_seeds, seed):
    rows = []
    for pair, repeat in product(pairs, range(n_seeds)):
        images, labels, test_images, test_labels = load_digits(pair)
        drawn = np.random.default_rng([seed, repeat]).permutation(len(images))[:n_images]
        pca = PCA(30, random_state=seed).fit(images[drawn])
        X, y, X_test = pca.transform(images[drawn]), labels[drawn], pca.transform(test_images)
        for count in labels_per_digit:
            labelled = pd.Series(y).groupby(y).cumcount().to_numpy() < count
            for name, model in classifiers(X, y, labelled).items():
                error = 100 * (1 - model.score(X_test, test_labels))
                rows.append((repeat, name, " against ".join(map(str, pair)), count, error))
    columns = REPEAT | METHOD | {"pair": "The two digits", "labelled": "Labels of each digit"}
    columns["error"] = "Error on MNIST's test images, in percent"
    return tidy("digit_errors", rows, "A row per pair, draw, label count and method.", columns)


def classifiers(X, y, labelled):
    marked = np.where(labelled, y, -1)
    semi = gl.SemiSupervisedClassifier(gl.GradientClassifier(solver="landmark", tol=1e-2))
    spreading = LabelSpreading("knn", n_neighbors=8, alpha=0.9, max_iter=500)
    return {
        "Semi-supervised": semi.fit(X, marked),
        "Default fit": gl.GradientClassifier(tol=1e-3).fit(X[labelled], y[labelled]),
        "Label spreading": spreading.fit(X, marked),
        "Logistic regression": LogisticRegression().fit(X[labelled], y[labelled]),
    }


def task_relevance(model, data):
    squares = {
        "Truth": [np.mean(data.gradients[data.latent == t] ** 2, axis=0) for t in model.tasks_],
        "Joint fit": [gamma.diagonal() for gamma in model.task_outer_products_.values()],
    }
    frame = stacked({name: entries(np.sqrt(each)) for name, each in squares.items()}, "source")
    columns = {"source": "Whose gradient it is", "row": "The task", "column": "The variable"}
    columns["value"] = "Root mean square of the partial derivative"
    return Table("task_relevance", frame, "A row per source, task and variable.", columns)


def three_fits(X, y, tasks, seed, groups=None):
    """The joint fit, and the two extremes at their own best penalties in the same folds."""
    joint = gl.MultiTaskGradientRegressor(cv=3, random_state=seed).fit(X, y, tasks, groups)
    models = {"Multi-task": joint}
    for name, sharing in {"Separate fits": 0.0, "Pooled fit": 1.0}.items():
        tried = joint.cv_results_[joint.cv_results_["sharing"] == sharing]
        penalty = tried.loc[tried["error"].idxmin(), "lambda_g"]
        models[name] = gl.MultiTaskGradientRegressor(sharing, lambda_g=penalty).fit(X, y, tasks)
    return models


def task_sweep(own_shares, n_per_task, n_seeds, seed):
    rows = []
    for share, repeat in product(own_shares, range(n_seeds)):
        data = make_related_tasks(n_per_task + 100, own_share=share, random_state=[seed, repeat])
        train, test = data[400:], data[:400]
        for name, model in three_fits(train.X, train.y, train.latent, seed).items():
            error = relative_error(model.gradient(test.X, test.latent), test.gradients)
            rows.append((repeat, name, share, error))
        train, test = train[train.latent == 0], test[test.latent == 0]
        tuned = gl.GradientRegressorCV(verbose=False, random_state=seed).fit(train.X, train.y)
        error = relative_error(tuned.gradient(test.X), test.gradients)
        rows.append((repeat, "Self-tuned", share, error))
    columns = REPEAT | METHOD | {"own_share": "q, from 0 (equal tasks) to 1 (unrelated ones)"}
    columns["error"] = f"Of the gradient: {ERROR.lower()}"
    return tidy("task_errors", rows, "A row per data set and method.", columns)


def prostate_sweep(n_folds, seed):
    study, parts = load_prostate(), []
    stage, groups = study.samples["stage"].to_numpy(), study.samples["group"].to_numpy()
    tasks, samples = np.nonzero([np.isin(stage, [step, step + 1]) for step in range(3)])
    # A rotation to all the principal components changes no fit, and saves time.
    X, y = PCA().fit_transform(study.X)[samples], np.where(stage[samples] > tasks, 1.0, -1.0)
    cases = pd.DataFrame({"transition": TRANSITIONS[tasks], "case": groups[samples]})
    folds = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
    for kept, _ in folds.split(stage, stage, groups):
        train = np.isin(samples, kept)
        for name, score in held_out_scores(X, y, tasks, groups[samples], train, seed).items():
            parts.append(cases[~train].assign(method=name, loss=(score - y[~train]) ** 2))
    columns = {"transition": "The task", "case": "The case that the samples came from"} | METHOD
    frame = pd.concat(parts).groupby(list(columns), as_index=False)["loss"].mean()
    columns["loss"] = "Held-out squared error of the codes -1 and +1, over the case's samples"
    yield Table("prostate_losses", frame, "A row per transition, case and method.", columns)

    apart = gl.MultiTaskGradientRegressor(0.0, random_state=seed).fit(X, y, tasks, groups[samples])
    means = np.array([apart.gradient(X[tasks == task], task).mean(axis=0) for task in range(3)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    columns = {
        "row": "A transition",
        "column": "Another",
        "value": "Cosine of their mean gradients",
    }
    frame = entries(means @ means.T, TRANSITIONS, TRANSITIONS)
    yield Table("prostate_cosines", frame, "From separate fits to all samples.", columns)


def held_out_scores(X, y, tasks, groups, train, seed):
    models = three_fits(X[train], y[train], tasks[train], seed, groups[train])
    scores = {name: model.predict(X[~train], tasks[~train]) for name, model in models.items()}
    own_rows = [train & (tasks == task) for task in range(3)]
    ridges = [RidgeCV(np.logspace(0, 5, 11)).fit(X[own], y[own]) for own in own_rows]
    return scores | {"Ridge": np.choose(tasks[~train], [fit.predict(X[~train]) for fit in ridges])}
