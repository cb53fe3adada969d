"""The figures of the chapter on related tasks."""

from gradlearn import plots

from ._marks import rows_of_methods, write_entries

SHARE = "Tasks' own share q"


def tasks(task_relevance):
    """The root mean square of each partial derivative, for four tasks of {n_per_task} samples each
    at $q$ = {shown_share}."""
    figure, axes = plots.panels(1, 2, aspect=0.5)
    top = task_relevance[["truth", "relevance"]].max(axis=None)
    for ax, column, title in zip(axes, ["truth", "relevance"], ["Truth", "Joint fit"], strict=True):
        matrix = task_relevance.pivot_table(index="task", columns="variable", values=column)
        extent = (0.5, matrix.shape[1] + 0.5, len(matrix) + 0.5, 0.5)
        image = ax.imshow(matrix, aspect="auto", vmin=0, vmax=top, extent=extent)
        ax.set(title=title, xlabel="Variable", ylabel="Task")
        ax.set(xticks=matrix.columns, yticks=matrix.index)
    figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label="Relevance")
    plots.letter(axes)
    return figure


def simulation(simulation_errors):
    """Four simulated tasks of {n_per_task} samples each. (a) Relative error of the gradient: mean
    and 95% interval over {n_seeds} data sets. (b) The same at $q$ = {shown_share}, beside
    a self-tuned fit of one task. (c) The sharing that cross-validation chose; a larger mark is a
    more frequent choice."""
    figure, (a, b, c) = plots.panels(1, 3, min_width=2.1)
    swept = simulation_errors.dropna(subset="sharing")
    plots.sweep(a, swept, "own_share", "gradient_error")
    a.set(title="Equal to unrelated tasks", xlabel=SHARE, ylabel="Gradient error")

    shown = simulation_errors.loc[simulation_errors["sharing"].isna(), "own_share"].iloc[0]
    plots.intervals(b, simulation_errors[simulation_errors["own_share"] == shown], "gradient_error")
    b.set(title=f"At q = {shown:g}", xlabel="Gradient error")

    joint = swept[swept["method"] == "Multi-task"]
    counts = joint.groupby(["own_share", "sharing"]).size()
    areas = 70 * counts / joint["repeat"].nunique()
    c.scatter(*zip(*counts.index, strict=True), areas, plots.look("Multi-task")["color"])
    c.set(title="The sharing chosen", xlabel=SHARE, ylabel="Sharing s", ylim=(-0.1, 1.1))

    plots.letter([a, b, c])
    plots.legend(figure)
    return figure


def prostate(prostate_scores, prostate_cosines):
    """(a) Held-out squared error of the −1 and +1 codes, in {n_folds} folds: mean and 95% interval
    over the cases. (b) Cosines between the transitions' mean gradients, in separate fits to all
    samples."""
    figure, (a, b) = plots.panels(1, 2, aspect=0.68, width_ratios=[1.4, 1])
    names = {name: name.replace(" to ", " to\n") for name in prostate_cosines["first"]}
    scores = prostate_scores.assign(loss=lambda rows: (rows["score"] - rows["code"]) ** 2)
    cases = scores.groupby(["method", "transition", "group"], sort=False)["loss"].mean()
    cases = cases.reset_index().set_index("transition").loc[list(names)].rename(names)
    rows_of_methods(a, cases.reset_index(), "transition", "loss")
    a.set(title="Held-out error", xlabel="Mean squared error", xlim=(0, None))

    cosines = prostate_cosines.pivot_table("cosine", "first", "second", sort=False)
    plots.heatmap(b, cosines, names.values(), label="Cosine", limit=1).set_title("Mean gradients")
    write_entries(b, cosines, 1)
    plots.letter([a, b])
    plots.legend(figure)
    return figure
