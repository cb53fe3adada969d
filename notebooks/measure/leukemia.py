"""Golub's leukemia data: the papers' test errors, and the tables of the notebook's fits."""

import re
import textwrap
import warnings

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from gradlearn import GradientClassifier, GradientClassifierCV, GradientRegressor
from gradlearn.compendium import Table
from gradlearn.compendium.methods import importances_of
from gradlearn.datasets import load_expression, load_leukemia
from gradlearn.trust.enough import check_enough

from ._genes import COUNTS, LIST, MEANS, SHUFFLES, averaged, list_counts, mean_shift, shuffled_lists
from ._studies import TAYLOR, TUNED, entries, stacked

# Test errors by number of genes, from Mukherjee and Zhou (2006) and Mukherjee and Wu (2006).
PUBLISHED = {
    "ranking": {5: 1, 55: 3, 105: 2, 155: 1, 205: 1, 255: 1, 305: 1, 355: 1, 405: 1, 455: 1},
    "elimination": {7129: 2, 3000: 1, 1000: 1, 500: 1, 200: 1, 100: 1, 50: 2},
}
LOG_LOSS = make_scorer(
    log_loss, greater_is_better=False, response_method="predict_proba", labels=[-1, 1]
)
HARD_MARGIN = SVC(kernel="linear", C=1e6)  # whatever the units
GENE = {"probe": "The probe's id", "gene": "Its description, shortened, or else its id"}
ERRORS = {
    "procedure": "Ranking then an SVM, recursive elimination, one direction then five nearest "
    "neighbours, or one classifier on all the probes",
    "genes": "Number of probes kept",
    "method": "What chose the probes or the direction, the classifier, or the paper's count",
    "wrong": "Number of test patients misclassified",
}


def measure(
    seed,
    originals,
    files,
    preprocessing,
    other_preprocessing,
    penalties,
    false_discovery_rate,
    n_shuffles,
):
    """The sweeps, which the workflow runs before the notebook."""
    study = _study(originals, files, seed)
    train, later = _sides(study)
    y, groups = np.where(later, 1, -1), study.groups.to_numpy()[train]
    n_folds = min(5, *np.bincount(later[train]))
    splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
    folds = list(splitter.split(y[train], y[train], groups))

    def taylor_fit(estimator, X, scoring):
        model = estimator(kernel="linear", residual="taylor", weight_width=1.0, tol=1e-6)
        search = GridSearchCV(
            model, {"lambda_g": penalties}, scoring=scoring, cv=folds, error_score="raise"
        )
        return search.fit(X[train], y[train]).best_estimator_

    kinds = list(
        dict.fromkeys(_kind(kind, files) for kind in [preprocessing, *other_preprocessing])
    )
    errors = {}
    for kind in kinds:
        X = _prepare(study, kind)
        tuned = GradientClassifierCV(verbose=False, random_state=seed)
        with warnings.catch_warnings():  # the units are what this sweep varies
            warnings.filterwarnings("ignore", "The ranking depends on the columns' units")
            tuned.fit(X[train], y[train], groups)
        fits = {TAYLOR: taylor_fit(GradientClassifier, X, LOG_LOSS), TUNED: tuned}
        squared = taylor_fit(GradientRegressor, X, "neg_mean_squared_error")
        errors[kind] = _our_errors(X, y, train, fits, squared)
    published = [] if files else _published(study.X.shape[1])
    errors[kinds[0]] += published
    yield _errors(errors, train)

    independent = averaged(_prepare(study, kinds[0])[train], later[train], groups)
    shuffles = shuffled_lists(*independent, false_discovery_rate, n_shuffles, seed)
    yield Table("shuffled_lists", shuffles, "One row per permutation.", SHUFFLES)
    if published:
        frame = pd.DataFrame(published, columns=list(ERRORS))
        yield Table("published", frame, "The papers' test errors, from 7,129 probes.", ERRORS)


def join(method, seed, originals, files, preprocessing, n_top):
    """A reader's method: its one direction, and its ranking if it has one."""
    study, kind = _study(originals, files, seed), _kind(preprocessing, files)
    (train, later), X = _sides(study), _prepare(study, kind)
    y = np.where(later, 1, -1)
    fit = method(1).fit(X[train], y[train])
    rows = [("direction", X.shape[1], method.name, _wrong_along(fit, X, y, train))]
    if (shares := importances_of(fit)) is not None:
        rows += _ranked_errors(X, y, train, method.name, shares, "ranking")
        yield _scores({method.name: shares}, n_top)
    yield _errors({kind: rows}, train)
    yield _patients({method.name: fit}, X, study)


