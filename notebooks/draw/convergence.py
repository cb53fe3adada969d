"""The figures of the chapter on convergence."""

import numpy as np

from gradlearn import plots

from ._marks import log_scale, log_ticks, reference_line

ERRORS = {"function_error": "Function error", "gradient_error": "Gradient error"}
SHORTENING = 6  # of the arrows, against the radius of the circle
CASES = {
    "tangential": "Manifold, tangential part",
    "whole": "Manifold, whole gradient",
    "cube": "Filled cube",
}


def two_gradients(exact_arrows):
    """The gradients of two functions that are equal on the circle. Each coloured arrow is the part
    of the grey one that lies along the circle."""
    functions = exact_arrows.groupby("source", sort=False)
    options = {"width": 0.37 * len(functions), "sharex": True, "sharey": True, "squeeze": False}
    figure, axes = plots.panels(1, len(functions), aspect=1.0, **options)
    for ax, (name, arrows) in zip(axes.flat, functions, strict=True):
        _on_circle(ax, arrows, f"Gradient of {name}")
    plots.letter(axes)
    plots.legend(figure)
    return figure


def learned(learned_arrows):
    """The talk's estimator, from {n_on_circle} noisy samples on the circle. (a) The learned
    gradient and its tangential part. (b) Their components along the circle and across it."""
    figure, (a, b) = plots.panels(1, 2, width=0.9, aspect=0.85)
    _on_circle(a, learned_arrows[learned_arrows["source"] == "Learned"], "Learned gradient")
    arrows = learned_arrows.eval("along = x1 * g2 - x2 * g1").eval("across = x1 * g1 + x2 * g2")
    arrows["u"] = np.arctan2(arrows["x2"], arrows["x1"]) % (2 * np.pi)
    whole = arrows[arrows["part"] == "Ambient"]
    truth = arrows[arrows["source"] == "Truth"]
    b.plot(truth["u"], truth["along"], "k:", label="True, along")
    b.plot(whole["u"], whole["along"], "o", color="C0", label="Learned, along")
    b.plot(whole["u"], whole["across"], "s-", color="C1", linewidth=0.6, label="Learned, across")
    b.set(title="Components", xlabel="Angle u", ylabel="Slope")
    reference_line(b, 0)
    plots.letter([a, b])
    plots.legend(figure)
    return figure


def _on_circle(ax, arrows, title):
    turn = np.linspace(0, 2 * np.pi, 200)
    ax.plot(np.cos(turn), np.sin(turn), color="black", linewidth=0.5, zorder=0)
    look = {"scale_units": "xy", "scale": SHORTENING, "width": 0.007, "minlength": 0}
    for part, colour in {"Ambient": "0.6", "Tangential": "C0"}.items():
        x1, x2, g1, g2 = arrows.loc[arrows["part"] == part, ["x1", "x2", "g1", "g2"]].T.to_numpy()
        ax.quiver(x1, x2, g1, g2, color=colour, label=part, **look)
        ax.update_datalim(np.c_[x1 + g1 / SHORTENING, x2 + g2 / SHORTENING])
    ax.autoscale_view()
    ax.set(title=title, xlabel="x₁", ylabel="x₂", aspect="equal")


def samples(errors_by_n):
    """Relative error of the function and of its tangential gradient, on manifolds of dimension $d$
    among {n_features} variables: mean and 95% interval over {n_seeds} data sets."""
    manifolds = errors_by_n.groupby("d")
    figure, axes = plots.panels(2, len(manifolds), aspect=0.85, sharey="row", squeeze=False)
    for panels, (error, label) in zip(axes, ERRORS.items(), strict=True):
        for ax, (d, errors) in zip(panels, manifolds, strict=True):
            plots.sweep(ax, errors, "n", error)
            ax.set(title=f"d = {d}", xlabel="Samples", ylabel=label)
            log_ticks(ax, errors["n"])
    for ax in axes.flat:
        log_scale(ax.yaxis)
    plots.letter(axes)
    plots.legend(figure)
    return figure


def variables(errors_by_p):
    """Relative error of a default fit's gradient from {n_samples} samples: mean and 95% interval
    over {n_seeds} data sets. The line at 1 is the error of a zero gradient. (a) The part that the
    theorem covers. (b) With the part normal to the manifold. (c) Without a manifold."""
    figure, axes = plots.panels(1, 3, sharey=True)
    for ax, (case, title) in zip(axes, CASES.items(), strict=True):
        errors = errors_by_p[errors_by_p["case"] == case]
        errors = errors.assign(d=errors["d"].map("d = {}".format))
        plots.sweep(ax, errors, "p", "gradient_error", "d", methods=False)
        ax.set(title=title, xlabel="Variables", ylabel=ERRORS["gradient_error"])
        log_ticks(ax, errors["p"])
        reference_line(ax, 1)
    for ax in axes.flat:
        log_scale(ax.yaxis)
    plots.letter(axes)
    plots.legend(figure)
    return figure
