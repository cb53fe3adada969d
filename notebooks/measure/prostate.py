"""The stages of prostate cancer: held-out errors, and the genes of each transition."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from gradlearn import GradientClassifier, GradientClassifierCV, datasets, select_variables
from gradlearn.compendium import Table
from gradlearn.datasets.originals import LAPOINTE
from gradlearn.trust.enough import check_enough

from ._genes import (
    COUNTS,
    LIST,
    MEANS,
    SHUFFLES,
    averaged_pair,
    list_counts,
    mean_shift,
    shuffled_lists,
)
from ._prostate_cohort import cohort_tables
from ._prostate_graphs import graph_tables
from ._prostate_pathways import TRANSITION, pathway_tables
from ._studies import TAYLOR, TUNED, stacked

PUBLISHED_GENES = ["MME", "AMACR", "ANXA1", "CD38", "LMAN1L", "SLC14A1"]
GENE = {"gene": "The gene's symbol, or the spot's id where there is none"}


def measure(
    seed,
    originals,
    files,
    gene_sets,
    second_cohort,
    n_spots,
    n_repeats,
    n_folds,
    n_splits,
    n_variables,
    n_clusters,
    n_permutations,
    n_refits,
    ridges,
    false_discovery_rate,
    n_shuffles,
    self_tuned_graph,
):
    """The sweeps and checks, which the workflow runs before the notebook."""
    study = _study(originals, files, n_spots)
    sets, second = _sets(study, originals, gene_sets), _second(originals, files, second_cohort)
    taylor = GradientClassifier(3, residual="taylor", tol=1e-3, random_state=seed)
    tuned = GradientClassifierCV(3, verbose=False, random_state=seed)
    folds = _folds(study, n_repeats, n_folds, seed)

    if second:
        yield from cohort_tables(study, second, sets, tuned, n_permutations, n_refits, seed)
    classifiers = {TUNED: tuned, TAYLOR: taylor, "Linear SVM": SVC(kernel="linear")}
    classifiers["Commonest class"] = DummyClassifier()
    reducers = {TUNED: tuned, TAYLOR: taylor, "PCA": PCA(3, svd_solver="full")}
    yield from _held_out(study, folds, classifiers, reducers)
    yield from _gene_lists(study, false_discovery_rate, n_shuffles, seed)
    if sets:
        more_folds = _folds(study, max(n_repeats, 3), n_folds, seed)  # to tell close errors apart
        yield from pathway_tables(study, sets, tuned, more_folds, n_permutations, seed)

    options = {"n_splits": n_splits, "n_variables": n_variables, "random_state": seed}
    contrast = (study.classes[0], study.classes[-1]) if files else ("benign", "primary")
    checked = tuned if self_tuned_graph else None
    yield from graph_tables(study, contrast, sets, taylor, checked, n_clusters, ridges, options)
    if originals and not files:
        yield _published_genes(study.of(*contrast), {TUNED: tuned, TAYLOR: taylor})


def join(method, seed, originals, files, n_spots, n_repeats, n_folds):
    """A reader's method: three directions, on the same folds."""
    study = _study(originals, files, n_spots)
    folds = _folds(study, n_repeats, n_folds, seed)
    yield from _held_out(study, folds, {}, {method.name: method(3)})


def transitions(fits, study):
    """``fits`` maps each two successive stages to the notebook's fit of them."""
    columns = TRANSITION | GENE | _LEADER
    yield Table("leaders", _leaders(fits, study, "gene", 12), "The leading genes.", columns)


def pathway_gradients(fits, scored):
    """The same for the notebook's fits to the pathways' scores."""
    columns = TRANSITION | {"pathway": "The gene set"} | _LEADER
    frame = _leaders(fits, scored, "pathway", 8)
    yield Table("pathway_leaders", frame, "The leading pathways.", columns)


_LEADER = {
    "importance": "Its share of the trace, negative if the mean slope points to the earlier stage",
    "means_rank": "Its rank by the difference between the stages' means, per standard deviation",
}


def _leaders(fits, study, noun, count):
    frames = {}
    for (earlier, later), model in fits.items():
        pair = study.of(earlier, later)
        slopes = np.asarray(model.gradient(pair.X)).mean(axis=0)
        signs = np.sign(slopes) * (1 if model.classes_[1] == later else -1)
        spreads = pair.X.std().to_numpy().clip(1e-12)
        shifts = pd.Series(abs(mean_shift(pair.X, pair.y == later)) / spreads)
        frame = pd.DataFrame(
            {noun: pair.X.columns, "importance": signs * model.feature_importances_}
        )
        frame["means_rank"] = shifts.rank(ascending=False, method="max").astype(int)
        frames[f"{earlier} to {later}"] = frame.iloc[model.outer_product_.ranking()[:count]]
    return stacked(frames, "transition")


def _study(originals, files, n_spots):
    if files:
        study = datasets.load_expression(**files).by_gene()
    else:
        study = datasets.load_prostate(originals).by_gene()
    check_enough(study.y, study.groups, classes=True)
    return replace(study, X=study.X.iloc[:, :n_spots], features=study.features[:n_spots])


