"""Golub's leukemia data: the tables of the notebook's fits, and the papers' test errors."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import load_expression, load_leukemia
from gradlearn.trust.enough import check_enough

from ._genes import COUNTS, LIST, SHUFFLES, averaged, list_counts, mean_shift, shuffled_lists
from ._rows import tidy
from ._studies import TAYLOR, TUNED, entries, stacked

TALK = "Taylor, squared loss"
# Test errors by number of genes, from Mukherjee and Zhou (2006) and Mukherjee and Wu (2006).
PUBLISHED = {
    "ranking": {5: 1, 55: 3, 105: 2, 155: 1, 205: 1, 255: 1, 305: 1, 355: 1, 405: 1, 455: 1},
    "elimination": {7129: 2, 3000: 1, 1000: 1, 500: 1, 200: 1, 100: 1, 50: 2},
}
PREPROCESSING = ("log", "raw", "log, standardised", "raw, standardised")
HARD_MARGIN = SVC(kernel="linear", C=1e6)  # whatever the units
GENE = {"probe": "The probe's id", "gene": "Its gene, or else its id"}
ERRORS = {
    "procedure": "Ranking then an SVM, recursive elimination, one direction then five nearest "
    "neighbours, or one classifier on all the probes",
    "genes": "Number of probes kept",
    "method": "What chose the probes or the direction, the classifier, or the paper's count",
    "wrong": "Number of test patients misclassified",
}


class Split(NamedTuple):
    """The training and the test patients. The label is 1 for the second class, and else -1."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    preprocessing: str


def load(originals, files, seed):
    """Golub's study, or the reader's if it can be used in its place."""
    study = load_expression(**files, random_state=seed) if files else load_leukemia(originals)
    if len(study.classes) != 2:
        raise ValueError(
            f"This chapter compares two classes, and the files have {study.classes}. Name two "
            "under `classes`, or give the files to the prostate chapter."
        )
    train = (study.samples["split"] == "train").to_numpy()
    check_enough(study.y[train], study.groups[train], classes=True)
    if study.y[train].nunique() < 2 or study.y[~train].nunique() < 2:
        raise ValueError("The training and the test samples must each hold both classes.")
    if both := set(study.groups[train]) & set(study.groups[~train]):
        raise ValueError(f"The group {min(both)} is among both the training and the test samples.")
    return study


def split(study, preprocessing, files):
    """Transform the values, estimating nothing from the test patients."""
    if preprocessing not in PREPROCESSING:
        raise ValueError(f"Unknown preprocessing {preprocessing!r}; choose from {PREPROCESSING}.")
    if files:  # Golub's limits do not suit another study, whose values are logged as they are read
        preprocessing = "as read" + preprocessing[3:]
    X, y = study.X.to_numpy(), np.where(study.y == study.classes[1], 1, -1)
    train = (study.samples["split"] == "train").to_numpy()
    if preprocessing.startswith("log"):
        X = np.log10(X.clip(100, 16_000))
    if preprocessing.endswith("standardised"):
        X = StandardScaler().fit(X[train]).transform(X)
    groups = study.groups.to_numpy()[train]
    return Split(X[train], y[train], groups, X[~train], y[~train], preprocessing)


def fit_best_penalty(model, data, penalties, seed):
    """Fit with the penalty that cross-validation on the training patients prefers."""
    n_folds = min(5, *np.bincount(data.y > 0))
    splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
    scoring = "neg_mean_squared_error"
    if is_classifier(model):  # a fold may lack a class, so the labels are named
        scoring = make_scorer(
            log_loss, greater_is_better=False, response_method="predict_proba", labels=[-1, 1]
        )
    search = GridSearchCV(
        model, {"lambda_g": penalties}, scoring=scoring, cv=splitter, error_score="raise"
    )
    return search.fit(data.X, data.y, groups=data.groups).best_estimator_


def fisher_scores(X, y):
    spread = X[y == 1].std(axis=0) + X[y == -1].std(axis=0)
    return abs(mean_shift(X, y == 1)) / np.where(spread > 1e-12, spread, np.inf)


def genes(study):
    names = study.features["name"].map(_readable).array
    return pd.DataFrame({"probe": study.X.columns, "gene": names})


def _readable(description):
    """The gene's symbol if the description starts with one, and else its first clause."""
    if symbol := re.match(r"([A-Z][A-Z0-9]+) (\1|[A-Z][a-z])", description):
        return symbol[1]
    name = re.sub(r"^GB DEF = |\(.*?\)", "", description)
    name = re.split(r"[;,]|  | (?:gene|mRNA|precursor)\b", name, flags=re.IGNORECASE)[0].strip()
    if name.isupper() and re.search("[A-Z]{7}", name):  # words in capitals, and not a symbol
        name = name[0] + re.sub("[A-Z]{4,}", lambda word: word[0].lower(), name[1:])
    return name or description


