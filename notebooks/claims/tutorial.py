"""The claims of the tutorial, each with its test."""

import numpy as np

from gradlearn.compendium import Finding


def field_is_learned(errors, eigenvectors, n_seeds):
    means = errors.groupby(["variables", "method"])["error"].mean().unstack()
    leading = eigenvectors.query("direction == 1")[["u1", "u2"]].to_numpy()
    angle = np.degrees(np.arccos(min(abs(leading[0] @ leading[1]), 1)))
    few = means.iloc[0]
    yield Finding(
        "Noisy values are enough to learn a gradient field and its directions",
        f"With {means.index[0]} variables the learned gradient's relative error is "
        f"{few['Self-tuned']:.0%}, on average over {n_seeds} data sets. In the one drawn, the "
        f"leading direction is {angle:.1f}° from the true one.",
        holds=few["Self-tuned"] < 0.25 and angle < 10,
        baseline="The constant gradient of a linear regression has an error of "
        f"{few['Ridge']:.0%}.",
    )


def variables_are_found(errors, importances, n_features):
    means = errors.groupby(["variables", "method"])["error"].mean().unstack()
    shares = importances.query("variable <= 2").groupby("method")["share"].sum()
    many = means.iloc[-1]
    yield Finding(
        f"The self-tuned estimator finds the two variables among {n_features}, and their gradient",
        f"It gives them {shares['Self-tuned']:.0%} of the importance. Among {means.index[-1]} "
        f"variables its gradient's relative error is {many['Self-tuned']:.0%}.",
        holds=shares["Self-tuned"] > 0.9 and many["Self-tuned"] < 0.5 * many["Ridge"],
        baseline=f"One fit at default settings has an error of {many['Default fit']:.0%}, and "
        f"ridge regression {many['Ridge']:.0%}.",
        key=True,
    )
