"""The claims of the linear example, each with its test."""

from gradlearn.compendium import Finding

TAYLOR = "Taylor, logistic loss"


def relevant_variables(importances, noise):
    ranked = importances[importances["noise_sd"] == importances["noise_sd"].iloc[-1]]
    top = ranked.sort_values("share", ascending=False).groupby("method").head(40)
    found = top.groupby("method")["relevant"].sum()
    by_taylor, by_means = found[TAYLOR], found["Difference of means"]
    yield Finding(
        "The gradient picks out the relevant variables"
        + (", and so does the difference of the class means" if by_means >= by_taylor - 1 else ""),
        f"At noise sd {noise:g}, {by_taylor} of the Taylor fit's 40 leading variables are "
        f"relevant, and {found['Self-tuned']} of the self-tuned estimator's.",
        holds=by_taylor >= 38,
        baseline=f"The difference of means finds {by_means}.",
        published="The paper shows this in a figure, and gives no number.",
        key=True,
    )


def one_direction(spectrum, new_samples):
    share = spectrum["share"][0]
    wrong = ((new_samples["probability"] > 0.5) != (new_samples["label"] == 1)).sum()
    yield Finding(
        "One direction separates the classes",
        f"The first eigenvalue holds {share:.3%} of the trace, and {wrong} of {len(new_samples)} "
        "new samples are misclassified.",
        holds=share > 0.9 and wrong <= 0.02 * len(new_samples),
        published="The talk shows this in figures.",
    )


def labels_help(errors):
    means = errors.groupby(["noise_sd", "method"])["error"].mean().unstack()
    level = min(means.index[means["PCA"] > 20], default=means.index[-1])
    at = means.loc[level]
    yield Finding(
        "The labels help only once noise hides the classes from PCA",
        f"At noise sd {level:g} the Taylor fit errs on {at[TAYLOR]:.0f}% of new samples, and the "
        f"self-tuned estimator on {at['Self-tuned']:.0f}%.",
        holds=at[TAYLOR] < at["PCA"] and means["PCA"].iloc[0] < 1,
        baseline=f"PCA errs on {at['PCA']:.0f}% and shrinkage LDA on {at['Shrinkage LDA']:.0f}%; "
        f"at noise sd {means.index[0]:g}, PCA errs on {means['PCA'].iloc[0]:.0f}%.",
    )
