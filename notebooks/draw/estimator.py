"""The figures of the chapter that builds the estimator."""

import numpy as np
from matplotlib.colors import CenteredNorm

from gradlearn import plots

from ._marks import reference_line

CLASSES = {1: ("Disc, y = +1", "C1", "o"), -1: ("Ring, y = −1", "C0", "s")}


def norms(bumps):
    """Three waves of the same height (black), each a sum of nine Gaussian bumps (coloured).
    The titles give the squared kernel norm. The vertical scales differ."""
    waves = bumps.groupby(["frequency", "squared_norm"])
    figure, axes = plots.panels(1, len(waves), aspect=0.75, squeeze=False)
    for ax, ((frequency, norm), rows) in zip(axes.flat, waves, strict=True):
        curves = rows.pivot(index="x", columns="bump", values="value")
        ax.plot(curves, color="C0", linewidth=0.6)
        ax.plot(curves.sum(axis=1), color="black", linewidth=1.4)
        wave = "sin x" if frequency == 1 else f"sin {frequency:g}x"
        ax.set(title=f"{wave}: a′Ka = {norm:.3g}", xlabel="x", ylabel="Value")
    plots.letter(axes)
    return figure


def field(samples, plane):
    """The estimator on the two variables of the circles. (a) The fitted function $f$. (b) The
    fitted gradient $g$, with arrows in proportion to its length."""
    figure, (a, b) = plots.panels(1, 2, width=0.9, aspect=0.92)
    f, g1, g2 = (plane.pivot(index="x2", columns="x1", values=name) for name in ("f", "g1", "g2"))
    look = {"cmap": plots.diverging(), "norm": CenteredNorm(), "alpha": 0.6}
    levels = a.contourf(f.columns, f.index, f, 12, **look)
    figure.colorbar(levels, cax=a.inset_axes((1.04, 0, 0.05, 1)), label="f")
    g1, g2 = g1.iloc[::2, ::2], g2.iloc[::2, ::2]
    scale = np.hypot(g1, g2).max(axis=None) / (g1.index[1] - g1.index[0])
    arrows = {"pivot": "middle", "scale_units": "xy", "scale": scale, "width": 0.005}
    b.quiver(g1.columns, g1.index, g1, g2, **arrows, zorder=3)
    for ax, title in {a: "Function", b: "Gradient field"}.items():
        _classes(ax, samples["x1"], samples["x2"], samples["label"])
        ax.set(title=title, xlabel="x₁", ylabel="x₂", aspect="equal")
    b.set(xlim=a.get_xlim(), ylim=a.get_ylim())
    plots.letter([a, b])
    plots.legend(figure)
    return figure


def summary(importances, spectrum, coordinates):
    """The outer product $c^\\top K c$ when the circles are two of {n_features} variables. (a) Its
    diagonal. (b) Its leading eigenvalues. (c) New samples on its first two eigenvectors."""
    figure, (a, b, c) = plots.panels(1, 3, aspect=0.95)
    a.plot(importances["variable"], importances["share"], "o", color="black", markersize=2)
    a.set(title="Diagonal", xlabel="Variable", ylabel="Share of the trace")
    b.plot(spectrum["direction"], spectrum["share"], "o-", color="black")
    b.set(title="Eigenvalues", xlabel="Direction", ylabel="Share of the trace")
    b.set_xticks(spectrum["direction"])
    for ax in (a, b):
        reference_line(ax, 0)
    _classes(c, coordinates["first"], coordinates["second"], coordinates["label"])
    c.set(title="Projection", xlabel="Direction 1", ylabel="Direction 2")
    c.set_aspect("equal", "datalim")
    plots.letter([a, b, c])
    plots.legend(figure)
    return figure


def _classes(ax, across, up, labels):
    for label, (name, colour, marker) in CLASSES.items():
        look = {"color": colour, "marker": marker, "edgecolors": "white", "linewidths": 0.4}
        ax.scatter(across[labels == label], up[labels == label], s=18, label=name, **look)
