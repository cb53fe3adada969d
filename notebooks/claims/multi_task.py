"""The claims of the chapter on related tasks, each with its test."""

from gradlearn.compendium import Finding


def simulation(simulation_errors, shown_share):
    errors = simulation_errors
    at = errors[errors["own_share"] == shown_share].pivot_table(
        "gradient_error", "repeat", "method"
    )
    means = errors.pivot_table("gradient_error", "own_share", "method")
    mean, extremes = at.mean(), ["Separate fits", "Pooled fit"]
    wins = (at["Multi-task"] < at[extremes].min(axis=1)).sum()
    yield Finding(
        "A joint fit of related tasks beats both separate and pooled fits",
        f"At q = {shown_share:g} its gradient's error is {mean['Multi-task']:.2f}, the lowest of "
        f"the three on {wins} of {len(at)} data sets.",
        holds=mean["Multi-task"] < mean[extremes].min()
        and (means["Multi-task"] < 1.1 * means[extremes].min(axis=1)).all(),
        baseline=f"Separate fits have {mean['Separate fits']:.2f} and the pooled fit "
        f"{mean['Pooled fit']:.2f}.",
        key=True,
    )
    lead = at["Self-tuned"] - at["Multi-task"]
    if abs(lead.mean()) < 2 * lead.sem():
        gain = "about as much as"
    else:
        gain = "more than" if lead.mean() < 0 else "less than"
    yield Finding(
        f"Learning which variables to ignore gains {gain} sharing",
        "Fitted to one task alone, the self-tuned estimator has an error of "
        f"{mean['Self-tuned']:.2f}. That differs from the joint fit's by {lead.mean():+.2f}, with "
        f"standard error {lead.sem():.2f}.",
        holds=mean["Self-tuned"] < mean["Separate fits"],
    )


def prostate(prostate_scores, prostate_cosines):
    scores = prostate_scores.eval("loss = (score - code) ** 2")
    cases = scores.pivot_table("loss", "group", "method")
    mean, gain = cases.mean(), cases["Separate fits"] - cases["Multi-task"]
    cosines = prostate_cosines.query("first != second")["cosine"]
    yield Finding(
        "Sharing does not help across the stages of prostate cancer",
        f"The joint fit's held-out squared error is {mean['Multi-task']:.2f}. Its gain over "
        f"separate fits is {gain.mean():.3f}, with standard error {gain.sem():.3f}.",
        holds=gain.mean() < 2 * gain.sem() and cosines.max() < 0.2,
        baseline=f"Separate fits have {mean['Separate fits']:.2f}, ridge regression "
        f"{mean['Ridge']:.2f} and the pooled fit {mean['Pooled fit']:.2f}.",
        key=True,
    )
