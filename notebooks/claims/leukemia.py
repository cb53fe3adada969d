"""The claims of the leukemia study, each with its test."""

from gradlearn.compendium import Finding
from gradlearn.core.intervals import wilson

from ._words import listed, own_study, plain

TAYLOR, TUNED = "Taylor, logistic loss", "Self-tuned"


def data(study, originals, files):
    customary = (
        "Neither paper says how it preprocessed the intensities. By default we do what is "
        "customary: we clip them to the range from 100 to 16,000, and take logarithms."
    )
    if files:
        yield from own_study(study)
        sizes = study.samples["split"].value_counts()
        yield f"We train on {sizes['train']} samples, and test on the other {sizes['test']}."
    elif originals:
        yield (
            f"The original files hold {study.X.shape[1]:,} probes. {customary} `snakemake full` "
            "makes this chapter; the default run, which needs no download, repeats it on "
            "[a quarter of the probes](leukemia.ipynb)."
        )
    else:
        yield (
            "**This is the offline check of [the chapter](leukemia_full.ipynb),** which `snakemake "
            f"full` makes from all 7,129 probes. It uses the {study.X.shape[1]:,} bundled ones. "
            "They were filtered using all the patients, so the test errors may be optimistic, and "
            f"many have no description. {customary}"
        )


def leading_genes(leaders):
    top = leaders.head(20)
    commoner = top["higher_in"].value_counts()
    yield (
        f"The ranking is led by {listed(top['gene'][:4])}. Of these {len(top)} probes, "
        f"{commoner.iloc[0]} are higher in {plain(commoner.index[0])}, "
        f"{(top['self_tuned_rank'] <= 50).sum()} are among the self-tuned estimator's first 50, "
        f"and {(top['fisher_rank'] <= 50).sum()} among Fisher's. The largest share is "
        f"{top['share'].max():.1%}: where many genes carry one signal, the fit spreads its weight "
        "over them."
    )


def steeper_scores(scores, n_top, files):
    rank = min(n_top, scores["rank"].max())
    held = scores[scores["rank"] == rank].set_index("method")["held"]
    matched = held["Difference of means"] > 0.85 * held[TAYLOR]
    yield Finding(
        "Gradient scores fall off faster than Fisher's"
        + (", but so do plain differences of means" if matched else ""),
        f"The Taylor fit's {rank} leading probes hold {held[TAYLOR]:.0%} of its squared scores, "
        f"and the self-tuned estimator's {held[TUNED]:.0%}.",
        holds=held[TAYLOR] > held["Fisher score"],
        baseline=f"The share is {held['Fisher score']:.0%} for Fisher's score, and "
        f"{held['Difference of means']:.0%} for the difference of means.",
        published="" if files else "Both papers show this in figures.",
    )


def blocks(taylor):
    eigenvalues = taylor.outer_product_.eigenvalues
    share = eigenvalues[0] / eigenvalues.sum()
    yield f"One direction holds {share:.2%} of the trace." + (
        " So each entry is close to the product of two genes' weights in that direction. The "
        "blocks show which way each gene points, and are no evidence that genes interact."
        if share > 0.9
        else " Before reading the blocks as groups, check them with `graph_stability`."
    )


def list_holds(gene_list, list_counts, shuffled_lists, false_discovery_rate):
    counts = list_counts.iloc[0]
    if gene_list.empty:
        yield Finding(
            "Some probes differ between the classes",
            f"None is listed at a false discovery rate of {false_discovery_rate:.0%}.",
            holds=False,
            baseline=f"At the same rate t-tests list {counts['by_t_tests']}.",
        )
        return
    yield (
        f"These lead the list, which is the table `gene_list`. An effect is a difference of means, "
        f"{plain(counts['difference'])}."
    )
    first = gene_list.head(10).set_index("probe").round({"effect": 2, "test_effect": 2})
    first["q_value"] = first["q_value"].map("{:.0e}".format)
    headings = {
        "gene": "Gene",
        "q_value": "q-value",
        "effect": "Effect",
        "test_effect": "In test patients",
    }
    yield first[list(headings)].rename(columns=headings).rename_axis(None)

    agreement = (gene_list["effect"] * gene_list["test_effect"] > 0).mean()
    similar = counts["by_both"] >= 0.7 * max(len(gene_list), counts["by_t_tests"])
    yield Finding(
        "The gene list holds up in the test patients"
        + (", and t-tests give much the same list" if similar else ""),
        f"At a false discovery rate of {false_discovery_rate:.0%} it has {len(gene_list):,} "
        f"probes. In the test patients {agreement:.0%} of them keep their sign, against "
        f"{counts['unlisted_agreement']:.0%} of the others. Of {len(shuffled_lists)} permutations "
        f"of the labels, {(shuffled_lists['listed'] > 0).sum()} gave any list.",
        holds=agreement > max(0.75, counts["unlisted_agreement"]),
        baseline=f"At the same rate t-tests list {counts['by_t_tests']:,} probes, of which "
        f"{counts['by_both']:,} are the same.",
    )


