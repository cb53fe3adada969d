"""The figures of the tutorial."""

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.lines import Line2D

from gradlearn import plots


def field(samples, surface, arrows):
    """Learning a gradient. (a) All that the estimator sees: {n_samples} noisy values of a function
    of two variables. (b) The function's contours and its true gradient, which points uphill.
    (c) The gradient learned from the samples, on the same scale and over the same contours."""
    figure, (a, b, c) = plots.panels(1, 3, aspect=0.98)
    dots = _responses(a, samples["x1"], samples["x2"], samples["y"])
    _plane(a, "Samples")
    _arrows(b, surface, arrows, "Truth", "True gradient", dots.norm)
    _arrows(c, surface, arrows, "Alone", "Learned gradient", dots.norm)
    figure.colorbar(dots, cax=c.inset_axes((1.05, 0, 0.05, 1)), label="Response")
    plots.letter([a, b, c])
    return figure


def directions(gradients, eigenvectors):
    """From gradients to directions. Each point is the gradient at one sample: (a) true, (b)
    learned. The arrows are the eigenvectors of the outer product, each as long as the root mean
    square slope along it, and the matrix is the outer product itself."""
    figure, axes = plots.panels(1, 2, width=0.8, aspect=0.85, sharex=True, sharey=True)
    for ax, (fit, title) in zip(axes, {"Truth": "True", "Alone": "Learned"}.items(), strict=True):
        points = gradients[gradients["fit"] == fit]
        colour = "0.6" if fit == "Truth" else plots.look("Self-tuned")["color"]
        ax.scatter(points["g1"], points["g2"], s=7, color=colour, alpha=0.6, linewidths=0)
        axes_of_gamma = eigenvectors[eigenvectors["fit"] == fit]
        tips = axes_of_gamma[["u1", "u2"]].mul(np.sqrt(axes_of_gamma["eigenvalue"]), axis=0)
        for number, tip in enumerate(tips.to_numpy(), 1):
            ax.annotate("", tip, (0, 0), arrowprops={"arrowstyle": "-|>", "shrinkA": 0, "fc": "k"})
            beyond = tip * (1 + 0.17 / np.linalg.norm(tip))
            ax.text(*beyond, "u" + "₁₂"[number - 1], ha="center", va="center")
        lines = ["  ".join(f"{entry:.2f}" for entry in row) for row in (tips.T @ tips).to_numpy()]
        matrix = "\n".join(lines).replace("-", "−")
        place = {"xy": (0.97, 0.11), "xycoords": "axes fraction", "ha": "right", "va": "center"}
        entries = ax.annotate(
            matrix, **place, size="small", bbox={"fc": "white", "lw": 0.5, "pad": 2}
        )
        ax.annotate("Γ =  ", (0, 0.5), xycoords=entries, ha="right", va="center")
        ax.set(title=title, xlabel="Slope along x₁", ylabel="Slope along x₂", aspect="equal")
        ax.margins(0.12)
        ax.yaxis.set_tick_params(labelleft=True)
    plots.letter(axes)
    return figure


def many_variables(importances, surface, wide_arrows, new_samples):
    """The same samples among {n_features} variables. (a) Each variable's share of the outer
    product's trace; only the first two matter. (b) The self-tuned gradient in their plane, over the
    true contours. (c) New samples on its two directions. (d) The same samples on the first two
    principal components."""
    figure, ((a, b), (c, d)) = plots.panels(2, 2, width=0.8, aspect=0.9, min_width=1.7)
    for method, rows in importances.groupby("method", sort=False):
        look = plots.look(method) | {"linestyle": "", "markersize": 3, "markeredgewidth": 0}
        a.plot(rows["variable"], rows["share"], label=method, **look)
    a.set(title="Importance", xlabel="Variable", ylabel="Share of the trace", xscale="log")
    a.xaxis.set_major_formatter("{x:g}")
    a.set_box_aspect(1)
    titles = {"Self-tuned": "Gradient directions", "PCA": "PCA"}
    for ax, (method, title) in zip((c, d), titles.items(), strict=True):
        rows = new_samples[new_samples["method"] == method]
        dots = _responses(ax, rows["first"], rows["second"], rows["y"], size=9)
        ax.set(title=title, xlabel="Direction 1", ylabel="Direction 2", box_aspect=1)
    _arrows(b, surface, wide_arrows, "Among many", "Learned gradient", dots.norm)
    figure.colorbar(dots, cax=d.inset_axes((1.05, 0, 0.05, 1)), label="Response")
    plots.letter([a, b, c, d])
    methods = importances["method"].unique()
    keys = [Line2D([], [], label=name, **plots.look(name) | {"linestyle": ""}) for name in methods]
    plots.legend(figure, keys)
    return figure


def errors(errors):
    """Error of the gradient at new points, relative to its size: mean and 95% interval over
    {n_seeds} data sets of {n_samples} samples. An estimate of zero everywhere would score 1."""
    figure, ax = plots.panels(width=0.5, aspect=0.68)
    plots.sweep(ax, errors, "variables", "error")
    ax.set(xlabel="Variables, of which two matter", ylabel="Relative error", xscale="log")
    counts = errors["variables"].unique()
    ax.set_xticks(counts, counts)
    ax.minorticks_off()
    ax.set_ylim(bottom=0)
    plots.legend(figure)
    return figure


def _responses(ax, first, second, y, size=16):
    look = {"cmap": plots.diverging(), "norm": CenteredNorm(), "edgecolors": "0.4"}
    return ax.scatter(first, second, s=size, c=y, linewidths=0.25, **look)


def _arrows(ax, surface, arrows, fit, title, norm):
    height = surface.pivot_table(index="x2", columns="x1", values="f")
    levels = np.linspace(-1.02, 1.02, 14) * surface["f"].abs().max()
    shading = {"cmap": plots.diverging(), "norm": norm, "alpha": 0.7}
    ax.contourf(height.columns, height.index, height, levels, **shading)
    rows = arrows[arrows["fit"] == fit]
    scale = {"angles": "xy", "scale_units": "xy", "scale": 5, "width": 0.007, "headwidth": 3.5}
    ax.quiver(rows["x1"], rows["x2"], rows["g1"], rows["g2"], pivot="middle", **scale)
    _plane(ax, title)


def _plane(ax, title):
    ticks, limits = [-2, 0, 2], (-2.08, 2.08)
    ax.set(title=title, xlabel="x₁", ylabel="x₂", aspect="equal")
    ax.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits)
