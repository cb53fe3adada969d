"""The claims of the comparison with other tools, each with its test."""

import numpy as np

from gradlearn.compendium import Finding

SELF_TUNED = "Self-tuned"


def subspace_problems(definitions):
    yield _problems(definitions, "subspaces")


def field_problems(definitions):
    yield _problems(definitions, "fields")


def table_problems(definitions):
    yield _problems(definitions, "tables")


def subspaces(subspaces_errors):
    for name, part in subspaces_errors.groupby("set", sort=False):
        errors, own = _means(part), part[part["method"] == SELF_TUNED]
        ours, peers = errors[SELF_TUNED], errors.drop(columns=SELF_TUNED)
        best, single = peers.min(axis=1), peers[peers.mean().idxmin()]
        lead = best - ours
        yield Finding(
            f"On the {len(errors)} {name} problems, the self-tuned directions are better on "
            "average than the best peer's",
            f"The mean subspace error is {ours.mean():.2f}, and the median {ours.median():.2f}.",
            holds=lead.mean() > 0,
            baseline=f"The best peer of each problem has {best.mean():.2f} and "
            f"{best.median():.2f}. The best single peer ({single.name}) has {single.mean():.2f} "
            f"and {single.median():.2f}.",
            key=name == "main",
        )
        yield (
            f"The estimator leads by over 0.01 on {(lead > 0.01).sum()} of these problems and "
            f"trails by more on {(lead < -0.01).sum()}. Its worst result beside the best peer is "
            f"on {lead.idxmin()}, a difference of {-lead.min():+z.2f}. It reports the true number "
            f"of directions in {(own['chosen'] == own['dimension']).mean():.0%} of the fits."
        )


def records_are_current(refits, subspaces_errors):
    recorded = subspaces_errors[subspaces_errors["method"] == SELF_TUNED]
    both = refits.merge(recorded, on=["problem", "seed"])
    gap = (both["error_x"] - both["error_y"]).abs().max()
    if len(both):
        yield Finding(
            "Fits made now agree with the recorded ones",
            f"Over {len(both)} fits, the subspace errors differ by at most {gap:.3f}.",
            holds=gap < 0.02,
        )


def fields(fields_errors):
    ratios = _over_best_peer(fields_errors)
    own = ratios[SELF_TUNED]
    yield Finding(
        "The self-tuned gradient is more accurate than a textbook Gaussian process's",
        f"Over {len(own)} functions its error is {_geometric_mean(own):.2f} times the best peer's "
        f"in the geometric mean, and {own.median():.2f} times in the median. The ratio runs from "
        f"{own.min():.2f} on {own.idxmin()} to {own.max():.2f} on {own.idxmax()}.",
        holds=_geometric_mean(own) < 0.9,
        key=True,
    )
    coverage = fields_errors.groupby("problem")["coverage"].mean()
    yield Finding(
        "The gradient's 95% error bars hold the truth most of the time",
        f"They hold {coverage.mean():.0%} of the relevant variables' derivatives, and at worst "
        f"{coverage.min():.0%}, on {coverage.idxmin()}.",
        holds=coverage.mean() > 0.8,
    )


def tables(tables_errors):
    for name, part in tables_errors.groupby("set", sort=False):
        ratios = _over_best_peer(part)
        means, own = ratios.apply(_geometric_mean), ratios[SELF_TUNED]
        single = means.drop(SELF_TUNED).idxmin()
        # The worse of the two summaries decides, so that one table cannot carry the claim.
        standing = ["better than", "about as well as", "worse than"]
        place = np.digitize(max(means[SELF_TUNED], own.median()), [0.95, 1.05])
        yield Finding(
            f"From at most 200 rows, the self-tuned estimator predicts {name} {standing[place]} "
            "the best peer of each table",
            f"Its loss is {means[SELF_TUNED]:.2f} times that peer's in the geometric mean, and "
            f"{own.median():.2f} times in the median. Without its best table, {own.idxmin()}, the "
            f"mean is {_geometric_mean(own.drop(own.idxmin())):.2f}. At worst the ratio is "
            f"{own.max():.2f}, on {own.idxmax()}.",
            holds=True,
            baseline=f"The best single peer ({single}) has a mean of {means[single]:.2f} and a "
            f"median of {ratios[single].median():.2f}.",
        )


def cancer(cancer_errors):
    errors = 100 * _means(cancer_errors.query("set == 'kept back'"))
    gaps = errors.sub(errors[SELF_TUNED], axis=0)
    rows = [
        [name, f"{errors[name].mean():.1f}", f"{errors[name].median():.1f}"]
        + ([""] * 2 if name == SELF_TUNED else [(gap < -0.01).sum(), (gap > 0.01).sum()])
        for name, gap in gaps[errors.mean().sort_values().index].items()
    ]
    headings = ["Mean error (%)", "Median (%)", "Sets better than self-tuned", "Sets worse"]
    yield _markdown(["On the sets kept back", *headings], rows)

    peers = errors.drop(columns=SELF_TUNED).mean()
    machines = peers[peers.index.str.startswith("RFM")]
    rivals = {"the best of the other peers": peers.drop(machines.index).idxmin()}
    if len(machines):
        rivals["the recursive feature machine"] = machines.idxmin()
    for role, name in rivals.items():
        gap = gaps[name]
        standing = "better than" if gap.mean() > 0 else "worse than"
        standing = standing if abs(gap.mean()) > 2 * gap.sem() else "about as well as"
        yield Finding(
            f"On gene expression, the self-tuned estimator classifies {standing} {role}",
            f"On the {len(errors)} sets kept back its mean error is "
            f"{errors[SELF_TUNED].mean():.1f}%, and its median {errors[SELF_TUNED].median():.1f}%.",
            holds=True,
            baseline=f"That peer ({name}) has {peers[name]:.1f}% and {errors[name].median():.1f}%; "
            f"the mean difference has a standard error of {gap.sem():.1f} points.",
            key=name in machines,
        )


def controls(permuted_errors, spectra_errors):
    shuffled = 100 * _means(permuted_errors)
    mean, gap = shuffled.mean(), shuffled[SELF_TUNED] - shuffled["Commonest class"]
    yield Finding(
        "Permuted labels give no signal",
        f"The mean error on {len(shuffled)} sets is {mean[SELF_TUNED]:.1f}%.",
        holds=gap.mean() > -2 * gap.sem(),
        baseline=f"Guessing the commonest class gives {mean['Commonest class']:.1f}%.",
    )
    errors = spectra_errors.pivot_table("error", ["set", "problem"], "method")
    ratios = errors[SELF_TUNED] / errors["Ridge"]
    means = ratios.groupby("set").mean()
    yield Finding(
        "Little is lost on a linear problem",
        f"The mean error is {means.min():.2f} to {means.max():.2f} times that of ridge regression, "
        f"depending on the noise. The median ratio is {ratios.median():.2f}, and the largest "
        f"{ratios.max():.2f}.",
        holds=means.max() <= 1.1,
    )


def _means(errors):
    """A row for each problem and a column for each method."""
    return errors.pivot_table("error", "problem", "method", sort=False)


def _over_best_peer(errors):
    means = _means(errors)
    return means.div(means.drop(columns=SELF_TUNED).min(axis=1), axis=0)


def _geometric_mean(ratios):
    return np.exp(np.log(ratios).mean())


def _problems(definitions, benchmark):
    rows = definitions[definitions["benchmark"] == benchmark].drop(columns="benchmark")
    return _markdown(["Problem", "n", "p", "Response"], rows.to_numpy())


def _markdown(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
