"""The claims of the prostate study, each with its test."""

import pandas as pd

from gradlearn.compendium import Finding

from ._words import listed, own_study, plain

TAYLOR, TUNED, SVM, MEANS = (
    "Taylor, logistic loss",
    "Self-tuned",
    "Linear SVM",
    "Difference of means",
)
MOVES = {True: " (up)", False: " (down)"}


def data(study, originals, files):
    if files:
        yield from own_study(study)
    elif originals:
        yield (
            f"The original files hold {len(study.X)} samples. Some genes have several spots on the "
            f"array, and averaging those leaves {study.X.shape[1]:,} genes. About 8% of the values "
            "were imputed before they reached us. `snakemake full` makes this chapter; the default "
            "run, which needs no download, repeats part of it on [unnamed spots](prostate.ipynb)."
        )
    else:
        yield (
            f"**This is the offline check of [the chapter](prostate_full.ipynb).** It uses the "
            f"{study.X.shape[1]:,} bundled spots of the array, which were filtered using all the "
            "samples and have no gene symbols. Each spot stands for a gene, and the sections on "
            "pathways and on a second cohort need `snakemake full`."
        )


def leading_genes(leaders):
    sentences = []
    for name, top in leaders.groupby("transition", sort=False):
        first = top.head(3)
        genes = first["gene"].astype(str) + first["importance"].gt(0).map(MOVES)
        sentences.append(f"From {plain(name)} the leaders are {listed(genes)}.")
    yield (
        f"{' '.join(sentences)} The largest share of any gene is "
        f"{leaders['importance'].abs().max():.1%}. Of the {len(leaders)} genes shown, "
        f"{(leaders['means_rank'] <= 50).sum()} are also among the 50 largest differences of means."
    )


def gene_lists(list_counts, shuffled_lists, false_discovery_rate):
    by_chance = shuffled_lists.groupby("transition", sort=False)["listed"].mean().to_numpy()
    similar = list_counts["by_both"].sum() >= 0.7 * list_counts["listed"].sum() > 0
    yield Finding(
        "Every transition has a list of genes with an error rate"
        + (", much like that of t-tests" if similar else ""),
        f"At a false discovery rate of {false_discovery_rate:.0%}, the lists hold "
        f"{listed(list_counts['listed'], ',')} genes. Of {len(shuffled_lists)} permutations of the "
        f"labels, {(shuffled_lists['listed'] > 0).sum()} gave any list.",
        holds=(list_counts["listed"] > 10 * by_chance).all(),
        baseline=f"At the same rate t-tests list {listed(list_counts['by_t_tests'], ',')}, of "
        f"which {listed(list_counts['by_both'], ',')} are the same.",
    )


def published_ranks(published_genes):
    ranks = published_genes
    yield Finding(
        "The published graph's central genes lead the ranking"
        + (", as they do by difference of means" if ranks["means"].max() <= 139 else ""),
        f"For benign tissue against primary tumour, {listed(ranks['gene'])} have ranks "
        f"{listed(ranks['self_tuned'])} by the self-tuned estimator, and {listed(ranks['taylor'])} "
        "by the Taylor fit.",
        holds=len(ranks) > 0 and ranks[["self_tuned", "taylor"]].max(axis=None) <= 139,
        baseline=f"By difference of means their ranks are {listed(ranks['means'])}.",
        published="They are among the 139 genes of the published graph. Its other central genes, "
        "MME, CD38 and LMAN1L, are not in these files.",
        key=True,
    )


def genes_replicate(cohort_signs):
    for name, rows in cohort_signs.groupby("contrast", sort=False):
        ours, means = (rows.set_index("classifier").loc[each] for each in (TUNED, MEANS))
        yield Finding(
            f"From {plain(name)}, the leading genes change the same way in the second cohort",
            f"Of the {ours['leaders']} that lead among {ours['shared']:,} shared genes, "
            f"{ours['agree']} keep their sign (p = {ours['p_value']:.2g} against permuted labels).",
            holds=ours["p_value"] <= 0.05,
            baseline=f"So do {means['agree']} of the {ours['leaders']} largest differences of "
            f"means, and {ours['all_agree']:.0%} of all the shared genes.",
        )