def top_genes(taylor, tuned, X, study, n_top):
    """The rankings of the notebook's two fits, beside the classical ones."""
    train, later = _sides(study)
    shift = mean_shift(X[train], later[train])
    squares = {TAYLOR: taylor.feature_importances_, TUNED: tuned.feature_importances_}
    squares |= {"Fisher score": _fisher_scores(X[train], later[train]) ** 2, MEANS: shift**2}
    yield _scores(squares, n_top)

    rank = pd.DataFrame(squares).rank(ascending=False, method="min").astype(int)
    top = _genes(study).assign(
        share=taylor.feature_importances_,
        higher_in=np.where(shift > 0, study.classes[1], study.classes[0]),
        in_second=shift > 0,
        fisher_rank=rank["Fisher score"],
        self_tuned_rank=rank[TUNED],
    )
    top = top.nlargest(n_top, "share")
    columns = {
        "share": "Its share of the trace of the Taylor fit's outer product",
        "higher_in": "The class in which its training mean is higher",
        "in_second": "Whether that is the second class",
        "fisher_rank": "Its rank by Fisher's score",
        "self_tuned_rank": "Its rank by the self-tuned estimator",
    }
    yield Table("leaders", top, "The Taylor fit's leading probes, in order.", GENE | columns)

    gamma = taylor.outer_product_
    yield Table(
        "products",
        entries(gamma.block(top.index) / gamma.diagonal().sum(), top["probe"], top["probe"]),
        "The Taylor fit's outer product on those probes.",
        {"row": "One probe", "column": "The other", "value": "The entry, over the trace"},
    )


def projection(taylor, tuned, X, study):
    yield _patients({TAYLOR: taylor, TUNED: tuned}, X, study)


def replication(tests, X, study, rate):
    """The notebook's list, with each probe's effect in the test patients."""
    train, later = _sides(study)
    probes = _genes(study).join(tests[[*LIST, "effect"]])
    probes["test_effect"] = mean_shift(X[~train], later[~train])
    columns = {
        "effect": "Mean in the second class minus that in the first, in the training patients",
        "test_effect": "The same difference of means in the test patients",
    }
    listed = probes["q_value"] <= rate
    yield Table(
        "gene_list",
        probes[listed].sort_values("p_value", kind="stable"),
        "The probes listed from the training patients, strongest first.",
        GENE | LIST | columns,
    )
    independent = averaged(X[train], later[train], study.groups[train])
    product = (probes["effect"] * probes["test_effect"])[~listed]
    counts = list_counts(tests, *independent, rate) | {
        "unlisted_agreement": (product[product != 0] > 0).mean(),
        "difference": f"{study.classes[1]} minus {study.classes[0]}",
    }
    columns = {
        "unlisted_agreement": "Share of the other probes whose effect keeps its sign",
        "difference": "What an effect is",
    }
    yield Table("list_counts", pd.DataFrame([counts]), "The list and its checks.", COUNTS | columns)


def _study(originals, files, seed):
    study = load_expression(**files, random_state=seed) if files else load_leukemia(originals)
    if len(study.classes) != 2:
        raise ValueError(
            f"This chapter compares two classes, and the files have {study.classes}. Name two "
            "under `classes`, or give the files to the prostate chapter."
        )
    train, later = _sides(study)
    check_enough(study.y[train], study.groups[train], classes=True)
    if len(set(later[train])) < 2 or len(set(later[~train])) < 2:
        raise ValueError("The training and the test samples must each hold both classes.")
    if both := set(study.groups[train]) & set(study.groups[~train]):
        raise ValueError(f"The group {min(both)} is among both the training and the test samples.")
    return study


def _sides(study):
    """Masks of the training patients, and of the second class."""
    return (study.samples["split"] == "train").to_numpy(), (study.y == study.classes[1]).to_numpy()


def _kind(kind, files):
    """Golub's limits do not suit another study, whose values are logged as they are read."""
    kinds = ("log", "raw", "log, standardised", "raw, standardised")
    if kind not in kinds:
        raise ValueError(f"Unknown preprocessing {kind!r}; choose from {kinds}.")
    return "as read" + kind[3:] if files else kind


def _prepare(study, kind):
    """Transform all the patients, estimating nothing from the test ones."""
    values = study.X.to_numpy()
    if kind.startswith("log"):
        values = np.log10(values.clip(100, 16_000))
    if kind.endswith("standardised"):
        values = StandardScaler().fit(values[_sides(study)[0]]).transform(values)
    return values


def _genes(study):
    names = study.features["name"].map(_readable).array
    return pd.DataFrame({"probe": study.X.columns, "gene": names})


