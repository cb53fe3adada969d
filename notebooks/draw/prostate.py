"""The figures of the prostate study."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gradlearn import plots

from ._graphs import agreement, draw_graph

GREY = "0.85"


def transitions(leaders, gene_list):
    """The twelve leading genes of each transition. A bar is a gene's share of the importance, and
    points right if more expression speaks for the later stage. A filled bar is on the list with a
    false discovery rate of {false_discovery_rate}. The differences of means are taken per standard
    deviation too."""
    listed = set(zip(gene_list["transition"], gene_list["gene"], strict=True))
    passed = [pair in listed for pair in zip(leaders["transition"], leaders["gene"], strict=True)]
    top = leaders.assign(name=leaders["gene"], passed=passed, simple=leaders["means_rank"] <= 50)
    return _leaders(top, "On the list", "Among the 50 largest differences of means")


def second_cohort(cohort_genes):
    """The leading genes of the first cohort, among those that both measured, from the most
    important down. A mark is the later stage's mean minus the earlier's, in standard deviations."""
    contrasts = cohort_genes.groupby("contrast", sort=False)
    figure, axes = plots.panels(1, len(contrasts), aspect=0.45 * len(contrasts), squeeze=False)
    for ax, (name, top) in zip(axes.flat, contrasts, strict=True):
        places = np.arange(len(top))
        ax.barh(places, top["first"], height=0.7, color=GREY, label="First cohort")
        same = (top["first"] * top["second"] > 0).to_numpy()
        ax.plot(top["second"][same], places[same], "o", c="C0", label="Second cohort, same sign")
        ax.plot(top["second"][~same], places[~same], "X", c="C1", ms=5, label="Opposite sign")
        _rows(ax, top["gene"])
        ax.set(title=_capital(name), xlabel="Difference of means (sd)")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def second_cohort_areas(cohort_areas):
    """Each classifier, trained on the first cohort, in the second. Lines are 95% intervals from
    resampling the patients. A grey bar ends at the area that 5% of the fits exceed when the
    training labels are permuted."""
    contrasts = cohort_areas.groupby("contrast", sort=False)
    figure, axes = plots.panels(1, len(contrasts), aspect=0.2 * len(contrasts), squeeze=False)
    for ax, (name, rows) in zip(axes.flat, contrasts, strict=True):
        ax.barh(range(len(rows)), rows["chance"], height=0.6, color=GREY, label="Permuted labels")
        plots.intervals(ax, rows, "area", "classifier", low="low", high="high")
        ax.set(title=_capital(name), xlabel="Area under the ROC curve")
        ax.set_xlim(min(0.5, cohort_areas["low"].min() - 0.02), 1.01)
    plots.letter(axes)
    plots.legend(figure)
    return figure


def projection(samples):
    """Each method's three directions in the first fold: the first against the second, and against
    the third. Training samples are faint, and held-out ones outlined."""
    methods = samples.groupby("method", sort=False)
    figure, axes = plots.panels(2, len(methods), aspect=0.8)
    for pair, (method, rows) in zip(axes.T, methods, strict=True):
        for number, (ax, other) in enumerate(zip(pair, ("second", "third"), strict=True), 2):
            for code, (stage, part) in enumerate(rows.groupby("stage", sort=False)):
                look = {"color": f"C{code}", "marker": "os^DvPX"[code % 7]}
                seen, new = part[~part["held_out"]], part[part["held_out"]]
                ax.scatter(seen["first"], seen[other], s=9, alpha=0.35, linewidths=0, **look)
                outlined = {"s": 18, "edgecolors": "k", "linewidths": 0.5, "zorder": 3}
                ax.scatter(new["first"], new[other], label=_capital(stage), **look, **outlined)
            ax.set(xlabel="Direction 1", ylabel=f"Direction {number}")
            ax.set_title(plots.literal(method.replace(", logistic loss", " fit")))
    plots.letter(axes)
    plots.legend(figure)
    return figure


def errors(predictions):
    """Held-out error in {n_repeats} × {n_folds} folds, with Wilson's 95% interval for the
    number of samples: (a) of each classifier, and (b) of five nearest neighbours on three
    directions."""
    figure, axes = plots.panels(1, 2, aspect=0.42, sharex=True)
    for ax, (inputs, rows) in zip(axes, predictions.groupby("inputs", sort=False), strict=True):
        share = (rows["stage"] != rows["predicted"]).groupby(rows["method"], sort=False).mean()
        low, high = plots.wilson(share * rows["sample"].nunique(), rows["sample"].nunique())
        table = 100 * pd.DataFrame({"error": share, "low": low, "high": high})
        plots.intervals(ax, table.reset_index(), "error", low="low", high="high")
        ax.set(title=_capital(inputs), xlabel="Error (%)", xlim=(0, 100))
    plots.letter(axes)
    return figure


def confusion(predictions, samples):
    """Where the self-tuned estimator puts each stage's held-out samples, in percent."""
    rows = predictions.query("method == 'Self-tuned' and inputs == 'all genes'")
    stages = samples["stage"].unique()
    shares = pd.crosstab(rows["stage"], rows["predicted"], normalize="index")
    shares = 100 * shares.reindex(index=stages, columns=stages, fill_value=0).to_numpy()
    figure, ax = plots.panels(width=0.5, aspect=0.58)
    ax.imshow(shares, cmap="Greys", vmin=0, vmax=120, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        ax.text(column, row, f"{share:.0f}", ha="center", va="center", c="w" if share > 65 else "k")
    ax.set_xticks(range(len(stages)), map(_capital, stages))
    ax.set_yticks(range(len(stages)), map(_capital, stages))
    ax.set(xlabel="Predicted stage", ylabel="True stage")
    return figure


def pathways(pathway_tests):
    """The pathways whose scores change most. Dashed lines bound the largest $t$ of all the
    pathways in 95% of {n_permutations} permutations of the labels. Grey bars hold 95% of the random
    gene sets of the pathway's size."""
    tests = pathway_tests.set_index("pathway")
    size = (tests["t"].abs() / tests["labels_limit"]).to_numpy()
    strongest = tests.assign(size=size).sort_values("size", ascending=False)
    strongest = strongest[~strongest.index.duplicated()].head(18)
    order = list(tests["transition"].unique())
    shown = strongest.assign(place=strongest["transition"].map(order.index))
    shown = shown.sort_values(["place", "t"], ascending=[True, False]).index
    figure, axes = _named_panels(len(order), len(shown))
    for ax, (name, rows) in zip(axes, tests.groupby("transition", sort=False), strict=True):
        rows, places = rows.loc[shown], np.arange(len(shown))
        reach = rows["sets_limit"]
        ax.barh(places, 2 * reach, left=-reach, height=0.7, color=GREY, label="Random sets")
        for limit in rows["labels_limit"].iloc[0] * np.array([-1, 1]):
            ax.axvline(limit, color="k", ls="--", lw=0.7, label="Permuted labels")
        both = (rows[["labels_p", "sets_p"]] <= 0.05).all(axis=1).to_numpy()
        ax.plot(rows["t"][both], places[both], "o", c="C1", ms=4.5, label="Beyond both nulls")
        ax.plot(rows["t"][~both], places[~both], "o", c="C6", mfc="w", ms=3, label="Within a null")
        _rows(ax, map(_pathway, shown))
        ax.set(title=_capital(name), xlabel="Welch's $t$")
        ax.use_sticky_edges = False
    plots.letter(axes)
    plots.legend(figure)
    return figure


def pathway_control(pathway_power):
    """The positive control. The genes of a random set are raised in the later stage, and the set
    is tested like a pathway. The curves average over the transitions and the pathways' sizes."""
    names = {
        "labels_p": ("Permuted labels, corrected", "C0", "o"),
        "sets_p": ("Random sets, uncorrected", "C1", "s"),
        "all_sets_p": ("Random sets, corrected", "C2", "^"),
    }
    found = 100 * pathway_power.pivot_table("found", "shift", "test")
    figure, ax = plots.panels(width=0.5, aspect=0.65)
    for test, (label, colour, marker) in names.items():
        ax.plot(found[test], color=colour, marker=marker, label=label)
    ax.set(xlabel="Planted shift of each gene (sd)", ylabel="Sets found (%)", ylim=(-3, 103))
    plots.legend(figure)
    return figure


def pathway_gradients(pathway_leaders, pathway_tests):
    """The eight leading pathways of each transition, by the gradient with respect to their
    standardised scores. A bar points right if a higher score speaks for the later stage."""
    top = pathway_leaders.merge(pathway_tests, how="left", on=["transition", "pathway"])
    top = top.assign(
        name=top["pathway"].map(_pathway),
        passed=(top[["labels_p", "sets_p"]] <= 0.05).all(axis=1),
        simple=top["means_rank"] <= 8,
    )
    labels = "Beyond both nulls", "Among the eight largest differences of means"
    return _leaders(top, *labels, stacked=True, width=0.7)


def ridge(ridges):
    """Edges that two halves of the samples have in common, in the graph of two stages. The
    ridge is in units of the mean diagonal entry. Marks are means, and bands run from the lowest to
    the highest of {n_splits} splits."""
    figure, ax = plots.panels(width=0.5, aspect=0.65)
    for name, rows in ridges.groupby("edges", sort=False):
        look = plots.look(name.split(",")[0]) | (
            {"linestyle": ":", "mfc": "w"} if "," in name else {}
        )
        shares = (100 * rows["share"]).groupby(rows["ridge"]).agg(["mean", "min", "max"])
        ax.plot(shares["mean"], label=name, **look)
        ax.fill_between(
            shares.index, shares["min"], shares["max"], color=look["color"], alpha=0.12, lw=0
        )
    ax.set(xlabel="Ridge", ylabel="Edges in both halves (%)", xscale="log")
    plots.legend(figure)
    return figure


def graph_benign_v_primary(nodes, edges):
    """The strongest partial correlations among the {n_variables} leading genes for two stages:
    benign and primary, or the first and last of another study. A node's area shows its importance,
    and an edge's width its strength."""
    return _graphs(nodes, edges, ["Genes, two stages"])


def graph_four_stages(nodes, edges):
    """The graph of the genes for all the stages, (a) with the real labels and (b) with permuted
    ones and a planted module of genes for each later stage."""
    return _graphs(nodes, edges, ["Genes", "Planted genes"])


def graph_pooled(nodes, edges):
    """The graph of the {n_clusters} leading pools of genes, for all the stages."""
    pools = "Pathways" if (nodes["graph"] == "Pathways").any() else "Clusters"
    names = {name: _pathway(name) for name in nodes["variable"]}
    edges = edges.assign(source=edges["source"].map(names), target=edges["target"].map(names))
    return _graphs(nodes.assign(variable=nodes["variable"].map(names)), edges, [pools])


def graph_evidence(splits):
    """Agreement between the graphs of two disjoint halves of the samples, with a mark for each
    split. The adjusted Rand index is 1 for the same modules and 0 for unrelated
    ones."""
    return agreement(splits)


def scales(powers):
    """The graph of pools at three scales: the powers $T^k$ of its diffusion operator, which sum
    the paths of $k$ edges, without their diagonals. The rank is the number of diffusion-wavelet
    functions that hold the power. Rows are ordered by module, and columns like the rows."""
    levels, names = powers.groupby(["length", "rank"]), powers["row"].unique()
    figure, axes = _named_panels(len(levels), len(names))
    numbers = np.arange(len(names))
    for ax, ((length, rank), rows) in zip(axes, levels, strict=True):
        power = rows["value"].to_numpy().reshape(len(names), -1)
        label = "Relative strength" if ax is axes[-1] else None
        plots.heatmap(ax, power, label=label, aspect="auto")
        labels = [f"{_pathway(name)} ({k})" for k, name in enumerate(names, 1)]
        ax.set_yticks(numbers, map(plots.literal, labels))
        ax.set_xticks(numbers[2::3], numbers[2::3] + 1)
        ax.set(title=f"k = {length}, rank {rank}")
    plots.letter(axes)
    return figure


def _leaders(table, filled, dotted, stacked=False, **layout):
    """A panel of signed bars for each transition, with the meanings of a fill and of a dot."""
    groups = table.groupby("transition", sort=False)
    shape = (len(groups), 1) if stacked else (1, len(groups))
    figure, axes = plots.panels(*shape, squeeze=False, **layout)
    figure.set_figheight(axes[0, 0].get_gridspec().nrows * (0.6 + 0.14 * groups.size().max()))
    colour = plots.look("Self-tuned")["color"]
    dot = {"color": "k", "marker": "o", "linestyle": "", "markersize": 2.5}
    for ax, (name, top) in zip(axes.flat, groups, strict=True):
        length, places = 100 * top["importance"].to_numpy(), np.arange(len(top))
        fills = [colour if passed else "none" for passed in top["passed"]]
        ax.barh(places, length, height=0.7, color=fills, edgecolor=colour, linewidth=0.6)
        simple, reach = top["simple"].to_numpy(), np.abs(length).max() or 1
        ax.plot((length + 0.12 * reach * np.sign(length))[simple], places[simple], **dot)
        _rows(ax, top["name"])
        ax.set(title=_capital(name), xlabel="Importance (%)", xlim=(-1.25 * reach, 1.25 * reach))
    plots.letter(axes)
    key = [Patch(color=colour, label=filled), Line2D([], [], label=dotted, **dot)]
    plots.legend(figure, key)
    return figure


def _rows(ax, names):
    names = [plots.literal(name) for name in names]
    ax.axvline(0, color="k", linewidth=0.6)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)


def _named_panels(count, n_rows):
    """Panels with the same long names for rows, which only those at the left edge show."""
    figure, axes = plots.panels(1, count, squeeze=False, min_width=2.2)
    figure.set_figheight(axes[0, 0].get_gridspec().nrows * (0.6 + 0.13 * n_rows))
    for ax in axes[0]:
        ax.tick_params("y", labelleft=ax.get_subplotspec().is_first_col(), labelsize="x-small")
    return figure, list(axes[0])


def _graphs(nodes, edges, names):
    width = 0.5 if len(names) == 1 else 1
    figure, axes = plots.panels(1, len(names), width=width, aspect=1.04, squeeze=False)
    for ax, name in zip(axes.flat, names, strict=True):
        key = draw_graph(ax, nodes, edges, name)
    if len(names) > 1:
        plots.letter(axes)
    else:
        ax.set_title("")  # the caption names it
    plots.legend(figure, key)
    return figure


def _capital(name):
    return plots.literal(str(name)[0].upper() + str(name)[1:])


def _pathway(name):
    return textwrap.shorten(str(name).replace("_", " "), 34, placeholder="…")
