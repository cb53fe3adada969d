"""The claims of the circles, each with its test."""

from gradlearn.compendium import Finding


def plane_is_found(spectrum, errors, noise):
    plane = spectrum.query("direction <= 2").groupby("method")["in_plane"].mean()
    first = errors.query("axes == 'original' and method == 'PCA' and repeat == 0")
    by_pca = first.loc[(first["noise_sd"] - noise).abs().idxmin()]
    yield Finding(
        "Two directions span the plane of the circles"
        + (", as do two principal components" if by_pca["in_plane"] > 0.8 else ""),
        f"The self-tuned directions hold {plane['Self-tuned']:.0%} of the plane. The Taylor fit's "
        f"hold {plane['Taylor, logistic loss']:.0%}, and {plane['Taylor, untuned']:.0%} without "
        "tuning.",
        holds=min(plane["Self-tuned"], plane["Taylor, logistic loss"]) > 0.8,
        baseline=f"At noise sd {by_pca['noise_sd']:g}, principal component analysis (PCA) finds "
        f"{by_pca['in_plane']:.0%} of it without labels.",
        published="The talk shows this in a figure.",
    )


def selection_sharpens(predictions):
    misses = predictions["probability"] - (predictions["label"] == 1)
    brier = misses.pow(2).groupby(predictions["fit"]).mean()
    before, after = brier["Taylor, all variables"], brier["Taylor, top two"]
    yield Finding(
        "Selecting variables sharpens the probabilities",
        f"The Brier score, the mean squared error of the probabilities, falls from {before:.3f} to "
        f"{after:.3f}. The self-tuned estimator scores {brier['Self-tuned']:.3f}.",
        holds=after < before,
        baseline="Five nearest neighbours on all variables score "
        f"{brier['Five nearest neighbours']:.3f}.",
        published="The paper shows this in a figure.",
    )


def controls(errors):
    means = errors.groupby(["axes", "noise_sd", "method"])["error"].mean().unstack()
    along, rotated = means.loc["original"], means.loc["rotated"]
    level = min(along.index[along["PCA"] > 20], default=along.index[-1])
    at, turned, last = along.loc[level], rotated.loc[level], along.iloc[-1]
    yield Finding(
        "The self-tuned estimator finds circles that noise hides from PCA"
        + (
            ", but so does keeping the two columns of highest variance"
            if at["Highest variance"] <= at["Self-tuned"] + 2
            else ""
        ),
        f"At noise sd {level:g} its test error is {at['Self-tuned']:.0f}%, and the Taylor fit's "
        f"{at['Taylor, logistic loss']:.0f}%.",
        holds=at["Self-tuned"] < at["PCA"] - 10,
        baseline=f"PCA errs on {at['PCA']:.0f}%, and the choice by variance on "
        f"{at['Highest variance']:.0f}%.",
        key=True,
    )
    yield Finding(
        "That advantage depends on the circles lying along two of the variables",
        f"After a random rotation, the self-tuned error at noise sd {level:g} is "
        f"{turned['Self-tuned']:.0f}%.",
        holds=turned["Self-tuned"] > at["Self-tuned"] + 10,
        baseline=f"PCA still errs on {turned['PCA']:.0f}%.",
        key=True,
    )
    ahead = last["Self-tuned"] < last["Highest variance"] - 10
    yield Finding(
        "Along the axes, the labels "
        + ("still find the circles" if ahead else "do not rescue the circles")
        + " when variance no longer does",
        f"At noise sd {last.name:g} the self-tuned error is {last['Self-tuned']:.0f}%.",
        holds=last["Highest variance"] > 20,
        baseline=f"The choice by variance errs on {last['Highest variance']:.0f}%.",
    )


def reliability(ranking, noise, n_ranking_seeds):
    settings = ranking.groupby(["setting", "noise_sd"], sort=False)
    summary = settings.agg(
        {"ratio": "median", "both_first": "sum", "by_variance": "sum"}
    ).reset_index(1)
    headings = ["Noise sd", "Median ratio", f"Both first, of {n_ranking_seeds}", "By variance"]
    yield summary.round({"ratio": 1}).set_axis(headings, axis=1).rename_axis(None)

    default, untuned, wide, tuned, quiet = (row for _, row in summary.iterrows())
    yield Finding(
        "At default settings both true variables come first"
        + (", as they do by variance" if default["by_variance"] >= default["both_first"] else ""),
        f"They do in {default['both_first']:.0f} of {n_ranking_seeds} data sets. With the Taylor "
        f"residual they do in {untuned['both_first']:.0f}, but with the paper's wide weights in "
        f"{wide['both_first']:.0f}.",
        holds=default["both_first"] >= 0.9 * n_ranking_seeds,
        baseline=f"Ranking by variance succeeds in {default['by_variance']:.0f}.",
        published="The paper shows one data set.",
    )
    yield Finding(
        "The true variables stand out by less than was published",
        f"The median ratio of norms is {tuned['ratio']:.0f} at noise sd {noise:g}, and "
        f"{quiet['ratio']:.0f} at {noise**2:g}.",
        holds=1 < tuned["ratio"] < 90,
        baseline="A ranking without information would give 1.",
        published="The paper reports a ratio above 90.",
    )