def classifier_replicates(cohort_areas, n_refits):
    for name, rows in cohort_areas.groupby("contrast", sort=False):
        ours, svm, means = (rows.set_index("classifier").loc[each] for each in (TUNED, SVM, MEANS))
        matched = max(svm["area"], means["area"]) >= ours["low"]
        yield Finding(
            f"From {plain(name)}, the classifier carries over to the second cohort"
            + (", as simpler ones do" if matched else "")
            + (", but so can a fit to permuted labels" if ours["p_value"] > 0.05 else ""),
            f"On its {ours['earlier']} and {ours['later']} samples the area under the curve is "
            f"{ours['area']:.2f} (95% interval {ours['low']:.2f} to {ours['high']:.2f}; "
            f"p = {ours['p_value']:.2g} against {n_refits} fits to permuted labels).",
            holds=ours["low"] > 0.5,
            baseline=f"A linear SVM has {svm['area']:.2f} (p = {svm['p_value']:.2g}), and the "
            f"difference of means {means['area']:.2f} (p = {means['p_value']:.2g}).",
            key=True,
        )


def three_directions(predictions, study):
    wrong = predictions["stage"] != predictions["predicted"]
    error = wrong.groupby([predictions["inputs"], predictions["method"]]).mean()
    genes, three = error["all genes"], error["three directions"]
    missed = predictions[wrong].query("method == @TUNED and inputs == 'all genes'")
    place = {str(name): number for number, name in enumerate(study.classes)}
    true, guessed = (missed[key].astype(str).map(place) for key in ("stage", "predicted"))
    if len(missed) and len(place) > 2:
        yield (
            f"Of the self-tuned estimator's {len(missed)} mistakes, "
            f"{((true - guessed).abs() == 1).sum()} name a neighbouring stage. It was not told the "
            "stages' order."
        )
    standard_error = (genes[SVM] * (1 - genes[SVM]) / predictions["sample"].nunique()) ** 0.5
    matched = genes[SVM] <= genes[TUNED] + standard_error
    yield Finding(
        "Three gradient directions separate the stages far better than principal components"
        + (", though a linear SVM classifies as well" if matched else ""),
        f"On three directions the held-out error is {three[TUNED]:.0%} for the self-tuned "
        f"estimator and {three[TAYLOR]:.0%} for the Taylor fit. Their own predictions err on "
        f"{genes[TUNED]:.0%} and {genes[TAYLOR]:.0%}.",
        holds=max(three[TUNED], three[TAYLOR]) < three["PCA"] / 2,
        baseline=f"Three principal components give {three['PCA']:.0%}, and the SVM "
        f"{genes[SVM]:.0%}.",
    )


def pathways_change(pathway_tests):
    tests = pathway_tests
    by_labels = tests["labels_p"] <= 0.05
    both = tests[by_labels & (tests["sets_p"] <= 0.05)]
    counts = by_labels.groupby(tests["transition"], sort=False).sum()
    expected = tests.groupby("transition", sort=False)["sets_passing"].sum()
    strongest = tests.loc[tests["t"].abs().idxmax()]
    corrected = (by_labels & (tests["all_sets_p"] <= 0.05)).sum()
    yield Finding(
        "Pathway scores change between stages"
        + ("" if corrected else ", but none stands out from random gene sets after correction"),
        f"Against permuted labels {listed(counts)} of {tests['pathway'].nunique()} pathways pass, "
        f"at a family-wise 5% in each transition. The strongest is {_name(strongest['pathway'])} "
        f"from {plain(strongest['transition'])} (t = {strongest['t']:.1f}).",
        holds=by_labels.any(),
        baseline=f"Of as many random sets, {listed(expected, '.1f')} pass on average. Against "
        f"random sets, {len(both)} of those {by_labels.sum()} pathways have p ≤ 0.05 before "
        f"correction, and {corrected} after it.",
        key=True,
    )
    if len(both):
        both = both.assign(Pathway=both["pathway"].str.replace("_", " "), t=both["t"].round(1))
        headings = {
            "genes": "Genes",
            "t": "t",
            "labels_p": "p, permuted labels",
            "sets_p": "p, random sets",
            "all_sets_p": "The same, corrected",
        }
        table = both.set_index(["transition", "Pathway"])[list(headings)].round(3)
        yield table.rename(columns=headings).rename_axis([None, None])


