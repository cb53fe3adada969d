"""The claims of the chapter on the gradient's posterior, each with its test."""

from gradlearn.compendium import Finding


def coverage(gradient_coverage, summary_coverage, n_samples, n_features, n_wide_features):
    means = gradient_coverage.groupby(["p", "method"]).mean(numeric_only=True)
    narrow, wide = means.loc[n_features], means.loc[n_wide_features]
    posterior = gradient_coverage.query("p == @n_features and method == 'Posterior'")
    each = posterior.groupby("function")["relevant_variables"].mean()
    relevant = narrow["relevant_variables"]
    yield Finding(
        "The posterior's 90% intervals cover the gradient about as often as they claim, and the "
        "bootstrap's do not",
        f"With {n_samples} samples of {n_features} variables, they hold "
        f"{relevant['Posterior']:.0f}% of the relevant variables' derivatives, and "
        f"{each.min():.0f}% for the worst function, the {each.idxmin()}.",
        holds=85 <= relevant["Posterior"] <= 95 and relevant["Bootstrap"] < 80,
        baseline=f"The bootstrap's hold {relevant['Bootstrap']:.0f}%.",
        key=True,
    )
    yield Finding(
        "Among many irrelevant variables, the intervals for those are wider than they need be",
        f"With {n_wide_features} variables, coverage is "
        f"{wide.loc['Posterior', 'all_variables']:.0f}% over all of them and "
        f"{wide.loc['Posterior', 'relevant_variables']:.0f}% on the relevant ones.",
        holds=wide.loc["Posterior", "all_variables"] > 95,
        baseline=f"The bootstrap's is {wide.loc['Bootstrap', 'all_variables']:.0f}% and "
        f"{wide.loc['Bootstrap', 'relevant_variables']:.0f}%.",
    )
    summaries = summary_coverage.query("p == @n_features").groupby("quantity")["covered"]
    mean, error = summaries.mean(), summaries.sem()
    yield Finding(
        "Intervals for relevance and direction come within ten points of their nominal 90%",
        f"They cover {mean['Relevance']:.0f}% of the relevances, {mean['Loadings']:.0f}% of the "
        f"loadings and {mean['Angle']:.0f}% of the angles, with standard errors of up to "
        f"{error.max():.0f} points.",
        holds=mean.min() >= 80,
    )
    yield (
        "The posterior mean, which learns a width for each variable, has a relative error of "
        f"{narrow.loc['Posterior', 'gradient_error']:.2f} with {n_features} variables and "
        f"{wide.loc['Posterior', 'gradient_error']:.2f} with {n_wide_features}, where a default "
        f"fit has {narrow.loc['Bootstrap', 'gradient_error']:.2f} and "
        f"{wide.loc['Bootstrap', 'gradient_error']:.2f}."
    )
