"""The figures of the leukemia study."""

import numpy as np
from matplotlib.patches import Patch

from gradlearn import plots


def projection(patients):
    """All the patients, on a direction learned from the training set. The vertical axis is the
    first principal component of what that direction does not explain."""
    methods, first = patients.groupby("method", sort=False), patients["label"].iloc[0]
    figure, axes = plots.panels(1, len(methods), aspect=0.36 * min(len(methods), 3))
    for ax, (method, rows) in zip(axes, methods, strict=True):
        for (label, split), part in rows.groupby(["label", "split"]):
            look = (
                {"marker": "o", "color": "C0"} if label == first else {"marker": "s", "color": "C1"}
            )
            look |= (
                {"fillstyle": "none", "mew": 0.6, "alpha": 0.6} if split == "train" else {"mew": 0}
            )
            name = f"{plots.literal(label)}, {'training' if split == 'train' else 'test'}"
            ax.plot(part["first"], part["across"], linestyle="", label=name, ms=4, **look)
        ax.set(title=plots.literal(method), xlabel="Direction 1", ylabel="Remaining component")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def top_genes(leaders):
    """The 20 probes that lead the Taylor fit. A probe's importance is its share of the
    trace of the outer product."""
    top = leaders.head(20)
    figure, ax = plots.panels(width=0.7, aspect=0.66)
    figure.set_figheight(max(figure.get_figheight(), 3.1))
    colours = np.where(top["in_second"], "C1", "C0")
    ax.barh(range(len(top)), 100 * top["share"], color=colours)
    ax.set_yticks(range(len(top)), _names(top))
    ax.set_xlabel("Importance (%)", loc="right")
    ax.set_ylim(len(top) - 0.4, -0.6)
    classes = sorted(set(zip(colours, top["higher_in"].map(plots.literal), strict=True)))
    plots.legend(figure, [Patch(color=c, label=f"Higher in {name}") for c, name in classes])
    return figure


def decay(scores):
    """The scores of all the probes, sorted, and scaled so that their squares sum to 1."""
    figure, ax = plots.panels(width=0.5, aspect=0.68)
    for method, rows in scores.groupby("method", sort=False):
        ax.plot(
            rows["rank"],
            rows["score"],
            label=plots.literal(method),
            **plots.look(method) | {"marker": ""},
        )
    ax.set(xlabel="Rank", ylabel="Score", xscale="log")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    plots.legend(figure)
    return figure


def outer_product(products, leaders):
    """The Taylor fit's outer product on its {n_top} leading probes, ordered by the class
    in which they are higher."""
    genes = leaders.sort_values("in_second", kind="stable")
    matrix = products.pivot_table(index="row", columns="column", values="value")
    figure, ax = plots.panels(aspect=0.75)
    figure.set_figheight(0.9 + 0.09 * len(genes))
    plots.heatmap(ax, matrix.loc[genes["probe"], genes["probe"]], label=None, aspect="auto")
    ax.set_yticks(range(len(genes)), _names(genes), size="x-small")
    ax.tick_params(length=0)
    ax.set(xticks=[], xlabel="The same probes")
    bar = {"location": "bottom", "fraction": 0.02, "pad": 0.01, "label": "Entry, over the trace"}
    figure.colorbar(ax.images[0], **bar).ax.locator_params(nbins=3)
    return figure


def replication(gene_list, list_counts):
    """The probes listed from the training patients at a false discovery rate of
    {false_discovery_rate}: the difference between the class means there, against that in the test
    patients. The dotted line marks equal differences."""
    figure, ax = plots.panels(width=0.5, aspect=0.85)
    ax.scatter(gene_list["effect"], gene_list["test_effect"], s=7, color="C6", alpha=0.6, lw=0)
    ax.axline((0, 0), slope=1, color="k", linestyle=":", linewidth=0.8)
    ax.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    ax.axvline(0, color="0.8", linewidth=0.6, zorder=0)
    if gene_list.empty:
        ax.set_title("No probe is listed")
    effect = plots.literal(list_counts["difference"][0])
    ax.set(xlabel=f"{effect}, training", ylabel=f"{effect}, test")
    return figure


def errors(errors):
    """Test patients misclassified (a) by an SVM on the leading genes of a ranking, (b) after
    recursive elimination, and (c) by five nearest neighbours along one direction. Fisher's score is
    followed by the SVM in both (a) and (b). Equal counts are drawn slightly apart."""
    errors = errors[errors["preprocessing"] == errors["preprocessing"][0]]
    figure, axes = plots.panels(1, 3, aspect=1.0, sharey=True)
    titles = {"ranking": "Ranking, then an SVM", "elimination": "Recursive elimination"}
    for ax, (procedure, title) in zip(axes, titles.items(), strict=False):
        part = errors[errors["procedure"] == procedure]
        counts, methods = list(part["genes"].unique()), part.groupby("method", sort=False)
        nudges = np.linspace(-0.15, 0.15, len(methods))
        for nudge, (method, rows) in zip(nudges, methods, strict=True):
            look = plots.look(method) | {"linewidth": 0.7}
            if method == "Published":
                look |= {"marker": "o", "mfc": "w", "mew": 0.7, "linestyle": ":"}
            places = rows["genes"].map(counts.index)
            ax.plot(places, rows["wrong"] + nudge, label=plots.literal(method), **look)
        ax.set_xticks(range(len(counts)), [f"{count:,}" for count in counts], rotation=90)
        ax.set(title=title, xlabel="Genes")
    directions = errors[errors["procedure"] == "direction"]
    for place, row in enumerate(directions.itertuples()):
        look = plots.look(row.method) | {"linestyle": "", "ms": 5}
        axes[2].plot(place, row.wrong, label=plots.literal(row.method), **look)
    axes[2].set(
        title="One direction", xlabel="Method", xticks=[], xlim=(-0.7, len(directions) - 0.3)
    )
    for ax in axes:
        ax.yaxis.get_major_locator().set_params(integer=True)
        ax.grid(axis="y", color="0.92", linewidth=0.5)
        if ax.get_subplotspec().is_first_col():
            ax.set_ylabel(f"Errors in {errors['tested'].iloc[0]} patients")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def _names(genes):
    """Probes that share a name are told apart by their accession numbers."""
    accession = " (" + genes["probe"].astype(str).str.split("_").str[0] + ")"
    names = genes["gene"].astype(str)
    names = names.mask(names.duplicated(keep=False), names + accession)
    return [plots.literal(name) for name in names]
