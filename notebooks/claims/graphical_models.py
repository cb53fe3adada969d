"""The claims of the chapter on graphical models, each with its test."""

from gradlearn.compendium import Finding


def toy_converges(toy_errors, toy_powers):
    toy = toy_errors.set_index(["expansion", "steps"])["error"]
    ranks = toy_powers["rank"]
    yield Finding(
        "The talk's expansions converge on its toy, but not for every matrix",
        f"Nine factors leave an error of {toy['Product', 9]:.0e}. Nine wavelet levels leave "
        f"{toy['Wavelets', 9]:.0e}, with bases that shrink from "
        f"{ranks.max()} functions to {ranks.min()}.",
        holds=toy["Wavelets", 9] < 1e-8 and toy["Product in R", 7] > 1 > toy["Product in T", 7],
        baseline=f"The series needs 512 terms for {toy['Series', 512]:.0e}.",
        published="The talk states them without a condition.",
    )


def idle_variables(five_shares, n_seeds):
    shares = five_shares.query("variable in ('X2', 'X4')")
    idle = shares.groupby("method")["share"].sum() / n_seeds
    yield Finding(
        "Variables that only go with the relevant ones drop out of the outer product",
        f"Together they hold {idle['Taylor, empirical']:.1%} of the empirical outer product's "
        f"trace, {idle['Taylor, Hilbert']:.1%} of the Hilbert one's and {idle['Self-tuned']:.1%} "
        "of the self-tuned one's.",
        holds=max(idle["Taylor, empirical"], idle["Self-tuned"]) < 0.05,
        baseline=f"They hold {idle['Squared correlation']:.0%} of the squared correlations with "
        "$y$.",
        published="The paper also finds both irrelevant.",
    )


def planted_recovery(recovery, sample_sizes):
    means = recovery.groupby(["method", "samples"]).mean()
    most, fewest = max(sample_sizes), min(sample_sizes)
    best, edges = means.loc["Linear kernel", most], means["edges"]
    yield Finding(
        "Planted edges and nested modules are recovered, given hundreds of samples",
        f"From {most} samples we find {best['edges']:.0%} of the edges "
        f"({edges['Default fit', most]:.0%} at default settings), with an adjusted Rand index of "
        f"{best['modules']:.2f} for modules and {best['families']:.2f} for families. From "
        f"{fewest} we find {edges['Linear kernel', fewest]:.0%}.",
        holds=best[["edges", "modules", "families"]].min() > 0.75,
        baseline=f"From {most} samples quadratic ridge finds "
        f"{edges['Quadratic ridge', most]:.0%}, and the covariance of $X$ "
        f"{edges['Covariance of X', most]:.0%}.",
    )


def check_can_say_no(checks, sample_sizes, n_control):
    planted, smaller, linear = (checks.iloc[row] for row in (0, -2, -1))
    yield Finding(
        "The check calls a planted graph stable, and sees through a linear response",
        f"With {n_control:,} samples, {planted['overlap']:.0%} of the planted graph's edges "
        f"repeat between halves, against {planted['permuted_overlap']:.0%} with permuted labels. "
        f"With {max(sample_sizes)} samples {smaller['overlap']:.0%} do, and the verdict is "
        f"“{smaller['verdict']}”.",
        holds=planted["verdict"] == "stable" and linear["verdict"] == "restates the ranking",
        baseline=f"For the linear response {linear['overlap']:.0%} repeat, but "
        f"{linear['ranking_overlap']:.0%} of those follow from the ranking, where "
        f"{planted['ranking_overlap']:.0%} of the planted graph's do.",
    )


def compression(pixel_levels, n_pixels):
    levels = pixel_levels
    yield (
        f"The outer product has effective rank {levels['effective_rank'][0]:.1f}. Its {n_pixels} "
        f"pixels are compressed to {levels['scaling_functions'].iloc[-1]} scaling functions by "
        f"path length {2 ** levels['level'].iloc[-1]}. But noise would also give such pictures, "
        "so we ask whether other images give the same ones."
    )


def scales_repeat(pixel_agreement):
    pixels = pixel_agreement
    mean = pixels.groupby(["length", "method"]).mean()
    fine, coarse = mean.loc[1], mean.loc[64, "between_halves"]
    by_set = pixels.query("length == 64").groupby("method")["between_halves"]
    yield Finding(
        "On the digits' pixels the coarse scales of the graph repeat, and depend on the labels"
        + (
            ", as do those of the class means"
            if coarse["Class means"] > coarse["True labels"]
            else ""
        ),
        "At path length 64, two halves of the images correlate at "
        f"{coarse['True labels']:.2f}, against "
        f"{coarse['Permuted labels']:.2f} with permuted labels.",
        holds=by_set.min()["True labels"] > by_set.max()["Permuted labels"] + 0.2,
        baseline=f"A graph of the class means repeats at {coarse['Class means']:.2f}.",
        published="The talk applies the model to genes, and not to images.",
        key=True,
    )
    yield Finding(
        "Its direct edges only restate which pixels are inked together",
        f"{fine.loc['True labels', 'edges']:.0%} of the strongest edges repeat between halves.",
        holds=fine.loc["True labels", "edges"] < fine.loc["Permuted labels", "edges"] + 0.1,
        baseline=f"With permuted labels {fine.loc['Permuted labels', 'edges']:.0%} do.",
    )
