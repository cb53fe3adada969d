"""The figures of the chapter on concrete."""

import numpy as np

from gradlearn import plots
from gradlearn.plots.answers import effect_curve, interaction_strengths

NAMES = {"fly_ash": "fly ash", "coarse": "coarse aggregate", "fine": "fine aggregate"}


def _label(feature, gap=" "):
    unit = "days" if feature == "age" else "kg/m³"
    return f"{NAMES.get(feature, feature).capitalize()}{gap}({unit})"


def accuracy(predictions):
    """Predicted against measured strength for recipes that were held out: (a) the self-tuned
    model, (b) ridge regression. The dotted line marks a perfect prediction."""
    figure, axes = plots.panels(1, 2, width=0.75, aspect=1, sharex=True, sharey=True)
    for ax, method in zip(axes, ["Self-tuned", "Ridge"], strict=True):
        rows, look = predictions[predictions["method"] == method], plots.look(method)
        ax.plot("measured", "predicted", data=rows, **look | {"linestyle": ""}, ms=2.5, alpha=0.7)
        ax.axline((40, 40), slope=1, **plots.look("Truth"))
        ax.set(title=method, xlabel="Measured (MPa)", ylabel="Predicted (MPa)")
    plots.letter(axes)
    return figure


def effects(curves):
    """The accumulated local effect of each variable on strength, with a pointwise 95% band. Each
    curve averages zero over the training rows, and the ticks mark the edges of its bins."""
    figure, axes = plots.panels(2, 4, aspect=1.05, sharey=True)
    for ax, (feature, curve) in zip(axes.flat, curves.groupby("feature", sort=False), strict=False):
        effect_curve(ax, curve).set(xlabel=_label(feature, "\n"), ylabel="Effect (MPa)")
        floor = ax.get_xaxis_transform()
        ax.vlines(curve["value"], 0, 0.04, transform=floor, color="C6", linewidth=0.5)
    return figure


def interactions(pairs, split_curves):
    """(a) The eight strongest pairs. (b) The effect of one variable of the strongest pair, in the
    lowest and in the highest fifth of the other, with 95% bands. Each curve is centred on its own
    rows."""
    figure, (a, b) = plots.panels(1, 2, aspect=0.65, min_width=3)
    interaction_strengths(a, pairs.replace(NAMES), top=8).set(xlabel="Strength of the pair (MPa²)")
    ends = split_curves.groupby("rows", sort=False)
    for (rows, curve), colour, dashes in zip(ends, ["C0", "C1"], ["-", "--"], strict=True):
        effect_curve(b, curve, color=colour, linestyle=dashes, label=rows.replace("_", " "))
    b.set(xlabel=_label(split_curves["feature"].iloc[0]), ylabel="Effect (MPa)")
    b.legend()
    plots.letter([a, b])
    return figure


def prescriptions(changes, checks):
    """Prescriptions for {gain} MPa more at 28 days, for held-out mixtures. (a) The changes
    when every ingredient may vary. (b) The gain according to a second model, fitted to other
    recipes; the dotted line marks what was asked for. Boxes span the middle half of the mixtures,
    and whiskers nine in ten."""
    figure, (a, b) = plots.panels(1, 2, aspect=0.65, min_width=3)
    _boxes(a, changes[changes["plan"] == "All ingredients"].replace(NAMES), "ingredient", "change")
    a.axvline(0, color="0.8", linewidth=0.6)
    a.set(xlabel="Prescribed change (kg/m³)")
    _boxes(b, checks, "plan", "second_opinion")
    b.axvline(checks["promised"].median(), **plots.look("Truth"))
    b.set(xlabel="Gain by the second model (MPa)")
    b.set_xlim(left=min(0, b.get_xlim()[0]))
    plots.letter([a, b])
    return figure


def _boxes(ax, table, by, value):
    groups = table.groupby(by, sort=False)[value]
    low, first, median, third, high = (groups.quantile(q) for q in (0.05, 0.25, 0.5, 0.75, 0.95))
    rows = np.arange(len(median))
    ax.hlines(rows, low, high, color="C0", linewidth=0.8)
    ax.hlines(rows, first, third, color="C0", linewidth=6)
    ax.plot(median, rows, "|", color="C7", markersize=9)
    ax.set_yticks(rows, median.index.str.capitalize())
    ax.set_ylim(len(rows) - 0.4, -0.6)