def _readable(description):
    """A probe's description without the database's asides."""
    name = re.sub(r"^GB DEF = |\(.*?\)", "", description)
    name = re.split(r" (?:gene|mRNA|precursor)\b", name, flags=re.IGNORECASE)[0].strip()
    if name.isupper() and re.search("[A-Z]{7}", name):  # words in capitals, and not a symbol
        name = name[0] + re.sub("[A-Z]{4,}", lambda word: word[0].lower(), name[1:])
    name = re.sub(r"^(\w+) \1\b", r"\1", name)
    return textwrap.shorten(name.replace(";", ",") or description, 34, placeholder="…").replace(
        ",…", "…"
    )


def _fisher_scores(X, later):
    spread = X[later].std(axis=0) + X[~later].std(axis=0)
    return abs(mean_shift(X, later)) / np.where(spread > 1e-12, spread, np.inf)


def _scores(squares, n_top):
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


def _patients(fits, X, study):
    (train, later), frames = _sides(study), {}
    for method, model in fits.items():
        first = np.asarray(model.transform(X))[:, 0]
        along = np.column_stack([np.ones(len(X)), first])
        rest = X - along @ np.linalg.lstsq(along[train], X[train], rcond=None)[0]
        across = PCA(1, svd_solver="full").fit(rest[train]).transform(rest)[:, 0]
        frame = study.samples[["label", "split"]].assign(first=first, across=across)
        frames[method] = frame.iloc[np.argsort(later, kind="stable")]
    columns = {
        "method": "The estimator, fitted to the training patients",
        "label": "The true class; the first class comes first",
        "split": "Whether the patient is in the training or the test set",
        "first": "Coordinate along the estimator's first direction",
        "across": "First principal component of what that coordinate does not explain",
    }
    return Table("patients", stacked(frames, "method"), "One row per fit and patient.", columns)


def _our_errors(X, y, train, fits, squared):
    p, pca = X.shape[1], PCA(1, svd_solver="full").fit(X[train])
    rows = [
        ("all", p, name, (fit.predict(X[~train]) != y[~train]).sum()) for name, fit in fits.items()
    ]
    rows.append(("all", p, "Linear SVM", _wrong(clone(HARD_MARGIN), X, y, train)))
    rows.append(
        ("all", p, "Commonest class", (y[~train] != (1 if y[train].sum() > 0 else -1)).sum())
    )
    for name, fit in (fits | {"PCA": pca}).items():
        rows.append(("direction", p, name, _wrong_along(fit, X, y, train)))

    shares = squared.feature_importances_
    rows += _ranked_errors(X, y, train, "Taylor, squared loss", shares, "ranking")
    kept, model = np.arange(p), clone(fits[TAYLOR])
    for count in _counts("elimination", p):
        kept = kept[:count]
        rows.append(("elimination", count, TAYLOR, _wrong(model, X[:, kept], y, train)))
        kept = kept[model.outer_product_.ranking()]
    fisher = _fisher_scores(X[train], y[train] == 1)
    for procedure in PUBLISHED:
        rows += _ranked_errors(X, y, train, "Fisher score", fisher, procedure)
    return rows


def _counts(procedure, p):
    """The papers' numbers of genes, as far as the study has them. Elimination starts from all."""
    counts = [count for count in PUBLISHED[procedure] if count < p]
    return [p, *counts] if procedure == "elimination" or not counts else counts


def _published(p):
    return [
        (procedure, count, "Published", wrong)
        for procedure, counts in PUBLISHED.items()
        for count, wrong in counts.items()
        if count <= p
    ]


def _ranked_errors(X, y, train, method, scores, procedure):
    ranking = np.argsort(-scores, kind="stable")
    return [
        (procedure, count, method, _wrong(clone(HARD_MARGIN), X[:, ranking[:count]], y, train))
        for count in _counts(procedure, X.shape[1])
    ]


def _wrong(model, X, y, train):
    return (model.fit(X[train], y[train]).predict(X[~train]) != y[~train]).sum()


def _wrong_along(fit, X, y, train):
    return _wrong(KNeighborsClassifier(5), np.asarray(fit.transform(X))[:, :1], y, train)


def _errors(rows_by_kind, train):
    frames = {kind: pd.DataFrame(rows, columns=list(ERRORS)) for kind, rows in rows_by_kind.items()}
    frame = stacked(frames, "preprocessing").assign(tested=(~train).sum())
    columns = ERRORS | {
        "preprocessing": "What was done to the values",
        "tested": "Number of test patients",
    }
    return Table("errors", frame, "One row per preprocessing, procedure, size and method.", columns)
