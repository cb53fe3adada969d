"""The genes and the classifier of one cohort, put to the test in a second."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.svm import SVC

from gradlearn.compendium import Table

from ._genes import MEANS, averaged_pair, mean_shift, p_value
from ._rows import tidy
from ._studies import TUNED, stacked

N_LEADERS = 20
CONTRAST = {"contrast": "Two successive stages among those that both cohorts have"}


def cohort_tables(study, second, tuned, n_permutations, n_refits, seed):
    stages = [stage for stage in study.classes if stage in second.classes]
    genes = study.X.columns.intersection(second.X.columns)
    if len(stages) < 2 or len(genes) < 2 * N_LEADERS:
        raise ValueError(
            f"The cohorts must share two classes and {2 * N_LEADERS} genes, and share "
            f"{len(stages)} and {len(genes)}. Their classes are {study.classes} and "
            f"{second.classes}, which `classes` can rename; their first genes are "
            f"{study.X.columns[0]} and {second.X.columns[0]}."
        )
    scorers = {
        TUNED: (lambda X, y: _self_tuned(tuned, X, y), n_refits),
        "Linear SVM": (_svm, n_permutations),
        MEANS: (lambda X, y: _linear(mean_shift(X, y)), n_permutations),
    }
    first_shared, second_shared = (replace(each, X=each.X[genes]) for each in (study, second))
    rng, areas, signs, leaders = np.random.default_rng(seed), [], [], {}
    for pair in pairwise(stages):
        name = " to ".join(pair)
        X, y = averaged_pair(first_shared, *pair)
        new = second_shared.of(*pair)
        X_new, y_new = new.X.to_numpy(), (new.y == pair[1]).to_numpy()
        X, X_new = _on_one_scale(X), _on_one_scale(X_new)
        agrees = _same_sign(X, y, X_new, y_new)
        by_chance = np.array(
            [_same_sign(X, y, X_new, rng.permutation(y_new)) for _ in range(n_permutations)]
        )
        for method, (learn, n_null) in scorers.items():
            score, importance = learn(X, y)
            area = roc_area(score(X_new), y_new)
            null = [roc_area(learn(X, rng.permutation(y))[0](X_new), y_new) for _ in range(n_null)]
            interval = _interval(score(X_new), y_new, new.groups, n_permutations, rng)
            chance = np.quantile(null, 0.95), p_value(area, np.array(null))
            areas.append((name, method, area, *interval, *chance, (~y_new).sum(), y_new.sum()))

            top = np.argsort(-importance, kind="stable")[:N_LEADERS]
            kept = agrees[top].sum()
            p = p_value(kept, by_chance[:, top].sum(axis=1))
            signs.append((name, method, kept, N_LEADERS, p, agrees.mean(), len(genes)))
            if method == TUNED:
                effects = {"first": _effect(X, y), "second": _effect(X_new, y_new)}
                leaders[name] = pd.DataFrame({"gene": genes} | effects).iloc[top]

    columns = CONTRAST | {
        "classifier": "Trained on the first cohort's shared genes",
        "area": "Area under the ROC curve in the second cohort",
        "low": "Lower end of its 95% interval, from resampling the second cohort's patients",
        "high": "Upper end",
        "chance": "The area that 5% of the fits to permuted training labels exceed",
        "p_value": "Share of those fits that do as well",
        "earlier": "The second cohort's number of samples of the earlier stage",
        "later": "The same of the later stage",
    }
    yield tidy("cohort_areas", areas, "One row per contrast and classifier.", columns)
    columns = CONTRAST | {
        "classifier": "Whose leading genes they are",
        "agree": "Number of them whose means differ in the same direction in both cohorts",
        "leaders": "Number of leading genes",
        "p_value": "Share of the permutations of the second cohort's labels in which as many agree",
        "all_agree": "Share of all the shared genes that agree",
        "shared": "Number of genes that the cohorts share",
    }
    yield tidy("cohort_signs", signs, "One row per contrast and classifier.", columns)
    columns = CONTRAST | {
        "gene": "The gene's symbol",
        "first": "Later minus earlier mean in the first cohort, in standard deviations",
        "second": "The same in the second cohort",
    }
    about = "The self-tuned estimator's leading genes among the shared ones, in order."
    yield Table("cohort_genes", stacked(leaders, "contrast"), about, columns)


def _self_tuned(tuned, X, y):
    """Each learner returns a function that scores samples, and the genes' importances."""
    model = clone(tuned).fit(X, y)
    return lambda X: model.predict_proba(X)[:, 1], model.feature_importances_


def _svm(X, y):
    return _linear(SVC(kernel="linear").fit(X, y).coef_[0])


def _linear(weights):
    return lambda X: X @ weights, abs(weights)


def _on_one_scale(X):
    """Arrays differ in each gene's level and in their overall spread. No label is used."""
    X = X - X.mean(axis=0)
    return X / X.std()


def _same_sign(X, y, X_new, y_new):
    return mean_shift(X, y) * mean_shift(X_new, y_new) > 0


def _effect(X, later):
    shift = mean_shift(X, later)
    return shift / (X - np.outer(later, shift)).std(axis=0, ddof=2).clip(1e-12)


def roc_area(scores, later):
    """The chance that a later sample scores above an earlier one, by Mann and Whitney's formula."""
    return (stats.rankdata(scores)[later].mean() - (later.sum() + 1) / 2) / (~later).sum()


def _interval(scores, later, groups, n_draws, rng):
    patients = list(groups.groupby(groups.to_numpy()).indices.values())
    draws = rng.integers(len(patients), size=(n_draws, len(patients)))
    samples = (np.concatenate([patients[k] for k in draw]) for draw in draws)
    areas = [roc_area(scores[rows], later[rows]) for rows in samples if 0 < later[rows].mean() < 1]
    return np.quantile(areas, [0.025, 0.975])
