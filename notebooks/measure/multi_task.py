"""Joint, separate and pooled fits of simulated tasks and of the prostate's stage transitions."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import StratifiedGroupKFold

from gradlearn import GradientRegressorCV, MultiTaskGradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets import load_prostate
from gradlearn.datasets.manifolds import make_related_tasks, relative_error

TRANSITIONS = np.array(["Benign to PIN", "PIN to primary", "Primary to metastatic"])


def measure(seed, n_seeds, n_per_task, own_shares, shown_share, n_repeats, n_folds):
    yield from simulation(seed, n_seeds, n_per_task, own_shares, shown_share)
    yield from prostate(seed, n_repeats, n_folds)


def three_fits(X, y, tasks, seed, groups=None):
    """The joint fit, and the two extremes at their own best penalties in the same folds."""
    joint = MultiTaskGradientRegressor(cv=3, random_state=seed).fit(X, y, tasks, groups)
    models = {"Multi-task": joint}
    for name, sharing in {"Separate fits": 0.0, "Pooled fit": 1.0}.items():
        tried = joint.cv_results_[joint.cv_results_["sharing"] == sharing]
        penalty = tried.loc[tried["error"].idxmin(), "lambda_g"]
        models[name] = MultiTaskGradientRegressor(sharing, lambda_g=penalty).fit(X, y, tasks)
    return models


def self_tuned_error(train, test, seed):
    """The tasks are alike but for their own variable, so the first stands for them all."""
    train, test = train[train.latent == 0], test[test.latent == 0]
    model = GradientRegressorCV(verbose=False, random_state=seed).fit(train.X, train.y)
    return relative_error(model.gradient(test.X), test.gradients)


def simulation(seed, n_seeds, n_per_task, own_shares, shown_share):
    rows = []
    for share, repeat in product(sorted({*own_shares, shown_share}), range(n_seeds)):
        data = make_related_tasks(n_per_task + 100, own_share=share, random_state=[seed, repeat])
        train, test = data[400:], data[:400]
        models = three_fits(train.X, train.y, train.latent, seed)
        for name, model in models.items():
            error = relative_error(model.gradient(test.X, test.latent), test.gradients)
            rows.append((share, repeat, name, error, model.best_params_["sharing"]))
        if share == shown_share:
            rows.append((share, repeat, "Self-tuned", self_tuned_error(train, test, seed), np.nan))
    columns = {
        "own_share": "q, from 0 (the tasks are the same) to 1 (they are unrelated)",
        "repeat": "Number of the data set",
        "method": "The estimator; Self-tuned is fitted and tested on the first task alone",
        "gradient_error": "Root mean square error at new points, over that of a zero gradient",
        "sharing": "s, which cross-validation chooses for Multi-task; empty if self-tuned",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("simulation_errors", frame, "One row per data set and method.", columns)


def tasks(model, data):
    columns = {
        "task": "Number of the task",
        "variable": "Number of the variable",
        "relevance": "Root mean square of the fitted partial derivative",
        "truth": "The same for the true one",
    }
    rows = [
        (
            task + 1,
            variable,
            value,
            np.sqrt(np.mean(data.gradients[data.latent == task, variable - 1] ** 2)),
        )
        for task, gamma in model.task_outer_products_.items()
        for variable, value in enumerate(np.sqrt(gamma.diagonal()), 1)
    ]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("task_relevance", frame, "One row per task and variable.", columns)


def prostate(seed, n_repeats, n_folds):
    study = load_prostate()
    stage, groups = study.samples["stage"].to_numpy(), study.samples["group"].to_numpy()
    tasks, samples = np.nonzero([np.isin(stage, [step, step + 1]) for step in range(3)])
    # A rotation to all the principal components changes no fit, and saves time.
    X, y = PCA().fit_transform(study.X)[samples], np.where(stage[samples] > tasks, 1.0, -1.0)
    cases = pd.DataFrame({"transition": TRANSITIONS[tasks], "group": groups[samples], "code": y})
    parts = []
    for repeat in range(n_repeats):
        folds = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed + repeat)
        for kept, _ in folds.split(stage, stage, groups):
            train = np.isin(samples, kept)
            for name, score in held_out_scores(X, y, tasks, groups[samples], train, seed).items():
                parts.append(cases[~train].assign(repeat=repeat, method=name, score=score))
    yield Table(
        "prostate_scores",
        pd.concat(parts),
        "One row per repeat, method, transition and held-out sample.",
        {
            "transition": "The task: a stage against the next",
            "group": "The case that the sample came from; its replicates are held out with it",
            "code": "-1 for the earlier stage and +1 for the later",
            "repeat": "Number of the division into folds",
            "method": "The estimator; Ridge is fitted to each transition separately",
            "score": "The prediction of the code",
        },
    )

    apart = MultiTaskGradientRegressor(0.0, random_state=seed).fit(X, y, tasks, groups[samples])
    means = np.array([apart.gradient(X[tasks == task], task).mean(axis=0) for task in range(3)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    columns = {
        "first": "A transition",
        "second": "Another",
        "cosine": "Cosine between their mean gradients, in separate fits to all samples",
    }
    rows = [(*TRANSITIONS[list(at)], value) for at, value in np.ndenumerate(means @ means.T)]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("prostate_cosines", frame, "One row per pair of transitions.", columns)


def held_out_scores(X, y, tasks, groups, train, seed):
    models = three_fits(X[train], y[train], tasks[train], seed, groups[train])
    scores = {name: model.predict(X[~train], tasks[~train]) for name, model in models.items()}
    own_rows = [train & (tasks == task) for task in range(3)]
    ridges = [RidgeCV(np.logspace(0, 5, 11)).fit(X[own], y[own]) for own in own_rows]
    return scores | {"Ridge": np.choose(tasks[~train], [fit.predict(X[~train]) for fit in ridges])}
