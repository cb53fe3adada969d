"""The figures of the linear example."""

from gradlearn import plots


def relevance(samples, importances, outer_product):
    """The variables that matter, at noise sd {low_noise} (a–c) and {noise} (d–f). (a, d) The
    training samples, class −1 first. (b, e) Each variable's share of the outer product's trace;
    the 40 relevant variables are shaded. (c, f) The Taylor fit's outer product, over its trace."""
    figure, axes = plots.panels(2, 3)
    levels = samples["noise_sd"].unique()
    for (data, shares, product), level in zip(axes, levels[[0, -1]], strict=True):
        _matrix(data, samples[samples["noise_sd"] == level], "sample", "variable")
        data.set(title=f"Data, noise sd {level:g}", xlabel="Variable", ylabel="Sample")

        at_level = importances[importances["noise_sd"] == level]
        at_level = at_level[at_level["method"] != "Difference of means"]
        for method, rows in at_level.groupby("method", sort=False):
            size = {"Taylor, logistic loss": 4.5, "Self-tuned": 1.8}.get(method, 3)
            look = plots.look(method) | {"linestyle": "", "markersize": size, "markeredgewidth": 0}
            shares.plot(rows["variable"], rows["share"], label=method, **look)
        whole_height = {"transform": shares.get_xaxis_transform(), "color": "0.92", "zorder": 0}
        shares.fill_between(rows["variable"], 0, 1, where=rows["relevant"], **whole_height)
        shares.set(title="Importance", xlabel="Variable", ylabel="Share of the trace")

        _matrix(product, outer_product[outer_product["noise_sd"] == level], "row", "column")
        product.set(title="Outer product", xlabel="Variable", ylabel="Variable")
    plots.letter(axes)
    plots.legend(figure, markerscale=1.5)
    return figure


def projection(spectrum, new_samples):
    """The Taylor fit's directions. (a) The eigenvalues of its outer product. (b) New samples on the
    first two directions, drawn to one scale. (c) Their predicted probabilities."""
    figure, (a, b, c) = plots.panels(1, 3)
    a.plot(spectrum["direction"], spectrum["share"], **plots.look("Taylor, logistic loss"))
    a.set(title="Eigenvalues", xlabel="Direction", ylabel="Share of the trace", yscale="log")
    a.minorticks_off()
    classes = new_samples["label"].map({-1: "Class −1", 1: "Class +1"})
    plots.projection(b, new_samples[["first", "second"]], classes, s=8)
    b.set_title("New samples")
    b.set_aspect("equal", adjustable="datalim")
    plots.projection(c, new_samples[["first", "probability"]], classes, s=8)
    c.set(title="Probabilities", ylabel="P(class +1)", ylim=(-0.03, 1.03))
    plots.letter([a, b, c])
    plots.legend(figure, c.collections, sorted(set(classes)), markerscale=1.5)
    return figure


def noise(errors):
    """Test error from one direction as the noise grows: mean and 95% interval over {n_seeds}
    simulated data sets."""
    figure, ax = plots.panels(width=0.5, aspect=0.72)
    plots.sweep(ax, errors, "noise_sd", "error").set(xlabel="Noise sd", ylabel="Test error (%)")
    plots.legend(figure)
    return figure


def _matrix(ax, table, row, column):
    matrix = table.pivot_table(index=row, columns=column, values="value")
    rows, columns = matrix.shape
    plots.heatmap(ax, matrix, aspect="auto", extent=(0.5, columns + 0.5, rows + 0.5, 0.5))
