"""The claims of the handwritten digits, each with its test."""

from gradlearn.compendium import Finding


def one_direction(errors, pair, n_train):
    one = errors.query("images == @n_train and directions == 1")
    by_draw = one.pivot_table(index="repeat", columns="method", values="error")
    mean = by_draw.mean()
    gaps = by_draw["Shrinkage LDA"] - by_draw["Self-tuned"]
    matched = not gaps.mean() > 2 * gaps.sem()
    yield Finding(
        f"One gradient direction separates {pair[0]} from {pair[1]}"
        + (", and shrinkage LDA's does at least as well" if matched else ""),
        f"From {n_train} images the test error is {mean['Self-tuned']:.1f}% for the self-tuned "
        f"estimator, {mean['Taylor, logistic loss']:.1f}% for the Taylor fit and "
        f"{mean['Default fit']:.1f}% for the default fit.",
        holds=max(mean["Self-tuned"], mean["Taylor, logistic loss"]) < mean["PCA"] / 2,
        baseline=f"It is {mean['PCA']:.1f}% for PCA, {mean['LDA']:.1f}% for LDA and "
        f"{mean['Shrinkage LDA']:.1f}% for shrinkage LDA.",
        published="The talk shows this in figures.",
        key=True,
    )


def all_images(large_errors, n_principal):
    large = large_errors.set_index("method")
    wrong, (images, tested) = large["wrong"], large.iloc[0][["images", "tested"]]
    neighbours = wrong["Five nearest neighbours"]
    yield Finding(
        "The estimators scale to the whole training set"
        + (
            ", where nearest neighbours do at least as well"
            if neighbours <= wrong["Self-tuned"]
            else ""
        ),
        f"Trained on {n_principal} principal components of {images:,} images, the self-tuned "
        f"estimator misses {wrong['Self-tuned']} of {tested:,}, and the Taylor fit "
        f"{wrong['Taylor, logistic loss']}.",
        holds=max(wrong["Self-tuned"], wrong["Taylor, logistic loss"]) < 0.01 * tested,
        baseline=f"LDA misses {wrong['LDA']}, and five nearest neighbours miss {neighbours}.",
    )
