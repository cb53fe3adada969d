"""The figures of the chapter on survival."""

import numpy as np
from matplotlib.lines import Line2D

from gradlearn import plots
from gradlearn.plots.answers import effect_curve
from gradlearn.plots.errors import intervals

LABELS = {
    "age": "Age (years)",
    "pnodes": "Positive lymph nodes",
    "progrec": "Progesterone receptor (fmol)",
}
STUDIES = {"GBSG2": (365.25, "Free of recurrence"), "Expression": (1, "Alive")}
FEWEST_AT_RISK = 10


def _line(method):
    return plots.look(method) | {"marker": ""}


def effects(curves, patients):
    """The effect of three variables on the log hazard in GBSG2. The self-tuned curve has a
    pointwise 95% band. Every curve averages zero over the patients, and a tick marks each value
    that occurs. The receptor's axis is logarithmic above 10, which bends the linear model's line.
    The regressions leave the panels at the extremes."""
    figure, axes = plots.panels(1, 3, aspect=1.05, sharey=True)
    for ax, (feature, rows) in zip(axes, curves.groupby("feature", sort=False), strict=True):
        for method, curve in rows.groupby("method", sort=False):
            if method == "Self-tuned":
                effect_curve(ax, curve, label=method, zorder=3, **_line(method))
            else:
                ax.plot(curve["value"], curve["effect"], label=method, **_line(method))
        values = patients.loc[patients["feature"] == feature, "value"]
        ax.vlines(values, 0, 0.03, transform=ax.get_xaxis_transform(), color="C6", linewidth=0.4)
        ax.set(xlabel=LABELS.get(feature, feature), ylabel="", ylim=(-2.2, 3.2))
        if feature == "progrec":
            ax.set_xscale("symlog", linthresh=10, linscale=0.5)
            ax.set_xticks([0, 10, 100, 1000], ["0", "10", "100", "1,000"])
            ax.set_xlim(-2, 1.2 * values.max())
    axes[0].set_ylabel("Log hazard ratio")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def directions(loadings, positions):
    """The first direction of risk in the expression study. (a) The second half of the patients,
    along the direction and along the principal component that the first half gives. (b) Each gene's
    weight in the direction, as learned from one half and from the other. (c) Each patient's
    position along those two directions. The dotted lines mark perfect agreement."""
    figure, (a, b, c) = plots.panels(1, 3, aspect=1)
    new = positions[(positions["half"] == 1) & positions["new"]]
    both = positions.pivot_table("risk", ["died", "patient"], "half")
    for died, label, colour, marker in [(False, "Censored", "C6", "o"), (True, "Died", "C1", "^")]:
        dots, rows = {"s": 8, "color": colour, "marker": marker, "lw": 0}, new[new["died"] == died]
        a.scatter(rows["risk"], rows["principal"], label=label, **dots)
        c.scatter(both.loc[died][1], both.loc[died][2], **dots)
    weights = loadings.pivot_table("risk", "gene", "half")
    b.scatter(weights[1], weights[2], s=3, color="C0", lw=0, alpha=0.6)
    a.set(title="New patients", xlabel="Direction of risk", ylabel="Principal component")
    for ax, title in {b: "Weights of genes", c: "Positions of patients"}.items():
        ax.axline((0, 0), slope=1, **plots.look("Truth"))
        ax.set(title=title, xlabel="From the first half", ylabel="From the second half")
    plots.letter([a, b, c])
    plots.legend(figure, markerscale=1.5)
    return figure


def prediction(risk_groups, concordances):
    """Each half of a study, predicted from the other. (a, c) Kaplan-Meier curves of the patients in
    the lowest, middle and highest third of predicted risk, from top to bottom. A curve ends when
    fewer than ten patients remain at risk. (b, d) The concordance, with a 95% interval from
    resampling the patients."""
    figure, axes = plots.panels(2, 2, aspect=0.62, min_width=3)
    handles = {}
    for (curves, scores), (study, (year, label)) in zip(axes, STUDIES.items(), strict=True):
        rows = risk_groups[risk_groups["study"] == study]
        rows = rows[rows["at_risk"] >= FEWEST_AT_RISK]
        for (method, _), curve in rows.groupby(["method", "third"], sort=False):
            years, shares = np.r_[0, curve["time"] / year], np.r_[1, curve["survival"]]
            curves.step(years, shares, where="post", **_line(method))
            handles[method] = Line2D([], [], label=method, **_line(method))
        curves.set(title=study, xlabel="Years", ylabel=label, ylim=(0, 1.02))
        rows = concordances[concordances["study"] == study]
        intervals(scores, rows, "concordance", low="low", high="high")
        scores.set(title=study, xlabel="Concordance", xlim=(0.5, 0.85))
    plots.letter(axes)
    plots.legend(figure, list(handles.values()))
    return figure
