"""The claims of the chapter on convergence, each with its test."""

import numpy as np

from gradlearn.compendium import Finding

from ._checks import equality


def equals_the_library(differences):
    claim = "The tangential gradient, written out in NumPy, equals the library's"
    yield equality(claim, differences, key=False)


def more_samples(errors_by_n):
    means = errors_by_n.groupby(["method", "d", "n"]).mean()
    function, gradient = (means[name].unstack("n") for name in ("function_error", "gradient_error"))
    falls = all(
        (errors.iloc[:, -1] < errors.iloc[:, 0] / 2).all() for errors in (function, gradient)
    )
    slopes = np.polyfit(np.log(gradient.columns), np.log(gradient.loc["Default fit"].T), 1)[0]
    last = gradient.iloc[:, -1]
    listed = last.map("{:.2f}".format).groupby("method").agg(", ".join)
    yield Finding(
        "The error falls with the number of samples, "
        "and kernel ridge regression does about as well",
        f"With {last.name} samples and d = {', '.join(map(str, last['Default fit'].index))}, "
        f"the gradient's error is {listed['Default fit']} for the default fit and "
        f"{listed['Taylor, squared loss']} for the talk's estimator.",
        holds=falls and (last["Kernel ridge"] / last["Default fit"]).between(0.67, 1.5).all(),
        baseline=f"Kernel ridge regression has {listed['Kernel ridge']}.",
        published="The talk gives the rate as a theorem, with no experiment.",
    )
    yield (
        f"The default fit's gradient errors have slopes from {slopes.min():.2f} to "
        f"{slopes.max():.2f} on these axes. A slope over so short a range is no asymptotic rate, "
        "and does not test the exponent $-1/d$: a larger $d$ starts from a larger error, and so "
        "can fall faster at first."
    )


def more_variables(errors_by_p):
    errors = errors_by_p.groupby(["case", "p", "d"])["gradient_error"].mean().unstack()
    along, cube = errors.loc["tangential"], errors.loc["cube"]
    relative = along / along.iloc[0]
    ends = [f"from {row.iloc[0]:.2f} to {row.iloc[-1]:.2f} at d = {d}" for d, row in along.items()]
    yield Finding(
        "The tangential gradient's error depends on the manifold's dimension, not on the number "
        "of variables",
        f"Between {along.index[0]:,} and {along.index[-1]:,} variables it goes {', '.join(ends)}.",
        holds=relative.stack().between(0.67, 1.25).all() and (np.diff(along, axis=1) > 0).all(),
        baseline=f"On samples that fill the cube it is never below {cube.min().min():.2f}.",
        published="The talk gives this as a theorem, with no experiment.",
        key=True,
    )
