"""The figures of the chapter on unlabelled samples."""

from gradlearn import plots

from ._marks import log_ticks, rows_of_methods

ERRORS = {"function_error": "Function", "gradient_error": "Gradient along the roll"}


def filled_in(roll_samples):
    """(a) The {n_roll} samples of a roll from above, shaded by their responses. The ringed ones
    were given and the others filled in. (b) The fitted and the true slope along the
    roll, at each sample. The default fit sees only the labelled samples."""
    figure, axes = plots.panels(1, 2, width=0.8, aspect=0.85)
    shading = {"c": "y", "cmap": plots.diverging(), "vmin": -1.2, "vmax": 1.2}
    ax, given = axes[0], roll_samples[roll_samples["labelled"]]
    dots = ax.scatter("x1", "x3", 7, data=roll_samples, linewidths=0, label="_", **shading)
    ax.scatter("x1", "x3", 22, data=given, linewidths=0.7, edgecolors="k", label="_", **shading)
    ax.set(title="Filled-in responses", xlabel="x₁", ylabel="x₃", aspect="equal")
    figure.colorbar(dots, cax=ax.inset_axes((1.04, 0, 0.05, 1)), label="y", ticks=[-1, 0, 1])
    ax = axes[1]
    for column, method in {"slope": "Semi-supervised", "slope_alone": "Default fit"}.items():
        look = plots.look(method) | {"linestyle": "", "markersize": 2, "markeredgewidth": 0}
        ax.plot(roll_samples["u"], roll_samples[column], label=method, **look)
    ax.plot(
        "u", "true_slope", data=roll_samples.sort_values("u"), label="Truth", **plots.look("Truth")
    )
    ax.set(title="Slope along the roll", xlabel="Position, from the centre", ylabel="Slope")
    plots.letter(axes)
    plots.legend(figure, markerscale=2)
    return figure


def roll(roll_errors):
    """Relative errors at new points of the roll: mean and 95% interval over {n_seeds} data sets of
    {n_roll} samples. The default fit sees only the labelled samples."""
    figure, axes = plots.panels(1, 2, width=0.8, aspect=0.8)
    for ax, (error, title) in zip(axes, ERRORS.items(), strict=True):
        plots.sweep(ax, roll_errors, "labelled", error)
        ax.set(title=title, xlabel="Labelled samples", ylabel="Relative error", ylim=(0, None))
        log_ticks(ax, roll_errors["labelled"])
    plots.letter(axes)
    plots.legend(figure)
    return figure


def digits(digit_errors):
    """Error on MNIST's test images, from {n_images} training images of which few are labelled: mean
    and 95% interval over {n_seeds} draws. The default fit and logistic regression see only the
    labelled images."""
    pairs = digit_errors.groupby("pair", sort=False)
    figure, axes = plots.panels(1, len(pairs), aspect=0.55, squeeze=False)
    for ax, (pair, errors) in zip(axes[0], pairs, strict=True):
        rows_of_methods(ax, errors, "labelled", "error", spread=0.8)
        ax.set(title=pair, xlabel="Test error (%)", ylabel="Labels of each digit", xlim=(0, None))
    plots.letter(axes)
    plots.legend(figure)
    return figure
