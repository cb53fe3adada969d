"""Graphs of the genes and of the pathways, with their checks and planted controls."""

from string import ascii_uppercase

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

from gradlearn import gradient_wavelets, graph_stability
from gradlearn.compendium import Table
from gradlearn.graphs.halves import permute

from ._graphs import GRAPH, ClassMeans, check_tables
from ._studies import GradientsOnly, entries


def graph_tables(study, contrast, sets, taylor, tuned, n_clusters, ridges, options):
    taylor = GradientsOnly(**taylor.get_params())
    X, y, groups = study.X, study.samples["stage"].to_numpy(), study.groups.to_numpy()
    pair = study.y.isin(contrast).to_numpy()
    two_stages = X[pair], y[pair], groups[pair]
    yield ridge_sweep(taylor, two_stages, ridges, options)

    if sets:
        pools, scores = "Pathways", study.by_set(sets).X
    else:
        pools, scores = "Clusters", cluster_scores(X, n_clusters, options["random_state"])
    scores, few = (scores - scores.mean()) / scores.std(), options | {"n_variables": n_clusters}
    outer, pooled = (clone(taylor).fit(Z.to_numpy(), y).outer_product_ for Z in (X, scores))

    views = {
        "Genes, two stages": (taylor, two_stages, options),
        "Genes": (taylor, (X, y, groups), options),
    }
    if tuned is not None:
        views["Genes, self-tuned"] = (tuned, (X, y, groups), options | {"n_splits": 2})
    views |= {
        "Planted genes": (taylor, planted(X, y, groups, outer, options), options),
        pools: (taylor, (scores, y, groups), few),
        f"Planted {pools.lower()}": (taylor, planted(scores, y, groups, pooled, few), few),
    }
    checks = {
        name: graph_stability(model, *data, n_modules=3, **chosen)
        for name, (model, data, chosen) in views.items()
    }
    yield from check_tables(checks)
    rows = [
        (name, graph_stability(ClassMeans(), *data, **chosen).overlap)
        for name, (_, data, chosen) in views.items()
    ]
    columns = GRAPH | {"overlap": "Mean share of the edges that repeat between halves"}
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("mean_checks", frame, "The same check on the stage means' covariance.", columns)
    yield scales(pooled, checks[pools].graph)


def cluster_scores(X, n_clusters, seed):
    """The mean of each cluster of co-expressed genes, named after the gene most like it."""
    standard, scores = scale(X.to_numpy()), {}
    cluster = KMeans(n_clusters, n_init=3, random_state=seed).fit_predict(standard.T)
    for k in np.unique(cluster):
        members = standard[:, cluster == k]
        nearest = np.argmax(members.mean(axis=1) @ members)
        scores[f"Around {X.columns[cluster == k][nearest]}"] = members.mean(axis=1)
    return pd.DataFrame(scores)


def planted(X, y, groups, outer, options):
    """The real samples with permuted stages, and a module of variables raised in each later stage.

    The shifts run from half to one and a half times the typical one of the real leading variables.
    """
    rng, count = np.random.default_rng(options["random_state"]), y.max()
    size = max(min(options["n_variables"], X.shape[1]) // count, 1)
    leaders = X.iloc[:, outer.ranking()[: options["n_variables"]]]
    shifts = np.median(np.ptp(leaders.groupby(y).mean(), axis=0)) * np.linspace(0.5, 1.5, size)
    stages = permute(y, np.unique(groups, return_inverse=True)[1], rng)
    values, names = X.to_numpy(copy=True), X.columns.to_numpy(dtype=object, copy=True)
    modules = rng.permutation(X.shape[1])[: count * size].reshape(-1, size)
    for stage, (letter, columns) in enumerate(zip(ascii_uppercase, modules, strict=False), 1):
        values[np.ix_(stages == stage, columns)] += shifts
        names[columns] = [f"Planted {letter}{k}" for k in range(size, 0, -1)]
    return pd.DataFrame(values, columns=names), stages, groups


def ridge_sweep(taylor, data, ridges, options):
    rows = []
    for ridge in ridges:
        check = graph_stability(taylor, *data, ridge=ridge, **options)
        for split, row in check.splits.iterrows():
            shares = {
                "True labels": row["edges"],
                "True labels, beyond the ranking": row["edges"] * (1 - check.ranking_overlap),
                "Permuted labels": row["edges_permuted"],
            }
            rows += [(ridge, split, *pair) for pair in shares.items()]
    columns = {
        "ridge": "Added to the outer product's block, in units of its mean diagonal entry",
        "split": "Number of the split into two halves",
        "edges": "Which are counted; those beyond the ranking by their share over all splits",
        "share": "Share of the edges that both halves have",
    }
    frame = pd.DataFrame(rows, columns=list(columns))
    return Table("ridges", frame, "The graph of two stages, at each ridge.", columns)


def scales(outer, graph):
    order = sorted(graph, key=lambda node: graph.nodes[node]["module"])
    tree = gradient_wavelets(outer, [graph.nodes[node]["column"] for node in order])
    last, frames = len(tree.operators) - 1, []
    for j in sorted({0, last // 2, last}):
        basis = tree.scaling_functions[j]
        power = basis @ tree.operators[j] @ basis.T
        np.fill_diagonal(power, 0)
        relative = entries(power / np.abs(power).max(), order, order)
        frames.append(relative.assign(length=2**j, rank=basis.shape[1]))
    columns = {
        "row": "One pool of genes; they are ordered by module",
        "column": "The other",
        "value": "The entry over the largest off the diagonal; zero on the diagonal",
        "length": "The path length: the operator's power",
        "rank": "Size of the basis that holds it",
    }
    return Table("powers", pd.concat(frames), "Three scales of the graph of pools.", columns)
