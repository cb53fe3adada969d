"""The stages of prostate cancer: the genes of each transition, held-out errors, and graphs."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier

from gradlearn import datasets, select_variables
from gradlearn.compendium import Table
from gradlearn.datasets.originals import LAPOINTE
from gradlearn.estimators.wrappers import fit_grouped
from gradlearn.trust.enough import check_enough

from ._genes import COUNTS, LIST, SHUFFLES, averaged_pair, list_counts, mean_shift, shuffled_lists
from ._graphs import GRAPH
from ._prostate_cohort import cohort_tables
from ._prostate_pathways import TRANSITION, pathway_tables
from ._rows import tidy
from ._studies import stacked

GENE = {"gene": "The gene's symbol, or the spot's id where there is none"}


def load_study(originals, files, n_spots):
    """The reader's files, the originals or the bundled spots, with a column for each gene."""
    study = datasets.load_expression(**files) if files else datasets.load_prostate(originals)
    study = study.by_gene()
    check_enough(study.y, study.groups, classes=True)
    return replace(study, X=study.X.iloc[:, :n_spots], features=study.features[:n_spots])


def load_sets(study, originals, gene_sets):
    sets = datasets.load_gene_sets(gene_sets) if gene_sets else datasets.load_hallmark(originals)
    if study.by_set(sets).X.shape[1] < 4:
        raise ValueError(
            f"Fewer than four sets of {gene_sets} hold ten of this study's genes, which are named "
            f"{', '.join(study.X.columns[:3])} and so on. Give their symbols under `names`."
        )
    return sets


def has_lapointe(originals):
    return all(Path(originals, name).expanduser().is_file() for name in LAPOINTE)


def leaders(fits, study, count):
    """``fits`` maps each two successive stages to the notebook's fit of them."""
    frames = {}
    for (earlier, later), model in fits.items():
        pair = study.of(earlier, later)
        slopes = model.gradient(pair.X).mean(axis=0) * (1 if model.classes_[1] == later else -1)
        shifts = abs(mean_shift(pair.X, pair.y == later)) / pair.X.std().clip(1e-12)
        frame = pd.DataFrame({"gene": pair.X.columns, "importance": model.feature_importances_})
        frame["rises"] = slopes > 0
        frame["means_rank"] = shifts.rank(ascending=False, method="max").to_numpy(int)
        frames[f"{earlier} to {later}"] = frame.nlargest(count, "importance")
    columns = TRANSITION | GENE | {"importance": "Its share of the trace, per standard deviation"}
    columns |= {
        "rises": "Whether more expression speaks for the later stage, on average",
        "means_rank": "Its rank by the difference of the stages' means, per standard deviation",
    }
    return Table("leaders", stacked(frames, "transition"), "The leading genes.", columns)


def gene_lists(source, rate, n_shuffles, seed):
    """``source`` holds the arguments of `load_study`, here and in the other sweeps."""
    study, lists, counts, shuffles = load_study(**source), {}, {}, {}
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


def replication(tuned, source, second_cohort, n_permutations, n_refits, seed):
    if second_cohort:
        second = datasets.load_expression(**second_cohort)
    else:
        second = datasets.load_lapointe(source["originals"])
    cohorts = load_study(**source), second.by_gene()
    return cohort_tables(*cohorts, tuned, n_permutations, n_refits, seed)


