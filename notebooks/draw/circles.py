"""The figures of the circles."""

from gradlearn import plots

CLASSES = {1: "Disc", -1: "Ring"}


def relevance(samples, importances, outer_product):
    """(a) The training samples in the first two of {n_features} variables. (b) Each variable's
    share of the outer product's trace. (c) The first ten rows and columns of the Taylor fit's outer
    product, over its trace."""
    figure, (a, b, c) = plots.panels(1, 3)
    _classes(a, samples, "x1", "x2")
    a.set(title="Data", xlabel="Variable 1", ylabel="Variable 2")
    a.set_aspect("equal", adjustable="datalim")
    for method, rows in importances.groupby("method", sort=False):
        size = {"Taylor, logistic loss": 5, "Self-tuned": 2.5}.get(method, 3.5)
        look = plots.look(method) | {"linestyle": "", "markersize": size, "markeredgewidth": 0}
        b.plot(rows["variable"], rows["share"], label=method, **look)
    b.set(title="Importance", xlabel="Variable", ylabel="Share of the trace", xscale="log")
    b.xaxis.set_major_formatter("{x:g}")
    matrix = outer_product.pivot_table(index="row", columns="column", values="value")
    plots.heatmap(c, matrix, aspect="auto", extent=(0.5, len(matrix) + 0.5, len(matrix) + 0.5, 0.5))
    c.set(title="Outer product", xlabel="Variable", ylabel="Variable")
    c.set(xticks=[1, 5, 10], yticks=[1, 5, 10])
    plots.letter([a, b, c])
    plots.legend(figure)
    return figure


def projection(spectrum, new_samples):
    """(a–c) Each direction's eigenvalue, as a share of the trace, and the share of its squared
    length that lies in the plane of the circles. (d–f) New samples on the first two directions."""
    figure, axes = plots.panels(2, 3, aspect=0.8)
    methods = spectrum["method"].unique()
    for (top, bottom), method in zip(axes.T, methods, strict=True):
        rows, title = (
            spectrum[spectrum["method"] == method],
            method.replace("logistic loss", "tuned"),
        )
        top.bar(rows["direction"], rows["share"], color="0.75", label="Eigenvalue")
        top.plot(rows["direction"], rows["in_plane"], "kD", label="Length in the plane")
        top.set(title=title, xlabel="Direction", ylabel="Share")
        top.set(xticks=range(1, 7), xlim=(0.4, 6.6), ylim=(-0.04, 1.05))
        _classes(bottom, new_samples[new_samples["method"] == method], "first", "second", size=7)
        bottom.set(title=title, xlabel="Direction 1", ylabel="Direction 2")
        bottom.set_aspect("equal", adjustable="datalim")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def probabilities(predictions):
    """Predicted probability of the disc for new samples, against their true radius: the Taylor fit
    (a) to all variables and (b) to its two leading ones, and (c) the self-tuned estimator."""
    figure, axes = plots.panels(1, 3, aspect=0.8)
    for ax, (fit, rows) in zip(axes, predictions.groupby("fit", sort=False), strict=False):
        _classes(ax, rows, "radius", "probability", size=6)
        ax.set(title=fit, xlabel="Radius", ylabel="P(disc)", ylim=(-0.03, 1.03))
    plots.letter(axes)
    plots.legend(figure, markerscale=1.5)
    return figure


def noise(errors):
    """Two directions from each method as the noise grows, (a, c) with the circles along two of the
    variables and (b, d) after a random rotation. (a, b) Test error of five nearest neighbours on
    them. (c, d) The share of the true plane that they hold. Means and 95% intervals over {n_seeds}
    data sets."""
    figure, axes = plots.panels(2, 2, aspect=0.62, min_width=1.7)
    figure.set_figheight(max(figure.get_figheight(), 3.8))
    titles = {"original": "Along the axes", "rotated": "Rotated"}
    for (top, bottom), (kind, title) in zip(axes.T, titles.items(), strict=True):
        rows = errors[errors["axes"] == kind]
        plots.sweep(top, rows, "noise_sd", "error")
        top.set(title=title, xlabel="Noise sd", ylabel="Test error (%)", ylim=(-2, 62))
        plots.sweep(bottom, rows, "noise_sd", "in_plane")
        bottom.set(title=title, xlabel="Noise sd", ylabel="Share of the plane", ylim=(-0.04, 1.04))
    plots.letter(axes)
    plots.legend(figure)
    return figure


def _classes(ax, table, x, y, size=12):
    """Classes differ in fill and shape, which leaves the colours to the methods."""
    looks = {"Disc": {"color": "k", "linewidths": 0}}
    looks["Ring"] = {"marker": "s", "facecolors": "none", "edgecolors": "0.45", "linewidths": 0.6}
    for label, name in CLASSES.items():
        rows = table[table["label"] == label]
        ax.scatter(rows[x], rows[y], s=size, label=name, **looks[name])
