"""The claims of the chapter on noise on and off the manifold, each with its test."""

from gradlearn.compendium import Finding


def projection(errors):
    means = errors.pivot_table("gradient_error", ["kind", "level"], "method")
    off, along = means.loc["off the manifold"], means.loc["along the manifold"]
    level = off.index[len(off) // 3]
    yield Finding(
        "Projecting on estimated tangents removes most of the gradient's error near a manifold",
        f"With noise of size {level:g} off the manifold, the relative error is "
        f"{off.loc[level, 'Estimated tangents']:.2f}.",
        holds=(off["Estimated tangents"] < off["No projection"] / 2).loc[:level].all(),
        baseline=f"It is {off.loc[level, 'No projection']:.2f} without a projection, and "
        f"{off.loc[level, 'True tangents']:.2f} with the true tangents.",
        key=True,
    )
    far = off.iloc[-1]
    yield Finding(
        "Far from the manifold, the estimated tangents are of no use",
        f"At level {far.name:g} the error is {far['Estimated tangents']:.2f} with them.",
        holds=far["Estimated tangents"] > 0.8,
        baseline=f"It is {far['No projection']:.2f} without a projection, and "
        f"{far['True tangents']:.2f} with the true tangents.",
    )
    yield Finding(
        "Even the true tangents cannot repair noise along the manifold",
        f"At level {along.index[-1]:g} the error is {along['Estimated tangents'].iloc[-1]:.2f} "
        f"with estimated tangents, and {along['True tangents'].iloc[-1]:.2f} with the true ones.",
        holds=along["True tangents"].iloc[-1] > 0.8,
        baseline="A gradient of zero has an error of 1.",
    )


def dimension_is_found(spectra, n_seeds, dimension):
    fits = spectra.query("axis == 1")
    right = (fits["dimension"] == dimension).groupby(fits["level"]).sum()
    counts = ", ".join(f"{count} at level {level:g}" for level, count in right.items())
    yield Finding(
        "The manifold's dimension is found until the noise hides it",
        f"Of {n_seeds} data sets, the number with the right dimension is {counts}.",
        holds=right.iloc[0] == n_seeds and right.is_monotonic_decreasing,
    )