def leaders(squares, data, study, n_top):
    """``squares`` maps each method to its squared score for every probe."""
    rises = mean_shift(data.X, data.y == 1) > 0
    rank = pd.DataFrame(squares).rank(ascending=False, method="min").astype(int)
    top = genes(study).assign(
        share=squares[TAYLOR],
        higher_in=np.where(rises, study.classes[1], study.classes[0]),
        in_second=rises,
        fisher_rank=rank["Fisher score"],
        self_tuned_rank=rank[TUNED],
    )
    columns = GENE | {
        "share": "Its share of the trace of the Taylor fit's outer product",
        "higher_in": "The class in which its training mean is higher",
        "in_second": "Whether that is the second class",
        "fisher_rank": "Its rank by Fisher's score",
        "self_tuned_rank": "Its rank by the self-tuned estimator",
    }
    about = "The Taylor fit's leading probes, in order."
    return Table("leaders", top.nlargest(n_top, "share"), about, columns)


def scores(squares, n_top):
    curves = {}
    for method, square in squares.items():
        ordered, p = np.sort(square / square.sum())[::-1], len(square)
        ranks = np.union1d(np.geomspace(1, p, 150).round().astype(int), min(n_top, p))
        score, held = np.sqrt(ordered[ranks - 1]), ordered.cumsum()[ranks - 1]
        curves[method] = pd.DataFrame({"rank": ranks, "score": score, "held": held})
    columns = {
        "method": "The score",
        "rank": "Position among the sorted probes; the later ones are thinned",
        "score": "The score at that rank, scaled to a unit sum of squares over all probes",
        "held": "Share of the sum of squares up to that rank",
    }
    return Table("scores", stacked(curves, "method"), "The sorted scores.", columns)


def leading_block(taylor, gradients, data, study, n_top):
    """The outer product among the Taylor fit's leading probes, and their ``gradients``."""
    gamma = taylor.outer_product_
    top = gamma.ranking()[:n_top]
    probes = study.X.columns[top]
    frame = entries(gamma.block(top) / gamma.diagonal().sum(), probes, probes)
    columns = {"row": "One probe", "column": "The other", "value": "The entry, over the trace"}
    yield Table("products", frame, "The Taylor fit's outer product on those probes.", columns)
    frame = entries(gradients[np.argsort(data.y, kind="stable")][:, top].T, probes)
    columns = {
        "row": "The probe",
        "column": "Number of the training patient; the first class comes first",
        "value": "The partial derivative, by the talk's estimator",
    }
    yield Table("slopes", frame, "A row per leading probe and training patient.", columns)


def patients(fits, data, study):
    X, y, frames = np.r_[data.X, data.X_test], np.r_[data.y, data.y_test], {}
    train = np.arange(len(y)) < len(data.y)
    known = {"label": np.take(study.classes, y > 0), "split": np.where(train, "train", "test")}
    for method, model in fits.items():
        first = np.asarray(model.transform(X))[:, 0]
        first = first * np.sign(mean_shift(first[train, None], data.y == 1))
        along = np.column_stack([np.ones(len(X)), first])
        rest = X - along @ np.linalg.lstsq(along[train], X[train], rcond=None)[0]
        across = PCA(1, svd_solver="full").fit(rest[train]).transform(rest)[:, 0]
        frame = pd.DataFrame(known | {"first": first, "across": across})
        frames[method] = frame.iloc[np.argsort(y, kind="stable")]
    columns = {
        "method": "The estimator, fitted to the training patients",
        "label": "The true class; the first class comes first",
        "split": "Whether the patient is in the training or the test set",
        "first": "Coordinate along the estimator's first direction, towards the second class",
        "across": "First principal component of what that coordinate does not explain",
    }
    return Table("patients", stacked(frames, "method"), "A row per fit and patient.", columns)


def replication(tests, data, study, rate):
    """The list that ``tests`` gives, with each probe's effect in the test patients."""
    probes = genes(study).join(tests[[*LIST, "effect"]])
    probes["test_effect"] = mean_shift(data.X_test, data.y_test == 1)
    listed = probes["q_value"] <= rate
    columns = {
        "effect": "Mean in the second class minus that in the first, in the training patients",
        "test_effect": "The same difference of means in the test patients",
    }
    frame = probes[listed].sort_values("p_value", kind="stable")
    yield Table("gene_list", frame, "The listed probes, strongest first.", GENE | LIST | columns)

    product = (probes["effect"] * probes["test_effect"])[~listed]
    counts = list_counts(tests, *averaged(data.X, data.y == 1, data.groups), rate)
    frame = pd.DataFrame([counts]).assign(unlisted_agreement=(product[product != 0] > 0).mean())
    columns = {"unlisted_agreement": "Share of the other probes whose effect keeps its sign"}
    yield Table("list_counts", frame, "The list and its checks.", COUNTS | columns)


