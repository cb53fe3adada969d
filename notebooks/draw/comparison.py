"""The figures of the comparison with other tools."""

import numpy as np
import pandas as pd

from gradlearn import plots

from ._marks import log_scale, reference_line, rows_of_methods

SELF_TUNED = "Self-tuned"


def one_problem(projections):
    """The samples of one problem on two directions, shaded by their responses: the true directions,
    and those of each fit, with its subspace error."""
    methods = projections.groupby("method", sort=False)
    figure, axes = plots.panels(1, len(methods), aspect=1.05, min_width=1.5)
    for ax, (method, rows) in zip(axes, methods, strict=True):
        dots = ax.scatter(rows["first"], rows["second"], 8, rows["y"].rank(pct=True), linewidths=0)
        title = method if method == "Truth" else f"{method}: {rows['error'].iloc[0]:.2f}"
        ax.set(title=title, xlabel="Direction 1", ylabel="Direction 2")
    figure.colorbar(dots, cax=ax.inset_axes((1.05, 0, 0.05, 1)), label="Response's quantile")
    plots.letter(axes)
    return figure


def subspaces(subspaces_errors):
    """Subspace error on the twelve main problems and, below the line, the eight further ones.
    (a) Means over the recorded data sets; the lowest of a row is underlined. (b) The self-tuned
    estimator beside each row's best peer, with 95% intervals."""
    figure, (a, b) = plots.panels(1, 2, aspect=1.1, min_width=3.4, width_ratios=[1.5, 1])
    means = subspaces_errors.pivot_table("error", "problem", "method", sort=False)
    a.imshow(means, cmap="Greys", vmin=0, vmax=2.5, aspect="auto")
    for (row, column), value in np.ndenumerate(means.round(2)):
        text = "" if np.isnan(value) else f"{value:.2f}"
        a.text(column, row, text, ha="center", va="center_baseline", fontsize="small")
        if value == means.iloc[row].round(2).min():
            a.hlines(row + 0.36, column - 0.35, column + 0.35, "k", linewidth=0.6)
    a.set_xticks(
        range(means.shape[1]), means.columns, rotation=35, rotation_mode="anchor", ha="right"
    )
    a.set_yticks(range(len(means)), means.index)
    a.set_title("Every method")

    shown = subspaces_errors[_is_best_peer(subspaces_errors) | ~_is_peer(subspaces_errors)]
    rows_of_methods(b, shown, "problem", "error")
    b.set(title="The best peer", xlabel="Subspace error", xlim=(-0.03, 1))
    n_main = subspaces_errors.query("set == 'main'")["problem"].nunique()
    for ax in (a, b):
        ax.axhline(n_main - 0.5, color="k", linewidth=0.6)
    plots.letter([a, b])
    plots.legend(figure)
    return figure


def fields(fields_errors):
    """Relative error of the gradient at new points: mean and 95% interval over the recorded data
    sets."""
    figure, ax = plots.panels(width=0.5, aspect=0.7)
    rows_of_methods(ax, fields_errors, "problem", "error")
    ax.set(xlabel="Gradient error", xlim=(0, None))
    plots.legend(figure)
    return figure


def tables(tables_errors):
    """Each method's held-out loss, divided by that of the table's best peer on the same split: the
    mean over the recorded splits, with a 95% interval for the self-tuned estimator. Every method is
    trained on at most 200 rows."""
    figure, axes = plots.panels(1, 2, aspect=0.85)
    for ax, (name, errors) in zip(axes, tables_errors.groupby("set", sort=False), strict=True):
        best = errors[_is_best_peer(errors)].set_index(["problem", "seed"])["error"]
        ratios = errors.join(best.rename("best"), on=["problem", "seed"]).eval(
            "ratio = error / best"
        )
        peers = ratios[ratios["method"] != SELF_TUNED]
        means = peers.groupby(["problem", "method"], sort=False, as_index=False)["ratio"].mean()
        own = ratios[ratios["method"] == SELF_TUNED]
        rows_of_methods(ax, pd.concat([own, means]), "problem", "ratio", spread=0.75)
        ax.set(title=name.capitalize(), xlabel="Loss over the best peer's")
        log_scale(ax.xaxis)
        reference_line(ax, 1, vertical=True)
    plots.letter(axes)
    plots.legend(figure)
    return figure


def cancer(cancer_errors):
    """(a) Five-fold error on each cancer set that was kept back, with all tuning inside the folds.
    (b, c) Each peer's error minus the self-tuned estimator's: mean and 95% interval over the
    sets."""
    figure, (a, b, c) = plots.panels(1, 3, aspect=1.0, min_width=2.2)
    errors = 100 * cancer_errors.pivot_table("error", ["set", "problem"], "method", sort=False)
    kept = errors.loc["kept back"]
    a.axline((0, 0), slope=1, color="0.6", linewidth=0.6, zorder=0)
    for peer in kept.columns.drop([SELF_TUNED, "Commonest class"]):
        look = plots.look(peer) | {"linestyle": "", "markersize": 3, "markeredgewidth": 0}
        a.plot(kept[peer], kept[SELF_TUNED], **look)
    a.set(title="Each set kept back", xlabel="Peer (%)", ylabel="Self-tuned (%)")
    for ax, name in ((b, "kept back"), (c, "development")):
        part = errors.loc[name].drop(columns="Commonest class")
        gaps = part.drop(columns=SELF_TUNED).sub(part[SELF_TUNED], axis=0)
        plots.intervals(ax, gaps.melt(), "value")
        ax.set(title=name.capitalize(), xlabel="Extra error (points)")
        reference_line(ax, 0, vertical=True)
    plots.letter([a, b, c])
    return figure


def controls(permuted_errors, spectra_errors):
    """Each mark is a data set. (a) Error with the labels permuted; marks well below the diagonal
    would be false signal. (b) The self-tuned estimator's error on a linear problem, divided by that
    of cross-validated ridge regression."""
    figure, (a, b) = plots.panels(1, 2, aspect=0.65)
    shuffled = 100 * permuted_errors.pivot_table("error", "problem", "method")
    a.axline((40, 40), slope=1, color="0.6", linewidth=0.6, zorder=0)
    for method in shuffled.columns.drop("Commonest class"):
        look = plots.look(method) | {"linestyle": ""}
        a.plot(shuffled["Commonest class"], shuffled[method], label=method, **look)
    a.set(title="Permuted labels", xlabel="Error of the commonest class (%)", ylabel="Error (%)")

    errors = spectra_errors.pivot_table("error", ["set", "problem"], "method")
    ratios = (errors[SELF_TUNED] / errors["Ridge"]).unstack("set")
    for place, (_, values) in enumerate(ratios.items()):
        look = plots.look(SELF_TUNED) | {"linestyle": ""}
        b.plot(place + np.linspace(-0.2, 0.2, len(values)), values, **look)
    b.set_xticks(range(ratios.shape[1]), ratios.columns.str.removeprefix("noise "))
    b.set(title="Collinear spectra", xlabel="Noise sd", ylabel="Error over ridge's")
    reference_line(b, 1)
    plots.letter([a, b])
    plots.legend(figure)
    return figure


def _is_peer(errors):
    """Mark the rows that are neither the self-tuned estimator's nor a reader's method's."""
    return (errors["method"] != SELF_TUNED) & errors.reindex(columns=["yours"])["yours"].isna()


def _is_best_peer(errors):
    """Mark the rows of the peer with each problem's lowest mean error."""
    means = errors[_is_peer(errors)].pivot_table("error", "problem", "method")
    return errors["method"] == errors["problem"].map(means.idxmin(axis=1))
