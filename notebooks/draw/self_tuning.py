"""The figures of the chapter on self-tuning."""

from gradlearn import plots
from gradlearn.plots.methods import METHODS

from ._marks import log_ticks, reference_line

BENCHMARKS = {
    "fields": ("Gradients", "Extra gradient error"),
    "subspaces": ("Directions", "Extra subspace error"),
    "numbers": ("Predicting numbers", "Extra relative error"),
    "classes": ("Predicting classes", "Extra Brier score"),
}


def residuals(chord, one_fit_errors):
    """(a) Each rule's prediction of a function's value a step away, from its true slopes. (b, c)
    Relative error of the gradient from {n_samples} samples: mean and 95% interval over {n_seeds}
    data sets. The line at 1 is the error of a zero gradient."""
    figure, (a, b, c) = plots.panels(1, 3)
    for method, rule in chord.groupby("method", sort=False):
        a.plot(rule["step"], rule["value"], label=method, markevery=[-1], **plots.look(method))
    a.set(title="One pair of samples", xlabel="Step", ylabel="Predicted value")
    sweeps = {"width": ("Three variables", "Weights' width"), "p": ("More variables", "Variables")}
    for ax, (varied, (title, label)) in zip((b, c), sweeps.items(), strict=True):
        errors = one_fit_errors[one_fit_errors["varied"] == varied]
        plots.sweep(ax, errors, varied, "gradient_error")
        ax.set(title=title, xlabel=label, ylabel="Gradient error", ylim=(0, 1.1))
        log_ticks(ax, errors[varied])
        reference_line(ax, 1)
    plots.letter([a, b, c])
    plots.legend(figure)
    return figure


def recovery(derivatives):
    """Fitted against true partial derivatives at new points, from {n_samples} samples of
    {n_features} variables. The diagonal is a perfect fit."""
    figure, axes = plots.panels(1, 2, width=0.75, aspect=0.9, sharex=True, sharey=True)
    for ax, (method, rows) in zip(axes, derivatives.groupby("method", sort=False), strict=True):
        colour = plots.look(method)["color"]
        ax.axline((0, 0), slope=1, color="0.6", linewidth=0.6, zorder=0)
        ax.scatter(rows["truth"], rows["estimate"], 5, colour, linewidths=0, rasterized=True)
        ax.set(title=method, xlabel="True derivative", ylabel="Fitted derivative")
    plots.letter(axes)
    return figure


def weights(candidate_weights):
    """The weight of each kind of candidate in the average, for four functions of the same
    {n_samples} samples of {n_features} variables. An empty cell has a weight below 0.005."""
    figure, ax = plots.panels(width=0.5, aspect=0.8)
    table = candidate_weights.pivot_table("weight", "candidate", "function", sort=False).fillna(0)
    ax.imshow(table, cmap="Greys", vmin=0, vmax=2.5, aspect="auto")
    for (row, column), weight in table.reset_index(drop=True).stack().items():
        if weight >= 0.005:
            at = table.columns.get_loc(column), row
            ax.text(*at, f"{weight:.2f}", ha="center", va="center", fontsize="small")
    names = ["\n".join(name.rsplit(" ", 1)) for name in table.columns]
    ax.set_xticks(range(len(names)), names)
    ax.set_yticks(range(len(table)), table.index)
    ax.set(xlabel="Function", ylabel="Candidate")
    return figure


def ablation(ablation_errors):
    """Each version's error minus the self-tuned model's: mean and 95% interval over a benchmark's
    problems. Versions above the self-tuned model lead up to it, and those below lack one part."""
    figure, axes = plots.panels(2, 2, aspect=0.55)
    for ax, (name, (title, label)) in zip(axes.flat, BENCHMARKS.items(), strict=True):
        runs = ablation_errors[ablation_errors["set"] == name]
        errors = runs.pivot_table("error", "problem", "method", sort=False)
        plots.intervals(ax, errors.sub(errors["Self-tuned"], axis=0).melt(), "value", methods=False)
        for line in ax.lines:
            version = errors.columns[int(line.get_ydata()[0])]
            line.set_color(plots.look(version)["color"] if version in METHODS else "0.45")
        ax.set(title=title, xlabel=label)
        ax.grid(axis="y", color="0.92")
        reference_line(ax, 0, vertical=True)
    plots.letter(axes)
    return figure