def _sets(study, originals, gene_sets):
    if not gene_sets:
        return datasets.load_hallmark(originals) if originals else {}
    sets = datasets.load_gene_sets(gene_sets)
    if study.by_set(sets).X.shape[1] < 4:
        raise ValueError(
            f"Fewer than four sets of {gene_sets} hold ten of this study's genes, which are named "
            f"{', '.join(study.X.columns[:3])} and so on. Give their symbols under `names`."
        )
    return sets


def _second(originals, files, second_cohort):
    if second_cohort:
        return datasets.load_expression(**second_cohort).by_gene()
    if (
        originals
        and not files
        and all(Path(originals, name).expanduser().is_file() for name in LAPOINTE)
    ):
        return datasets.load_lapointe(originals).by_gene()
    return None


def _folds(study, n_repeats, n_folds, seed):
    """The repeat, training rows and test rows of each fold, with replicates on one side."""
    return [
        (repeat, train, test)
        for repeat in range(n_repeats)
        for splitter in [StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed + repeat)]
        for train, test in splitter.split(study.X, study.samples["stage"], study.groups)
    ]


def _fitted(model, X, y, groups):
    """A fitted copy. Only the self-tuned estimator has folds of its own, and takes the groups."""
    return clone(model).fit(X, y, *[groups] * isinstance(model, GradientClassifierCV))


def _held_out(study, folds, classifiers, reducers):
    X, y, groups = study.X.to_numpy(), study.samples["stage"].to_numpy(), study.groups.to_numpy()
    stages, guesses, points = np.array(study.classes), [], None
    for repeat, train, test in folds:
        fits = {
            name: _fitted(model, X[train], y[train], groups[train])
            for name, model in (classifiers | reducers).items()
        }
        predicted = {("all genes", name): fits[name].predict(X[test]) for name in classifiers}
        projections = {name: np.asarray(fits[name].transform(X)) for name in reducers}
        for name, Z in projections.items():
            neighbours = KNeighborsClassifier(5).fit(Z[train], y[train])
            predicted["three directions", name] = neighbours.predict(Z[test])
        for key, codes in predicted.items():
            of_samples = zip(study.X.index[test], stages[y[test]], stages[codes], strict=True)
            guesses += [(*key, repeat, *row) for row in of_samples]
        points = points or {
            name: pd.DataFrame(dict(zip(["first", "second", "third"], Z.T, strict=False)))
            .reindex(columns=["first", "second", "third"], fill_value=0)
            .assign(stage=stages[y], held_out=np.isin(range(len(y)), test))
            .iloc[np.argsort(y, kind="stable")]
            for name, Z in projections.items()
        }
    stage = {"stage": "The true stage"}
    columns = {
        "inputs": "All the genes, or three directions followed by five nearest neighbours",
        "method": "The classifier, or how the directions were found",
        "repeat": "Number of the cross-validation",
        "sample": "The held-out sample",
        **stage,
        "predicted": "The predicted stage",
    }
    frame = pd.DataFrame(guesses, columns=list(columns))
    yield Table("predictions", frame, "One row per method, repeat and sample.", columns)
    columns = {
        name: f"Coordinate along the {name} direction" for name in ("first", "second", "third")
    }
    columns |= stage | {
        "method": "How the directions were found",
        "held_out": "Left out of the fit",
    }
    about = "All samples in the first fold, in order of stage."
    yield Table("samples", stacked(points, "method"), about, columns)


def _gene_lists(study, rate, n_shuffles, seed):
    lists, counts, shuffles = {}, {}, {}
    for earlier, later in pairwise(study.classes):
        name, pair = f"{earlier} to {later}", study.of(earlier, later)
        tests = select_variables(pair.X, pair.y == later, groups=pair.groups, random_state=seed)
        listed = tests.loc[tests["q_value"] <= rate, [*LIST, "effect"]]
        lists[name] = listed.sort_values("p_value", kind="stable").reset_index(names="gene")
        independent = averaged_pair(study, earlier, later)
        counts[name] = pd.DataFrame([list_counts(tests, *independent, rate)])
        shuffles[name] = shuffled_lists(*independent, rate, n_shuffles, seed)
    yield Table(
        "gene_list",
        stacked(lists, "transition"),
        "The genes listed for each transition, strongest first.",
        TRANSITION | GENE | LIST | {"effect": "Mean in the later stage minus that in the earlier"},
    )
    frame = stacked(counts, "transition")
    yield Table("list_counts", frame, "Each list's length and its baseline.", TRANSITION | COUNTS)
    frame = stacked(shuffles, "transition")
    yield Table("shuffled_lists", frame, "One row per permutation.", TRANSITION | SHUFFLES)


def _published_genes(pair, models):
    X, tumour = pair.X.to_numpy(), (pair.y == "primary").to_numpy()
    scores = {
        name: _fitted(model, X, tumour, pair.groups.to_numpy()).feature_importances_
        for name, model in models.items()
    }
    scores = pd.DataFrame(scores | {MEANS: abs(mean_shift(X, tumour))}, pair.X.columns)
    ranks = scores.rank(ascending=False, method="max").astype(int)
    columns = {
        "gene": "A central gene of the published graph that these data hold",
        "self_tuned": "Its rank by the self-tuned fit of benign against primary",
        "taylor": "The same by the Taylor fit",
        "means": "The same by the difference of means",
    }
    frame = ranks[ranks.index.isin(PUBLISHED_GENES)].sort_index().reset_index()
    return Table(
        "published_genes", frame.set_axis(list(columns), axis=1), "A row per gene.", columns
    )