def control_is_found(pathway_power):
    found = pathway_power.pivot_table("found", "shift", "test")
    enough = min(found.index[found["all_sets_p"] >= 0.5], default=found.index[-1])
    at, null = found.loc[enough], found.loc[0]
    yield Finding(
        "The tests find a planted pathway",
        f"When its genes rise by {enough:g} standard deviations, {at['labels_p']:.0%} of the sets "
        f"pass against permuted labels, and {at['all_sets_p']:.0%} against random sets after "
        "correction.",
        holds=min(at["labels_p"], at["all_sets_p"]) >= 0.5,
        baseline=f"With nothing planted, {null['labels_p']:.0%} and {null['all_sets_p']:.0%} do.",
    )


def scores_predict(pathway_errors, predictions):
    real = pathway_errors.query("inputs == 'pathways'").set_index("classifier")["error"]
    random = pathway_errors.query("inputs == 'random sets'")["error"]
    genes = predictions.query("method == @TUNED and inputs == 'all genes'")
    by_genes = (genes["stage"] != genes["predicted"]).mean()
    yield Finding(
        "The pathways' scores predict the stage less well than the genes",
        f"The self-tuned estimator's held-out error is {real[TUNED]:.0%} on the scores, and "
        f"{by_genes:.0%} on the genes.",
        holds=real[TUNED] > by_genes,
        baseline=f"A linear SVM errs on {real[SVM]:.0%} with the pathways' scores, and on "
        f"{random.min():.0%} to {random.max():.0%} with those of {len(random)} random collections "
        "of sets.",
    )


def pathways_replicate(cohort_pathways):
    by_contrast = cohort_pathways.groupby("contrast", sort=False)
    correlations = pd.Series({name: r["first"].corr(r["second"]) for name, r in by_contrast})
    strong = cohort_pathways[cohort_pathways[["first", "second"]].abs().min(axis=1) > 3]
    same = strong["first"] * strong["second"] > 0
    named = strong["pathway"].map(_name) + " (" + strong["contrast"] + ")"
    agreed, opposed = (
        listed(names) if len(names) else "none" for names in (named[same], named[~same])
    )
    confirmed = correlations.min() > 0.5
    yield Finding(
        "The second cohort confirms the overall pattern of the pathways"
        if confirmed
        else "The second cohort does not confirm the overall pattern of the pathways",
        f"It measures at least five genes of {cohort_pathways['pathway'].nunique()} pathways, and "
        f"typically {cohort_pathways['genes'].median():.0f}. The cohorts' t statistics have a "
        f"correlation of {listed(f'{r:.2f} from {name}' for name, r in correlations.items())}. "
        f"Those beyond 3 in both cohorts, with the same sign, are {agreed}; with opposite signs, "
        f"{opposed}.",
        holds=True,
    )


def graph_checks(checks, mean_checks):
    checks = checks.set_index("graph")
    shares = checks.assign(means=mean_checks.set_index("graph")["overlap"])
    headings = {
        "overlap": "Edges that repeat",
        "permuted_overlap": "With permuted labels",
        "means": "From the stage means",
        "ranking_overlap": "Of those that repeat, from the ranking",
    }
    table = shares[list(headings)].map("{:.0%}".format).rename(columns=headings).rename_axis(None)
    yield table.assign(
        **{"Effective rank": checks["effective_rank"].round(1), "Verdict": checks["verdict"]}
    )


def no_graph(checks, splits):
    checks = checks.set_index("graph")
    planted = checks.index.str.startswith("Planted")
    real, controls = checks[~planted], checks[planted]
    modules = splits.query("labels == 'True labels'").groupby("graph")["modules"].mean()
    stable, passed = real.index[real["verdict"] == "stable"], controls["verdict"] == "stable"
    if passed.all():
        power = ", though the check passes planted ones"
    else:
        power = f", but the check also misses {listed(controls.index[~passed].str.lower())}"
    yield Finding(
        f"These samples support no graph{power}",
        f"Of {len(real)} graphs, {len(stable)} are stable: {real['overlap'].min():.0%} to "
        f"{real['overlap'].max():.0%} of their edges repeat between halves, and their modules "
        f"agree with an adjusted Rand index of at most {modules[real.index].max():.2f}.",
        holds=len(stable) == 0,
        baseline=f"In the planted controls {listed(controls['overlap'], '.0%')} repeat, and the "
        f"index is {listed(modules[controls.index], '.2f')}.",
        key=True,
    )


def _name(pathway):
    return plain(str(pathway).replace("_", " "))
