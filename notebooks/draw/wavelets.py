"""The figures of the chapter that builds diffusion wavelets."""

import numpy as np

from gradlearn import plots

from ._marks import write_entries


def paths(powers):
    """Powers of the partial correlations $R$, on one colour scale. An entry of $R^m$ is the sum
    over all paths of $m$ edges between two variables."""
    lengths, limit = powers.groupby("length"), powers["value"].abs().max()
    figure, axes = plots.panels(1, len(lengths), aspect=1.08, min_width=1.6, squeeze=False)
    for ax, (length, rows) in zip(axes.flat, lengths, strict=True):
        matrix = rows.pivot(index="row", columns="column", values="value")
        plots.heatmap(ax, matrix, matrix.index, label=None, limit=limit)
        write_entries(ax, matrix.to_numpy(), limit)
        ax.tick_params(axis="x", rotation=0)
        ax.set_title(f"{length} edge" + "s" * (length > 1))
    plots.letter(axes)
    return figure


def expansions(errors):
    """The largest error in $(I - R)^{-1}$ after each term of the series, and after each factor of
    the product. Errors below $10^{-12}$ are drawn at that level."""
    figure, ax = plots.panels(width=0.55, aspect=0.65)
    for (name, rows), mark in zip(errors.groupby("expansion"), ["o-", "-"], strict=True):
        ax.plot(rows["steps"], rows["error"], mark, label=name)
    ax.set(xscale="log", yscale="log", xlabel="Factors or terms", ylabel="Largest error")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    plots.legend(figure)
    return figure


def levels(decay, scaling_functions):
    """The compression, level by level. (a) The size of each eigenvalue of $R^{2^j}$; the legend
    gives the eigenvalues of $R$. (b) The scaling functions $\\Phi_j$, one to a row."""
    figure, (a, b) = plots.panels(1, 2, width=0.9, aspect=1.15)
    tolerance = decay["tolerance"].iloc[0]
    for eigenvalue, rows in decay.groupby("eigenvalue", sort=False):
        label = f"{eigenvalue:.2f}".replace("-", "−")
        a.plot(rows["level"], rows["size"].clip(lower=1e-100), "o-", label=label)
    a.axhline(tolerance, color="0.4", linestyle=":", label="Tolerance")
    a.set(title="Eigenvalues", xlabel="Level j", ylabel="Size", yscale="log")
    a.set(ylim=(tolerance / 1e4, 5), xticks=decay["level"].unique())

    rows = scaling_functions.pivot(index=["level", "function"], columns="variable", values="value")
    plots.heatmap(b, rows, label="Entry", limit=1, aspect="auto")
    sizes = rows.groupby("level").size()
    ends = np.cumsum(sizes) - 0.5
    b.hlines(ends, -0.5, rows.shape[1] - 0.5, color="black", linewidth=0.8)
    b.set_yticks(ends - sizes / 2, sizes.index)
    b.set_xticks(range(rows.shape[1]), rows.columns)
    b.set(title="Scaling functions", xlabel="Variable", ylabel="Level j")
    plots.letter([a, b])
    plots.legend(figure)
    return figure
