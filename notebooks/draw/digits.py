"""The figures of the handwritten digits."""

import numpy as np

from gradlearn import plots

from ._images import image, mosaic, sign_bar


def samples(examples):
    """Some of the training images."""
    rows = [
        [image(pixels, "ink") for _, pixels in of_digit.groupby("image")]
        for _, of_digit in examples.groupby("digit")
    ]
    count = min(map(len, rows))
    figure, ax = plots.panels(aspect=2.1 / count, min_width=1)
    ax.imshow(np.block([row[:count] for row in rows]), cmap="gray_r")
    ax.set_axis_off()
    return figure


def directions(loadings):
    """The three leading directions from {n_train} images, and each pixel's importance: its share of
    the outer product's trace or, for PCA, of the variance. Each image is on its own scale."""
    columns = ["direction_1", "direction_2", "direction_3", "importance"]
    methods = loadings.groupby("method", sort=False)
    figure, ax = plots.panels(width=0.7, aspect=0.05 + 0.19 * len(methods))
    tiles = [[image(pixels, column) for column in columns] for _, pixels in methods]
    names = [name.replace(", ", ",\n") for name, _ in methods]
    mosaic(ax, tiles, names, ["1", "2", "3", "Importance"], crop=0).set_xlabel("Direction", x=0.375)
    sign_bar(ax)
    return figure


def projection(test_images):
    """All the test images, on two directions learned from {n_train} training images."""
    methods = test_images.groupby("method", sort=False)
    figure, axes = plots.panels(1, len(methods), aspect=0.9, squeeze=False)
    for ax, (method, rows) in zip(axes.flat, methods, strict=True):
        digits = "Digit " + rows["digit"].astype(str)
        plots.projection(ax, rows[["first", "second"]], digits, s=3, alpha=0.6, rasterized=True)
        ax.set_title(method)
    plots.letter(axes)
    plots.legend(figure, ax.collections, sorted(set(digits)), markerscale=3)
    return figure


def errors(errors):
    """Test error of five nearest neighbours (a) on one direction, as the training set grows, and
    (b) on more directions from {n_train} images. Means and 95% intervals over {n_draws} training
    sets."""
    figure, (a, b) = plots.panels(1, 2, aspect=0.75)
    plots.sweep(a, errors[errors["directions"] == 1], "images", "error")
    sizes = errors["images"].unique()
    a.set(title="One direction", xlabel="Training images", xscale="log")
    a.set_xticks(sizes, sizes)
    several = errors.groupby("images")["directions"].transform("nunique")
    at_size = errors[several == several.max()]
    plots.sweep(b, at_size, "directions", "error")
    b.set(
        title="More directions", xlabel="Directions allowed", xticks=at_size["directions"].unique()
    )
    means = errors.groupby(["images", "directions", "method"])["error"].mean()
    for ax in (a, b):
        limits = (0.5 * max(means.min(), 0.1), 1.7 * means.max())
        ax.set(ylabel="Test error (%)", yscale="log", ylim=limits)
        ax.yaxis.get_major_locator().set_params(subs=[1, 2, 5])
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    plots.letter([a, b])
    plots.legend(figure)
    return figure


def all_images(large_direction, large_errors):
    """Training on all the images. (a) The self-tuned estimator's first direction. (b) Each
    classifier's test error, with Wilson's 95% interval."""
    figure, (a, b) = plots.panels(1, 2, width=0.9, aspect=0.62, width_ratios=[1, 1.3])
    plots.heatmap(a, image(large_direction, "weight"))
    a.set(title="Direction 1", xticks=[], yticks=[])
    low, high = plots.wilson(large_errors["wrong"], large_errors["tested"])
    percent = large_errors.assign(
        error=100 * large_errors["wrong"] / large_errors["tested"], low=100 * low, high=100 * high
    )
    plots.intervals(b, percent, "error", low="low", high="high")
    b.set(title=f"{large_errors['images'][0]:,} training images", xlabel="Test error (%)")
    b.set_xlim(left=0)
    plots.letter([a, b])
    return figure
