"""The figures of the chapter on what a fit costs."""

from gradlearn import plots

from ._marks import log_scale, log_ticks

COSTS = {"seconds": "CPU time (s)", "megabytes": "Peak memory (MB)"}


def same_answer(solutions):
    """Every partial derivative at {n_samples} samples.
    (a) One solver against the other. (b) Their difference."""
    figure, (a, b) = plots.panels(1, 2, width=0.75)
    look = plots.look("Matrix-free solve") | {"linestyle": "", "markersize": 2}
    a.axline((0, 0), slope=1, color="0.6", linewidth=0.6, zorder=0)
    a.plot(solutions["dense"], solutions["dense"] + solutions["difference"], **look)
    a.set(title="Derivatives", xlabel="Dense solve", ylabel="Matrix-free solve")
    b.plot(solutions["dense"], solutions["difference"].abs(), **look)
    b.set(title="Difference", xlabel="Dense solve", ylabel="Absolute difference", yscale="log")
    plots.letter([a, b])
    return figure


def solvers(solver_costs):
    """Time and memory against the number of samples (a, b) and of variables (c, d). Each mark is
    one of {n_seeds} data sets, and lines join the medians. The dense solve is not run beyond
    {largest_dense} samples."""
    figure, axes = plots.panels(2, 2, aspect=0.6)
    sweeps = [("n", "Samples", "p", "variables"), ("p", "Variables", "n", "samples")]
    for panels, (varied, label, fixed, noun) in zip(axes, sweeps, strict=True):
        costs = solver_costs[solver_costs["varied"] == varied]
        for ax, (cost, unit) in zip(panels, COSTS.items(), strict=True):
            _runs(ax, costs, varied, cost)
            ax.set(title=f"{costs[fixed].iloc[0]:,} {noun}", xlabel=label, ylabel=unit)
            log_scale(ax.yaxis)
            log_ticks(ax, costs[varied])
    plots.letter(axes)
    plots.legend(figure)
    return figure


def many_samples(fit_costs):
    """Whole default fits of ten variables. Each mark is one of {n_seeds} data sets, and lines join
    the medians."""
    figure, axes = plots.panels(1, 3)
    labels = COSTS | {"gradient_error": "Gradient error"}
    titles = ["Time", "Memory", "Accuracy"]
    for ax, title, (column, label) in zip(axes, titles, labels.items(), strict=True):
        _runs(ax, fit_costs, "n", column)
        ax.set(title=title, xlabel="Samples", ylabel=label, xscale="log")
        ax.xaxis.set_major_formatter("{x:,g}")
    log_scale(axes[0].yaxis)
    log_scale(axes[1].yaxis)
    axes[2].set_ylim(0, 1)
    plots.letter(axes)
    plots.legend(figure)
    return figure


def _runs(ax, table, x, y):
    for method, runs in table.groupby("method", sort=False):
        look = plots.look(method)
        ax.plot(runs.groupby(x)[y].median(), label=method, **look)
        ax.plot(runs[x], runs[y], alpha=0.4, markeredgewidth=0, **look | {"linestyle": ""})
