"""The claims of the chapter on what a fit costs, each with its test."""

import numpy as np

from gradlearn.compendium import Finding

COSTS = ["seconds", "megabytes"]


def exponent(table, method, size, cost):
    """The power of the size that the cost follows, between the two largest sizes."""
    medians = table[table["method"] == method].groupby(size)[cost].median().iloc[-2:]
    return np.polyfit(np.log(medians.index), np.log(medians.clip(1e-6)), 1)[0]


def solvers(solver_costs, n_features):
    costs = solver_costs
    by_n, by_p = costs[costs["varied"] == "n"], costs[costs["varied"] == "p"]
    n = by_n.loc[by_n["method"] == "Dense solve", "n"].max()
    at = by_n[by_n["n"] == n].groupby("method")[COSTS].median()
    ratio = at.loc["Dense solve"] / at.loc["Matrix-free solve"]
    free, dense = (
        [exponent(by_n, method, "n", cost) for cost in COSTS]
        for method in ("Matrix-free solve", "Dense solve")
    )
    yield Finding(
        "The matrix-free solve gives the talk's estimate in a fraction of the time and memory",
        f"On up to {n} samples of {n_features:,} variables, the two gradients differ by at most "
        f"{costs['difference'].max():.0e}. The matrix-free solve's"
        f" time grows as n to the power {free[0]:.1f}, and its "
        f"memory to the power {free[1]:.1f}.",
        holds=ratio.min() > 5 and costs["difference"].max() < 1e-6,
        baseline=f"The dense solve's powers are {dense[0]:.1f} and {dense[1]:.1f}.",
        published="The talk gives O(n⁶) time and O(pn) memory.",
        key=True,
    )
    free, pca = (
        [exponent(by_p, m, "p", cost) for cost in COSTS] for m in ("Matrix-free solve", "PCA")
    )
    yield Finding(
        "The cost is at most linear in the number of variables",
        f"Up to {by_p['p'].max():,} variables, time grows as p to the power {free[0]:.1f} and "
        f"memory to the power {free[1]:.1f}.",
        holds=max(free) < 1.25,
        baseline=f"PCA's powers are {pca[0]:.1f} and {pca[1]:.1f}.",
        published="The talk gives O(n²p + n³) time and O(pn) memory for the projection.",
    )


def landmarks(fit_costs):
    fits = fit_costs
    landmarks, pairs = (
        [exponent(fits, m, "n", cost) for cost in COSTS] for m in ("Landmarks", "All pairs")
    )
    errors = fits.pivot_table("gradient_error", "n", "method").dropna().iloc[-1]
    yield Finding(
        "With landmarks the cost is linear in the number of samples, and little accuracy is lost",
        f"Up to {fits['n'].max():,} samples, time grows as n to the power {landmarks[0]:.1f} and "
        f"memory to the power {landmarks[1]:.1f}. With {errors.name:,} samples the gradient's "
        f"relative error is {errors['Landmarks']:.2f}.",
        holds=max(landmarks) < 1.25 and errors["Landmarks"] < 1.1 * errors["All pairs"],
        baseline=f"With all pairs the powers are {pairs[0]:.1f} and {pairs[1]:.1f}, and the error "
        f"is {errors['All pairs']:.2f}.",
    )
