"""The claims of the chapter on self-tuning, each with its test."""

import numpy as np

from gradlearn.compendium import Finding


def one_fit(one_fit_errors):
    errors = one_fit_errors
    by_width = errors.query("varied == 'width'").pivot_table("gradient_error", "width", "method")
    by_p = errors.query("varied == 'p'").pivot_table("gradient_error", "p", "method")
    taylor, trapezoid = by_width["Taylor, squared loss"], by_width["Trapezoid"]
    yield Finding(
        "The trapezoid rule depends less on the width of the weights than the talk's rule",
        f"Over widths from {by_width.index[0]:g} to {by_width.index[-1]:g}, its error lies between "
        f"{trapezoid.min():.2f} and {trapezoid.max():.2f}.",
        holds=np.ptp(trapezoid) < np.ptp(taylor),
        baseline=f"The Taylor rule's lies between {taylor.min():.2f} and {taylor.max():.2f}.",
    )
    yield Finding(
        "Irrelevant variables defeat one fit, whichever rule it uses",
        f"The better rule's error grows from {by_p.iloc[0].min():.2f} with {by_p.index[0]} "
        f"variables to {by_p.iloc[-1].min():.2f} with {by_p.index[-1]}.",
        holds=by_p.iloc[-1].min() > 0.7,
    )


def recovery(derivatives):
    derivatives = derivatives.eval("miss = estimate - truth")
    squares = (derivatives[["miss", "truth"]] ** 2).groupby(derivatives["method"]).sum()
    error = np.sqrt(squares["miss"] / squares["truth"])
    relevant = derivatives.query("method == 'Self-tuned' and variable <= 3")
    covered = (relevant["miss"].abs() < 1.96 * relevant["sd"]).mean()
    yield Finding(
        "Learning the kernel recovers the gradient among irrelevant variables",
        f"On this data set the self-tuned estimator's error is {error['Self-tuned']:.2f}, and its "
        f"95% error bars hold {covered:.0%} of the relevant variables' derivatives.",
        holds=error["Self-tuned"] < error["Trapezoid"] / 2,
        baseline=f"One trapezoid fit's error is {error['Trapezoid']:.2f}.",
    )


def weights(candidate_weights):
    weights = candidate_weights.pivot_table("weight", "function", "candidate")
    suited = {
        "Linear": ["linear", "dense"],
        "Sum of curves": ["combined"],
        "Oblique wave": ["sparse", "dense", "rotated"],
        "Interaction": ["selected", "diagonal", "combined", "sparse", "rotated"],
    }
    shares = {name: weights.loc[name].reindex(kinds).sum() for name, kinds in suited.items()}
    yield Finding(
        "Most of the weight goes to candidates of the function's own form",
        f"They get at least {min(shares.values()):.0%} of it for each of the four functions. "
        "These candidates were counted: "
        + "; ".join(f"{', '.join(kinds)} ({name.lower()})" for name, kinds in suited.items())
        + ".",
        holds=min(shares.values()) > 0.5,
    )


def ablation(ablation_errors):
    errors = ablation_errors.pivot_table("error", "set", "method", sort=False)
    steps = errors.loc[:, :"Self-tuned"]
    gradients, directions = steps.loc["fields"], steps.loc["subspaces"]
    yield Finding(
        "Learning the kernel buys more than a better rule between samples",
        f"The gradient's mean error is {gradients['Taylor']:.2f} with the Taylor rule, "
        f"{gradients['Trapezoid']:.2f} with the trapezoid rule, "
        f"{gradients['Exact, one width']:.2f} with exact integration and "
        f"{gradients['Self-tuned']:.2f} with the whole model. The subspace error falls from "
        f"{directions['Taylor']:.2f} to {directions['Exact, one width']:.2f} with exact "
        f"integration, and to {directions['Self-tuned']:.2f} with the whole model.",
        holds=all(
            row["Exact, one width"] - row["Self-tuned"] > row["Taylor"] - row["Exact, one width"]
            for row in (gradients, directions)
        ),
        key=True,
    )
    uses = {
        "fields": "gradients",
        "subspaces": "directions",
        "numbers": "predicting numbers",
        "classes": "predicting classes",
    }
    rises = errors.filter(like="Without").div(errors["Self-tuned"], axis=0).rename(uses) - 1
    yield (
        "\n".join(
            f"- {version}, the mean error changes by "
            + ", ".join(f"{rise:+z.0%} for {use}" for use, rise in column.items())
            + "."
            for version, column in rises.items()
        )
    )