def held_out(classifiers, reducers, source, n_repeats, n_folds, seed):
    """Cross-validate classifiers of all the genes, and five neighbours on a few directions."""
    study, guesses, points = load_study(**source), [], {}
    X, y, groups = study.X.to_numpy(), study.samples["stage"].to_numpy(), study.groups.to_numpy()
    stages, axes = np.array(study.classes), ["first", "second", "third"]
    for repeat in range(n_repeats):
        folds = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed + repeat)
        for train, test in folds.split(X, y, groups):
            fits = {
                name: fit_grouped(clone(model), X[train], y[train], groups[train])
                for name, model in (classifiers | reducers).items()
            }
            predicted = {("all genes", name): fits[name].predict(X[test]) for name in classifiers}
            for name in reducers:
                Z = np.asarray(fits[name].transform(X))
                neighbours = KNeighborsClassifier(5).fit(Z[train], y[train])
                predicted["three directions", name] = neighbours.predict(Z[test])
                frame = (
                    pd.DataFrame(Z).reindex(columns=range(3), fill_value=0).set_axis(axes, axis=1)
                )
                frame = frame.assign(stage=stages[y], held_out=frame.index.isin(test))
                points.setdefault(name, frame.iloc[np.argsort(y, kind="stable")])
            for key, codes in predicted.items():
                of_samples = zip(study.X.index[test], stages[y[test]], stages[codes], strict=True)
                guesses += [(*key, repeat, *row) for row in of_samples]
    columns = {
        "inputs": "All the genes, or three directions followed by five nearest neighbours",
        "method": "The classifier, or how the directions were found",
        "repeat": "Number of the cross-validation",
        "sample": "The held-out sample",
        "stage": "The true stage",
        "predicted": "The predicted stage",
    }
    yield tidy("predictions", guesses, "One row per method, repeat and sample.", columns)
    columns = {name: f"Coordinate along the {name} direction" for name in axes} | {
        "stage": "The true stage",
        "method": "How the directions were found",
        "held_out": "Left out of the fit",
    }
    about = "All samples in the first fold, in order of stage."
    yield Table("samples", stacked(points, "method"), about, columns)


def join(method, seed, originals, files, n_spots, n_repeats, n_folds):
    """A reader's method: three directions, on the same folds."""
    source = {"originals": originals, "files": files, "n_spots": n_spots}
    yield from held_out({}, {method.name: method(3)}, source, n_repeats, n_folds, seed)


def pathways(source, gene_sets, n_permutations, seed):
    study = load_study(**source)
    sets = load_sets(study, source["originals"], gene_sets)
    return pathway_tables(study, sets, n_permutations, seed)


def hubs(graphs, count):
    rows = [
        (name, gene, edges)
        for name, graph in graphs.items()
        for gene, edges in sorted(graph.degree, key=lambda node: -node[1])[:count]
    ]
    columns = GRAPH | GENE | {"edges": "Its number of edges"}
    return tidy("hubs", rows, "The genes with the most edges in each graph.", columns)


def published_genes(pair, models, genes):
    fits = {name: clone(model).fit(pair.X, pair.y) for name, model in models.items()}
    scores = {name: fit.outer_product_.importances() for name, fit in fits.items()}
    ranks = pd.DataFrame(scores, pair.X.columns).rank(ascending=False, method="max").astype(int)
    frame = ranks.filter(genes, axis=0).reset_index(names="gene")
    columns = GENE | dict.fromkeys(models, "Its rank for benign tissue against primary tumour")
    return Table("published_genes", frame, "A row per published gene that we have.", columns)


def planted(study, gamma, size, seed):
    """X, y and groups with the stages permuted, and `size` random genes raised in each later one.

    They rise by as much as the 20 leading genes of `gamma` typically differ between real stages.
    """
    rng, X = np.random.default_rng(seed), study.X.copy()
    shift = np.median(np.ptp(X.iloc[:, gamma.ranking()[:20]].groupby(study.y).mean(), axis=0))
    own = study.y.groupby(study.groups).first()
    y = study.groups.map(pd.Series(rng.permutation(own), own.index))
    names, genes = {}, iter(rng.permutation(X.columns))
    for letter, stage in enumerate(study.classes[1:], ord("A")):
        for number, gene in zip(range(1, size + 1), genes, strict=False):
            X[gene] += shift * (y == stage)
            names[gene] = f"Planted {letter:c}{number}"
    return X.rename(columns=names), y, study.groups