def test_errors(errors, files):
    main, n_test = (
        errors[errors["preprocessing"] == errors["preprocessing"][0]],
        errors["tested"][0],
    )
    on_all = main[main["procedure"] == "all"].set_index("method")["wrong"]
    ours, fisher = _selected(main, "Taylor")["wrong"], _selected(main, "Fisher")["wrong"]
    typical = round(ours.median())
    low, high = wilson(typical, n_test)
    yield (
        f"Each count is uncertain. The typical one here, {typical} of {n_test}, allows a true "
        f"error rate from {low:.1%} to {high:.0%} (Wilson's 95% interval), so a difference of a "
        "patient or two does not rank the methods."
    )
    yield Finding(
        (
            "The selected genes clearly beat always answering the commoner class"
            if files
            else "The published test errors reproduce"
        )
        + (
            ", and Fisher's score with an SVM does as well"
            if fisher.mean() <= ours.mean() + 1
            else ""
        ),
        f"Over both procedures and all numbers of genes, we misclassify {_range(ours)} of the "
        f"{n_test} test patients.",
        holds=high < on_all["Commonest class"] / n_test if files else ours.max() <= 3,
        baseline=f"Fisher's score with an SVM misclassifies {_range(fisher)}, and always answering "
        f"the commoner class {on_all['Commonest class']}.",
        published="" if files else "The papers report 1 to 3, from 7,129 probes.",
        key=True,
    )
    yield Finding(
        "The self-tuned estimator is about as accurate with no genes selected"
        + (", as is a linear SVM" if on_all["Linear SVM"] <= typical + 2 else ""),
        f"On all {errors['genes'].max():,} probes it misclassifies {on_all[TUNED]}, and the Taylor "
        f"fit {on_all[TAYLOR]}.",
        holds=on_all[TUNED] <= typical + 2,
        baseline=f"A linear SVM misclassifies {on_all['Linear SVM']}.",
    )


def other_choices(errors, files):
    headings = {
        "Taylor, squared loss": "Ranking, then an SVM",
        TAYLOR: "Recursive elimination",
        "Fisher score": "Fisher's score, then an SVM",
        TUNED: "Self-tuned",
    }
    counts = errors[errors["procedure"] != "direction"]
    ranges = counts.groupby(["preprocessing", "method"], sort=False)["wrong"].agg(_range)
    table = ranges.unstack(sort=False)[list(headings)].rename(columns=headings)
    yield table.rename_axis(index=None, columns=None)

    ours, fisher = (
        _selected(errors, method).groupby("preprocessing", sort=False)["wrong"].mean()
        for method in ("Taylor", "Fisher")
    )
    gap = abs(ours.iloc[0] - fisher.iloc[0])
    if len(ours) > 1:
        yield Finding(
            "The preprocessing matters more than the choice of method",
            "The mean number of errors of the two published procedures is "
            + "; ".join(f"{mean:.1f} for “{kind}”" for kind, mean in ours.items())
            + ".",
            holds=ours.max() - ours.min() > gap,
            baseline=f"With the first of these, they differ from Fisher's score by {gap:.1f}.",
            published="" if files else "Neither paper states its preprocessing.",
        )


def _selected(errors, method):
    """The rows of the two procedures that select genes, for the methods whose names so begin."""
    selects = errors["procedure"].isin(["ranking", "elimination"])
    return errors[selects & errors["method"].str.startswith(method)]


def _range(counts):
    return " to ".join(map(str, sorted({counts.min(), counts.max()})))