def shuffles(originals, files, preprocessing, rate, n_shuffles, seed):
    """The length of the list when the training patients' labels are permuted."""
    data = split(load(originals, files, seed), preprocessing, files)
    frame = shuffled_lists(*averaged(data.X, data.y == 1, data.groups), rate, n_shuffles, seed)
    return Table("shuffled_lists", frame, "A row per permutation.", SHUFFLES)


def error_sweep(models, penalties, originals, files, preprocessings, seed):
    """Run both papers' procedures, and their baselines, after each preprocessing."""
    study, rows = load(originals, files, seed), {}
    for data in (split(study, kind, files) for kind in preprocessings):
        if data.preprocessing not in rows:
            rows[data.preprocessing] = list(_test_errors(models, penalties, data, seed))
    return _errors(rows, data)


def _test_errors(models, penalties, data, seed):
    p = data.X.shape[1]
    talk, taylor = (fit_best_penalty(models[key], data, penalties, seed) for key in (TALK, TAYLOR))
    yield from _ranked_errors(data, TALK, talk.feature_importances_, "ranking")
    kept, model = np.arange(p), clone(taylor)
    for count in _counts("elimination", p):
        kept = kept[:count]
        yield "elimination", count, TAYLOR, _wrong(model, data, lambda X, kept=kept: X[:, kept])
        kept = kept[model.outer_product_.ranking()]
    for procedure in PUBLISHED:
        yield from _ranked_errors(data, "Fisher score", fisher_scores(data.X, data.y), procedure)

    fits = {TAYLOR: taylor, TUNED: clone(models[TUNED]).fit(data.X, data.y, data.groups)}
    for name, fit in (fits | {"PCA": PCA(1, svd_solver="full").fit(data.X)}).items():
        yield "direction", p, name, _wrong_along(fit, data)
    for name, fit in (fits | {"Linear SVM": clone(HARD_MARGIN).fit(data.X, data.y)}).items():
        yield "all", p, name, (fit.predict(data.X_test) != data.y_test).sum()


def reported(p):
    rows = [
        (procedure, count, "Published", wrong)
        for procedure, counts in PUBLISHED.items()
        for count, wrong in counts.items()
        if count <= p
    ]
    return tidy("reported", rows, "The papers' test errors, from 7,129 probes.", ERRORS)


def span(counts):
    """Such as "1 to 3"."""
    return " to ".join(map(str, sorted({counts.min(), counts.max()})))


def join(method, seed, originals, files, preprocessing, n_top):
    """The rows of a reader's method: its one direction, and its ranking if it has one."""
    study = load(originals, files, seed)
    data = split(study, preprocessing, files)
    fit = method(1).fit(data.X, data.y)
    rows = [("direction", data.X.shape[1], method.name, _wrong_along(fit, data))]
    if (shares := importances_of(fit)) is not None:
        rows += _ranked_errors(data, method.name, shares, "ranking")
        yield scores({method.name: shares}, n_top)
    yield _errors({data.preprocessing: rows}, data)
    yield patients({method.name: fit}, data, study)


def _counts(procedure, p):
    """The papers' numbers of genes, as far as the study has them. Elimination starts from all."""
    counts = [count for count in PUBLISHED[procedure] if count < p]
    return [p, *counts] if procedure == "elimination" or not counts else counts


def _ranked_errors(data, method, scores, procedure):
    ranking = np.argsort(-scores, kind="stable")
    for count in _counts(procedure, len(scores)):
        wrong = _wrong(clone(HARD_MARGIN), data, lambda X, kept=ranking[:count]: X[:, kept])
        yield procedure, count, method, wrong


def _wrong(model, data, reduce):
    """Fit to the reduced training patients, and count the errors among the test patients."""
    return (model.fit(reduce(data.X), data.y).predict(reduce(data.X_test)) != data.y_test).sum()


def _wrong_along(fit, data):
    return _wrong(KNeighborsClassifier(5), data, lambda X: np.asarray(fit.transform(X))[:, :1])


def _errors(rows_by_kind, data):
    frames = {kind: pd.DataFrame(rows, columns=list(ERRORS)) for kind, rows in rows_by_kind.items()}
    frame = stacked(frames, "preprocessing").assign(tested=len(data.y_test))
    columns = ERRORS | {
        "preprocessing": "What was done to the values",
        "tested": "Number of test patients",
    }
    return Table("errors", frame, "A row per preprocessing, procedure, size and method.", columns)
